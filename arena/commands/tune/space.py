"""What an agent's `tune:` key may say about one option: a range, or a list of choices."""

import math
from typing import Annotated, Any, NamedTuple, Self

from pydantic import BaseModel, BeforeValidator, ConfigDict, ValidationError, model_validator

from arena.common.text import find, fold, shorten, unknown
from arena.common.values import number
from arena.config.mistakes import explain

_STEPS = 1000  # finer values would only make the tuned YAML harder to read
_SYNONYMS = {"min": "low", "from": "low", "max": "high", "to": "high"}

_End = Annotated[int | float, BeforeValidator(number)]


class Range(BaseModel):
    model_config = ConfigDict(frozen=True)

    low: _End
    high: _End
    log: bool = False
    whole: bool = False

    @model_validator(mode="after")
    def _sound(self) -> Self:
        if self.low >= self.high:
            raise ValueError(f"low ({self.low}) must be below high ({self.high})")
        if self.log and self.low <= 0:
            raise ValueError(f"a logarithmic range must start above 0, not at {self.low}")
        if self.whole and not self.has_whole_ends:
            raise ValueError("a range of whole numbers needs whole numbers as low and high")
        if not math.isfinite(self.high - self.low):
            raise ValueError("this range is too wide")
        return self

    @property
    def has_whole_ends(self) -> bool:
        return isinstance(self.low, int) and isinstance(self.high, int)

    @property
    def size(self) -> float:
        return self.high - self.low + 1 if self.whole else math.inf

    def holds(self, value: Any) -> bool:
        if isinstance(value, bool) or not isinstance(value, int | float):
            return False
        return self.low <= value <= self.high and (not self.whole or value == int(value))

    def position(self, value: float) -> float:
        """Place a value on this range's scale, from 0 at the low end to 1 at the high end."""
        if self.log:
            return math.log(value / self.low) / math.log(self.high / self.low)
        return (value - self.low) / (self.high - self.low)

    def value(self, drawn: float) -> float:
        """Give the value that a sampler's draw stands for."""
        width = drawn * math.log(self.high / self.low) if self.log else self.high - self.low
        decimals = -math.floor(math.log10(width) - math.log10(_STEPS))
        rounded = round(drawn) if self.whole else round(drawn, decimals)
        return number(min(max(rounded, self.low), self.high))


class Choices(NamedTuple):
    values: tuple[Any, ...]

    @property
    def size(self) -> int:
        return len(self.values)

    def value(self, drawn: float) -> Any:
        """A sampler draws the index, since a choice may itself be a list."""
        return self.values[int(drawn)]


Dimension = Range | Choices
Space = dict[str, Dimension]
Point = dict[str, float]  # a draw for each option


def grid_size(space: Space) -> float:
    """Count the combinations. There are infinitely many where a range has fractions."""
    return math.prod(dimension.size for dimension in space.values())


def read_dimension(written: Any) -> Dimension:
    """Read a range or a list of choices, or raise ValueError."""
    if isinstance(written, dict):
        return _read_range(written)
    if not isinstance(written, list):
        raise ValueError(
            "must be a range such as {low: 1, high: 100}, or a list of choices, "
            f"not {shorten(str(written))}"
        )
    if len(written) < 2:
        raise ValueError("a list of choices needs at least two")
    for index, value in enumerate(written):
        if value in written[:index]:
            raise ValueError(f"lists {shorten(str(value))} twice; remove the repeated value")
    return Choices(tuple(written))


def _read_range(written: dict[str, Any]) -> Range:
    fields: dict[str, Any] = {}
    for key, value in written.items():
        field = find(key, Range.model_fields) or _SYNONYMS.get(fold(key))
        if field is None:
            raise ValueError(unknown("key", key, Range.model_fields))
        if field in fields:
            raise ValueError(f"{field} is given twice, in different spellings; keep one")
        fields[field] = value
    try:
        return Range(**fields)
    except ValidationError as error:
        complaints = (f"{key} {words}".strip() for key, words in explain(error, fields))
        raise ValueError("; ".join(complaints)) from None
