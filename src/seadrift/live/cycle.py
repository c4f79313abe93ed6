"""`Cycle`: the clock, the store, the log and the troubles of one round of work."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from seadrift.evaluate.tracks.replay import reason
from seadrift.live.store import Store
from seadrift.times import moment
from seadrift.wording import printable

if TYPE_CHECKING:
    from seadrift.live.config import Config


@dataclass(frozen=True)
class Cycle:
    config: "Config"
    store: Store
    now: float
    """Seconds since 1970, on the real clock or a replay's."""
    replayed: bool = False

    @property
    def drafts(self) -> Path:
        """A folder for unfinished files, which each cycle empties."""
        return self.config.output / ".drafts"

    def due(self, work: str, every: float) -> bool:
        """Whether it has yet to be done in this period of the UTC clock."""
        return (last := self.store.mark(work)) is None or last // every != self.now // every

    def say(self, topic: str, text: str) -> None:
        self.store.run("INSERT INTO log (line) VALUES (?)", (f"{moment(self.now)} {topic:8} {printable(text)}",))

    def trouble(self, subject: str, text: str) -> None:
        """Logged when it begins, and shown in the status until it is `cleared`."""
        if not self.store.run("UPDATE troubles SET text = ? WHERE subject = ?", (printable(text), subject)).rowcount:
            self.store.run("INSERT INTO troubles VALUES (?, ?, ?)", (subject, self.now, printable(text)))
            self.say("trouble", f"{subject}: {text}")

    def cleared(self, subject: str) -> None:
        if self.store.run("DELETE FROM troubles WHERE subject = ?", (subject,)).rowcount:
            self.say("mended", f"{subject}: The trouble is over.")

    def troubled(self, subject: str) -> bool:
        return bool(self.store.value("SELECT 1 FROM troubles WHERE subject = ?", subject))

    @contextmanager
    def attempt(self, subject: str) -> Iterator[None]:
        """A step whose failure leaves nothing in the store but a trouble, and stops no other step."""
        try:
            with self.store.whole():
                yield
        except sqlite3.Error:
            raise
        except Exception as error:  # readers and other people's models may raise anything
            self.trouble(subject, reason(error))
        else:
            self.cleared(subject)
