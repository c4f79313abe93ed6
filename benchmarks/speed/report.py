"""Markdown tables, printed as they are measured, and the list of what fell short."""

from contextlib import contextmanager

from .measure import JobFailed

PEER_FLOOR = 2.0
"""How many times as fast as any peer seadrift should be."""


class Report:
    """`only` holds the names to run, or is empty for all. With `small`, each job runs at its smallest size alone."""

    def __init__(self, only=(), small=False):
        self.only, self.small = set(only), small
        self.shortfalls, self.failures = [], []
        self._heading = None

    def wants(self, *names):
        return not self.only or not self.only.isdisjoint(names)

    def sizes(self, sizes):
        return sizes[:1] if self.small else sizes

    def table(self, title, method, *columns):
        """It is printed with its first row."""
        self._heading = f"\n## {title}\n\n{method}\n\n{row(*columns)}\n{rule(columns)}"

    def row(self, *cells):
        if self._heading:
            print(self._heading)
            self._heading = None
        print(row(*cells), flush=True)

    def marked(self, text, good, shortfall):
        """The text of a cell, in bold if it falls short."""
        if not good:
            self.shortfalls.append(shortfall)
        return text if good else f"**{text}**"

    def ratio(self, job, peer, theirs, ours, floor=PEER_FLOOR):
        """Cells for a peer's wall and CPU time over seadrift's."""
        wall, cpu = (figure(a / b) for a, b in zip(theirs[:2], ours[:2], strict=True))
        shortfall = f"{job}: {wall} times as fast as {peer} ({cpu} in CPU time), under the floor of {floor:g}."
        return self.marked(wall, theirs.wall >= floor * ours.wall, shortfall), cpu

    @contextmanager
    def attempt(self, job):
        """One job's failure does not cost the rest of the run."""
        try:
            yield
        except JobFailed as error:
            self.failures.append(f"{job}: {error}")
            self.row(job, "**failed**")

    def close(self):
        for title, lines in ("Short of a floor", self.shortfalls), ("Failed", self.failures):
            print(f"\n## {title}\n\n" + ("\n".join(f"- {line}" for line in lines) or "Nothing."))


def row(*cells):
    return "| " + " | ".join(cells) + " |"


def rule(columns):
    return "|---" * len(columns) + "|"


def figure(value):
    """Three figures from 10 up, and two below."""
    return f"{value:,.0f}" if value >= 99.95 else f"{value:.1f}" if value >= 0.995 else f"{value:#.2g}"


def cells(cost):
    return figure(cost.wall), figure(cost.cpu), f"{cost.megabytes:,.0f}"
