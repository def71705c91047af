"""Numbers and lists, as people read them."""

import unicodedata


def counted(number: int, noun: str) -> str:
    """Return "1 photo" or "1,200 photos"."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def quoted(names: list[str], most: int = 5) -> str:
    """Return the first few names in quotes, and how many more there are."""
    more = f" and {len(names) - most} more" if len(names) > most else ""
    return ", ".join(f"'{name}'" for name in names[:most]) + more


def percent(share: float) -> str:
    """Never round up to a certainty that was not measured."""
    return f"{min(share, 0.999) if share < 1 else share:.1%}"


def plainly(name: str) -> str:
    """Return a name without what people type in several ways: case, letter width, a full stop."""
    return unicodedata.normalize("NFKC", name).casefold().rstrip(".")
