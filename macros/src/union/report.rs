//! What the user is told about a union that is not packed, or that misses its `size`.

use std::collections::HashSet;

use proc_macro2::{Ident, Span, TokenStream};
use quote::{quote, quote_spanned};
use syn::ext::IdentExt;
use syn::spanned::Spanned;

use super::kind::{self, Kind, Squeeze};
use super::model::{Slot, Union, Variant};
use crate::common::attributes::carried;
use crate::common::diagnostics::located;
use crate::common::spelling::{self, is_one_of};

impl Union {
    /// The error for a `size` that is not met, or else the warning for a union that is not packed.
    pub fn reports(&self) -> TokenStream {
        let core = &self.core;
        let (rt, plan, name) = (&self.rt, &self.names.plan, self.input.ident.unraw());
        if let Some(size) = &self.options.size {
            let panic = located(quote!(#core::panic), size.span());
            return quote_spanned! {Span::call_site().located_at(size.span())=>
                #[allow(long_running_const_eval)]
                const _: () = if let #rt::Some(__refusal) = #rt::Declaration::refusal(#plan::DECLARATION, #plan::PLAN, &#plan::ZERO_BITS) {
                    #panic!("{}", #rt::Refusal::text(&__refusal))
                };
            };
        }
        if self.is_never_packed() {
            let slots = (self.variants.iter())
                .flat_map(|variant| variant.slots.iter().map(move |slot| (variant, slot)));
            let whole = slots.filter(|(_, slot)| matches!(slot.kind, Kind::Whole));
            // A parameter has no one size, so it is in the way whatever else is.
            let culprit = whole.min_by_key(|(_, slot)| !self.mentions_parameter(&slot.ty));
            if let Some((variant, slot)) = culprit {
                let (own, remedy) = (variant.written.ident.unraw(), variant.remedy());
                let message = format!(
                    "`{name}` keeps rustc's layout, as this field of `{own}` cannot be packed; use {remedy}"
                );
                let usage = Ident::new("union_is_not_packed", slot.ty.span());
                return self.warning_unless_packed(&usage, &quote!(0), [(0, message)]);
            }
        }

        // The planner names the first of the widest variants, so one of each spelling is enough.
        let mut spellings = HashSet::new();
        let candidates = self.variants.iter().filter(|variant| {
            let codecs = variant.slots.iter().map(|slot| slot.kind.codec(&slot.ty, &quote!()));
            spellings.insert(quote!(#(#codecs),*).to_string())
        });
        let warnings = candidates.map(|variant| {
            let (number, own) = (variant.number, variant.written.ident.unraw());
            let advice = if variant.slots.is_empty() {
                "remove `#[inline_union]`".to_owned()
            } else if variant.slots.iter().any(|slot| matches!(slot.kind, Kind::Whole)) {
                format!(
                    "`{own}` is in the way, and has a field that cannot be packed; use {}",
                    variant.remedy()
                )
            } else {
                format!("`{own}` is in the way; use {}", variant.remedy())
            };
            (number, format!("`{name}` keeps rustc's layout, as packing gains nothing: {advice}"))
        });
        let usage = Ident::new("gains_nothing", self.input.ident.span());
        let widest = quote!(#rt::Declaration::widest_variant(#plan::DECLARATION));
        self.warning_unless_packed(&usage, &widest, warnings)
    }

    /// Warns at `usage`, with the one of `messages` that has the number `chosen`.
    fn warning_unless_packed(
        &self,
        usage: &Ident,
        chosen: &TokenStream,
        messages: impl IntoIterator<Item = (usize, String)>,
    ) -> TokenStream {
        let (core, is_packed) = (&self.core, self.is_packed());
        let constant = Ident::new(&usage.to_string(), Span::call_site());
        let warnings = messages.into_iter().map(|(number, message)| {
            quote!(impl Packing<#number> { #[deprecated(note = #message)] const #constant: () = (); })
        });
        let (levels, usize) =
            (carried(&self.input.attrs, &["allow"]), quote!(#core::primitive::usize));
        quote! {
            #(#levels)*
            #[allow(dead_code, non_upper_case_globals, long_running_const_eval)]
            const _: () = {
                struct Packing<const VARIANT: #usize>;
                impl Packing<{ #usize::MAX }> { const #constant: () = (); }
                #(#warnings)*
                Packing::<{ if #is_packed { #usize::MAX } else { #chosen } }>::#usage
            };
        }
    }
}

impl Variant {
    /// The attributes that would make it smaller.
    pub fn remedy(&self) -> String {
        let (mut remedies, mut may_be_packable) = (Vec::new(), false);
        for Slot { ty, kind, .. } in &self.slots {
            let is_plain = matches!(kind, Kind::Scalar(Squeeze::None));
            let is_library = !spelling::parts(ty).is_empty()
                || !spelling::may_recurse(ty)
                || spelling::name(ty).is_none();
            let offers = [
                (matches!(kind, Kind::Scalar(Squeeze::Bits(_))), "fewer `#[bits]`"),
                (is_plain && kind::is_integer(ty), "`#[bits(N)]`"),
                (is_plain && (kind::is_long_integer(ty) || is_one_of(ty, &["f64"])), "`#[spill]`"),
                (is_plain && is_one_of(ty, &["f64"]), "`#[canonical_nan]`"),
            ];
            may_be_packable |= matches!(kind, Kind::Whole) && !is_library;
            for (applies, remedy) in offers {
                if applies && !remedies.contains(&remedy) {
                    remedies.push(remedy);
                }
            }
        }
        let remedy = match (self.is_boxed || self.slots.is_empty(), &remedies[..]) {
            (true, _) => "fewer variants".to_owned(),
            (_, []) => "`#[boxed]` on the variant".to_owned(),
            _ => format!("{} on a field, or `#[boxed]` on the variant", remedies.join(" or ")),
        };
        let packing = ", or `#[pack]` if the type is an alias of a number, or is yours and can derive `Copy` and `Pack`";
        remedy + if may_be_packable { packing } else { "" }
    }
}
