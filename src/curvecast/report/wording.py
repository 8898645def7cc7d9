"""Numbers, times and users' text as a person should read them, on a terminal or on a page."""

import math
import re
from typing import Any

USUAL_LEVEL = 90  # of a regression's interval, in per cent

_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")


def printable(text: object) -> str:
    """Control characters spelled out: they would steer a terminal, and spoil an SVG picture."""
    return _UNPRINTABLE.sub(lambda found: ascii(found[0])[1:-1], str(text))


def shortened(text: object, most: int = 40) -> str:
    whole = printable(text)
    return whole if len(whole) <= most else whole[: most - 1] + "…"


def rounded(value: float, scale: float | None = None, digits: int = 3) -> str:
    """With the decimals that give `scale` (by default, the value itself) so many significant digits."""
    if not math.isfinite(value):
        return "-" if math.isnan(value) else str(value)
    scale = abs(value if scale is None else scale)
    if not 1e-6 <= scale < 1e12:
        return f"{value:.{digits}g}"
    return f"{value:z.{max(0, digits - 1 - math.floor(math.log10(scale)))}f}"


def percent(value: float) -> str:
    """A value in per cent."""
    return "-" if math.isnan(value) else f"{value:.1f}%"


def is_one_class(model: Any) -> bool:
    """Such a model checks authenticity, and has no error to state."""
    return model.kind == "classifier" and len(model.classes_) == 1


def stamp_texts(stamps: Any) -> list[str]:
    """Times to the day, minute or second, whichever is enough for all of them."""
    import pandas as pd

    stamps = pd.Index(stamps)
    if not isinstance(stamps, pd.DatetimeIndex):
        return [f"step {stamp}" for stamp in stamps]
    clock = " %H:%M:%S" if any(stamps.second) else " %H:%M" if any(stamps.hour + stamps.minute) else ""
    return list(stamps.strftime("%Y-%m-%d" + clock))


def backtest_extent(result: Any) -> str:
    from ..io.names import counted

    forecasts = result.forecasts
    if "method" in forecasts:
        forecasts = forecasts[forecasts["method"] == result.summary.index[0]]
    series = forecasts.get("unique_id", [0] * len(forecasts))
    origins = forecasts["origin"].groupby(series).nunique().max()
    return (
        f"{counted(len(forecasts), 'forecast')} from {counted(origins, 'origin')}, up to "
        f"{counted(forecasts['step'].max(), 'step')} ahead (at the last origin: {result.description})."
    )


def shares_in_words(shares: Any) -> str:
    """From rows of a forecast's `shares`; of several series, their mean."""
    sources = {"analogues": "analogues", "classical": "classical methods", "learned": "the learned member"}
    parts = [
        f"{shares[kind].mean():.0%} from {words}"
        for kind, words in sources.items()
        if shares[kind].mean() >= 0.005
    ]
    if not parts:
        return ""
    listed = f"{', '.join(parts[:-1])} and {parts[-1]}" if len(parts) > 1 else parts[0]
    return f"{'The forecast comes' if len(shares) == 1 else 'On average, a forecast comes'} {listed}."


def total_in_words(total: Any) -> str:
    """From one row of a forecast's `totals`."""
    first, last = stamp_texts([total["start"], total["end"]])
    levels = [name.removeprefix("lo-") for name in total.index if name.startswith("lo-")]
    scale = abs(total["mean"]) or None
    intervals = [
        f"{level}%: {rounded(total[f'lo-{level}'], scale, 4)} to {rounded(total[f'hi-{level}'], scale, 4)}"
        for level in levels
    ]
    sentence = f"From {first} to {last}, the expected total is {rounded(total['mean'], scale, 4)}"
    return f"{sentence} ({'; '.join(intervals)})." if intervals else f"{sentence}."
