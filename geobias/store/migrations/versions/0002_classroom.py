"""Rooms for live quizzes, and their seats."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.create_table(
        "rooms",
        sa.Column("id", sa.Integer),
        sa.Column("run_id", sa.Integer, nullable=False),
        sa.Column("code", sa.Text, nullable=False),
        sa.Column("phase", sa.Text, nullable=False),
        sa.Column("position", sa.Integer, nullable=False),
        sa.Column("revealed", sa.Integer, nullable=False),
        sa.Column("rivals", sa.JSON, nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_rooms"),
        sa.ForeignKeyConstraint(["run_id"], ["runs.id"], name="fk_rooms_run_id", ondelete="CASCADE"),
        sa.UniqueConstraint("code", name="uq_rooms_code"),
    )
    op.create_table(
        "seats",
        sa.Column("id", sa.Integer),
        sa.Column("room_id", sa.Integer, nullable=False),
        sa.Column("number", sa.Integer, nullable=False),
        sa.Column("respondent", sa.Text, nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_seats"),
        sa.ForeignKeyConstraint(["room_id"], ["rooms.id"], name="fk_seats_room_id", ondelete="CASCADE"),
        sa.UniqueConstraint("room_id", "number", name="uq_seats_room_id_number"),
        sa.UniqueConstraint("room_id", "respondent", name="uq_seats_room_id_respondent"),
    )
