"""The Malta experiment's Markdown tables and figures."""

from functools import partial
from itertools import chain

import pandas as pd

from seadrift.evaluate.currents import charts, text
from seadrift.evaluate.reporting import sheet
from seadrift.evaluate.reporting.text_table import TextTable, number, words

RIVALS = (("point-lstm", "point-gru"), ("the paper's LSTM", "the paper's GRU"))


class Report:
    """Each part is printed, and results.md is brought up to date, as soon as it is known."""

    def __init__(self, folder):
        self._folder, self._parts = folder, []

    def training(self, trained):
        rows = [
            {
                "model": label,
                "seconds": seconds,
                "cap": model.settings.get("cpu_minutes") or None,
                "training": " ".join(model.training["report"]),
            }
            for label, (model, seconds) in trained.items()
            if model.forecaster.arrays()
        ]
        columns = {
            "model": words("model"),
            "CPU s": number("seconds", ",.0f"),
            "cap on each network, CPU min": number("cap", "g"),
            "training": words("training", None),
        }
        self.add("## Training", markdown(TextTable.of(pd.DataFrame(rows), {}, columns)))

    def day(self, day, result):
        self._scores(day, day, result)
        pairs = [pair for pair in RIVALS if pair[0] in result.entries]
        unknown = result.clouds("auto").centroid_km.isna().all()
        self.add(
            "Over the points, as mean ± standard deviation (interquartile range):",
            markdown(over_points(result)),
            "The clouds. Distances between centroids are over the 24 hours; the rest is at the end, for both.",
            markdown(clouds(result, [*pairs, *((label, "observed") for label in result.entries)])),
            *["There is no observed cloud, as too few of its true paths count."] * bool(unknown),
        )

        def maps(panels):
            for axes, labels in zip(panels, [("auto", "persistence"), *pairs], strict=False):
                charts.clouds(result, axes, 0, labels)
                axes.set_title(f"Clouds: {' and '.join(labels)}")
            panels[2].set_visible(len(pairs) > 1)

        rows = [maps, *(partial(charts.heat_maps, label, result) for label in ("auto", *chain(*pairs)))]
        heads = text.title(result), text.subtitle(result), result.provenance
        sheet.write(rows, charts.symbols(result, True), self._folder / f"{day}-maps.png", *heads)

    def period(self, heading, name, result):
        self._scores(heading, name, result)
        rows = pd.concat(
            result.compare(rival).query("model == 'auto'").assign(against=rival)
            for rival in result.entries
            if rival.startswith(("point-", "conv"))
        )
        columns = {
            "RMSE of auto ÷ its": number("ratio", ".3f"),
            "95% interval from": number("ratio_low", ".3f"),
            "to": number("ratio_high", ".3f"),
        }
        self.add(markdown(TextTable.of(rows, {"against": words("against")}, columns)), markdown(over_points(result)))

    def _scores(self, heading, name, result):
        result.save(*(self._folder / f"{name}.{kind}" for kind in ("html", "png", "csv")))
        result.save(self._folder / f"{name}-by-point.csv", by="point")
        self.add(
            f"## {heading}",
            f"{text.title(result)}. {text.subtitle(result)}.",
            markdown(text.summary(result)),
            " ".join(text.notes(result)),
            *([markdown(text.drift(result)), text.DRIFT_NOTE] if result.true_clouds else []),
        )

    def add(self, *parts):
        self._parts += parts
        print(*parts, sep="\n\n", end="\n\n", flush=True)
        (self._folder / "results.md").write_text("\n\n".join(self._parts) + "\n", encoding="utf-8")


def over_points(result):
    table = result.over_points()
    table["cell"] = [f"{row.mean:.4f} ± {row.std:.4f} ({row.iqr:.4f})" for row in table.itertuples()]
    rows = table.pivot(index="model", columns="score", values="cell").loc[list(result.entries)]
    rows["r"] = (
        table[table.score.str.endswith("_mae")]
        .groupby("model")
        .coverage_r.agg(lambda both: " / ".join(f"{r:+.2f}" for r in both))
    )
    columns = {f"{score[0]} {score[2:].upper()}": words(score) for score in table.score.unique()}
    return TextTable.of(rows.reset_index(), {"model": words("model")}, columns | {"MAE's r with coverage": words("r")})


def clouds(result, pairs):
    rows = []
    for a, b in pairs:
        both = result.clouds(a, b, every_lead=True)
        apart = both.centroid_km.agg(["mean", "median", "std"]).add_suffix("_km")
        rows.append({"model": a, "against": b, **both.iloc[-1], **apart})
    columns = {
        "model": words("model"),
        "against": words("against"),
        "centroids km, mean": number("mean_km", ".2f"),
        "median": number("median_km", ".2f"),
        "std": number("std_km", ".2f"),
        "at the end": number("centroid_km", ".2f"),
        "spread km (std of the distance from the centroid)": text.both("radial_sd_km", ".2f"),
        "skew east": text.both("skew_east", "+.2f"),
        "skew north": text.both("skew_north", "+.2f"),
    }
    return TextTable.of(pd.DataFrame(rows).dropna(subset="centroid_km"), {}, columns)


def markdown(grid):
    rule = ["---" if left else "---:" for left in grid.flush_left]
    return "\n".join(f"| {' | '.join(row)} |" for row in [grid.headings, rule, *chain(*grid.blocks)])
