"""The pytest plugin: a few lines give one test for each output and law.

Pytest loads this in every run wherever mfref is installed, so it imports the rest only when a suite is made.
"""

from collections.abc import Callable, Iterable, Mapping
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pytest

from mfref.errors import UsageError
from mfref.words import suggestion

if TYPE_CHECKING:  # pytest reads every name in a plugin, so a lazy import would not stay lazy
    from mfref.tyre import TyreLike


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.getgroup("mfref").addoption("--mfref-html", metavar="FOLDER", help="Write each suite's report there.")


def suite(
    candidate: object,
    tyre: "TyreLike | None" = None,  # noqa: UP037, since inspect.signature would evaluate it
    *,
    signature: str | None = None,
    known_failures: Mapping[str, str] | Iterable[str] = (),
    **options: Any,
) -> Callable[..., None]:
    """Tests of a candidate; assign them to a name that starts with test_. Other options are those of `mfref.check`.

    tyre: the reference. With none, the tests are those of physical laws alone.
    known_failures: the ids of tests that are expected to fail, with reasons if you like. One that passes fails.
    """
    from mfref.checking import TIMEOUT, check
    from mfref.checking.candidates import running
    from mfref.checking.reports.cases import TestCase, case_ids, cases
    from mfref.checking.reports.writable import WritableReport
    from mfref.tyre import load_si

    reference = None if tyre is None else load_si(tyre).steady

    @cache
    def report() -> WritableReport:
        return check(candidate, reference, signature=signature, **options)

    # Only the names of the outputs are wanted here, so an input that is held needs no value.
    runner = running(candidate, reference, signature, TIMEOUT, dict.fromkeys(options.get("at") or (), 0.0))
    outputs = (
        runner.signature.outputs if runner else [*(law.output for law in report().laws), *report().coverage.refused]
    )
    ids = case_ids(dict.fromkeys(outputs), has_reference=reference is not None)
    reasons = dict(known_failures) if isinstance(known_failures, Mapping) else dict.fromkeys(known_failures, "known")
    for name in reasons.keys() - set(ids):
        raise UsageError(f"The known failure {name!r} is not a test of this suite. {suggestion(name, ids)}")
    marks = {
        name: [pytest.mark.xfail(reason=reason, strict=True, raises=pytest.fail.Exception)]
        for name, reason in reasons.items()
    }

    @pytest.mark.parametrize("case", [pytest.param(name, marks=marks.get(name, ())) for name in ids])
    def test(case: str, request: pytest.FixtureRequest) -> None:
        if case == "runs" and (folder := request.config.getoption("--mfref-html", None)):
            Path(folder).mkdir(parents=True, exist_ok=True)
            report().write_html(Path(folder, f"{request.path.stem}-{request.node.originalname}.html"))
        status, message = cases(report()).get(case, TestCase("skipped", "the candidate did not run"))
        if status == "skipped":
            pytest.skip(message)
        if status == "failed":
            pytest.fail(message, pytrace=False)

    return test
