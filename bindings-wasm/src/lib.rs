//! The book as WebAssembly.
