//! The bounds that serde's derives put on an impl, which the guarded impl has to repeat.

use proc_macro2::TokenStream;
use quote::quote;
use syn::punctuated::Punctuated;
use syn::{
    DeriveInput, Field, Generics, Lifetime, Meta, Result, Token, Type, WherePredicate, parse_quote,
};

use super::attrs::{Attrs, Direction};
use crate::common::options::Runtime;
use crate::common::spelling::{self, bare, is_one_of};
use crate::common::visit_mut::{self, VisitMut};
use crate::derives::Outline;

/// The generics of an impl, and the trait that it implements.
pub fn infer(
    input: &DeriveInput,
    direction: Direction,
    runtime: &Runtime,
) -> Result<(Generics, TokenStream)> {
    let container = Attrs::of(&input.attrs)?;
    let variants: Vec<_> = (Outline::of(input)?.variants.iter())
        .map(|variant| Ok((Attrs::of(variant.attrs)?, variant.fields)))
        .collect::<Result<_>>()?;
    let mut fields = Vec::new();
    for (variant, members) in &variants {
        for field in *members {
            fields.push((variant, Attrs::of(&field.attrs)?, field));
        }
    }

    let mut generics = input.generics.clone();
    let implemented = match direction {
        Direction::Serialize => quote!(#runtime::serde::Serialize),
        Direction::Deserialize => {
            let mut borrowed = Vec::new();
            for (variant, attrs, field) in &fields {
                if !attrs.skips(direction) {
                    borrowed
                        .extend(borrowed_by(field, attrs.get("borrow").or(variant.get("borrow")))?);
                }
            }
            if borrowed.iter().any(|lifetime| lifetime.ident == "static") {
                quote!(#runtime::serde::Deserialize<'static>)
            } else {
                generics.params.insert(0, parse_quote!('de: #(#borrowed)+*));
                quote!(#runtime::serde::Deserialize<'de>)
            }
        }
    };

    let predicates = &mut generics.make_where_clause().predicates;
    let all = (variants.iter().map(|(attrs, _)| attrs))
        .chain(fields.iter().map(|(_, attrs, _)| attrs))
        .chain([&container]);
    for written in all.filter_map(|attrs| attrs.directed("bound", direction)) {
        predicates
            .extend(written.parse_with(Punctuated::<WherePredicate, Token![,]>::parse_terminated)?);
    }
    if container.directed("bound", direction).is_some() {
        return Ok((generics, implemented));
    }

    let default = quote!(#runtime::core::default::Default);
    let is_word = |option: &Meta| matches!(option, Meta::Path(_));
    for (variant, attrs, field) in &fields {
        if !variant.infers_no_bound(direction) && !attrs.infers_no_bound(direction) {
            predicates.extend(bound_parameters(&field.ty, &input.generics, &implemented));
        }
        let is_defaulted = (attrs.get("default"))
            .map_or_else(|| attrs.skips(direction) && !container.has("default"), is_word);
        if direction == Direction::Deserialize && is_defaulted {
            predicates.extend(bound_parameters(&field.ty, &input.generics, &default));
        }
    }
    if direction == Direction::Deserialize && container.get("default").is_some_and(is_word) {
        let (name, (_, arguments, _)) = (&input.ident, input.generics.split_for_impl());
        predicates.push(parse_quote!(#name #arguments: #default));
    }
    Ok((generics, implemented))
}

/// `bound` on each type parameter in `ty`, and on `ty` itself if it is `T::Name`.
fn bound_parameters(ty: &Type, generics: &Generics, bound: &TokenStream) -> Vec<WherePredicate> {
    struct Parameters<'a>(&'a Generics, Vec<Type>);

    impl VisitMut for Parameters<'_> {
        fn visit_type_mut(&mut self, ty: &mut Type) {
            if matches!(ty, Type::Path(named) if named.path.get_ident().is_some())
                && spelling::is_parameter(ty, self.0)
            {
                self.1.push(ty.clone());
            } else if !is_one_of(ty, &["PhantomData"]) {
                visit_mut::visit_type_mut(self, ty);
            }
        }
    }

    let mut found = Parameters(generics, Vec::new());
    if spelling::is_parameter(ty, generics) {
        found.1.push(ty.clone());
    } else {
        found.visit_type_mut(&mut ty.clone());
    }
    found.1.iter().map(|ty| parse_quote!(#ty: #bound)).collect()
}

/// The lifetimes that a field borrows from the input, given its `borrow` option.
fn borrowed_by(field: &Field, option: Option<&Meta>) -> Result<Vec<Lifetime>> {
    struct Lifetimes(Vec<Lifetime>);

    impl VisitMut for Lifetimes {
        fn visit_lifetime_mut(&mut self, lifetime: &mut Lifetime) {
            self.0.push(lifetime.clone());
        }
    }

    if let Some(Meta::NameValue(listed)) = option {
        let list = super::attrs::text(&listed.value)
            .map(|list| list.parse_with(Punctuated::<_, Token![+]>::parse_terminated));
        return Ok(list.transpose()?.into_iter().flatten().collect());
    }
    let mut found = Lifetimes(Vec::new());
    if option.is_some() || always_borrows(&field.ty) {
        found.visit_type_mut(&mut field.ty.clone());
    }
    Ok(found.0)
}

/// `&str`, `&[u8]`, or an `Option` of one.
fn always_borrows(ty: &Type) -> bool {
    let ty = match spelling::parts(ty)[..] {
        [inner] if is_one_of(ty, &["Option"]) => inner,
        _ => ty,
    };
    let Type::Reference(reference) = bare(ty) else { return false };
    match bare(&reference.elem) {
        Type::Slice(slice) => is_one_of(&slice.elem, &["u8"]),
        target => is_one_of(target, &["str"]),
    }
}
