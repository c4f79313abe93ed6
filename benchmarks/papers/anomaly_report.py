"""The anomaly experiment's Markdown tables and figures."""

import re

import numpy as np
import pandas as pd

import seadrift as sd
from seadrift.evaluate.detectors.scores import COUNTS, RATIOS, block_bootstrap
from seadrift.io.output import provenance, staged
from seadrift.plot import detection

RATIO_HEADINGS = ["Accuracy", "Precision", "Recall", "F1", "ROC AUC", "PR AUC"]
MAIN = ["paper", "defaults", "baseline"]


def write_report(results, studies, regions, size, folder):
    record = provenance(studies[0].fixes.sources, **size)
    parts = [limits(results, size)]
    for study in studies:
        examples = study.examples()
        parts += [
            f"## {study.title}",
            f"{len(np.unique(examples.windows.track))} drifters and {len(examples.windows):,} windows of 10 fixes, "
            f"{examples.anomalous.mean():.1%} of them anomalous.",
        ]
        for protocol, runs in results[results.study == study.title].groupby("protocol", sort=False):
            title, main = f"{study.title}, under {protocol}", runs[runs.variant == "paper"]
            f1 = main.pivot(index="seed", columns="model", values="f1")
            difference = (f1["window-cnn"] - f1["window-lstm"]).to_numpy()
            drawn, path = block_bootstrap(difference), folder / (re.sub(r"\W+", "-", title.lower()) + ".png")
            varied = runs[~runs.variant.isin(MAIN)]
            compared = pd.concat([main[main.seed.isin(varied.seed) & main.best_loss.notna()], varied])
            shares = compared[(compared.variant == "paper") | (compared.share != 0.8)] if len(varied) else main
            with staged([path]) as (draft,):
                detection.write(main, shares, drawn, draft, title, record)
            low, high = np.quantile(drawn, [0.025, 0.975])
            parts += [
                f"### Under {protocol}",
                main_table(runs[runs.variant.isin(MAIN)]),
                f"F1 of `window-cnn` minus `window-lstm`: {difference.mean():+.3f}, with a 95% block-bootstrap "
                f"interval of {low:+.3f} to {high:+.3f}.",
                f"![Scores and curves]({path.name})",
            ]
            if len(varied):
                parts += [f"Variants, over the first {varied.seed.nunique()} of the seeds:", variant_table(compared)]
    parts += ["## Anomaly rates", rate_table(studies, regions)]
    with staged([folder / "report.md", folder / "runs.csv"]) as (report, table):
        report.write_text(text := "\n\n".join(parts) + "\n", encoding="utf-8")
        results.drop(columns=["roc", "pr", "losses"]).to_csv(table, index=False)
    return text


def limits(results, size):
    cap = f"**each capped at {size['windows']:,} windows**" if size["windows"] else "each of all the windows"
    return (
        f"Means over {size['seeds']} seeds, against DBSCAN's pseudo-labels; ± is the deviation between seeds. "
        f"Networks train for up to {size['epochs']} epochs, {cap}. "
        f"These {results.seconds.count()} runs took {results.seconds.sum() / 60:.1f} CPU minutes."
    )


def main_table(runs):
    names = {"paper": "`{}`", "defaults": "`{}`, default settings", "baseline": "{}"}
    rows = [
        [names[variant].format(model), *ratios(own), *(f"{own[count].mean():,.0f}" for count in COUNTS)]
        for (variant, model), own in runs.groupby(["variant", "model"], sort=False)
    ]
    return markdown(["Detector", *RATIO_HEADINGS, "Hits", "False alarms", "Misses", "Rejections"], rows)


def variant_table(runs):
    rows = [
        ["none" if variant == "paper" else variant, f"`{model}`", *ratios(own), f"{own.best_loss.mean():.3f}"]
        for (variant, model), own in runs.groupby(["variant", "model"], sort=False)
    ]
    return markdown(["Change", "Detector", *RATIO_HEADINGS, "Validation loss"], rows)


def ratios(runs):
    spread = f" ± {runs.f1.std():.3f}" if len(runs) > 1 else ""
    return [f"{runs[name].mean():.3f}" + spread * (name == "f1") for name in RATIOS]


def rate_table(studies, regions):
    """Each rate comes with its standard error over drifters."""
    rows = []
    for study in studies:
        dbscan, auto = study.screenings.values()
        tables = [
            sd.anomaly_rates(screening, regions, window=window).set_index(["region", "period"])
            for screening, window in ((dbscan, 1), (dbscan, 10), (auto, 1))
        ]
        for key, row in tables[0].iterrows():
            rates = [percent(table.loc[key]) if key in table.index else "" for table in tables]
            rows.append([*key, f"{row.drifters:.0f}", f"{row.judged:,.0f}", *rates])
    headings = ["Region", "Year", "Drifters", "Fixes", "`dbscan`, % of fixes", "% of windows", "`auto`, % of fixes"]
    return markdown(headings, rows)


def percent(row):
    return f"{100 * row.rate:.1f}" + f" ± {100 * row.rate_error:.1f}" * bool(row.drifters > 1)


def markdown(headings, rows):
    return "\n".join("| " + " | ".join(row) + " |" for row in [headings, ["---"] * len(headings), *rows])
