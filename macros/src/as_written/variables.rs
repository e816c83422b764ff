//! The variables in scope, and what has to be declared beside them.
//!
//! A plain pattern leaves a field that it does not bind in the matched variable, to be dropped with that.
//! Here the variable is taken apart whole, so such fields go to a *rest*, which is declared beside it.

use std::collections::{HashMap, HashSet};

use proc_macro2::{Ident, TokenStream};
use syn::{Pat, Type};

use super::shape::key;
use crate::body::code::{code, numbered};
use crate::body::pattern;
use crate::common::spelling::bare;

#[derive(Clone, Copy, PartialEq)]
pub enum Declaration {
    SharedReference,
    UniqueReference,
    Unknown,
}

impl Declaration {
    pub fn of(ty: &Type) -> Self {
        match bare(ty) {
            Type::Reference(own) if own.mutability.is_some() => Self::UniqueReference,
            Type::Reference(_) => Self::SharedReference,
            _ => Self::Unknown,
        }
    }

    pub fn is_reference(self) -> bool {
        matches!(self, Self::SharedReference | Self::UniqueReference)
    }
}

#[derive(Clone)]
pub struct Variable {
    pub id: usize,
    pub kind: Declaration,
    /// Whether a macro may have declared another of its name.
    pub may_be_hidden: bool,
    ident: Ident,
    is_mutable: bool,
    /// How many closures are around it.
    depth: usize,
}

#[derive(Default)]
struct Rests {
    /// How many each variable has.
    counts: HashMap<usize, usize>,
    /// The variables that can have none.
    refused: HashSet<usize>,
}

#[derive(Default)]
pub struct Variables {
    scope: Vec<Variable>,
    count: usize,
    /// How many closures are around the code.
    pub depth: usize,
    /// The depth of the innermost one that has `move`.
    pub moved_below: usize,
    /// What the walk before this one found.
    known: Rests,
    found: Rests,
}

impl Variables {
    /// For the second walk over the same code.
    pub fn again(self) -> Self {
        Self { known: self.found, ..Self::default() }
    }

    /// How many are in scope.
    pub fn mark(&self) -> usize {
        self.scope.len()
    }

    pub fn leave(&mut self, mark: usize) {
        self.scope.truncate(mark);
    }

    pub fn declare_one(&mut self, ident: &Ident, is_mutable: bool, kind: Declaration) {
        let (id, ident, depth) = (self.count, ident.clone(), self.depth);
        self.count += 1;
        self.scope.push(Variable { id, kind, may_be_hidden: false, ident, is_mutable, depth });
    }

    pub fn declare(&mut self, pattern: &Pat, ty: Option<&Type>) {
        let (mark, ty) =
            (self.mark(), if let Pat::Type(typed) = pattern { Some(&*typed.ty) } else { ty });
        let is_whole = matches!(crate::body::syntax::bare_pattern(pattern), Pat::Ident(own) if own.subpat.is_none());
        for pattern::Bound { written, .. } in pattern::bindings(pattern) {
            let kind = match (written.by_ref, written.mutability) {
                (Some(_), Some(_)) => Declaration::UniqueReference,
                (Some(_), None) => Declaration::SharedReference,
                _ => ty.filter(|_| is_whole).map_or(Declaration::Unknown, Declaration::of),
            };
            if self.scope[mark..].iter().all(|known| key(&known.ident) != key(&written.ident)) {
                self.declare_one(&written.ident, written.mutability.is_some(), kind);
            }
        }
    }

    pub fn find(&self, ident: &Ident) -> Option<&Variable> {
        // Spans that differ may still be of one macro's code.
        let mut named = self.scope.iter().filter(|own| own.ident == *ident);
        named.clone().rfind(|own| key(&own.ident) == key(ident)).or(named.next_back())
    }

    /// Whether the code is in a closure that the variable is outside of.
    pub fn is_captured(&self, variable: &Variable) -> bool {
        variable.depth < self.depth
    }

    pub fn is_moved_in(&self, variable: &Variable) -> bool {
        variable.depth < self.moved_below
    }

    /// Forgets what is known of the variable of this name, for the rest of the scope.
    pub fn hide(&mut self, ident: &Ident) {
        let hidden = self.find(ident).map(|own| Variable {
            kind: Declaration::Unknown,
            may_be_hidden: true,
            ..own.clone()
        });
        self.scope.extend(hidden);
    }

    /// No rest can go beside the variables from `mark` on.
    pub fn refuse_from(&mut self, mark: usize) {
        self.found.refused.extend(self.scope[mark..].iter().map(|own| own.id));
    }

    /// Code that cannot be followed may assign to the variable, which would have to drop its rests.
    pub fn refuse_if_mutable(&mut self, ident: &Ident) {
        let id = self.find(ident).filter(|own| own.is_mutable).map(|own| own.id);
        self.found.refused.extend(id);
    }

    /// A new rest for the variable, if it can have one.
    pub fn new_rest(&mut self, id: usize) -> Option<Ident> {
        let count = self.found.counts.entry(id).or_default();
        *count += 1;
        (!self.known.refused.contains(&id)).then(|| rest(id, *count - 1))
    }

    pub fn rests(&self, id: usize) -> Vec<Ident> {
        let count = self.known.counts.get(&id).filter(|_| !self.known.refused.contains(&id));
        (0..count.copied().unwrap_or(0)).map(|number| rest(id, number)).collect()
    }

    /// The statements that follow the declaration of the variables from `mark` on.
    ///
    /// Those after one that has a rest are declared again, so that they are still dropped before it.
    pub fn beside(&self, mark: usize, rt: &TokenStream) -> TokenStream {
        let mut statements = TokenStream::new();
        for Variable { id, kind, ident, is_mutable, .. } in &self.scope[mark..] {
            if !statements.is_empty() && *kind == Declaration::Unknown {
                // rustc would call the first `mut` unneeded.
                let (keep_mut, mutability) =
                    is_mutable.then(|| (code!(let _ = &mut #ident;), code!(mut))).unzip();
                statements.extend(code! {
                    #keep_mut
                    #[allow(unused_variables, unused_mut, clippy::all, clippy::pedantic)]
                    let #mutability #ident = #ident;
                });
            }
            let rests = self.rests(*id);
            statements.extend(code!(#(#[allow(unused_assignments)] let mut #rests = #rt::None;)*));
        }
        statements
    }
}

fn rest(id: usize, number: usize) -> Ident {
    numbered(&format!("rest{id}_"), number)
}
