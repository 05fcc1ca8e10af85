"""What the user asked of a fit."""

from collections.abc import Iterable, Mapping
from dataclasses import replace

from mfref.errors import UsageError
from mfref.estimation import LOSSES
from mfref.fitting import DEFAULT_MODEL
from mfref.models import version_named
from mfref.models.common import RADII
from mfref.parameters import ParameterSet
from mfref.parameters.sets import value_of
from mfref.tyre import TyreLike, load_si
from mfref.tyre.setup import Setup
from mfref.words import quoted, suggestion


class FitOptions:
    """The options, checked before any data is read. `given` holds every value that came from the user."""

    def __init__(
        self,
        model: str | None,
        variant: str | Iterable[str] | None,
        side: str | None,
        start: TyreLike | Mapping[str, object] | None,
        fix: Mapping[str, object] | Iterable[str] | None,
        outputs: str | Iterable[str] | None = None,
        loss: str = "linear",
        bounded: bool = True,
    ) -> None:
        if loss not in LOSSES:
            raise UsageError(f"There is no loss {quoted(loss)}. {suggestion(loss, LOSSES)}")
        self.loss, self.bounded = loss, bounded
        self.guided = bounded
        """Whether what real tyres do shapes what the data leaves open."""
        asked = (variant,) if isinstance(variant, str) else tuple(variant or ())
        self.origin, self.side = None, side
        if start is not None and not isinstance(start, Mapping):
            self.origin = load_si(start, variant=asked or None, axes="iso", side=side).steady
            self.side = self.origin.side
        base = self._base(model)
        version = base.version
        if not version.recipes:
            raise UsageError(f"{version.title} cannot be fitted: its Version has no recipes to say what to fit.")
        self.outputs = outputs.replace(",", " ").split() if isinstance(outputs, str) else list(outputs or ())
        for name in self.outputs:
            if name.removesuffix("0") not in version.recipes:
                advice = suggestion(name, version.recipes)
                raise UsageError(f"{quoted(name)} is not an output that can be fitted for {version.title}. {advice}")
        held = fix if isinstance(fix, Mapping) else dict.fromkeys([fix] if isinstance(fix, str) else fix or ())
        stated = [*(start.items() if isinstance(start, Mapping) else ()), *held.items()]
        values = {base.coefficient(key).name: value for key, value in base.values.items()}
        if self.origin and (radius := version.recipes.get(RADII[0])) and not self.origin.available(RADII[:1]):
            # Tools write 0 for what they did not fit, also where that is not neutral.
            values = {key: value for key, value in values.items() if value.magnitude or key not in radius.pure.split()}
        for key, value in stated:
            if value is not None:
                values[base.coefficient(key).name] = value_of(base.coefficient(key), value)
        for ends in version.range_keys.values():
            values = {name: value for name, value in values.items() if name in held or version.keys[name] not in ends}
        self.fixed = tuple(base.coefficient(key).name for key in held)
        asked = self.origin.requested_variants if self.origin else asked
        variants = version.merged(asked, base.variants)
        self.given = replace(base, values=values, ranges={}, variants=variants, changes=())
        for key in values:
            if version.keys[key].positive and key in dict(stated) and self.given.in_si(key) <= 0:
                raise UsageError(f"{key} is {values[key]}, and the equations scale by it. Give a value above 0.")
        self.blank = Setup(ParameterSet(base.name, base.model, {}, axes=base.axes), (), "iso", None)

    def _base(self, model: str | None) -> ParameterSet:
        if self.origin is None:
            model = model or DEFAULT_MODEL
            return ParameterSet("the fit", model, {}, axes=version_named(model).axes, side=self.side)
        if model not in (None, self.origin.version.name):
            raise UsageError(
                f"The start {self.origin.name} is a set for {self.origin.version.name}, not for {model}. "
                "Leave out the start or the model."
            )
        return self.origin.parameters
