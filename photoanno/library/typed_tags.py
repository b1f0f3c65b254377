"""Tags as people type them: finishing one, and telling several apart."""

import re
from dataclasses import dataclass

from photoanno.library.library import Library
from photoanno.names import TagPath, fold, split_tag

_MOST = 10
_SEPARATOR = re.compile(r"[,;\t\r\n]")


@dataclass(frozen=True)
class Candidate:
    path: TagPath
    start: int
    """Where in the text the tag that it finishes begins."""


def split(library: Library, text: str) -> list[str]:
    """Commas, semicolons and line ends separate tags, except in a tag that exists: "Smith, John"."""
    tree, texts = library.tag_tree(), []
    for line in re.split(r"[;\t\r\n]", text):
        pieces = line.split(",")
        while pieces:
            runs = (length for length in (3, 2) if (path := split_tag(",".join(pieces[:length]))) and tree.find(path))
            length = next(runs, 1)
            texts.append(",".join(pieces[:length]))
            del pieces[:length]
    return list(dict.fromkeys(piece.strip() for piece in texts if split_tag(piece)))


def complete(library: Library, text: str, *, own_only: bool = False) -> list[Candidate]:
    """For the last tag in the text. The user's own come first, and of those the names that start with it."""
    last = _SEPARATOR.split(text)[-1].lstrip()
    if not (typed := fold(last)):
        return []
    tree, ranked = library.tag_tree(), []
    word_start = re.compile(rf"(?<![^\W_]){re.escape(typed)}")
    for tag in tree.live:
        names = [fold(tree.text(tag.id))] if "|" in typed else [tag.key, *map(fold, tree.aliases(tag.id))]
        starts = [hit.start() for name in names if (hit := word_start.search(name))]
        if starts and (tag.listed or not own_only):
            ranked.append((not tag.listed, min(starts) > 0, len(tag.key), tag.key, tag.id))
    return [Candidate(tree.path(rank[-1]), len(text) - len(last)) for rank in sorted(ranked)[:_MOST]]
