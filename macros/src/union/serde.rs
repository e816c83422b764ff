//! serde's derives for a union.
//!
//! serde's own macro runs on a twin of the enum, so every serde attribute means what it always does.
//! The twin hides the union's name with its own, since serde puts that name in its messages.

use proc_macro2::{Group, Ident, Span, TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::ext::IdentExt;
use syn::{
    Attribute, Data, DeriveInput, Lifetime, LitStr, Meta, Path, Result, Type, Visibility,
    parse_quote,
};

use super::model::Union;
use crate::derives;
use crate::derives::serde::attrs::{self, Attrs, Direction};
use crate::derives::serde::{bounds, direction, signature};

const CONVERSIONS: [&str; 3] = ["from", "try_from", "into"];

impl Union {
    /// Makes the enum as written serialise under the union's name.
    pub fn keep_serde_name(&self, owned: &mut DeriveInput) {
        let Ok(container) = Attrs::of(&owned.attrs) else { return };
        if !self.derives.iter().any(derives::is_serde) {
            return;
        }
        // The conversions are written for the union.
        if CONVERSIONS.iter().any(|name| container.has(name)) {
            let kept = self.derives.iter().filter(|path| !derives::is_serde(path));
            owned.attrs.retain(|attr| !derives::is_std(attr.path(), "derive"));
            owned.attrs.insert(0, parse_quote!(#[derive(#(#kept),*)]));
            return for_attributes(owned, |attrs| {
                attrs.retain(|attr| !attr.path().is_ident("serde"));
            });
        }
        owned.attrs.extend(self.serde_name(&container));
        for_attributes(owned, |attrs| rename_in_options(attrs, &["Self"], &self.input.ident));
    }

    /// The option that gives another enum the union's name, wherever `container` gives none.
    fn serde_name(&self, container: &Attrs) -> Option<Attribute> {
        let name = self.input.ident.unraw().to_string();
        let ways = [Direction::Serialize, Direction::Deserialize].into_iter();
        let missing = ways.filter(|way| container.directed("rename", *way).is_none());
        let keys: Vec<_> = missing.map(|way| Ident::new(way.key(), Span::call_site())).collect();
        (!keys.is_empty()).then(|| parse_quote!(#[serde(rename(#(#keys = #name),*))]))
    }

    pub fn serde_impl(&self, path: &Path) -> TokenStream {
        self.try_serde_impl(path).unwrap_or_else(syn::Error::into_compile_error)
    }

    fn try_serde_impl(&self, path: &Path) -> Result<TokenStream> {
        let (runtime, direction) = (&self.options.runtime, direction(path));
        let (serde, name, real) = (
            quote!(#runtime::serde),
            derives::generated(&self.input.ident),
            Ident::new("__Union", Span::call_site()),
        );
        let container = Attrs::of(&self.input.attrs)?;
        let converted = |key| container.text(key).map(|ty| ty.parse::<Type>()).transpose();
        let custom = quote!(<__D::Error as #serde::de::Error>::custom);

        let mut twin = self.twin(path, &real)?;
        let (generics, implemented) = bounds::infer(&twin, direction, &serde)?;
        let (twin, call) = match (
            direction,
            converted("into")?,
            converted("from")?,
            converted("try_from")?,
        ) {
            (Direction::Serialize, Some(other), ..) => (
                None,
                quote! {
                    #serde::Serialize::serialize(&::core::convert::Into::<#other>::into(::core::clone::Clone::clone(self)), __format)
                },
            ),
            (Direction::Deserialize, _, Some(other), _) => (
                None,
                quote! {
                    <#other as #serde::Deserialize>::deserialize(__format).map(::core::convert::From::from)
                },
            ),
            (Direction::Deserialize, _, _, Some(other)) => (
                None,
                quote! {
                    <Self as ::core::convert::TryFrom<#other>>::try_from(#serde::Deserialize::deserialize(__format)?).map_err(#custom)
                },
            ),
            (Direction::Serialize, ..) => {
                let call = self.serialize_by_reference(&mut twin, &serde);
                (Some(quote!(#twin)), call)
            }
            (Direction::Deserialize, ..) => {
                let (owned, remote) = (derives::generated(&self.names.owned), name.to_string());
                twin.attrs.push(parse_quote!(#[serde(remote = #remote)]));
                twin.attrs.extend(self.serde_name(&container));
                twin.ident = Ident::new("__Twin", Span::call_site());
                let misfit =
                    format!("a value does not fit the bits that `{}` has for it", name.unraw());
                let call =
                    quote!(__Twin::deserialize(__format)?.try_pack().map_err(|_| #custom(#misfit)));
                (Some(quote!(use #owned as #name; #twin)), call)
            }
        };
        let ((parameters, _, bounds), (_, arguments, _)) =
            (generics.split_for_impl(), self.input.generics.split_for_impl());
        let (signature, call) =
            (signature(direction, &generics, &serde), self.guarded(&quote!(Call), &call));
        Ok(quote! {
            const _: () = {
                use #name as #real;
                const _: () = {
                    #twin
                    impl #parameters #implemented for #real #arguments #bounds {
                        #signature { #call }
                    }
                };
            };
        })
    }

    /// The enum with only serde's derive at `path` and its attributes. It calls the union `real`.
    fn twin(&self, path: &Path, real: &Ident) -> Result<DeriveInput> {
        let (mut twin, name) = (
            DeriveInput { vis: Visibility::Inherited, ..self.input.clone() },
            self.input.ident.to_string(),
        );
        for_attributes(&mut twin, |attrs| {
            attrs.retain(|attr| attr.path().is_ident("serde"));
            rename_in_options(attrs, &["Self", &name], real);
        });
        let mut container = Attrs::of(&twin.attrs)?.0;
        container.retain(|option| !CONVERSIONS.iter().any(|name| option.path().is_ident(name)));
        twin.attrs = vec![parse_quote!(#[derive(#path)]), parse_quote!(#[serde(#(#container),*)])];
        twin.ident = derives::generated(&twin.ident);
        for variant in variants(&mut twin) {
            variant.discriminant = None;
            for field in &mut variant.fields {
                field.ty = syn::parse2(renamed(field.ty.to_token_stream(), &[&name], real))?;
            }
        }
        Ok(twin)
    }

    /// Makes the twin's fields references, and gives the code that serialises `self` as one.
    fn serialize_by_reference(&self, twin: &mut DeriveInput, serde: &TokenStream) -> TokenStream {
        let lifetime = Lifetime::new("'__twin", Span::call_site());
        for syn::Field { ty, .. } in variants(twin).flat_map(|variant| &mut variant.fields) {
            *ty = parse_quote!(&#lifetime #ty);
        }
        let (_, arguments, _) = self.input.generics.split_for_impl();
        let mut ty = quote!(#arguments);
        if self.slots().next().is_some() {
            twin.generics.params.insert(0, parse_quote!(#lifetime));
            ty = renamed(
                twin.generics.split_for_impl().1.to_token_stream(),
                &["__twin"],
                &Ident::new("_", Span::call_site()),
            );
        }
        let name = &twin.ident;
        let arms = self.variants.iter().map(|variant| {
            let (fields, tag) = (variant.bindings(), self.tag_of(variant));
            let (lending, value) = (self.lend(variant, &quote!(self), &fields), variant.of(name, &fields));
            quote!(#tag => { #lending <#name #ty as #serde::Serialize>::serialize(&#value, __format) })
        });
        quote!(match self.tag() { #(#arms)* })
    }
}

fn variants(input: &mut DeriveInput) -> impl Iterator<Item = &mut syn::Variant> {
    let data = if let Data::Enum(data) = &mut input.data { Some(data) } else { None };
    data.into_iter().flat_map(|data| &mut data.variants)
}

fn for_attributes(input: &mut DeriveInput, change: impl Fn(&mut Vec<Attribute>)) {
    change(&mut input.attrs);
    for variant in variants(input) {
        change(&mut variant.attrs);
        variant.fields.iter_mut().for_each(|field| change(&mut field.attrs));
    }
}

/// Renames in the serde options whose string is code.
fn rename_in_options(attrs: &mut [Attribute], names: &[&str], new: &Ident) {
    const CODE: [&str; 6] =
        ["skip_serializing_if", "serialize_with", "deserialize_with", "with", "default", "bound"];
    for attr in attrs.iter_mut().filter(|attr| attr.path().is_ident("serde")) {
        let Ok(Attrs(mut options)) = Attrs::of(std::slice::from_ref(attr)) else { continue };
        for option in
            options.iter_mut().filter(|option| CODE.iter().any(|name| option.path().is_ident(name)))
        {
            let Meta::NameValue(pair) = option else { continue };
            if let Some((Ok(code), span)) =
                attrs::text(&pair.value).map(|text| (text.parse(), text.span()))
            {
                let code = LitStr::new(&renamed(code, names, new).to_string(), span);
                pair.value = parse_quote!(#code);
            }
        }
        *attr = parse_quote!(#[serde(#(#options),*)]);
    }
}

/// `tokens`, with `new` wherever a path starts with one of `names`.
fn renamed(tokens: TokenStream, names: &[&str], new: &Ident) -> TokenStream {
    let mut colons = 0;
    let rename = |token: TokenTree| {
        let is_first = colons < 2;
        colons = if matches!(&token, TokenTree::Punct(mark) if mark.as_char() == ':') {
            colons + 1
        } else {
            0
        };
        match token {
            TokenTree::Ident(word) if is_first && names.iter().any(|name| word == name) => {
                new.clone().into()
            }
            TokenTree::Group(group) => {
                Group::new(group.delimiter(), renamed(group.stream(), names, new)).into()
            }
            other => other,
        }
    };
    tokens.into_iter().map(rename).collect::<Vec<TokenTree>>().into_iter().collect()
}
