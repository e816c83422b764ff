//! A union as the field of another.

use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote};
use syn::{Type, parse_quote};

use super::kind::Kind;
use super::model::{Slot, Union};
use crate::common::spelling::{self, is_one_of};

impl Slot {
    /// The plan's constant that says whether its type is `Pack`.
    fn is_pack(&self) -> Ident {
        format_ident!("IS_PACK_{}", self.number)
    }
}

impl Union {
    /// Lets each `#[pack]` field be a union that is not `Copy`, if this one can then drop it.
    ///
    /// A generic union would need a `Drop` impl for that, which one that owns nothing must not get.
    pub fn admit_nested(&mut self) {
        let owns = self.slots().any(|slot| slot.kind.owns());
        if self.derives("Copy") || !owns && !self.input.generics.params.is_empty() {
            return;
        }
        let (plan, generics) = (&self.names.plan, &self.input.generics);
        for slot in self.variants.iter_mut().flat_map(|variant| &mut variant.slots) {
            let may_be_union = spelling::name(&slot.ty).is_some()
                && matches!(Kind::by_spelling(&slot.ty, generics), Kind::Whole)
                && !is_one_of(&slot.ty, &["Option"])
                && !spelling::mentions_parameter(&slot.ty, generics);
            if matches!(slot.kind, Kind::Declared) && may_be_union {
                let constant = slot.is_pack();
                slot.kind = Kind::DeclaredOrUnion(quote!(#plan::#constant));
            }
        }
    }

    /// The storage of the slot's type if that is a union, as an expression.
    pub fn nested_storage(&self, slot: &Slot, erased: &Type) -> TokenStream {
        let rt = &self.rt;
        // With a type argument, an alias might stand for another union than the one that was planned for.
        if matches!(slot.kind, Kind::Whole | Kind::Declared | Kind::DeclaredOrUnion(_))
            && !self.mentions_parameter(&slot.ty)
        {
            quote!(<#rt::Nesting<#erased>>::__STORAGE)
        } else {
            quote!(#rt::Size::UNPACKED)
        }
    }

    /// The constant that says what a `#[pack]` field is. It is the one error if the field is neither kind.
    pub fn nesting_test(&self, slot: &Slot, erased: &Type) -> Option<TokenStream> {
        let Kind::DeclaredOrUnion(_) = &slot.kind else { return None };
        let (rt, core, constant) = (&self.rt, &self.core, slot.is_pack());
        let nesting = quote!(<#rt::Nesting<#erased>>);
        let test = quote!(#rt::is_packed_unless::<#erased, { #nesting::__IS_UNION && !#nesting::__IS_PACK }>());
        Some(quote!(const #constant: #core::primitive::bool = #test;))
    }

    /// The impl of `Pack` for a union that is `Copy`.
    pub fn pack_impl(&self) -> TokenStream {
        let (rt, core, plan) = (&self.rt, &self.core, &self.names.plan);
        let (mut generics, own) = (self.input.generics.clone(), self.applied(&self.input.ident));
        generics.make_where_clause().predicates.push(parse_quote!(#own: #core::marker::Copy));
        let (parameters, _, bounds) = generics.split_for_impl();
        let codec = quote!(<#rt::AsNumber<Self, #plan> as #rt::Codec>);
        quote! {
            unsafe impl #parameters #rt::Pack for #own #bounds {
                const SHAPE: #rt::Shape = #codec::SHAPE;

                #[inline(always)]
                fn into_raw(self) -> #rt::Raw {
                    unsafe { #codec::into_raw(self) }
                }

                #[inline(always)]
                unsafe fn from_raw(__raw: #rt::Raw) -> Self {
                    unsafe { #codec::from_raw(__raw) }
                }
            }
        }
    }
}
