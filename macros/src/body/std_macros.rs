//! What the name of a macro suggests. Each guess is confirmed by rustc where it is used.

use proc_macro2::Ident;
use syn::{Macro, Path};

use super::syntax;
use crate::common::spelling::{is_among, is_punct};

/// How a macro treats its arguments. None of these declares a variable.
#[derive(Clone, Copy, PartialEq)]
pub enum MacroKind {
    /// It may evaluate them, and borrows them as `format_args!` does.
    Formats,
    /// As `Formats`, and then it diverges.
    Diverges,
    /// `vec!` moves them.
    Collects,
    /// `matches!` looks at the first.
    Matches,
    /// `ready!` moves its one argument, and may return.
    Polls,
    /// It evaluates none.
    Quotes,
}

/// Those in the runtime's `std_macros`, which confirms them.
#[rustfmt::skip]
const STD_MACROS: &[&str] = &[
    "assert", "assert_eq", "assert_ne", "debug_assert", "debug_assert_eq", "debug_assert_ne",
    "dbg", "eprint", "eprintln", "print", "println", "write", "writeln",
    "cfg", "concat", "line", "stringify", "format", "matches", "todo", "unimplemented", "unreachable", "vec",
];

pub fn macro_kind(name: &Ident) -> Option<MacroKind> {
    Some(match name.to_string().as_str() {
        "bail" | "panic" | "todo" | "unimplemented" | "unreachable" => MacroKind::Diverges,
        "vec" => MacroKind::Collects,
        "matches" => MacroKind::Matches,
        "ready" => MacroKind::Polls,
        "cfg" | "concat" | "line" | "stringify" => MacroKind::Quotes,
        "anyhow" | "ensure" | "debug" | "error" | "info" | "log" | "trace" | "warn" => {
            MacroKind::Formats
        }
        name if STD_MACROS.contains(&name) => MacroKind::Formats,
        _ => return None,
    })
}

pub fn kind_of(call: &Macro) -> Option<MacroKind> {
    syntax::segment(&call.path, 0).and_then(macro_kind)
}

/// Whether it is spelled as `vec![a, b]`, whose elements are evaluated once and in order.
pub fn is_list(call: &Macro) -> bool {
    let has_length = call.tokens.clone().into_iter().any(|token| is_punct(Some(&token), ";"));
    kind_of(call) == Some(MacroKind::Collects) && is_std_path(&call.path) && !has_length
}

/// Whether a macro of this name is std's, and so does not `return`.
pub fn is_std_macro(name: &Ident) -> bool {
    name == "panic" || is_among(name, STD_MACROS)
}

/// Whether `path` is a bare name, which `std_macros` can confirm, or starts at one of std's crates.
pub fn is_std_path(path: &Path) -> bool {
    let first = &path.segments[0].ident;
    path.segments.len() == 1 || first == "std" || first == "core" || first == "alloc"
}
