"""The publisher's files that photoanno is built for. The bundled word heads fit these weights and no others."""

import hashlib
from dataclasses import dataclass
from pathlib import Path

from photoanno.jobs import Job

REPOSITORY = "google/siglip2-base-patch16-224"
REVISION = "75de2d55ec2d0b4efc50b3e9ad70dba96a7b2fa2"
SIDE = 224
"""Of the square that the vision tower sees, in pixels."""

_CHUNK_BYTES = 1 << 22


@dataclass(frozen=True)
class PublishedFile:
    name: str
    size: int
    sha256: str

    def matches(self, path: Path, job: Job) -> bool:
        """Whether `path` is this very file. Advances the job by the bytes read."""
        if path.stat().st_size != self.size:
            return False
        digest = hashlib.sha256()
        with path.open("rb") as file:
            while chunk := file.read(_CHUNK_BYTES):
                digest.update(chunk)
                job.advance(len(chunk))
        return digest.hexdigest() == self.sha256


TOKENIZER = PublishedFile(
    "tokenizer.model", 4_241_003, "61a7b147390c64585d6c3543dd6fc636906c9af3865a5548f27f31aee1d4c8e2"
)
WEIGHTS = PublishedFile(
    "model.safetensors", 1_500_800_904, "612923381c76ec5a9bed335d1c48827e3f2e506ac31b044b63b2031fadee6a0b"
)
