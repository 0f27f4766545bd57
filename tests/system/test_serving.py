import re
import stat

import httpx2
import psutil

from tests.support.clinic import NO_ROP, multipart
from tests.support.pictures import DATA, blank, real
from tests.support.processes import Installation, eventually, free_port, redis_server


def send(api, **files):
    response = api.post(
        "/api/v1/screenings", data={"program": "rop", "patient_id": "SECRET-1"}, files=multipart(**files)
    )
    assert response.status_code == 201
    return response.headers["Location"]


def finished(api, address):
    return api.get(address, params={"wait": 60}).json()


def test_the_embedded_worker_is_restarted_and_ends_with_its_parent(installation):
    api = installation.api()
    with installation.serve() as server:
        (worker,) = psutil.Process(server.pid).children()
        worker.kill()
        assert finished(api, send(api, right=[("SECRET.jpg", blank())]))["cases"][0]["status"] == "ungradable"
        api.get("/api/v1/screenings", params={"patient_id": "SECRET-1"})
        (worker,) = psutil.Process(server.pid).children()
        server.kill()
        eventually(lambda: not worker.is_running() or worker.status() == psutil.STATUS_ZOMBIE)
    assert "SECRET" not in installation.output
    assert stat.S_IMODE((installation.folder / "data").stat().st_mode) == 0o700


def test_a_whole_screening_on_postgresql_redis_and_celery(tmp_path, postgres_url, exported):
    port = free_port()
    cluster = Installation(
        tmp_path, OCULA_DATABASE_URL=postgres_url, OCULA_BROKER_URL=f"redis://127.0.0.1:{port}/0"
    )
    cluster.environment["OCULA_LEASE_SECONDS"] = (
        "3000"  # no sweep comes round in time, so only Celery can deliver
    )
    cluster.run("migrate")
    api = cluster.api()
    cluster.run(
        "users", "add", "c@north.example", "--name", "C", "--hospital", "North", "--role", "clinician"
    )
    token = cluster.run("tokens", "add", "--hospital", "North", "--user", "c@north.example").stdout.strip()
    photographs = (
        [path.read_bytes() for path in real("infant-fundus", label="rop")[:3]] if DATA.is_dir() else [blank()]
    )
    with cluster.serve(until="healthz") as server:
        while_redis_was_down = send(api, right=[blank()])
        assert (api.get("/readyz").status_code, psutil.Process(server.pid).children()) == (503, [])
        with redis_server(port), cluster.start("worker"):
            assert finished(api, while_redis_was_down)["status"] == "preliminary"
            eventually(lambda: api.get("/readyz").is_success)
            address = send(api, left=photographs)
            screening = finished(api, address)
            assert [case["finding"] for case in screening["cases"]] == ["rop" if DATA.is_dir() else None], (
                cluster.output
            )
            signature = {"revisions": screening["revisions"], "findings": {"left": NO_ROP}}
            signed = api.post(
                f"{address}/reports", json=signature, headers={"Authorization": f"Bearer {token}"}
            )
            assert signed.json()["status"] == "final"


def test_the_demo_fills_a_worklist_apart_from_the_real_data(installation):
    installation.environment["OCULA_DATABASE_URL"] = f"sqlite:///{installation.folder}/real.sqlite3"
    with installation.serve("demo"), httpx2.Client(base_url=installation.address, trust_env=False) as client:
        email, password = re.search(r"E-mail: +(\S+)\s+Password: (\S+)", installation.output).groups()
        client.post("/sign-in", data={"email": email, "password": password})
        page = eventually(lambda: "Analysing" not in (text := client.get("/").text) and text)
    assert all(words in page for words in ("5 waiting", "No ROP seen", "Needs a side", "Ungradable", "Demo:"))
    assert not (installation.folder / "real.sqlite3").exists()
