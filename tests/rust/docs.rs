//! The manual's Rust programs compile and run. Each checks its own results.

macro_rules! programs {
    ($($name:ident),*) => {$(
        #[allow(clippy::unwrap_used)]
        mod $name {
            include!(concat!(env!("OUT_DIR"), "/", stringify!($name), ".rs"));

            pub(super) fn run() {
                main().unwrap();
            }
        }
    )*};
}
programs!(readme, storage, tour);

/// They are one test, because they write to the folder of the process.
#[test]
fn the_programs_run() {
    let folder = tempfile::tempdir().unwrap();
    std::env::set_current_dir(&folder).unwrap();
    // The README's example must leave its balance as it is on a second run.
    readme::run();
    readme::run();
    storage::run();
    tour::run();
    assert!(["bank.db", "tour.db"].iter().all(|file| folder.path().join(file).exists()));
}
