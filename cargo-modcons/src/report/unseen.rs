//! The generic items that have no code until something instantiates them.

use std::collections::HashSet;

use super::Report;
use crate::graph::Graph;
use crate::name;
use crate::options::{Format, Options};
use crate::source::{Item, Source};

/// How many of each kind a person is shown, unless they ask for all.
const SHOWN: usize = 5;

pub fn unseen(graph: &Graph, source: &Source, options: &Options) -> Vec<Report> {
    let (mut seen, mut types) = (HashSet::new(), HashSet::new());
    for function in &graph.functions.all {
        types.extend(name::dropped(&function.name).map(name::path));
        types.extend(name::qualified(&function.name).map(|name| name::path(name.ty)));
        // The `main` of a test has the first line of its crate, whatever is there.
        let around = function.place.iter().flat_map(|place| source.around(place));
        seen.extend(
            around.filter(|item| function.name.contains(&item.ident)).map(|item| &item.place),
        );
    }
    seen.extend(types.into_iter().filter_map(|ty| source.type_at(ty)).map(|item| &item.place));

    // Only a type that holds one of the user's, or an object, can be on a cycle by itself.
    let links: HashSet<_> = source
        .items()
        .filter(|item| item.is_type())
        .map(|item| &*item.ident)
        .chain(["Self", "dyn"])
        .collect();
    let may_recurse = |item: &Item| {
        !item.is_type()
            || item
                .fields()
                .iter()
                .flat_map(|field| &field.words)
                .any(|word| links.contains(&**word))
    };
    let unseen = source.items().filter(|item| {
        item.is_generic && !item.is_test && !seen.contains(&item.place) && may_recurse(item)
    });
    let (types, functions): (Vec<_>, _) = unseen.partition(|item| item.is_type());
    [(types, "type"), (functions, "function")]
        .into_iter()
        .filter(|(items, _)| !items.is_empty())
        .map(|(items, kind)| report(&items, kind, options))
        .collect()
}

fn report(items: &[&Item], kind: &str, options: &Options) -> Report {
    let message = match items.len() {
        1 => format!("1 generic {kind} was not checked, since nothing instantiates it"),
        count => {
            format!("{count} generic {kind}s were not checked, since nothing instantiates them")
        }
    };
    let is_cut = items.len() > SHOWN && !options.verbose && options.message_format == Format::Human;
    let shown = if is_cut { &items[..SHOWN] } else { items };
    let help = format!(
        "a test that uses one has it checked{}",
        if is_cut { ", and `--verbose` lists them all" } else { "" }
    );
    Report {
        code: "not_instantiated",
        message,
        labels: shown
            .iter()
            .map(|item| (item.place.clone(), format!("`{}`", item.ident)))
            .collect(),
        helps: vec![help.into()],
        ..Report::default()
    }
}
