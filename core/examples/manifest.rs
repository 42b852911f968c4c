//! Prints the manifest, from which the bindings' types and methods are generated.

fn main() {
    println!("{:#}", holdbook::manifest());
}
