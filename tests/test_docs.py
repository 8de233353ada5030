"""The manual's links, anchors and file paths exist."""

import re

import pytest

from wanview.utils.filesystem import PACKAGE_ROOT

PAGES = [
    *(PACKAGE_ROOT / name for name in ("README.md", "CHANGELOG.md", "CONTRIBUTING.md")),
    *sorted((PACKAGE_ROOT / "docs").glob("*.md")),
]
RELATIVE_LINK_PATTERN = re.compile(r"\]\((?!http)([^)#]*)#?([^)]*)\)")
FILE_PATH_PATTERN = re.compile(r"\b(?:tests|benchmarks|training|models|demo)/[\w/]+\.(?:py|toml)")


def read_anchors(page):
    """Return the anchors that GitHub generates for the headings of `page`."""
    headings = re.findall(r"^#+ (.*)", page.read_text("utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_page_links_resolve(page):
    for path, anchor in RELATIVE_LINK_PATTERN.findall(page.read_text("utf-8")):
        target = page.parent / path if path else page
        assert target.exists()
        assert not anchor or anchor in read_anchors(target)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_page_file_paths_exist(page):
    paths = FILE_PATH_PATTERN.findall(page.read_text("utf-8"))
    assert [path for path in paths if not (PACKAGE_ROOT / path).exists()] == []
