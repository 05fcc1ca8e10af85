"""The ways to get a tyre."""

from collections.abc import Iterable, Mapping

from mfref.errors import UsageError
from mfref.formats.files import PathLike
from mfref.formats.parameter_files import read_parameters
from mfref.parameters import ParameterSet
from mfref.parameters.basic import Factors, basic_set
from mfref.tyre.in_si import SiTyre
from mfref.tyre.tyre import Tyre

TyreLike = Tyre | SiTyre | ParameterSet | PathLike | Mapping[str, object]


def load(
    source: TyreLike,
    *,
    model: str | None = None,
    variant: str | Iterable[str] | None = None,
    axes: str | None = None,
    side: str | None = None,
    backend: str | None = None,
) -> Tyre:
    """A tyre from a bundled name, a file, a mapping of coefficients, or another tyre whose options are changed.

    model: such as "pac89", for a mapping, a .json file or a .mat struct that does not say.
    variant: one or more named departures from the default equations. Another tyre keeps its own, but for rivals.
    axes: "iso" (the default), "adapted-sae" or "sae".
    side: "left" or "right"; the tyre is mirrored if it was measured on the other.
    backend: "numpy" (the default), or "numba" to compile what is evaluated.
    """
    found = load_si(source, model=model, variant=variant, axes=axes, side=side, backend=backend)
    return source if isinstance(source, Tyre) and source._si is found else Tyre(found)


def load_si(
    source: TyreLike,
    *,
    model: str | None = None,
    variant: str | Iterable[str] | None = None,
    axes: str | None = None,
    side: str | None = None,
    backend: str | None = None,
) -> SiTyre:
    """`load`, for code that works in SI numbers."""
    source = source._si if isinstance(source, Tyre) else source
    several = isinstance(variant, Iterable) and not isinstance(variant, str)
    wanted = tuple(map(str, variant if several else [variant] if variant else []))  # type: ignore[arg-type]
    if isinstance(source, SiTyre):
        if not wanted and axes is side is backend is model is None:
            return source
        wanted = source.version.merged(wanted, source.requested_variants)
        backend = backend or source.backend
        source, axes, side = source.parameters, axes or source.axes, side or source.side
    parameters = source if isinstance(source, ParameterSet) else read_parameters(source, model)
    if model not in (None, parameters.model):
        raise UsageError(f"{parameters.name} is a set for {parameters.model}, not for {model}. Leave out the model.")
    return SiTyre(parameters, wanted, str(axes or "iso").lower(), side and str(side).lower(), backend or "numpy")


def basic(
    *,
    Fx: Factors | None = None,
    Fy: Factors | None = None,
    variant: str | None = None,
    axes: str | None = None,
) -> Tyre:
    """A tyre with constant (B, C, D, E) for each force, such as Fy=(Q(8, "1/rad"), 1.2, Q(800, "N"), 0.4).

    The shifts SH and SV may follow. A force may also be a dict of its stiffness, peak, peak_slip and sliding force.
    """
    return load(basic_set(Fx, Fy), variant=variant, axes=axes)
