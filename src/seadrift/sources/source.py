"""What every source has, and the ways in which asking one can fail."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from seadrift.errors import SeadriftError

_LONGEST_QUOTE = 200


@dataclass(frozen=True, kw_only=True)
class Source:
    name: str
    service: str
    about: str
    dates: str
    """What it covers, in words."""
    settles: float
    """Seconds after which what it says of a time no longer changes."""
    fresh_for: float
    """Seconds for which an answer that may still change is used again."""


class ServiceError(SeadriftError):
    """A service failed. The same request may succeed later."""


class NotFound(ServiceError):
    """The service has nothing at that address."""


class TooLarge(ServiceError):
    """The service wants smaller requests."""


class BadReply(Exception):
    """A reply that is cut short, or is not what was asked for. Its text completes "the service sent …"."""


def quoted(text: str, secrets: Iterable[str]) -> str:
    """Another party's words, fit for one line of a terminal or a log."""
    for secret in filter(None, secrets):
        text = text.replace(secret, "***")
    return re.sub(r"[\s\x00-\x1f\x7f-\x9f]+", " ", text).strip(" .")[:_LONGEST_QUOTE]
