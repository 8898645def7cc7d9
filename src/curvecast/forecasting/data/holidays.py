"""The holidays of a country or region, from the `holidays` package."""

from collections import defaultdict
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np

from curvecast.errors import CurvecastError, listing

FAR_FROM_A_HOLIDAY = 30  # days


@dataclass(frozen=True, eq=False)
class Holidays:
    """Days are counted from 1 January 1970."""

    days: dict[str, np.ndarray]  # of each holiday by name, ascending; feasts that are no day off too
    days_off: np.ndarray  # the public holidays, and the days given in lieu of those that fall on a weekend

    def days_since(self, first: np.ndarray, last: np.ndarray) -> np.ndarray:
        """(spans, holidays): how long after each holiday a span of days lies; 0 if it holds it, -1 on its eve."""
        since = np.empty((len(first), len(self.days)), dtype=np.int8)
        for column, days in enumerate(self.days.values()):
            padded = np.concatenate([[-np.inf], days, [np.inf]])
            coming = np.searchsorted(padded, first)
            after, before = first - padded[coming - 1], np.maximum(padded[coming] - last, 0)
            nearest = np.where(after < before, after, -before)
            since[:, column] = nearest.clip(-FAR_FROM_A_HOLIDAY, FAR_FROM_A_HOLIDAY)
        return since

    def count_days_off(self, first: np.ndarray, last: np.ndarray) -> np.ndarray:
        return np.searchsorted(self.days_off, last, "right") - np.searchsorted(self.days_off, first)


@lru_cache(maxsize=16)
def holidays_of(region: str, first_year: int, last_year: int) -> Holidays:
    import holidays

    place = read_region(region)
    known = holidays.country_holidays(**place)
    years = range(max(first_year, known.start_year), min(last_year, known.end_year) + 1)
    # Without a language, the names follow the machine's locale.
    place |= {"years": years, "language": "en_US"}
    kinds = [kind for kind in ("public", "unofficial") if kind in known.supported_categories]
    feasts = holidays.country_holidays(**place, observed=False, categories=kinds)
    days = defaultdict(list)
    for date in sorted(feasts):
        for name in feasts.get_list(date):
            days[name].append(date)
    days_off = sorted(holidays.country_holidays(**place))
    # A day that came once, such as a royal funeral, has no past to learn from or no future to serve.
    recurring = {name: _day_numbers(dates) for name, dates in sorted(days.items()) if len(dates) > 1}
    return Holidays(recurring, _day_numbers(days_off))


def read_region(region: Any) -> dict[str, Any]:
    """A code such as "US" or "DE-BY", as the `holidays` package takes it."""
    import holidays
    from holidays.registry import COUNTRIES

    country, _, part = str(region).strip().upper().partition("-")
    codes = {code for _, *own in COUNTRIES.values() for code in own}
    if not isinstance(region, str) or country not in codes:
        raise CurvecastError(
            f"No holidays are known for {region!r}. Give a country's code, such as 'US', or a region's, "
            "such as 'DE-BY'."
        )
    parts = {name.upper(): name for name in holidays.country_holidays(country).subdivisions}
    if part and part not in parts:
        raise CurvecastError(
            f"No holidays are known for {region!r}. Give {country!r} alone, or with one of its regions "
            f"({listing(parts, most=60) or 'it has none'})."
        )
    return {"country": country, "subdiv": parts.get(part)}


def _day_numbers(dates: list) -> np.ndarray:
    return np.array(dates, dtype="datetime64[D]").astype(np.int64)
