"""Reading a database's URL, and giving its driver the TLS that the URL asks for."""

import re
import ssl
from typing import Any

import msgspec
import sqlalchemy
from sqlalchemy import URL

from holdbook import _native
from holdbook._error import core_errors, invalid

# A URL's kind of database: the core's dialect, and the driver to use if it names none.
KINDS = {
    "sqlite": ("sqlite", "sqlite"),
    "postgresql": ("postgresql", "postgresql+psycopg"),
    "postgres": ("postgresql", "postgresql+psycopg"),
    "mysql": ("mysql", "mysql+pymysql"),
    "mariadb": ("mysql", "mysql+pymysql"),
}
# The TLS parameters that each driver obeys, beyond those that the core reads.
_LIBPQ_PARAMETERS = [
    "channel_binding",
    "gssencmode",
    "ssl_max_protocol_version",
    "ssl_min_protocol_version",
    "sslcertmode",
    "sslcompression",
    "sslcrl",
    "sslcrldir",
    "sslnegotiation",
    "sslpassword",
    "sslsni",
]
_PYMYSQL_PARAMETERS = ["ssl_capath", "ssl_cipher", "ssl_key_password"]


class Tls(msgspec.Struct, rename="camel"):
    mode: str
    ca: str | None
    system_ca: bool
    cert: str | None
    key: str | None


class _ServerUrl(msgspec.Struct):
    url: str
    tls: Tls | None


def _make_url(url: str | URL) -> URL:
    if type(url).__name__ == "AsyncEngine":
        raise invalid("url", "is an async engine: use holdbook.aio.open")
    try:
        return sqlalchemy.make_url(url)
    except (sqlalchemy.exc.ArgumentError, ValueError):
        pass
    # Outside the handler, so that nothing keeps an error whose text may hold a password.
    raise invalid("url", "must be a database URL, such as sqlite:///bank.db")


def _dialect(drivername: str) -> str | None:
    kind = KINDS.get(drivername.partition("+")[0])
    return kind[0] if kind else None


def checked_url(url: str | URL) -> URL:
    """The URL as it is, if it is for a known database and can be shown without its password."""
    parsed = _make_url(url)
    if _dialect(parsed.drivername) is None:
        raise invalid("url", f"must be for SQLite, PostgreSQL or MySQL, not {parsed.drivername}")
    # SQLAlchemy ends a password at its first @, and takes the rest for the host and the database.
    if parsed.password is not None and re.search("@.*/", f"{parsed.host}/{parsed.database}"):
        raise invalid("url", "has an @ in its password. Write it as %40")
    return parsed


def parse_url(url: str | URL) -> tuple[URL, Tls | None]:
    """The URL without its TLS parameters, and what those ask for."""
    if isinstance(url, str):
        text = url
    else:
        url = checked_url(url)
        text = URL.create(url.drivername, query=url.query).render_as_string()
    dialect = _dialect(text.partition("://")[0])
    if dialect in (None, "sqlite"):
        return checked_url(url), None
    parameters = _LIBPQ_PARAMETERS if dialect == "postgresql" else _PYMYSQL_PARAMETERS
    with core_errors():
        read = msgspec.json.decode(_native.server_url(text, parameters), type=_ServerUrl)
    parsed = _make_url(read.url)
    return parsed if isinstance(url, str) else url.set(query=parsed.query), read.tls


def with_tls(url: URL, tls: Tls | None) -> tuple[URL, dict[str, Any]]:
    """The URL and the `connect_args` with which its driver gives `tls` or fails."""
    if tls is None:
        return url, {}
    if _dialect(url.drivername) == "postgresql":
        # A driver without libpq has no such arguments, and fails.
        settings = {
            "sslmode": "require" if tls.mode == "no-verify" else tls.mode,
            "sslrootcert": "system" if tls.system_ca else tls.ca,
            "sslcert": tls.cert,
            "sslkey": tls.key,
        }
        return url, {name: value for name, value in settings.items() if value}

    bare = url.difference_update_query(_PYMYSQL_PARAMETERS)
    is_pymysql = url.get_driver_name() == "pymysql"
    if tls.mode in ("disable", "prefer"):
        return bare, {"ssl_disabled": True} if is_pymysql and tls.mode == "disable" else {}
    # The others may go on in plain text when the server offers no TLS.
    if not is_pymysql or url.get_dialect().import_dbapi().VERSION < (1, 2):
        raise invalid("url", "asks for TLS, which needs the driver PyMySQL 1.2 or later")
    return bare, {"ssl": _ssl_context(tls, {k: v[-1] for k, v in url.normalized_query.items()})}


def _ssl_context(tls: Tls, query: dict[str, str]) -> ssl.SSLContext:
    """PyMySQL's own arguments check nothing in several combinations that seem to ask for it."""
    try:
        context = ssl.create_default_context(cafile=tls.ca, capath=query.get("ssl_capath"))
        if tls.cert:
            context.load_cert_chain(tls.cert, tls.key, query.get("ssl_key_password"))
        if "ssl_cipher" in query:
            context.set_ciphers(query["ssl_cipher"])
    except OSError as error:
        raise invalid("url", f"has a TLS file or setting that cannot be used: {error}") from None
    # The certificates that MySQL makes for itself do not pass this.
    context.verify_flags &= ~ssl.VERIFY_X509_STRICT
    context.check_hostname = tls.mode == "verify-full"
    if tls.mode in ("no-verify", "require"):
        context.verify_mode = ssl.CERT_NONE
    return context
