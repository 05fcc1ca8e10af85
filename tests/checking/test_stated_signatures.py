"""A function is checked by its own signature, and never by another's."""

import functools
import importlib.util
import sys

import pytest

import mfref
from mfref.checking.candidates.python import InProcess
from mfref.errors import UsageError

OWN, OTHER = "Fz [kN], alpha [deg] -> Fy [N]", "Fz [N], alpha [rad] -> Fy [N]"
NEIGHBOURS = {
    "py": "import functools\n\n# OTHER\ndef f_before(a, b): ...\n\nHERE\n\n# OTHER\ndef after(a, b):\n    return f(a, b)\n",
    "c": "#include <math.h>\n/* OTHER */\ndouble f_before(double a) { return '}'; }\n\nHERE\n\n// OTHER\ndouble after(double a) { return f(a); }\n",
    "m": "HERE\n\n% OTHER\nfunction y = after(a)\n% OTHER\ny = a;\nend\n",
}
PYTHON = [
    "# OWN\ndef f(a, b): ...",
    "# OWN\n# More words.\n\n@functools.cache\ndef f(a, b): ...",
    "@functools.cache\n# OWN\ndef f(a, b): ...",
    'def f(a, b):\n    "OWN"',
    "def f(a, b):\n    r'''Words.\n\n    OWN'''",
    "def f(a, b):  # OWN\n    ...",
    "def f(a, b):\n    # OWN\n    c = abs(a)",
    "def f(a, b):\n    return a\n    # OWN",
    "def f(a, b):\n    'OWN'\n    def inner(c):\n        'OTHER'",
    "# OTHER\ndef f(a): ...\n# OWN\ndef f(a, b): ...",
    "# OWN\nf = lambda a, b: a",
    "f = lambda a, b: a  # OWN",
    "# OWN\ndef g(a, b): ...\nf = g",
    "class f:\n    'OWN'\n    def other(self):\n        'OTHER'",
    "class T:\n    # OWN\n    def __call__(self, a, b): ...\n    def f(self):\n        'OTHER'\nf = T()",
    "class T:\n    'OTHER'\n    # OWN\n    def fy(self, a, b): ...\nf = T().fy",
]


@pytest.fixture
def written(tmp_path):
    def write(suffix, text, newline="\n"):
        text = text.replace("OWN", f"mfref signature: {OWN}").replace("OTHER", f"mfref signature: {OTHER}")
        (tmp_path / f"f.{suffix}").write_text(text, newline=newline)
        return tmp_path / f"f.{suffix}"

    return write


def stated(path):
    return {".py": mfref.PythonFile, ".c": mfref.CFunction, ".m": mfref.OctaveFunction}[path.suffix](
        path
    ).stated_signature()


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize(
    ("suffix", "text"),
    [
        *(("py", text) for text in PYTHON),
        ("py", "# OWN\nf = functools.partial(f_before)"),
        ("c", "/* OWN */\nstatic double\nf(double a)\n{ return a; }"),
        ("c", "/**\n * OWN\n */\n#ifdef _WIN32\n__declspec(dllexport)\n#endif\ndouble f(double a) { return a; }"),
        ("c", "double f(double a) {\n  // OWN\n  return f_before(a);\n}"),
        ("c", "double f(double a) { return a; } // OWN"),
        ("c", "/* OWN */ double f(double a);\ndouble g(void);\ndouble f(double a) { return a; }"),
        ("m", "% OWN\nfunction y = f(a)\ny = a;\nend"),
        ("m", "function y = f(a)\n% OWN\ny = a;\nend"),
        ("m", "%{\nfunction of load\nOWN\n%}\nfunction y = f(a)\ny = a;\nend"),
    ],
)
def test_among_other_functions(written, suffix, text, newline):
    assert stated(written(suffix, NEIGHBOURS[suffix].replace("HERE", text), newline)) == OWN


@pytest.mark.parametrize("text", PYTHON)
def test_a_callable(written, monkeypatch, text):
    spec = importlib.util.spec_from_file_location("users", written("py", NEIGHBOURS["py"].replace("HERE", text)))
    monkeypatch.setitem(sys.modules, "users", module := importlib.util.module_from_spec(spec))
    spec.loader.exec_module(module)
    function = module.f
    assert InProcess(function).stated_signature() == OWN


def test_a_callable_takes_nothing_from_what_it_calls_or_what_encloses_it():
    # mfref signature: Fz [N], alpha [rad] -> Fy [N]
    def inner(Fz, alpha): ...

    def outer(Fz, alpha):
        return inner(Fz, alpha)

    found = [InProcess(function).stated_signature() for function in (inner, outer, functools.partial(inner), max)]
    assert found == [OTHER, None, None, None]


@pytest.mark.parametrize(
    ("suffix", "text"),
    [
        ("py", '"""OWN"""\ndef g(): ...\ndef f(a, b): ...'),
        ("py", "# OWN\nimport math\ndef g(): ...\ndef f(a, b): ..."),
        ("c", "// OWN\n#include <math.h>\ndouble g(void);\ndouble f(double a) { return a; }"),
    ],
)
def test_the_only_signature_may_head_the_file(written, suffix, text):
    assert stated(written(suffix, text)) == OWN


def test_a_method_by_its_dotted_name(written):
    path = written(
        "py", "class T:\n    # OWN\n    def fy(self, a, b): return 0 * a\n    def g(self):\n        'OTHER'\ntyre = T()"
    )
    assert mfref.PythonFile(f"{path}:tyre.fy").stated_signature() == OWN


@pytest.mark.parametrize(
    ("suffix", "text"),
    [
        ("py", "# OTHER\ndef g(a, b): ...\ndef f(a, b): ..."),
        ("py", "def f(a, b): ...\n# OTHER\ndef g(a, b): ..."),
        ("py", "def g(a, b):\n    return a\n    # OTHER\ndef f(a, b): ..."),
        ("py", "# OTHER\ndef g(a, b): ...\nf = wrapped(g)"),
        ("py", "# OTHER\ndef f(a, b):\n    'OWN'"),
        ("py", "if FAST:\n    def f(a, b):\n        'OWN'\nelse:\n    def f(a, b):\n        'OTHER'"),
        ("py", "# OWN\n# OTHER\nimport math\ndef f(a, b): ..."),
        ("c", "/* OTHER */\ndouble g(double a) { return a; }\ndouble f(double a) { return a; }"),
        ("c", "double g(double a) {\n/* OTHER */ return a; }\ndouble f(double a) { return a; }"),
        ("c", "/* OTHER */\ndouble f(double a);\n/* OWN */\ndouble f(double a) { return a; }"),
        ("m", "function y = f(a)\ny = g(a);\n\n% OTHER\nfunction y = g(a)\ny = a;"),
    ],
)
def test_doubt_is_refused(written, suffix, text):
    with pytest.raises(UsageError, match="belongs to f"):
        stated(written(suffix, text))


def test_annotations_that_only_a_type_checker_can_resolve():
    def lateral(Fz: Newtons, alpha: Radians) -> Newtons:  # noqa: F821
        return -1000 * alpha + 0 * Fz

    assert mfref.check(lateral, "bakker1987", signature=OTHER).findings
    with pytest.raises(UsageError, match=r"takes \(Fz: Newtons, alpha: Radians\)"):
        mfref.check(lateral, "bakker1987", signature="Fz [N], alpha [rad], gamma [rad] -> Fy [N]")
