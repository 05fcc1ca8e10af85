"""Points drawn by hypothesis, which favours the edges, and counter-examples shrunk by it."""

import tempfile
import time
from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

from hypothesis import HealthCheck, Phase, Verbosity, configuration, given, settings
from hypothesis import strategies as st
from hypothesis.errors import Flaky

from mfref.checking.points import Point
from mfref.models.common import INPUTS
from mfref.units.text import si_factor

Spans = Mapping[str, tuple[float, float]]


def _values(name: str, span: tuple[float, float]) -> st.SearchStrategy[float]:
    """Whole multiples of a small step, so that nothing underflows; the coarser, the simpler to shrink to."""
    unit, choices = si_factor(INPUTS[name].unit, INPUTS[name].si), []
    for step in (unit, unit / 100):
        low, high = -int(-span[0] // step), int(span[1] // step)
        if low <= high:
            choices.append(st.integers(low, high).map(step.__mul__))
    return st.one_of(*choices, st.sampled_from(span))


def _run(test: Callable[[Point], None], strategy: st.SearchStrategy[Point], examples: int, *phases: Phase) -> None:
    """Run a property whatever profile the user has loaded, and leave hypothesis as it was, with no folder behind."""
    chosen = settings(
        max_examples=examples,
        phases=phases,
        derandomize=True,
        database=None,
        deadline=None,
        report_multiple_bugs=False,
        print_blob=False,
        suppress_health_check=list(HealthCheck),
        verbosity=Verbosity.quiet,
        backend="hypothesis",
    )
    # `given` refuses to be called inside a user's property, which it knows by the thread.
    with ThreadPoolExecutor(1) as elsewhere:
        as_property = elsewhere.submit(lambda: chosen(given(strategy)(test))).result()
    # There is no public way to read the home that does not also fix it.
    home = vars(configuration).get("__hypothesis_home_directory")
    with tempfile.TemporaryDirectory(prefix="mfref-", ignore_cleanup_errors=True) as folder:
        configuration.set_hypothesis_home_dir(folder)
        try:
            as_property()
        finally:
            configuration.set_hypothesis_home_dir(home)


def drawn_points(spans: Spans, count: int) -> list[Point]:
    """They are gathered first and run as one batch, because starting a candidate can take far longer than a point."""
    points: list[Point] = []
    strategy = st.fixed_dictionaries({name: _values(name, span) for name, span in spans.items()})
    _run(lambda point: points.append(point), strategy, count, Phase.generate)
    return points


class _Broken(Exception):
    pass


class _OutOfTime(BaseException):
    pass


def shrunk(known: Point, spans: Spans, breaks: Callable[[Point], bool], deadline: float) -> Point:
    """The simplest point that breaks a law, as far as hypothesis gets from a known one before the deadline."""
    found = [known]

    def holds(point: Point) -> None:
        if time.monotonic() > deadline:
            raise _OutOfTime
        if breaks(point):
            found.append(point)
            raise _Broken

    anywhere = {name: _values(name, span) for name, span in spans.items()}
    # A fault too rare to be found again is kept in reach by leaving any input at its known value.
    near = {name: st.one_of(values, st.just(known[name])) for name, values in anywhere.items()}
    for strategy in (st.fixed_dictionaries(anywhere), st.one_of(st.fixed_dictionaries(near), st.just(known))):
        if len(found) == 1:
            with suppress(_Broken, _OutOfTime, Flaky):
                _run(holds, strategy, 40, Phase.generate, Phase.shrink)
    return found[-1]
