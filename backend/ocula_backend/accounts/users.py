"""Accounts: the first one, invitations, resets and roles."""

from collections.abc import Collection
from typing import Annotated

from pydantic import AfterValidator, BaseModel
from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from ocula_backend.accounts import credentials
from ocula_backend.accounts.hospitals import NewHospital, add_hospital, find_hospital
from ocula_backend.accounts.passwords import NewPassword, find_user
from ocula_backend.accounts.tables import Credential, Hospital, Membership, Purpose, Role, User
from ocula_backend.core import audit
from ocula_backend.core.errors import InvalidError, NotFoundError
from ocula_backend.core.text import Line, match_key


def _address(text: str) -> str:
    if not all(text.partition("@")):
        raise ValueError("This is not an e-mail address.")
    return match_key(text)


class NewUser(BaseModel):
    name: Line
    email: Annotated[Line, AfterValidator(_address)]


class Setup(NewPassword, NewUser, NewHospital):
    pass


def get_user(session: Session, email: str) -> User:
    if user := find_user(session, email):
        return user
    raise NotFoundError(f"There is no user {email}.")


def grant(session: Session, *, new: NewUser, hospital: Hospital, roles: Collection[Role], actor: str) -> User:
    """Set a person's roles in one hospital, making the account if they have none."""
    user = find_user(session, new.email) or User(email=new.email)
    user.name = new.name
    session.add(user)
    session.flush()
    session.execute(
        delete(Membership).where(Membership.user_id == user.id, Membership.hospital_id == hospital.id)
    )
    session.add_all(Membership(user_id=user.id, hospital_id=hospital.id, role=role) for role in set(roles))
    session.flush()
    session.expire(user, ["memberships"])
    audit.record(
        session,
        actor=actor,
        action="roles.set",
        subject=user.id,
        hospital_id=hospital.id,
        roles=sorted(roles),
    )
    return user


def invite(session: Session, *, user: User, actor: str) -> str:
    """A one-time secret that sets the password, in place of any earlier one."""
    session.execute(
        delete(Credential).where(Credential.user_id == user.id, Credential.purpose == Purpose.INVITATION)
    )
    audit.record(session, actor=actor, action="user.invited", subject=user.id, hospital_id=None)
    return credentials.issue(session, Purpose.INVITATION, user=user)


def reset(session: Session, *, user: User, actor: str) -> str:
    """End the password, sessions and tokens, and invite again."""
    session.execute(delete(Credential).where(Credential.user_id == user.id))
    user.password_hash, user.disabled, user.locked_until = None, False, None
    audit.record(session, actor=actor, action="user.reset", subject=user.id, hospital_id=None)
    return invite(session, user=user, actor=actor)


def disable(session: Session, *, user: User, actor: str) -> None:
    user.disabled = True
    audit.record(session, actor=actor, action="user.disabled", subject=user.id, hospital_id=None)


def offer_setup(session: Session) -> str | None:
    """A new one-time secret, for as long as there is no operator. Earlier ones stop working."""
    if session.scalar(select(User.id).where(User.operator).limit(1)):
        return None
    session.execute(delete(Credential).where(Credential.purpose == Purpose.SETUP))
    return credentials.issue(session, Purpose.SETUP)


def check_link(session: Session, purpose: Purpose, secret: str, *, lock: bool = False) -> Credential:
    if credential := credentials.find(session, purpose, secret, lock=lock):
        return credential
    raise NotFoundError(
        "This link has been used or has expired. Sign in, or ask Ocula's operator for a new one."
    )


def set_up(session: Session, *, secret: str, setup: Setup, password_hash: str) -> str:
    """Make the first hospital and its account with every role. Returns a session's secret."""
    session.delete(check_link(session, Purpose.SETUP, secret, lock=True))
    hospital = find_hospital(session, setup.hospital) or add_hospital(session, new=setup, actor=setup.email)
    if hospital.time_zone not in ("UTC", setup.time_zone):  # UTC is what a hospital has until someone says
        raise InvalidError(f"{hospital.name} exists, in the time zone {hospital.time_zone}. Give that one.")
    hospital.time_zone = setup.time_zone
    user = grant(session, new=setup, hospital=hospital, roles=list(Role), actor=setup.email)
    user.operator, user.password_hash = True, password_hash
    return credentials.issue(session, Purpose.SESSION, user=user)


def accept_invitation(session: Session, *, secret: str, password_hash: str) -> str:
    """Returns a session's secret."""
    invitation = check_link(session, Purpose.INVITATION, secret, lock=True)
    user = session.get_one(User, invitation.user_id)
    session.delete(invitation)
    user.password_hash = password_hash
    audit.record(session, actor=user.email, action="password.set", subject=user.id, hospital_id=None)
    return credentials.issue(session, Purpose.SESSION, user=user)
