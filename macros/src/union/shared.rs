//! What a `#[shared]` variant has that a `#[boxed]` one has not.

use proc_macro2::TokenStream;
use quote::quote;
use syn::{Attribute, Error, Generics, Meta, Result, Type, parse_quote};

use super::model::{Union, Variant};
use super::view::Borrow;
use crate::common::spelling::name_hash;
use crate::derives::{self, Outline, local};

/// The runtime finds the count of no longer tuple.
const MOST_FIELDS: usize = 16;

/// Who may own the cell of a variant.
#[derive(Clone, Copy, PartialEq)]
pub enum Owners {
    One,
    OneThread,
    AnyThread,
}

impl Owners {
    /// What the attributes of `variant` say, if it has a cell.
    pub fn of(variant: &syn::Variant) -> Result<Option<Self>> {
        let is_ours =
            |attr: &&Attribute| ["boxed", "shared"].iter().any(|own| attr.path().is_ident(own));
        let mut attrs = variant.attrs.iter().filter(is_ours);
        let Some(attr) = attrs.next() else { return Ok(None) };
        if let Some(second) = attrs.find(|other| {
            other.meta.path().get_ident() != attr.path().get_ident()
                || attr.path().is_ident("shared")
        }) {
            return Err(Error::new_spanned(
                second,
                "this variant has a cell already; keep one attribute",
            ));
        }
        let owners = match &attr.meta {
            _ if attr.path().is_ident("boxed") => return Ok(Some(Self::One)),
            Meta::Path(_) => Self::OneThread,
            Meta::List(list) if list.tokens.to_string() == "sync" => Self::AnyThread,
            _ => return Err(Error::new_spanned(attr, "expected `#[shared]` or `#[shared(sync)]`")),
        };
        if variant.fields.len() > MOST_FIELDS {
            let message = format!(
                "a `#[shared]` variant has at most {MOST_FIELDS} fields; put some in a struct"
            );
            return Err(Error::new(variant.ident.span(), message));
        }
        Ok(Some(owners))
    }

    /// The runtime's type of the count.
    pub fn count(self, rt: &TokenStream) -> Type {
        match self {
            Self::One => parse_quote!(()),
            Self::OneThread => parse_quote!(#rt::Local),
            Self::AnyThread => parse_quote!(#rt::Atomic),
        }
    }
}

impl Variant {
    pub fn is_shared(&self) -> bool {
        self.owners != Owners::One
    }
}

impl Union {
    fn shared_variants(&self) -> impl Iterator<Item = &Variant> {
        self.variants.iter().filter(|variant| variant.is_shared())
    }

    /// The error for a union that has no way to share its cells.
    pub fn lacks_clone(&self) -> Option<Error> {
        let message = "only `clone` shares a cell; add `#[derive(Clone)]` below `#[inline_union]`, or make this variant `#[boxed]`";
        let first = self.shared_variants().next().filter(|_| !self.derives("Clone"))?;
        Some(Error::new(first.written.ident.span(), message))
    }

    /// The union's generics, with the bounds under which fields can be taken or changed.
    pub fn unpacking_generics(&self) -> Generics {
        let core = &self.core;
        match Outline::of(&self.input) {
            Ok(outline) if self.shared_variants().next().is_some() => {
                derives::with_bound(&outline, &quote!(#core::clone::Clone))
            }
            _ => self.input.generics.clone(),
        }
    }

    /// The function that clones the contents of a cell, under those bounds.
    pub fn cloner(&self) -> TokenStream {
        let core = &self.core;
        quote!(#core::clone::Clone::clone)
    }

    /// An expression for the contents of the cell of `reference`, which is `variant`, to write to.
    pub fn make_mut(
        &self,
        variant: &Variant,
        reference: &TokenStream,
        cloner: &TokenStream,
    ) -> TokenStream {
        let (rt, hash) = (&self.rt, name_hash(&variant.written.ident));
        if variant.is_shared() {
            return quote!(unsafe { #rt::make_mut::<Self, #rt::Named<#hash>>(#reference, #cloner) });
        }
        let (opening, cell) =
            (self.open(variant, Borrow::Unique, reference), variant.slot_bindings());
        quote!({ #opening #rt::Found::target_mut(#rt::Field::found(#(#cell)*)) })
    }

    /// Calls the `function` of `Boxed` on the cell of `reference`, which is `variant`.
    pub fn on_cell(
        &self,
        variant: &Variant,
        reference: &TokenStream,
        function: &TokenStream,
    ) -> TokenStream {
        let (rt, opening, cell) =
            (&self.rt, self.open(variant, Borrow::Shared, reference), variant.slot_bindings());
        quote!({ #opening unsafe { #rt::Boxed::#function(&*#rt::Found::lent(#rt::Field::found(#(#cell)*))) } })
    }

    /// The body of the runtime's `Unpack::unshare`.
    pub fn unsharing(&self) -> TokenStream {
        let arms = self.shared_variants().map(|variant| {
            let (tag, fields) =
                (self.tag_of(variant), self.make_mut(variant, &quote!(self), &self.cloner()));
            quote!(#tag => { #fields; })
        });
        quote!(match Self::__tag(self) { #(#arms)* _ => {} })
    }

    /// A test of two references that are both `variant`.
    pub fn have_one_cell(&self, variant: &Variant, references: [TokenStream; 2]) -> TokenStream {
        let [ours, theirs] = references.map(|own| self.on_cell(variant, &own, &quote!(identity)));
        quote!((#ours) == (#theirs))
    }

    pub fn ptr_eq(&self) -> Option<TokenStream> {
        self.shared_variants().next()?;
        let (core, vis, other) = (&self.core, &self.input.vis, local("other"));
        let arms = self.variants.iter().filter_map(|variant| {
            let tag = self.tag_of(variant);
            if !variant.is_shared() {
                return variant.slots.is_empty().then(|| quote!((#tag, #tag) => true,));
            }
            let is_same = self.have_one_cell(variant, [quote!(self), quote!(#other)]);
            Some(quote!((#tag, #tag) => #is_same,))
        });
        Some(quote! {
            /// Whether the two have one `#[shared]` cell, or are one variant with no fields.
            #[inline]
            #[must_use]
            #vis fn ptr_eq(&self, #other: &Self) -> #core::primitive::bool {
                match (Self::__tag(self), Self::__tag(#other)) { #(#arms)* _ => false }
            }
        })
    }
}
