"""Temporary PostgreSQL and Redis servers on loopback.

`python -m harness.servers COMMAND` runs COMMAND with `DATABASE_URL` set to a temporary PostgreSQL.
"""

import os
import secrets
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

import psycopg


def find_free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def wait_until(condition, timeout=120, poll_interval=0.05):
    """Poll `condition` and return its first truthy result. `timeout` only keeps a broken test from hanging."""
    deadline = time.monotonic() + timeout
    while not (result := condition()):
        assert time.monotonic() < deadline, f"The condition was still false after {timeout} seconds"
        time.sleep(poll_interval)
    return result


def find_postgresql_programs():
    """Return the directory of `initdb` and `pg_ctl`, or None. Debian installs them outside the PATH."""
    initdb_path = shutil.which("initdb") or max(Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=None)
    return Path(initdb_path).resolve().parent if initdb_path else None


@contextmanager
def start_postgresql(*, durable=False):
    """Run a server, and yield the URL of its default database. Commits are synced to disk only if `durable`."""
    program_directory = find_postgresql_programs()
    port = find_free_port()
    password = secrets.token_hex()
    # PostgreSQL does not run as root.
    user = "nobody" if os.geteuid() == 0 else None
    with tempfile.TemporaryDirectory(prefix="orpail-postgresql-") as directory:
        Path(directory, "password").write_text(password)
        if user:
            shutil.chown(directory, user)

        def run_program(program, *arguments):
            command = [program_directory / program, "--pgdata", "data", *arguments]
            subprocess.run(command, cwd=directory, user=user, check=True, stdout=subprocess.DEVNULL)

        authentication = ("--username=orpail", "--pwfile=password", "--auth=scram-sha-256")
        run_program("initdb", *authentication, "--encoding=UTF8", "--locale=C", "--no-sync")
        options = f"-p {port} -h 127.0.0.1 -k {directory}"
        if not durable:
            options += " -c fsync=off"
        run_program("pg_ctl", "start", "--log", "log", "--options", options)
        try:
            yield f"postgresql://orpail:{password}@127.0.0.1:{port}/postgres"
        finally:
            run_program("pg_ctl", "stop", "--mode", "immediate")


def create_database(server_url):
    """Create an empty database on the PostgreSQL at `server_url`, and return its URL."""
    name = f"orpail_{secrets.token_hex(4)}"
    with psycopg.connect(server_url, autocommit=True) as connection:
        connection.execute(f"CREATE DATABASE {name}")
    return f"{server_url.rpartition('/')[0]}/{name}"


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@contextmanager
def start_redis():
    """Run a server without persistence, and yield its URL."""
    port = find_free_port()
    command = ["redis-server", "--bind", "127.0.0.1", "--port", str(port), "--save", ""]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, cwd=tempfile.gettempdir()) as server:
        try:
            wait_until(lambda: is_listening(port))
            yield f"redis://127.0.0.1:{port}/0"
        finally:
            server.terminate()


if __name__ == "__main__":
    with start_postgresql() as database_url:
        status = subprocess.call(sys.argv[1:], env=os.environ | {"DATABASE_URL": database_url})
    sys.exit(status)
