% The lateral force with the mistakes of a popular guide to Simulink unit mistakes.
% mfref signature: Fz [kN], alpha [deg] -> Fy [N]
function Fy = tutorial_fy(Fz, alpha)
  if Fz == 0
    Fy = 0;
    return
  end
  x = alpha * pi / 180;
  C = 1.30;
  D = -22.3 * Fz^2 + 1011 * Fz;
  B = 1078 * sin(1.82 * atan(0.208 * Fz)) / (C * D);
  E = 0.001 * Fz^2 - 0.354 * Fz + 0.707;
  Fy = D * sin(C * atan(B * x - E * (B * x - atan(B * x))));
end
