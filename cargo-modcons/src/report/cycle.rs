//! The report of one mark, with a cycle that needs it.

use super::{Report, Severity, advice, listed};
use crate::fewest::{Cycle, Finding};
use crate::graph::{Graph, Node};
use crate::marks::{Mark, Marks, Member, Subject, Way};
use crate::name;
use crate::options::Options;
use crate::place::Place;
use crate::source::{Field, Source};

/// One of the user's items on a cycle.
struct Step<'a> {
    mark: &'a Mark<'a>,
    way: &'a Way,
    /// Of its call towards the next step.
    call: Option<&'a Place>,
    /// Whether that passes through a trait object or a function pointer.
    is_indirect: bool,
    /// The names of the functions on the way there.
    through: String,
}

pub fn cycle(
    finding: &Finding,
    graph: &Graph,
    marks: &Marks,
    source: &Source,
    options: &Options,
) -> Report {
    let (mark, ways) = (&marks.all[finding.mark], finding.cycles.keys().collect::<Vec<_>>());
    let steps =
        finding.cycles.values().next().map_or_else(Vec::new, |cycle| steps(cycle, graph, marks));
    let mut labels: Vec<_> =
        mark.place.iter().map(|place| (place.clone(), String::new())).collect();
    for (at, step) in steps.iter().enumerate() {
        let next = &steps[(at + 1) % steps.len()];
        let number = if steps.len() > 1 { format!("{}. ", at + 1) } else { String::new() };
        labels.extend(step.place(next, source).map(|place| (place, number + &step.describe(next))));
    }
    let names: Vec<_> = steps
        .iter()
        .chain(steps.first())
        .map(|step| format!("`{}`", step.mark.name_of(step.way)))
        .collect();
    let mut notes = vec![format!("the cycle is {}", names.join(" -> "))];
    if steps.iter().any(|step| step.is_indirect) {
        notes.push("an indirect call is taken to reach everything that fits it".to_owned());
    }
    if options.verbose {
        notes.extend(finding.cycles.values().map(|cycle| in_full(cycle, graph)));
    }
    // The type's name would allow its other ways too, and those have reports of their own.
    let name = match mark.subject {
        Subject::OwnDrop | Subject::Derive(_) => {
            ways.first().map_or_else(String::new, |way| mark.name_of(way))
        }
        _ => mark.name().to_owned(),
    };
    let mut helps = if graph.has_idle_guard {
        vec![advice::IDLE_GUARD.to_owned().into()]
    } else {
        advice::for_mark(mark, &ways)
    };
    helps.push(
        format!(
            "if it is never deep, add \"{name}\" to `allow` under `[package.metadata.modcons]`"
        )
        .into(),
    );
    let message = format!("`{}` can overflow the stack{}", mark.name(), when(&ways));
    Report {
        severity: Severity::Error,
        code: "unguarded_recursion",
        message,
        name: Some(name),
        labels,
        notes,
        helps,
    }
}

fn in_full(cycle: &Cycle, graph: &Graph) -> String {
    let names = cycle.iter().filter_map(|(node, _)| match graph.calls[*node] {
        Node::Function(function) => Some(function.name.as_str()),
        Node::Dispatch => Some("(an indirect call)"),
        Node::Object { .. } => None,
    });
    format!("in full:\n{}", names.collect::<Vec<_>>().join("\n"))
}

fn when(ways: &[&Way]) -> String {
    let parts = ways.iter().filter_map(|way| match way {
        Way::Call => None,
        Way::Object(implemented) => Some(format!("the `dyn {implemented}` that it makes")),
        Way::Drop => Some("its drop".to_owned()),
        Way::Derive(derive) => Some(format!("`{derive}`")),
    });
    let parts: Vec<_> = parts.collect();
    match (parts.is_empty(), ways.contains(&&Way::Call)) {
        (true, _) => String::new(),
        (false, true) => format!(" in its calls and in {}", listed(&parts)),
        (false, false) => format!(" in {}", listed(&parts)),
    }
}

/// The links of drop glue, the adapters of std and an item's own closures all fall to the step before them.
fn steps<'a>(cycle: &Cycle<'a>, graph: &Graph, marks: &'a Marks) -> Vec<Step<'a>> {
    let mut steps: Vec<Step> = Vec::new();
    for &(node, call) in cycle {
        if let Some(Member { mark, way }) = marks.of(node) {
            let mark = &marks.all[*mark];
            match steps.last_mut().filter(|last| {
                name::without_closures(last.mark.name()) == name::without_closures(mark.name())
            }) {
                Some(last) => last.call = call.or(last.call),
                None => {
                    steps.push(Step {
                        mark,
                        way,
                        call,
                        is_indirect: false,
                        through: String::new(),
                    });
                }
            }
        } else if let Some(last) = steps.last_mut() {
            match graph.calls[node] {
                Node::Function(function) => last.through += &function.name,
                _ => last.is_indirect = true,
            }
        }
    }
    steps
}

impl Step<'_> {
    /// The call, or for a type the field that seems to lead on.
    fn place(&self, next: &Self, source: &Source) -> Option<Place> {
        let call = self.call.filter(|call| source.has(call)).cloned();
        let Some(item) = self.mark.item.filter(|item| item.is_type()) else { return call };
        let wanted = [next.ident(), if self.is_indirect { "dyn" } else { "Self" }];
        let fields = item
            .fields()
            .iter()
            .filter(|field| field.words.iter().any(|word| wanted.contains(&&**word)));
        let strangers = |field: &&Field| {
            field.words.iter().filter(|word| !self.through.contains(*word)).count()
        };
        Some(fields.min_by_key(strangers).map_or(&item.place, |field| &field.place).clone())
    }

    fn ident(&self) -> &str {
        name::last_segment(name::without_closures(self.mark.name()))
    }

    fn describe(&self, next: &Self) -> String {
        let (own, other) = (self.ident(), next.ident());
        let (holds, calls) =
            if self.is_indirect { ("may hold", "may call") } else { ("holds", "calls") };
        match (self.way, next.way) {
            (Way::Object(_), _) => format!("`{own}` makes an object here, which may hold another"),
            (Way::Drop, _) if self.mark.subject == Subject::Closure => {
                format!("a closure in `{own}` {holds} a value that leads back")
            }
            (Way::Drop, Way::Drop) | (Way::Derive(_), Way::Derive(_)) => {
                format!("`{own}` {holds} `{other}`")
            }
            (Way::Drop, _) => format!("the drop of `{own}` {calls} `{other}`"),
            (_, Way::Drop) => format!("`{own}` drops `{other}`"),
            (_, Way::Derive(derive)) => format!("`{own}` {calls} `{derive}` of `{other}`"),
            (Way::Derive(derive), _) => format!("`{derive}` of `{own}` {calls} `{other}`"),
            (Way::Call, _) => format!("`{own}` {calls} `{other}`"),
        }
    }
}
