"""Writes the generated parts of specs/. From tests/: python -m specs.generate"""

from specs.law_page import law_page
from specs.pages import page
from support import ROOT

from mfref.formats.files import write_text
from mfref.models import NAMES
from specs.vectors import documents, rendered

PAGES = {name: ROOT / "specs" / "models" / f"{name}.md" for name in NAMES}
LAWS = ROOT / "specs" / "laws.md"
VECTORS = ROOT / "specs" / "vectors"


def main():
    write_text(LAWS, law_page())
    for name, path in PAGES.items():
        write_text(path, page(name, path.read_text("utf-8") if path.exists() else ""))
    wanted = {VECTORS / name: document for name, document in documents().items()}
    for path in set(VECTORS.glob("*/*.json")) - set(wanted):
        path.unlink()
    for path, document in wanted.items():
        path.parent.mkdir(exist_ok=True)
        write_text(path, rendered(document))


if __name__ == "__main__":
    main()
