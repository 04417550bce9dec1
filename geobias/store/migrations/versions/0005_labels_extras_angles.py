"""A condition's label, an import's other columns, a reply's reasoning, and a direction given in degrees."""

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"


def _add_text(table: str, name: str) -> None:
    op.add_column(table, sa.Column(name, sa.Text, nullable=False, server_default=""))


def upgrade() -> None:
    _add_text("conditions", "label")
    _add_text("questions", "extra")
    _add_text("answers", "extra")
    _add_text("answers", "reasoning")
    op.add_column("answers", sa.Column("angle", sa.Double))
    given = sa.text("angle IS NOT NULL")
    op.create_index(
        "ix_answers_angle", "answers", ["condition_id"], sqlite_where=given, postgresql_where=given
    )
