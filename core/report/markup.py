"""HTML in which a plain string is always text."""

from collections.abc import Iterable
from html import escape

from ..vec import Array


class Html(str):
    """Markup, which is not escaped again."""

    __slots__ = ()


def tag(name: str, *children: object, **attributes: object) -> Html:
    """`name` may end in .classes. Children may be nested in lists; None is left out."""
    name, *classes = name.split(".")
    attributes = {"class": " ".join(classes) or None} | attributes
    written = "".join(
        f' {key.replace("_", "-")}="{escape(str(value))}"' for key, value in attributes.items() if value is not None
    )
    return Html(f"<{name}{written}>{_joined(children)}</{name}>")


def css(colour: Array) -> str:
    return "#" + bytes((255 * colour).round().astype(int).tolist()).hex()


def _joined(children: Iterable[object]) -> str:
    return "".join(
        child if isinstance(child, Html) else _joined(child) if isinstance(child, list) else escape(str(child))
        for child in children
        if child is not None
    )
