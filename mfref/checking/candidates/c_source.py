"""Reads the declaration of a C or C++ function, and writes the code that calls it as a signature says."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from mfref.checking.signature import COEFFICIENTS, TIR, Constant, Signature
from mfref.errors import UsageError

ENTRY, SET_UP = "mfref_entry", "mfref_set_up"
_NOT_CODE = re.compile(
    r"""/\*.*?\*/|//[^\n]*|^[ \t]*#(?:\\\n|[^\n])*|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])'|\[\[.*?\]\]"""
    r"|\b(?:__declspec|__attribute__)\s*\((?:[^()]|\((?:[^()]|\([^()]*\))*\))*\)|\b(?:__cdecl|__stdcall|WINAPI)\b"
    r"|\b(?:public|private|protected)\s*:",
    re.DOTALL | re.MULTILINE,
)
_SCOPE = re.compile(
    r"\b(namespace|class|struct|extern)\b\s*(?:[A-Z_]+\s+(?!final\b)(?=\w))?([\w:]*?)(?:\s+final)?\s*(?::[^:(][^(]*)?$"
)
_TEMPLATE = re.compile(r"\btemplate\s*<([^<>]*)>")
_QUALIFIERS = re.compile(r"\b(?:static|inline|extern|const|constexpr|virtual|restrict|__restrict|volatile)\b")
_NUMBER_TYPE = re.compile(r"^[^<]*(?:double|float|real|scalar)[^<]*$", re.IGNORECASE)
_INTEGER_TYPE = re.compile(r"^[^<]*\b(?:u?int(?:\d*_[tT])?|long|short|unsigned|bool)\b")
_TEXT_TYPE = re.compile(r"^[^<]*\b(?:char|string|string_view|path)$")
_SEQUENCE_TYPE = re.compile(r"\b(?:vector|array|valarray)\s*<")
_TUPLE_TYPE = re.compile(r"\b(?:pair|tuple)\s*<")
_CPP_ONLY = re.compile(r"\b(?:class\s+\w+[^;()]*\{|namespace\s+\w+|template\s*<|std::)")

# Once the user's code exports one name, Windows exports no other unless it is marked too.
_PREAMBLE = """\
#if defined(_WIN32) || defined(__CYGWIN__)
#define MFREF_EXPORT __declspec(dllexport)
#else
#define MFREF_EXPORT __attribute__((visibility("default")))
#endif
#ifdef __cplusplus
#include <exception>
#include <string>
#define MFREF_LINKAGE extern "C"
#else
#define MFREF_LINKAGE
#endif
#include <math.h>
static void mfref_set(volatile void *start, unsigned long size, int fill) {
while (size--) ((volatile unsigned char *)start)[size] = (unsigned char)fill;
}
/* For a compiler that cannot mark unset variables: fill the stack where the function's own will lie. */
static void mfref_set_stack(int fill) { unsigned char below[2048]; mfref_set(below, sizeof below, fill); }
const char *mfref_tir, *const *mfref_keys;
const double *mfref_values;
int mfref_count, mfref_is_new = 1;
double mfref_value(const char *name, double otherwise);
double mfref_value(const char *name, double otherwise) {
int key, at;
for (key = 0; key < mfref_count; key++)
for (at = 0; (name[at] | 32) == (mfref_keys[key][at] | 32); at++) if (!name[at]) return mfref_values[key];
return otherwise;
}"""
_SET_UP_BODY = "{ mfref_tir = tir; mfref_count = count; mfref_keys = keys; mfref_values = values; mfref_is_new = 1; }"
_CATCH = """\
} catch (const std::exception &error) { static std::string text; text = error.what(); return text.c_str(); }
catch (...) { return "of an unknown type"; }"""


class Parameter(NamedTuple):
    type: str
    role: str
    """value, in, out or fill; or the name of the signature's argument, after "=", if that is not an input."""
    length: int = 1
    is_pointer: bool = False


class Declaration(NamedTuple):
    name: str
    """With its namespaces and class."""
    returns: str
    parameters: str
    owner: str | None
    """The class, if it takes an object to call it."""


class Binding(NamedTuple):
    """A declaration that is fitted to a signature."""

    declaration: Declaration
    returns: str | None
    """The type of the result that it returns, if it does."""
    parameters: list[Parameter]
    for_constructor: Sequence[str]


def code_of(source: str) -> str:
    return _NOT_CODE.sub(" ", source)


def is_cpp(source: str) -> bool:
    return bool(_CPP_ONLY.search(code_of(source)))


def declarations(source: str, name: str) -> list[Declaration]:
    """Those whose full name ends in this one."""
    code, last = code_of(source), name.rpartition("::")[2]
    classes = set(re.findall(r"\b(?:class|struct)\s+(?:[A-Z_]+\s+(?!final\b)(?=\w))?(\w+)", code))
    head = re.compile(
        rf"(?P<returns>(?:[\w:<>,*&]+\s+)+?)(?P<name>(?:\w+::)*{last})\s*\((?P<parameters>(?:[^()]|\([^()]*\))*)\)"
        r"(?:\s|const|noexcept|override|final|=\s*0)*(?:->(?P<trailing>.*))?$",
        re.DOTALL,
    )
    found = []
    for scopes, text in _statements(code):
        if last not in text:
            continue
        for types in _TEMPLATE.findall(text):
            for generic in re.findall(r"(?:class|typename)\s+(\w+)", types):
                text = re.sub(rf"\b{generic}\b", "double", _TEMPLATE.sub("", text))
        # A macro with no semicolon may stand before it.
        if parts := head.search(text):
            *scopes, _ = path = [*scopes, *parts["name"].split("::")]
            if f"::{'::'.join(path)}".endswith(f"::{name}"):
                is_method = scopes and scopes[-1] in classes and not re.search(r"\bstatic\b", parts["returns"])
                returned = _tidy(parts["trailing"] or parts["returns"])
                kind = re.search(r"(?:(?:struct|long) )?[\w:]+(?:<.*>)?(?=[ &]*$)", returned)
                owner = "::".join(scopes) if is_method else None
                found.append(Declaration("::".join(path), kind[0] if kind else returned, parts["parameters"], owner))
    return found


def _statements(code: str) -> Iterator[tuple[list[str], str]]:
    """Each piece of code that lies outside all functions, with the namespaces and classes around it."""
    around: list[str | None] = []
    for text, end in re.findall(r"([^;{}]*)([;{}]|\Z)", code):
        if None not in around:
            yield [part for name in around if name for part in name.split("::")], text.strip()
        if end == "{":
            around.append(scope[2] if (scope := _SCOPE.search(text.strip())) else None)
        elif end == "}":
            del around[-1:]


def _tidy(kind: str) -> str:
    return re.sub(r" ?(::|<|,) ?| (?=>)", r"\1", " ".join(_QUALIFIERS.sub(" ", kind).split()))


def _is_number(kind: str) -> bool:
    return bool(_NUMBER_TYPE.search(kind) or _INTEGER_TYPE.search(kind))


def bound(found: Sequence[Declaration], signature: Signature) -> Binding:
    """The first overload that fits. Leading arguments that a method does not take go to its class's constructor."""
    leading = min(map(signature.arguments.index, signature.inputs))
    for declaration in found:
        for count in range(leading + 1 if declaration.owner else 1):
            if binding := _binding(declaration, signature, count):
                return binding
    declared = " ".join(f"{found[0].returns} {found[0].name}({found[0].parameters})".split())
    raise UsageError(
        f"The signature has {len(signature.arguments)} arguments and {len(signature.outputs)} results, "
        f"which does not fit {declared}."
    )


def _binding(declaration: Declaration, signature: Signature, for_constructor: int) -> Binding | None:
    waiting, parameters = list(signature.arguments[for_constructor:]), []
    for text in re.findall(r"(?:<(?:[^<>]|<[^<>]*>)*>|\([^()]*\)|[^,])+", declaration.parameters):
        text, _, default = text.partition("=")
        words = _tidy(re.sub(r"\[.*\]|[*&]", " ", text)).split() or ["void"]
        kind = " ".join(words[:-1] if len(words) > 1 and words[-1] not in ("double", "float", "char") else words)
        is_pointer, is_const = "*" in text or "[" in text, "const" in re.split(r"[*&]", text)[0].split()
        is_out = (is_pointer or "&" in text) and not is_const
        if waiting and waiting[0] not in signature.inputs and _takes(kind, is_pointer, waiting[0], signature):
            role = "=" + waiting.pop(0)
        elif default and not waiting and not is_out:
            break
        else:
            role = "out" if is_out else "in" if is_pointer or _SEQUENCE_TYPE.search(kind) else "value"
        # An array takes the inputs up to the next constant, but for those that later parameters take.
        if role == "value" and waiting and waiting[0] in signature.inputs:
            waiting.pop(0)
        while role == "in" and waiting and waiting[0] in signature.inputs:
            waiting.pop(0)
        parameters.append(Parameter(kind, role, 1, is_pointer))
    roles, inputs, outputs = [each.role for each in parameters], len(signature.inputs), len(signature.outputs)
    # Beside pointers, a returned int is a status, and a returned number is the first result.
    returns = declaration.returns
    is_result = returns != "void" and ("out" not in roles or bool(_NUMBER_TYPE.search(returns)))
    lengths = {"in": inputs - roles.count("value"), "out": outputs - is_result if roles.count("out") == 1 else 1}
    parameters = [each._replace(length=lengths.get(each.role, 1)) for each in parameters]
    taken = sum(each.length for each in parameters if each.role in ("value", "in"))
    given = sum(each.length for each in parameters if each.role == "out") + is_result
    is_struct = is_result and "out" not in roles and not _NUMBER_TYPE.search(returns)
    if (
        waiting
        or taken != inputs
        or (given != outputs and not is_struct)
        or min(each.length for each in parameters) < 1
    ):
        return None
    return Binding(declaration, returns if is_result else None, parameters, signature.arguments[:for_constructor])


def _takes(kind: str, is_pointer: bool, name: str, signature: Signature) -> bool:
    """Whether a parameter can take an argument that is not an input."""
    value = signature.constants.get(name, "" if name == TIR else {})
    if isinstance(value, str) or _TEXT_TYPE.search(kind):
        return isinstance(value, str) and bool(_TEXT_TYPE.search(kind))
    if isinstance(value, list):
        return is_pointer or not _is_number(kind)
    return not _is_number(kind) if isinstance(value, dict) else not is_pointer


def adapter(binding: Binding, source: str, signature: Signature, *, cpp: bool) -> str:
    """Code that calls the function with one array in and one out. A struct's members go by the results' names."""
    code, names = code_of(source), [signature.variable(name) for name in signature.outputs]
    declaration, returns, parameters, for_constructor = binding
    waiting = (f"mfref_in[{index}]" for index in range(len(signature.inputs)))
    once: list[str] = []
    lines: list[str] = []
    arguments: list[str] = []

    def parts(kind: str, variable: str, count: int) -> list[str]:
        """A type from a system header is not seen here; it is a struct if it has to hold several results."""
        if _TUPLE_TYPE.search(kind):
            return [f"std::get<{index}>({variable})" for index in range(count)]
        if _SEQUENCE_TYPE.search(kind):
            return [f"{variable}.at({index})" for index in range(count)]
        is_struct = _body(kind, code) is not None or "struct " in kind or (count > 1 and not _is_number(kind))
        return [f"{variable}.{name}" for name in names] if is_struct else []

    def constant(name: str, local: str, kind: str, is_pointer: bool) -> str:
        value = signature.constants.get(name, None if name == TIR else {})
        if value is None:
            return "(char *)mfref_tir"
        if isinstance(value, list):
            is_array = is_pointer and _is_number(kind)
            lines.append(f"{kind} {local}{'[]' * is_array} = {_literal(value, name)};")
            return "&" * (is_pointer and not is_array) + local
        if not isinstance(value, dict):
            return _literal(value, name)
        lines.append(f"static {kind} {local};")
        once.extend(_filled(local, kind, code, None if name not in signature.constants else value, name))
        return "&" * is_pointer + local

    results = (parts(returns, "mfref_result", len(names)) or ["mfref_result"]) if returns else []
    for index, (kind, role, length, is_pointer) in enumerate(parameters):
        local = f"mfref_{index}"
        if role == "value":
            arguments.append(next(waiting))
        elif role == "in":
            element = f"({kind})" if is_pointer else "(float)" if "<float" in kind else ""
            values = ", ".join(element + next(waiting) for _ in range(length))
            lines.append(f"{kind} {local}{'[]' * is_pointer} = {{{values}}};")
            arguments.append(local)
        elif role == "out":
            # Room to spare, in case the function writes more results than the signature names.
            members = parts(kind, f"{local}[0]", length)
            lines.append(f"{kind} {local}[{1 if members else length + 256}];")
            if "vector<" in kind:
                lines.append(f"{local}[0].assign({length}, NAN);")
            else:
                lines.append(f"mfref_set({local}, {1 if members else length} * sizeof *{local}, mfref_fill);")
            arguments.append(local if is_pointer else f"{local}[0]")
            results += members or [f"{local}[{k}]" for k in range(length)]
        else:
            arguments.append(constant(role[1:], local, kind, is_pointer))
    *scopes, function = declaration.name.split("::")
    if owner := declaration.owner:
        given = _constructor(source, owner, for_constructor, signature)
        values = ", ".join(constant(name, f"mfref_given_{name}", *how) for name, how in given.items())
        lines.append(f"static {owner} *mfref_object;")
        once.append(f"delete mfref_object; mfref_object = 0; mfref_object = new {owner}({values});")
    called = f"mfref_object->{function}" if owner else declaration.name
    lines += ["if (mfref_is_new) {", *once, "mfref_is_new = 0;", "}", "mfref_set_stack(mfref_fill);"]
    result = f"{'auto' if cpp else returns} mfref_result = " if returns else ""
    lines.append(f"{result}{called}({', '.join(arguments)});")
    lines += [f"mfref_out[{index}] = {each};" for index, each in enumerate(results)]
    set_up = f"void {SET_UP}(const char *tir, int count, const char *const *keys, const double *values)"
    entry = f"const char *{ENTRY}(const double *mfref_in, double *mfref_out, int mfref_fill)"
    # The function's types may be known only inside its namespaces.
    namespaces = [name for name in scopes if re.search(rf"\bnamespace\s+(?:\w+::)*{name}\b", code)]
    using = [f"using namespace {'::'.join(namespaces[: depth + 1])};" for depth in range(len(namespaces))]
    body = ["try {", *using, *lines, _CATCH] if cpp else lines
    heads = [f"MFREF_LINKAGE MFREF_EXPORT {head};" for head in (set_up, entry)]
    return "\n".join([_PREAMBLE, *heads, set_up, _SET_UP_BODY, entry, "{", *body, "return 0;", "}\n"])


def _constructor(source: str, owner: str, names: Sequence[str], signature: Signature) -> dict[str, tuple[str, bool]]:
    """The type of each of its parameters, and whether that is a pointer."""
    for listed in re.findall(rf"(?<![~\w]){owner.rpartition('::')[2]}\s*\(([^()]*)\)", code_of(source)):
        kinds = [
            (" ".join(_tidy(re.sub(r"\[.*\]|[*&]|=.*", " ", text)).split()[:-1]), "*" in text or "[" in text)
            for text in re.findall(r"(?:<(?:[^<>]|<[^<>]*>)*>|[^,])+", listed)
        ]
        found = dict(zip(names, kinds, strict=False))
        if len(found) == len(names) and all(_takes(*how, name, signature) for name, how in found.items()):
            return found
    if names:
        raise UsageError(f"No constructor of {owner} takes {', '.join(names)}.")
    return {}


def _body(kind: str, code: str) -> str | None:
    """What stands between the braces of a struct or class."""
    name = re.escape(re.split(r"::| ", kind)[-1])
    members = r"\{((?:[^{}]|\{[^{}]*\})*)\}"
    found = re.search(
        rf"\b(?:struct|class)\s+{name}\b[^;(){{}}]*{members}|\bstruct\s*\w*\s*{members}\s*{name}\s*;", code
    )
    if found is None and (alias := re.search(rf"\btypedef\s+struct\s+(?!{name}\b)(\w+)\s+{name}\s*;", code)):
        return _body(alias[1], code)
    return found and (found[1] or found[2] or "")


def _filled(local: str, kind: str, code: str, values: dict[str, Constant] | None, name: str) -> list[str]:
    """Statements that fill a struct or a map with these values, or else with the set's coefficients."""
    if re.search(r"map<", kind):
        if values is not None:
            return [f"{local}[{_literal(key, name)}] = {_literal(value, name)};" for key, value in values.items()]
        return [f"{local}.clear(); for (int k = 0; k < mfref_count; k++) {local}[mfref_keys[k]] = mfref_values[k];"]
    if (body := _body(kind, code)) is None:
        raise UsageError(f"Cannot find the members of {kind}, which takes {name}. Use a struct or a std::map.")
    statements = re.sub(r"\{[^{}]*\}|=[^,;]*", "", re.sub(r"\)[^;{]*\{[^{}]*\}", ");", body)).split(";")
    numbers = [text for text in statements if not re.search(r"[(\[*]|\b(?:static|const)\b", text) and _is_number(text)]
    members = [member for text in numbers for member in re.findall(r"(\w+)\s*(?:,|$)", text)]
    if values is None:
        return [f'{local}.{member} = mfref_value("{member}", {local}.{member});' for member in members]
    if unknown := [key for key in values if key not in members]:
        raise UsageError(f"{kind} has no number named {unknown[0]!r}, which {name} gives.")
    return [f"{local}.{key} = {_literal(value, name)};" for key, value in values.items()]


def _literal(value: Constant, name: str) -> str:
    if isinstance(value, str):
        return '(char *)"' + "".join(f"\\{byte:03o}" for byte in value.encode()) + '"'
    if isinstance(value, list):
        return "{" + ", ".join(_literal(part, name) for part in value) + "}"
    if isinstance(value, dict):
        raise UsageError(f"For C, {name} cannot hold a mapping inside it.")
    return repr(value + 0)


def require_plain(binding: Binding) -> None:
    """Refuse what cannot be passed to a library, where no compiler helps."""
    for kind, role, *_ in binding.parameters:
        if role == "=" + COEFFICIENTS or kind not in ("double", "float", *(("char", "int") * role.startswith("="))):
            raise UsageError(f"The prototype of a library function takes double and float only, not {kind}.")
    if binding.returns not in (None, "double", "float"):
        raise UsageError(f"The prototype of a library function takes double and float only, not {binding.returns}.")
