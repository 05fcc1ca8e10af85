"""What Octave needs to run code that was written for MATLAB: `arguments` blocks, and MATLAB Coder's directives."""

import os
import re
from pathlib import Path

# These steer the code generator, and do nothing when MATLAB itself runs the function.
_IDLE = (
    "allowpcode cinclude columnMajor cstructname extrinsic ignoreSize inline mustBeComplex mustBeConst "
    "noImplicitExpansionInFunction rowMajor updateBuildInfo varsize gpu.kernel gpu.kernelfun "
    "loop.interchange loop.parallelize loop.reverse loop.tile loop.unrollAndJam loop.vectorize"
)
_STAND_INS = {
    **{f"coder.{name}": "" for name in _IDLE.split()},
    **{
        f"coder.{name}": "varargout = varargin(1:nargout);"
        for name in ("ignoreConst", "inlineCall", "nonInlineCall", "nullcopy", "unroll")
    },
    "coder.const": "if is_function_handle(varargin{1}), [varargout{1:max(nargout, 1)}] = feval(varargin{:}); "
    "else, varargout = varargin; end",
    "coder.load": "varargout = {load(varargin{:})};",
    "coder.sameSizeBinaryOp": "varargout = {feval(varargin{:})};",
    "coder.target": 'if nargin, varargout = {strcmpi(varargin{1}, "MATLAB")}; else, varargout = {""}; end',
    "mustBeFloat": 'assert(isfloat(varargin{1}), "the value must be a floating-point number");',
    "mustBeScalarOrEmpty": 'assert(numel(varargin{1}) <= 1, "the value must be scalar or empty");',
    "mustBeVector": 'assert(isvector(varargin{1}), "the value must be a vector");',
    "mustBeInRange": "[x, low, high] = varargin{1:3}; flags = varargin(4:end); "
    'open = @(side) any(strcmp(flags, "exclusive") | strcmp(flags, ["exclude-" side])); '
    'assert(all((x > low | (x == low & !open("lower"))) & (x < high | (x == high & !open("upper")))), '
    '"the value must be in the range %g to %g", low, high);',
}

_COMMENT = r"[ \t]*(?:%.*)?"
_BLOCK = re.compile(
    rf"^[ \t]*arguments[ \t]*(?:\((?P<kind>[\w, ]*)\))?;?{_COMMENT}\n(?P<body>(?:.*\n)*?)[ \t]*end;?{_COMMENT}$",
    re.MULTILINE,
)
_DECLARATION = re.compile(
    r"(?P<name>~|[\w.]+)\s*(?:\([\d:,\s]*\))?\s*(?P<type>[\w.]+)?\s*(?:\{(?P<checks>.*?)\})?\s*(?:=(?P<default>.*?))?[;,]?",
    re.DOTALL,
)
_TEXT_OR_COMMENT = re.compile(r"""("[^"\n]*"|(?<![\w)\]}.'])'[^'\n]*')|\.\.\..*\n|%.*""")
_CHECK = re.compile(r"([\w.]+)\s*(\((?:[^()]|\([^()]*\))*\))?")
_NUMBER_TYPE = re.compile(r"double|single|logical|u?int\d+")
_DIRECTIVE_AS_COMMAND = re.compile(r"^[ \t]*coder\.(?:inline|extrinsic|varsize)[ \t]+[\w'-][^;%\n]*", re.MULTILINE)
_OWN_PATH = re.compile(r"""mfilename\(\s*['"]fullpath['"]\s*\)""")


def write_for_octave(function: Path, folder: Path, script: str | None) -> None:
    """Write the functions that Octave lacks, and `mfref_candidate`, which gives the function's handle.

    If Octave would misread a file beside the function, all of them are copied, mended, to `private`. That comes before
    the working folder, which stays the function's own for the sake of its data files.

    script: the text of the function `mfref_script`, if that takes the file's place.
    """
    for name, body in _STAND_INS.items():
        *packages, last = name.split(".")
        path = folder.joinpath(*(f"+{package}" for package in packages), f"{last}.m")
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(f"function varargout = {last}(varargin)\n{body}\nend\n", "utf-8")
    name = function.stem if script is None else "mfref_script"
    handle = f'function [f, n] = mfref_candidate()\nf = @{name};\nn = nargout("{name}");\nend\n'
    if script is not None:
        (folder / "mfref_script.m").write_text(script, "utf-8")
    (folder / "mfref_candidate.m").write_text(handle, "utf-8")
    paths = [*function.parent.glob("*.m"), *function.parent.glob("private/*.m")]
    # Latin-1 carries any bytes through unchanged.
    sources = {path.name: path.read_text("latin-1") for path in paths if path.is_file() and os.access(path, os.R_OK)}
    mended = {name: _DIRECTIVE_AS_COMMAND.sub("", _BLOCK.sub(_as_statements, text)) for name, text in sources.items()}
    if mended != sources:
        (folder / "private").mkdir()
        for name, text in mended.items():
            at_home = _OWN_PATH.sub('fullfile(getenv("MFREF_PATH"), mfilename())', text)
            (folder / "private" / name).write_text(at_home, "latin-1")


def _as_statements(block: re.Match[str]) -> str:
    """An `arguments` block as code that sets defaults, converts and validates. It keeps the lines' numbers."""
    statements = []
    body = _TEXT_OR_COMMENT.sub(lambda found: found[1] or " ", block["body"])
    for line in filter(None, map(str.strip, body.split("\n"))):
        declared = _DECLARATION.fullmatch(line)
        if declared is None or (block["kind"] or "Input").strip() not in ("Input", "Output"):
            statements = ['error("mfref:cannot", "it has no such form of `arguments` block");']
            break
        name = declared["name"]
        if name == "~" or (block["kind"] or "").strip() == "Output":
            continue
        parent, _, field = name.partition(".")
        given = f'exist("{parent}", "var")' + (f' && isfield({parent}, "{field}")' if field else "")
        if field:
            statements.append(f'if !exist("{parent}", "var"), {parent} = struct(); end;')
        if declared["default"]:
            statements.append(f"if !({given}), {name} = {declared['default']}; end;")
        steps = [f"{name} = {declared['type']}({name});"] if _NUMBER_TYPE.fullmatch(declared["type"] or "") else []
        steps += [f"{check}{values or f'({name})'};" for check, values in _CHECK.findall(declared["checks"] or "")]
        statements.append(f"if {given}, {' '.join(steps)} end;")
    return " ".join(statements) + "\n" * block[0].count("\n")
