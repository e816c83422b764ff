//! Connects each call through a vtable or a function pointer to the `targets` that fit it.
//!
//! IR gives such a call's signature, and its offset in the vtable, but not its trait. That comes from a `dyn`
//! in the caller's name, or else the method's name is read from the source.

use std::collections::{HashMap, HashSet};
use std::fs;
use std::path::Path;

use petgraph::graph::NodeIndex;

use super::targets::{Table, Target, Targets};
use super::{Graph, Node};
use crate::ir::{Callee, Function, Module};
use crate::name;
use crate::place::Place;
use crate::source::Source;

/// What is known of the function that is called.
#[derive(PartialEq, Eq, Hash)]
enum Wanted<'a> {
    /// The glue of a `dyn` type with these bounds.
    Drop(&'a str),
    Method(Method<'a>),
    /// A function with this signature.
    Pointer(&'a str),
}

#[derive(PartialEq, Eq, Hash)]
struct Method<'a> {
    offset: usize,
    signature: &'a str,
    /// The bounds of the `dyn` type.
    object: Option<&'a str>,
    name: Option<String>,
    /// Another crate cannot name a trait of the user's, unless it is given one as a generic argument.
    may_be_users: bool,
}

pub fn connect<'a>(graph: &mut Graph<'a>, modules: &'a [Module], source: &Source) {
    let targets = Targets::gather(graph, modules, source);
    let (mut sites, mut texts) = (Vec::new(), HashMap::new());
    for (caller, function) in graph.functions.iter() {
        for call in &function.calls {
            let name = || method_at(call.place.as_ref()?, &mut texts);
            let wanted = Wanted::by(function, &call.callee, name, source);
            sites.extend(wanted.map(|wanted| (caller, call.place.as_ref(), wanted)));
        }
    }
    // A vtable does not give its trait's arguments, but the calls of a `dyn` type show their effect.
    let mut uses = HashMap::<_, Vec<_>>::new();
    for (.., wanted) in &sites {
        if let Wanted::Method(Method { offset, signature, object: Some(object), .. }) = *wanted {
            uses.entry(object).or_default().push((offset, signature));
        }
    }
    let mut dispatches = HashMap::new();
    for (caller, place, wanted) in sites {
        let dispatch = *dispatches.entry(wanted).or_insert_with_key(|wanted| {
            let (dispatch, mut seen) = (graph.calls.add_node(Node::Dispatch), HashSet::new());
            for target in
                wanted.among(&targets, &uses).into_iter().filter(|target| seen.insert(*target))
            {
                graph.calls.add_edge(dispatch, target, None);
            }
            dispatch
        });
        graph.calls.add_edge(caller, dispatch, place);
    }
}

impl<'a> Wanted<'a> {
    fn by(
        caller: &'a Function,
        callee: &'a Callee,
        name: impl FnOnce() -> Option<String>,
        source: &Source,
    ) -> Option<Self> {
        let objects = || name::objects(&caller.name);
        Some(match callee {
            Callee::Slot { offset: 0, .. } => Self::Drop(objects().next()?),
            Callee::Slot { offset, signature } => Self::Method(Method {
                offset: *offset,
                signature,
                // In other code it may be any generic argument.
                object: objects().next().filter(|_| caller.is_stds()),
                name: name(),
                may_be_users: source.holds(caller)
                    || objects().any(|bounds| source.owns(name::principal(bounds))),
            }),
            // Runtimes and error types keep tables of their own, and a signature says too little to tell
            // their entries apart.
            Callee::Pointer { signature }
                if source.holds(caller) || caller.name.contains("fn(") =>
            {
                Self::Pointer(signature)
            }
            Callee::Symbol(_) | Callee::Pointer { .. } => return None,
        })
    }

    fn among(&self, targets: &Targets, uses: &HashMap<&str, Vec<(usize, &str)>>) -> Vec<NodeIndex> {
        match self {
            Self::Pointer(signature) => {
                targets.pointers.get(signature).cloned().unwrap_or_default()
            }
            Self::Drop(object) => {
                let uses = uses.get(object).map_or(&[][..], Vec::as_slice);
                let fits = |Table { slots, .. }: &Table| {
                    slots.is_empty() || uses.iter().all(|used| slots.contains(used))
                };
                let drops = targets
                    .drops
                    .iter()
                    .filter(|drop| drop.table.is_for(object) && fits(&drop.table));
                drops.map(|drop| drop.node).collect()
            }
            Self::Method(method) => {
                let methods = targets.methods.get(method.signature).into_iter().flatten();
                methods.filter(|target| method.fits(target)).map(|target| target.node).collect()
            }
        }
    }
}

impl Method<'_> {
    fn fits(&self, Target { function, offset, table, .. }: &Target) -> bool {
        // The body of a future is a closure, and has no name.
        let is_named = |wanted: &String| {
            function.is_async && wanted == "poll"
                || name::printed(&function.name).split("::").any(|part| part == wanted)
        };
        offset.map_or(self.name.is_some(), |offset| offset == self.offset)
            && (self.may_be_users || !table.is_users)
            && self.object.is_none_or(|object| table.traits.is_empty() || table.is_for(object))
            && self.name.as_ref().is_none_or(is_named)
    }
}

/// The name at a place, if it is that of a method call.
fn method_at<'a>(place: &'a Place, texts: &mut HashMap<&'a Path, Vec<String>>) -> Option<String> {
    let lines = texts.entry(&place.file).or_insert_with(|| {
        fs::read_to_string(&place.file).unwrap_or_default().lines().map(str::to_owned).collect()
    });
    let line = lines.get(place.line - 1)?;
    let (before, rest) = line.split_at(line.char_indices().nth(place.column.checked_sub(1)?)?.0);
    let (word, after) = rest.split_at(rest.find(|character| !name::is_in_word(character))?);
    let is_method = before.ends_with('.') && !before.ends_with("..") && after.starts_with('(');
    is_method.then(|| word.to_owned())
}
