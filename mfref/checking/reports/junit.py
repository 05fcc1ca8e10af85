"""A report as JUnit XML, which CI servers show as tests."""

from xml.etree import ElementTree

from mfref.checking.report import Report
from mfref.checking.reports.cases import cases
from mfref.words import printable


def render(report: Report) -> str:
    found = cases(report)
    statuses = [case.status for case in found.values()]
    counts = {
        "tests": len(found),
        "failures": statuses.count("failed"),
        "errors": 0,
        "skipped": statuses.count("skipped"),
    }
    root = ElementTree.Element("testsuites")
    name = printable(f"{report.candidate} against {report.reference}")
    suite = ElementTree.SubElement(root, "testsuite", {key: str(count) for key, count in counts.items()}, name=name)
    # CI servers merge tests that share a class and a name, and split a class at its dots.
    classname = "mfref." + printable(f"{name} ({report.signature})" if report.signature else name).replace(".", "_")
    for case_id, (status, message) in found.items():
        element = ElementTree.SubElement(suite, "testcase", classname=classname, name=case_id)
        if status != "passed":
            text = printable(message)  # XML cannot hold control characters, even escaped
            ElementTree.SubElement(
                element, "failure" if status == "failed" else "skipped", message=text.split("\n")[0]
            ).text = text
    ElementTree.indent(root)
    return ElementTree.tostring(root, encoding="utf-8", xml_declaration=True).decode() + "\n"
