"""A database's URL as the core reads it, and an engine that connects just as that says."""

import os
import re
import sqlite3
import ssl
from collections.abc import Callable
from pathlib import Path
from typing import Any
from urllib.parse import quote, urlencode
from uuid import uuid4

import msgspec
import sqlalchemy
from sqlalchemy import URL, Engine

from holdbook import _native
from holdbook._calls import Fields
from holdbook._error import core_errors, invalid
from holdbook._wire import encode

# The core's dialect for each of SQLAlchemy's.
DIALECTS = {"sqlite": "sqlite", "postgresql": "postgresql", "mysql": "mysql", "mariadb": "mysql"}
_USUAL_DRIVERS = {"postgresql": "psycopg", "mysql": "pymysql"}


class Tls(msgspec.Struct, frozen=True):
    mode: str
    ca: str | None
    cert: str | None
    key: str | None


class Server(msgspec.Struct, frozen=True, rename="camel"):
    host: str | None
    socket: str | None
    port: int | None
    user: str | None
    password: str | None
    database: str | None
    application_name: str | None
    options: str | None
    connection_limit: int
    tls: Tls

    def __repr__(self) -> str:
        """Without the password, since error trackers show a frame's variables."""
        return f"Server({self.socket or self.host!r})"


class DatabaseUrl(msgspec.Struct):
    dialect: str
    driver: str | None
    schema: str | None
    file: str | None = None
    server: Server | None = None

    def for_sqlalchemy(self) -> URL:
        if (server := self.server) is None:
            return URL.create("sqlite", database=self.file)
        name = f"{self.dialect}+{self.driver or _USUAL_DRIVERS[self.dialect]}"
        return URL.create(
            name, server.user, server.password, server.host, server.port, server.database
        )


def checked_url(url: URL) -> URL:
    """The URL as it is, if it is for a known database and can be shown without its password."""
    if url.get_backend_name() not in (*DIALECTS, "postgres"):
        raise invalid("url", f"must be for SQLite, PostgreSQL or MySQL, not {url.drivername}")
    # SQLAlchemy ends a password at its first @, and takes the rest for the host and the database.
    if url.password is not None and re.search("@.*/", f"{url.host}/{url.database}"):
        raise invalid("url", "has an @ in its password. Write it as %40")
    return url


def read_url(url: object) -> DatabaseUrl:
    if type(url).__name__ == "AsyncEngine":
        raise invalid("url", "is an async engine: use holdbook.aio.open")
    text = _as_text(checked_url(url)) if isinstance(url, URL) else url
    if not isinstance(text, str):
        raise invalid("url", "must be a database URL, such as sqlite:///bank.db")
    variables = {name: value for name, value in os.environ.items() if name.startswith("PGSSL")}
    with core_errors():
        return msgspec.json.decode(_native.database_url(text, encode(variables)), type=DatabaseUrl)


def _as_text(url: URL) -> str:
    """SQLAlchemy's own rendering escapes the database in only some of its versions."""
    login = f"{quote(url.username or '', safe='')}:{quote(str(url.password or ''), safe='')}@"
    host = f"[{url.host}]" if ":" in (url.host or "") else quote(url.host or "", safe="")
    port = f":{url.port}" if url.port else ""
    database = re.sub("[%?@]", lambda found: quote(found[0]), url.database or "")
    if url.get_backend_name() == "sqlite":
        login, database = "", database.replace("%40", "@")
    query = f"?{urlencode(url.query, doseq=True)}" if url.query else ""
    return f"{url.drivername}://{login}{host}{port}/{database}{query}"


def sqlite_engine(url: DatabaseUrl, options: Fields) -> Engine:
    creates = options.get("create") and not options.get("mustExist")
    mode = "ro" if options.get("readOnly") else "rwc" if creates else "rw"
    uri = f"{Path(str(url.file)).absolute().as_uri()}?mode={mode}"
    return _engine(
        url.for_sqlalchemy(),
        creator=lambda: sqlite3.connect(uri, uri=True, check_same_thread=False),
    )


def is_async(url: DatabaseUrl) -> bool:
    try:
        return url.for_sqlalchemy().get_dialect().is_async
    except sqlalchemy.exc.NoSuchModuleError:
        raise invalid("url", f"names an unknown driver, {url.driver}") from None


def server_engine(url: DatabaseUrl, server: Server, prepare: bool) -> Engine:
    target = url.for_sqlalchemy()
    driver, is_postgresql = target.get_driver_name(), url.dialect == "postgresql"
    if is_postgresql and is_async(url) and not prepare:
        raise invalid("prepare", "can be turned off only for postgresql:// or psycopg")
    try:
        settings = _postgresql(server, driver) if is_postgresql else _mysql(server, target)
        settings |= {"prepare_threshold": None} if driver == "psycopg" and not prepare else {}
        create = _create_async_engine if is_async(url) else sqlalchemy.create_engine
        engine = _engine(target, create, connect_args=settings)
    except ModuleNotFoundError as error:
        problem = f"needs {error.name}. The usual driver is: pip install 'holdbook[{url.dialect}]'"
        raise invalid("url", problem) from None
    if driver == "psycopg":
        sqlalchemy.event.listen(engine, "connect", _randomize_statement_names)
    return engine


def _postgresql(server: Server, driver: str) -> Fields:
    tls = server.tls
    startup = _given({"application_name": server.application_name, "options": server.options})
    if driver == "asyncpg":
        context = tls.mode if tls.mode in ("disable", "prefer") else _ssl_context(tls)
        return _given({"host": server.socket, "ssl": context, "server_settings": startup})
    if not driver.startswith("psycopg"):
        if startup or server.socket or tls.mode not in ("disable", "prefer"):
            raise invalid("url", f"has parameters that {driver} is not given: make an Engine")
        return {}
    # libpq trusts the public authorities only when it is told to.
    public = tls.mode == "verify-full" and (ssl.get_default_verify_paths().cafile or "system")
    files = {"sslrootcert": tls.ca or public, "sslcert": tls.cert, "sslkey": tls.key}
    return _given({"host": server.socket, "sslmode": tls.mode, **files, **startup})


def _mysql(server: Server, url: URL) -> Fields:
    settings = _given({"charset": "utf8mb4", "unix_socket": server.socket})
    is_pymysql = url.get_driver_name() == "pymysql"
    is_recent = is_pymysql and url.get_dialect().import_dbapi().VERSION >= (1, 2)
    if server.tls.mode in ("disable", "prefer"):
        return settings | _given({"ssl_disabled": is_pymysql and server.tls.mode == "disable"})
    # The others may go on in plain text when the server offers no TLS.
    if not is_recent:
        raise invalid("url", "asks for TLS, which needs the driver PyMySQL 1.2 or later")
    return settings | {"ssl": _ssl_context(server.tls)}


def _given(settings: Fields) -> Fields:
    return {name: value for name, value in settings.items() if value}


def _ssl_context(tls: Tls) -> ssl.SSLContext:
    """PyMySQL's own arguments check nothing in several combinations that seem to ask for it."""
    try:
        context = ssl.create_default_context(cafile=tls.ca)
        if tls.cert:
            context.load_cert_chain(tls.cert, tls.key)
    except OSError as error:
        raise invalid("url", f"has a TLS file that cannot be used: {error}") from None
    # The certificates that MySQL makes for itself do not pass this.
    context.verify_flags &= ~ssl.VERIFY_X509_STRICT
    context.check_hostname = tls.mode == "verify-full"
    if tls.mode == "require":
        context.verify_mode = ssl.CERT_NONE
    return context


def _randomize_statement_names(connection: Any, _: object) -> None:
    """psycopg numbers each connection's statements from 0, and has no public way to change that.
    Behind a pooler that does not track them, one client could then run another's statement."""
    connection._prepared._prepared_idx = uuid4().int


def _create_async_engine(url: URL, **settings: Any) -> Engine:
    from sqlalchemy.ext.asyncio import create_async_engine

    return create_async_engine(url, **settings).sync_engine


def _engine(
    url: URL, create: Callable[..., Engine] = sqlalchemy.create_engine, **settings: Any
) -> Engine:
    """It only makes connections, which `_pool` keeps."""
    return create(url, isolation_level="AUTOCOMMIT", poolclass=sqlalchemy.NullPool, **settings)
