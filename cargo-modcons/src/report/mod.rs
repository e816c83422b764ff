//! What the user is told. `cycle`, `advice` and `unseen` choose the words, and `print` lays them out.

mod advice;
mod cycle;
mod print;
mod unseen;

use annotate_snippets::{Group, Level, Renderer};
use anstream::eprintln;
use clap_cargo::style::HEADER;

pub use self::cycle::cycle;
pub use self::print::Printer;
pub use self::unseen::unseen;
use crate::allow::Entry;
use crate::options::Options;
use crate::place::Place;

#[derive(Default)]
pub struct Report {
    severity: Severity,
    /// The kind of report, for programs.
    code: &'static str,
    message: String,
    /// What `allow` would list.
    name: Option<String>,
    /// The first is the primary one.
    labels: Vec<(Place, String)>,
    notes: Vec<String>,
    helps: Vec<Help>,
}

#[derive(Clone, Copy, Default)]
enum Severity {
    Error,
    Warning,
    #[default]
    Note,
}

struct Help {
    message: String,
    /// An attribute, and the place that it goes before.
    insertion: Option<(Place, &'static str)>,
}

impl From<String> for Help {
    fn from(message: String) -> Self {
        Self { message, insertion: None }
    }
}

pub fn unmatched(Entry { name, origin }: &Entry) -> Report {
    Report {
        severity: Severity::Warning,
        code: "unmatched_allow",
        message: format!("`allow` lists `{name}`, which is on no unguarded cycle"),
        notes: vec![format!("it is under {origin}")],
        helps: vec!["remove it, or spell it as a report does".to_owned().into()],
        ..Report::default()
    }
}

pub fn old_compiler() -> Report {
    Report {
        severity: Severity::Warning,
        code: "old_compiler",
        message: "before Rust 1.89, a cycle through a trait object can be missed".to_owned(),
        helps: vec!["run `cargo +stable modcons check`".to_owned().into()],
        ..Report::default()
    }
}

pub fn progress(options: &Options, verb: &str, object: &str) {
    if !options.quiet {
        eprintln!("{HEADER}{verb:>12}{HEADER:#} {object}");
    }
}

pub fn conclusion(options: &Options, marks: usize) {
    match marks {
        0 => progress(options, "Checked", "and found no recursion that can overflow the stack"),
        1 => error("1 change would guard all the recursion that was found"),
        _ => error(&format!("{marks} changes would guard all the recursion that was found")),
    }
}

pub fn failure(failure: &anyhow::Error) {
    error(&format!("{failure:#}"));
}

fn error(message: &str) {
    eprintln!(
        "{}",
        Renderer::styled().render(&[Group::with_title(Level::ERROR.primary_title(message))])
    );
}

/// `a`, `a and b`, or `a, b and c`.
fn listed(parts: &[String]) -> String {
    match parts {
        [rest @ .., last] if !rest.is_empty() => format!("{} and {last}", rest.join(", ")),
        _ => parts.concat(),
    }
}
