"""Turn a column of cells into numbers or a category."""

import re
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from kcx.common.errors import InputError
from kcx.data import limits
from kcx.data.levels import spelling_key, tidy
from kcx.data.numerals import decimal_mark, is_missing, is_number, to_number
from kcx.data.readers.table import Table

NO_LEVEL = ("", "?")  # `NA` and `None` may be levels
_DATE = re.compile(
    r"(\d{1,4}([-/.])\d{1,2}\2\d{2,4}|\d{4}([-/.])\d{1,2}\3\d{1,2}|\d{4}年\d+月(\d+日)?"
    r"|\d{1,2}[- ][a-z]{3,9}[- ]\d{2,4}|[a-z]{3,9} \d{1,2}, \d{4}|\d{1,2}:\d\d(:\d\d(\.\d+)?)?)([ t].*)?",
    re.IGNORECASE,
)
# A number with something that kcx does not interpret: $5, (3.2), 3.2-, 12 kg.
_DECORATED = re.compile(r"[(+-]?[$€£¥￥]? ?[+-]?\d[\d.,]* ?(?:[$€£)-]|(?P<unit>°?[^\W\d]{1,5}(?:/\w+)?))?")
_SAMPLED = 5_000


@dataclass(frozen=True)
class Column:
    table: Table
    name: str
    cells: np.ndarray
    lines: np.ndarray

    @cached_property
    def _factors(self) -> tuple[np.ndarray, np.ndarray]:
        return pd.factorize(self.cells)

    @cached_property
    def counts(self) -> dict[str, int]:
        """The rows that hold each text, for the first few thousand texts that are not missing."""
        codes, texts = self._factors
        pairs = zip(texts[:_SAMPLED].tolist(), np.bincount(codes)[:_SAMPLED].tolist(), strict=True)
        return {text: count for text, count in pairs if not is_missing(text)}

    def _mostly(self, texts: list[str]) -> bool:
        return 2 * sum(self.counts[text] for text in texts) >= sum(self.counts.values())

    def holds_dates(self) -> bool:
        return self._mostly([text for text in self.counts if _DATE.fullmatch(text.strip())])

    def holds_numbers(self) -> bool:
        """Whether the column is meant as numbers, even if some cells are not."""
        found = [(text, _DECORATED.fullmatch(text.strip())) for text in self.counts]
        units = [match["unit"] for _, match in found if match and match["unit"]]
        one_unit = len(set(units)) == 1 and len(units) > 5  # not 1st and 2nd, nor 2WD and 4WD
        numbers = [
            text for text, match in found if is_number(text) or (match and (one_unit or not match["unit"]))
        ]
        # A word for "not measured" may fill most rows.
        return self._mostly(numbers) or (len(numbers) > 5 and len(found) - len(numbers) <= 2)

    def holds_names(self) -> bool:
        """Whether too few values repeat for the column to be a category: it has ids or free text."""
        distinct, rows = len(self.counts), sum(self.counts.values())
        if len(self._factors[1]) > _SAMPLED:
            return 2 * len(self._factors[1]) > len(self.cells)
        return (distinct == rows and len(self.cells) > 3) or (distinct > 20 and 2 * distinct > rows)

    def _refuse(self, code: int, fault: str) -> InputError:
        codes, texts = self._factors
        line = self.lines[np.argmax(codes == code)]
        return InputError(f"{self.table.at(line, self.name)}: {texts[code][:60]!r} {fault}")

    def numbers(self, advice: str = "correct the cell") -> np.ndarray:
        """float64, with NaN for a missing cell. Any other cell that is no number is refused."""
        values = self._parsed(advice) if self.cells.dtype == object else self.cells
        if max(np.fmax.reduce(values, initial=0), -np.fmin.reduce(values, initial=0)) > limits.MAGNITUDE:
            row = np.argmax(np.abs(values) > limits.MAGNITUDE)
            fault = f"is over the limit of ±{limits.MAGNITUDE:g}; leave the cell empty if it is missing"
            raise InputError(f"{self.table.at(self.lines[row], self.name)}: {values[row]} {fault}")
        return values

    def _parsed(self, advice: str) -> np.ndarray:
        if self.table.decimal != ",":
            with suppress(ValueError):
                if "_" not in "".join(self.cells.tolist()):  # Python reads 1_2 as 12
                    return self.cells.astype(np.float64)
        codes, texts = self._factors
        decimal = self.table.decimal or decimal_mark(texts)
        values = [to_number(text, decimal) for text in texts]
        if None not in values:
            return np.array(values, dtype=np.float64)[codes]
        code = values.index(None)
        if not is_number(texts[code]):
            raise self._refuse(code, f"is not a number; {advice}")
        if decimal is None:
            raise self._refuse(code, "may have a decimal comma or a thousands comma; save numbers as 1234.5")
        raise self._refuse(code, f"does not use {decimal!r} as its decimal mark, as the other numbers do")

    def category(self, *, merge: bool, missing: tuple[str, ...] = NO_LEVEL) -> tuple[pd.Categorical, str]:
        """The column's levels, and a remark if some are spelled alike. `merge` makes those one level."""
        codes, texts = self._factors
        tidied = [tidy(text) for text in texts]
        levels = self.table.levels.get(self.name)
        remark = ""
        if levels is None:
            counts: Counter[str] = Counter()
            for level, count in zip(tidied, np.bincount(codes).tolist(), strict=True):
                counts[level] += count
            usual: dict[str, str] = {}
            spelled = {text: usual.setdefault(spelling_key(text), text) for text, _ in counts.most_common()}
            spelled = {text: level for text, level in spelled.items() if text not in missing}
            if alike := [(text, level) for text, level in spelled.items() if text != level]:
                pairs = [f"{text!r} {'as' if merge else 'apart from'} {level!r}" for text, level in alike]
                remark = f"in {self.name}, read {', '.join(pairs[:3])}{', ...' if len(pairs) > 3 else ''}"
            tidied = [spelled.get(text, text) for text in tidied] if merge else tidied
            levels = tuple(sorted(set(tidied) - set(missing), key=_natural_order))
        positions = dict.fromkeys(missing, -1) | {level: position for position, level in enumerate(levels)}
        for code, level in enumerate(tidied):
            if level not in positions:
                raise self._refuse(code, "is not among the levels that the header declares")
        recoded = np.array([positions[level] for level in tidied], dtype=np.int32)[codes]
        return pd.Categorical.from_codes(recoded, list(levels)), remark

    def require_few_levels(self, advice: str) -> None:
        count = len(self.table.levels.get(self.name) or self._factors[1])
        place = f"{self.table.place}, column {self.name!r}"
        if count > limits.LEVELS + 1 or (count > limits.LEVELS and not set(NO_LEVEL) & set(self._factors[1])):
            raise InputError(f"{place}: {count:,} levels, over the limit of {limits.LEVELS:,}; {advice}")


def _natural_order(level: str) -> tuple[bool, float, str]:
    number = to_number(level, ".") if is_number(level) else None
    return number is None, number or 0.0, level
