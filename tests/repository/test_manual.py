"""The manual keeps up with the code."""

import re
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]


def test_every_variable_that_is_read_is_in_the_table():
    table = (ROOT / "docs/environment.md").read_text()
    reading = r'(?:getenv\(|environ\.get\(|environ\[|_VARIABLE )"([A-Z_]+)"'
    read = {
        name
        for folder in ("include", "python", "src", "tests", "tools")
        for path in (ROOT / folder).rglob("*")
        if path.suffix in (".c", ".h", ".cpp", ".hpp", ".py")
        for name in re.findall(reading, path.read_text())
        if folder != "tests" or name.startswith("FALX_")
    }
    assert {"FALX_TRACE", "ONEAPI_DEVICE_SELECTOR", "FALX_TEST_BIN"} <= read
    assert {name for name in read if f"`{name}`" not in table} == set()


def test_every_link_leads_somewhere():
    links = [
        (page, target, heading)
        for page in [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")]
        for target, heading in re.findall(r"\]\(([\w./-]*)(?:#([\w-]+))?\)", page.read_text())
    ]
    assert links
    for page, target, heading in links:
        path = page.parent / target if target else page
        assert path.exists(), f"{page.name} links to {target}"
        if heading:
            titles = re.findall(r"^#+ (.*)", path.read_text().lower(), re.M)
            assert heading in [re.sub(r"[^\w -]", "", title).replace(" ", "-") for title in titles]
