//! Has rustc confirm each guess about a field once, so that a wrong one gives one error.

use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, format_ident, quote};
use syn::Type;
use syn::spanned::Spanned;

use super::kind::{Kind, Squeeze};
use super::model::{Slot, Union};
use crate::common::diagnostics::located;

impl Union {
    /// The constant that confirms `slot`, if its kind rests on the user's word or on a common name.
    fn confirmation(&self, slot: &Slot) -> Option<Ident> {
        let is_in_doubt = matches!(
            slot.kind.innermost(),
            Kind::Declared
                | Kind::DeclaredPointer
                | Kind::Scalar(Squeeze::Bits(_) | Squeeze::Spill)
        );
        (is_in_doubt && !self.mentions_parameter(&slot.ty))
            .then(|| format_ident!("CONFIRMED_{}", slot.number))
    }

    /// Those constants, for the plan's impl.
    pub fn confirmations(&self) -> TokenStream {
        let (rt, core) = (&self.rt, &self.core);
        let constants = self.slots().filter_map(|slot| {
            let (name, ty) = (self.confirmation(slot)?, self.erased(&slot.ty, &slot.kind));
            let (function, asked) = match slot.kind.innermost() {
                Kind::Declared => (quote!(is_packed_value), ty.to_token_stream()),
                _ => (quote!(is_codec), located(slot.kind.codec(&ty, rt), slot.ty.span())),
            };
            Some(quote!(const #name: #core::primitive::bool = #rt::#function::<#asked>();))
        });
        constants.collect()
    }

    /// The codec of `slot`, whose type is here written as `ty`.
    pub fn codec(&self, slot: &Slot, ty: &Type) -> TokenStream {
        self.confirmed(slot, slot.kind.codec(ty, &self.rt))
    }

    /// `ty`, or a type that rustc keeps quiet about if it refutes `slot`.
    pub fn confirmed(&self, slot: &Slot, ty: TokenStream) -> TokenStream {
        let (rt, plan) = (&self.rt, &self.names.plan);
        match self.confirmation(slot) {
            Some(constant) => quote!(#rt::Confirmed<#ty, { #plan::#constant }>),
            None => ty,
        }
    }

    /// Bounds for the `Copy` of a view. As they have a `for`, one that is false is no error.
    pub fn copy_bounds(&self) -> Vec<syn::WherePredicate> {
        let core = &self.core;
        let by_value = self.slots().filter(|slot| matches!(slot.kind.innermost(), Kind::Declared));
        by_value
            .filter(|slot| self.confirmation(slot).is_some())
            .map(|Slot { ty, .. }| syn::parse_quote!(for<'__any> #ty: #core::marker::Copy))
            .collect()
    }
}
