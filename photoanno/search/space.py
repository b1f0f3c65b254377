"""A model with what it has made of a library."""

from dataclasses import dataclass

from photoanno.models.model import Model
from photoanno.models.scorer import Scorer
from photoanno.search.index import Index
from photoanno.search.sample import Sample


@dataclass
class Space:
    """A library has one for each pass. For a photo and a tag, the last space that knows them both speaks."""

    name: str
    """What `models.loading.load` takes."""
    model: Model
    index: Index
    scorer: Scorer
    sample: Sample | None = None
    """Kept between one round of learning and the next."""
