//! The hidden methods that a union or marked type gets, so that `#[as_written]` can reach its variants.

use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, format_ident, quote};
use syn::ext::IdentExt;
use syn::{Field, Fields, Lifetime, Visibility};

use super::names::can_be_guessed;
use crate::common::attributes::Hot;
use crate::common::options::Runtime;
use crate::common::spelling::name_hash;
use crate::derives::{self, Case, Outline, local};

/// The prefix of the method that answers requests about a variant, or about a struct.
pub const VARIANT: &str = "__variant_";
/// That of the one that builds a variant from named fields.
pub const LITERAL: &str = "__literal_";
/// That of the one that takes them in the [`order`] of their declaration.
pub const IN_ORDER: &str = "__InOrder_";

pub fn method(prefix: &str, variant: Option<&Ident>) -> String {
    format!("{prefix}{}", variant.map(|name| name.unraw().to_string()).unwrap_or_default())
}

/// A number that stands for these names in this order.
pub fn order<'a>(names: impl Iterator<Item = &'a Ident>) -> u64 {
    let names: Vec<_> = names.map(|name| name_hash(name).to_string()).collect();
    name_hash(&format_ident!("_{}", names.join("_")))
}

/// The names that the code of a [`Opener`] can use.
pub struct Given {
    /// The value or the borrow of it, which is of the variant in all ways but `peek`.
    pub this: Ident,
    /// How long that is borrowed.
    pub borrow: Lifetime,
    /// A `&mut Option` for [`Openers::copies`] or [`Openers::lent`], or a `&mut Spare` for an emptied cell.
    pub slot: Ident,
    pub copies: Lifetime,
    pub lent: Lifetime,
    /// The type of the request.
    pub request: Ident,
    pub rt: TokenStream,
}

impl Given {
    pub fn new(runtime: &Runtime) -> Self {
        let [borrow, copies, lent] =
            ["'__borrow", "'__copies", "'__lent"].map(|own| Lifetime::new(own, Span::call_site()));
        let (request, rt) = (format_ident!("__Request"), quote!(#runtime::as_written));
        Self { this: local("this"), borrow, slot: local("slot"), copies, lent, request, rt }
    }

    /// The function that clones a [`Openers::cell`].
    pub fn cloner(&self) -> TokenStream {
        let Self { rt, request, .. } = self;
        quote!(<#request::Writes as #rt::Cloning<_>>::clone)
    }

    /// The type and the value of a held `&'lifetime ty`.
    pub fn shared(
        &self,
        lifetime: &Lifetime,
        ty: &dyn ToTokens,
        value: &dyn ToTokens,
    ) -> TypedValue {
        let rt = &self.rt;
        (quote!(#rt::Held<&#lifetime #rt::Field<#ty>>), quote!(#rt::Held::shared(#value)))
    }

    /// The same for `&'lifetime mut ty`.
    pub fn unique(
        &self,
        lifetime: &Lifetime,
        ty: &dyn ToTokens,
        value: &dyn ToTokens,
    ) -> TypedValue {
        let rt = &self.rt;
        (quote!(#rt::Held<&#lifetime mut #rt::Field<#ty>>), quote!(#rt::Held::unique(#value)))
    }

    /// The same for a `ty`.
    pub fn owned(&self, ty: &dyn ToTokens, value: &dyn ToTokens) -> TypedValue {
        let rt = &self.rt;
        (quote!(#rt::Held<#rt::Field<#ty>>), quote!(#rt::Held::owned(#value)))
    }
}

/// A type, and a value of it.
pub type TypedValue = (TokenStream, TokenStream);

/// Statements, and then what they give for each field.
pub struct Opener(pub TokenStream, pub Vec<TypedValue>);

/// How to reach the fields of one variant.
pub struct Openers {
    /// Returns `None` for another variant. Each part dereferences to its field.
    pub peek: Opener,
    pub see: Opener,
    pub change: Opener,
    pub take: Opener,
    /// The type that `see` keeps in its slot.
    pub copies: TokenStream,
    /// The type that `change` does.
    pub lent: TokenStream,
    /// The contents of a shared cell, which `change` and `take` may have to clone.
    pub cell: Option<TokenStream>,
    /// An expression that builds the variant from the variables of [`Case::bindings`]`("field")`.
    pub build: TokenStream,
}

/// The impl, with the types that it needs. `bounds` are those that moving the fields takes.
pub fn implement(
    outline: &Outline,
    vis: &Visibility,
    bounds: &TokenStream,
    given: &Given,
    ways: impl Fn(&Case) -> Openers,
) -> TokenStream {
    let (mut types, mut methods) = (TokenStream::new(), TokenStream::new());
    let variants = &variants(outline, &given.rt);
    for case in &outline.variants {
        let variant = Variant { case, variants, vis, given, ways: ways(case) };
        types.extend(variant.named_fields());
        methods.extend([variant.answering(bounds), variant.literal().unwrap_or_default()]);
    }
    let (name, (parameters, arguments, bounds)) =
        (outline.name(), outline.generics.split_for_impl());
    let (excuse, rt) = (outline.excuse(), &given.rt);
    let types_of = outline.generics.type_params().map(|own| &own.ident);
    let units = types_of.fold(quote!(()), |rest, ty| quote!((#rt::Ty<#ty>, #rest)));
    quote! {
        #excuse
        const _: () = {
            #types
            #[doc(hidden)]
            impl #parameters #name #arguments #bounds {
                #vis fn __variants() -> #variants where #units: #rt::Units { #variants }
                #methods
            }
        };
    }
}

/// A unit struct, whose type tells of all the variants.
fn variants(Outline { variants, .. }: &Outline, rt: &TokenStream) -> TokenStream {
    let (count, can_glob) = (variants.len(), variants.iter().all(|own| can_be_guessed(own.ident)));
    quote!(#rt::Variants::<#count, #can_glob, { #count > 1 }>)
}

struct Variant<'a> {
    case: &'a Case<'a>,
    /// See [`variants`].
    variants: &'a TokenStream,
    vis: &'a Visibility,
    given: &'a Given,
    ways: Openers,
}

impl Variant<'_> {
    /// The struct that takes the place of a tuple, if the fields have names.
    fn struct_name(&self) -> Option<Ident> {
        matches!(self.case.fields, Fields::Named(_))
            .then(|| format_ident!("__Fields{}", self.case.number))
    }

    /// Its fields are as private as the user's.
    fn named_fields(&self) -> Option<TokenStream> {
        let (name, rt, count) = (self.struct_name()?, &self.given.rt, self.case.fields.len());
        let types: Vec<_> = (0..count).map(|at| format_ident!("__T{at}")).collect();
        let members = derives::members(self.case.fields);
        let visibilities = (self.case.fields.iter())
            .map(|Field { vis, .. }| if self.case.in_enum { quote!(pub) } else { quote!(#vis) });
        Some(quote! {
            pub struct #name<#(#types),*> { #(#visibilities #members: #types),* }
            impl<#(#types),*> #rt::HasFields<#count> for #name<#(#types),*> {}
        })
    }

    fn together(&self, parts: &[TypedValue]) -> TypedValue {
        let (types, values): (Vec<_>, Vec<_>) = parts.iter().cloned().unzip();
        let members = derives::members(self.case.fields);
        match self.struct_name() {
            Some(name) => (quote!(#name<#(#types),*>), quote!(#name { #(#members: #values),* })),
            None => (quote!((#(#types,)*)), quote!((#(#values,)*))),
        }
    }

    /// A tuple shows all its fields, so the method of a tuple struct is as private as any of them.
    fn visibility(&self) -> Option<&Visibility> {
        if self.case.in_enum || self.struct_name().is_some() {
            return Some(self.vis);
        }
        let mut limits = (self.case.fields.iter().map(|field| &field.vis))
            .filter(|vis| !matches!(vis, Visibility::Public(_)));
        let Some(first) = limits.next() else { return Some(self.vis) };
        let text = |vis: &Visibility| vis.to_token_stream().to_string();
        limits.all(|other| text(other) == text(first)).then_some(first)
    }

    fn answering(&self, bounds: &TokenStream) -> TokenStream {
        let Given { this, borrow, slot, copies, lent, request, rt } = self.given;
        let Openers { peek, see, change, take, copies: copies_type, lent: lent_type, .. } =
            &self.ways;
        let [(peeked, peek), (seen, see), (changed, change), (taken, take)] =
            [peek, see, change, take].map(|Opener(statements, parts)| {
                let (ty, value) = self.together(parts);
                // Clippy objects to a `()` there.
                let value = (!parts.is_empty() || self.struct_name().is_some()).then_some(value);
                (ty, quote!({ #statements #value }))
            });
        let name =
            format_ident!("{}", method(VARIANT, self.case.in_enum.then_some(self.case.ident)));
        let cell = self.ways.cell.iter();
        let (vis, variants) = (self.visibility(), self.variants);
        quote! {
            #Hot
            #vis fn #name<#borrow, #copies, #lent, #request>(
                #this: #request,
            ) -> #request::Answer<(#variants, #peeked), #seen, #changed, #taken>
            where
                Self: #borrow,
                #borrow: #copies + #lent,
                #request: #rt::Request<#borrow, #copies, #lent, Self, #copies_type, #lent_type>,
                #(#request::Writes: #rt::Cloning<#cell>,)*
                #bounds
            {
                #rt::Request::answer(
                    #this,
                    #Hot |#this: &#borrow Self| #rt::Some((#variants, #peek)),
                    #Hot |#this: &#borrow Self, #slot| #see,
                    #Hot |#this: &#borrow mut Self, #slot| #change,
                    #Hot |#this: Self, #slot| #take,
                )
            }
        }
    }

    fn literal(&self) -> Option<TokenStream> {
        let (fields, rt) = (self.struct_name().filter(|_| self.case.in_enum)?, &self.given.rt);
        let [name, in_order] = [LITERAL, IN_ORDER]
            .map(|prefix| format_ident!("{}", method(prefix, Some(self.case.ident))));
        let vis = derives::exhaustive_vis(self.vis, self.case.attrs);
        let blanks = self
            .case
            .fields
            .iter()
            .map(|Field { ty, .. }| (quote!(#rt::Option<#ty>), quote!(#rt::None)));
        let (ty, blank) = self.together(&blanks.collect::<Vec<_>>());
        let (members, bindings) = (derives::members(self.case.fields), self.case.bindings("field"));
        let (count, build, [this, fill]) =
            (bindings.len(), &self.ways.build, ["this", "fill"].map(local));
        let types = self.case.fields.iter().map(|field| &field.ty);
        let order = order(self.case.fields.iter().filter_map(|field| field.ident.as_ref()));
        Some(quote! {
            #[inline(always)]
            #vis fn #in_order<const __ORDER: #rt::u64>(#(#bindings: #types),*) -> Self
            where
                #rt::Order<__ORDER>: #rt::IsDeclared<#order>,
            {
                #build
            }

            #[inline(always)]
            #vis fn #name<__Values, __Fill: #rt::FnOnce(&mut #ty, __Values)>(
                _: #rt::Count<#count>,
                #fill: __Fill,
            ) -> #rt::Literal<#ty, Self, __Fill, __Values> {
                #rt::Literal::new(#blank, #fill, |#this| match #this {
                    #fields { #(#members: #rt::Some(#bindings)),* } => #build,
                    _ => #rt::mismatch(),
                })
            }
        })
    }
}
