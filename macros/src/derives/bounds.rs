//! The bounds that rustc's derives put on an impl.

use proc_macro2::TokenStream;
use syn::{BoundLifetimes, GenericParam, Generics, WherePredicate, parse_quote};

use super::Outline;
use crate::common::visit_mut::{self, VisitMut};

/// The type's generics, with `bound` on each type parameter and on each `T::Name` in a field.
pub fn with_bound(outline: &Outline, bound: &TokenStream) -> Generics {
    let mut generics = outline.generics.clone();
    if generics.type_params().next().is_none() {
        return generics;
    }
    let mut finder =
        Projections { generics: outline.generics, bound, binders: Vec::new(), found: Vec::new() };
    for field in outline.fields() {
        finder.visit_type_mut(&mut field.ty.clone());
    }
    let predicates = &mut generics.make_where_clause().predicates;
    for syn::TypeParam { ident, .. } in outline.generics.type_params() {
        predicates.push(parse_quote!(#ident: #bound));
    }
    predicates.extend(finder.found);
    generics
}

struct Projections<'a> {
    generics: &'a Generics,
    bound: &'a TokenStream,
    /// The lifetimes of each enclosing `for<..>`.
    binders: Vec<GenericParam>,
    found: Vec<WherePredicate>,
}

impl Projections<'_> {
    fn within(&mut self, binder: Option<BoundLifetimes>, visit: impl FnOnce(&mut Self)) {
        let outer = self.binders.len();
        self.binders.extend(binder.into_iter().flat_map(|binder| binder.lifetimes));
        visit(self);
        self.binders.truncate(outer);
    }
}

impl VisitMut for Projections<'_> {
    fn visit_type_path_mut(&mut self, ty: &mut syn::TypePath) {
        let segments = &ty.path.segments;
        if ty.qself.is_none()
            && segments.len() > 1
            && self.generics.type_params().any(|param| param.ident == segments[0].ident)
        {
            let Self { binders, bound, .. } = self;
            self.found.push(parse_quote!(for<#(#binders),*> #ty: #bound));
        }
        visit_mut::visit_type_path_mut(self, ty);
    }

    fn visit_type_fn_ptr_mut(&mut self, ty: &mut syn::TypeFnPtr) {
        self.within(ty.lifetimes.clone(), |this| visit_mut::visit_type_fn_ptr_mut(this, ty));
    }

    fn visit_trait_bound_mut(&mut self, bound: &mut syn::TraitBound) {
        self.within(bound.lifetimes.clone(), |this| visit_mut::visit_trait_bound_mut(this, bound));
    }
}
