"""Brings the personal model, the hints and the suggestions up to date with the user's decisions."""

import hashlib

from photoanno import __version__
from photoanno.catalog import journal, settings, teachings
from photoanno.catalog.tag_tree import TagTree
from photoanno.jobs import Job
from photoanno.library import hints, suggestions
from photoanno.library.lessons import Teacher
from photoanno.library.library import Change, Library
from photoanno.models.scorer import load_scorer
from photoanno.search.sample import analysed_ids
from photoanno.search.space import Space

_TAGS_A_ROUND = 64
_PHOTOS_A_ROUND = 8192
_SUGGESTED_BY = "suggested_by"


def learn(library: Library, job: Job, rebuild: bool = False) -> None:
    """Does only what is out of date, in short rounds, each of which starts with the user's latest edit.

    It may run beside an import, and be cancelled at any time. `rebuild` makes everything again from the decisions.
    """
    if rebuild:
        teachings.expire(library.catalog)
        hints.expire(library)
        settings.save(library.catalog, {_SUGGESTED_BY: ""})
    # What an import brings meanwhile is left to the next call, or this one might never end.
    analysed = [(space, count) for space in library.spaces if (count := len(analysed_ids(space.index)))]
    learned: set[int] = set()
    stage, hinted = "", False
    while True:
        with library.learning:
            tree = library.tag_tree()
            if due := _due_tags(library, analysed, tree, learned):
                next_stage, left, done = "Learning", len(due), min(len(due), _TAGS_A_ROUND)
                _learn_tags(library, [space for space, _ in analysed], tree, dict(list(due.items())[:done]))
                learned.update(list(due)[:done])
            elif not hinted and (left := hints.wanted(library, tree)):
                next_stage, done, hinted = "Reading names", min(left, _PHOTOS_A_ROUND), left <= _PHOTOS_A_ROUND
                suggestions.refresh_photos(library, hints.find(library, tree, done))
            else:
                break
        library.announce(Change.SUGGESTIONS)
        if stage != next_stage:
            job.begin(stage := next_stage, left)
        job.advance(done)
    _follow_the_models(library, analysed, job)


def _due_tags(library: Library, analysed: list[tuple[Space, int]], tree: TagTree, learned: set[int]) -> dict[int, str]:
    """Each with its new stamp. The tags of the latest edit come alone, so that no others hold them up."""
    catalog = library.catalog
    decided = teachings.tags_with_decisions(catalog)
    offered = set(tree.word_tags.values())
    stamps = {}
    for tag in tree.live:
        if tag.revision:
            family = tree.family([tag.id]) if tag.id in decided else [tag.id]
            facts = __version__, tag.id in offered, sorted((member, tree[member].revision) for member in family)
            stamps[tag.id] = hashlib.blake2s(repr(facts).encode(), digest_size=8).hexdigest()
    due = set()
    for space, count in analysed:
        stored = teachings.stamps(catalog, space.model.id)
        for tag_id in stamps.keys() | stored.keys():
            stamp, due_at = stored.get(tag_id, ("", None))
            if stamp != stamps.get(tag_id, "") or (due_at is not None and count >= due_at):
                due.add(tag_id)
    latest = [edit[0] for redo in (False, True) if due and (edit := journal.next_edit(catalog, redo=redo))]
    chosen = due & teachings.tags_in_edits(catalog, latest) or due - learned
    return {tag_id: stamps.get(tag_id, "") for tag_id in sorted(chosen, key=lambda id_: (id_ not in decided, id_))}


def _learn_tags(library: Library, spaces: list[Space], tree: TagTree, stamps: dict[int, str]) -> None:
    """The stamps are stored last, so that what a crash interrupts is done again."""
    catalog = library.catalog
    own = teachings.tags_with_decisions(catalog) & stamps.keys()
    rows: list[list[teachings.Stored]] = [[] for _ in spaces]
    for space in spaces:
        space.scorer = load_scorer(catalog, space.model, tree)  # A merge may have moved a word to another tag.
    teachers = [Teacher(library, space, tree) for space in spaces]
    for tag_id, stamp in stamps.items():
        decided = teachings.decided(catalog, tag_id, tree.family([tag_id])) if tag_id in own else None
        for teacher, learned in zip(teachers, rows, strict=True):
            learned.append(teacher.learn(tag_id, stamp, decided))
    for space, learned in zip(spaces, rows, strict=True):
        space.scorer = load_scorer(catalog, space.model, tree, learned)
    suggestions.refresh_tags(library, list(stamps))
    with catalog.write():
        for space, learned in zip(spaces, rows, strict=True):
            teachings.store(catalog, space.model.id, learned)


def _follow_the_models(library: Library, analysed: list[tuple[Space, int]], job: Job) -> None:
    """After a change of model or of release, photos that need no new analysis still need new suggestions."""
    current = " ".join([__version__, *(space.model.id for space in library.spaces)])
    former = settings.load(library.catalog).get(_SUGGESTED_BY)
    if former not in (None, current) and analysed:
        photo_ids = analysed_ids(analysed[0][0].index)
        job.begin("Updating suggestions", len(photo_ids))
        for start in range(0, len(photo_ids), _PHOTOS_A_ROUND):
            suggestions.refresh_photos(library, page := photo_ids[start : start + _PHOTOS_A_ROUND])
            job.advance(len(page))
        library.announce(Change.SUGGESTIONS)
    if former != current:
        settings.save(library.catalog, {_SUGGESTED_BY: current})
