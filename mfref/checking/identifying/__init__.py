"""Which form, axes and method of combined slip a candidate is, and with which coefficients."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

import numpy as np

from mfref.arrays import Points, Span
from mfref.checking.alone import opened
from mfref.checking.comparison import Comparison
from mfref.checking.evidence import Evidence
from mfref.checking.identifying.forms import Form, Match, pure_rows
from mfref.checking.laws.behaviour import Behaviour, points_for_laws
from mfref.checking.options import Options
from mfref.checking.points import Point, even_shares, slip_values
from mfref.errors import UsageError
from mfref.formats.files import PathLike
from mfref.formats.parameter_files import bundled_names, read_parameters, write_parameters
from mfref.models import NAMES, version_named
from mfref.models.common import OUTPUTS, SLIPS
from mfref.tyre import SiTyre, Tyre, load_si

_STATES = 60
_LOCKING = 2.0  # m/s
# If no form is exact, a more complex one is nearer only if its error is below this share of a simpler one's.
_CLEARLY_NEARER = 0.7
# A candidate whose force in pure slip is within this share of the reference's peak has the reference's tyre.
_SAME_TYRE = 0.01


@dataclass(frozen=True)
class Identity:
    candidate: str
    tyre: Tyre
    """In the candidate's axes."""
    variants: tuple[str, ...]
    """Those that the results show. With no combined slip among them, there is no method."""
    error: float
    """The largest, as a share of an output's peak."""
    exact: bool
    """Whether it gives every result, to the precision that the candidate shows."""
    points: int
    bundled: str | None = None
    """The bundled set that gives the same results, if there is one."""
    notes: tuple[str, ...] = ()

    @property
    def model(self) -> str:
        return self.tyre.parameters.model

    @property
    def axes(self) -> str:
        return self.tyre.axes

    @property
    def coefficients(self) -> dict[str, str]:
        """Those that act, with their units."""
        parameters = self.tyre.parameters
        ranges = {key for ends in parameters.version.range_keys.values() for key in ends}
        keys = {name: parameters.coefficient(name) for name in parameters.values}
        acting = [name for name, key in keys.items() if key not in ranges and parameters.in_si(name) != key.neutral]
        values, digits = {name: parameters.values[name] for name in acting}, 10 if self.exact else 4
        return {name: str(x._replace(magnitude=float(f"{x.magnitude:.{digits}g}"))) for name, x in values.items()}

    @property
    def description(self) -> str:
        form = ", ".join([f"{self.tyre.parameters.version.title} ({self.model})", *self.variants, f"{self.axes} axes"])
        return f"the bundled set {self.bundled}: {form}" if self.bundled else form

    def __str__(self) -> str:
        error = f"The largest error at {self.points} points is {100 * self.error:.2g} % of the peak."
        if self.exact:
            opening = f"EXACT: {self.candidate} is {self.description}."
        else:
            opening = f"NOT EXACT: {self.candidate} is none of mfref's forms. The nearest is {self.description}."
        values = (f"  {name} = {value}" for name, value in self.coefficients.items())
        return "\n".join([opening, error, "", *values, *[""] * bool(self.notes), *self.notes])

    def as_dict(self) -> dict[str, object]:
        """What `mfref identify --format json` prints."""
        values = self.tyre.parameters.values
        coefficients = {key: {"value": values[key].magnitude, "unit": values[key].unit} for key in self.coefficients}
        return {
            **{name: getattr(self, name) for name in ("candidate", "model", "axes", "error", "exact", "bundled")},
            "variants": list(self.variants),
            "set": {"axes": self.tyre.parameters.axes, "coefficients": coefficients},
            "points": self.points,
            "notes": list(self.notes),
        }

    def save(self, path: PathLike) -> None:
        """Write the set as .toml or .tir. A file does not hold the choice of axes, so load it in `axes`."""
        write_parameters(self.tyre.parameters, path)


def identified(candidate: object, options: Options, axes: str | None) -> Identity:
    with opened(candidate, options, axes) as source:
        evidence = _usable(source.evidence(_points))
        axes = source.axes or Behaviour(evidence.inputs, evidence.outputs).axes or "iso"
        forms: list[Form] = []
        matches: list[Match] = []
        for form in _forms(evidence, axes, matches):
            forms.append(form)
            matches += filter(None, [form.match(thorough=True)])
        if not any(match.exact for match in matches):
            matches += [match for form in _nearest(forms) if (match := form.closest())]
    if not matches:
        reasons = "".join(f"\n  {reason}" for reason in dict.fromkeys(x.refusal for x in forms if x.refusal))
        raise UsageError(f"No form can be fitted to {source.name}. It needs a force at several slips.{reasons}")
    return _identity(source.name, _simplest(matches), evidence, source.notes)


def other_identity(tyre: SiTyre, evidence: Evidence) -> Identity | None:
    """What a candidate really is, if it is exactly another form or set than the reference. Otherwise None."""
    if not evidence.outputs.keys() <= set(map(str, OUTPUTS)) or not evidence.inputs.keys() & set(SLIPS):
        return None
    if not len(evidence := _usable(evidence)):
        return None
    # Faults in code for the right tyre leave some force nearly right. That is told at once, and spares every fit.
    if len(plain := pure_rows(evidence)) and plain.outputs:
        comparison = Comparison(tyre, plain)
        if np.any(comparison.error.max(axis=1) < _SAME_TYRE * comparison.peaks):
            return None
    axes = Behaviour(evidence.inputs, evidence.outputs).axes or tyre.axes
    matches: list[Match] = []
    for form in _forms(evidence, axes, matches):
        matches += [match for match in [form.match(thorough=False)] if match and match.exact]
    return _identity("the candidate", _simplest(matches), evidence, []) if matches else None


def _forms(evidence: Evidence, axes: str, matches: list[Match]) -> Iterator[Form]:
    """From simple to complex. Once one is exact, only the short forms are still worth a try."""
    for version in map(version_named, NAMES):
        if version.nominal_load and any(match.exact for match in matches):
            return
        yield Form(version, evidence, axes)


def _nearest(forms: list[Form]) -> list[Form]:
    """The simplest of those that come about as near as any, in pure slip."""
    least = min(form.pure_error for form in forms)
    return [form for form in forms if form.pure_error * _CLEARLY_NEARER <= least < np.inf][:1]


def _simplest(matches: list[Match]) -> Match:
    if exact := [match for match in matches if match.exact]:
        return min(exact, key=lambda match: match.size)
    least = min(match.error for match in matches)
    return min((match for match in matches if match.error * _CLEARLY_NEARER <= least), key=lambda match: match.size)


def _identity(name: str, match: Match, evidence: Evidence, notes: list[str]) -> Identity:
    tyre, version = match.tyre, match.tyre.version
    is_combined = np.all([evidence.inputs.get(slip, np.zeros(len(evidence))) != 0 for slip in SLIPS], axis=0).any()
    variants = tuple(each for each in tyre.variants if is_combined or each not in version.methods)
    bundled = None
    for parameters in (each for each in map(read_parameters, bundled_names()) if each.model == version.name):
        known = SiTyre(replace(parameters, variants=tyre.variants), (), tyre.axes, None)
        if match.exact and set(known.outputs) >= evidence.outputs.keys() and Match.of(known, evidence).exact:
            tyre, bundled = known, parameters.name
            break
    if not bundled:
        words = f"{'identified' if match.exact else 'only approximated'} by mfref from {name}"
        values = {key: value._replace(source="") for key, value in tyre.parameters.values.items()}
        tyre = load_si(
            replace(tyre.parameters, name=name, values=values, source=words, description="", changes=()), axes=tyre.axes
        )
        if version.nominal_load:
            notes = [
                *notes,
                f"Results do not show {version.nominal_load} or scaling factors, so your values may differ.",
            ]
    if not match.exact:
        notes = [*notes, "`mfref check` with no tyre tells whether it behaves like a tyre at all."]
    elif tyre.axes != "iso":
        notes = [*notes, f"To get the candidate's signs from this set, use it with --axes {tyre.axes}."]
    return Identity(name, Tyre(tyre), variants, match.error, match.exact, len(evidence), bundled, tuple(notes))


def _usable(evidence: Evidence) -> Evidence:
    """The rows with load, grip, forward speed and a result. Code differs at the others, whatever its form."""
    inputs, ones = evidence.inputs, np.ones(len(evidence))
    outputs = {name: np.where(np.isfinite(values), values, np.nan) for name, values in evidence.outputs.items()}
    if "My" in outputs:  # programs taper it as the wheel locks, each at a speed of its own
        outputs["My"][(1 + inputs.get("kappa", 0)) * inputs.get("Vx", 20 * ones) < _LOCKING] = np.nan
    rolling = (inputs.get("Fz", ones) != 0) & (inputs.get("mu", ones) > 0) & (inputs.get("Vx", ones) > 0)
    rows = rolling & ~np.isnan(np.stack(list(outputs.values()))).all(axis=0)
    return replace(evidence, outputs=outputs).taken(
        rows, [name for name in outputs if np.isfinite(outputs[name][rows]).any()]
    )


def _points(spans: Mapping[str, Span], rest: Point) -> Points:
    """Those of the laws, and pure and combined slip in many states of load, camber and the rest."""
    columns = {name: [values] for name, values in points_for_laws(spans, rest).items()}
    slips = [name for name in SLIPS if name in spans]
    for held in [*([name] for name in slips if len(slips) > 1), []] * 2:
        start = sum(map(len, next(iter(columns.values()))))
        for name, shares in zip(spans, even_shares(start + _STATES, len(spans))[start:].T, strict=True):
            low, high = spans[name]
            if name in slips:
                values = slip_values(spans[name], shares) if name not in held else np.full(_STATES, rest[name])
            else:
                light, heavy = sorted((low, high), key=abs)
                low, high = (max(light, heavy / 8, key=abs), heavy) if name == "Fz" else (low, high)
                values = low + shares * (high - low) if name != "phit" else np.full(_STATES, rest[name])
            columns[name].append(values)
    at = {name: np.concatenate(parts) for name, parts in columns.items()}
    return {name: values[at.get("phit", 0 * values) == rest.get("phit", 0.0)] for name, values in at.items()}
