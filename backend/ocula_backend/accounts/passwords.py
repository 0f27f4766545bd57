"""Passwords, and signing in and out with them."""

import secrets
import threading
from datetime import timedelta
from functools import cache

from argon2 import PasswordHasher
from argon2.exceptions import VerificationError
from pydantic import BaseModel, Field
from sqlalchemy import select
from sqlalchemy.orm import Session

from ocula_backend.accounts import credentials
from ocula_backend.accounts.tables import Purpose, User
from ocula_backend.core import audit, clock
from ocula_backend.core.database import Database
from ocula_backend.core.errors import NotSignedInError
from ocula_backend.core.text import match_key

TRIES = 10
PAUSE_MINUTES = 5
_hasher = PasswordHasher()
_one_hash = threading.Lock()  # each takes 64 MiB


class NewPassword(BaseModel):
    password: str = Field(min_length=12, max_length=200)


def hash_password(password: str) -> str:
    with _one_hash:
        return _hasher.hash(password)


def find_user(session: Session, email: str, *, lock: bool = False) -> User | None:
    query = select(User).where(User.email == match_key(email))
    return session.scalars(query.with_for_update(of=User) if lock else query).unique().one_or_none()


def sign_in(db: Database, *, email: str, password: str) -> str:
    """The new session's secret. An unknown address and a wrong password look alike, and take as long."""
    with db.read() as session:
        user = find_user(session, email)
        stored = user.password_hash if user else None
    matches = _matches(stored or _decoy(), password)
    with db.write() as session:
        if user := find_user(session, email, lock=True):
            paused = user.locked_until is not None and user.locked_until > clock.now()
            accepted = matches and user.password_hash == stored and not paused and not user.disabled
            action = "signed-in" if accepted else "sign-in.refused"
            audit.record(session, actor=user.email, action=action, subject=user.id, hospital_id=None)
            if accepted:
                user.failed_sign_ins = 0
                return credentials.issue(session, Purpose.SESSION, user=user)
            user.failed_sign_ins += not paused
            if user.failed_sign_ins >= TRIES:
                user.failed_sign_ins, user.locked_until = 0, clock.now() + timedelta(minutes=PAUSE_MINUTES)
    raise NotSignedInError(
        f"The e-mail address or password is wrong. "
        f"After {TRIES} wrong tries, an account pauses for {PAUSE_MINUTES} minutes."
    )


def sign_out(session: Session, *, secret: str) -> None:
    if credential := credentials.find(session, Purpose.SESSION, secret):
        session.delete(credential)


def _matches(stored: str, password: str) -> bool:
    try:
        with _one_hash:
            return _hasher.verify(stored, password)
    except VerificationError:
        return False


@cache
def _decoy() -> str:
    return hash_password(secrets.token_hex())
