"""Runs with their conditions, questions, answers and batches; tours."""

from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None


def _texts(*names: str) -> list[sa.Column[str]]:
    return [sa.Column(name, sa.Text, nullable=False) for name in names]


def _id(table: str) -> list[Any]:
    return [sa.Column("id", sa.Integer), sa.PrimaryKeyConstraint("id", name=f"pk_{table}")]


def _owner(table: str, name: str, owner: str) -> sa.Column[int]:
    key = sa.ForeignKey(f"{owner}.id", name=f"fk_{table}_{name}", ondelete="CASCADE")
    return sa.Column(name, sa.Integer, key, nullable=False)


def _place(slot: str) -> list[Any]:
    position = [sa.Column(f"{slot}_{axis}", sa.Double) for axis in ("lat", "lon")]
    return [*_texts(slot), *position, *_texts(f"{slot}_region")]


def upgrade() -> None:
    op.create_table(
        "runs",
        *_id("runs"),
        *_texts("name", "study", "origin", "created_at"),
        sa.Column("repeats", sa.Integer, nullable=False),
        sa.Column("options", sa.JSON, nullable=False),
        *_texts("note"),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "conditions",
        *_id("conditions"),
        _owner("conditions", "run_id", "runs"),
        *_texts("model", "prompt", "settings", "source"),
    )
    op.create_index("ix_conditions_run_id", "conditions", ["run_id"])
    op.create_table(
        "questions",
        *_id("questions"),
        _owner("questions", "run_id", "runs"),
        *_texts("key", "kind"),
        *_place("a"),
        *_place("b"),
        *_place("x"),
        *_texts("bias", "role", "pair"),
    )
    op.create_index("ix_questions_run_id", "questions", ["run_id"])
    op.create_index("ix_questions_key", "questions", ["key"])
    op.create_table(
        "answers",
        *_id("answers"),
        _owner("answers", "condition_id", "conditions"),
        _owner("answers", "question_id", "questions"),
        sa.Column("repeat", sa.Integer, nullable=False),
        *_texts("respondent", "order", "prompt_text", "text", "reading", "outcome"),
        sa.Column("error_km", sa.Double),
        sa.Column("corrected", sa.Boolean, nullable=False),
        *_texts("finish", "error", "model_id", "sent"),
        sa.Column("input_tokens", sa.Integer),
        sa.Column("output_tokens", sa.Integer),
        sa.Column("cost_usd", sa.Double),
        sa.Column("seconds", sa.Double),
        *_texts("answered_at"),
        sa.UniqueConstraint(
            "question_id", "condition_id", "repeat", name="uq_answers_question_id_condition_id_repeat"
        ),
    )
    tallied = ["condition_id", "question_id", "respondent", "outcome", "order", "reading"]
    op.create_index("ix_answers_tally", "answers", tallied)
    op.create_table(
        "batches",
        *_id("batches"),
        _owner("batches", "condition_id", "conditions"),
        *_texts("token", "provider_id", "state"),
        sa.Column("requests", sa.JSON, nullable=False),
        *_texts("created_at"),
    )
    op.create_table(
        "tours",
        *_texts("name"),
        sa.PrimaryKeyConstraint("name", name="pk_tours"),
        sa.Column("questions", sa.JSON, nullable=False),
        *_texts("created_at"),
    )
