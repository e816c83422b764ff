//! Reads what rustc printed, and finds the case and the line that each message is about.

use std::collections::BTreeMap;

use crate::batch::Case;

pub struct Diagnostic {
    pub text: String,
    /// The line of the case that it points at.
    pub line: String,
    pub number: usize,
}

pub type ByCase = BTreeMap<String, Vec<Diagnostic>>;

/// The messages of one `level`, which is "error" or "warning".
pub fn by_case(printed: &str, level: &str, cases: &[Case]) -> ByCase {
    let mut found = ByCase::new();
    let parted = printed.replace("\nerror", "\0error").replace("\nwarning", "\0warning");
    for text in parted.split('\0').filter(|text| text.starts_with(level)) {
        if let Some((case, number)) = place_at_fault(text, cases) {
            let line = case.source.lines().nth(number - 1).unwrap_or_default().to_owned();
            let diagnostic = Diagnostic { text: format!("{text}\n"), line, number };
            found.entry(case.name.clone()).or_default().push(diagnostic);
        }
    }
    found
}

/// The first few.
pub fn shown(diagnostics: &[Diagnostic]) -> String {
    diagnostics.iter().take(3).map(|diagnostic| &*diagnostic.text).collect()
}

/// The first case in which a message has carets. Its other labels may point into any case.
fn place_at_fault<'a>(text: &str, cases: &'a [Case]) -> Option<(&'a Case, usize)> {
    let mut shown = None;
    for line in text.lines().map(str::trim_start) {
        if let Some(place) = line.strip_prefix("--> ").or(line.strip_prefix("::: ")) {
            let in_case = |case: &'a Case| {
                let position = place.strip_prefix(&format!("{}.rs:", case.name))?;
                Some((case, position.split(':').next()?.parse().ok()?))
            };
            shown = cases.iter().find_map(in_case).or(shown);
        } else if shown.is_some() && line.starts_with('|') && line.contains('^') {
            break;
        }
    }
    shown
}
