//! The enums beside a union: as it was written, its two views, and its tag.

use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, quote};
use syn::ext::IdentExt;
use syn::{Attribute, Fields, Generics, Lifetime, Type, parse_quote};

use super::kind::Kind;
use super::model::{Union, Variant, hidden};
use super::view::Borrow;
use crate::common::attributes::carried;
use crate::common::inert;
use crate::common::spelling::{self, bare};
use crate::derives;

/// What a variant or a field passes on to its mirrors.
const CARRIED: &[&str] = &["doc", "allow", "deprecated", "non_exhaustive"];

impl Union {
    pub fn companions(&self) -> TokenStream {
        let views = [Borrow::Shared, Borrow::Unique].map(|borrow| self.view_enum(borrow));
        let (owned, tag) = (self.owned_enum(), self.tag_enum());
        quote!(#owned #(#views)* #tag)
    }

    /// The attributes of a companion, with `summary` before the union's own docs.
    fn header(&self, summary: &str) -> TokenStream {
        let summary = summary.replace("{}", &self.input.ident.unraw().to_string());
        let (attrs, vis) = (carried(&self.input.attrs, &CARRIED[1..]), &self.input.vis);
        let hidden = hidden(&self.input.attrs);
        quote!(#[doc = #summary] #hidden #(#attrs)* #[allow(dead_code)] #vis)
    }

    fn owned_enum(&self) -> TokenStream {
        let mut owned = syn::DeriveInput { ident: self.names.owned.clone(), ..self.input.clone() };
        let summary = format!(
            "[`{0}`] as it was written, which [`{0}::unpack`] gives.",
            self.input.ident.unraw()
        );
        // The union's docs may have examples, which should be run once.
        owned.attrs.retain(|attr: &Attribute| !attr.path().is_ident("doc"));
        owned.attrs.extend([parse_quote!(#[doc = #summary]), parse_quote!(#[allow(dead_code)])]);
        owned.attrs.extend(hidden(&self.input.attrs));
        #[cfg(feature = "serde")]
        self.keep_serde_name(&mut owned);
        let message = "this macro would not see the union, only the enum beside it; move it above \
                       `#[inline_union]`";
        owned.attrs.extend(inert::require(&owned.attrs, message, &self.options.runtime));
        owned.into_token_stream()
    }

    fn tag_enum(&self) -> TokenStream {
        let core = &self.core;
        let (name, count, vis) = (&self.names.tag, self.variants.len(), &self.input.vis);
        let variants = self.variants.iter().map(|Variant { written, .. }| {
            let (attrs, name) = (carried(&written.attrs, &CARRIED[..3]), &written.ident);
            let discriminant = written.discriminant.iter().map(|(_, value)| value);
            quote!(#(#attrs)* #name #(= #discriminant)*)
        });
        let names: Vec<_> = self.variants.iter().map(Variant::name).collect();
        let texts = names.iter().map(|name| name.unraw().to_string());
        let repr = derives::integer_repr(&self.input.attrs).into_iter();
        let (header, own) = (self.header("Which variant a [`{}`] is."), derives::generated(name));
        quote! {
            #[derive(#core::clone::Clone, #core::marker::Copy, #core::fmt::Debug, #core::hash::Hash)]
            #[derive(#core::cmp::PartialEq, #core::cmp::Eq, #core::cmp::PartialOrd, #core::cmp::Ord)]
            #(#[repr(#repr)])*
            #header enum #name { #(#variants),* }

            #[allow(dead_code, deprecated)]
            impl #own {
                /// Every variant, in the order in which they are written.
                #vis const ALL: [Self; #count] = [#(Self::#names),*];

                /// The name of the variant.
                #[must_use]
                #vis const fn name(self) -> &'static #core::primitive::str {
                    match self { #(Self::#names => #texts),* }
                }
            }
        }
    }

    /// A lifetime for the views that the union does not use itself.
    pub fn view_lifetime(&self) -> Lifetime {
        let is_free = |name: &&str| !spelling::mentions(self.input.to_token_stream(), name);
        let name = ["a", "view"].into_iter().find(is_free).unwrap_or("__view");
        Lifetime::new(&format!("'{name}"), Span::call_site())
    }

    fn view_generics(&self, lifetime: &Lifetime) -> Generics {
        let mut generics = self.input.generics.clone();
        generics.params.insert(0, parse_quote!(#lifetime));
        generics
    }

    pub fn view_name(&self, borrow: Borrow) -> &Ident {
        if borrow == Borrow::Shared { &self.names.view } else { &self.names.view_mut }
    }

    /// The view's type, for a borrow of `self`.
    pub fn view_type(&self, borrow: Borrow) -> TokenStream {
        let (name, generics) =
            (derives::generated(self.view_name(borrow)), self.view_generics(&parse_quote!('_)));
        let (_, arguments, _) = generics.split_for_impl();
        quote!(#name #arguments)
    }

    /// A variant for the lifetimes that no field's view has: its own, or that of a `&mut` field.
    fn filler(&self, borrow: Borrow, lifetime: &Lifetime) -> Option<TokenStream> {
        let core = &self.core;
        let types = (self.variants.iter())
            .flat_map(|variant| self.field_view_types(variant, borrow, lifetime));
        let (types, generics) = (quote!(#(#types)*), self.view_generics(lifetime));
        let unused: Vec<_> = (generics.lifetimes().map(|param| &param.lifetime))
            .filter(|lifetime| !spelling::mentions(types.clone(), &lifetime.ident.to_string()))
            .collect();
        // A `match` needs no arm for a variant that cannot exist.
        (!unused.is_empty()).then(|| {
            quote!(#[doc(hidden)] __Never(#core::convert::Infallible, #(#core::marker::PhantomData<&#unused ()>),*))
        })
    }

    fn view_enum(&self, borrow: Borrow) -> TokenStream {
        let core = &self.core;
        let (name, lifetime) = (self.view_name(borrow), self.view_lifetime());
        let variants = self.variants.iter().map(|variant| {
            let syn::Variant { attrs, ident, fields, .. } = &variant.written;
            let members = fields.iter().zip(self.field_view_types(variant, borrow, &lifetime)).map(
                |(field, ty)| {
                    let (attrs, name) = (carried(&field.attrs, CARRIED), field.ident.iter());
                    quote!(#(#attrs)* #(#name:)* #ty)
                },
            );
            let members = match fields {
                Fields::Named(_) => quote!({ #(#members),* }),
                Fields::Unnamed(_) => quote!((#(#members),*)),
                Fields::Unit => quote!(),
            };
            let attrs = carried(attrs, CARRIED);
            quote!(#(#attrs)* #ident #members)
        });
        let filler = self.filler(borrow, &lifetime);

        // A trait may be implemented for a `Box<dyn Trait>` and not for what it holds.
        let has_object = self.slots().any(|slot| matches!(slot.kind.innermost(), Kind::Unique(to) if matches!(bare(to), Type::TraitObject(_))));
        let traits = [
            ("Debug", quote!(fmt::Debug)),
            ("PartialEq", quote!(cmp::PartialEq)),
            ("Eq", quote!(cmp::Eq)),
        ];
        let traits = (traits.into_iter().take(if borrow == Borrow::Shared { 3 } else { 1 }))
            .filter_map(|(name, path)| (self.derives(name) && !has_object).then_some(path));
        let generics = self.view_generics(&lifetime);
        let (bounds, mut copied) = (&generics.where_clause, generics.clone());
        copied.make_where_clause().predicates.extend(self.copy_bounds());
        let (parameters, arguments, copy_bounds) = copied.split_for_impl();
        let is_copy = borrow == Borrow::Shared
            && !self.slots().any(|slot| matches!(slot.kind, Kind::DeclaredPointer));
        let own = derives::generated(name);
        let copy = is_copy.then(|| {
            quote! {
                #[allow(deprecated)]
                impl #parameters #core::marker::Copy for #own #arguments #copy_bounds {}
                #[allow(deprecated, clippy::expl_impl_clone_on_copy)]
                #[automatically_derived]
                impl #parameters #core::clone::Clone for #own #arguments #copy_bounds {
                    #[inline]
                    fn clone(&self) -> Self { *self }
                }
            }
        });
        let header = self.header(match borrow {
            Borrow::Shared => "A [`{}`] to match on, which [`{}::view`] gives.",
            Borrow::Unique => "A [`{}`] to change in place, which [`{}::view_mut`] gives.",
        });
        quote! {
            #[derive(#(#core::#traits),*)]
            #[allow(clippy::type_complexity, clippy::borrowed_box, clippy::ref_option, clippy::ref_option_ref)]
            #header enum #name #generics #bounds { #(#variants,)* #filler }
            #copy
        }
    }
}
