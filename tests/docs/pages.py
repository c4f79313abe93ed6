"""The pages of the manual, parsed."""

import re
from dataclasses import dataclass
from functools import cache
from itertools import pairwise
from pathlib import Path

from markdown_it import MarkdownIt

ROOT = Path(__file__).parents[2]
PAGES = [path.relative_to(ROOT).as_posix() for path in sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md")])]


@dataclass(frozen=True)
class Block:
    where: str
    language: str
    text: str
    excuse: str | None
    """From a comment `<!-- not run: REASON -->` just above it."""

    @property
    def file(self):
        """The file that it shows, if its first line is a comment like `# mine.py`."""
        named = re.match(r"# ([\w-]+\.(py|toml))\n", self.text)
        return named and named[1]


@cache
def tokens(page):
    return MarkdownIt().enable("table").parse((ROOT / page).read_text(encoding="utf-8"))


def blocks(page):
    found = []
    for before, token in pairwise(tokens(page)):
        if token.type in ("fence", "code_block"):
            mark = before.type == "html_block" and re.fullmatch(r"<!-- not run: (.+) -->\s*", before.content)
            found.append(Block(f"{page}:{token.map[0] + 1}", token.info, token.content, mark[1] if mark else None))
    return found


def inline(page, *kinds):
    return [child for token in tokens(page) for child in token.children or () if child.type in kinds]


def anchors(page):
    """As GitHub makes them."""
    found = []
    for opening, token in pairwise(tokens(page)):
        if opening.type == "heading_open":
            words = "".join(child.content for child in token.children).lower()
            found.append(re.sub(r"[^\w -]", "", words).replace(" ", "-"))
    return {name + f"-{found[:k].count(name)}" * (name in found[:k]) for k, name in enumerate(found)}
