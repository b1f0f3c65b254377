"""A model with what it has made of a library."""

from dataclasses import dataclass

from photoanno.models.model import Model
from photoanno.models.scorer import Scorer
from photoanno.search.index import Index


@dataclass
class Space:
    """A library has one for each pass. For any photo, the last space that has analysed it speaks."""

    name: str
    """What `models.loading.load` takes."""
    model: Model
    index: Index
    scorer: Scorer
