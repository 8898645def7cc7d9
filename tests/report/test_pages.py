import base64
import html
import json
import os
import re
import shutil
import subprocess
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest

import curvecast as cc
from curvecast import report

MARKUP = '<b id="x">$a^$ & 脂肪\x01</b>'
CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")

# The pages allow no script, so another page opens them in frames and measures them.
MEASURING_PAGE = """<body>%s<pre></pre><script>
onload = () => document.querySelector("pre").textContent = JSON.stringify(
  [...document.querySelectorAll("iframe")].map(frame => {
    const page = frame.contentDocument;
    return {
      width: +frame.width,
      overflow: page.documentElement.scrollWidth - page.documentElement.clientWidth,
      pictures: [...page.images].map(image => [image.naturalWidth, image.clientWidth]),
      injected: page.querySelectorAll("b, script").length,
      text: page.body.innerText,
    };
  }));
</script>"""


@pytest.fixture(scope="module")
def pages(tecator, sea):
    X, y = tecator[0][:60].rename(index={"M010": MARKUP}), tecator[1]["fat"][:60].rename(MARKUP)
    y.iloc[9] = 90
    panel = sea.assign(unique_id=MARKUP)
    forecaster, text = cc.AutoForecaster().fit(panel), {"about": MARKUP + "long" * 50, "notes": [MARKUP]}
    scores = cc.backtest(forecaster, panel, 12, 2)
    return {
        "regression": report.regression_page(cc.AutoCurveRegressor().fit(X, y), X, **text),
        "forecast": report.forecast_page(forecaster, forecaster.forecast(12), scores, **text),
        "backtest": report.backtest_page(scores, **text),
    }


def titles(page):
    return re.findall("<h3>(.*?)</h3>", page)


def test_the_pages_have_their_plots(pages):
    assert titles(pages["regression"]) == [
        "Predicted against measured",
        "Residuals",
        "Comparison with PLS",
        "Selection",
        "Wavelengths that matter",
        "Curves",
        "Suspect samples",
    ]
    assert titles(pages["forecast"]) == [
        "Forecast and intervals",
        "Cycles",
        "Analogues",
        "Error by step ahead",
        "Past forecasts",
    ]


def test_pages_stand_alone_and_user_text_stays_text(pages):
    for page in pages.values():
        assert "<b " not in page
        assert all(source.startswith("data:") for source in re.findall('(?:src|srcset|href)="(.*?)"', page))
    picture = base64.b64decode(re.search('base64,(.*?)"', pages["regression"])[1])
    assert 'measured <b id="x">$a^$ & 脂肪\\x01</b>' in ElementTree.fromstring(picture).itertext()


def test_a_big_model_gives_a_small_page():
    random = np.random.default_rng(0)
    X = random.normal(size=(6000, 3)) @ np.cos(np.outer([0, 1, 2], np.linspace(0, 3, 40)))
    model = cc.KernelRegressor(n_neighbors=5).fit(X, X[:, 0] + random.standard_t(1, 6000))
    page = report.regression_page(model, X)
    assert "300 of the 6,000 training curves" in page
    assert page.count("<tr>") < 60
    assert len(page) < 2_500_000


def test_a_big_panel_shows_six_series_and_says_so():
    panel = pd.DataFrame({"unique_id": np.repeat(np.arange(30), 10), "y": np.arange(300.0) % 7})
    scores = cc.backtest(cc.KernelForecaster(1), panel, 1, 1)
    page = report.backtest_page(scores)
    assert "The plots show 6 of the 30 series" in page
    assert titles(page)[1:] == [
        "Coverage by step ahead",
        *(f"Series {name}" for name in (0, 6, 12, 17, 23, 29)),
    ]


@pytest.mark.skipif(CHROMIUM is None, reason="Chromium is not on PATH")
def test_in_a_browser_at_desktop_and_phone_width(pages, tmp_path):
    frames = ""
    for name, page in pages.items():
        (tmp_path / f"{name}.html").write_text(page, "utf-8")
        frames += "".join(
            f'<iframe src="{name}.html" width="{width}" height="800"></iframe>' for width in (1200, 360)
        )
    (tmp_path / "measure.html").write_text(MEASURING_PAGE % frames)
    quiet = (
        "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking --hide-scrollbars "
        "--disable-component-update --disable-sync --allow-file-access-from-files --dump-dom"
    )
    flags = quiet.split()
    if hasattr(os, "geteuid") and os.geteuid() == 0:
        flags.append("--no-sandbox")
    command = [
        CHROMIUM,
        *flags,
        f"--user-data-dir={tmp_path / 'profile'}",
        (tmp_path / "measure.html").as_uri(),
    ]
    dom = subprocess.run(command, capture_output=True, encoding="utf-8", check=True, timeout=120).stdout
    views = json.loads(html.unescape(re.search("<pre>(.*?)</pre>", dom, re.DOTALL)[1]))
    assert [len(view["pictures"]) for view in views] == [7, 7, 5, 5, 2, 2]
    for view in views:
        assert (view["overflow"], view["injected"]) == (0, 0)
        assert '<b id="x">$a^$ & 脂肪' in view["text"]
        # Every picture was decoded, and none is shrunk so far that its labels could not be read.
        assert all(natural > 0 and shown > 0.65 * natural for natural, shown in view["pictures"])
