"""A lane change by model-predictive control in CasADi, on mfref's own equations for the lateral force."""

import math

import casadi

import mfref
from mfref import Q

MASS, INERTIA, FRONT, REAR, SPEED = 1500.0, 2500.0, 1.2, 1.5, 20.0
LOADS = [MASS * 9.81 * arm / (FRONT + REAR) / 2 for arm in (REAR, FRONT)]
STEP, HORIZON, LANE = 0.05, 25, 3.5


def slip_angles(state, steer):
    sideways, yaw_rate = state[2], state[3]
    return casadi.atan((sideways + FRONT * yaw_rate) / SPEED) - steer, casadi.atan((sideways - REAR * yaw_rate) / SPEED)


def car(Fy):
    """One step of a single-track car. Its state is offset, heading, sideways speed and yaw rate, in ISO axes."""
    state, steer = casadi.SX.sym("state", 4), casadi.SX.sym("steer")
    front, rear = (2 * Fy(load, alpha) for load, alpha in zip(LOADS, slip_angles(state, steer), strict=True))
    front *= casadi.cos(steer)
    rates = casadi.vertcat(
        SPEED * casadi.sin(state[1]) + state[2] * casadi.cos(state[1]),
        state[3],
        (front + rear) / MASS - SPEED * state[3],
        (FRONT * front - REAR * rear) / INERTIA,
    )
    return casadi.Function("step", [state, steer], [state + STEP * rates])


def controller(step, greatest_slip):
    """The steering angle for a state: the first move of a plan that keeps both axles below this slip angle."""
    plan = casadi.Opti()
    now, states, steer = plan.parameter(4), plan.variable(4, HORIZON + 1), plan.variable(HORIZON)
    plan.subject_to(states[:, 0] == now)
    for k in range(HORIZON):
        plan.subject_to(states[:, k + 1] == step(states[:, k], steer[k]))
        front, rear = slip_angles(states[:, k], steer[k])[0], slip_angles(states[:, k + 1], 0)[1]
        plan.subject_to(plan.bounded(-greatest_slip, casadi.vertcat(front, rear), greatest_slip))
    plan.minimize(casadi.sumsqr(states[0, :] - LANE) + 20 * casadi.sumsqr(states[1, :]) + 50 * casadi.sumsqr(steer))
    plan.solver("ipopt", {"expand": True, "print_time": False}, {"print_level": 0, "sb": "yes"})
    return plan.to_function("controller", [now], [steer[0]])


def main():
    tyre = mfref.load("bakker1987")
    Fz = Q(LOADS[0], "N")
    greatest_slip = tyre.slip_for("Fy0", 0.9 * tyre.peak("Fy0", Fz=Fz).value, Fz=Fz)
    step = car(tyre.lambdify("Fz [N], alpha [rad] -> Fy0 [N]", backend="casadi"))
    steering = controller(step, greatest_slip.m_as("rad"))
    state, front_slips = casadi.DM.zeros(4), []
    for _ in range(60):
        steer = steering(state)
        front_slips.append(abs(float(slip_angles(state, steer)[0])))
        state = step(state, steer)
    print(f"slip angle at 90 % of the peak force: {greatest_slip.m_as('deg'):.2f} deg")
    print(f"greatest front slip angle used: {math.degrees(max(front_slips)):.2f} deg")
    print(f"offset after 3 s: {float(state[0]):.2f} m of {LANE} m")


if __name__ == "__main__":
    main()
