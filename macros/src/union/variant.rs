//! One variant of the user's enum, and the variables for its parts.

use proc_macro2::{Ident, TokenStream};
use quote::quote;
use syn::ext::IdentExt;
use syn::{Fields, Type};

use super::kind::Kind;
use super::shared::Owners;
use crate::derives::{self, local};

pub struct Variant {
    pub written: syn::Variant,
    pub number: usize,
    /// Whether its fields are in a cell, as those of a shared variant are too.
    pub is_boxed: bool,
    pub owners: Owners,
    pub has_accessors: bool,
    /// What is stored: its fields, or the one pointer to its cell.
    pub slots: Vec<Slot>,
}

pub struct Slot {
    pub ty: Type,
    pub kind: Kind,
    /// Its position among those of all variants.
    pub number: usize,
}

impl Variant {
    /// Its name, as a token that sets off no lint.
    pub fn name(&self) -> Ident {
        derives::generated(&self.written.ident)
    }

    pub fn fields(&self) -> impl Iterator<Item = (usize, &syn::Field)> {
        self.written.fields.iter().enumerate()
    }

    /// A variable for each field.
    pub fn bindings(&self) -> Vec<Ident> {
        self.fields().map(|(at, _)| local(&format!("field{at}"))).collect()
    }

    /// A variable for each slot.
    pub fn slot_bindings(&self) -> Vec<Ident> {
        if self.is_boxed { vec![local("cell")] } else { self.bindings() }
    }

    /// This variant of the companion `ty`, as an expression or a pattern.
    pub fn of(&self, ty: &Ident, values: &[impl quote::ToTokens]) -> TokenStream {
        let (ty, name) = (derives::generated(ty), self.name());
        let members = derives::members(&self.written.fields);
        quote!(#ty::#name { #(#members: #values),* })
    }

    pub fn is_unit(&self) -> bool {
        matches!(self.written.fields, Fields::Unit)
    }

    pub fn owns(&self) -> bool {
        self.slots.iter().any(|slot| slot.kind.owns())
    }

    /// `HttpError` and `HTTPError` give `http_error`.
    pub fn snake_name(&self) -> String {
        let letters: Vec<char> = self.written.ident.unraw().to_string().chars().collect();
        let mut name = String::new();
        for (at, letter) in letters.iter().enumerate() {
            let before =
                at.checked_sub(1).map(|before| letters[before]).filter(|before| *before != '_');
            let is_before_lowercase = letters.get(at + 1).is_some_and(|next| next.is_lowercase());
            if letter.is_uppercase()
                && before.is_some_and(|before| !before.is_uppercase() || is_before_lowercase)
            {
                name.push('_');
            }
            name.extend(letter.to_lowercase());
        }
        name
    }
}
