"""Column types that store the same values in SQLite and PostgreSQL."""

import re

import sqlalchemy as sa

_UNSTORABLE = re.compile("[\x00\ud800-\udfff]")


class StorableText(sa.TypeDecorator[str]):
    """Text that stores U+FFFD in place of NUL and lone surrogates, which the databases would refuse."""

    impl = sa.Text
    cache_ok = True

    def process_bind_param(self, value: str | None, dialect: sa.Dialect) -> str | None:
        if not value or (value.isascii() and "\x00" not in value):
            return value
        return _UNSTORABLE.sub("\N{REPLACEMENT CHARACTER}", value)
