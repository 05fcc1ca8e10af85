/* An FMU of FMI 2 or 3 that shares no code with mfref's own. Words in its guid say how it behaves. */
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "tyre.c"

#if VERSION == 2
#include "fmi2Functions.h"
#define FMI(name) fmi2##name
#else
#include "fmi3Functions.h"
#define FMI(name) fmi3##name
#endif

enum { FZ, KAPPA, ALPHA, FX, FY, VX, VY, OMEGA, RADIUS, GRIP, SPARE, STATE_X, STATE_Y, RATE_X, RATE_Y, COUNT };
static const double LENGTH = 0.5;

typedef struct {
    double x[COUNT], late[2][2];
    char words[200];
    int is_solved, is_started;
    FMI(Status) status;
    void (*log)();
} Unit;

static int is(Unit *unit, const char *word) { return strstr(unit->words, word) != NULL; }

static void slips(Unit *unit, double *kappa, double *alpha)
{
    double *x = unit->x;
    x[RADIUS] = 0.31 - 2e-6 * x[FZ] + (is(unit, "grows") ? 1e-8 * x[OMEGA] * x[OMEGA] : 0);
    if (is(unit, "rigid")) x[RADIUS] = 0.29;
    *kappa = is(unit, "speeds") ? (x[OMEGA] * x[RADIUS] - x[VX]) / x[VX] : x[KAPPA];
    *alpha = is(unit, "speeds") ? atan(x[VY] / x[VX]) : x[ALPHA];
    x[RATE_X] = (is(unit, "unstable") ? -1 : 1) * x[VX] / LENGTH * (*kappa - x[STATE_X]);
    x[RATE_Y] = x[VX] / LENGTH * (*alpha - x[STATE_Y]);
}

static void forces(Unit *unit, double *Fx, double *Fy)
{
    double kappa, alpha, *x = unit->x, load = x[FZ];
    slips(unit, &kappa, &alpha);
    if (is(unit, "relaxes")) kappa = x[STATE_X], alpha = x[STATE_Y];
    if (is(unit, "degrees")) alpha *= 0.017453292519943295;
    if (is(unit, "offset")) load = 250 * load + 1000;
    tyre_forces(load, kappa, alpha, Fx, Fy);
    *Fx *= x[GRIP], *Fy *= x[GRIP];
    if (is(unit, "noisy")) *Fy += rand() % 100;
}

FMI(Status) FMI(Reset)(void *c)
{
    Unit *unit = c;
    if (unit->is_started && is(unit, "unresettable")) return FMI(Error);
    memset(unit->x, 0, sizeof unit->x), memset(unit->late, 0, sizeof unit->late);
    unit->x[GRIP] = 1, unit->is_started = 0;
    return FMI(OK);
}

static void *made(const char *words, int is_solved, void (*log)())
{
    Unit *unit = calloc(1, sizeof *unit);
    strncpy(unit->words, words, sizeof unit->words - 1);
    unit->is_solved = is_solved, unit->log = log;
    FMI(Reset)(unit);
    return is(unit, "unlicensed") ? NULL : unit;
}

static FMI(Status) set(Unit *unit, const unsigned vr[], size_t n, const double value[])
{
    for (size_t i = 0; i < n; i++) {
        if (unit->status || (unit->is_started && is(unit, "parameters"))) return FMI(Error);
        unit->x[vr[i]] = value[i];
    }
    return FMI(OK);
}

static FMI(Status) get(Unit *unit, const unsigned vr[], size_t n, double value[])
{
    if (!unit->is_solved) forces(unit, &unit->x[FX], &unit->x[FY]);
    for (size_t i = 0; i < n; i++) value[i] = unit->x[vr[i]];
    return FMI(OK);
}

static FMI(Status) step(Unit *unit, double h)
{
    double kappa, alpha, *x = unit->x;
    if (x[FZ] > 7000 && is(unit, "crashes")) abort();
    if (x[FZ] > 7000 && is(unit, "hangs")) sleep(60);
    if (x[FZ] > 7000 && is(unit, "refuses")) {
#if VERSION == 2
        ((fmi2CallbackLogger)unit->log)(NULL, "unit", fmi2Error, "error", "over %d kN", 7);
#else
        ((fmi3LogMessageCallback)unit->log)(NULL, fmi3Error, "error", "over 7 kN");
#endif
        return unit->status = FMI(Error);
    }
    slips(unit, &kappa, &alpha);
    /* Explicit, and so unstable at long steps; the clamp makes that look like a steady state. */
    const double z = x[VX] * h / LENGTH, share = is(unit, "explicit") ? 1 - z / 2 : z ? -expm1(-z) / z : 1;
    for (int i = 0; i < 2; i++) x[STATE_X + i] = fmax(-2, fmin(2, x[STATE_X + i] + h * share * x[RATE_X + i]));
    forces(unit, &x[FX], &x[FY]);
    for (int i = 0; i < 2 && is(unit, "lags"); i++) {
        const double now = x[FX + i];
        x[FX + i] = unit->late[i][1], unit->late[i][1] = unit->late[i][0], unit->late[i][0] = now;
    }
    return FMI(OK);
}

static FMI(Status) copied(Unit *unit, int first, double values[])
{
    double kappa, alpha;
    slips(unit, &kappa, &alpha);
    memcpy(values, unit->x + first, 2 * sizeof(double));
    return FMI(OK);
}

void FMI(FreeInstance)(void *c) { free(c); }
FMI(Status) FMI(ExitInitializationMode)(void *c) { return ((Unit *)c)->is_started = 1, FMI(OK); }
FMI(Status) FMI(GetContinuousStates)(void *c, double x[], size_t n) { return copied(c, STATE_X, x); }
FMI(Status) FMI(SetContinuousStates)(void *c, const double x[], size_t n)
{
    return memcpy(((Unit *)c)->x + STATE_X, x, 2 * sizeof(double)), FMI(OK);
}

#if VERSION == 2
void *fmi2Instantiate(fmi2String name, fmi2Type type, fmi2String guid, fmi2String path, const fmi2CallbackFunctions *calls, int a, int b)
{
    return made(guid, type == fmi2CoSimulation, (void (*)())calls->logger);
}
fmi2Status fmi2SetReal(void *c, const unsigned vr[], size_t n, const double value[]) { return set(c, vr, n, value); }
fmi2Status fmi2GetReal(void *c, const unsigned vr[], size_t n, double value[]) { return get(c, vr, n, value); }
fmi2Status fmi2SetString(void *c, const unsigned vr[], size_t n, const fmi2String path[]) { return ((Unit *)c)->x[GRIP] *= access(*path, R_OK) ? 0 : 2, fmi2OK; }
fmi2Status fmi2GetDerivatives(void *c, double x[], size_t n) { return copied(c, RATE_X, x); }
fmi2Status fmi2DoStep(void *c, double t, double h, int a) { return step(c, h); }
#else
void *fmi3InstantiateModelExchange(fmi3String name, fmi3String token, fmi3String path, bool a, bool b, void *e, fmi3LogMessageCallback log)
{
    return made(token, 0, (void (*)())log);
}
void *fmi3InstantiateCoSimulation(fmi3String name, fmi3String token, fmi3String path, bool a, bool b, bool c, bool d,
    const unsigned vr[], size_t n, void *e, fmi3LogMessageCallback log, fmi3IntermediateUpdateCallback update)
{
    return made(token, 1, (void (*)())log);
}
fmi3Status fmi3SetFloat64(void *c, const unsigned vr[], size_t n, const double value[], size_t m) { return set(c, vr, n, value); }
fmi3Status fmi3GetFloat64(void *c, const unsigned vr[], size_t n, double value[], size_t m) { return get(c, vr, n, value); }
fmi3Status fmi3GetContinuousStateDerivatives(void *c, double x[], size_t n) { return copied(c, RATE_X, x); }
fmi3Status fmi3DoStep(void *c, double t, double h, bool a, bool *b, bool *d, bool *e, double *f) { return step(c, h); }
#endif
