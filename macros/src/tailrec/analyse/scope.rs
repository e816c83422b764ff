//! The variables in scope, and how far each has been moved on the way to the current point.

use std::collections::HashMap;

use proc_macro2::Ident;

use crate::tailrec::plan::{Borrow, Consumer, Variable, VariableId};
use crate::tailrec::syntax::{self, Projection, hygiene};

/// What is guessed of a value from its spelling.
#[derive(Clone, Copy, PartialEq, Default)]
pub enum Kind {
    Reference,
    /// It owns its contents, so borrowing it borrows the variable.
    Owned,
    /// A number or the like.
    Scalar,
    #[default]
    Unknown,
}

pub struct Local {
    pub variable: Variable,
    pub kind: Kind,
    /// What its value visibly borrows from.
    pub borrows: Vec<Borrow>,
    pub loop_depth: usize,
    /// Whether it is declared as a shared reference, behind which nothing can be assigned.
    pub is_shared: bool,
}

#[derive(Clone, PartialEq, Default)]
pub enum Presence {
    /// It may still hold its value.
    #[default]
    Present,
    Moved,
    /// It was moved if its type is one that this consumes.
    MovedBy(Consumer),
}

#[derive(Clone, PartialEq, Default)]
pub struct State {
    pub presence: Presence,
    /// The parts that were moved out, each with whether that is sure.
    pub moved_parts: Vec<(Vec<Projection>, bool)>,
}

/// The states that one branch ended with, for the variables that it changed.
pub type Changes = HashMap<VariableId, State>;

#[derive(Default)]
pub struct Scope {
    pub locals: Vec<Local>,
    /// Those that are alive, shadowed or not, in order of declaration.
    pub alive: Vec<VariableId>,
    by_name: HashMap<String, Vec<VariableId>>,
    states: Vec<State>,
    /// The earlier state behind each change, so that a branch can be undone.
    undo: Vec<(VariableId, State)>,
}

impl Scope {
    pub fn declare(&mut self, local: Local) -> VariableId {
        let id = self.locals.len();
        self.by_name.entry(syntax::name(&local.variable.ident)).or_default().push(id);
        self.locals.push(local);
        self.states.push(State::default());
        self.alive.push(id);
        id
    }

    /// Ends the variables that were declared since `alive` had `length` entries.
    pub fn leave(&mut self, length: usize) {
        for id in self.alive.split_off(length) {
            self.by_name.get_mut(&syntax::name(&self.locals[id].variable.ident)).and_then(Vec::pop);
        }
    }

    pub fn resolve(&self, ident: &Ident) -> Option<VariableId> {
        let named = self.by_name.get(&syntax::name(ident))?;
        if named.len() > 1 {
            // Inside `macro_rules!`, two variables of one name need not shadow each other.
            let same = named.iter().rfind(|&&id| self.is_same_name(id, ident));
            return same.or(named.last()).copied();
        }
        named.last().copied()
    }

    pub fn is_same_name(&self, id: VariableId, ident: &Ident) -> bool {
        hygiene(&self.locals[id].variable.ident) == hygiene(ident)
    }

    pub fn is_visible(&self, id: VariableId) -> bool {
        self.resolve(&self.locals[id].variable.ident) == Some(id)
    }

    pub fn state(&self, id: VariableId) -> &State {
        &self.states[id]
    }

    pub fn change(&mut self, id: VariableId, change: impl FnOnce(&mut State)) {
        let before = self.states[id].clone();
        change(&mut self.states[id]);
        if before != self.states[id] {
            self.undo.push((id, before));
        }
    }

    /// Forgets the moves of the variables that code in a loop could assign again.
    pub fn revive_mutable(&mut self) {
        for id in self.alive.clone() {
            if self.locals[id].variable.is_mutable {
                self.change(id, |state| state.presence = Presence::Present);
            }
        }
    }

    pub fn start_branch(&self) -> usize {
        self.undo.len()
    }

    /// Undoes the branch that began at `start`.
    pub fn end_branch(&mut self, start: usize) -> Changes {
        let mut changes = Changes::new();
        for (id, before) in self.undo.split_off(start).into_iter().rev() {
            let after = std::mem::replace(&mut self.states[id], before);
            if self.alive.binary_search(&id).is_ok() {
                changes.entry(id).or_insert(after);
            }
        }
        changes
    }

    /// Goes on after one of `branches`. What they do not agree on may be present.
    pub fn join(&mut self, branches: Vec<Changes>) {
        let count = branches.len();
        let mut endings: HashMap<VariableId, Vec<State>> = HashMap::new();
        for (id, state) in branches.into_iter().flatten() {
            endings.entry(id).or_default().push(state);
        }
        for (id, mut states) in endings {
            if states.len() < count {
                states.push(self.states[id].clone());
            }
            let mut joined = states[0].clone();
            for state in &states[1..] {
                if state.presence != joined.presence {
                    joined.presence = Presence::Present;
                }
                for (part, is_sure) in &mut joined.moved_parts {
                    *is_sure &= state.moved_parts.contains(&(part.clone(), true));
                }
                for (part, _) in &state.moved_parts {
                    if joined.moved_parts.iter().all(|(known, _)| known != part) {
                        joined.moved_parts.push((part.clone(), false));
                    }
                }
            }
            self.change(id, |state| *state = joined);
        }
    }
}
