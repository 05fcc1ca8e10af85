"""Every example in the manual runs and prints what it shows, and every link leads somewhere."""

import doctest
import re
import shlex
import shutil
import subprocess
import sys

import pytest
from support import EXAMPLES, ROOT, needs_package, needs_program

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
FLAGS = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE


def blocks(page):
    return re.findall(r"^```(python|console)\n(.*?)^```", page.read_text("utf-8"), re.MULTILINE | re.DOTALL)


def with_needs(page):
    code = "".join(text for _, text in blocks(page))
    marks = [needs_program("octave-cli")] * ("--octave" in code) + [needs_program("cc")] * bool(
        re.search("--c |CFunction", code)
    )
    marks += [pytest.mark.slow, needs_package("fmpy"), needs_program("cc")] * (".fmu" in code)
    return pytest.param(page, marks=marks, id=page.stem)


def run_line(line, command):
    """The exit status, and what a terminal would show. `> FILE` is the one piece of shell that is understood."""
    words, _, target = line.replace("\\\n", " ").partition(" > ")
    program, *arguments = shlex.split(words, comments=True)
    if program == "mfref":
        status, out, errors = command(*arguments)
    else:
        result = subprocess.run(
            [sys.executable if program == "python" else program, *arguments],
            capture_output=True,
            text=True,
            check=False,
        )
        status, out, errors = result.returncode, result.stdout, result.stderr
    if target:
        with open(target.strip(), "w", encoding="utf-8") as file:  # noqa: PTH123
            file.write(out)
    return status, "" if target else out, errors


@pytest.mark.filterwarnings("ignore::mfref.MfrefWarning")
@pytest.mark.parametrize("page", [with_needs(page) for page in PAGES if blocks(page)])
def test_the_examples_run(page, command, tmp_path, monkeypatch):
    shutil.copytree(EXAMPLES, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    namespace = {}
    for language, text in blocks(page):
        if language == "console":
            for line, shown in re.findall(r"^\$ ((?:.*\\\n)*.*)\n((?:(?!\$ ).*\n)*)", text, re.MULTILINE):
                status, out, errors = run_line(line, command)
                assert status == (2 if "Error:" in shown else 1 if out.startswith("FAIL") else 0), errors
                matches = [
                    doctest.OutputChecker().check_output(shown, printed, FLAGS) for printed in (out, errors + out)
                ]
                assert not shown or any(matches), f"$ {line}\n{errors}{out}"
        elif ">>>" in text:
            test, said = doctest.DocTestParser().get_doctest(text, namespace, page.name, None, 0), []
            assert not doctest.DocTestRunner(optionflags=FLAGS).run(test, out=said.append, clear_globs=False).failed, (
                "".join(said)
            )
            namespace = test.globs
        else:
            exec(text, namespace)


@pytest.mark.parametrize("page", [*PAGES, *sorted((ROOT / "specs").rglob("*.md"))], ids=lambda page: page.stem)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!http)([\w./-]*)(?:#([\w-]+))?\)", page.read_text("utf-8")):
        path = page.parent / target if target else page
        assert path.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", path.read_text("utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]


def test_files_that_the_manual_quotes_are_quoted_whole():
    for page, name in [("own-coefficients.md", "paper.toml"), ("finding-a-fault.md", "one_point.csv")]:
        assert (EXAMPLES / name).read_text() in (ROOT / "docs" / page).read_text("utf-8")
