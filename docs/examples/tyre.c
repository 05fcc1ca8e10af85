/* The 1987 Magic Formula in ISO axes, with combined slip by similarity. */
#include <math.h>

/* Force over peak, at a slip that is normalised to give a slope of 1. */
static double magic(double C, double E, double n)
{
    return sin(C * atan(n / C - E * (n / C - atan(n / C))));
}

/* mfref signature: Fz [N], kappa [1], alpha [rad] -> Fx [N], Fy [N] */
void tyre_forces(double load, double kappa, double alpha, double *Fx, double *Fy)
{
    const double Fz = load / 1000, degrees = alpha * 57.29577951308232;
    if (Fz <= 0 || (kappa == 0 && alpha == 0)) {
        *Fx = *Fy = 0;
        return;
    }
    const double Dx = (-21.3 * Fz + 1144) * Fz, Dy = (-22.1 * Fz + 1011) * Fz;
    const double nx = (49.6 * Fz + 226) * Fz * exp(-0.069 * Fz) * 100 * kappa / Dx;
    const double ny = 1078 * sin(1.82 * atan(0.208 * Fz)) * degrees / Dy;
    const double n = hypot(nx, ny);
    *Fx = nx / n * Dx * magic(1.65, (-0.006 * Fz + 0.056) * Fz + 0.486, n);
    *Fy = -ny / n * Dy * magic(1.30, -0.354 * Fz + 0.707, n);
}
