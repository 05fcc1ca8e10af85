clc; clear; close all
Fz = 4;                 % kN
x = -15:0.1:15;         % slip angle, deg
a = x * pi / 180;
C = 1.30; D = -22.1*Fz^2 + 1011*Fz; E = -0.354*Fz + 0.707;
B = 1078 * sin(1.82 * atan(0.208*Fz)) / (C*D);
Fy = D * sin(C * atan(B*a - E*(B*a - atan(B*a))));
plot(x, Fy); grid on
