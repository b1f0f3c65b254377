"""Model files: a NumPy archive of arrays, with JSON that says how they make up parts. Nothing in one is run."""

import dataclasses
import hashlib
import json
import zipfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from photoanno.errors import UserError
from photoanno.features import codings, feature, frame, hlac
from photoanno.learning import annotators, calibration, embedding, hashing, moments
from photoanno.models import pipeline

FORMAT = 1
"""Rises with any change to what a part computes, since a file holds the parts' numbers and not their code."""

_HALVED_FROM = 100_000
_PARTS = {
    name: kind
    for module in (codings, feature, frame, hlac, annotators, calibration, embedding, hashing, moments, pipeline)
    for name, kind in vars(module).items()
    if isinstance(kind, type) and dataclasses.is_dataclass(kind)
}


def write_parts(path: Path, header: Mapping[str, Any], parts: object) -> None:
    """Replaces the file in one step. The stored header gains "format", and "digest", which identifies the parts."""
    arrays: dict[str, Any] = {}
    layout = _flatten(parts, arrays)
    stored = {**header, "format": FORMAT, "digest": digest(parts), "parts": layout}
    arrays["header"] = np.frombuffer(json.dumps(stored).encode(), np.uint8)
    unfinished = path.with_name(f"{path.name}.part")
    try:
        with unfinished.open("wb") as file:
            np.savez(file, **arrays)
        unfinished.replace(path)
    except OSError as error:
        unfinished.unlink(missing_ok=True)
        raise UserError(f"Cannot write {path}: {error.strerror}.") from error


def read_header(path: Path) -> dict[str, Any]:
    """Also checks every array against its checksum, so that damage shows before any photo is analysed."""
    with _archive(path) as archive:
        header = _header(path, archive)
        if archive.zip.testzip():
            raise zipfile.BadZipFile
        return header


def read_parts(path: Path) -> tuple[dict[str, Any], Any]:
    with _archive(path) as archive:
        header = _header(path, archive)
        return header, _rebuild(header["parts"], archive)


def digest(parts: object) -> str:
    arrays: dict[str, Any] = {}
    hasher = hashlib.sha256(json.dumps([FORMAT, _flatten(parts, arrays)]).encode())
    for array in arrays.values():
        hasher.update(array.tobytes())
    return hasher.hexdigest()[:16]


@contextmanager
def _archive(path: Path) -> Iterator[Any]:
    try:
        with path.open("rb") as file, np.lib.npyio.NpzFile(file) as archive:
            yield archive
    except OSError as error:
        raise UserError(f"Cannot read the model {path}: {error.strerror}.") from error
    except (zipfile.BadZipFile, EOFError, KeyError, NotImplementedError, TypeError, ValueError) as error:
        raise UserError(f"{path} is damaged, or is not a photoanno model.") from error


def _header(path: Path, archive: Any) -> dict[str, Any]:
    header: dict[str, Any] = json.loads(archive["header"].tobytes())
    if header["format"] != FORMAT:
        raise UserError(f"{path} was made by another version of photoanno. Update photoanno, or train it again.")
    return header


def _flatten(value: Any, arrays: dict[str, Any]) -> Any:
    if isinstance(value, np.ndarray):
        name, entry = f"a{len(arrays)}", {}
        if value.dtype == np.float32 and value.size >= _HALVED_FROM:
            # Each row has a scale of its own, since float16's range is narrow.
            scales = arrays[f"{name}_scales"] = np.maximum(np.abs(value).max(axis=-1, keepdims=True), 1e-30)
            value, entry = (value / scales).astype(np.float16), {"scales": f"{name}_scales"}
        arrays[name] = value
        return {"array": name, **entry}
    if dataclasses.is_dataclass(value):
        values = {field.name: _flatten(getattr(value, field.name), arrays) for field in dataclasses.fields(value)}
        return {"part": type(value).__name__, "fields": values}
    return [_flatten(item, arrays) for item in value] if isinstance(value, tuple) else value


def _rebuild(entry: Any, archive: Any) -> Any:
    match entry:
        case {"array": name, "scales": scales}:
            return archive[name] * archive[scales]
        case {"array": name}:
            return archive[name]
        case {"part": kind, "fields": values}:
            return _PARTS[kind](**{name: _rebuild(value, archive) for name, value in values.items()})
        case list():
            return tuple(_rebuild(item, archive) for item in entry)
    return entry
