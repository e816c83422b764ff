//! Finds the recursive calls in one function, and decides which join the loop.
//!
//! One walk goes through the body in the order of evaluation. On the way down it knows where each
//! value goes ([`context`]), and what is alive ([`scope`], [`binding`], [`place`]). At a call,
//! [`site`] judges from those, along a [`route`]. [`reuse`] reads the walk's notes afterwards.

mod binding;
mod block;
mod context;
mod macros;
mod place;
mod reuse;
mod route;
mod scope;
mod site;
mod walk;

use std::collections::{HashMap, HashSet};

use proc_macro2::{Ident, Span};
use syn::{ItemFn, Safety};

pub use self::binding::bare_pattern;
pub use self::context::quiet_operand;
use self::context::{Destination, FrameId, Frames};
pub use self::reuse::Usage;
use self::scope::Scope;
use super::plan::{AnchorId, Call, Captures, Check, Plan, Reason, Reuse, VariableId};
use super::resolve::Callees;
use super::syntax::{self, Node};
use crate::common::diagnostics::Errors;

/// Something that would be alive during a call made here, apart from variables.
#[derive(Clone)]
enum Hazard {
    /// Its type decides.
    Check(Check),
    /// Nothing can be asked about it.
    Unknown(Reason),
}

/// What a part of the body inherits from the code around it.
#[derive(Clone, Copy)]
#[expect(clippy::struct_excessive_bools, reason = "they are independent")]
struct Surroundings {
    /// Where `return` sends its value.
    returns: Destination,
    /// Variables before this one are captured by a closure.
    first_uncaptured: VariableId,
    /// In a closure or `async` block that stays one.
    in_closure: bool,
    in_unsafe: bool,
    /// In an initialiser or scrutinee, from which a borrow can outlive the statement.
    in_binding: bool,
    /// In code that an earlier site repeats, to run it before its call.
    is_repeated: bool,
    /// Under `#[tailcall(false)]`.
    is_refused: bool,
    /// Counts labelled blocks too.
    loop_depth: usize,
    /// How many branches and loops lie around it.
    branch_depth: usize,
    /// Among the operands of a call that could store a borrow of one in another.
    may_be_stored: bool,
    anchor: Option<AnchorId>,
    item_scope: Option<Node>,
}

/// A loop or labelled block, and where `break` sends its value.
struct BreakTarget {
    label: Option<Ident>,
    is_loop: bool,
    destination: Destination,
}

struct Walker<'a> {
    callees: &'a Callees,
    caller: usize,
    returns_unit: bool,
    errors: &'a mut Errors,
    around: Surroundings,
    scope: Scope,
    frames: Frames<'a>,
    hazards: Vec<Hazard>,
    /// The expressions that have an operand evaluated and waiting.
    waiting: Vec<Node>,
    break_targets: Vec<BreakTarget>,
    /// The callees that an item in an enclosing block hides.
    hidden: Vec<usize>,
    /// A `#[tailcall]` that no call has claimed yet.
    consent: Option<Span>,
    /// The fields that a site repeats, and the blocks whose remaining statements one does.
    repeated: HashSet<Node>,
    calls: Vec<Call>,
    /// For each call, its innermost frame.
    call_frames: Vec<Option<FrameId>>,
    has_unknown_macro: bool,
    /// The uses of whole variables from outside a closure, each with whether it moves.
    captured: Vec<(VariableId, bool)>,
    /// The variables from outside a closure that it may move only a part of, each with the branch
    /// depth from which that is so.
    partly_captured: Vec<(VariableId, usize)>,
    captures: HashMap<FrameId, Captures>,
    usage: Usage,
}

/// Analyses `function`, which is callee number `caller`. The plan's reuse is left to [`Usage`].
pub fn analyse(
    function: &ItemFn,
    caller: usize,
    callees: &Callees,
    errors: &mut Errors,
) -> (Plan, Usage) {
    let returns_unit = callees.all[caller].returns_unit();
    let mut walker = Walker {
        callees,
        caller,
        returns_unit,
        errors,
        around: Surroundings {
            returns: Destination::Result(None),
            first_uncaptured: 0,
            in_closure: false,
            in_unsafe: matches!(function.sig.safety, Safety::Unsafe(_)),
            in_binding: false,
            is_repeated: false,
            is_refused: false,
            loop_depth: 0,
            branch_depth: 0,
            may_be_stored: false,
            anchor: None,
            item_scope: None,
        },
        scope: Scope::default(),
        frames: Frames::default(),
        hazards: Vec::new(),
        waiting: Vec::new(),
        break_targets: Vec::new(),
        hidden: Vec::new(),
        consent: None,
        repeated: HashSet::new(),
        calls: Vec::new(),
        call_frames: Vec::new(),
        has_unknown_macro: false,
        captured: Vec::new(),
        partly_captured: Vec::new(),
        captures: HashMap::new(),
        usage: Usage::default(),
    };
    walker.usage.sees_addresses = syntax::names_raw_pointer(function);
    walker.parameters(&function.sig);
    walker.block(&function.block, Destination::Result(None));
    walker.finish()
}

impl Walker<'_> {
    /// Runs `walk` with the surroundings changed.
    fn within<T>(
        &mut self,
        change: impl FnOnce(&mut Surroundings),
        walk: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let outer = self.around;
        change(&mut self.around);
        let result = walk(self);
        self.around = outer;
        result
    }

    fn finish(mut self) -> (Plan, Usage) {
        let locals = self.scope.locals;
        self.usage.note_variables(&locals);
        let variables: Vec<_> = locals.into_iter().map(|local| local.variable).collect();
        for site in self.calls.iter_mut().filter_map(|call| call.outcome.as_mut().ok()) {
            // Only now is it known which `mut` inputs are ever given a made value.
            site.checks.retain(|check| match check {
                Check::Harmless { value, .. } => {
                    value.variable().is_none_or(|id| variables[id].is_made)
                }
                _ => true,
            });
        }
        let mut declared: HashMap<_, Vec<_>> = HashMap::new();
        for (id, variable) in variables.iter().enumerate() {
            declared.entry(variable.declared).or_default().push(id);
        }
        let has_unknown_macro = self.has_unknown_macro;
        (
            Plan {
                calls: self.calls,
                variables,
                declared,
                reuse: Reuse::default(),
                captures: self.captures,
                has_unknown_macro,
            },
            self.usage,
        )
    }
}
