use serde_json::{Value, json};

use super::TlsMode::*;
use super::*;

fn read(url: &str) -> Result<DatabaseUrl, String> {
    DatabaseUrl::read(url, &|_| None, &|path| ["old%20name.db", "old.db\r"].contains(&path))
}

fn tls(url: &str, variables: &[(&str, &str)]) -> Result<Tls, String> {
    let variable = |name: &str| Some(variables.iter().find(|each| each.0 == name)?.1.into());
    match DatabaseUrl::read(url, &variable, &|_| false)?.address {
        Address::Server(server) => Ok(server.tls),
        Address::File(_) => Err("a file".into()),
    }
}

#[test]
fn a_sqlite_path_is_decoded() {
    for (url, path) in [
        ("sqlite:///bank.db", "bank.db"),
        ("SQLite+aiosqlite:////var/my%20bank#1+.db", "/var/my bank#1+.db"),
        ("sqlite:///bank.db \r\n", "bank.db"),
        ("sqlite:///old.db%0D", "old.db\r"),
        ("sqlite:///100%.db", "100%.db"),
        ("sqlite:///old%2520name.db", "old%20name.db"),
    ] {
        assert!(matches!(read(url).unwrap().address, Address::File(read) if read == path), "{url}");
    }
}

#[test]
fn each_part_is_found() {
    for (given, expected) in [
        ("postgres://host:1/db", json!({"host": "host", "port": 1, "database": "db"})),
        ("postgres://", json!({"host": null, "user": null, "connectionLimit": 10})),
        ("mysql://me:p@ss@host/d%20b\n", json!({"password": "p@ss", "database": "d b"})),
        (
            "mysql://me@corp:p%40/?#%:é+@[::1]:1/db",
            json!({"user": "me@corp", "password": "p@/?#%:é+", "host": "::1", "port": 1}),
        ),
        ("postgres://me:12/ab@h/db?host=/run", json!({"password": "12/ab", "socket": "/run"})),
        ("postgres://%2Frun/db", json!({"host": null, "socket": "/run"})),
        ("mysql://localhost/db?socketPath=/s", json!({"host": null, "socket": "/s"})),
        ("postgres://h/db?options=-c+a%3Db#c", json!({"options": "-c a=b#c"})),
        ("postgres://me@h/db?password=a@b&port=2", json!({"password": "a@b", "port": 2})),
    ] {
        let server = serde_json::to_value(read(given).unwrap()).unwrap()["server"].take();
        let Value::Object(expected) = expected else { unreachable!() };
        assert!(expected.iter().all(|(part, value)| server[part] == *value), "{given}: {server}");
    }
}

#[test]
fn each_spelling_gives_its_mode() {
    for (expected, queries) in [
        (Disable, "ssl=0 ssl-mode=DISABLED ssl_disabled=true socket=/s"),
        (Disable, "useSSL=false&verifyServerCertificate=false"),
        (Prefer, "sslmode=prefer sslmode=allow tls=preferred"),
        (Prefer, "charset=utf8mb4 requireSSL=false ssl_verify_cert=false channel_binding=prefer"),
        (Require, "sslmode=no-verify tls=skip-verify sslaccept=accept_invalid_certs"),
        (Require, "useSSL=true&verifyServerCertificate=false sslmode=disable&ssl=1"),
        (Require, r#"ssl={"rejectUnauthorized":false} sslmode=prefer&sslcert=x"#),
        (Require, "sslmode=require ssl-mode=REQUIRED ssl_mode=required sslMode=REQUIRED"),
        (Require, "ssl=require requiressl=1 ssl=true&sslmode=require ssl%2Dmode=require"),
        (Require, "sslmode=require&sslmode=disable sslmode=require&uselibpqcompat=true"),
        (VerifyCa, "ssl-mode=VERIFY_CA&ssl-ca=x sslmode=require&sslrootcert=x"),
        (VerifyCa, "ssl_ca=x&ssl_check_hostname=false sslmode=prefer&sslrootcert=x"),
        (VerifyFull, "sslmode=verify-full ssl-mode=VERIFY_IDENTITY ssl-mode=VERIFY_CA"),
        (VerifyFull, "ssl=true tls=true useSSL=true ssl_ca=x ssl_cert=x"),
        (VerifyFull, "sslaccept=strict ssl_verify_cert=true ssl_verify_identity=True"),
        (VerifyFull, "sslrootcert=system sslmode=require&channel_binding=require"),
        (VerifyFull, r#"ssl={"rejectUnauthorized":true} ssl={}"#),
    ] {
        for query in queries.split(' ') {
            let mode = tls(&format!("mysql://host/db?{query}"), &[]).map(|tls| tls.mode);
            assert_eq!(mode, Ok(expected), "{query}");
        }
    }
}

#[test]
fn the_environment_fills_in_what_a_postgresql_url_leaves_out() {
    let variables = [("PGSSLMODE", "require"), ("PGSSLROOTCERT", "theirs")];
    for (url, mode, ca) in [
        ("postgres://h/db", VerifyCa, Some("theirs")),
        ("postgres://h/db?sslmode=verify-full", VerifyFull, Some("theirs")),
        ("postgres://h/db?sslrootcert=ours", VerifyFull, Some("ours")),
        ("postgres://h/db?sslrootcert=system", VerifyFull, None),
        ("postgres://h/db?sslmode=disable", Disable, None),
        ("mysql://h/db", Prefer, None),
    ] {
        let tls = tls(url, &variables).unwrap();
        assert_eq!((tls.mode, tls.ca.as_deref()), (mode, ca), "{url}");
    }
    assert!(tls("postgres://h/db", &[("PGSSLMODE", "requried")]).is_err());
}

#[test]
fn anything_else_is_refused_without_its_value() {
    let queries = r#"sslmode=secret sslmode= ssl ssl_ca= sslpassword=secret tlsVersion=secret
        ssl={"ca":"secret"} ssl_verify_cert=secret gssencmode=require sslcrl=secret
        user=secret?ssl=true user=secret;sslmode=require sslca=secret&ssl_ca=other
        sslmode=disable&sslca=secret ssl=false&sslcert=secret tls=skip-verify&ssl=false&sslkey=
        ssl_ca=secret&ssl_verify_cert=false schema=secret host=secret charset=secret
        connection_limit=0 socket=secret user=%FF"#;
    for query in queries.split_whitespace() {
        let problem = read(&format!("mysql://host/db?{query}")).err();
        assert!(problem.is_some_and(|problem| !problem.contains("secret")), "{query}");
    }
    for (url, saying) in [
        ("bank.db", "must begin"),
        ("sqlite://", "must name a file"),
        ("sqlite://data/x.db", "two slashes"),
        ("sqlite:///x.db?mode=ro", "parameter mode"),
        ("sqlite:///old%20name.db", "%25"),
        ("sqlite:///old.db\r", "white space"),
        ("mysql://host", "must name a database"),
        ("postgres://a:1,b:2/db", "one host"),
        ("postgres://[::1/db", "IPv6"),
        ("postgres://host:70000/db", "port"),
        ("mysql://me:p@ss/word@host/db", "%40"),
        ("mysql://me:p@ss?word@host", "%40"),
        ("mysql://host:1/db?password=p@ss", "%40"),
    ] {
        assert!(read(url).err().is_some_and(|problem| problem.contains(saying)), "{url}");
    }
}
