"""The first account, invitations, and signing in and out."""

from fastapi import APIRouter, Request, Response
from fastapi.responses import RedirectResponse

from ocula_backend.accounts import passwords, users
from ocula_backend.accounts.tables import Purpose
from ocula_backend.api.context import ThisSite
from ocula_backend.core.errors import InvalidError, NotSignedInError, parse
from ocula_web.rendering import render
from ocula_web.sessions import COOKIE, Fields, Person, start_session

router = APIRouter()


@router.get("/setup/{secret}")
def setup_page(request: Request, secret: str, site: ThisSite) -> Response:
    with site.db.read() as session:
        users.check_link(session, Purpose.SETUP, secret)
    return render(request, "setup.html")


@router.post("/setup/{secret}")
def set_up(request: Request, secret: str, site: ThisSite, fields: Fields) -> Response:
    try:
        setup = parse(users.Setup, fields)
        password_hash = passwords.hash_password(setup.password)
        with site.db.write() as session:
            return start_session(
                site, users.set_up(session, secret=secret, setup=setup, password_hash=password_hash)
            )
    except InvalidError as error:
        return render(request, "setup.html", error=error, typed=fields)


@router.get("/invitation/{secret}")
def invitation_page(request: Request, secret: str, site: ThisSite) -> Response:
    with site.db.read() as session:
        users.check_link(session, Purpose.INVITATION, secret)
    return render(request, "invitation.html")


@router.post("/invitation/{secret}")
def accept_invitation(request: Request, secret: str, site: ThisSite, fields: Fields) -> Response:
    try:
        password_hash = passwords.hash_password(parse(passwords.NewPassword, fields).password)
    except InvalidError as error:
        return render(request, "invitation.html", error=error)
    with site.db.write() as session:
        return start_session(
            site, users.accept_invitation(session, secret=secret, password_hash=password_hash)
        )


@router.get("/sign-in")
def sign_in_page(request: Request) -> Response:
    return render(request, "sign_in.html")


@router.post("/sign-in")
def sign_in(request: Request, site: ThisSite, fields: Fields, next: str = "/") -> Response:
    try:
        secret = passwords.sign_in(
            site.db, email=fields.get("email", ""), password=fields.get("password", "")
        )
    except NotSignedInError as error:
        return render(request, "sign_in.html", error=error, typed=fields)
    return start_session(site, secret, next)


@router.post("/sign-out")
def sign_out(request: Request, site: ThisSite, person: Person) -> Response:
    with site.db.write() as session:
        passwords.sign_out(session, secret=request.cookies[COOKIE])
    response = RedirectResponse("/sign-in", 303)
    response.delete_cookie(COOKIE)
    return response
