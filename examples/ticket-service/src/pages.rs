//! The page's files, and the widget's.

use std::path::Path;

use anyhow::{Context, Result};
use axum::Router;
use axum::body::Bytes;
use axum::http::header::{CONTENT_SECURITY_POLICY, CONTENT_TYPE};
use axum::routing::get;

const SCRIPT: &str = "text/javascript; charset=utf-8";
const POLICY: &str = "default-src 'self'; script-src 'self' 'wasm-unsafe-eval'; img-src data:";

pub fn router(widget: &Path) -> Result<Router> {
    let read = |name: &str| {
        let path = widget.join(name);
        let missing = || format!("cannot read {}; run `make setup-widget`", path.display());
        std::fs::read(&path).map(Bytes::from).with_context(missing)
    };
    let files = [
        ("/", "text/html; charset=utf-8", include_str!("../pages/index.html").into()),
        ("/style.css", "text/css; charset=utf-8", include_str!("../pages/style.css").into()),
        ("/api.js", SCRIPT, include_str!("../pages/api.js").into()),
        ("/map.js", SCRIPT, include_str!("../pages/map.js").into()),
        ("/shop.js", SCRIPT, include_str!("../pages/shop.js").into()),
        ("/widget.js", SCRIPT, read("widget.js")?),
        ("/widget.wasm", "application/wasm", read("widget.wasm")?),
    ];
    Ok(files.into_iter().fold(Router::new(), |router, (path, kind, bytes): (_, _, Bytes)| {
        let headers = [(CONTENT_TYPE, kind), (CONTENT_SECURITY_POLICY, POLICY)];
        router.route(path, get((headers, bytes)))
    }))
}
