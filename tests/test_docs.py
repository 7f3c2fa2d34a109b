import re
import runpy
from pathlib import Path
from typing import get_args

import pytest

import gauss_uq
from gauss_uq.schema import WarningCode

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md")), *ROOT.glob("examples/*.md")]


def anchors(page):
    headings = re.findall(r"^#+ (.+)$", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_every_link_leads_somewhere(page):
    prose = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text(), flags=re.DOTALL)
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors(target), f"{path}#{anchor}"


def test_the_readme_lists_every_page():
    readme = (ROOT / "README.md").read_text()
    assert [
        page.name for page in ROOT.glob("docs/*.md") if f"(docs/{page.name})" not in readme
    ] == []


def test_the_settings_page_is_current():
    script = runpy.run_path(str(ROOT / "scripts" / "settings_page.py"))
    assert script["PAGE"].read_text() == script["page"](), "run scripts/settings_page.py"


def test_every_setting_that_the_docs_name_exists():
    settings = (ROOT / "docs" / "settings.md").read_text()
    named = {
        name for page in PAGES for name in re.findall(r"GAUSS_UQ_\w*[A-Z]\b", page.read_text())
    }
    compose = (ROOT / "docker-compose.yml").read_text()
    unknown = {name for name in named if f"`{name}`" not in settings and name not in compose}
    assert {name for name in unknown if "_TEST_" not in name} == set()


def test_the_api_page_lists_every_warning():
    table = (ROOT / "docs" / "api.md").read_text().split("## Warnings")[1].split("\n## ")[0]
    listed = re.findall(r"^\| `(\w+)` \|", table, re.MULTILINE)
    assert listed == ["code", *sorted(get_args(WarningCode))]


def test_the_public_names():
    assert gauss_uq.__all__ == [
        "AsyncClient",
        "Calibration",
        "Client",
        "Estimate",
        "Fact",
        "FilterRequest",
        "GaussError",
        "Job",
        "Judge",
        "Result",
        "ScoreRequest",
        "Scorer",
        "Settings",
    ]
    assert all(getattr(gauss_uq, name).__name__ == name for name in gauss_uq.__all__)
