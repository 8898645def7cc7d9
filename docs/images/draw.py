"""Draw the README's picture from the examples: python docs/images/draw.py"""

from pathlib import Path

from matplotlib.figure import Figure
from PIL import Image

import curvecast as cc
from curvecast import report
from curvecast.io.curves import curve_columns

EXAMPLES = Path(__file__).parents[2] / "examples"
PICTURE = Path(__file__).with_name("overview.png")

meat = cc.read_curves(EXAMPLES / "tecator.csv")
spectra, fat = meat[curve_columns(meat)], meat["fat"].rename("fat, %")
model = cc.AutoCurveRegressor().fit(spectra, fat)
forecaster = cc.AutoForecaster().fit(cc.read_series(EXAMPLES / "elnino.csv"))

figure = Figure((12, 3.5), layout="constrained")
left, middle, right = figure.subplots(1, 3, width_ratios=[1, 1.1, 1.25], gridspec_kw={"wspace": 0.07})
report.plot_curves(spectra, fat, ax=left).set(xlabel="wavelength, nm", ylabel="absorbance")
report.plot_predictions(model, ax=middle)
report.plot_forecast(forecaster, forecaster.predict(12), ax=right).set(ylabel="°C")
titles = {
    left: "From spectra of meat…",
    middle: "…to its fat content",
    right: "Sea temperature, a year ahead",
}
for ax, title in titles.items():
    ax.set_title(title, loc="left", weight="bold", pad=38)
figure.savefig(PICTURE, dpi=130)
Image.open(PICTURE).convert("RGB").quantize(256).save(PICTURE, optimize=True)
