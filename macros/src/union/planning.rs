//! The description of a union that the runtime's planner works from.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::ext::IdentExt;
use syn::{Type, parse_quote};

use super::kind::{self, Kind};
use super::model::{Slot, Union};
use crate::common::spelling::{self, is_one_of};
use crate::common::visit_mut::VisitMut;
use crate::derives::Eraser;

impl Union {
    /// The impls of the plan. `erased` is the unpacked enum, with no parameters.
    pub fn planning(&self, erased: &TokenStream) -> TokenStream {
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
}
