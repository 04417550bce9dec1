"""The short id by which a question is known in questionnaires and exports."""

import re
from base64 import b32encode
from hashlib import sha256

QUESTION_ID = re.compile(r"q[a-z2-7]{10}")


def question_id(key: str) -> str:
    """An id such as "qk3xw7ab2cd" for a `Question.key`, the same in every run and version.

    It is in lower case and begins with a letter, so a spreadsheet takes it for no number, date or formula.
    """
    return "q" + b32encode(sha256(key.encode()).digest())[:10].decode().lower()
