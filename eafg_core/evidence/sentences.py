"""One plain sentence, out of clauses that may hold a model's, a server's or a user's own text."""

import re

_END = re.compile(r"(?<!\b[a-z]\.[a-z])(?<!\bvs)(?<!\.\.)[.!?]+(['\")]?)\s+([A-Z](?=[a-z]*\b(?<!\bI)))?")
"""The end of a sentence, but for that of `e.g.`, and the capital of an ordinary word after it."""
_CLOSING = {"(": ")", "[": "]"}


def sentence(*clauses: str) -> str:
    """The clauses joined by semicolons, with one full stop and no brackets within brackets."""
    return "; ".join(filter(None, map(clause, clauses))) + "."


def clause(text: str) -> str:
    """Any number of sentences as part of one."""
    joined = _END.sub(lambda end: f"{end[1]}; {(end[2] or '').lower()}", " ".join(text.split()))
    return _unnested(joined.rstrip(".!?;:, "))


def brief(text: str, most: int = 300) -> str:
    """At most so many characters. The middle goes, since a remedy or a verdict tends to come last."""
    text = " ".join(text.split())
    if len(text) <= most:
        return text
    start, end = text[: 2 * most // 3], text[-(most // 3 - 3) :]
    return f"{start.rpartition(' ')[0] or start} … {end.partition(' ')[2] or end}"


def _unnested(text: str) -> str:
    """Of brackets around brackets only the innermost stay, which keeps a literal whole."""
    letters, opened = list(text), list[tuple[int, bool]]()
    for index, letter in enumerate(text):
        if letter in _CLOSING:
            opened = [*((start, True) for start, _ in opened), (index, False)]
        elif opened and letter == _CLOSING[text[opened[-1][0]]]:
            start, around_others = opened.pop()
            if around_others:
                letters[start], letters[index] = " ", ""
    for start, around_others in opened:
        letters[start] = " " if around_others else letters[start]
    return " ".join("".join(letters).split())
