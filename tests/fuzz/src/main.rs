//! Fuzzes the reader that `HOLDBOOK_READER` names, from its samples. The first argument is the
//! folder of the corpus.
#![no_main]

use std::sync::LazyLock;
use std::{env, fs, str};

use support::Reader;

static READER: LazyLock<Reader> =
    LazyLock::new(|| Reader::named(&env::var("HOLDBOOK_READER").unwrap()).unwrap());

fn write_samples() {
    let corpus = env::args().nth(1).unwrap();
    fs::create_dir_all(&corpus).unwrap();
    for (number, sample) in READER.samples().unwrap().iter().enumerate() {
        fs::write(format!("{corpus}/sample-{number}"), sample).unwrap();
    }
}

libfuzzer_sys::fuzz_target!(init: write_samples(), |bytes: &[u8]| {
    if let Ok(text) = str::from_utf8(bytes) {
        READER.feed(text).unwrap();
    }
});
