"""Keep a file's frames, capture times, and changes to patients."""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    op.create_table(
        "patient_changes",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("patient_id", sa.String(length=32), nullable=False),
        sa.Column("made_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("made_by", sa.String(), nullable=False),
        sa.Column("action", sa.String(), nullable=False),
        sa.Column("before", sa.JSON(), nullable=False),
        sa.Column("reason", sa.String(), nullable=False),
        sa.ForeignKeyConstraint(["patient_id"], ["patients.id"], name="fk_patient_changes_patient_id"),
        sa.PrimaryKeyConstraint("id", name="pk_patient_changes"),
    )
    op.create_index("ix_patient_changes_patient_id", "patient_changes", ["patient_id"])
    op.add_column("patients", sa.Column("merged_into_id", sa.String(), nullable=True))
    op.create_index("ix_patients_hospital_id_birth_date", "patients", ["hospital_id", "birth_date"])
    op.create_index("ix_patients_hospital_id_name_key", "patients", ["hospital_id", "name_key"])
    op.create_index("ix_patients_merged_into_id", "patients", ["merged_into_id"])
    op.add_column("photographs", sa.Column("frame", sa.Integer(), nullable=True))
    op.add_column("photographs", sa.Column("file_id", sa.String(), nullable=True))
    op.add_column("photographs", sa.Column("captured_at", sa.DateTime(timezone=True), nullable=True))
    op.add_column("photographs", sa.Column("names", sa.JSON(none_as_null=True), nullable=True))
    op.add_column("screenings", sa.Column("captured_by", sa.String(), nullable=True))
