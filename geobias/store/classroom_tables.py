"""The tables of live quizzes. The votes themselves are rows of `answers`. A change needs a migration."""

import sqlalchemy as sa

from geobias.store.tables import metadata, owner_column, text_column

rooms = sa.Table(
    "rooms",
    metadata,
    sa.Column("id", sa.Integer, primary_key=True),
    owner_column("run_id", "runs"),
    text_column("code"),
    text_column("phase"),
    sa.Column("position", sa.Integer, nullable=False),
    sa.Column("revealed", sa.Integer, nullable=False),
    sa.Column("rivals", sa.JSON, nullable=False),
    sa.UniqueConstraint("code"),
)

seats = sa.Table(
    "seats",
    metadata,
    sa.Column("id", sa.Integer, primary_key=True),
    owner_column("room_id", "rooms"),
    sa.Column("number", sa.Integer, nullable=False),
    text_column("respondent"),
    sa.UniqueConstraint("room_id", "number"),
    sa.UniqueConstraint("room_id", "respondent"),
)
