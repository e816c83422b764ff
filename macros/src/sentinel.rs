//! `#[derive(Sentinel)]`: a `Copy` newtype reserves the patterns of its field.

use proc_macro2::{Span, TokenStream};
use quote::quote;
use syn::{
    Attribute, Data, DeriveInput, Error, Field, Fields, Generics, Ident, Result, Type, parse_quote,
};

use crate::common::attributes::{carried, repr_hints};
use crate::common::options::{self, Runtime};
use crate::common::{show, spelling};

pub fn derive(item: TokenStream) -> TokenStream {
    expand(item).unwrap_or_else(Error::into_compile_error)
}

fn expand(item: TokenStream) -> Result<TokenStream> {
    let input: DeriveInput = syn::parse2(item)?;
    let mut runtime = Runtime::default();
    let newtype = options::parse_helper(&input.attrs, "sentinel", &mut runtime)
        .and_then(|()| Newtype::parse(&input));
    let module = quote!(#runtime::sentinel);
    let expansion = match newtype {
        Ok(newtype) => newtype.expand(&module),
        Err(error) => {
            let rung = quote!(#module::refused());
            let mut tokens = error.into_compile_error();
            tokens.extend(implement(&input.ident, &input.generics, &module, &rung));
            tokens
        }
    };
    show::if_wanted(&input.ident, &expansion)?;
    Ok(expansion)
}

/// A struct of one field and any number of `PhantomData`s.
struct Newtype<'a> {
    input: &'a DeriveInput,
    fields: &'a Fields,
    value: &'a Type,
}

impl<'a> Newtype<'a> {
    fn parse(input: &'a DeriveInput) -> Result<Self> {
        let not_a_struct = |keyword: Span| {
            let message = "only a struct can derive `Sentinel`; wrap a number, or use `Option`";
            Err(Error::new(keyword, message))
        };
        let fields = match &input.data {
            Data::Struct(data) => &data.fields,
            Data::Enum(data) => return not_a_struct(data.enum_token.span),
            Data::Union(data) => return not_a_struct(data.union_token.span),
        };
        reject_other_layouts(&input.attrs)?;
        if let Some(option) =
            fields.iter().find_map(|field| carried(&field.attrs, &["sentinel"]).next())
        {
            let message = "`#[sentinel]` does nothing on a field; move it to the struct";
            return Err(Error::new_spanned(option, message));
        }
        let mut values = fields.iter().filter(|field| !is_phantom(&field.ty));
        match (values.next(), values.next()) {
            (Some(Field { ty: value, .. }), None) => Ok(Self { input, fields, value }),
            (None, _) => {
                let message =
                    "this struct has no bits to reserve; give it a field, or use `Option`";
                Err(Error::new(input.ident.span(), message))
            }
            (_, Some(second)) => {
                let message = "a `Sentinel` has one field besides `PhantomData`; remove this one, \
                               or use `Option`";
                Err(Error::new_spanned(second, message))
            }
        }
    }

    fn expand(&self, module: &TokenStream) -> TokenStream {
        let (name, value) = (&self.input.ident, self.value);
        let mut generics = self.input.generics.clone();
        // Without such parameters `rung_of_field` checks these, and says more when they fail.
        if generics.lifetimes().count() < generics.params.len() {
            let predicates = &mut generics.make_where_clause().predicates;
            predicates.push(parse_quote!(Self: #module::Copy));
            predicates.push(parse_quote!(#value: #module::Sentinel));
        }
        let mut tokens = implement(name, &generics, module, &self.rung(module));
        for marker in [quote!(#module::SpareSentinel), quote!(#module::SpareLadder)] {
            let mut generics = generics.clone();
            // Under a binder, a bound that never holds is not an error.
            let follows_field = parse_quote!(for<'__modcons> (#value): #marker);
            generics.make_where_clause().predicates.push(follows_field);
            let (parameters, arguments, bounds) = generics.split_for_impl();
            tokens.extend(quote! {
                #[automatically_derived]
                unsafe impl #parameters #marker for #name #arguments #bounds {}
            });
        }
        tokens
    }

    /// The closure makes rustc check what was only read from the spelling, and what a later
    /// attribute may have changed: that these are all the fields, and of exactly these types.
    fn rung(&self, module: &TokenStream) -> TokenStream {
        let (members, value) = (self.fields.members(), self.value);
        let patterns = self.fields.iter().map(|field| {
            if is_phantom(&field.ty) { quote!(#module::PhantomData) } else { quote!(__value) }
        });
        let this = Ident::new("Self", Span::call_site().located_at(self.input.ident.span()));
        quote! {
            #module::rung_of_field::<#this, #value>(|Self { #(#members: #patterns),* }| {
                // Bound first, so that the field cannot coerce.
                let __exact = (__value,);
                __exact
            })
        }
    }
}

fn implement(
    name: &Ident,
    generics: &Generics,
    module: &TokenStream,
    rung: &TokenStream,
) -> TokenStream {
    let (parameters, arguments, bounds) = generics.split_for_impl();
    quote! {
        #[automatically_derived]
        unsafe impl #parameters #module::Sentinel for #name #arguments #bounds {
            type Slot<__Held: #module::Sentinel> = #module::NewtypeSlot<Self>;
            type Referent = ();
            const RUNG: #module::Rung = #rung;
        }
    }
}

fn reject_other_layouts(attributes: &[Attribute]) -> Result<()> {
    let changes_layout = repr_hints(attributes)
        .find(|hint| hint.path().is_ident("packed") || hint.path().is_ident("align"));
    changes_layout.map_or(Ok(()), |hint| {
        let message = "a `Sentinel` must have the layout of its field; remove this";
        Err(Error::new_spanned(hint, message))
    })
}

fn is_phantom(ty: &Type) -> bool {
    spelling::is_one_of(ty, &["PhantomData"])
}
