"""An FMU of FMI 2: the exported C, the interface around it, its description and, where it can be built, its binary."""

import io
import re
import subprocess
import tempfile
import uuid
import warnings
import zipfile
from collections.abc import Sequence
from pathlib import Path

lazy from jinja2 import Environment, FileSystemLoader, StrictUndefined, select_autoescape

import mfref
from mfref.errors import FileError, MfrefWarning
from mfref.exporting.c import C
from mfref.exporting.header import AXES_IN_WORDS
from mfref.exporting.routine import arguments_of, as_names, routine
from mfref.formats import fmi
from mfref.formats.libraries import COMPILE_SECONDS, find_compiler
from mfref.models import transient
from mfref.models.common import Re, u
from mfref.tyre import SiTyre
from mfref.units.text import si_factor
from mfref.words import printable

# What a compiler's name for its target holds, with the standard's name for that system and the suffix of a library.
_SYSTEMS = {"mingw|windows|cygwin": ("win", "dll"), "darwin": ("darwin", "dylib"), "": ("linux", "so")}
_USUAL_DEFLECTION = 0.01  # in m; a solver scales its tolerance by it


class FmuSource(C):
    """Its functions are private, so that several units can be linked into one program."""

    linkage = "static "


def fmu(tyre: SiTyre, outputs: Sequence[str] | None, inputs: Sequence[str] | None, name: str) -> bytes:
    facts = _facts(tyre, outputs, inputs) | {"name": name}
    templates = Environment(
        loader=FileSystemLoader(Path(__file__).parent),
        autoescape=select_autoescape(),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    templates.filters |= {"base_unit": fmi.base_unit, "unit": lambda text: text.replace("*", ".").replace("^", "")}

    def written(guid: str) -> list[str]:
        return [templates.get_template(file).render(facts, guid=guid) for file in ("fmu.xml", "fmu.c")]

    description, source = written(f"{{{uuid.uuid5(uuid.NAMESPACE_OID, ''.join(written('')))}}}")
    files = {"modelDescription.xml": description.encode(), f"sources/{name}.c": source.encode()}
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for path, content in (files | _binary(source, name)).items():
            member = zipfile.ZipInfo(path)  # it has no date, so the same tyre gives the same bytes
            member.external_attr = 0o100644 << 16
            archive.writestr(member, content, zipfile.ZIP_DEFLATED)
    return packed.getvalue()


def _facts(tyre: SiTyre, outputs: Sequence[str] | None, inputs: Sequence[str] | None) -> dict[str, object]:
    """What the two templates need."""
    # A set may give one direction only. If it gives neither, asking for the rates says what it lacks.
    directions = [each for each in transient.DIRECTIONS if each.state.name in tyre.inputs]
    directions = [each for each in directions if each.rate.name in tyre.outputs] or directions
    states, rates = [each.state for each in directions], [each.rate for each in directions]
    stepping = [term for each in directions for term in each.stepping]
    forces = [name for name in as_names(outputs) or tyre.default_forces() if name not in map(str, (*states, *rates))]
    # The importer needs the radius, to turn the wheel by Fx, and `check` to give it a slip.
    wanted = list(map(tyre.term, dict.fromkeys([*forces, *[Re.name] * (u in states)])))
    results = [*(term for term in wanted if term not in stepping), *stepping, *rates]
    given = [
        x
        for x in arguments_of(tyre, results, as_names(inputs) and [*as_names(inputs), *map(str, states)])
        if x.name not in transient.STATES
    ]
    tyre.function([*wanted, *rates], [*given, *states]).equations  # noqa: B018 - what the set lacks is told of these
    code = routine(tyre, list(map(str, results)), list(map(str, [*given, *states])), jacobian=True)
    variables = [*code.arguments, *code.outputs]
    starts = {"Fz": tyre.sign("Fz") * tyre.nominal_load, **tyre.defaults}
    return {
        "version": mfref.__version__,
        "title": " ".join(printable(tyre.title).split()),
        "axes": AXES_IN_WORDS[tyre.axes],
        "tyre": FmuSource(code, "tyre").source(),
        "arguments": code.arguments,
        "results": code.outputs,
        "states": states,
        "rates": rates,
        "outputs": [x for x in variables if x in (*states, *wanted)],
        "load_sign": tyre.sign("Fz"),
        "low_speed": float(tyre.binding.values.get(transient.LOW_SPEED, 0.0)),
        "is_coupled": len(states) > 1 and bool(tyre.model[transient.coupling]),
        "deflection": _USUAL_DEFLECTION,
        "variables": variables,
        "starts": {symbol: float(starts.get(symbol.name, 0.0)) for symbol in code.arguments},
        "needs": {term: [x for x in code.arguments if x in code.leaves([term])] for term in code.outputs},
        "units": {
            si: {x.unit: 1 / si_factor(x.unit, si) for x in variables if x.si == si != x.unit}
            for si in dict.fromkeys(x.si for x in variables)
        },
    }


def _binary(source: str, name: str) -> dict[str, bytes]:
    """By its place in the FMU, which follows the compiler, since that may build for another system."""
    compiler, headers = find_compiler(), fmi.headers()
    if not (compiler and headers):
        lacks = [f"FMPy ({fmi.INSTALL})"] * (not headers) + ["gcc or clang (or one named in CC)"] * (not compiler)
        warnings.warn(
            f"The FMU holds its C source and no binary: building that needs {' and '.join(lacks)}. "
            "`fmpy compile FILE.fmu` adds the binary later, also with Visual Studio.",
            MfrefWarning,
            stacklevel=4,
        )
        return {}
    target = _output_of([*compiler.program, "-dumpmachine"])
    system, suffix = next(found for pattern, found in _SYSTEMS.items() if re.search(pattern, target))
    bits = 64 if "64" in target.partition("-")[0] else 32
    with tempfile.TemporaryDirectory(prefix="mfref-") as folder:
        path, library = Path(folder, f"{name}.c"), Path(folder, f"{name}.{suffix}")
        path.write_text(source, "utf-8")
        _output_of(compiler.command([str(path)], library, ["-O2", f"-I{headers}"]))
        return {f"binaries/{system}{bits}/{library.name}": library.read_bytes()}


def _output_of(command: list[str]) -> str:
    try:
        done = subprocess.run(command, capture_output=True, errors="replace", timeout=COMPILE_SECONDS, check=False)
    except (OSError, subprocess.TimeoutExpired) as error:
        raise FileError(f"Cannot build the FMU with {command[0]}: {getattr(error, 'strerror', 'it hangs')}.") from None
    if done.returncode:
        raise FileError(f"Cannot build the FMU with {command[0]}:\n{done.stderr[:2000]}")
    return done.stdout
