"""Decodes the images and audio of --files, which is never timed."""

from __future__ import annotations

import re
from typing import Any

from .channel import Json
from .errors import Refusal, failed, need
from .request import Request

MOST_PIXELS = 50_000_000
SHORTEST_S, LONGEST_S = 0.1, 300
SILENCE = 1e-3  # Of full scale.
# What is kept counts as the worker's memory. Under capacity, decoding would delay the requests instead.
KEPT_BYTES, KEPT_BYTES_UNDER_LOAD = 32 * 10**6, 10**9
# In libsndfile's log. A WAV that was written to a pipe declares about 2 GB or more, and is whole.
CUT_WAV = re.compile(r"^data : \d{1,9} \(should be", re.MULTILINE)

Sound = tuple[Any, int]  # Mono samples in float32, and their rate.


def unusable(path: str, cause: str, advice: str) -> Refusal:
    return failed(f"cannot use {path}", cause, advice)


def in_rgb(image: Any) -> tuple[Any, Json]:
    """With what its answer is to say of that. Pillow would turn all values above 255 to white."""
    if image.mode.startswith("I;16"):
        scaled = need("PIL.Image").fromarray((need("numpy").asarray(image) >> 8).astype("uint8"))
        return scaled.convert("RGB"), {"note": "Its 16 bits were scaled to 8, where Pillow alone would clip them"}
    clipped = image.mode in ("I", "F") and not 1 < image.getextrema()[1] <= 255
    return image.convert("RGB"), {"warning": "Not in 8 bits, so clipped to black or white"} if clipped else {}


def read_image(path: str) -> tuple[Any, Json]:
    """Upright and in RGB, as transformers' `load_image` gives it."""
    pillow, operations = need("PIL.Image", "pillow"), need("PIL.ImageOps")
    too_large = unusable(path, f"it is over the limit of {MOST_PIXELS:,} pixels", "Scale it down.")
    try:
        with pillow.open(path) as image:
            if image.width * image.height > MOST_PIXELS:
                raise too_large
            return in_rgb(operations.exif_transpose(image))
    except pillow.DecompressionBombError:
        raise too_large from None
    except (OSError, SyntaxError, ValueError, EOFError) as error:
        raise unusable(path, f"it is no whole image: {error}", "Get a whole copy, or leave it out.") from error


def read_audio(path: str) -> tuple[Sound, str | None]:
    """With a warning, if it needs one."""
    soundfile, numpy = need("soundfile"), need("numpy")
    try:
        with soundfile.SoundFile(path) as file:
            rate, frames, log = file.samplerate, file.frames, file.extra_info
            if frames > LONGEST_S * rate:
                cause = f"its {frames / rate / 60:.0f} minutes are over the limit of {LONGEST_S // 60}"
                raise unusable(path, cause, "Cut it into parts: the real-time factor is much the same.")
            samples = file.read(dtype="float32", always_2d=True).mean(axis=1)
    except soundfile.SoundFileError as error:
        raise unusable(path, f"it is no whole audio file: {error}", "Save it as WAV, FLAC or MP3.") from error
    if len(samples) < SHORTEST_S * rate or not numpy.isfinite(samples).all():
        raise unusable(path, f"it holds no {SHORTEST_S} s of sound", "Get a whole copy, or leave it out.")
    warning = None
    if len(samples) < frames - rate / 2 or CUT_WAV.search(log):
        warning = "Shorter than its header says, so probably cut off"
    elif abs(samples).max() < SILENCE:
        warning = "Silent, so a model's answer and its time are not those of speech"
    return (samples, rate), warning


class Media:
    def __init__(self, medium: str, request: Request) -> None:
        self._is_audio = medium == "audio"
        self._room = KEPT_BYTES_UNDER_LOAD if request.replicas else KEPT_BYTES
        self._kept: dict[str, Any] = {}
        self._facts: dict[str, Json] = {}

    def values(self, batch: list[Json]) -> list[Any]:
        """Copies, since a model's code may change what it is given."""
        decoded = [self._kept.get(entry["path"]) or self._decode(entry["path"]) for entry in batch]
        return [(value[0].copy(), value[1]) if self._is_audio else value.copy() for value in decoded]

    def facts(self, entry: Json) -> Json:
        """Keys of the answer to an input that has been decoded."""
        return self._facts.get(entry["path"], {})

    def _decode(self, path: str) -> Any:
        if self._is_audio:
            value, warning = read_audio(path)
            self._facts[path] = {"audio_ns": len(value[0]) * 10**9 // value[1], "warning": warning}
            size = value[0].nbytes
        else:
            value, self._facts[path] = read_image(path)
            size = 4 * value.width * value.height
        if size <= self._room:
            self._kept[path] = value
            self._room -= size
        return value
