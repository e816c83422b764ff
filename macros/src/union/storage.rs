//! The struct, the description that the planner works from, and the way to the fields.

use std::collections::HashSet;

use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::ext::IdentExt;
use syn::spanned::Spanned;
use syn::visit_mut::VisitMut;
use syn::{Generics, Type, parse_quote};

use super::Hot;
use super::kind::{self, Kind, Squeeze};
use super::model::{Slot, Union, Variant};
use crate::common::attributes::carried;
use crate::common::diagnostics::located;
use crate::common::spelling::{self, is_one_of};
use crate::derives::{Eraser, local};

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

    fn has_type_parameters(&self) -> bool {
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

    /// A type with no parameters that has the shape of `ty`. Each instance checks that it does.
    pub fn erased(&self, ty: &Type, kind: &Kind) -> Type {
        let core = &self.core;
        let (rt, mut erased) = (&self.rt, ty.clone());
        if self.mentions_parameter(ty) {
            let is_wide = kind::pointee(ty).is_some_and(|to| {
                matches!(spelling::tail(to), Type::Slice(_) | Type::TraitObject(_))
            });
            let target = if is_wide { quote!([()]) } else { quote!(()) };
            erased = match kind {
                Kind::Optional(kind, inner) => {
                    let inner = self.erased(inner, kind);
                    parse_quote!(#core::option::Option<#inner>)
                }
                Kind::Unique(_) if is_one_of(ty, &["Boxed"]) => parse_quote!(#rt::Boxed<()>),
                Kind::DeclaredPointer if is_one_of(ty, &["Option"]) => {
                    let inner =
                        spelling::parts(ty).into_iter().map(|inner| self.erased(inner, kind));
                    parse_quote!(#core::option::Option<#(#inner),*>)
                }
                Kind::Buffer if is_one_of(ty, &["Cow"]) => parse_quote!(#rt::Cow<'static, [()]>),
                Kind::Buffer => parse_quote!(#rt::Vec<()>),
                Kind::Counted => parse_quote!(#rt::Rc<#target>),
                Kind::Reference | Kind::Unique(_) | Kind::DeclaredPointer => {
                    parse_quote!(&'static #target)
                }
                Kind::Function => parse_quote!(fn()),
                Kind::Declared | Kind::DeclaredOrUnion(_) => erased,
                Kind::Scalar(_) | Kind::Empty | Kind::Whole => parse_quote!(()),
            };
        }
        Eraser(&self.input.generics).visit_type_mut(&mut erased);
        erased
    }

    fn planning(&self, erased: &TokenStream) -> TokenStream {
        let core = &self.core;
        let (rt, plan, name) = (&self.rt, &self.names.plan, self.input.ident.unraw().to_string());
        let (variant_count, slot_count) = (self.variants.len(), self.slots().count());
        let variants = self.variants.iter().map(|variant| {
            let (name, remedy) = (variant.written.ident.unraw().to_string(), variant.remedy());
            let labels = variant.fields().map(|(at, field)| {
                field.ident.as_ref().map_or(at.to_string(), |name| name.unraw().to_string())
            });
            let labels: Vec<_> =
                if variant.is_boxed { vec!["cell".to_owned()] } else { labels.collect() };
            quote!(#rt::DeclaredVariant { name: #name, fields: &[#(#labels),*], remedy: #remedy })
        });
        let mut nesting = TokenStream::new();
        let (shapes, alignments): (Vec<_>, Vec<_>) = (self.slots())
            .map(|slot @ Slot { ty, kind, .. }| {
                let erased = self.erased(ty, kind);
                nesting.extend(self.nesting_test(slot, &erased));
                let nested = self.nested_storage(slot, &erased);
                let codec = self.codec(slot, &erased);
                let has_target = matches!(
                    kind.innermost(),
                    Kind::Reference
                        | Kind::Unique(_)
                        | Kind::Counted
                        | Kind::Declared
                        | Kind::DeclaredPointer
                );
                let alignment = if has_target {
                    let erased = self.confirmed(slot, erased.to_token_stream());
                    quote!(#core::primitive::usize::trailing_zeros(<#rt::Alignment<#erased>>::__ALIGN))
                } else if let Kind::DeclaredOrUnion(is_pack) = kind {
                    quote!(#core::primitive::usize::trailing_zeros(<#rt::Alignment<#rt::If<{ #is_pack }, #erased, ()>>>::__ALIGN))
                } else {
                    quote!(0)
                };
                (quote!(#rt::planned_shape::<#codec>(#nested)), alignment)
            })
            .unzip();
        let confirmations = self.confirmations();
        let prefers_packed =
            self.has_type_parameters() || self.variants.iter().any(|variant| variant.is_boxed);
        let can_pack = !self.is_never_packed();
        let limit =
            self.options.size.as_ref().map_or_else(|| quote!(None), |size| quote!(Some(#size)));
        quote! {
            #[allow(unused_imports)]
            use #rt::{AnyAlignment as _, NotNested as _};

            impl #plan {
                #confirmations
                #nesting
                const DECLARATION: &'static #rt::Declaration<#variant_count, #slot_count> = &#rt::Declaration {
                    name: #name,
                    variants: [#(#variants),*],
                    shapes: [#(#shapes),*],
                    unpacked_bytes: #core::mem::size_of::<#erased>(),
                    can_pack: #can_pack,
                    prefers_packed: #prefers_packed,
                    limit: #core::option::Option::#limit,
                };
                const ZERO_BITS: [#core::primitive::u32; #slot_count] = [#(#alignments),*];
                const PLAN: &'static #rt::Plan<#variant_count, #slot_count> =
                    &#rt::Declaration::plan(Self::DECLARATION, <Self as #rt::Planned>::SIZE, &Self::ZERO_BITS);
            }

            unsafe impl #rt::Planned for #plan {
                const SIZE: #rt::Size = #rt::Declaration::size(Self::DECLARATION);
                const SHAPES: &'static [#rt::Shape] = &Self::DECLARATION.shapes;
                const PLACES: &'static [#rt::Place] = &Self::PLAN.places;
            }
        }
    }

    /// The error for a `size` that is not met, or else the warning for a union that is not packed.
    fn reports(&self) -> TokenStream {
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
        let mut slots = self
            .variants
            .iter()
            .flat_map(|variant| variant.slots.iter().map(move |slot| (variant, slot)));
        if let Some((variant, slot)) = slots.find(|(_, slot)| matches!(slot.kind, Kind::Whole)) {
            let (own, remedy) = (variant.written.ident.unraw(), variant.remedy());
            let message = format!(
                "`{name}` keeps rustc's layout, as this field of `{own}` cannot be packed; use {remedy}"
            );
            let usage = Ident::new("union_is_not_packed", slot.ty.span());
            return self.warning_unless_packed(&usage, &quote!(0), [(0, message)]);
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

    /// Binds the `Field`s of `variant`, which `reference` is known to be. `access` is `shared` or `unique`.
    pub fn open(&self, variant: &Variant, access: &str, reference: &impl ToTokens) -> TokenStream {
        let (rt, method, bindings) = (&self.rt, variant.opener(), variant.slot_bindings());
        let access = Ident::new(access, Span::call_site());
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

    /// The attributes that would make it smaller.
    fn remedy(&self) -> String {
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
