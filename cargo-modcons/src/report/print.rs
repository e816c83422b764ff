//! Lays a report out as rustc does, for a person or as JSON.

use std::io::Write;
use std::ops::Range;
use std::path::Path;

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};
use anyhow::Result;
use cargo_metadata::Metadata;
use serde_json::{Value, json};

use super::{Help, Report, Severity};
use crate::name;
use crate::options::{Format, Options};
use crate::place::{Place, canonical};
use crate::source::Source;

pub struct Printer<'a> {
    format: Format,
    /// Paths are printed from here, as cargo's are.
    root: std::sync::Arc<Path>,
    source: &'a Source<'a>,
}

/// A place as a stretch of its file.
struct Span<'a> {
    path: String,
    text: &'a str,
    line: Range<usize>,
    bytes: Range<usize>,
}

impl<'a> Printer<'a> {
    pub fn new(options: &Options, metadata: &Metadata, source: &'a Source) -> Self {
        Self {
            format: options.message_format,
            root: canonical(metadata.workspace_root.as_ref()),
            source,
        }
    }

    pub fn print(&self, report: &Report) -> Result<()> {
        match self.format {
            Format::Human => {
                writeln!(anstream::stderr(), "{}\n", self.render(report, &Renderer::styled()))?;
            }
            Format::Json => writeln!(std::io::stdout(), "{}", self.json(report))?,
        }
        Ok(())
    }

    /// The word at a place, or where only the line is known, that line.
    fn span(&self, place: &Place) -> Span<'a> {
        let text = self.source.files.get(&place.file).map_or("", |file| &file.text);
        let start: usize =
            text.split_inclusive('\n').take(place.line.saturating_sub(1)).map(str::len).sum();
        let line = text[start..].lines().next().unwrap_or("");
        let at = place.column.checked_sub(1).and_then(|column| line.char_indices().nth(column));
        let bytes = match at {
            Some((at, first)) => {
                let length =
                    line[at..].find(|next| !name::is_in_word(next)).unwrap_or(line.len() - at);
                at..at + length.max(first.len_utf8())
            }
            None => line.len() - line.trim_start().len()..line.len(),
        };
        Span {
            path: place.file.strip_prefix(&self.root).unwrap_or(&place.file).display().to_string(),
            text,
            line: start..start + line.len(),
            bytes: start + bytes.start..start + bytes.end,
        }
    }

    /// The place of an attribute, and its text, which ends in the item's indentation.
    fn insertion(&self, help: &Help) -> Option<(Span<'a>, String)> {
        let (place, attribute) = help.insertion.as_ref()?;
        let span = self.span(place);
        let before = &span.text[span.line.start..span.bytes.start];
        let gap = if before.trim().is_empty() { format!("\n{before}") } else { " ".to_owned() };
        Some((
            Span { bytes: span.bytes.start..span.bytes.start, ..span },
            format!("{attribute}{gap}"),
        ))
    }

    fn render(&self, report: &Report, renderer: &Renderer) -> String {
        let (level, is_list) = match report.severity {
            Severity::Error => (Level::ERROR, false),
            Severity::Warning => (Level::WARNING, false),
            Severity::Note => (Level::NOTE, true),
        };
        let mut group = Group::with_title(level.primary_title(&report.message));
        let mut files: Vec<(Span, Vec<_>)> = Vec::new();
        for (number, (place, label)) in report.labels.iter().enumerate() {
            let span = self.span(place);
            if is_list {
                let entry = format!("{label} at {}:{}", span.path, place.line);
                group = group.element(Level::NOTE.no_name().message(entry));
                continue;
            }
            let kind = if number == 0 { AnnotationKind::Primary } else { AnnotationKind::Context };
            let annotation =
                kind.span(span.bytes.clone()).label((!label.is_empty()).then_some(label.as_str()));
            match files.iter_mut().find(|(file, _)| file.path == span.path) {
                Some((_, annotations)) => annotations.push(annotation),
                None => files.push((span, vec![annotation])),
            }
        }
        let snippets = files.into_iter().map(|(file, annotations)| {
            Snippet::source(file.text).path(file.path).annotations(annotations)
        });
        group = group
            .elements(snippets)
            .elements(report.notes.iter().map(|note| Level::NOTE.message(note)));
        let helps = report.helps.iter().map(|help| Level::HELP.message(&help.message));
        renderer.render(&[group.elements(helps)])
    }

    /// A `compiler-message` of cargo's, so that what reads those reads this.
    fn json(&self, report: &Report) -> Value {
        let child = |level, message: &str, spans: Vec<Value>| json!({ "level": level, "message": message, "spans": spans, "code": null, "children": [], "rendered": null });
        let notes = report.notes.iter().map(|note| child("note", note, Vec::new()));
        let helps = report.helps.iter().map(|help| {
            let spans = self.insertion(help).map(|(span, text)| span.json(true, "", Some(&text)));
            child("help", &help.message, spans.into_iter().collect())
        });
        let spans = report
            .labels
            .iter()
            .enumerate()
            .map(|(number, (place, label))| self.span(place).json(number == 0, label, None));
        let own = report.labels.first().and_then(|(place, _)| self.source.files.get(&place.file));
        let unit = own.or(self.source.files.values().next()).map(|file| file.unit);
        json!({
            "reason": "compiler-message",
            "package_id": unit.map(|unit| &unit.package),
            "target": unit.map(|unit| &unit.target),
            "name": report.name,
            "message": {
                "$message_type": "diagnostic",
                "level": match report.severity {
                    Severity::Error => "error",
                    Severity::Warning => "warning",
                    Severity::Note => "note",
                },
                "code": { "code": format!("modcons::{}", report.code), "explanation": null },
                "message": report.message,
                "spans": spans.collect::<Vec<_>>(),
                "children": notes.chain(helps).collect::<Vec<_>>(),
                "rendered": self.render(report, &Renderer::plain()) + "\n\n",
            },
        })
    }
}

impl Span<'_> {
    fn json(&self, is_primary: bool, label: &str, replacement: Option<&str>) -> Value {
        let line = self.text[..self.line.start].matches('\n').count() + 1;
        let [start, end] = [self.bytes.start, self.bytes.end]
            .map(|at| self.text[self.line.start..at].chars().count() + 1);
        json!({
            "file_name": self.path,
            "byte_start": self.bytes.start,
            "byte_end": self.bytes.end,
            "line_start": line,
            "line_end": line,
            "column_start": start,
            "column_end": end,
            "is_primary": is_primary,
            "text": [{ "text": self.text[self.line.clone()], "highlight_start": start, "highlight_end": end }],
            "label": (!label.is_empty()).then_some(label),
            "suggested_replacement": replacement,
            "suggestion_applicability": replacement.map(|_| "MaybeIncorrect"),
            "expansion": null,
        })
    }
}
