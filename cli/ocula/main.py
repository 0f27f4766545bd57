"""The command tree."""

import typer

from ocula import accounts, modelling, serving

# Locals in a traceback could be patient data.
app = typer.Typer(
    help="Ocula: self-hosted eye screening.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for command in (
    serving.serve,
    serving.worker,
    serving.migrate,
    serving.demo,
    modelling.screen,
    modelling.train,
):
    app.command()(command)
app.add_typer(accounts.hospitals, name="hospitals")
app.add_typer(accounts.users, name="users")
app.add_typer(accounts.tokens, name="tokens")
app.command()(accounts.audit)
