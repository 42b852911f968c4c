//! The pages' files, and the widget's.

use std::path::Path;

use anyhow::{Context, Result};
use aws_lc_rs::digest::{SHA256, digest};
use axum::Router;
use axum::body::Bytes;
use axum::http::header::{CONTENT_SECURITY_POLICY, CONTENT_TYPE};
use axum::routing::get;
use base64::prelude::{BASE64_STANDARD, Engine};

const HTML: &str = "text/html; charset=utf-8";
const SCRIPT: &str = "text/javascript; charset=utf-8";
/// The only inline script. It goes into the empty `script` element of each page.
const START: &str = include_str!("../pages/start.js");

macro_rules! scripts {
    ($($name:literal),*) => {
        [$((concat!("/", $name, ".js"), include_str!(concat!("../pages/", $name, ".js")))),*]
    };
}

pub fn router(widget: &Path) -> Result<Router> {
    let read = |name: &str| {
        let path = widget.join(name);
        let missing = || format!("cannot read {}; run `make setup-widget`", path.display());
        std::fs::read(&path).map(Bytes::from).with_context(missing)
    };
    let page = |html: &str| html.replace("</script>", &format!("{START}</script>")).into();
    let files = [
        ("/", HTML, page(include_str!("../pages/index.html"))),
        ("/gate", HTML, page(include_str!("../pages/gate.html"))),
        ("/style.css", "text/css; charset=utf-8", include_str!("../pages/style.css").into()),
        ("/widget.js", SCRIPT, read("widget.js")?),
        ("/widget.wasm", "application/wasm", read("widget.wasm")?),
    ];
    let scripts = scripts!(
        "api", "basket", "choices", "dom", "game", "gate", "login", "map", "orders", "party",
        "seats", "shop", "stadium", "visit", "words"
    );
    let files = files.into_iter().chain(scripts.map(|(path, text)| (path, SCRIPT, text.into())));

    let start = BASE64_STANDARD.encode(digest(&SHA256, START.as_bytes()));
    let policy = format!(
        "default-src 'self'; script-src 'self' 'wasm-unsafe-eval' 'sha256-{start}'; img-src data:"
    );
    Ok(files.fold(Router::new(), |router, (path, kind, bytes): (_, _, Bytes)| {
        let headers = [(CONTENT_TYPE, kind.to_owned()), (CONTENT_SECURITY_POLICY, policy.clone())];
        router.route(path, get((headers, bytes)))
    }))
}
