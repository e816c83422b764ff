//! The methods that read a union, and how each kind of field is seen.

use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, format_ident, quote};
use syn::ext::IdentExt;
use syn::{GenericArgument, Lifetime, PathArguments, Type, TypeParamBound, parse_quote};

use super::kind::Kind;
use super::model::{Slot, Union, Variant, hidden};
use crate::common::attributes::Hot;
use crate::common::attributes::carried;
use crate::common::spelling::{self, bare};
use crate::derives::{self, local};

#[derive(Clone, Copy, PartialEq)]
pub enum Borrow {
    Shared,
    Unique,
}

/// How the fields of one variant are seen.
struct Sight<'a> {
    union: &'a Union,
    borrow: Borrow,
    lifetime: &'a Lifetime,
}

impl Sight<'_> {
    /// The view's type, and the view of `found`, which is the runtime's `Found`.
    fn view(&self, kind: &Kind, ty: &Type, found: &TokenStream) -> (TokenStream, TokenStream) {
        let (rt, lifetime, is_unique) =
            (&self.union.rt, self.lifetime, self.borrow == Borrow::Unique);
        let root = self.union.options.runtime.root();
        let shared =
            if is_unique { quote!(unsafe { #rt::Found::shared(#found) }) } else { found.clone() };
        let (mutability, suffix) = if is_unique { (quote!(mut), "_mut") } else { (quote!(), "") };
        let [target, reference, optional] =
            ["target", "reference", "optional"].map(|name| format_ident!("{name}{suffix}"));
        match kind {
            _ if kind.is_copy() => (quote!(#ty), quote!(#rt::Found::copy(#found))),
            Kind::Unique(to) if matches!(bare(to), Type::TraitObject(_)) => {
                let to = if spelling::is_pointer(ty) { as_in_box(to) } else { bare(to).clone() };
                (quote!(&#lifetime #mutability (#to)), quote!(#rt::Found::#target(#found)))
            }
            Kind::Unique(to) => {
                (quote!(&#lifetime #mutability #to), quote!(#rt::Found::#target(#found)))
            }
            _ if is_unique && matches!(kind.innermost(), Kind::Buffer) => (
                quote!(#root::BufferMut<#lifetime, #ty>),
                quote!(unsafe { #rt::Found::buffer_mut(#found) }),
            ),
            Kind::Buffer => {
                (quote!(&#lifetime #root::Buffer<#ty>), quote!(#rt::Found::buffer(#found)))
            }
            Kind::Counted if is_unique => {
                (quote!(#root::HandleMut<#lifetime, #ty>), quote!(#rt::Found::handle_mut(#found)))
            }
            Kind::Counted => {
                (quote!(&#lifetime #root::Handle<#ty>), quote!(#rt::Found::handle(#found)))
            }
            Kind::DeclaredPointer => {
                (quote!(#root::Lent<#lifetime, #ty>), quote!(#rt::Found::lent(#shared)))
            }
            Kind::Optional(kind, inner) => {
                let value = local("value");
                let (inner, view) = self.view(kind, inner, &quote!(#value));
                let view = quote!(match #rt::Found::#optional(#found) { #rt::Some(#value) => #rt::Some(#view), #rt::None => #rt::None });
                (quote!(#rt::Option<#inner>), view)
            }
            _ => (quote!(&#lifetime #mutability #ty), quote!(#rt::Found::#reference(#found))),
        }
    }
}

/// Spells out the `'static` that a `Box` implies for a trait object, and a reference does not.
fn as_in_box(ty: &Type) -> Type {
    // A trait that takes a lifetime may be bounded by it, and that is then the object's.
    let is_lifetime = |argument: &GenericArgument| matches!(argument, GenericArgument::Lifetime(_));
    let has_lifetime = |bound: &TypeParamBound| match bound {
        TypeParamBound::Trait(bound) => bound.path.segments.iter().any(|segment| {
            matches!(&segment.arguments, PathArguments::AngleBracketed(list)
                if list.args.iter().any(is_lifetime))
        }),
        _ => true,
    };
    let mut ty = bare(ty).clone();
    match &mut ty {
        Type::TraitObject(object) if !object.bounds.iter().any(has_lifetime) => {
            object.bounds.push(parse_quote!('static));
        }
        _ => {}
    }
    ty
}

impl Union {
    /// The type and the value of each field's view, once `variant` is open.
    fn field_views(
        &self,
        variant: &Variant,
        borrow: Borrow,
        lifetime: &Lifetime,
    ) -> (Vec<TokenStream>, Vec<TokenStream>) {
        if variant.is_boxed {
            let mutability = (borrow == Borrow::Unique).then(|| quote!(mut));
            let types = variant
                .fields()
                .map(|(_, syn::Field { ty, .. })| quote!(&#lifetime #mutability #ty));
            return (
                types.collect(),
                variant.bindings().iter().map(ToTokens::to_token_stream).collect(),
            );
        }
        let (sight, root) = (Sight { union: self, borrow, lifetime }, self.options.runtime.root());
        let rt = &self.rt;
        let view = |(slot, field): (&Slot, Ident)| {
            let (ty, words) = (&slot.ty, self.word_count());
            if let Kind::DeclaredOrUnion(is_pack) = &slot.kind {
                let either = match borrow {
                    Borrow::Shared => quote!(#ty, &#lifetime #ty),
                    Borrow::Unique => quote!(#root::FieldMut<#lifetime, #ty>, &#lifetime mut #ty),
                };
                (quote!(#rt::If<{ #is_pack }, #either>), quote!(#rt::Seen::<#words>::seen(#field)))
            } else if borrow == Borrow::Unique && slot.kind.is_copy() {
                (
                    quote!(#root::FieldMut<#lifetime, #ty>),
                    quote!(#rt::Field::guard::<#words>(#field)),
                )
            } else {
                sight.view(&slot.kind, &slot.ty, &quote!(#rt::Field::found(#field)))
            }
        };
        variant.slots.iter().zip(variant.bindings()).map(view).unzip()
    }

    pub fn field_view_types(
        &self,
        variant: &Variant,
        borrow: Borrow,
        lifetime: &Lifetime,
    ) -> Vec<TokenStream> {
        self.field_views(variant, borrow, lifetime).0
    }

    /// Opens `reference`, which is `variant`, and gives the views of its fields. `cloner` copies a shared cell.
    pub fn viewed(
        &self,
        variant: &Variant,
        borrow: Borrow,
        reference: &TokenStream,
        cloner: &TokenStream,
    ) -> (TokenStream, Vec<TokenStream>) {
        let fields = variant.bindings();
        let opening = match borrow {
            Borrow::Shared if variant.is_boxed => self.lend(variant, reference, &fields),
            Borrow::Unique if variant.is_boxed => {
                let contents = self.make_mut(variant, reference, cloner);
                quote!(let (#(#fields,)* _) = #contents;)
            }
            _ => self.open(variant, borrow, reference),
        };
        (opening, self.field_views(variant, borrow, &parse_quote!('_)).1)
    }

    /// Binds `bindings` to a reference to each field of `variant`, which `reference` is known to be.
    pub fn lend(
        &self,
        variant: &Variant,
        reference: &TokenStream,
        bindings: &[Ident],
    ) -> TokenStream {
        let rt = &self.rt;
        let (opening, slots) =
            (self.open(variant, Borrow::Shared, reference), variant.slot_bindings());
        if variant.is_boxed {
            return quote!(#opening let (#(#bindings,)* _) = #rt::Found::target(#rt::Field::found(#(#slots)*)););
        }
        quote!(#opening #(let #bindings = #rt::Found::lent(#rt::Field::found(#slots)); let #bindings = &*#bindings;)*)
    }

    /// The tag of `variant`, as an expression or a pattern.
    pub fn tag_of(&self, variant: &Variant) -> TokenStream {
        let (tag, name) = (derives::generated(&self.names.tag), variant.name());
        quote!(#tag::#name)
    }

    pub fn viewing(&self) -> TokenStream {
        let core = &self.core;
        let (vis, plan) = (&self.input.vis, &self.names.plan);
        let root = self.options.runtime.root();
        let [shared, unique] = [Borrow::Shared, Borrow::Unique].map(|borrow| {
            let arms = self.variants.iter().map(|variant| {
                let ((opening, views), tag) = (
                    self.viewed(variant, borrow, &quote!(self), &self.cloner()),
                    self.tag_of(variant),
                );
                let view = variant.of(self.view_name(borrow), &views);
                quote!(#tag => { #opening #view })
            });
            let ty = self.view_type(borrow);
            quote!(-> #ty { match Self::__tag(self) { #(#arms)* } })
        });
        let openers = self
            .variants
            .iter()
            .filter(|variant| !variant.slots.is_empty())
            .map(|variant| self.opener(variant));
        let accessors = self
            .variants
            .iter()
            .filter(|variant| variant.has_accessors)
            .map(|variant| self.accessors(variant));
        let (header, owned, tag) = (
            self.impl_header(None, &self.input.ident),
            self.applied(&self.names.owned),
            self.tag_method(),
        );
        let (unpacking, ptr_eq) = (self.unpacking_header(None, &self.input.ident), self.ptr_eq());
        quote! {
            #header {
                /// Which bits hold what. Print it with `{}`.
                #vis const LAYOUT: #root::Layout = #root::Layout::new(
                    #plan::DECLARATION,
                    #plan::PLAN,
                    #core::mem::size_of::<Self>(),
                    #core::mem::size_of::<#owned>(),
                );

                /// The variant and its fields, to match on. It copies no more than the scalars.
                #Hot
                #[must_use]
                #vis fn view(&self) #shared

                #tag
                #ptr_eq
                #(#accessors)*
                #(#openers)*
            }

            #unpacking {
                /// The variant and its fields, to change in place.
                #Hot
                #[must_use]
                #vis fn view_mut(&mut self) #unique
            }
        }
    }

    fn tag_method(&self) -> TokenStream {
        let core = &self.core;
        let (rt, vis, plan, is_packed) =
            (&self.rt, &self.input.vis, &self.names.plan, self.is_packed());
        let (unpacked, unpacked_type) = (&self.names.unpacked, self.applied(&self.names.unpacked));
        let (names, ranks) = (self.variants.iter().map(Variant::name), 0..self.variants.len());
        let (last, all) = (self.variants.len() - 1, names.clone());
        let (tag, public, this) =
            (derives::generated(&self.names.tag), &self.names.tag_fn, local("this"));
        let slot_count = self.slots().count();
        quote! {
            /// Which variant this is.
            #Hot
            #[must_use]
            #vis fn #public(&self) -> #tag {
                Self::__tag(self)
            }

            #Hot
            fn __tag(&self) -> #tag {
                let #this = #rt::Opened::shared(self);
                unsafe {
                    if #is_packed {
                        // A variant of that name would hide the tag's own `ALL`.
                        const __ALL: [#tag; #last + 1] = [#(#tag::#all),*];
                        match #rt::Opened::rank::<#plan, { #last + 1 }, #slot_count>(&#this, #plan::PLAN) {
                            #(#ranks => const { __ALL[#rt::Plan::ranked(#plan::PLAN, #ranks)] },)*
                            _ if const { #rt::Plan::is_open_ended(#plan::PLAN) } => const { __ALL[#rt::Plan::ranked(#plan::PLAN, #last)] },
                            _ => #core::hint::unreachable_unchecked(),
                        }
                    } else {
                        match #rt::Opened::unpacked::<#unpacked_type>(&#this) { #(#unpacked::#names(..) => #tag::#names,)* }
                    }
                }
            }
        }
    }

    fn accessors(&self, variant: &Variant) -> TokenStream {
        let core = &self.core;
        let (rt, vis, tag, name) =
            (&self.rt, &self.input.vis, self.tag_of(variant), variant.written.ident.unraw());
        let span = Span::call_site().located_at(name.span());
        let [is, as_] = ["is", "as"]
            .map(|prefix| format_ident!("{prefix}_{}", variant.snake_name(), span = span));
        let (deprecation, hidden) =
            (carried(&variant.written.attrs, &["deprecated"]), hidden(&variant.written.attrs));
        let attrs = quote!(#(#deprecation)* #hidden);
        let (is_doc, as_doc) = (
            format!("Whether this is `{name}`."),
            format!("The view of what `{name}` holds, if this is one."),
        );
        let mut methods = quote! {
            #[doc = #is_doc]
            #attrs
            #[inline]
            #[must_use]
            #vis fn #is(&self) -> #core::primitive::bool {
                #core::matches!(Self::__tag(self), #tag)
            }
        };
        let together = |parts: Vec<TokenStream>| {
            if parts.len() == 1 { quote!(#(#parts)*) } else { quote!((#(#parts),*)) }
        };
        if !variant.slots.is_empty() {
            let (opening, views) =
                self.viewed(variant, Borrow::Shared, &quote!(self), &self.cloner());
            let vis = derives::exhaustive_vis(vis, &variant.written.attrs);
            let (types, views) = (
                together(self.field_view_types(variant, Borrow::Shared, &parse_quote!('_))),
                together(views),
            );
            methods.extend(quote! {
                #[doc = #as_doc]
                #attrs
                #[inline]
                #[must_use]
                #vis fn #as_(&self) -> #core::option::Option<#types> {
                    let #tag = Self::__tag(self) else { return #rt::None };
                    #opening
                    #rt::Some(#views)
                }
            });
        }
        methods
    }
}
