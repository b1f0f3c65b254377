import re
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def test_reference_page_is_current(tmp_path):
    """In a process of its own, since click remembers how a command was first called."""
    subprocess.run([sys.executable, ROOT / "packaging" / "reference.py", tmp_path / "page.md"], check=True)
    pages = (path.read_text("utf-8") for path in (ROOT / "docs" / "reference.md", tmp_path / "page.md"))
    assert next(pages) == next(pages), "Run: python packaging/reference.py"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_page_is_in_the_readme_and_its_links_lead_somewhere(page):
    assert page.name == "README.md" or f"(docs/{page.name})" in PAGES[0].read_text("utf-8")
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text("utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []
