"""Alembic runs this, on the connection that `configure` was given."""

from alembic import context

from ocula_migrations.schema import METADATA, render_type

context.configure(
    connection=context.config.attributes["connection"],
    target_metadata=METADATA,
    render_as_batch=True,
    render_item=render_type,
)
with context.begin_transaction():
    context.run_migrations()
