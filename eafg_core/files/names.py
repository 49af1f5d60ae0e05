"""The names that users give to things."""

import unicodedata

LONGEST_NAME = 64


def canonical(name: str) -> str:
    """The one spelling of a name: lower case, composed accents, and underscores for spaces."""
    return _joined(name).lower()


def checked_name(written: str) -> str:
    """The name with its letter case kept, if it is safe in a literal, a table's cell and a folder's name."""
    name = _joined(written)
    # Many scripts write their vowels as marks, which are no letters to `str.isalnum`.
    spelt = all(character in "_.'-" or unicodedata.category(character)[0] in "LMN" for character in name)
    if not (spelt and 0 < len(name) <= LONGEST_NAME and (name[0].isalnum() or name[0] == "_")):
        raise ValueError(
            f"{written!r:.80} is no name: use up to {LONGEST_NAME} letters, digits, spaces and _ . ' -, "
            "and begin with a letter or a digit"
        )
    return name


def _joined(name: str) -> str:
    return "_".join(unicodedata.normalize("NFKC", name).replace("\N{RIGHT SINGLE QUOTATION MARK}", "'").split())
