//! Writes a packed field back in time.
//!
//! Under `&mut`, such a field is lent from a copy in a slot, which writes it back when it is dropped. That
//! is after the last statement that uses the bindings, if that can be told, or else at the end of the arm.
//! It has to be back before the matched place is used again, which an `unsafe` block may do unseen, and
//! before an `.await`, as a future can be forgotten. So the loan is also ended before each such statement.
//! If the binding is used after that, the build fails. A binding of any other field borrows no slot.

use std::collections::BTreeMap;
use std::mem;

use proc_macro2::{Ident, Span, TokenStream};
use quote::quote_spanned;
use syn::{Expr, Pat, Stmt};

use super::case::Case;
use super::scrutinee::Scrutinee;
use super::shape::{binds, cases, has_rest};
use super::variables::Declaration;
use super::walk::Walker;
use crate::body::std_macros;
use crate::body::syntax::{self, Place, Projection, fields_of, overlap};
use crate::body::{code, pattern};
use crate::common::diagnostics::located;
use crate::common::spelling::is_among;

/// A variable, and the fields that lead from it.
pub type FieldPath = (usize, Vec<Projection>);

/// The slots of one pattern, which may borrow these places.
pub struct Loan {
    places: Vec<FieldPath>,
    slots: Vec<Ident>,
    /// How many closures are around it.
    depth: usize,
}

/// The loans that have to end before the current statement, each with the code that needs that.
pub type Due = BTreeMap<usize, Span>;

impl Walker {
    pub fn lend(&mut self, pattern: &Pat, case: &Case, scrutinee: &Scrutinee) {
        let lends = |part: &Pat| binds(part) && self.writer.has_variant(part);
        let is_lent = |at: usize| {
            cases(pattern).into_iter().any(|case| match case {
                Pat::Tuple(tuple)
                    if tuple.elems.len() == scrutinee.places.len() && !has_rest(case) =>
                {
                    lends(&tuple.elems[at])
                }
                _ => true,
            })
        };
        let parts = scrutinee.places.iter().enumerate().filter(|(at, _)| is_lent(*at));
        let places = parts.flat_map(|(_, places)| places.clone()).collect();
        self.loans.push(Loan {
            places,
            slots: case.slots.lent.clone(),
            depth: self.variables.depth,
        });
    }

    /// Ends the latest loan, which is that of `pattern`, after the last of `statements` that uses it.
    pub fn end_after_last_use(&self, pattern: &Pat, statements: &mut Vec<Stmt>) {
        let (bound, Some(loan)) = (pattern::bindings(pattern), self.loans.last()) else { return };
        let is_bound = |word: &Ident| bound.iter().any(|own| own.written.ident == *word);
        let uses = |statement: &Stmt| syntax::words(statement).iter().any(is_bound);
        let Some(last) = statements.iter().rposition(uses) else { return };
        // A variable may hold a borrow of the binding for longer.
        let may_hold = |statement: &Stmt| match statement {
            Stmt::Local(local) => {
                uses(statement) || local.init.is_none() || syntax::has_keyword(&local.pat, "mut")
            }
            Stmt::Macro(call) => std_macros::kind_of(&call.mac).is_none(),
            Stmt::Item(_) => uses(statement),
            Stmt::Expr(..) => false,
        };
        let (using, later) = statements.split_at(last + 1);
        if !later.is_empty() && !using.iter().any(may_hold) {
            let at = using.len();
            statements.splice(at..at, code::statements(&self.ending(loan, Span::call_site())));
        }
    }

    fn ending(&self, loan: &Loan, cause: Span) -> TokenStream {
        let (rt, span) = (&self.writer.rt, Span::mixed_site().located_at(cause));
        let none = located(quote_spanned!(span=> #rt::None), cause);
        // A later slot may borrow an earlier one.
        let slots = loan.slots.iter().rev().map(|slot| code::located(slot.clone(), cause));
        slots.flat_map(|slot| quote_spanned!(span=> #slot = #none; #rt::end(#slot);)).collect()
    }

    /// The places that a `&mut` in `expr` may borrow.
    pub fn borrowed_places(&self, expr: &Expr) -> Vec<FieldPath> {
        let root = Place::of(expr).root;
        let inside = match root {
            Expr::Reference(own) if own.mutability.is_some() => vec![&*own.expr],
            Expr::Try(own) => vec![&*own.expr],
            Expr::MethodCall(call) if !is_among(&call.method, syntax::COPYING) => {
                vec![&*call.receiver]
            }
            Expr::Tuple(tuple) => tuple.elems.iter().collect(),
            Expr::Call(call) => call.args.iter().filter(|own| self.is_references(own)).collect(),
            _ => Vec::new(),
        };
        let variable = syntax::as_ident(root).and_then(|name| self.variables.find(name));
        let own = self
            .route(expr)
            .filter(|_| variable.is_some_and(|own| own.kind != Declaration::SharedReference));
        own.into_iter()
            .chain(inside.into_iter().flat_map(|part| self.borrowed_places(part)))
            .collect()
    }

    /// Runs `walk`, and gives the statements that have to come before what it walked.
    pub fn ending_loans(&mut self, walk: impl FnOnce(&mut Self)) -> TokenStream {
        let outer = mem::take(&mut self.due);
        walk(self);
        let mut statements = TokenStream::new();
        for (at, cause) in mem::replace(&mut self.due, outer).into_iter().rev() {
            if self.loans[at].depth < self.variables.depth {
                self.due.insert(at, cause);
            } else {
                statements.extend(self.ending(&self.loans[at], cause));
            }
        }
        statements
    }

    pub fn route(&self, expr: &Expr) -> Option<FieldPath> {
        let place = Place::of(expr);
        let variable = self.variables.find(syntax::as_ident(place.root)?)?;
        let fields =
            fields_of(&place.path()).into_iter().take_while(|step| *step != Projection::Index);
        Some((variable.id, fields.collect()))
    }

    fn note(&mut self, cause: Span, has_to_end: impl Fn(&Loan) -> bool) {
        let loans = self.loans.iter().enumerate().filter(|(_, loan)| has_to_end(loan));
        self.due.extend(loans.map(|(at, _)| (at, cause)));
    }

    pub fn note_use(&mut self, (id, path): &FieldPath, cause: Span) {
        self.note(cause, |loan| {
            loan.places.iter().any(|(own, fields)| own == id && overlap(fields, path))
        });
    }

    /// Notes code that may reach any place with no borrow that rustc sees.
    pub fn note_unsafe(&mut self, cause: Span) {
        self.note(cause, |_| true);
    }

    /// Notes that the code may be suspended here.
    pub fn note_await(&mut self, cause: Span) {
        let depth = self.variables.depth;
        self.note(cause, |loan| loan.depth == depth);
    }
}
