"""A run counts the changes to its readings, so that figures kept in memory can tell that they are stale."""

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    op.add_column("runs", sa.Column("readings_changed", sa.Integer, nullable=False, server_default="0"))
