//! What follows the declaration of the user's variables.
//!
//! A variable of ours that takes over from one of theirs is declared right after it, and their later
//! ones are declared again. So all drop in the order that they did.

use proc_macro2::TokenStream;

use super::Emitter;
use crate::body::code::{code, numbered};
use crate::tailrec::claim::Type;
use crate::tailrec::flow::Declared;
use crate::tailrec::frame::{self, Handling};
use crate::tailrec::plan::Variable;

/// Moves a variable to a new one of its name, which drops sooner.
pub fn again(variable: &Variable, is_made_mutable: bool) -> TokenStream {
    let name = &variable.ident;
    // rustc would call the first `mut` unneeded.
    let keep_mut = variable.is_mutable.then(|| code!(let _ = &mut #name;));
    let mutability = (variable.is_mutable || is_made_mutable).then(|| code!(mut));
    code! {
        #keep_mut
        #[allow(unused_mut, non_snake_case, clippy::redundant_locals)]
        #[allow(clippy::used_underscore_binding, clippy::no_effect_underscore_binding)]
        let #mutability #name = #name;
    }
}

impl Emitter<'_> {
    pub(super) fn after_declaration(&mut self, declared: Declared) -> TokenStream {
        let plan = self.plan();
        let variables = plan.declared.get(&declared).map_or(&[][..], Vec::as_slice);
        let split = plan.splits.iter().find(|split| split.declared == declared);
        let mut statements =
            split.map(|split| self.take_apart(split, variables)).unwrap_or_default();
        let mut follows_another = false;
        for (variable, may_drop) in variables {
            let is_refilled = self.needs.refilled.contains(&variable.id);
            if is_refilled || follows_another && *may_drop {
                statements.extend(again(variable, is_refilled));
                follows_another = true;
            }
            let mut successors = self.slots_of(variable.id);
            successors.extend(
                plan.reuse.openings.get(&variable.id).map(|_| numbered("opened", variable.id)),
            );
            follows_another |= !successors.is_empty();
            statements.extend(code!(#(let mut #successors;)*));
            statements.extend(self.alias(variable));
        }
        if !statements.is_empty() {
            statements.extend(self.note_variables(declared, Handling::Moved));
        }
        statements
    }

    /// Counts the variables of a declaration towards the frame.
    pub(super) fn note_variables(&self, declared: Declared, kind: Handling) -> Option<TokenStream> {
        let variables = self.plan().declared.get(&declared)?;
        let types: Vec<_> = variables.iter().map(|(own, _)| Type::of(&own.ident)).collect();
        frame::note(&[(kind, &types)])
    }

    /// Lets a site name the variable after another has shadowed it.
    pub(super) fn alias(&self, variable: &Variable) -> Option<TokenStream> {
        let (alias, name) = (numbered("shadowed", variable.id), &variable.ident);
        self.needs
            .aliased
            .contains(&variable.id)
            .then(|| code!(macro_rules! #alias { () => { #name }; }))
    }
}
