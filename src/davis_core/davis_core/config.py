"""Reads the YAML files under config/ into typed, frozen sections."""

import math
import os
from pathlib import Path
from typing import Annotated, Any, TypeVar

import msgspec
import yaml

from davis_core.errors import DavisError

_SHARE = Path(__file__).parent / "share"
CONFIG = Path(os.environ.get("DAVIS_CONFIG") or _SHARE / "config").resolve()  # a user's own copy of the whole folder
MODELS = (_SHARE / "models").resolve()
MAX_BYTES = 1 << 20
MAX_NESTING = 32

Positive = Annotated[float, msgspec.Meta(gt=0)]
NonNegative = Annotated[float, msgspec.Meta(ge=0)]
Share = Annotated[float, msgspec.Meta(ge=0, le=1)]
Vector = tuple[float, float, float]
Range = tuple[float, float]
PositiveRange = tuple[Positive, Positive]
NonNegativeRange = tuple[NonNegative, NonNegative]
T = TypeVar("T")


class Section(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """A block of settings. A `__post_init__` that raises ValueError refuses it."""

    def __post_init__(self) -> None:
        """Refuse NaN and infinity, which would pass every later comparison unnoticed."""
        for name, value in msgspec.structs.asdict(self).items():
            numbers = value if isinstance(value, tuple) else (value,)
            if any(isinstance(number, float) and not math.isfinite(number) for number in numbers):
                raise ValueError(f"`{name}` must be finite")


def read_small(path: Path) -> bytes:
    """Return the bytes of a file that a person writes, or raise ValueError with the reason."""
    try:
        with path.open("rb") as file:
            text = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise ValueError(error.strerror) from error
    if len(text) > MAX_BYTES:
        raise ValueError(f"it may hold at most {MAX_BYTES >> 20} MiB")
    return text


def load(path: Path, kind: type[T]) -> T:
    """Read and validate a file; a fault is reported with the file, the key and the reason."""
    try:
        _check_structure(path, text := read_small(path))
        return msgspec.convert(yaml.load(text, yaml.CSafeLoader), kind, strict=False)
    except (yaml.YAMLError, msgspec.ValidationError, ValueError) as error:
        reason = " ".join(str(error).replace('"<byte string>", ', "").split())
        raise DavisError(f"{path}: {reason}") from error


def _check_structure(path: Path, text: bytes) -> None:
    """Refuse a repeated key, of which YAML would silently keep the last, and nesting or aliases without bound."""
    levels: list[list[Any] | None] = []  # the keys and values read so far in each open mapping; None for a list
    for event in yaml.parse(text, yaml.CSafeLoader):
        if isinstance(event, yaml.CollectionEndEvent):
            levels.pop()
        elif isinstance(event, yaml.NodeEvent):
            place = f"{path}, line {event.start_mark.line + 1 if event.start_mark else '?'}"
            if isinstance(event, yaml.AliasEvent):
                raise DavisError(f"{place}: aliases are not supported; write the value out")
            if levels and (items := levels[-1]) is not None:
                value = getattr(event, "value", None)
                if len(items) % 2 == 0 and value in items[::2]:
                    raise DavisError(f"{place}: `{value}` is set twice")
                items.append(value)
            if isinstance(event, yaml.CollectionStartEvent):
                levels.append([] if isinstance(event, yaml.MappingStartEvent) else None)
            if len(levels) > MAX_NESTING:
                raise DavisError(f"{place}: nested more than {MAX_NESTING} deep")
