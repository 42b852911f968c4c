//! Runs the scenario files.
