"""Real programs on loopback: Ocula's own commands, PostgreSQL and Redis."""

import os
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import httpx2
import pytest


def require(program, path=None):
    if found := shutil.which(program) or (path and shutil.which(program, path=path)):
        return found
    stop = pytest.fail if os.environ.get("OCULA_TEST_REQUIRE_PROGRAMS") else pytest.skip
    return stop(f"{program} is not installed")


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def eventually(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline:
        with suppress(httpx2.TransportError, ConnectionError):
            if result := condition():
                return result
        time.sleep(0.1)
    raise TimeoutError(f"still false after {seconds} s")


@contextmanager
def running(command, **options):
    with subprocess.Popen(command, **options) as process:
        try:
            yield process
        finally:
            process.terminate()
            try:
                process.wait(20)
            except subprocess.TimeoutExpired:
                process.kill()


class Installation:
    """Runs the `ocula` command on one data folder."""

    def __init__(self, folder, **settings):
        self.folder, self.port = folder, free_port()
        self.address = f"http://127.0.0.1:{self.port}"
        # Inherited, these would point the commands at someone's real data.
        elsewhere = dict.fromkeys(("OCULA_DATABASE_URL", "OCULA_BROKER_URL", "OCULA_STORAGE_URL"), "")
        self.environment = os.environ | elsewhere | {"OCULA_DATA_DIR": str(folder / "data")} | settings

    def run(self, *arguments, check=True):
        command = [sys.executable, "-m", "ocula", *map(str, arguments)]
        done = subprocess.run(command, env=self.environment, capture_output=True, text=True, timeout=600)
        assert done.returncode == 0 or not check, done.stderr
        return done

    @contextmanager
    def start(self, *arguments):
        command = [sys.executable, "-m", "ocula", *arguments]
        with (
            (self.folder / "output").open("a") as output,
            running(command, env=self.environment, stdout=output, stderr=output) as process,
        ):
            yield process

    @contextmanager
    def serve(self, command="serve", *, until="readyz"):
        with self.start(command, "--port", str(self.port)) as process:

            def answers():
                assert process.poll() is None, self.output
                return httpx2.get(f"{self.address}/{until}", trust_env=False).is_success

            eventually(answers)
            yield process

    def api(self):
        self.run("hospitals", "add", "North")
        (token,) = self.run("tokens", "add", "--hospital", "North").stdout.splitlines()
        headers = {"Authorization": f"Bearer {token}"}
        return httpx2.Client(base_url=self.address, headers=headers, timeout=90, trust_env=False)

    @property
    def output(self):
        return (self.folder / "output").read_text()


@contextmanager
def postgres_server():
    debian = os.pathsep.join(map(str, Path("/usr/lib/postgresql").glob("*/bin")))
    programs = Path(require("initdb", debian)).resolve().parent
    user, port = "postgres" if os.geteuid() == 0 else None, free_port()  # PostgreSQL refuses to run as root
    with tempfile.TemporaryDirectory() as folder:
        if user:
            shutil.chown(folder, user)
        options = {"user": user, "cwd": folder, "stdout": subprocess.DEVNULL, "check": True}
        subprocess.run(
            [programs / "initdb", "-D", folder, "-U", "ocula", "-A", "trust", "-E", "UTF8", "--no-sync"],
            **options,
        )
        control = [programs / "pg_ctl", "-D", folder, "-l", "log"]
        subprocess.run([*control, "-o", f"-h 127.0.0.1 -p {port} -k {folder} -F", "start"], **options)
        try:
            yield f"postgresql://ocula@127.0.0.1:{port}"
        finally:
            subprocess.run([*control, "-m", "immediate", "stop"], **options)


@contextmanager
def redis_server(port):
    command = [require("redis-server"), "--bind", "127.0.0.1", "--port", str(port), "--save", ""]
    with running(command, stdout=subprocess.DEVNULL):
        eventually(lambda: socket.create_connection(("127.0.0.1", port)).close() is None)
        yield
