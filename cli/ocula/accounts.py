"""The operator's commands for hospitals, people and tokens."""

from typing import Annotated

import typer

from ocula.failing import fail

hospitals = typer.Typer(help="Add hospitals.", no_args_is_help=True)
users = typer.Typer(help="Add people, set their roles, reset or disable them.", no_args_is_help=True)
tokens = typer.Typer(help="Add, list and revoke API tokens.", no_args_is_help=True)
HospitalName = Annotated[str, typer.Option("--hospital", metavar="NAME")]
OPERATOR = "command line"


@hospitals.command("add")
def add_hospital(
    name: str, time_zone: Annotated[str, typer.Option(help="Care dates follow it.")] = "UTC"
) -> None:
    """Add a hospital."""
    from ocula.installation import transaction
    from ocula_backend.accounts import hospitals as service
    from ocula_backend.core.errors import parse

    with transaction() as session:
        new = parse(service.NewHospital, {"hospital": name, "time_zone": time_zone})
        service.add_hospital(session, new=new, actor=OPERATOR)
    typer.echo(f"Added {new.hospital}, in the time zone {new.time_zone}.")


@users.command("add")
def add_user(
    email: str,
    hospital: HospitalName,
    name: Annotated[str, typer.Option(help="As it stands on reports.")],
    role: Annotated[
        list[str], typer.Option(help="photographer, clinician, expert or administrator. Repeat for several.")
    ],
) -> None:
    """Set a person's roles in a hospital. For a new person, prints a one-time link."""
    from ocula.installation import transaction
    from ocula_backend.accounts import users as service
    from ocula_backend.accounts.hospitals import get_hospital
    from ocula_backend.accounts.tables import Role
    from ocula_backend.core.errors import parse

    if unknown := [each for each in role if each.casefold() not in list(Role)]:
        fail(f"There is no role {unknown[0]!r}. Choose from: {', '.join(Role)}.")
    with transaction() as session:
        new, roles = (
            parse(service.NewUser, {"email": email, "name": name}),
            [Role(each.casefold()) for each in role],
        )
        user = service.grant(
            session, new=new, hospital=get_hospital(session, hospital), roles=roles, actor=OPERATOR
        )
        secret = (
            None
            if user.password_hash or user.disabled
            else service.invite(session, user=user, actor=OPERATOR)
        )
    typer.echo(_invitation(secret) if secret else f"Set the roles of {user.email} in {hospital}.")


@users.command("remove")
def remove_user(email: str, hospital: HospitalName) -> None:
    """Take away a person's roles in one hospital."""
    from ocula.installation import transaction
    from ocula_backend.accounts.hospitals import get_hospital
    from ocula_backend.accounts.users import NewUser, get_user, grant

    with transaction() as session:
        user = NewUser.model_validate(get_user(session, email), from_attributes=True)
        grant(session, new=user, hospital=get_hospital(session, hospital), roles=[], actor=OPERATOR)
    typer.echo(f"Removed {user.email} from {hospital}.")


@users.command("reset")
def reset_user(email: str) -> None:
    """End a person's password, sessions and tokens, and print a one-time link for a new password."""
    from ocula.installation import transaction
    from ocula_backend.accounts.users import get_user, reset

    with transaction() as session:
        secret = reset(session, user=get_user(session, email), actor=OPERATOR)
    typer.echo(_invitation(secret))


@users.command("disable")
def disable_user(email: str) -> None:
    """Shut a person out at once. `reset` lets them back in."""
    from ocula.installation import transaction
    from ocula_backend.accounts.users import disable, get_user

    with transaction() as session:
        disable(session, user=get_user(session, email), actor=OPERATOR)
    typer.echo(f"Disabled {email}.")


@tokens.command("add")
def add_token(
    hospital: HospitalName,
    user: Annotated[
        str | None, typer.Option(metavar="EMAIL", help="Act as this person, who may then sign.")
    ] = None,
) -> None:
    """Print a new API token. It cannot be shown again."""
    from ocula.installation import transaction
    from ocula_backend.accounts import credentials
    from ocula_backend.accounts.hospitals import get_hospital
    from ocula_backend.accounts.users import get_user

    with transaction() as session:
        holder = get_user(session, user) if user else None
        secret = credentials.add_token(
            session, hospital=get_hospital(session, hospital), user=holder, actor=OPERATOR
        )
    typer.echo(secret)


@tokens.command("list")
def list_tokens(hospital: HospitalName) -> None:
    """Print each token's id, date and holder."""
    from ocula.installation import transaction
    from ocula_backend.accounts import credentials
    from ocula_backend.accounts.hospitals import get_hospital

    with transaction() as session:
        for token in credentials.list_tokens(session, hospital=get_hospital(session, hospital)):
            holder = token.user.email if token.user else "system"
            typer.echo(f"{token.id}  {token.created_at:%Y-%m-%d %H:%M}  {holder}")


@tokens.command("revoke")
def revoke_token(token_id: str) -> None:
    """Revoke the token with an id from `list`."""
    from ocula.installation import transaction
    from ocula_backend.accounts import credentials

    with transaction() as session:
        credentials.revoke_token(session, token_id=token_id, actor=OPERATOR)
    typer.echo("Revoked.")


def audit(
    subject: Annotated[
        str | None, typer.Option(metavar="ID", help="Only this screening, patient or user.")
    ] = None,
    last: Annotated[int, typer.Option(min=1)] = 100,
) -> None:
    """Print the end of the audit trail."""
    from ocula.installation import migrated_site
    from ocula_backend.core.audit import trail

    with migrated_site().db.read() as session:
        for entry in trail(session, subject=subject, last=last):
            typer.echo(
                f"{entry.at:%Y-%m-%dT%H:%M:%SZ}  {entry.actor}  {entry.action}  "
                f"{entry.subject}  {entry.details or ''}"
            )


def _invitation(secret: str) -> str:
    from ocula.installation import served_address

    return f"{served_address()}/invitation/{secret}"
