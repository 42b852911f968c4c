"""A URL that asks for TLS, or for a checked certificate, gets it or fails."""

import shutil
import subprocess

import pytest
from hosts import Refused
from servers import Mariadb, Postgresql

pytestmark = pytest.mark.on("postgresql", "mysql")

UNCHECKED = [
    "sslmode=no-verify",
    "tls=skip-verify",
    "useSSL=true&verifyServerCertificate=false",
    "sslaccept=accept_invalid_certs",
    'ssl={{"rejectUnauthorized":false}}',
]
REQUIRED = ["sslmode=require", "ssl-mode=REQUIRED", "ssl_mode=REQUIRED", "sslMode=REQUIRED"]
AUTHORITY_CHECKED = [
    "sslmode=verify-ca&sslrootcert={ca}",
    "sslmode=require&sslrootcert={ca}",
    "ssl-mode=VERIFY_CA&ssl-ca={ca}",
    "ssl_ca={ca}&ssl_check_hostname=false",
]
HOST_CHECKED = [
    "sslmode=verify-full&sslrootcert={ca}",
    "ssl-mode=VERIFY_IDENTITY&ssl-ca={ca}",
    "ssl_ca={ca}",
    "sslca={ca}",
    "sslrootcert={ca}",
    "ssl=true&sslrootcert={ca}",
    "ssl_ca={ca}&ssl_verify_cert=true&ssl_verify_identity=true",
]
CHECKED_BY_PUBLIC_AUTHORITIES = [
    "ssl=true",
    "tls=true",
    "useSSL=true",
    "sslaccept=strict",
    "sslmode=verify-ca",
    "sslmode=verify-full",
    "sslrootcert=system",
    "ssl-mode=VERIFY_IDENTITY",
    "ssl_verify_cert=true",
    "ssl_verify_identity=true",
    'ssl={{"rejectUnauthorized":true}}',
]


@pytest.fixture(scope="module")
def certificates(tmp_path_factory):
    """`ca` signed `server`, `client` and `elsewhere`. `stranger` is another authority."""
    folder = tmp_path_factory.mktemp("certificates")
    signed = "-CA ca.crt -CAkey ca.key -addext basicConstraints=CA:FALSE"
    for name, options in {
        "ca": "",
        "stranger": "",
        "client": signed,
        "server": f"{signed} -addext subjectAltName=IP:127.0.0.1",
        "elsewhere": f"{signed} -addext subjectAltName=DNS:localhost",
    }.items():
        command = (
            "openssl req -x509 -nodes -newkey ec -pkeyopt ec_paramgen_curve:P-256 "
            f"-subj /CN={name} -keyout {name}.key -out {name}.crt {options}"
        )
        subprocess.run(command.split(), cwd=folder, check=True, capture_output=True)
    return folder


class WithTls:
    """Lets the user `tls` in only over TLS, and the user `client` only with a certificate."""

    def __init__(self, certificates):
        super().__init__()
        self.certificates, self.identity = certificates, "server"

    def prepare(self):
        super().prepare()
        for file in self.certificates.iterdir():
            shutil.chown(shutil.copy(file, self.folder), self.folder.stat().st_uid)

    def present(self, identity):
        if identity != self.identity:
            self.identity = identity
            self.stop()
            self.start()

    def files(self):
        names = {"ca": "ca.crt", "cert": f"{self.identity}.crt", "key": f"{self.identity}.key"}
        return [(role, self.folder / name) for role, name in names.items()]


class TlsPostgresql(WithTls, Postgresql):
    USERS = "CREATE USER tls SUPERUSER; CREATE USER client SUPERUSER"

    def prepare(self):
        super().prepare()
        (self.folder / "data/pg_hba.conf").write_text(
            "host all postgres all trust\n"
            "hostssl all tls all trust\n"
            "hostssl all client all trust clientcert=verify-ca\n"
        )

    def command(self):
        files = [f"--ssl_{role}_file={path}" for role, path in self.files()]
        return [*super().command(), "--ssl=on", *files]


class TlsMariadb(WithTls, Mariadb):
    USERS = (
        "CREATE USER tls@'127.0.0.1' REQUIRE SSL; CREATE USER client@'127.0.0.1' REQUIRE X509; "
        "GRANT ALL ON *.* TO tls@'127.0.0.1', client@'127.0.0.1'"
    )

    def command(self):
        return [*super().command(), *(f"--ssl-{role}={path}" for role, path in self.files())]


@pytest.fixture(scope="module", params=[TlsPostgresql, TlsMariadb], ids=["postgresql", "mysql"])
def server(request, certificates):
    with request.param(certificates) as server:
        server.sql(server.url, server.USERS)
        scheme, _, rest = server.new_database().partition("://")
        server.url_for = lambda user: f"{scheme}://{user}@{rest.partition('@')[2]}"
        yield server


def opening(host, url, queries, **files):
    """The queries with which the book opens."""
    opened = []
    for query in queries:
        try:
            host.open(f"{url}?{query.format(**files)}").close()
            opened.append(query)
        except Refused as refusal:
            assert refusal.error["code"] == "storage_failed", query
    return opened


def test_a_server_without_tls_is_refused(host, database, certificates):
    asking = UNCHECKED + REQUIRED + AUTHORITY_CHECKED + HOST_CHECKED + CHECKED_BY_PUBLIC_AUTHORITIES
    asking += ["channel_binding=require", "ssl=true&sslmode=disable"]
    assert opening(host, database.url, asking, ca=certificates / "ca.crt") == []
    assert database.tables() == []

    plain = ["", "sslmode=prefer", "sslmode=disable", "ssl-mode=DISABLED", "ssl=false"]
    assert opening(host, database.url, plain) == plain


def test_a_tls_parameter_is_never_ignored(host, database):
    for query in ["sslmode=requried", "sslmode=", "ssl_ca=", "sslidentity=x", "tlsVersions=1.3"]:
        with pytest.raises(Refused, match=f"^invalid_input: .*{query.partition('=')[0]}"):
            host.open(f"{database.url}?{query}")


def test_a_trusted_server_is_reached_over_tls(host, server, certificates):
    server.present("server")
    queries = ["", "sslmode=prefer", *UNCHECKED, *REQUIRED, *AUTHORITY_CHECKED, *HOST_CHECKED]
    assert opening(host, server.url_for("tls"), queries, ca=certificates / "ca.crt") == queries
    assert opening(host, server.url_for("tls"), ["sslmode=disable"]) == []


def test_a_client_certificate_is_presented(host, server, certificates):
    server.present("server")
    queries = [
        "sslrootcert={at}/ca.crt&sslcert={at}/client.crt&sslkey={at}/client.key",
        "ssl_ca={at}/ca.crt&ssl_cert={at}/client.crt&ssl_key={at}/client.key",
    ]
    url = server.url_for("client")
    assert opening(host, url, [*queries, "ssl_ca={at}/ca.crt"], at=certificates) == queries


def test_a_certificate_of_another_authority_is_refused(host, server, certificates):
    server.present("server")
    queries = AUTHORITY_CHECKED + HOST_CHECKED + CHECKED_BY_PUBLIC_AUTHORITIES
    assert opening(host, server.url_for("tls"), queries, ca=certificates / "stranger.crt") == []


def test_a_certificate_for_another_host_is_refused(host, server, certificates):
    server.present("elsewhere")
    queries = [REQUIRED[0], AUTHORITY_CHECKED[0], *HOST_CHECKED]
    # sqlx trusts the public authorities too, so the Rust store has it check the host as well.
    expected = queries[: 1 if host.language == "rust" else 2]
    assert opening(host, server.url_for("tls"), queries, ca=certificates / "ca.crt") == expected
