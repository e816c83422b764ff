//! How `#[as_written]` reaches the fields of a union.

use proc_macro2::{Ident, TokenStream};
use quote::quote;
use syn::Type;

use super::kind::Kind;
use super::model::{Slot, Union, Variant};
use super::view::Borrow;
use crate::as_written::definition::{self, Given, Opener, Openers};
use crate::common::spelling::is_one_of;
use crate::derives::{Case, Outline, local};

impl Union {
    pub fn as_written(&self) -> Option<TokenStream> {
        let (outline, given) = (Outline::of(&self.input).ok()?, Given::new(&self.options.runtime));
        let placeholder = self.placeholder(&outline, &given);
        Some(definition::implement(&outline, &self.input.vis, &quote!(), &given, |case| {
            self.ways(case, &placeholder, &given)
        }))
    }

    /// A function that gives a value to leave in a union while its own is lent.
    fn placeholder(&self, outline: &Outline, Given { rt, request, .. }: &Given) -> TokenStream {
        // rustc has confirmed the names of these types.
        let is_known = |slot: &Slot| {
            matches!(slot.kind, Kind::Scalar(_) | Kind::Empty | Kind::Buffer | Kind::Optional(..))
        };
        let is_free = |case: &Case| self.variants[case.number].slots.iter().all(is_known);
        if let Some((case, values)) = outline.cheapest(is_free, &self.options.runtime) {
            let value = self.variants[case.number].constructed(&values);
            return quote!(|_| #value);
        }
        let copies = self.variants.iter().map(Variant::is_copy);
        quote!(#rt::refuse_lending::<#request, Self, { #((#copies))&&* }>)
    }

    fn ways(&self, case: &Case, placeholder: &TokenStream, given: &Given) -> Openers {
        let (variant, Given { this, borrow, slot, lent, rt, .. }) =
            (&self.variants[case.number], given);
        let bindings = variant.bindings();
        let fields = || case.fields.iter().map(|field| &field.ty).zip(&bindings);
        let owned = variant.of(&self.names.owned, &bindings);
        let taking = |value: &Ident, spare: &TokenStream| {
            let test = self.test(variant, &quote!(&#value), &quote!(#rt::mismatch()));
            let taking = self.take_fields(variant, &quote!(&mut *#value), spare, &given.cloner());
            quote!(#test let mut #value = #rt::unpacked(#value); #taking)
        };

        let (change, lent_type) = if variant.is_in_place() {
            let (opening, views) = self.checked_views(variant, Borrow::Unique, given);
            let parts = fields().zip(views).map(|((ty, _), view)| given.unique(borrow, ty, &view));
            (Opener(opening, parts.collect()), quote!(()))
        } else {
            let parts = fields().map(|(ty, field)| given.unique(lent, ty, field));
            let (value, types) = (local("value"), case.fields.iter().map(|field| &field.ty));
            let tuple = quote!((#(#bindings,)*));
            let getting = if variant.owns() {
                let taking = taking(&value, &quote!());
                quote!(let #value = #rt::vacate(#this, #placeholder); #taking)
            } else {
                let (opening, views) = self.checked_views(variant, Borrow::Shared, given);
                quote!(let #tuple = { #opening (#(#views,)*) };)
            };
            let packed = variant.constructed(&bindings);
            let lending = quote! {
                #getting
                let #tuple = #rt::Lending::start(#slot, #this, #tuple, |#this, #tuple| {
                    #rt::repack(#this, #owned, |#value| match #value { #owned => #packed, _ => #rt::mismatch() })
                });
            };
            (Opener(lending, parts.collect()), quote!(#rt::Lending<#borrow, Self, (#(#types,)*)>))
        };
        let (see, copies) = self.see(variant, given);
        Openers {
            peek: self.peek(variant, given),
            see,
            change,
            take: Opener(
                taking(this, &quote!(#slot)),
                fields().map(|(ty, field)| given.owned(ty, field)).collect(),
            ),
            copies,
            cell: variant.slots.first().filter(|_| variant.is_shared()).and_then(|slot| {
                if let Kind::Unique(cell) = &slot.kind { Some(quote!(#cell)) } else { None }
            }),
            lent: lent_type,
            build: variant.constructed(&case.bindings("field")),
        }
    }

    /// Any code can call the hidden method, so each way tests the variant before it opens it.
    fn test(&self, variant: &Variant, this: &TokenStream, otherwise: &TokenStream) -> TokenStream {
        let tag = self.tag_of(variant);
        quote!(let #tag = Self::__tag(#this) else { #otherwise };)
    }

    fn checked_views(
        &self,
        variant: &Variant,
        borrow: Borrow,
        given: &Given,
    ) -> (TokenStream, Vec<TokenStream>) {
        let (rt, this) = (&given.rt, &given.this);
        let test = self.test(variant, &quote!(#this), &quote!(#rt::mismatch()));
        let (opening, views) = self.viewed(variant, borrow, &quote!(#this), &given.cloner());
        (quote!(#test #opening), views)
    }

    fn peek(&self, variant: &Variant, given: &Given) -> Opener {
        let (Given { this, borrow, rt, .. }, union_rt) = (given, &self.rt);
        let test = self.test(variant, &quote!(#this), &quote!(return #rt::None));
        let (opening, _) = self.viewed(variant, Borrow::Shared, &quote!(#this), &given.cloner());
        let parts = variant.fields().zip(variant.bindings()).map(|((_, field), binding)| {
            let ty = &field.ty;
            if variant.is_boxed {
                return (quote!(&#borrow #ty), quote!(#binding));
            }
            let lent = quote!(#union_rt::Found::lent(#union_rt::Field::found(#binding)));
            (quote!(#union_rt::Lent<#borrow, #ty>), lent)
        });
        Opener(quote!(#test #opening), parts.collect())
    }

    /// Also gives the type of the views that a binding can only refer to while they are kept.
    fn see(&self, variant: &Variant, given: &Given) -> (Opener, TokenStream) {
        let Given { borrow, slot, copies, rt, .. } = given;
        let (opening, views) = self.checked_views(variant, Borrow::Shared, given);
        let view_types = self.field_view_types(variant, Borrow::Shared, borrow);
        let (mut kept_types, mut kept, mut parts) = (Vec::new(), Vec::new(), Vec::new());
        for (((at, field), view), view_type) in variant.fields().zip(views).zip(view_types) {
            let is_copy = !variant.is_boxed && variant.slots[at].kind.is_copy();
            let (position, ty) = (syn::Index::from(kept.len()), &field.ty);
            if let Some(Kind::DeclaredOrUnion(is_pack)) = variant.slots.get(at).map(|own| &own.kind)
            {
                let union_rt = &self.rt;
                let reference = quote!(<#union_rt::Condition<{ #is_pack }> as #union_rt::Choose>::refer::<#ty>(&#slot.#position));
                let [(copied, value), (lasting, _)] =
                    [copies, borrow].map(|life| given.shared(life, ty, &reference));
                parts.push((quote!(#union_rt::If<{ #is_pack }, #copied, #lasting>), value));
                kept_types.push(view_type);
                kept.push(view);
                continue;
            }
            let place = match syn::parse2(view_type.clone()) {
                _ if is_copy => quote!(#slot.#position),
                Ok(ty) if is_one_of(&ty, &["Lent"]) => quote!(*#slot.#position),
                Ok(Type::Reference(reference)) => {
                    parts.push(given.shared(borrow, &reference.elem, &view));
                    continue;
                }
                _ => {
                    parts.push(given.owned(&view_type, &view));
                    continue;
                }
            };
            parts.push(given.shared(copies, ty, &quote!(&#place)));
            kept_types.push(view_type);
            kept.push(view);
        }
        let keeping = quote!(let #slot = &*#rt::Option::insert(#slot, (#(#kept,)*)););
        (Opener(quote!(#opening #keeping), parts), quote!((#(#kept_types,)*)))
    }
}

impl Variant {
    /// Whether a reference can lead to each of its fields.
    fn is_in_place(&self) -> bool {
        self.is_boxed || self.slots.iter().all(|slot| matches!(slot.kind, Kind::Whole))
    }
}
