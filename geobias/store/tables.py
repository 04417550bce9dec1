"""The tables of runs and answers. docs/database.md describes them; a change here needs a migration."""

from typing import Any

import sqlalchemy as sa

from geobias.store.column_types import StorableText

_HAS_ANGLE = sa.text("angle IS NOT NULL")
metadata = sa.MetaData(
    naming_convention={
        "pk": "pk_%(table_name)s",
        "fk": "fk_%(table_name)s_%(column_0_name)s",
        "uq": "uq_%(table_name)s_%(column_0_N_name)s",
        "ix": "ix_%(table_name)s_%(column_0_name)s",
    }
)


def text_column(name: str) -> sa.Column[str]:
    """A text column that is never NULL: "" stands for no value."""
    return sa.Column(name, StorableText, nullable=False, default="")


def _added_text(name: str) -> sa.Column[str]:
    """A text column that a migration added, and so has its default in the database too."""
    return sa.Column(name, StorableText, nullable=False, default="", server_default="")


def owner_column(name: str, table: str) -> sa.Column[int]:
    """A foreign key to a parent row. Deleting the parent deletes this row."""
    return sa.Column(name, sa.ForeignKey(f"{table}.id", ondelete="CASCADE"), nullable=False)


def _place_columns(slot: str) -> list[sa.Column[Any]]:
    position = [sa.Column(f"{slot}_{axis}", sa.Double) for axis in ("lat", "lon")]
    return [text_column(slot), *position, text_column(f"{slot}_region")]


runs = sa.Table(
    "runs",
    metadata,
    sa.Column("id", sa.Integer, primary_key=True),
    text_column("name"),
    text_column("study"),
    text_column("origin"),
    text_column("created_at"),
    sa.Column("repeats", sa.Integer, nullable=False),
    sa.Column("options", sa.JSON, nullable=False),
    text_column("note"),
    sa.Column("readings_changed", sa.Integer, nullable=False, server_default="0"),
    sqlite_autoincrement=True,  # The number of a deleted run is never given to another.
)

conditions = sa.Table(
    "conditions",
    metadata,
    sa.Column("id", sa.Integer, primary_key=True),
    owner_column("run_id", "runs"),
    text_column("model"),
    text_column("prompt"),
    text_column("settings"),
    text_column("source"),
    _added_text("label"),
    sa.Index(None, "run_id"),
)

questions = sa.Table(
    "questions",
    metadata,
    sa.Column("id", sa.Integer, primary_key=True),
    owner_column("run_id", "runs"),
    text_column("key"),
    text_column("kind"),
    *_place_columns("a"),
    *_place_columns("b"),
    *_place_columns("x"),
    text_column("bias"),
    text_column("role"),
    text_column("pair"),
    _added_text("extra"),
    sa.Index(None, "run_id"),
    sa.Index(None, "key"),
)

answers = sa.Table(
    "answers",
    metadata,
    sa.Column("id", sa.Integer, primary_key=True),
    owner_column("condition_id", "conditions"),
    owner_column("question_id", "questions"),
    sa.Column("repeat", sa.Integer, nullable=False),
    text_column("respondent"),
    text_column("order"),
    text_column("prompt_text"),
    text_column("text"),
    text_column("reading"),
    text_column("outcome"),
    sa.Column("error_km", sa.Double),
    sa.Column("corrected", sa.Boolean, nullable=False, default=False),
    text_column("finish"),
    text_column("error"),
    text_column("model_id"),
    text_column("sent"),
    sa.Column("input_tokens", sa.Integer),
    sa.Column("output_tokens", sa.Integer),
    sa.Column("cost_usd", sa.Double),
    sa.Column("seconds", sa.Double),
    text_column("answered_at"),
    sa.Column("count", sa.Double, nullable=False, server_default="1"),
    _added_text("extra"),
    _added_text("reasoning"),
    sa.Column("angle", sa.Double),
    sa.UniqueConstraint("question_id", "condition_id", "repeat"),
    # Covers `queries.tallies`, so that counting never touches the replies.
    sa.Index(
        "ix_answers_tally",
        "condition_id",
        "question_id",
        "respondent",
        "outcome",
        "order",
        "reading",
        "count",
    ),
    # Few answers have an angle, and looking for them need not read the rest.
    sa.Index("ix_answers_angle", "condition_id", sqlite_where=_HAS_ANGLE, postgresql_where=_HAS_ANGLE),
)

batches = sa.Table(
    "batches",
    metadata,
    sa.Column("id", sa.Integer, primary_key=True),
    owner_column("condition_id", "conditions"),
    text_column("token"),
    text_column("provider_id"),
    text_column("state"),
    sa.Column("requests", sa.JSON, nullable=False),
    text_column("created_at"),
)

tours = sa.Table(
    "tours",
    metadata,
    sa.Column("name", StorableText, primary_key=True),
    sa.Column("questions", sa.JSON, nullable=False),
    text_column("created_at"),
)
