//! Writes the JavaScript for a WebAssembly module: `glue MODULE.wasm FOLDER`. It stands in for the
//! wasm-bindgen command, so that Cargo.lock keeps it at the module's own version.

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let [_, module, folder] = <[String; 3]>::try_from(Vec::from_iter(std::env::args()))
        .map_err(|_| "usage: glue MODULE.wasm FOLDER")?;
    wasm_bindgen_cli_support::Bindgen::new()
        .input_path(module)
        .out_name("glue")
        .web(true)?
        .omit_default_module_path(true)
        .remove_producers_section(true)
        .generate(folder)?;
    Ok(())
}
