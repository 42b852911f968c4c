//! Takes the Rust program out of each page that has one, for `docs.rs` to compile and run.

use std::error::Error;
use std::path::Path;
use std::{env, fs};

fn main() -> Result<(), Box<dyn Error>> {
    for (name, page) in
        [("readme", "README.md"), ("storage", "docs/storage.md"), ("tour", "docs/rust.md")]
    {
        let page = format!("../../{page}");
        println!("cargo::rerun-if-changed={page}");
        let text = fs::read_to_string(&page)?;
        let block = text.split_once("```rust\n").and_then(|(_, rest)| rest.split_once("```"));
        let (program, _) = block.ok_or_else(|| format!("{page} has no Rust program"))?;
        fs::write(Path::new(&env::var("OUT_DIR")?).join(format!("{name}.rs")), program)?;
    }
    Ok(())
}
