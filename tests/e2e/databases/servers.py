"""Real database servers for tests, in temporary folders and on free loopback ports.

As a wrapper:

    python tests/e2e/databases/servers.py -- COMMAND ...

starts PostgreSQL and MariaDB, runs COMMAND, stops them, and exits as COMMAND did. COMMAND finds the
URL of an empty database in HOLDBOOK_TEST_POSTGRESQL and in HOLDBOOK_TEST_MYSQL. Their users have no
password and may create more databases.

As a module:

    with Postgresql() as server, PgBouncer(server) as bouncer:
        url = server.new_database()
        server.sql(url, "SELECT 1")          # [["1"]]
        pooled_url = bouncer.reach(url)      # the same database, in transaction mode
        server.kill()                        # SIGKILL; or stop()
        server.start()                       # the same data, on the same port

The constructor of a server that is not installed raises Missing, with the command to install it.
Pytest takes that as a skip, and the wrapper says so and leaves its variable unset. With CI=true the
server is installed if apt-get can be run without a password, and its absence is an error.
"""

import contextlib
import fcntl
import glob
import itertools
import os
import pwd
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
import unittest
from collections.abc import Iterator
from pathlib import Path
from typing import Self
from urllib.parse import urlsplit

PATIENCE_SECONDS = 120


class Missing(unittest.SkipTest):
    """A server is not installed."""


def find_program(name: str, package: str) -> Path:
    """Where a program really is, so that its siblings are beside it."""
    # Suites run side by side. Only one may install, and none may find a package half installed.
    with Path(__file__).open() as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        return find_or_install(name, package)


def find_or_install(name: str, package: str) -> Path:
    folders = [os.environ["PATH"], "/usr/sbin", *glob.glob("/usr/lib/postgresql/*/bin")]
    path = os.pathsep.join(folders)
    if found := shutil.which(name, path=path):
        return Path(found).resolve()
    problem = f"{name} is missing. To get it: sudo apt-get install {package}"
    if os.environ.get("CI") != "true":
        raise Missing(problem)
    if shutil.which("apt-get") and (os.geteuid() == 0 or shutil.which("sudo")):
        as_root = [] if os.geteuid() == 0 else ["sudo", "-n"]
        apt = [*as_root, "env", "DEBIAN_FRONTEND=noninteractive", "apt-get", "-qq"]
        apt += ["-o", f"DPkg::Lock::Timeout={PATIENCE_SECONDS}"]
        print(f"Installing {package}", file=sys.stderr)
        subprocess.run([*apt, "update"], check=False)
        subprocess.run([*apt, "install", "-y", "--no-install-recommends", package], check=False)
        path = os.pathsep.join([path, *glob.glob("/usr/lib/postgresql/*/bin")])
        if found := shutil.which(name, path=path):
            return Path(found).resolve()
    raise RuntimeError(problem)


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        port: int = listener.getsockname()[1]
        return port


class Server:
    """Runs from `with` to the end of the block, which also deletes its data."""

    stop_signal = signal.SIGTERM
    folder: Path
    process: subprocess.Popen[bytes] | None = None

    def __init__(self) -> None:
        self.port = free_port()
        self.environment: dict[str, str] = {}

    def prepare(self) -> None:
        """Fills the empty folder."""
        raise NotImplementedError

    def command(self) -> list[str | Path]:
        raise NotImplementedError

    def probe(self) -> None:
        """Raises until the server takes work."""
        socket.create_connection(("127.0.0.1", self.port)).close()

    def __enter__(self) -> Self:
        self.folder = Path(tempfile.mkdtemp(prefix=f"holdbook-{type(self).__name__.lower()}-"))
        try:
            if os.geteuid() == 0:
                shutil.chown(self.folder, "nobody")
            self.prepare()
            self.start()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()
        shutil.rmtree(self.folder)

    def start(self) -> None:
        self.process = self.spawn(self.command())
        deadline = time.monotonic() + PATIENCE_SECONDS
        while self.process.poll() is None and time.monotonic() < deadline:
            with contextlib.suppress(OSError, RuntimeError):
                return self.probe()
            time.sleep(0.05)
        raise self.failure("did not start")

    def stop(self) -> None:
        if self.process:
            self.process.send_signal(self.stop_signal)
            with contextlib.suppress(subprocess.TimeoutExpired):
                self.process.wait(PATIENCE_SECONDS)
        self.kill()

    def kill(self) -> None:
        """Ends the server and its children with SIGKILL."""
        process, self.process = self.process, None
        if process is None or process.poll() is not None:
            return
        # Each child of PostgreSQL leads a process group of its own.
        process.send_signal(signal.SIGSTOP)
        children = subprocess.run(
            ["pgrep", "-P", str(process.pid)], stdout=subprocess.PIPE, check=False
        )
        for child in children.stdout.split():
            with contextlib.suppress(ProcessLookupError):
                os.kill(int(child), signal.SIGKILL)
        process.kill()
        process.wait()

    @contextlib.contextmanager
    def clock_ahead(self, days: int) -> Iterator[None]:
        """Restarts the server with a wrong clock, and afterwards with the right one."""
        # The wrapper itself would stand between the server and its signals.
        ask = [str(find_program("faketime", "faketime")), "-m", "now", "printenv", "LD_PRELOAD"]
        library = subprocess.check_output(ask, text=True).strip()
        self.restart(LD_PRELOAD=library, FAKETIME=f"+{days}d", FAKETIME_DONT_FAKE_MONOTONIC="1")
        try:
            yield
        finally:
            self.restart()

    def restart(self, **environment: str) -> None:
        self.stop()
        self.environment = environment
        self.start()

    def log(self) -> str:
        return (self.folder / "log").read_text(errors="replace")

    def spawn(self, command: list[str | Path]) -> subprocess.Popen[bytes]:
        # These servers refuse to run as root.
        user = pwd.getpwnam("nobody") if os.geteuid() == 0 else None
        with (self.folder / "log").open("ab") as log:
            return subprocess.Popen(
                command,
                cwd=self.folder,
                env=os.environ | self.environment,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                user=user.pw_uid if user else None,
                group=user.pw_gid if user else None,
            )

    def run_to_end(self, command: list[str | Path]) -> None:
        if self.spawn(command).wait() != 0:
            raise self.failure("could not make its data folder")

    def failure(self, what: str) -> RuntimeError:
        return RuntimeError(f"{type(self).__name__} {what}:\n{self.log()[-3000:]}")


class DatabaseServer(Server):
    url: str
    """Of a database that is always there."""
    numbers = itertools.count(1)

    def client(self, database: str) -> list[str | Path]:
        """A command that runs its input and prints rows of cells, with tabs between."""
        raise NotImplementedError

    def probe(self) -> None:
        self.sql(self.url, "SELECT 1")

    def sql(self, url: str, text: str) -> list[list[str]]:
        """Runs statements in the database of `url`, and gives their rows as text."""
        command = self.client(urlsplit(url).path[1:])
        done = subprocess.run(command, input=text, capture_output=True, text=True, check=False)
        if done.returncode != 0:
            raise RuntimeError(done.stderr)
        return [line.split("\t") for line in done.stdout.splitlines()]

    def new_database(self) -> str:
        """The URL of an empty database."""
        name = f"test_{next(self.numbers)}"
        self.sql(self.url, f"CREATE DATABASE {name}")
        return urlsplit(self.url)._replace(path=f"/{name}").geturl()


class Postgresql(DatabaseServer):
    stop_signal = signal.SIGINT

    def __init__(self) -> None:
        super().__init__()
        self.programs = find_program("initdb", "postgresql").parent
        self.url = f"postgresql://postgres@127.0.0.1:{self.port}/postgres"

    def prepare(self) -> None:
        options = "-D data -U postgres --auth=trust --encoding=UTF8 --no-locale --no-sync"
        self.run_to_end([self.programs / "initdb", *options.split()])

    def command(self) -> list[str | Path]:
        options = f"-D data -h 127.0.0.1 -p {self.port} -k {self.folder}"
        return [self.programs / "postgres", *options.split()]

    def client(self, database: str) -> list[str | Path]:
        options = f"-X -q -A -t -v ON_ERROR_STOP=1 -h 127.0.0.1 -p {self.port} -U postgres"
        return [self.programs / "psql", *options.split(), "-F", "\t", database]


class Mariadb(DatabaseServer):
    def __init__(self) -> None:
        super().__init__()
        self.server = find_program("mariadbd", "mariadb-server")
        self.installer = find_program("mariadb-install-db", "mariadb-server")
        self.shell = find_program("mariadb", "mariadb-client")
        self.url = f"mysql://root@127.0.0.1:{self.port}/mysql"

    def options(self) -> list[str]:
        return [*self.own_folders(), "--innodb-log-file-size=32M"]

    def own_folders(self) -> list[str]:
        """A server that starts deletes every temporary table in its `tmpdir`, whoever made it."""
        return ["--no-defaults", f"--datadir={self.folder}/data", f"--tmpdir={self.folder}"]

    def prepare(self) -> None:
        options = ["--auth-root-authentication-method=normal", "--skip-test-db"]
        self.run_to_end([self.installer, *self.options(), *options])

    def command(self) -> list[str | Path]:
        network = f"--bind-address=127.0.0.1 --port={self.port} --skip-name-resolve --socket=socket"
        return [self.server, *self.options(), *network.split()]

    def client(self, database: str) -> list[str | Path]:
        options = f"--no-defaults -B -N -r -h 127.0.0.1 -P {self.port} -u root"
        return [self.shell, *options.split(), "--default-character-set=utf8mb4", database]


class Mysql(Mariadb):
    """MySQL itself, which is never installed from here."""

    def __init__(self, programs: Path) -> None:
        DatabaseServer.__init__(self)
        self.server, self.shell = programs / "mysqld", programs / "mysql"
        self.url = f"mysql://root@127.0.0.1:{self.port}/mysql"

    def options(self) -> list[str]:
        return self.own_folders()

    def prepare(self) -> None:
        self.run_to_end([self.server, *self.options(), "--initialize-insecure"])
        (self.folder / "init.sql").write_text(
            "CREATE USER IF NOT EXISTS root@'127.0.0.1';\n"
            "GRANT ALL ON *.* TO root@'127.0.0.1' WITH GRANT OPTION;\n"
        )

    def command(self) -> list[str | Path]:
        init = f"--init-file={self.folder}/init.sql"
        return [*super().command(), init, "--mysqlx=OFF", "--tls-version="]


class PgBouncer(Server):
    """Pools the connections to every database of a PostgreSQL server, by transaction."""

    def __init__(self, server: Postgresql) -> None:
        super().__init__()
        self.program = find_program("pgbouncer", "pgbouncer")
        self.server = server

    def prepare(self) -> None:
        settings = self.folder / "pgbouncer.ini"
        # Round robin, so that a client that counts on keeping its server connection fails at once.
        settings.write_text(f"""
[databases]
* = host=127.0.0.1 port={self.server.port} user=postgres
[pgbouncer]
listen_addr = 127.0.0.1
listen_port = {self.port}
unix_socket_dir =
auth_type = any
pool_mode = transaction
default_pool_size = 4
min_pool_size = 2
server_round_robin = 1
""")
        settings.chmod(0o644)

    def command(self) -> list[str | Path]:
        return [self.program, "pgbouncer.ini"]

    def reach(self, url: str) -> str:
        """The URL of the same database, through the pooler."""
        return url.replace(f":{self.server.port}/", f":{self.port}/")


def main(arguments: list[str]) -> int:
    if arguments[:1] != ["--"] or len(arguments) < 2:
        print(__doc__, file=sys.stderr)
        return 2
    # Leaving by an exception is what stops the servers.
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    kinds = {"HOLDBOOK_TEST_POSTGRESQL": Postgresql, "HOLDBOOK_TEST_MYSQL": Mariadb}
    environment = {name: value for name, value in os.environ.items() if name not in kinds}
    with contextlib.ExitStack() as servers:
        for variable, kind in kinds.items():
            try:
                environment[variable] = servers.enter_context(kind()).new_database()
            except Missing as missing:
                print(f"SKIPPING the tests on {kind.__name__}: {missing}", file=sys.stderr)
        return subprocess.run(arguments[1:], env=environment, check=False).returncode


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
