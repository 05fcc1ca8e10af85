"""Finds the signature that a function's own comments or docstring state. It never takes another function's."""

import ast
import inspect
import io
import re
import tokenize
from collections.abc import Callable, Collection, Iterable, Iterator
from typing import NamedTuple

from mfref.errors import FileError, UsageError

_MARK = "mfref signature:"
_STATEMENT = re.compile(rf"{_MARK}[ \t]*(.+?)[ \t]*(?:\*/)?[ \t]*$", re.MULTILINE)
_C_TOKEN = re.compile(
    r"""(?P<comment>/\*.*?\*/|//[^\n]*)
    |(?P<ignored>^[ \t]*\#[ \t]*(?:if|el|endif)[^\n/]*|extern\s*"C"\s*\{?
        |\b(?:namespace|class|struct)\b[^;(){}=/]*\{|\b(?:public|private|protected)\s*:)
    |(?P<directive>^[ \t]*\#(?:\\\n|(?!/[*/])[^\n])*)
    |"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|(?P<called>\w+)\s*\(|\w+|\S""",
    re.DOTALL | re.MULTILINE | re.VERBOSE,
)
_Scope = ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef


class _Span(NamedTuple):
    """Where a definition lies: in lines, or for C in characters."""

    first: int
    last: int


class _Statement(NamedTuple):
    text: str
    owner: _Span | None
    heads_file: bool = False
    """Whether it comes before every definition, and is not the comment of the first."""


def _statements(comment: str, at: int, next_code: int | None, spans: Collection[_Span]) -> list[_Statement]:
    """A comment belongs to the definition that follows it with no code between, or else to the innermost around it."""
    below = [span for span in spans if span.first == next_code]
    around = [span for span in spans if span.first <= at <= span.last]
    owner = min(below or around, key=lambda span: span.last - span.first, default=None)
    heads_file = owner is None and all(at < span.first for span in spans)
    return [_Statement(text, owner, heads_file) for text in _STATEMENT.findall(comment)]


def _single(name: str, texts: Iterable[str]) -> str | None:
    distinct = list({"".join(text.split()): text for text in texts}.values())
    if len(distinct) > 1:
        raise UsageError(
            f"It is not clear which signature belongs to {name}: {distinct[0]!r} or {distinct[1]!r}. "
            "Keep one, or give it with --signature or signature=."
        )
    return distinct[0] if distinct else None


def _chosen(name: str, own: Collection[_Span], statements: list[_Statement]) -> str | None:
    """The function's own signature, or else one that heads the file and has no rival in it."""
    if texts := [statement.text for statement in statements if statement.owner in own]:
        return _single(name, texts)
    if all(statement.heads_file for statement in statements):
        return _single(name, (statement.text for statement in statements))
    raise UsageError(
        f"The file states a signature, but none that clearly belongs to {name}. Put a comment '{_MARK} ...' "
        "directly above the function, or give it with --signature or signature=."
    )


def stated_in_c(source: str, name: str) -> str | None:
    names: dict[_Span, list[str]] = {}
    comments: list[tuple[re.Match[str], int | None]] = []
    waiting: list[re.Match[str]] = []
    called: list[str] = []
    first, depth, code_end = None, 0, None
    for token in _C_TOKEN.finditer(source):
        if token["comment"] and code_end and "\n" not in source[code_end : token.start()]:
            comments.append((token, None))  # it ends a line of code, so it is not about what follows
        elif token["comment"]:
            waiting.append(token)
        elif not token["ignored"]:
            comments += [(comment, token.start()) for comment in waiting]
            waiting, code_end = [], token.end()
            if token["directive"]:
                continue
            first = token.start() if first is None else first
            called += [token["called"]] if token["called"] and not depth else []
            depth = max(depth + (token[0] == "{") - (token[0] == "}"), 0)
            if not depth and token[0] in (";", "}"):
                if called:
                    names[_Span(first, token.end() + len(source[token.end() :].partition("\n")[0]))] = called
                first, called = None, []
    comments += [(comment, None) for comment in waiting]
    statements = [
        statement
        for comment, next_code in comments
        if _MARK in comment[0]
        for statement in _statements(comment[0], comment.start(), next_code, names)
    ]
    own = [span for span, found in names.items() if name in found]
    if not own:
        raise UsageError(f"Cannot find a function {name} in the file.")
    return _chosen(name, own, statements)


def stated_in_matlab(source: str, name: str) -> str | None:
    """A call reaches the first function of the file. The others are its helpers."""
    lines = source.split("\n")
    code, blocks = [], 0
    for number, line in enumerate(map(str.strip, lines)):
        blocks = max(blocks + (line in ("%{", "#{")) - (line in ("%}", "#}")), 0)
        if line and not blocks and line[0] not in "%#":
            code.append(number)
    firsts = [number for number in code if re.match(r"\s*function\b", lines[number])]
    spans = [_Span(first, after - 1) for first, after in zip(firsts, [*firsts[1:], len(lines)], strict=False)]
    statements = [
        statement
        for number, line in enumerate(lines)
        if _MARK in line
        for statement in _statements(line, number, next((later for later in code if later >= number), None), spans)
    ]
    if firsts[:1] != code[:1]:  # a script
        return _single(name, (statement.text for statement in statements if statement.owner is None))
    return _chosen(name, spans[:1], statements)


class _Python:
    def __init__(self, source: str) -> None:
        self.tree, lines = ast.parse(source), source.split("\n")
        tokens = list(tokenize.generate_tokens(io.StringIO(source).readline))
        code = [token.start[0] for token in tokens if token.string.strip() and token.type != tokenize.COMMENT]
        self.spans = {node: self._span(node, lines) for node in self._definitions(self.tree, is_local=False)}
        spans = self.spans.values()
        self.statements: list[_Statement] = []
        for token in tokens:
            if token.type == tokenize.COMMENT and _MARK in token.string:
                line = token.start[0]
                next_code = next((later for later in code if later >= line), None)
                # A comment that is indented further than the next code ends the body above it.
                if next_code and _indent(lines[line - 1]) > _indent(lines[next_code - 1]):
                    next_code = None
                self.statements += _statements(token.string, line, next_code, spans)
        for node in ast.walk(self.tree):
            if isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant):
                self.statements += _statements(str(node.value.value), node.lineno, None, spans)

    def _definitions(self, parent: ast.AST, *, is_local: bool) -> Iterator[ast.stmt]:
        """Functions, classes, statements with a lambda, and assignments that may give a function a name."""
        for node in ast.iter_child_nodes(parent):
            if isinstance(node, _Scope):
                yield node
                yield from self._definitions(node, is_local=is_local or not isinstance(node, ast.ClassDef))
            elif isinstance(node, ast.Assign | ast.AnnAssign | ast.Expr | ast.Return | ast.Assert):
                may_be_function = isinstance(node, ast.Assign | ast.AnnAssign) and isinstance(
                    node.value, ast.Call | ast.Name | ast.Attribute | ast.Subscript | ast.IfExp
                )
                if (may_be_function and not is_local) or any(isinstance(part, ast.Lambda) for part in ast.walk(node)):
                    yield node
            elif not isinstance(node, ast.expr):
                yield from self._definitions(node, is_local=is_local)

    @staticmethod
    def _span(node: ast.stmt, lines: list[str]) -> _Span:
        first = min(part.lineno for part in (node, *getattr(node, "decorator_list", ())))
        last = node.end_lineno or first
        while last < len(lines) and (not lines[last].strip() or _indent(lines[last]) > node.col_offset):
            last += 1
        return _Span(first, last)

    def bound(self, body: list[ast.stmt], name: str) -> list[ast.stmt]:
        """What the name may mean once the body has run: its last sure definition, and any under an `if` after it."""
        found: list[ast.stmt] = []
        for node in body:
            if isinstance(node, _Scope):
                found = [node] if node.name == name else found
            elif isinstance(node, ast.Assign | ast.AnnAssign):
                targets = node.targets if isinstance(node, ast.Assign) else [node.target]
                if any(isinstance(target, ast.Name) and target.id == name for target in targets):
                    found = [node]
            else:
                branches = (getattr(node, "body", []), getattr(node, "orelse", []), getattr(node, "handlers", []))
                found += [part for branch in branches for part in self.bound(branch, name)]
        return found

    def meanings(self, expression: ast.expr | None, seen: frozenset[ast.stmt] = frozenset()) -> list[ast.stmt]:
        """The definitions that an expression stands for. It follows other names, and an object to its class."""
        match expression:
            case ast.Name(name):
                found = self.bound(self.tree.body, name)
            case ast.Attribute(owner, name):
                classes = [node for node in self.meanings(owner, seen) if isinstance(node, ast.ClassDef)]
                found = [method for node in classes for method in self.bound(node.body, name)]
            case ast.Call(called):
                return [node for node in self.meanings(called, seen) if isinstance(node, ast.ClassDef)]
            case _:
                return []
        found = [node for node in found if node not in seen]
        values = [node.value for node in found if isinstance(node, ast.Assign | ast.AnnAssign)]
        return found + [node for value in values for node in self.meanings(value, seen.union(found))]

    def owned(self, nodes: Iterable[ast.stmt]) -> list[_Span]:
        """Their spans. A class is called through its `__call__`, or else by making an object."""
        spans = []
        for node in nodes:
            body = node.body if isinstance(node, ast.ClassDef) else []
            methods = self.bound(body, "__call__") or self.bound(body, "__init__")
            spans += [self.spans[part] for part in (node, *methods) if part in self.spans]
        return spans


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())


def stated_in_python(source: str, name: str) -> str | None:
    try:
        python, target = _Python(source), ast.parse(name, mode="eval").body
    except (SyntaxError, ValueError, tokenize.TokenError) as error:
        raise FileError(f"Cannot load {name}: {type(error).__name__}: {error}") from None
    if not re.search(rf"\b{name.partition('.')[0]}\b|import \*", source):
        raise UsageError(f"Cannot load {name}: the file has no such function.")
    return _chosen(name, python.owned(python.meanings(target)), python.statements)


def stated_by_callable(function: Callable[..., object], name: str) -> str | None:
    """From its docstring, and from its comments if its source can be found."""
    parts: list[Callable[..., object]] = [function]
    if not inspect.isroutine(function):
        parts += [type(function), type(function).__call__]
    texts = [text for part in parts for text in _STATEMENT.findall(part.__doc__ or "")]
    for part in parts:
        try:
            unwrapped = inspect.unwrap(part)
            lines, index = inspect.findsource(unwrapped)
            if _MARK not in (source := "".join(lines)):
                continue
            python = _Python(source)
        except OSError, TypeError, ValueError, SyntaxError, tokenize.TokenError:  # built in, or typed at a prompt
            continue
        around = [node for node, span in python.spans.items() if span.first <= index + 1 <= span.last]
        own = python.owned(sorted(around, key=python.spans.__getitem__)[-1:])
        texts += [statement.text for statement in python.statements if statement.owner in own]
    return _single(name, texts)
