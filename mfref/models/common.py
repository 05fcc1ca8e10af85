"""The inputs and results that all versions share."""

from mfref.symbolic import Input, Term

Fz = Input("Fz", "N", "vertical load")
kappa = Input("kappa", "1", "slip ratio")
alpha = Input("alpha", "rad", "slip angle")
gamma = Input("gamma", "rad", "camber")
mu = Input("mu", "1", "road grip relative to the test surface")
Vx = Input("Vx", "m/s", "forward speed")
p = Input("p", "Pa", "inflation pressure")
phit = Input("phit", "1/m", "turn slip")
INPUTS = {symbol.name: symbol for symbol in (Fz, kappa, alpha, gamma, mu, Vx, p, phit)}

Fx = Term("Fx", "N", "longitudinal force")
Fy = Term("Fy", "N", "lateral force")
Mx = Term("Mx", "N*m", "overturning moment")
My = Term("My", "N*m", "rolling resistance moment")
Mz = Term("Mz", "N*m", "aligning moment")
Fx0 = Term("Fx0", "N", "longitudinal force in pure slip")
Fy0 = Term("Fy0", "N", "lateral force in pure slip")
Mz0 = Term("Mz0", "N*m", "aligning moment in pure slip")
FORCES = (Fx, Fy, Mx, My, Mz)
OUTPUTS = (*FORCES, Fx0, Fy0, Mz0)
