"""Issue and check the random secrets behind sessions, API tokens and one-time links."""

import hashlib
import secrets
from datetime import timedelta

from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from ocula_backend.accounts.access import Principal
from ocula_backend.accounts.tables import Credential, Hospital, Purpose, Role, User
from ocula_backend.core import audit, clock
from ocula_backend.core.errors import InvalidError, NotFoundError, NotSignedInError

LIFETIMES = {
    Purpose.SETUP: timedelta(days=1),
    Purpose.INVITATION: timedelta(days=3),
    Purpose.SESSION: timedelta(hours=12),
}


def issue(
    session: Session, purpose: Purpose, *, user: User | None = None, hospital_id: str | None = None
) -> str:
    session.execute(delete(Credential).where(Credential.expires_at < clock.now()))
    secret = f"ocula_{secrets.token_urlsafe(32)}"
    expires_at = clock.now() + LIFETIMES[purpose] if purpose in LIFETIMES else None
    session.add(
        Credential(
            digest=_digest(secret), purpose=purpose, user=user, hospital_id=hospital_id, expires_at=expires_at
        )
    )
    return secret


def find(session: Session, purpose: Purpose, secret: str, *, lock: bool = False) -> Credential | None:
    query = select(Credential).where(Credential.digest == _digest(secret), Credential.purpose == purpose)
    found = session.scalars(query.with_for_update(of=Credential) if lock else query).unique().one_or_none()
    if (
        found is None
        or (found.expires_at and found.expires_at <= clock.now())
        or (found.user and found.user.disabled)
    ):
        return None
    return found


def authenticate(session: Session, purpose: Purpose, secret: str) -> Principal:
    if (credential := find(session, purpose, secret)) is None:
        cause = (
            "Send a valid token as Authorization: Bearer TOKEN."
            if purpose is Purpose.API
            else "Please sign in."
        )
        raise NotSignedInError(cause)
    if credential.user:
        return principal_of(credential.user, only=credential.hospital_id)
    # Only a person finalises, so a system's token may do what a photographer may.
    roles = {str(credential.hospital_id): frozenset({Role.PHOTOGRAPHER})}
    return Principal(f"token {credential.id}", "API token", None, roles)


def principal_of(user: User, *, only: str | None = None) -> Principal:
    hospitals = {each.hospital_id for each in user.memberships if only in (None, each.hospital_id)}
    roles = {
        id_: frozenset(Role(each.role) for each in user.memberships if each.hospital_id == id_)
        for id_ in hospitals
    }
    return Principal(user.email, user.name, user.id, roles)


def add_token(session: Session, *, hospital: Hospital, user: User | None, actor: str) -> str:
    if user and hospital.id not in principal_of(user).roles:
        raise InvalidError(f"{user.email} has no role in {hospital.name}.")
    secret = issue(session, Purpose.API, user=user, hospital_id=hospital.id)
    token_id = session.scalars(select(Credential.id).where(Credential.digest == _digest(secret))).one()
    audit.record(session, actor=actor, action="token.added", subject=token_id, hospital_id=hospital.id)
    return secret


def list_tokens(session: Session, *, hospital: Hospital) -> list[Credential]:
    query = select(Credential).where(Credential.purpose == Purpose.API, Credential.hospital_id == hospital.id)
    return list(session.scalars(query.order_by(Credential.created_at)).unique())


def revoke_token(session: Session, *, token_id: str, actor: str) -> None:
    token = session.get(Credential, token_id)
    if token is None or token.purpose != Purpose.API:
        raise NotFoundError(f"There is no token with the id {token_id}.")
    session.delete(token)
    audit.record(
        session, actor=actor, action="token.revoked", subject=token.id, hospital_id=token.hospital_id
    )


def _digest(secret: str) -> str:
    """The secrets have 256 random bits, so a fast hash is enough."""
    return hashlib.sha256(secret.encode()).hexdigest()
