/* The 1987 Magic Formula with slip-weighted combined slip, in ISO axes. */
#include <math.h>

static double magic(double C, double D, double E, double K, double x)
{
    const double Bx = K / (C * D) * x;
    return D * sin(C * atan(Bx - E * (Bx - atan(Bx))));
}

/* mfref signature: Fz [N], kappa [1], alpha [rad] -> Fx [N], Fy [N] */
void tyre_forces(double load, double kappa, double alpha, double *Fx, double *Fy)
{
    const double Fz = load / 1000, degrees = alpha * 57.29577951308232;
    const double sigma = hypot(kappa, tan(alpha));
    if (Fz <= 0 || sigma == 0) {
        *Fx = *Fy = 0;
        return;
    }
    *Fx = fabs(kappa) / sigma
        * magic(1.65, (-21.3 * Fz + 1144) * Fz, (-0.006 * Fz + 0.056) * Fz + 0.486,
                (49.6 * Fz + 226) * Fz * exp(-0.069 * Fz), 100 * kappa);
    *Fy = -fabs(tan(alpha)) / sigma
        * magic(1.30, (-22.1 * Fz + 1011) * Fz, -0.354 * Fz + 0.707, 1078 * sin(1.82 * atan(0.208 * Fz)), degrees);
}
