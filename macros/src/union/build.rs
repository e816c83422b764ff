//! The ways into a union and out of it: constructors, and the conversions with the enum as written.

use std::collections::HashSet;

use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, quote};
use syn::ext::IdentExt;

use super::kind::{Kind, Squeeze};
use super::model::{Slot, Union, Variant};
use super::view::Borrow;
use crate::common::attributes::Hot;
use crate::common::attributes::carried;
use crate::derives::{self, local};

impl Union {
    pub fn building(&self) -> TokenStream {
        let core = &self.core;
        let (rt, vis, name) = (&self.rt, &self.input.vis, &self.input.ident);
        let (own, owned) = (self.applied(name), self.applied(&self.names.owned));
        let [value, change] = ["value", "change"].map(local);
        let (constructors, update) = (self.constructors(), &self.names.update_fn);
        let packing = self.variants.iter().map(|variant| {
            let fields = variant.bindings();
            let (pattern, made) =
                (variant.of(&self.names.owned, &fields), variant.constructed(&fields));
            quote!(#pattern => #made,)
        });
        let fitting = self.for_narrow_fields("is_admissible", &quote!(&));
        let header = |implemented, name| self.impl_header(implemented, name);
        let (inherent, owned_inherent) =
            (self.unpacking_header(None, name), header(None, &self.names.owned));
        let from_owned = header(Some(quote!(#core::convert::From<#owned>)), name);
        let into_owned =
            self.unpacking_header(Some(quote!(#core::convert::From<#own>)), &self.names.owned);
        let union = self.union_impl();
        let links = self
            .variants
            .iter()
            .filter(|variant| variant.is_boxed)
            .map(|variant| self.link(variant));
        quote! {
            #constructors

            #inherent {
                /// The enum as it was written, to match by value.
                #[inline]
                #[must_use]
                #vis fn unpack(self) -> #owned {
                    #rt::Unpack::into_owned(self)
                }

                /// Changes anything, the variant included, by way of the enum as it was written.
                ///
                /// # Panics
                ///
                /// If a new value does not fit its `#[bits]`.
                #[inline]
                #[track_caller]
                #vis fn #update<__R>(&mut self, #change: impl #core::ops::FnOnce(&mut #owned) -> __R) -> __R {
                    #rt::update(self, #change)
                }
            }

            #owned_inherent {
                /// Packs this.
                ///
                /// # Errors
                ///
                /// Gives it back if a value does not fit its `#[bits]`.
                #[inline]
                #vis fn try_pack(self) -> #core::result::Result<#own, Self> {
                    if match &self { #fitting _ => true } {
                        #core::result::Result::Ok(#core::convert::From::from(self))
                    } else {
                        #core::result::Result::Err(self)
                    }
                }
            }

            #from_owned {
                #[inline]
                #[track_caller]
                fn from(#value: #owned) -> Self {
                    match #value { #(#packing)* }
                }
            }

            #into_owned {
                #[inline]
                fn from(#value: #own) -> Self {
                    <#own>::unpack(#value)
                }
            }

            #union
            #(#links)*
        }
    }

    /// The impls of the runtime's `Union` and `Unpack`.
    fn union_impl(&self) -> TokenStream {
        let (rt, core, owned) = (&self.rt, &self.core, self.applied(&self.names.owned));
        let [value, spare] = ["value", "spare"].map(local);
        let unpacking = self.variants.iter().map(|variant| {
            let taking =
                self.take_fields(variant, &quote!(&mut *#value), &quote!(#spare), &self.cloner());
            let (tag, owned) =
                (self.tag_of(variant), variant.of(&self.names.owned, &variant.bindings()));
            quote!(#tag => { #taking #owned })
        });
        let copies = self.variants.iter().map(|variant| {
            let (tag, is_copy) = (self.tag_of(variant), variant.is_copy());
            quote!(#tag => #is_copy,)
        });
        let (clamping, drop_check) =
            (self.for_narrow_fields("clamp", &quote!(|)), self.drop_check());
        let union = self.impl_header(Some(quote!(#rt::Union)), &self.input.ident);
        let unpack = self.unpacking_header(Some(quote!(#rt::Unpack)), &self.input.ident);
        let (has_cell, unsharing) =
            (self.variants.iter().any(|own| own.is_boxed), self.unsharing());
        let (bool, plan) = (quote!(#core::primitive::bool), &self.names.plan);
        quote! {
            unsafe #union {
                type Owned = #owned;
                const STORAGE: #rt::Size = <#plan as #rt::Planned>::SIZE;
                #drop_check

                #[inline]
                fn is_copy(&self) -> #bool {
                    match Self::__tag(self) { #(#copies)* }
                }

                #[inline]
                fn clamp(#value: &mut #owned) -> #bool {
                    match #value { #clamping _ => false }
                }
            }

            unsafe #unpack {
                const HAS_CELL: #bool = #has_cell;

                #[inline]
                fn unshare(&mut self) {
                    #unsharing
                }

                #Hot
                #[allow(unused_variables)]
                unsafe fn take_apart(self, #spare: &mut #rt::Spare) -> #owned {
                    let mut #value = #core::mem::ManuallyDrop::new(self);
                    match Self::__tag(&#value) { #(#unpacking)* }
                }
            }
        }
    }

    /// Statements that move the slots of `variant` out of a union that is not used again.
    pub fn take_slots(&self, variant: &Variant, reference: &TokenStream) -> TokenStream {
        let (rt, slots) = (&self.rt, variant.slot_bindings());
        let opening = self.open(variant, Borrow::Unique, reference);
        quote!(#opening #(let #slots = unsafe { #rt::Field::take(#slots) };)*)
    }

    /// The same for its fields. A cell that is emptied goes to `spare`, and `cloner` copies one that is not.
    pub fn take_fields(
        &self,
        variant: &Variant,
        reference: &TokenStream,
        spare: &TokenStream,
        cloner: &TokenStream,
    ) -> TokenStream {
        let (rt, slots, fields) = (&self.rt, variant.slot_bindings(), variant.bindings());
        let taking = self.take_slots(variant, reference);
        let contents = if variant.is_shared() {
            quote!(#rt::Boxed::take_or_clone(#(#slots)*, #spare, #cloner))
        } else {
            quote!(#rt::Boxed::empty_into(#(#slots)*, #spare))
        };
        let emptying = variant.is_boxed.then(|| quote!(let (#(#fields,)* _) = #contents;));
        quote!(#taking #emptying)
    }

    /// Arms that give its codec's `function` a reference to each field that may not fit, and join the results.
    fn for_narrow_fields(&self, function: &str, operator: &TokenStream) -> TokenStream {
        let (rt, function) = (&self.rt, Ident::new(function, Span::call_site()));
        let arms = self.variants.iter().filter_map(|variant| {
            let mut patterns = vec![quote!(_); variant.written.fields.len()];
            let calls = variant.slots.iter().zip(variant.bindings()).enumerate().filter_map(
                |(at, (slot, field))| {
                    let codec = slot.kind.may_misfit().then(|| self.codec(slot, &slot.ty))?;
                    patterns[at] = quote!(#field);
                    Some(quote!(<#codec as #rt::Codec>::#function(#field)))
                },
            );
            let joined = calls.reduce(|earlier, next| quote!(#earlier #operator #next))?;
            let pattern = variant.of(&self.names.owned, &patterns);
            Some(quote!(#pattern => #joined,))
        });
        arms.collect()
    }

    fn constructors(&self) -> TokenStream {
        let constructors = self.variants.iter().map(|variant| self.constructor(variant));
        let header = self.impl_header(None, &self.input.ident);

        // A constant, static or unit struct would make a pattern of a parameter that is named after a
        // field. A function hides it, unless a type needs the name.
        let codecs = self.slots().map(|slot| slot.kind.codec(&slot.ty, &quote!()));
        let generics = &self.input.generics;
        let bounds = &generics.where_clause;
        let types = quote!(#(#codecs)* #generics #bounds).to_string();
        let mut taken: HashSet<_> =
            (types.split(|c: char| c != '_' && !c.is_alphanumeric())).map(str::to_owned).collect();
        let hiding = (self.variants.iter().flat_map(|variant| &variant.written.fields))
            .filter_map(parameter_name)
            .filter(|name| taken.insert(name.unraw().to_string()));
        quote!(const _: () = { #(fn #hiding() {})* #header { #(#constructors)* } };)
    }

    fn constructor(&self, variant: &Variant) -> TokenStream {
        let (rt, name) = (&self.rt, &variant.written.ident);
        let vis = derives::exhaustive_vis(&self.input.vis, &variant.written.attrs);
        let attrs = carried(&variant.written.attrs, &["doc", "deprecated"]);
        let is_documented = carried(&variant.written.attrs, &["doc"]).next().is_some();
        let summary =
            (!is_documented).then(|| format!("The variant `{}`.", name.unraw())).into_iter();
        let (attrs, packed) = (quote!(#(#attrs)* #(#[doc = #summary])*), self.packed(variant));
        if variant.is_unit() {
            return quote!(#attrs #vis const #name: Self = #packed;);
        }
        let fields = variant.bindings();
        let parameters: Vec<_> = (variant.written.fields.iter().zip(&fields))
            .map(|(field, binding)| parameter_name(field).unwrap_or_else(|| binding.clone()))
            .collect();
        let types = variant.fields().map(|(_, field)| &field.ty);
        let mut admission = quote!(let (#(#fields,)*) = (#(#parameters,)*););
        let mut panics = None;
        if variant.is_boxed {
            let cell = variant.slot_bindings();
            let (core, count) = (&self.core, variant.owners.count(rt));
            admission.extend(quote!(let #(#cell)* = #rt::Boxed::<_, #count>::new((#(#fields,)* <#count as #core::default::Default>::default()));));
        }
        for (slot @ Slot { ty, kind, .. }, field) in variant.slots.iter().zip(&fields) {
            admission.extend(match kind {
                Kind::Scalar(Squeeze::Bits(width)) => {
                    let (union, own, bits) =
                        (self.input.ident.unraw(), name.unraw(), width.to_token_stream());
                    let message =
                        format!("a value for `{union}::{own}` does not fit its `#[bits({bits})]`");
                    panics = Some(quote!(#[track_caller]));
                    let ty = self.confirmed(slot, ty.to_token_stream());
                    quote!(let #field = #rt::narrowed::<#ty, { #width }>(#field, #message);)
                }
                Kind::Scalar(Squeeze::CanonicalNan) => quote!(let #field = #rt::canonical(#field);),
                _ if kind.may_misfit() => {
                    let codec = self.codec(slot, ty);
                    panics = Some(quote!(#[track_caller]));
                    quote!(let #field = <#codec as #rt::Codec>::admit(#field);)
                }
                _ => quote!(),
            });
        }
        let constness = variant.is_constant().then(|| quote!(const));
        quote! {
            #attrs
            #Hot
            #[must_use]
            #panics
            #vis #constness fn #name(#(#parameters: #types),*) -> Self {
                #admission
                #packed
            }
        }
    }

    /// The union of `variant`, from the variables of its slots.
    pub fn packed(&self, variant: &Variant) -> TokenStream {
        let (rt, plan, is_packed, words) =
            (&self.rt, &self.names.plan, self.is_packed(), self.word_count());
        let (draft, slots, number) = (local("draft"), variant.slot_bindings(), variant.number);
        let (mut checks, mut puts) = (TokenStream::new(), TokenStream::new());
        for (stored @ Slot { ty, kind, number }, slot) in variant.slots.iter().zip(&slots) {
            if variant.is_constant() {
                let bits =
                    if matches!(kind, Kind::Empty) { quote!(no_bits) } else { quote!(scalar_bits) };
                puts.extend(quote!(#rt::Draft::put_bits(&mut #draft, &const { #plan::PLAN.places[#number] }, #rt::#bits(#slot));));
            } else {
                // Every field is checked before any is put, so that a panic drops them all.
                let codec = self.codec(stored, ty);
                checks.extend(
                    quote!(let #slot: #rt::Fitted<#codec> = unsafe { #rt::Fitted::new::<#plan, #number>(#slot) };),
                );
                puts.extend(quote!(#rt::Draft::put(&mut #draft, #slot);));
            }
        }
        let finish = if variant.is_constant() { quote!(finish_bits) } else { quote!(finish) };
        let (unpacked, unpacked_type, name) =
            (&self.names.unpacked, self.applied(&self.names.unpacked), variant.name());
        quote! {
            if #is_packed {
                #checks
                let mut #draft = #rt::Draft::<#plan, #words>::new(const { #rt::Plan::tag(#plan::PLAN, #number) });
                #puts
                unsafe { #rt::Draft::#finish(#draft) }
            } else {
                unsafe { #rt::from_unpacked::<#plan, #unpacked_type, Self>(#unpacked::#name(#(#slots),*)) }
            }
        }
    }
}

/// A struct variant's parameters have its fields' names, for the docs.
fn parameter_name(field: &syn::Field) -> Option<Ident> {
    let name = field.ident.as_ref()?;
    name.to_string().starts_with(char::is_lowercase).then(|| derives::generated(name))
}

impl Variant {
    /// A constant for whether a copy of its bits is a value too.
    pub fn is_copy(&self) -> TokenStream {
        let owners = self.slots.iter().filter(|slot| slot.kind.owns());
        let conditions = owners.map(|slot| {
            let Kind::DeclaredOrUnion(is_pack) = &slot.kind else { return quote!(false) };
            is_pack.clone()
        });
        quote!(#(#conditions &&)* true)
    }

    /// Whether its constructor can be `const`.
    pub fn is_constant(&self) -> bool {
        self.slots
            .iter()
            .all(|slot| matches!(slot.kind, Kind::Scalar(_) | Kind::Empty) && !slot.kind.spills())
    }

    /// A call of its constructor.
    pub fn constructed(&self, values: &[impl ToTokens]) -> TokenStream {
        let name = self.name();
        if self.is_unit() { quote!(Self::#name) } else { quote!(Self::#name(#(#values),*)) }
    }
}
