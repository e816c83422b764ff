//! A position in a source file.

use std::path::Path;
use std::sync::Arc;

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Place {
    pub file: Arc<Path>,
    /// From 1.
    pub line: usize,
    /// In characters, from 1. It is 0 where only the line is known.
    pub column: usize,
}

/// The one spelling of a file's path. std's files are not on the disk, and keep the one that they have.
pub fn canonical(file: &Path) -> Arc<Path> {
    file.canonicalize().map_or_else(|_| file.into(), Arc::from)
}
