"""Keeping text from users and models as text where Streamlit would read Markdown."""

import html
import re

import streamlit as st

_PUNCTUATION = re.compile(r"[!-/:-@\[-`{-~]")
# Streamlit finds links, emoji codes and arrows after it has undone the escapes. A word joiner, which is
# invisible, breaks those up.
_STILL_SPECIAL = re.compile(r"(?<=:)(?=[\w/+-]+[:/]|//)|(?<=www)(?=\.)|(?=@\w+[-\w]*\.)|(?<=[-<>~])(?=[->=])")
_FOR_THE_TERMINAL = re.compile(r" \((--[a-z][a-z-]*|-[a-z]|`geobias [^()]*)\)")


def plain(text: object) -> str:
    """Text that shows as it is in any label, caption, heading or message."""
    joined = _STILL_SPECIAL.sub("\N{WORD JOINER}", " ".join(str(text).split()))
    return _PUNCTUATION.sub(r"\\\g<0>", joined)


def message(text: object) -> str:
    """An error or warning, as `plain` text without its hints for the command line, such as "(--max-cost)"."""
    return plain(_FOR_THE_TERMINAL.sub("", str(text)))


def styled(text: str, style: str, tag: str = "p") -> None:
    """Plain text in one of the classes of style.css."""
    st.html(f'<{tag} class="gb-{style}">{html.escape(text)}</{tag}>')
