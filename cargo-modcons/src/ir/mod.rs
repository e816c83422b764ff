//! Reads the calls out of the LLVM IR that rustc prints.
//!
//! The libraries that parse IR need LLVM itself, in rustc's version. Calls take only a few kinds of line:
//! `code` reads those in functions, `data` the constants, and `debug` the positions in the source.

mod code;
mod data;
mod debug;
mod text;

use std::fs;
use std::sync::Arc;

use anyhow::{Context, Result};

use self::data::Constants;
use self::debug::Metadata;
use crate::compile::Unit;
use crate::place::Place;

/// The code of one crate.
pub struct Module {
    pub functions: Vec<Function>,
    /// What its statics point to.
    pub statics: Pointers,
    pub is_users: bool,
    /// Whether a method call has the position of its name. Before Rust 1.89 it has its receiver's.
    pub places_methods: bool,
}

/// A function, with one set of generic arguments.
pub struct Function {
    pub symbol: String,
    pub name: String,
    /// The machine types of its result and parameters.
    pub signature: String,
    pub place: Option<Place>,
    /// Whether it is the body of a future.
    pub is_async: bool,
    pub calls: Vec<Call>,
    pub pointers: Pointers,
}

impl Function {
    /// std's source is under `/rustc`, or in the toolchain if that has `rust-src`.
    pub fn is_stds(&self) -> bool {
        self.place.as_ref().is_none_or(|place| {
            let folders: Vec<_> = place.file.iter().filter_map(|folder| folder.to_str()).collect();
            folders
                .windows(3)
                .any(|folders| matches!(folders, ["library", "core" | "alloc" | "std", "src"]))
        })
    }
}

pub struct Call {
    pub callee: Callee,
    pub place: Option<Place>,
}

pub enum Callee {
    Symbol(String),
    /// The function at this many bytes into a vtable. The first drops the value.
    Slot {
        offset: usize,
        signature: String,
    },
    Pointer {
        signature: String,
    },
}

/// The code that something points to and does not call.
#[derive(Default)]
pub struct Pointers {
    pub functions: Vec<String>,
    pub objects: Vec<Object>,
}

/// A value becoming a trait object.
pub struct Object {
    pub vtable: Arc<Vtable>,
    pub place: Option<Place>,
    /// The symbol of a function that gets the object at once.
    pub passed_to: Option<String>,
}

pub struct Vtable {
    /// The path of the trait. One that a constant holds does not say.
    pub implemented: Option<String>,
    /// The offset and symbol of each function.
    pub slots: Vec<(usize, String)>,
}

pub fn read(unit: &Unit) -> Result<Module> {
    let text = fs::read_to_string(&unit.ir)
        .with_context(|| format!("could not read `{}`", unit.ir.display()))?;
    // The parts come in this order, and the last is the largest.
    let (rest, metadata) = text.split_at(text.find("\n!").unwrap_or(text.len()));
    let (data, code) = rest.split_at(rest.find("\ndefine ").unwrap_or(rest.len()));
    let places_methods =
        text::number_after(metadata, "rustc version 1.").is_none_or(|minor| minor >= 89);
    let metadata = Metadata::index(metadata);
    let constants = Constants::read(data, &metadata);
    let bodies = code.split("\ndefine ").skip(1);
    Ok(Module {
        functions: bodies.filter_map(|body| code::read(body, &constants, &metadata)).collect(),
        statics: constants.of_statics(),
        is_users: !unit.files.is_empty(),
        places_methods,
    })
}

pub fn demangle(symbol: &str) -> String {
    format!("{:#}", rustc_demangle::demangle(symbol))
}
