"""Phrases that findings and reports share."""

from collections.abc import Sequence


def listed(names: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))


def per_cent(share: float) -> str:
    return f"{float(f'{100 * share:.2g}'):g} %"
