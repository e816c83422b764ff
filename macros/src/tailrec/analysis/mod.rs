//! Decides, from the events of a function, which calls join the loop and what each one needs.
//!
//! Each file answers one question. [`moves`] and [`borrows`] follow the values. [`reuse`],
//! [`opening`], [`split`] and [`holding`] plan edits that help whether or not a call loops. [`site`] judges
//! each call, by its [`route`] to the result, what comes [`later`], its [`operands`], its [`identity`], and
//! what is [`alive`].

mod alive;
mod borrows;
mod captures;
mod holding;
mod identity;
mod later;
mod leftover;
mod movable;
mod moves;
mod opening;
mod operands;
mod order;
mod presence;
mod reuse;
mod route;
mod site;
mod split;
mod types;

use std::collections::HashMap;

use self::borrows::Borrows;
use self::moves::Moves;
use super::flow::{self, Flow, Parsed, Trust, ValueId};
use super::group::Group;
use super::group::callees::Callee;
use super::plan::{Plan, Reuse, Split, Variable};
use crate::common::diagnostics::Errors;

/// What is known of a function before any of its calls is judged.
struct Facts<'a> {
    group: &'a Group,
    member: usize,
    flow: &'a Flow<'a>,
    moves: Moves,
    borrows: Borrows,
    splits: Vec<Split>,
    reuse: Reuse,
}

pub fn analyse(group: &Group, member: usize, errors: &mut Errors) -> Plan {
    let parsed = Parsed::default();
    let flow = &flow::walk(&group.members[member], member, &group.callees, &parsed, errors);
    let (moves, borrows) = (Moves::of(flow), Borrows::of(flow));
    let (splits, reuse) = (Vec::new(), Reuse::default());
    let mut facts = Facts { group, member, flow, moves, borrows, splits, reuse };
    let mut sources = HashMap::new();
    if !facts.caller().cannot_run_in_closure() {
        let mut splits = facts.possible_splits();
        // A spare cell cannot go with a future to another thread.
        if !facts.caller().is_async() {
            (facts.reuse, sources) = facts.plan_reuse(&mut splits);
        }
        facts.splits = facts.useful_splits(splits);
    }

    let mut calls = facts.judge_calls();
    if !facts.caller().is_async() {
        facts.finish_reuse(sources, &mut calls);
    }
    let mut declared: HashMap<_, Vec<_>> = HashMap::new();
    for (id, value) in flow.values.iter().enumerate() {
        let may_drop = value.kind.may_drop();
        if let Some(at) = flow.variable(id).and_then(|variable| variable.declared) {
            declared.entry(at).or_default().extend(facts.variable(id).map(|own| (own, may_drop)));
        }
    }
    let diverging = facts.moves.diverging.iter().map(|&call| (call, Trust::Diverges));
    let trusted =
        diverging.chain(flow.moving_macros.iter().map(|&call| (call, Trust::IsStd))).collect();
    let Facts { splits, reuse, .. } = facts;
    Plan { calls, declared, trusted, splits, reuse, macro_arguments: parsed.by_call().into() }
}

impl Facts<'_> {
    /// The function itself, as its calls see it.
    fn caller(&self) -> &Callee {
        &self.group.callees.all[self.member]
    }

    fn variable(&self, id: ValueId) -> Option<Variable> {
        let own = self.flow.variable(id)?;
        Some(Variable { id, ident: own.ident.clone(), is_mutable: own.is_mutable })
    }
}
