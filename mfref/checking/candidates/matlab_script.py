"""A MATLAB script as a function of the variables that a signature names."""

import re
from collections.abc import Collection, Iterator
from typing import NamedTuple

from mfref.checking.signature import Signature
from mfref.errors import UsageError
from mfref.words import suggestion

_TOKEN = re.compile(
    r"""(?P<comment>^[ \t]*[%\#]\{[ \t]*\n.*?^[ \t]*[%\#]\}|\.\.\.[^\n]*\n|[%\#][^\n]*)
    |(?P<text>"(?:\\.|[^"\\\n])*"|(?<![\w)\]}.'])'(?:''|[^'\n])*')|.""",
    re.DOTALL | re.MULTILINE | re.VERBOSE,
)
_NAME = re.compile(r"(?<![\w.])[A-Za-z]\w*")
_ASSIGNMENT = re.compile(
    r"(?:for\b\s*\(?\s*)?(\[[^\]]*\]|\w+)((?:\s*(?:\.\w+|[({].*?[)}]))*)\s*[-+*/]?=(?!=)(.*)", re.DOTALL
)
_OPENERS = ("for", "parfor", "while", "if", "switch", "try")
_ENDS = ("end", "endfor", "endwhile", "endif", "endswitch", "end_try_catch")
_BRANCHES = ("elseif", "else", "case", "otherwise", "catch", "break", "continue", "return")
# The commands that can change a result though they assign nothing. The others print, draw, save or clear.
_WITH_EFFECT = ("load", "run", "eval", "global", "addpath", "pkg", "error", "assert")

# An input is one number. If the script cannot do with that, it gets its own array, filled with that number.
_FUNCTION = """\
function varargout = mfref_script(varargin)
  try
    [varargout{{1:nargout}}] = mfref_run(varargin, false);
  catch
    [varargout{{1:nargout}}] = mfref_run(varargin, true);
  end
end
function value = mfref_like(own, value, keeps_size)
  if keeps_size, value = value + zeros(size(own)); end
end
function value = mfref_one(values)
  value = values(1);
  if !isequaln(values(:), value(ones(numel(values), 1)))
    error("mfref:cannot", "a result holds different values for one point, so the script sweeps a variable that the signature does not name");
  end
end
function varargout = mfref_run(mfref_given, mfref_keeps_size)
{body}
varargout = cellfun(@mfref_one, {{{results}}}, "UniformOutput", false);
end
{helpers}
"""  # noqa: E501


class _Statement(NamedTuple):
    text: str
    first_word: str
    assigned: list[str]
    used: set[str]


def is_script(source: str) -> bool:
    return next((each.first_word for each in _statements(source)), "") not in ("function", "classdef")


def as_function(source: str, signature: Signature, scripts_beside: Collection[str]) -> str:
    """Only what the results need is kept, so nothing is drawn, printed or saved.

    The script's own value of an argument is replaced where it is first set, and wherever it is set afresh.
    """
    statements = list(_statements(source))
    helpers = next((at for at, each in enumerate(statements) if each.first_word == "function"), len(statements))
    statements, helpers_text = statements[:helpers], "\n".join(each.text for each in statements[helpers:])
    variables = {name for each in statements for name in each.assigned}
    known = variables.union(*(each.used for each in statements))
    results = [_variable(signature.variable(name), variables) for name in signature.outputs]
    arguments = {_variable(signature.variable(name), known): at for at, name in enumerate(signature.arguments, 1)}
    inputs = {name for name, at in arguments.items() if signature.arguments[at - 1] in signature.inputs}

    always = {*_OPENERS, *_ENDS, *_BRANCHES, *_WITH_EFFECT, *scripts_beside}
    needed, kept = set(results), list[_Statement]()
    while kept != (more := [each for each in statements if each.first_word in always or needed & {*each.assigned}]):
        kept = more
        needed = needed.union(*(each.used for each in kept))
    if not any(each.first_word in (*scripts_beside, "run", "eval") for each in kept):
        for name in inputs - needed:
            raise UsageError(f"In the script, {' and '.join(results)} do not depend on {name}. Name another variable.")

    lines, blocks, is_set = [f"{name} = mfref_given{{{at}}};" for name, at in arguments.items()], [], set()
    for each in kept:
        blocks += [each.first_word] * (each.first_word in _OPENERS)
        del blocks[len(blocks) - (each.first_word in _ENDS) :]
        lines.append(each.text + ";" * (each.first_word not in (*_OPENERS, *_BRANCHES)))
        # A later assignment under a condition is a limit, and one from other variables is a conversion.
        is_afresh = not each.used & variables and not {"if", "switch"} & set(blocks)
        is_loading = each.first_word in ("load", "run", *scripts_beside)
        for name in [name for name in arguments if name in each.assigned or (is_loading and name not in variables)]:
            if is_afresh or is_loading or name not in is_set:
                given = f"mfref_given{{{arguments[name]}}}"
                lines.append(
                    f"{name} = {f'mfref_like({name}, {given}, mfref_keeps_size)' if name in inputs else given};"
                )
                is_set.add(name)
    body = re.sub(r"(?<![\w.])input\s*\(", "numel(", "\n".join(lines))  # nobody is there to answer
    return _FUNCTION.format(body=body, results=", ".join(results), helpers=helpers_text)


def _variable(name: str, known: Collection[str]) -> str:
    alike = [name] if name in known else [other for other in known if other.lower() == name.lower()]
    if len(alike) != 1:
        raise UsageError(
            f'The script has no variable {name}. Give its own name after the unit, as in "alpha [deg] as x". '
            + suggestion(name, sorted(known))
        )
    return alike[0]


def _statements(source: str) -> Iterator[_Statement]:
    text, code, depth = "", "", 0
    for token in _TOKEN.finditer(source + "\n"):
        depth = max(depth + (token[0] in "([{") - (token[0] in ")]}"), 0)
        if depth or token[0] not in ";,\n":
            text += " " if token["comment"] else token[0]
            code += " " if token["comment"] or token["text"] else token[0]
            continue
        if first := re.match(r"\s*(\w+|\S)", code):
            yield from _parsed(text.strip(), code.strip(), first[1])
        text = code = ""


def _parsed(text: str, code: str, first_word: str) -> Iterator[_Statement]:
    if first_word in ("else", "try", "otherwise") and (rest := code[len(first_word) :].strip()):
        yield _Statement(first_word, first_word, [], set())
        yield from _parsed(text[len(first_word) :].strip(), rest, re.split(r"\W", rest)[0])
    elif found := _ASSIGNMENT.fullmatch(code):
        targets, index, value = found.groups()
        is_loop = first_word in ("for", "parfor")
        used = _NAME.findall(f"{index} {value}" + f" {targets}" * bool(re.search(r"[-+*/]=", code)))
        yield _Statement(text, first_word if is_loop or first_word in _OPENERS else "", _NAME.findall(targets), {*used})
    else:
        yield _Statement(text, first_word, [], set(_NAME.findall(code)[1:]))
