"""Lets an option for forcing take all the files that the shell made of a pattern."""

from pathlib import Path

_MERGED = ("--currents", "--wind", "--waves")
_NESTED = ("--behind", "--wind-behind")
JOINER = "\0"  # which no file name holds


def with_expanded_patterns(words: list[str], flags: set[str], takes_files: bool) -> list[str]:
    """Give an option such as --currents all the files that the shell made of its pattern.

    `flags` are the options with no value, and `takes_files` is whether the command has files of its own.
    """
    mended: list[str] = []
    start, has_its_own = 0, False
    while start < len(words) and (word := words[start]) != "--":
        stop = start + (2 if word.startswith("-") and word not in flags and "=" not in word else 1)
        has_its_own |= not word.startswith("-")
        if word in (*_MERGED, *_NESTED) and stop < len(words):
            end = next((k for k in range(stop, len(words)) if words[k].startswith("-")), len(words))
            stop += _count_of_forcing(words[stop:end], has_its_own) if takes_files else end - stop
            files = words[start + 1 : stop]
            values = [JOINER.join(files)] if word in _NESTED else files
            mended += [each for value in values for each in (word, value)]
        else:
            mended += words[start:stop]
        start = stop
    return mended + words[start:]


def _count_of_forcing(files: list[str], has_its_own: bool) -> int:
    """Those up to the last grid. But if that would leave the command no files, they are its own."""
    if not files:
        return 0
    from seadrift.io.storage.finding import is_forcing

    count = next((count for count in range(len(files), 0, -1) if is_forcing(Path(files[count - 1]))), 0)
    return count if has_its_own or count < len(files) else 0
