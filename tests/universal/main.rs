//! `Universal` and `Embedding`.

#[path = "../support/mod.rs"]
mod support;

mod embeddings;
mod storage;
