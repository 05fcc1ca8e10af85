{{ tyre }}
// The interface of FMI 2, for model exchange and co-simulation. The importer supplies fmi2Functions.h.
// As the standard asks of source code, the functions' names have a prefix. For a DLL, define DISABLE_PREFIX.

#include <stdlib.h>
#include <string.h>

#if !defined(DISABLE_PREFIX) && !defined(FMI2_FUNCTION_PREFIX)
#define FMI2_FUNCTION_PREFIX {{ name }}_
#endif
#include "fmi2Functions.h"

#if defined(_MSC_VER)
#pragma warning(disable : 4100)
#elif defined(__GNUC__)
#pragma GCC diagnostic ignored "-Wunused-parameter"
#endif

// A value reference is a place in `value`: first the tyre's arguments, then its results.
// The states are the last of the arguments, and their rates the last of the results. Before those stand, for each
// state, its rate without the limit at low speed, the force that the limit tests, and that limit.
enum { ARGUMENTS = {{ arguments | length }}, RESULTS = {{ results | length }}, STATES = {{ states | length }}, VARIABLES = ARGUMENTS + RESULTS };

typedef struct {
    double value[VARIABLES];
} UnitState;

typedef struct {
    UnitState now;
    double slope[RESULTS][ARGUMENTS];
    int has_results, has_slopes;
    fmi2CallbackLogger logger;
    fmi2ComponentEnvironment environment;
    char name[128];
} Unit;

static const UnitState unit_start = { { {{ starts.values() | join(", ") }} } };

static fmi2Status unit_error(const Unit *unit, const char *why)
{
    if (unit && unit->logger) unit->logger(unit->environment, unit->name, fmi2Error, "logStatusError", "%s", why);
    return fmi2Error;
}

static fmi2Status unit_changed(Unit *unit)
{
    unit->has_results = unit->has_slopes = 0;
    return fmi2OK;
}

static const double *unit_values(Unit *unit)
{
    double *x = unit->now.value;
{% set call %}{% for _ in variables %}{{ "&" if loop.index0 >= arguments | length }}x[{{ loop.index0 }}]{{ ", " if not loop.last }}{% endfor %}{% endset %}
    if (!unit->has_results) tyre({{ call }});
    unit->has_results = 1;
    return x;
}

static double unit_slope(Unit *unit, fmi2ValueReference of, fmi2ValueReference by)
{
    double x[VARIABLES];
    if (of < ARGUMENTS) return of == by;
    if (!unit->has_slopes) {
        memcpy(x, unit->now.value, sizeof x);
        tyre_jacobian({{ call }}, unit->slope);
        unit->has_slopes = 1;
    }
    return unit->slope[of - ARGUMENTS][by];
}

static int unit_all_below(const fmi2ValueReference vr[], size_t n, fmi2ValueReference end)
{
    while (n > 0 && vr[n - 1] < end) n--;
    return n == 0;
}

const char *fmi2GetTypesPlatform(void) { return fmi2TypesPlatform; }
const char *fmi2GetVersion(void) { return fmi2Version; }

fmi2Component fmi2Instantiate(fmi2String name, fmi2Type type, fmi2String guid, fmi2String resources,
    const fmi2CallbackFunctions *functions, fmi2Boolean visible, fmi2Boolean logging)
{
    Unit *unit = (Unit *)calloc(1, sizeof(Unit));
    if (!unit) return NULL;
    for (size_t i = 0; name && name[i] && i + 1 < sizeof unit->name; i++) unit->name[i] = name[i];
    if (functions) {
        unit->logger = functions->logger;
        unit->environment = functions->componentEnvironment;
    }
    unit->now = unit_start;
    if (guid && strcmp(guid, "{{ guid }}") == 0) return unit;
    unit_error(unit, "The model description belongs to another unit: the guid differs.");
    free(unit);
    return NULL;
}

void fmi2FreeInstance(fmi2Component c) { free(c); }

fmi2Status fmi2Reset(fmi2Component c)
{
    return fmi2SetFMUstate(c, (fmi2FMUstate)&unit_start);
}

fmi2Status fmi2GetReal(fmi2Component c, const fmi2ValueReference vr[], size_t n, fmi2Real value[])
{
    Unit *unit = (Unit *)c;
    if (!unit || !unit_all_below(vr, n, VARIABLES)) return unit_error(unit, "There is no such variable.");
    for (size_t i = 0; i < n; i++) value[i] = unit_values(unit)[vr[i]];
    return fmi2OK;
}

fmi2Status fmi2SetReal(fmi2Component c, const fmi2ValueReference vr[], size_t n, const fmi2Real value[])
{
    Unit *unit = (Unit *)c;
    if (!unit || !unit_all_below(vr, n, ARGUMENTS)) return unit_error(unit, "Only inputs and states can be set.");
    for (size_t i = 0; i < n; i++) unit->now.value[vr[i]] = value[i];
    return unit_changed(unit);
}

fmi2Status fmi2GetDirectionalDerivative(fmi2Component c, const fmi2ValueReference of[], size_t rows,
    const fmi2ValueReference by[], size_t columns, const fmi2Real direction[], fmi2Real change[])
{
    Unit *unit = (Unit *)c;
    if (!unit || !unit_all_below(of, rows, VARIABLES) || !unit_all_below(by, columns, ARGUMENTS))
        return unit_error(unit, "There are derivatives only by the inputs and states.");
    for (size_t row = 0; row < rows; row++) {
        change[row] = 0.0;
        for (size_t i = 0; i < columns; i++) change[row] += unit_slope(unit, of[row], by[i]) * direction[i];
    }
    return fmi2OK;
}

{% if states %}
{% set places = variables | map(attribute="name") | list %}
// How much of the way from (x, y) to (x + dx, y + dy) lies inside the limit, before it first leaves.
static double unit_share(double x, double y, double dx, double dy, double limit)
{
    const double room = limit*limit - x*x - y*y, along = x*dx + y*dy, length = dx*dx + dy*dy;
    if (room < 0) return 0.0;
    return length + 2*along <= room ? 1.0 : (sqrt(along*along + length*room) - along)/length;
}

// The exact step for inputs that are held. The free rates and the forces that the limit tests are linear in the
// deflections, so their values at deflections of 0 and of 1 give them everywhere.
static void unit_step(double x[VARIABLES], double step)
{
    double *const state = x + ARGUMENTS - STATES, start[STATES], end[STATES], force[STATES], change[STATES], at[2][3*STATES];
    const int is_slow = fabs(x[{{ places.index("Vx") }}]) < {{ low_speed }};
    const int is_lifted = {{ "%d*x[%d] <= 0" | format(load_sign, places.index("Fz")) if "Fz" in places else 0 }};
    memcpy(start, state, sizeof start);
    for (int level = 0; level < 2; level++) {
        for (int i = 0; i < STATES; i++) state[i] = level;
        tyre({{ call }});
        memcpy(at[level], x + VARIABLES - 4*STATES, sizeof at[level]);
    }
    for (int i = 0; i < STATES; i++) {
        const double drive = at[0][3*i], z = (drive - at[1][3*i])*step, stiffness = at[1][3*i + 1] - at[0][3*i + 1];
        end[i] = start[i]*exp(-z) + drive*step*(z > 0 ? -expm1(-z)/z : 1.0);
        // A deflection is free to shrink, as far as 0. From there on, at low speed, it grows only up to the limit.
        start[i] = start[i]*end[i] <= 0 ? 0.0 : fabs(start[i]) < fabs(end[i]) ? start[i] : end[i];
        force[i] = at[0][3*i + 1] + stiffness*start[i];
        change[i] = stiffness*(end[i] - start[i]);
    }
    for (int i = 0; i < STATES; i++) {
{% if is_coupled %}
        const double share = unit_share(force[0], force[1], change[0], change[1], at[0][2]);
{% else %}
        const double share = unit_share(force[i], 0.0, change[i], 0.0, at[0][3*i + 2]);
{% endif %}
        state[i] = is_lifted ? 0.0 : is_slow ? start[i] + share*(end[i] - start[i]) : end[i];
    }
}

{% endif %}
fmi2Status fmi2DoStep(fmi2Component c, fmi2Real time, fmi2Real step, fmi2Boolean is_final)
{
    Unit *unit = (Unit *)c;
    if (!unit || !(step >= 0)) return unit_error(unit, "A step cannot be negative.");
{% if states %}
    UnitState next = unit->now;
    unit_step(next.value, step);
    for (int i = 0; i < ARGUMENTS; i++)
        if (!isfinite(next.value[i])) return unit_error(unit, "An input or the step is not a finite number.");
    return fmi2SetFMUstate(c, &next);
{% else %}
    return fmi2OK;
{% endif %}
}

// Saved states

fmi2Status fmi2GetFMUstate(fmi2Component c, fmi2FMUstate *state)
{
    if (!c || !(*state || (*state = malloc(sizeof(UnitState))))) return unit_error((Unit *)c, "There is no memory left.");
    *(UnitState *)*state = ((Unit *)c)->now;
    return fmi2OK;
}

fmi2Status fmi2SetFMUstate(fmi2Component c, fmi2FMUstate state)
{
    if (!c || !state) return unit_error((Unit *)c, "There is no state to set.");
    ((Unit *)c)->now = *(const UnitState *)state;
    return unit_changed((Unit *)c);
}

fmi2Status fmi2FreeFMUstate(fmi2Component c, fmi2FMUstate *state)
{
    if (state) {
        free(*state);
        *state = NULL;
    }
    return fmi2OK;
}

fmi2Status fmi2SerializedFMUstateSize(fmi2Component c, fmi2FMUstate state, size_t *size)
{
    *size = sizeof(UnitState);
    return fmi2OK;
}

fmi2Status fmi2SerializeFMUstate(fmi2Component c, fmi2FMUstate state, fmi2Byte bytes[], size_t size)
{
    if (!state || size < sizeof(UnitState)) return unit_error((Unit *)c, "There is no state, or no room for it.");
    memcpy(bytes, state, sizeof(UnitState));
    return fmi2OK;
}

fmi2Status fmi2DeSerializeFMUstate(fmi2Component c, const fmi2Byte bytes[], size_t size, fmi2FMUstate *state)
{
    if (size != sizeof(UnitState)) return unit_error((Unit *)c, "That is not a state of this unit.");
    if (!(*state = malloc(size))) return unit_error((Unit *)c, "There is no memory left.");
    memcpy(*state, bytes, size);
    return fmi2OK;
}

// Model exchange

fmi2Status fmi2SetContinuousStates(fmi2Component c, const fmi2Real x[], size_t n)
{
    if (!c || n != STATES) return unit_error((Unit *)c, "That is not the number of states.");
    for (size_t i = 0; i < n; i++) ((Unit *)c)->now.value[ARGUMENTS - STATES + i] = x[i];
    return unit_changed((Unit *)c);
}

{% for function, value in {
    "GetContinuousStates": "((Unit *)c)->now.value[ARGUMENTS - STATES + i]",
    "GetDerivatives": "unit_values((Unit *)c)[VARIABLES - STATES + i]",
    "GetNominalsOfContinuousStates": deflection,
}.items() %}
fmi2Status fmi2{{ function }}(fmi2Component c, fmi2Real x[], size_t n)
{
    if (!c || n != STATES) return unit_error((Unit *)c, "That is not the number of states.");
    for (size_t i = 0; i < n; i++) x[i] = {{ value }};
    return fmi2OK;
}

{% endfor %}
fmi2Status fmi2NewDiscreteStates(fmi2Component c, fmi2EventInfo *event)
{
    memset(event, 0, sizeof *event);
    return fmi2OK;
}

fmi2Status fmi2CompletedIntegratorStep(fmi2Component c, fmi2Boolean is_final, fmi2Boolean *has_event, fmi2Boolean *ends)
{
    *has_event = *ends = fmi2False;
    return fmi2OK;
}

// The rest of the standard has nothing to do here, but an importer looks for every function.

{% for function in "EnterInitializationMode ExitInitializationMode Terminate EnterEventMode EnterContinuousTimeMode".split() %}
fmi2Status fmi2{{ function }}(fmi2Component c) { return fmi2OK; }
{% endfor %}
fmi2Status fmi2SetTime(fmi2Component c, fmi2Real time) { return fmi2OK; }
fmi2Status fmi2GetEventIndicators(fmi2Component c, fmi2Real indicators[], size_t n) { return fmi2OK; }
fmi2Status fmi2SetDebugLogging(fmi2Component c, fmi2Boolean on, size_t n, const fmi2String kinds[]) { return fmi2OK; }
fmi2Status fmi2SetupExperiment(fmi2Component c, fmi2Boolean has_tolerance, fmi2Real tolerance, fmi2Real start,
    fmi2Boolean has_stop, fmi2Real stop) { return fmi2OK; }
{% for type in ("Integer", "Boolean", "String") %}
  {% for verb, qualifier in (("Get", ""), ("Set", "const ")) %}
fmi2Status fmi2{{ verb }}{{ type }}(fmi2Component c, const fmi2ValueReference vr[], size_t n, {{ qualifier }}fmi2{{ type }} value[])
    { return n ? unit_error((Unit *)c, "There is no such variable.") : fmi2OK; }
  {% endfor %}
{% endfor %}
{% for function, qualifier in (("SetRealInput", "const "), ("GetRealOutput", "")) %}
fmi2Status fmi2{{ function }}Derivatives(fmi2Component c, const fmi2ValueReference vr[], size_t n,
    const fmi2Integer order[], {{ qualifier }}fmi2Real value[])
    { return n ? unit_error((Unit *)c, "Inputs are held over a step, so they have no rates.") : fmi2OK; }
{% endfor %}
fmi2Status fmi2CancelStep(fmi2Component c) { return unit_error((Unit *)c, "No step is running."); }
{% for type in ("", "Real", "Integer", "Boolean", "String") %}
fmi2Status fmi2Get{{ type }}Status(fmi2Component c, const fmi2StatusKind kind, fmi2{{ type or "Status" }} *value) { return fmi2Discard; }
{% endfor %}
