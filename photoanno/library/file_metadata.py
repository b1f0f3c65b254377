"""Takes a file's keywords, rating and captions into the catalog."""

from photoanno.catalog import decisions, tags
from photoanno.catalog.catalog import Catalog
from photoanno.catalog.journal import SYNCED_FIELDS
from photoanno.media.metadata import Metadata


def absorb(catalog: Catalog, photo_id: int, metadata: Metadata) -> None:
    """Runs each time the file is read. It never overrules the user."""
    decisions.import_tags(catalog, photo_id, [tags.ensure(catalog, path) for path in metadata.keywords])
    values = {name: getattr(metadata, name) for name in SYNCED_FIELDS}
    catalog.run(
        f"UPDATE photos SET {', '.join(f'{n} = ifnull({n}, :{n})' for n in values)} WHERE id = :id",
        {**values, "id": photo_id},
    )
