//! Compiles and runs the examples in the README and the manual.
