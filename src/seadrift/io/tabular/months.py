"""The names of the months, in the languages that spreadsheets in western Europe and the Americas write them."""

from functools import cache

_NAMES = (
    "january januar januari janvier janner enero janeiro gennaio",
    "february februar februari fevrier febrero fevereiro febbraio",
    "march marz maerz mrz mars marts marzo marco maart mrt",
    "april avril abril aprile",
    "may mai mayo maio maggio mei maj",
    "june juni juin junio junho giugno",
    "july juli juillet julio julho luglio",
    "august augustus augusti aout agosto",
    "september septembre septiembre setembro settembre",
    "october oktober octobre octubre outubro ottobre",
    "november novembre noviembre novembro",
    "december dezember desember decembre diciembre dezembro dicembre",
)
_SHORTEST = 3


@cache
def month_of(word: str) -> int | None:
    """From 1 to 12, if a word in lower case, without accents, begins the names of one month only."""
    found = [k for k, names in enumerate(_NAMES, 1) if any(name.startswith(word) for name in names.split())]
    return found[0] if len(found) == 1 and len(word) >= _SHORTEST else None
