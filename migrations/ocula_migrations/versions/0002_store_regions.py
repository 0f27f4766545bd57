"""Store the region of interest that a person placed."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.add_column("photographs", sa.Column("region", sa.JSON(none_as_null=True), nullable=True))
