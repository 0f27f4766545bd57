"""A hospital with the real application, database and analysis, and no other process."""

import re

from fastapi.testclient import TestClient

from ocula_backend.accounts import credentials
from ocula_backend.accounts.hospitals import NewHospital, add_hospital, find_hospital, get_hospital
from ocula_backend.accounts.tables import Purpose, Role
from ocula_backend.accounts.users import NewUser, grant
from ocula_backend.core import jobs
from ocula_backend.workflows.analyse import AnalysisLane
from ocula_web.app import create_app
from ocula_web.sessions import COOKIE

NO_ROP = {"zone": "II", "stage": "0", "plus": "none"}
TYPE_1 = {"zone": "II", "stage": "3", "plus": "plus"}


def multipart(**fields):
    """Files by field, each as bytes or as a name and bytes."""
    return [
        (field, file if isinstance(file, tuple) else (f"{number}.jpg", file))
        for field, files in fields.items()
        for number, file in enumerate(files)
    ]


class Clinic:
    def __init__(self, site, shelf):
        self.site, self.app = site, create_app(site)
        self.lane = AnalysisLane(site, shelf).handlers
        self.add_hospital("North")
        self.api = self.token()

    def add_hospital(self, name, time_zone="UTC"):
        with self.site.db.write() as session:
            find_hospital(session, name) or add_hospital(
                session, new=NewHospital(hospital=name, time_zone=time_zone), actor="test"
            )

    def token(self, *roles, hospital="North"):
        """A system's token, or with roles, a person's."""
        with self.site.db.write() as session:
            user = self._person(session, roles, hospital) if roles else None
            secret = credentials.add_token(
                session, hospital=get_hospital(session, hospital), user=user, actor="test"
            )
        return TestClient(self.app, headers={"Authorization": f"Bearer {secret}"})

    def browser(self, *roles, hospital="North"):
        with self.site.db.write() as session:
            secret = credentials.issue(session, Purpose.SESSION, user=self._person(session, roles, hospital))
        client = TestClient(self.app, cookies={COOKIE: secret}, headers={"Accept": "text/html"})
        client.headers["X-CSRF-Token"] = re.search(r'name="csrf" content="(\w+)"', client.get("/").text)[1]
        return client

    def post(self, *, client=None, headers=None, data=None, **files):
        fields = {"program": "rop", "patient_id": "P-1"} | (data or {})
        return (client or self.api).post(
            "/api/v1/screenings", data=fields, files=multipart(**files), headers=headers
        )

    def work(self):
        while jobs.run_next(self.site, self.lane):
            pass

    def get(self, screening):
        return self.api.get(f"/api/v1/screenings/{screening['id']}").json()

    def screen(self, **arguments):
        response = self.post(**arguments)
        assert response.status_code == 201, response.text
        self.work()
        return (arguments.get("client") or self.api).get(response.headers["Location"]).json()

    def sign(self, screening, client=None, *, findings=NO_ROP, **fields):
        body = {
            "revisions": screening["revisions"],
            "findings": dict.fromkeys(screening["revisions"], findings),
        }
        return (client or self.token("clinician")).post(
            f"/api/v1/screenings/{screening['id']}/reports", json=body | fields
        )

    def move(self, screening, name, eye, client=None):
        ids = [each["id"] for each in screening["photographs"] if each["name"] == name]
        return (client or self.api).post(
            f"/api/v1/screenings/{screening['id']}/eyes", json={"photographs": ids, "eye": eye}
        )

    def _person(self, session, roles, hospital):
        new = NewUser(name=f"A {roles[0]}", email=f"{'-'.join(roles)}@{hospital}.example")
        return grant(
            session,
            new=new,
            hospital=get_hospital(session, hospital),
            roles=list(map(Role, roles)),
            actor="test",
        )
