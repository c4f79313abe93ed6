"""Small pieces of what seadrift prints."""


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def printable(text: str, longest: int | None = None) -> str:
    """A user's text on one line, free of the control codes that terminals obey and XML forbids."""
    if not text.isprintable():
        text = "".join(char if char.isprintable() else " " if char.isspace() else "\ufffd" for char in text)
    if longest and len(text) > longest:  # serial numbers differ at the end, so the middle goes
        return f"{text[: longest // 2]}…{text[-((longest - 1) // 2) :]}"
    return text
