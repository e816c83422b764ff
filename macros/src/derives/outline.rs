//! A struct or enum as a list of variants.

use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{
    Attribute, Data, DeriveInput, Error, Expr, Field, Fields, Generics, Lifetime, Member, Result,
    Type, Visibility, parse_quote,
};

use super::{is_std, listed};
use crate::common::attributes::{carried, repr_hints};
use crate::common::options::Runtime;
use crate::common::spelling::{self, INTEGERS, has_empty_value, is_among};
use crate::common::visit_mut::{self, VisitMut};

pub struct Outline<'a> {
    ident: &'a Ident,
    attrs: &'a [Attribute],
    pub generics: &'a Generics,
    /// A struct has one.
    pub variants: Vec<Case<'a>>,
}

pub struct Case<'a> {
    /// The variant's name, or the struct's.
    pub ident: &'a Ident,
    pub attrs: &'a [Attribute],
    pub number: usize,
    pub in_enum: bool,
    pub fields: &'a Fields,
    pub discriminant: Option<&'a Expr>,
}

impl<'a> Outline<'a> {
    pub fn of(input: &'a DeriveInput) -> Result<Self> {
        let DeriveInput { attrs, ident, generics, data, .. } = input;
        let variants = match data {
            Data::Struct(data) => {
                vec![Case {
                    ident,
                    attrs: &[],
                    number: 0,
                    in_enum: false,
                    fields: &data.fields,
                    discriminant: None,
                }]
            }
            Data::Enum(data) => (data.variants.iter().enumerate())
                .map(|(number, variant)| Case {
                    number,
                    ident: &variant.ident,
                    attrs: &variant.attrs,
                    in_enum: true,
                    fields: &variant.fields,
                    discriminant: variant.discriminant.as_ref().map(|(_, value)| value),
                })
                .collect(),
            Data::Union(data) => {
                return Err(Error::new(data.union_token.span, "expected a struct or an enum"));
            }
        };
        Ok(Self { ident, attrs, generics, variants })
    }

    pub fn name(&self) -> Ident {
        generated(self.ident)
    }

    pub fn fields(&self) -> impl Iterator<Item = &'a Field> + '_ {
        self.variants.iter().flat_map(|variant| variant.fields)
    }

    /// The attributes of each variant, followed by those of its fields.
    pub fn inner_attrs(&self) -> impl Iterator<Item = &'a [Attribute]> + '_ {
        self.variants.iter().flat_map(|variant| {
            [variant.attrs].into_iter().chain(variant.fields.iter().map(|field| &field.attrs[..]))
        })
    }

    /// Whether the standard derive called `name` is still in one of the type's lists.
    pub fn derives(&self, name: &str) -> bool {
        listed(self.attrs).is_ok_and(|paths| paths.iter().any(|path| is_std(path, name)))
    }

    /// The user's attributes that say what to do with a warning about the type.
    pub fn lint_levels(&self) -> impl Iterator<Item = &'a Attribute> {
        carried(self.attrs, &["allow", "deny"])
    }

    /// An attribute for code that repeats the fields' types, if the user may have excused one of them.
    pub fn excuse(&self) -> Option<TokenStream> {
        let excused: TokenStream = (self.inner_attrs().chain([self.attrs]))
            .flat_map(|attrs| carried(attrs, &["allow", "expect"]))
            .map(ToTokens::to_token_stream)
            .collect();
        let is_excused =
            ["deprecated", "warnings"].iter().any(|lint| spelling::mentions(excused.clone(), lint));
        is_excused.then(|| quote!(#[allow(deprecated)]))
    }

    /// The variant with the fewest fields, of those that are written as if they could be made of empty
    /// values, and those values. rustc refuses a type that only has such a name.
    pub fn cheapest(
        &self,
        is_allowed: impl Fn(&Case) -> bool,
        runtime: &Runtime,
    ) -> Option<(&Case<'a>, Vec<TokenStream>)> {
        let is_cheap = |Field { ty, .. }: &Field| has_empty_value(ty, self.generics);
        let variant = (self.variants.iter())
            .filter(|variant| is_allowed(variant) && variant.fields.iter().all(is_cheap))
            .min_by_key(|variant| variant.fields.len())?;
        let values = (variant.fields.iter())
            .map(|Field { ty, .. }| quote_spanned!(ty.span()=> <#ty as #runtime::Empty>::empty()));
        Some((variant, values.collect()))
    }

    /// The impls that let a marked type hold this one by value, if it could hold the parameters of each
    /// field that `stays` in place when this one is dropped.
    pub fn vouch(
        &self,
        stays: impl Fn(&Field) -> bool,
        items: &TokenStream,
        runtime: &Runtime,
    ) -> TokenStream {
        let is_left = |name: &&Ident| {
            let mut staying = self.fields().filter(|field| stays(field));
            staying.any(|field| spelling::mentions(field.ty.to_token_stream(), &name.to_string()))
        };
        let left: Vec<_> =
            self.generics.type_params().map(|param| &param.ident).filter(is_left).collect();
        let (name, (parameters, arguments, bounds)) = (self.name(), self.generics.split_for_impl());
        let predicates = bounds.map(|bounds| &bounds.predicates);
        quote! {
            #[doc(hidden)]
            impl #parameters #runtime::Vouched for #name #arguments where #(#left: #runtime::Vouched,)* #predicates {
                #items
            }

            #[doc(hidden)]
            impl #parameters #runtime::Marked for #name #arguments #bounds {
                const LEAVES_NO_DROP: #runtime::core::primitive::bool =
                    #(!#runtime::core::mem::needs_drop::<#left>() &&)* true;
            }
        }
    }

    /// The type of an enum's discriminant.
    pub fn discriminant_type(&self) -> Ident {
        integer_repr(self.attrs).unwrap_or_else(|| format_ident!("isize"))
    }

    /// Spells out `Self`, for a copy of the user's code that goes in another item.
    pub fn self_speller(&self) -> impl VisitMut + '_ {
        SpellSelf(self)
    }
}

struct SpellSelf<'a>(&'a Outline<'a>);

impl VisitMut for SpellSelf<'_> {
    fn visit_path_mut(&mut self, path: &mut syn::Path) {
        if let Some(first) = path.segments.first_mut().filter(|first| first.ident == "Self") {
            let (name, (_, arguments, _)) = (self.0.name(), self.0.generics.split_for_impl());
            let arguments = arguments.as_turbofish();
            let spelt: syn::ExprPath = syn::parse_quote!(#name #arguments);
            *first = spelt.path.segments[0].clone();
        }
        visit_mut::visit_path_mut(self, path);
    }
}

/// Puts `'static` for a type's lifetimes, and `()` for its type parameters.
pub struct Eraser<'a>(pub &'a Generics);

impl VisitMut for Eraser<'_> {
    fn visit_lifetime_mut(&mut self, lifetime: &mut Lifetime) {
        if self.0.lifetimes().any(|param| param.lifetime == *lifetime) {
            *lifetime = Lifetime::new("'static", Span::call_site());
        }
    }

    fn visit_type_mut(&mut self, ty: &mut Type) {
        if spelling::is_parameter(ty, self.0) {
            *ty = parse_quote!(());
        }
        visit_mut::visit_type_mut(self, ty);
    }
}

impl Case<'_> {
    /// `Self::Name { field: value, .. }`, which is an expression or a pattern for every kind of
    /// variant.
    pub fn braced(&self, values: impl IntoIterator<Item = impl ToTokens>) -> TokenStream {
        let name = self.in_enum.then(|| generated(self.ident)).into_iter();
        let members = members(self.fields);
        let values = values.into_iter();
        quote!(Self #(::#name)* { #(#members: #values),* })
    }

    /// A variable for each field, placed so that an error about it points at the field's type.
    pub fn bindings(&self, prefix: &str) -> Vec<Ident> {
        let binding = |(position, field): (usize, &syn::Field)| {
            let span = Span::mixed_site().located_at(field.ty.span());
            format_ident!("__{prefix}_{position}", span = span)
        };
        self.fields.iter().enumerate().map(binding).collect()
    }
}

/// The user's name as a derive's own token, so that it sets off no lint such as `deprecated`.
pub fn generated(ident: &Ident) -> Ident {
    let mut ident = ident.clone();
    ident.set_span(Span::call_site().located_at(ident.span()));
    ident
}

/// A variable of generated code.
///
/// Hygiene hides it from the user's variables, but a constant, static or unit struct of its name would
/// turn it into a pattern. Hence the prefix.
pub fn local(name: &str) -> Ident {
    format_ident!("__{name}", span = Span::mixed_site())
}

/// The names of the fields, as tokens that set off no lint.
pub fn members(fields: &Fields) -> impl Iterator<Item = Member> + '_ {
    fields.members().map(|member| match member {
        Member::Named(name) => Member::Named(generated(&name)),
        Member::Unnamed(position) => Member::from(position.index as usize),
    })
}

pub fn integer_repr(attrs: &[Attribute]) -> Option<Ident> {
    reprs(attrs).find(|repr| is_among(repr, &INTEGERS))
}

/// The words in the `#[repr]` attributes.
pub fn reprs(attrs: &[Attribute]) -> impl Iterator<Item = Ident> + '_ {
    repr_hints(attrs).filter_map(|hint| hint.path().get_ident().cloned())
}

/// The visibility of an item that has all the fields of a variant, and so must change with them.
pub fn exhaustive_vis(of_type: &Visibility, variant_attrs: &[Attribute]) -> Visibility {
    let may_grow = carried(variant_attrs, &["non_exhaustive"]).next().is_some();
    match of_type {
        Visibility::Public(_) if may_grow => parse_quote!(pub(crate)),
        vis => vis.clone(),
    }
}
