//! Knows modcons's guards by the names of the runtime functions that they call.

use std::collections::HashSet;

use petgraph::graph::NodeIndex;

use super::{Functions, Graph, Node};
use crate::ir::Function;
use crate::name;

/// The check of a build whose stack cannot grow.
const IDLE_CHECK: &str = "modcons::stack::fixed::has_room";

/// The check in a marked type's `drop`.
const BEFORE_DROP: &str = "modcons::stack::guard::before_drop";

/// A function that calls one of these is a guard. Those for serde give an error and no more stack.
const CHECKS: [&str; 5] = [
    "modcons::stack::guard::has_room",
    BEFORE_DROP,
    "modcons::stack::serde::room::is_checked",
    "modcons::stack::serde::room::typed",
    "modcons::stack::serde::room::untyped",
];

/// These are guards themselves. They run their argument with room, and drop it only as they unwind.
const GUARDS: [&str; 4] = [
    "modcons::stack::guard::grow",
    "modcons::stack::lazy::guarded::drop_guarded",
    // The attributes of `recursive` and `stacksafe` call these.
    "stacker::maybe_grow",
    "stacker::grow",
];

/// A marked function with large arguments asks this which of two guards to call.
const CHOOSER: &str = "::__way::<";

/// Empties a slot under the guard.
const SLOT_OWNER: &str = "modcons::stack::lazy::body::Filled";

/// Puts a guard around a future or an iterator that is in a box already.
const GUARDS_A_BOX: &str = " as modcons::stack::lazy::boxed::Boxed>::guarded";

pub fn remove_covered_calls(graph: &mut Graph) {
    let functions = &graph.functions;
    graph.has_idle_guard = functions.named(IDLE_CHECK).is_some();
    if graph.has_idle_guard {
        return graph.remove_calls(|_, _| false);
    }
    let is_covered = |node: &NodeIndex| match graph.calls[*node] {
        Node::Function(function) => is_guard(function, functions),
        Node::Object { maker, implemented, .. } => is_wrapped(maker, implemented, functions),
        Node::Dispatch => false,
    };
    let guards: HashSet<_> = graph.calls.node_indices().filter(is_covered).collect();
    let fields: HashSet<_> = functions
        .iter()
        .flat_map(|(glue, function)| {
            moved_fields(function, functions).into_iter().map(move |field| (glue, field))
        })
        .collect();
    graph.remove_calls(|caller, callee| {
        guards.contains(&caller) || fields.contains(&(caller, callee))
    });
}

fn is_guard(function: &Function, functions: &Functions) -> bool {
    // A marked `async fn` keeps its body's future in an `Option`, and has emptied that before it is dropped.
    let slot = name::dropped(&function.name).and_then(|ty| ty.strip_prefix("core::option::Option"));
    GUARDS.contains(&name::path(&function.name))
        || slot.is_some_and(|body| functions.glue_of(&format!("{SLOT_OWNER}{body}")).is_some())
        || functions.callees(function).any(|callee| {
            let is_chooser = || name::printed(&callee.name).ends_with("::__way");
            CHECKS.contains(&name::path(&callee.name))
                || callee.name.contains(CHOOSER) && is_chooser()
        })
}

/// Whether the guard of a function extends to an object of this trait that it returns.
pub fn is_lazy(implemented: &str) -> bool {
    let name = name::last_segment(implemented);
    matches!(name, "Future" | "Stream") || name.ends_with("Iterator")
}

/// Whether `maker` is the body of a marked function that guards the box which it returns.
fn is_wrapped(maker: &Function, implemented: &str, functions: &Functions) -> bool {
    let own = maker.name.split("::{closure").next().unwrap_or(&maker.name);
    is_lazy(implemented)
        && functions.named(own).is_some_and(|outer| {
            let is_on_the_way = |callee: &Function| {
                callee.name.contains(own) || callee.name.contains("modcons::stack::lazy::")
            };
            reached(outer, functions, is_on_the_way)
                .any(|callee| callee.name.contains(GUARDS_A_BOX))
        })
}

/// If `glue` drops a marked type, the glue of each field that it moves to another stack when one runs low.
///
/// That is every field if it has a leaf to put in its own place, and else those that can be emptied.
fn moved_fields(glue: &Function, functions: &Functions) -> Vec<NodeIndex> {
    let Some(ty) = name::dropped(&glue.name) else { return Vec::new() };
    let checks = |drop: &&Function| {
        functions.callees(drop).any(|callee| name::path(&callee.name) == BEFORE_DROP)
    };
    let Some(drop) = functions.callees(glue).find(checks) else { return Vec::new() };
    let helpers: Vec<_> =
        reached(drop, functions, |callee| callee.name.contains(&drop.name)).collect();
    let calls = |name: String| helpers.iter().any(|helper| helper.name == name);
    let has_leaf = calls(format!("core::mem::replace::<{ty}>"));
    let is_moved = |field: &&Function| {
        name::dropped(&field.name)
            .is_some_and(|ty| has_leaf || calls(format!("<modcons::probe::Probe<{ty}>>::__take")))
    };
    functions
        .callees(glue)
        .filter(is_moved)
        .filter_map(|field| functions.node(&field.symbol))
        .collect()
}

/// The functions that `start` leads to through those that are `on_the_way`, by calls and by objects that they make.
fn reached<'a>(
    start: &'a Function,
    functions: &Functions<'a>,
    is_on_the_way: impl Fn(&Function) -> bool,
) -> impl Iterator<Item = &'a Function> {
    let (mut waiting, mut seen) = (vec![start], HashSet::from([&start.symbol]));
    std::iter::from_fn(move || {
        let function = waiting.pop()?;
        if is_on_the_way(function) {
            let slots = function.pointers.objects.iter().flat_map(|object| &object.vtable.slots);
            let symbols = slots.map(|(_, symbol)| symbol).chain(&function.pointers.functions);
            let next = functions
                .callees(function)
                .chain(symbols.filter_map(|symbol| functions.get(symbol)));
            waiting.extend(next.filter(|next| seen.insert(&next.symbol)));
        }
        Some(function)
    })
}
