//! Writes a packed field back in time.
//!
//! Under `&mut`, such a field is lent from a copy, which is written back at the end of its arm. It has to
//! be back before the matched place is used again, which an `unsafe` block may do unseen, and before an
//! `.await`, as a future can be forgotten. So the loan is ended before each such statement. If the binding is used after that, the
//! build fails. A binding of any other field borrows no slot, and is not affected.

use std::mem;

use proc_macro2::{Ident, TokenStream};
use syn::Expr;

use super::case::Case;
use super::scrutinee::Scrutinee;
use super::walk::Walker;
use crate::tailrec::code::code;
use crate::tailrec::syntax::{self, Place, Projection, fields_of, overlap};

/// A variable, and the fields that lead from it.
pub type Route = (usize, Vec<Projection>);

/// The slots of one pattern, which may borrow these places.
pub struct Loan {
    places: Vec<Route>,
    slots: Vec<Ident>,
    /// How many closures are around it.
    depth: usize,
}

impl Walker {
    pub fn lend(&mut self, case: &Case, scrutinee: &Scrutinee) {
        let (places, slots) = (scrutinee.places.clone(), case.slots.lent.clone());
        self.loans.push(Loan { places, slots, depth: self.variables.depth });
    }

    pub fn borrowed_places(&self, expr: &Expr, places: &mut Vec<Route>) {
        places.extend(self.route(expr));
        match Place::of(expr).root {
            Expr::Reference(own) if own.mutability.is_some() => {
                self.borrowed_places(&own.expr, places)
            }
            Expr::Try(own) => self.borrowed_places(&own.expr, places),
            Expr::MethodCall(call) => self.borrowed_places(&call.receiver, places),
            Expr::Tuple(tuple) => {
                tuple.elems.iter().for_each(|own| self.borrowed_places(own, places))
            }
            Expr::Call(call) => {
                let lent = call.args.iter().filter(|own| self.is_references(own));
                lent.for_each(|own| self.borrowed_places(own, places));
            }
            _ => {}
        }
    }

    /// Runs `walk`, and gives the statements that have to come before what it walked.
    pub fn ending_loans(&mut self, walk: impl FnOnce(&mut Self)) -> TokenStream {
        let outer = mem::take(&mut self.due);
        walk(self);
        let (rt, mut statements) = (&self.writer.rt, TokenStream::new());
        // A later slot may borrow an earlier one.
        for at in mem::replace(&mut self.due, outer).into_iter().rev() {
            let Loan { slots, depth, .. } = &self.loans[at];
            if *depth < self.variables.depth {
                self.due.insert(at);
            } else {
                let slots = slots.iter().rev();
                statements.extend(code!(#(#slots = #rt::None; #rt::end(#slots);)*));
            }
        }
        statements
    }

    pub fn route(&self, expr: &Expr) -> Option<Route> {
        let place = Place::of(expr);
        let variable = self.variables.find(syntax::as_ident(place.root)?)?;
        let fields =
            fields_of(&place.path()).into_iter().take_while(|step| *step != Projection::Index);
        Some((variable.id, fields.collect()))
    }

    pub fn note_use(&mut self, (id, path): &Route) {
        let borrows = |loan: &Loan| {
            loan.places.iter().any(|(own, fields)| own == id && overlap(fields, path))
        };
        self.due.extend((0..self.loans.len()).filter(|&at| borrows(&self.loans[at])));
    }

    /// Notes code that may reach any place with no borrow that rustc sees.
    pub fn note_unsafe(&mut self) {
        self.due.extend(0..self.loans.len());
    }

    /// Notes that the code may be suspended here.
    pub fn note_await(&mut self) {
        let is_held = |&at: &usize| self.loans[at].depth == self.variables.depth;
        self.due.extend((0..self.loans.len()).filter(is_held));
    }
}
