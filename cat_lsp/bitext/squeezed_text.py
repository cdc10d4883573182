"""Compares texts however they are wrapped."""


def squeezed(text: str) -> str:
    """Takes out spaces and block quote marks, so that a sentence can be searched for in the text of a file."""
    return "".join(text.replace(">", "").split())
