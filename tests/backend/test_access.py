import pytest
from fastapi.testclient import TestClient
from sqlalchemy import select

from ocula_backend.accounts import credentials, passwords, users
from ocula_backend.accounts.hospitals import get_hospital
from ocula_backend.core.audit import trail
from ocula_backend.core.database import Table
from ocula_backend.patients.tables import Patient
from tests.support.clinic import multipart
from tests.support.pictures import blank

PASSWORD = "a long enough password"
SETUP = {
    "hospital": "South",
    "time_zone": "Asia/Kolkata",
    "name": "First",
    "email": "First@South.example",
    "password": PASSWORD,
}


@pytest.fixture
def visitor(clinic):
    return TestClient(clinic.app, headers={"Accept": "text/html"})


@pytest.fixture
def link(clinic):
    with clinic.site.db.write() as session:
        return f"/setup/{users.offer_setup(session)}"


def sign_in(client, password=PASSWORD, **options):
    return client.post("/sign-in", data={"email": " first@south.EXAMPLE", "password": password}, **options)


def test_the_setup_link_works_once_and_gives_every_role(clinic, visitor, link):
    assert visitor.post("/setup/guess", data=SETUP).status_code == 404
    assert visitor.post(link, data=SETUP | {"password": "short"}).status_code == 422
    assert visitor.post(link, data=SETUP).url.path == "/"
    assert visitor.post(link, data=SETUP).status_code == 404
    with clinic.site.db.write() as session:
        user = users.get_user(session, SETUP["email"])
        assert (user.operator, len(user.memberships), users.offer_setup(session)) == (True, 4, None)


def test_no_secret_is_stored_as_it_is(clinic, visitor, link):
    visitor.post(link, data=SETUP)
    with clinic.site.db.read() as session:
        everything = str([session.execute(select(table)).all() for table in Table.metadata.sorted_tables])
    assert "$argon2id$" in everything
    for secret in (
        PASSWORD,
        visitor.cookies["ocula_session"],
        clinic.api.headers["Authorization"].split()[1],
    ):
        assert secret not in everything


def test_wrong_passwords_pause_an_account_and_sessions_expire(advance, visitor, link):
    visitor.post(link, data=SETUP)
    assert {sign_in(visitor, "wrong").status_code for _ in range(passwords.TRIES)} == {401}
    assert sign_in(visitor).status_code == 401
    advance(minutes=6)
    assert sign_in(visitor, params={"next": "//elsewhere"}, follow_redirects=False).headers["Location"] == "/"
    advance(hours=13)
    assert visitor.get("/patients").url.path == "/sign-in"


def test_signing_out_resetting_disabling_and_revoking_end_access(clinic, visitor):
    leaving, reset, disabled = (clinic.browser(role) for role in ("photographer", "clinician", "expert"))
    cookie = dict(leaving.cookies)
    leaving.post("/sign-out")
    leaving.cookies = cookie
    with clinic.site.db.write() as session:
        invitation = users.reset(
            session, user=users.get_user(session, "clinician@north.example"), actor="test"
        )
        users.disable(session, user=users.get_user(session, "expert@north.example"), actor="test")
        (token,) = credentials.list_tokens(session, hospital=get_hospital(session, "north"))
        credentials.revoke_token(session, token_id=token.id, actor="test")
    assert [client.get("/").url.path for client in (leaving, reset, disabled)] == ["/sign-in"] * 3
    assert clinic.api.get("/api/v1/screenings").status_code == 401
    assert [
        visitor.post(f"/invitation/{invitation}", data={"password": PASSWORD}).status_code for _ in range(2)
    ] == [200, 404]


def test_a_form_needs_its_token_and_our_origin(clinic, visitor):
    client, patient = clinic.browser("clinician"), {"patient_id": "1"}
    token = client.headers.pop("X-CSRF-Token")
    assert client.post("/patients", data=patient).status_code == 403
    assert client.post("/screenings", data=patient, files=multipart(right=[blank()])).status_code == 403
    assert (
        client.post(
            "/patients", data=patient | {"csrf": token}, headers={"Origin": "https://other.example"}
        ).status_code
        == 403
    )
    assert sign_in(visitor, headers={"Origin": "null"}).status_code == 403
    assert client.post("/patients", data=patient | {"csrf": token}).status_code == 200
    assert client.get("/api/v1/screenings").status_code == 401  # a cookie is no token


def test_every_route_that_names_a_record_hides_it_from_other_hospitals_and_strangers(clinic, visitor):
    screening = clinic.screen(right=[blank()], data={"patient_name": "Asha Rao"})
    with clinic.site.db.read() as session:
        patient_id = session.scalars(select(Patient.id)).one()
    photograph = screening["photographs"][0]["id"]
    record = f"/screenings/{screening['id']}"
    clinic.add_hospital("South")
    page, script = (make("clinician", "expert", hospital="South") for make in (clinic.browser, clinic.token))
    requests = [
        *[
            (page, "GET", path, {})
            for path in (record, f"/patients/{patient_id}", f"/photographs/{photograph}/preview")
        ],
        (page, "POST", f"{record}/eyes", {"data": {"photograph": photograph, "side": "left"}}),
        *[
            (page, "POST", f"{record}/{action}", {"data": {"patient_id": "1"}})
            for action in ("patient", "reports", "proposal")
        ],
        (page, "POST", f"{record}/capture-time", {"data": {"captured_at": "2026-01-01T10:00"}}),
        (page, "POST", f"{record}/photographs", {"json": {"files": []}}),
        (page, "POST", f"/patients/{patient_id}/correction", {"data": {"patient_id": "1", "reason": "x"}}),
        (page, "POST", f"/patients/{patient_id}/merge", {"data": {"into": "1", "merge_reason": "x"}}),
        (script, "POST", f"/api/v1{record}/capture-time", {"json": {"captured_at": "2026-01-01T10:00"}}),
        (script, "POST", f"/api/v1{record}/photographs", {"files": multipart(right=[blank()])}),
        *[
            (script, "GET", f"/api/v1{path}", {})
            for path in (record, f"{record}?wait=5", f"/photographs/{photograph}/original")
        ],
        (script, "POST", f"/api/v1{record}/eyes", {"json": {"photographs": [photograph], "eye": "left"}}),
        (script, "POST", f"/api/v1{record}/region", {"json": {"photograph": photograph, "region": None}}),
        (page, "POST", f"{record}/region", {"data": {"photograph": photograph, "automatic": "yes"}}),
        (script, "POST", f"/api/v1{record}/patient", {"json": {"patient_id": "1"}}),
        (script, "POST", f"/api/v1{record}/reports", {"json": {"revisions": {}, "findings": {}}}),
    ]
    for client, method, path, body in requests:
        assert client.request(method, path, **body).status_code == 404, path
        assert visitor.request(method, path, **body, headers={"Accept": "*/*"}).status_code == 401, path
    assert ["Asha" in page.get(path).text for path in ("/", "/experts", "/patients")] == [False] * 3
    assert script.get("/api/v1/screenings", params={"patient_id": "P-1"}).json()["items"] == []
    assert (
        clinic.screen(client=script, right=[blank()], data={"patient_name": "Another"})["status"]
        == "preliminary"
    )


def test_what_each_role_may_do(clinic):
    outcomes = {}
    for role in ("photographer", "clinician", "expert", "administrator", None):
        client, screening = clinic.token(*filter(None, [role])), clinic.screen(right=[blank()])
        actions = (
            client.get(f"/api/v1/screenings/{screening['id']}"),
            clinic.post(client=client, right=[blank()]),
            clinic.sign(screening, client),
        )
        outcomes[role] = [response.status_code for response in actions]
    assert outcomes == {
        "photographer": [200, 201, 403],
        "clinician": [200, 201, 201],
        "expert": [200, 403, 201],
        "administrator": [404, 403, 404],
        None: [200, 201, 403],
    }
    assert clinic.browser("clinician").get("/experts").status_code == 403


def test_the_audit_trail_says_who_did_what(clinic):
    screening = clinic.screen(right=[blank()])
    clinic.sign(screening)
    with clinic.site.db.read() as session:
        entries = [
            (entry.actor.split()[0], entry.action)
            for entry in trail(session, subject=screening["id"], last=9)
        ]
    assert entries == [
        ("token", "screening.received"),
        ("token", "screening.viewed"),
        ("token", "screening.viewed"),
        ("clinician@north.example", "report.signed"),
    ]


def test_users_text_stays_text(clinic):
    markup = "<img src=x onerror=1>'%_\0"
    screening = clinic.screen(
        right=[("<i>.jpg", blank())], data={"patient_id": markup, "patient_name": markup}
    )
    client = clinic.browser("clinician")
    for page in (
        client.get("/"),
        client.get("/patients", params={"q": markup}),
        client.get(f"/screenings/{screening['id']}"),
    ):
        assert ("&lt;img src=x" in page.text, "<img src=x" in page.text, "<i>.jpg" in page.text) == (
            True,
            False,
            False,
        )
    assert "No patient matches" in client.get("/patients", params={"q": "i%g"}).text
