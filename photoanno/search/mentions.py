"""Finds a word in what is written about photos: file names, titles, captions and folder names."""

import os
import re

import numpy as np

from photoanno.arrays import Ints
from photoanno.catalog import filters
from photoanno.catalog.catalog import Catalog
from photoanno.language.labels import split_words
from photoanno.names import fold, writable
from photoanno.search.lexicon import spellings

# The index knows whole words, but "1234" hides in "DSC01234", and Thai, Chinese and Japanese have no spaces.
NUMBER = re.compile(r"[0-9]{3}")
_UNSPACED = re.compile("[\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff]")
_YEAR = re.compile(r"(18|19|20)[0-9]{2}")


def in_texts(catalog: Catalog, text: str) -> Ints:
    found = [filters.mentioning(catalog, spellings(text))]
    if _YEAR.fullmatch(text):
        found.append(filters.between(catalog, "taken", f"{text}-", f"{text}~"))
    elif NUMBER.search(text) or _UNSPACED.search(text) or "*" in text:
        found.append(filters.containing(catalog, "key", fold(text)))
    if _UNSPACED.search(text):
        found += [filters.containing(catalog, column, writable(text)) for column in ("title", "caption")]
    return np.concatenate(found)


def in_folder_names(catalog: Catalog, text: str) -> Ints:
    """Only the library's own folders count, so "home" does not find everything under /home."""
    words = split_words(text)
    candidates = filters.folders_containing(catalog, max(words, key=len)) if words else {}
    wanted = f" {' '.join(words)} " if not _UNSPACED.search(text) else fold(text)
    named = {key for key in candidates.values() if wanted in f" {' '.join(split_words(os.path.basename(key)))} "}
    below = tuple(os.path.join(key, "") for key in named)
    return filters.in_folders(
        catalog, [id_ for id_, key in candidates.items() if key in named or key.startswith(below)]
    )
