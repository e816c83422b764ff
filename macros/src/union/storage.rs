//! The struct, and the way to its fields.

use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, format_ident, quote};
use syn::{Generics, Type};

use super::kind::Kind;
use super::model::{Slot, Union, Variant};
use super::view::Borrow;
use crate::common::attributes::Hot;
use crate::common::attributes::carried;
use crate::derives::local;

impl Union {
    /// Whether the layout is rustc's whatever the planner finds.
    ///
    /// It is if a whole field has no one size. It also is if packing around one would give a generic
    /// union a `Drop` impl that it does not need otherwise.
    pub fn is_never_packed(&self) -> bool {
        let mut whole = self.slots().filter(|slot| matches!(slot.kind, Kind::Whole));
        let is_generic = !self.input.generics.params.is_empty();
        whole.any(|slot| {
            self.mentions_parameter(&slot.ty)
                || is_generic && !self.derives("Copy") && !self.may_recurse()
        })
    }

    /// Whether rustc's own glue drops the fields.
    pub fn drops_by_itself(&self) -> bool {
        self.is_never_packed() && (self.derives("Copy") || !self.may_recurse())
    }

    pub fn has_type_parameters(&self) -> bool {
        self.input.generics.params.len() > self.input.generics.lifetimes().count()
    }

    /// An expression that says whether the union is packed.
    pub fn is_packed(&self) -> TokenStream {
        let (rt, plan) = (&self.rt, &self.names.plan);
        quote!(const { #rt::Size::is_packed(<#plan as #rt::Planned>::SIZE) })
    }

    /// How many words a `Draft` has.
    pub fn word_count(&self) -> TokenStream {
        let (rt, plan) = (&self.rt, &self.names.plan);
        quote!({ <#plan as #rt::Planned>::SIZE.tail_words + 1 })
    }

    pub fn storage(&self) -> TokenStream {
        let core = &self.core;
        let syn::DeriveInput { attrs, vis, ident, generics, .. } = &self.input;
        let (rt, plan, bounds) = (&self.rt, &self.names.plan, &generics.where_clause);
        let unpacked = self.applied(&self.names.unpacked);
        let mut enums = self.stored_enum(&self.names.unpacked, generics, |slot| slot.ty.clone());

        // A type that a constant picks cannot mention the parameters, or they would be invariant.
        let (erased, stand_in) = if self.has_type_parameters() {
            let name = format_ident!("{}Erased", self.names.unpacked);
            enums.extend(self.stored_enum(&name, &Generics::default(), |slot| {
                self.erased(&slot.ty, &slot.kind)
            }));
            (quote!(#name), quote!(#rt::Padded<#name, { #core::mem::size_of::<#name>() }>))
        } else {
            let (name, lifetimes) =
                (&self.names.unpacked, generics.lifetimes().map(|_| quote!('static)));
            let erased = quote!(#name<#(#lifetimes),*>);
            (erased.clone(), quote!(#core::mem::ManuallyDrop<#erased>))
        };
        let size = quote!(<#plan as #rt::Planned>::SIZE);
        let bits = match (self.drops_by_itself(), self.is_never_packed()) {
            (true, _) => unpacked.clone(),
            (_, true) => quote!(#core::mem::ManuallyDrop<#unpacked>),
            _ => quote! {
                <#rt::Choice<{ #size.head_bytes }, { #size.tail_words }, { #size.tail_words == 1 }, { #size.has_niche }> as #rt::Pick>
                    ::Bits<#stand_in>
            },
        };
        let bits = self.owning(bits);
        let attrs = carried(attrs, &["doc", "allow", "deprecated", "must_use"]);
        let (is_copy, listing) = (self.derives("Copy"), self.listing());
        let (planning, reports) = (self.planning(&erased), self.reports());
        quote! {
            #(#attrs)*
            #[doc = #listing]
            #[repr(transparent)]
            #vis struct #ident #generics #bounds {
                __storage: #rt::Storage<#bits, #unpacked, #is_copy>,
                // As the last field, this tells rustc that the union is sized before it knows how large.
                __sized: #core::marker::PhantomData<()>,
            }
            #enums
            struct #plan;
            #[allow(deprecated, long_running_const_eval, clippy::all, clippy::pedantic)]
            const _: () = { #planning };
            #reports
        }
    }

    fn stored_enum(
        &self,
        name: &Ident,
        generics: &Generics,
        ty: impl Fn(&Slot) -> Type,
    ) -> TokenStream {
        let core = &self.core;
        let copy = self
            .derives("Copy")
            .then(|| quote!(#[derive(#core::clone::Clone, #core::marker::Copy)]));
        let variants = self.variants.iter().map(|variant| {
            let (name, types) = (variant.name(), variant.slots.iter().map(&ty));
            quote!(#name(#(#types),*))
        });
        let bounds = &generics.where_clause;
        quote! {
            #copy
            #[allow(dead_code, deprecated, nonstandard_style, clippy::all, clippy::pedantic)]
            enum #name #generics #bounds { #(#variants),* }
        }
    }

    /// The method that gives a `Field` for each slot of `variant`. Its caller knows the variant.
    pub fn opener(&self, variant: &Variant) -> TokenStream {
        let core = &self.core;
        let (rt, plan, is_packed) = (&self.rt, &self.names.plan, self.is_packed());
        let (method, name, bindings) = (variant.opener(), variant.name(), variant.slot_bindings());
        let (unpacked, unpacked_type) = (&self.names.unpacked, self.applied(&self.names.unpacked));
        let types = variant.slots.iter().map(|slot @ Slot { ty, number, .. }| {
            let codec = self.codec(slot, ty);
            quote!(#rt::Field<__Access, #codec, #plan, #number>)
        });
        let (this, packed) = (local("this"), bindings.iter().map(|_| quote!(packed_field)));
        quote! {
            #Hot
            unsafe fn #method<__Access>(#this: #rt::Opened<__Access, Self>) -> (#(#types,)*) {
                unsafe {
                    if #is_packed {
                        return (#(#rt::Opened::#packed(&#this),)*);
                    }
                    match #rt::Opened::unpacked::<#unpacked_type>(&#this) {
                        #unpacked::#name(#(#bindings),*) => (#(#rt::Opened::field_at(&#this, #bindings),)*),
                        _ => #core::hint::unreachable_unchecked(),
                    }
                }
            }
        }
    }

    /// Binds the `Field`s of `variant`, which `reference` is known to be.
    pub fn open(
        &self,
        variant: &Variant,
        borrow: Borrow,
        reference: &impl ToTokens,
    ) -> TokenStream {
        let (rt, method, bindings) = (&self.rt, variant.opener(), variant.slot_bindings());
        let access = if borrow == Borrow::Shared { quote!(shared) } else { quote!(unique) };
        if bindings.is_empty() {
            return quote!();
        }
        quote!(let (#(#bindings,)*) = unsafe { Self::#method(#rt::Opened::#access(#reference)) };)
    }
}

impl Variant {
    fn opener(&self) -> Ident {
        format_ident!("__open_{}", self.number)
    }
}
