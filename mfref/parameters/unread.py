"""Keys of a .tir file that no equation reads."""

import re
from difflib import get_close_matches

from mfref.parameters.sets import ParameterSet

# Real keys of other parts of a tyre model, or of other versions, that look like ours.
_GENUINE = re.compile(
    r"L[A-Z]{1,4}|[PQRS]_?[A-Z]{1,4}[0-9]{1,2}|Q_CAM|QFCG|RIM_WIDTH|VERTICAL_DAMPING|\w+_STIFF(NESS)?"
)
SETTINGS = ("FITTYP", "PROPERTY_FILE_FORMAT", "USE_MODE", "FE_METHOD", "TYRESIDE", "PLYSTEER", "TURNSLIP")
"""Keys that are no coefficients, but choose the equations."""
_MOST_KEYS = 2_000


def unread_keys(parameters: ParameterSet) -> dict[str, str]:
    """Each key that has a value and is not a coefficient, with its text."""
    sections = (section for section in parameters.sections if section.name not in ("UNITS", "MDI_HEADER"))
    return {key.upper(): text for section in sections for key, text in section.entries if text}


def near_misses(parameters: ParameterSet) -> dict[str, str]:
    """Each unread key that looks like a typing mistake, with the absent key that it resembles."""
    given = {parameters.coefficient(key).name for key in parameters.values}
    absent = [name.upper() for name in parameters.version.coefficients if name not in given]
    suspects = [key for key in list(unread_keys(parameters))[:_MOST_KEYS] if not _GENUINE.fullmatch(key)]
    close = {key: get_close_matches(key[:40], absent, n=1, cutoff=0.75 if len(key) < 6 else 0.85) for key in suspects}
    # The right letters in another order, or one of them doubled, can look like a genuine key.
    scrambled = {_letters(name): name for name in (*absent, *(key for key in SETTINGS if not parameters.setting(key)))}
    mistyped = {key: scrambled[_letters(key)] for key in unread_keys(parameters) if _letters(key) in scrambled}
    return {key: matches[0] for key, matches in close.items() if matches} | mistyped


def _letters(key: str) -> str:
    return "".join(sorted(re.sub(r"(.)\1", r"\1", key.replace("_", ""))))
