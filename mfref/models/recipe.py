"""What a model tells a fit: which coefficients to fit, in which order, and where to start. Numbers are in SI."""

from collections.abc import Callable, Collection, Mapping, Sequence
from typing import NamedTuple

Values = dict[str, float]


class FirstLook(NamedTuple):
    """What the data shows before any fit. `peak` and `slope` are per unit load, and in the set's own axes.

    For what is no curve, `peak` is its greatest value.
    """

    peak: float
    slope: float
    load: float
    known: Mapping[str, float]


class Recipe(NamedTuple):
    """For one force, moment or radius. Names are in order: where the data cannot tell two apart, the first is fitted.

    A curve's first four are the constant parts of its peak, stiffness, shape and curvature.
    """

    pure: str
    starts: Callable[[FirstLook], list[Values]]
    combined: str = ""
    combined_starts: tuple[Values, ...] = ({},)
    uncoupled: Mapping[str, float] = {}
    """With these the force ignores the other slip."""
    never_neutral: str = ""
    """At their neutral value these would switch off or distort others, so without data they stay at their start."""
    builds_on: str = ""
    """A force without which this output cannot be computed."""
    multiplies: Mapping[str, str] = {}
    """Coefficients that cannot even be tried without an input or a force, and that one."""
    neutral: str = ""
    """Further keys that a complete file lists, such as scaling factors. They keep their neutral value."""

    def without(self, names: Collection[str]) -> Recipe:
        """The recipe for a version whose files lack these coefficients."""

        def kept(listed: str) -> str:
            return " ".join(name for name in listed.split() if name not in names)

        def starts(look: FirstLook) -> list[Values]:
            return [{name: start[name] for name in start if name not in names} for start in self.starts(look)]

        return self._replace(
            pure=kept(self.pure), combined=kept(self.combined), neutral=kept(self.neutral), starts=starts
        )


# Pairs of shape factor C and curvature E. The two trade against each other, and the best pair may lie on either side.
FORCE_SHAPES = ((1.5, 0.3), (1.25, -1.0), (1.8, 0.8))
# With the greatest cornering stiffness at twice the usual load, the stiffness at that load is this share of it.
STIFFNESS_AT_USUAL_LOAD = 0.8


def with_decays(shapes: Sequence[tuple[float, float]]) -> list[tuple[float, float, float]]:
    """Where stiffness is a line in load times an exponential, there is a minimum on each side of no decay."""
    return [(*shapes[0], -0.3), *((*shape, 0.3) for shape in shapes)]
