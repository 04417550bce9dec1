"""A row of `answers` can stand for several like answers."""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    op.add_column("answers", sa.Column("count", sa.Double, nullable=False, server_default="1"))
    op.drop_index("ix_answers_tally", "answers")
    covered = ["condition_id", "question_id", "respondent", "outcome", "order", "reading", "count"]
    op.create_index("ix_answers_tally", "answers", covered)
