//! Writes the transcript of each scenario into the folder that its argument names.

use std::error::Error;
use std::path::PathBuf;
use std::{env, fs};

fn main() -> Result<(), Box<dyn Error>> {
    let folder = PathBuf::from(env::args_os().nth(1).ok_or("usage: transcripts FOLDER")?);
    fs::create_dir_all(&folder)?;
    for name in support::names()? {
        let transcript = serde_json::to_string(&support::run(&name)?)?;
        fs::write(folder.join(format!("{name}.json")), transcript)?;
    }
    Ok(())
}
