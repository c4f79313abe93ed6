"""How much a server takes on, and how it refuses the rest."""

from dataclasses import dataclass
from http import HTTPStatus

from seadrift.errors import SeadriftError


class Refusal(SeadriftError):
    """Bad input with a status of its own. Any other `SeadriftError` is 422."""

    def __init__(self, status: HTTPStatus, sentence: str) -> None:
        super().__init__(sentence)
        self.status = status


@dataclass(frozen=True)
class Limits:
    upload_bytes: int = 500_000_000
    unpacked_bytes: int = 2_000_000_000
    """Of one upload, out of its archive or its own compression."""
    stored_bytes: int = 4_000_000_000
    datasets: int = 100
    fixes: int = 5_000_000
    """In all the uploads together."""
    request_bytes: int = 250_000
    particles: int = 500_000
    particle_steps: int = 2_000_000_000
    times: int = 5_000
    """At which a result has positions."""
    particle_rows: int = 10_000_000
    forecast_rows: int = 2_000_000
    current_values: int = 20_000_000
    running_jobs: int = 3
    queued_jobs: int = 64
    kept_jobs: int = 100
    kept_bytes: int = 1_000_000_000


def within(count: float, most: int, what: str, remedy: str) -> None:
    if count > most:
        raise Refusal(
            HTTPStatus.REQUEST_ENTITY_TOO_LARGE,
            f"That makes {count:,.0f} {what}, over this server's limit of {most:,}; {remedy}, or use the command line.",
        )
