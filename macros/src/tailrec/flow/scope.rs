//! The values that are alive during the walk, and the names of those that are variables.

use std::collections::HashMap;

use proc_macro2::Ident;
use syn::{Expr, Type};

use super::walk::Walker;
use super::{Binding, Declared, Event, Guess, Loan, Origin, Value, ValueId};
use crate::body::syntax::{self, hygiene};
use crate::common::spelling;

#[derive(Default)]
pub struct Extent {
    /// What lives to the end of a block, shadowed or not.
    pub variables: Vec<ValueId>,
    /// What lives to the end of a statement.
    pub temporaries: Vec<ValueId>,
    by_name: HashMap<String, Vec<ValueId>>,
}

pub fn kind_of_type(ty: &Type) -> Guess {
    match spelling::bare(ty) {
        Type::Reference(_) => Guess::Reference,
        Type::Array(_) => Guess::Owned,
        ty if spelling::is_scalar(ty) => Guess::Scalar,
        ty if spelling::is_one_of(ty, &["String", "Vec"]) => Guess::Owned,
        _ => Guess::Unknown,
    }
}

impl Walker<'_, '_> {
    fn begin(&mut self, origin: Origin, kind: Guess, loans: Vec<Loan>) -> ValueId {
        let (id, loop_depth) = (self.flow.values.len(), self.around.loop_depth);
        let (stored, sources) = (Vec::new(), Vec::new());
        self.flow.values.push(Value {
            origin,
            kind,
            is_input: false,
            is_shared: false,
            is_out_of_order: false,
            loans,
            stored,
            sources,
            loop_depth,
        });
        self.event(Event::Begin(id));
        id
    }

    pub(super) fn temporary(&mut self, origin: Origin, kind: Guess, loans: Vec<Loan>) -> ValueId {
        let id = self.begin(origin, kind, loans);
        self.scope.temporaries.push(id);
        id
    }

    /// Begins a value without a name that lives to the end of the block.
    pub(super) fn lasting(&mut self, origin: Origin) {
        let id = self.begin(origin, Guess::Unknown, Vec::new());
        self.scope.variables.push(id);
    }

    pub(super) fn declare(
        &mut self,
        ident: Ident,
        is_mutable: bool,
        declared: Option<Declared>,
        kind: Guess,
    ) -> ValueId {
        let (name, declared) = (syntax::name(&ident), declared.filter(|_| !self.around.is_fixed));
        let id =
            self.begin(Origin::Variable(Binding { ident, is_mutable, declared }), kind, Vec::new());
        self.scope.variables.push(id);
        self.scope.by_name.entry(name).or_default().push(id);
        id
    }

    /// Ends the variables after the first `count`.
    pub(super) fn end_variables(&mut self, count: usize) {
        for id in self.scope.variables.split_off(count).into_iter().rev() {
            if let Some(variable) = self.flow.variable(id) {
                self.scope.by_name.get_mut(&syntax::name(&variable.ident)).and_then(Vec::pop);
            }
            self.event(Event::End(id));
        }
    }

    /// Ends the temporaries after the first `count` that `ends` picks.
    pub(super) fn end_temporaries(&mut self, count: usize, ends: impl Fn(&Origin) -> bool) {
        for id in self.scope.temporaries.split_off(count) {
            if ends(&self.flow.values[id].origin) {
                self.event(Event::End(id));
            } else {
                self.scope.temporaries.push(id);
            }
        }
    }

    /// Runs `walk` as code at whose end its temporaries and variables are dropped.
    pub(super) fn scoped<T>(&mut self, walk: impl FnOnce(&mut Self) -> T) -> T {
        let (variables, temporaries) = (self.scope.variables.len(), self.scope.temporaries.len());
        let result = self.within(|around| around.older_variables = variables, walk);
        self.end_variables(variables);
        self.end_temporaries(temporaries, |_| true);
        result
    }

    pub(super) fn resolve(&self, ident: &Ident) -> Option<ValueId> {
        let named = self.scope.by_name.get(&syntax::name(ident))?;
        // Inside `macro_rules!`, two variables of one name need not shadow each other.
        let same = named.iter().rfind(|&&id| named.len() > 1 && self.is_same_name(id, ident));
        same.or(named.last()).copied()
    }

    pub(super) fn is_same_name(&self, id: ValueId, ident: &Ident) -> bool {
        self.flow.variable(id).is_some_and(|variable| hygiene(&variable.ident) == hygiene(ident))
    }

    pub(super) fn variable_at(&self, expr: &Expr) -> Option<ValueId> {
        self.resolve(syntax::as_ident(expr)?)
    }
}
