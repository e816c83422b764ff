//! serde's derives for a union.
//!
//! It is deserialised as the enum that was written, and serialised as a twin that borrows its fields.

use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use syn::ext::IdentExt;
use syn::{Attribute, Data, DeriveInput, ExprPath, LitStr, Path, Result, Type, parse_quote};

use super::model::Union;
use crate::derives::serde::attrs::{Attrs, Direction};
use crate::derives::serde::twin::{self, Twin};
use crate::derives::{self, local};

impl Union {
    /// Makes the enum as written serialise as the union does.
    pub fn keep_serde_name(&self, owned: &mut DeriveInput) {
        let Ok(container) = Attrs::of(&owned.attrs) else { return };
        if !self.derives.iter().any(derives::is_serde) {
            return;
        }
        // What these lead to is written for the union.
        if ["from", "try_from", "into", "remote"].iter().any(|name| container.has(name)) {
            let kept = self.derives.iter().filter(|path| !derives::is_serde(path));
            owned.attrs.retain(|attr| !derives::is_std(attr.path(), "derive"));
            owned.attrs.insert(0, parse_quote!(#[derive(#(#kept),*)]));
            return twin::keep_attributes(owned, |attr| !attr.path().is_ident("serde"));
        }
        owned.attrs.extend(container.naming(&self.input.ident));
        twin::rename(owned, &self.input, &self.input.ident);
    }

    pub fn serde_impl(&self, path: &Path) -> Result<TokenStream> {
        let (runtime, core) = (&self.options.runtime, &self.core);
        let mut twin = Twin::new(&self.input, path, runtime)?;
        if let Some((other, _)) = &twin.other {
            let message = "this type only describes another; remove its `modcons` attribute, or \
                           write `remote = \"Self\"`";
            return Err(syn::Error::new(other.span(), message));
        }
        let (items, call) = if twin.container.converts(twin.direction) {
            twin.remote(None)
        } else if twin.direction == Direction::Serialize {
            self.serialize_by_reference(&mut twin)?
        } else {
            let (items, call) = twin.remote(Some(&derives::generated(&self.names.owned)));
            let (owned, name) = (self.applied(&self.names.owned), self.input.ident.unraw());
            let misfit = format!("a value does not fit the bits that `{name}` has for it");
            let error = quote!(<__D::Error as #runtime::serde::de::Error>::custom(#misfit));
            (items, quote!(#core::result::Result::map_err(<#owned>::try_pack(#call?), |_| #error)))
        };
        Ok(twin.implement(&items, &call, &quote!(#runtime::DEFAULT_FRAME)))
    }

    /// The twin with references for fields, and the code that serialises `__self` as one.
    fn serialize_by_reference(&self, twin: &mut Twin) -> Result<(TokenStream, TokenStream)> {
        let mut adapters = Adapters { union: self, real: twin.real(), functions: Vec::new() };
        if let Data::Enum(data) = &mut twin.item.data {
            for variant in &mut data.variants {
                let types: Vec<_> = variant.fields.iter().map(|field| field.ty.clone()).collect();
                let uses_fields = !Attrs::of(&variant.attrs)?.replaces_fields(twin.direction);
                adapters.adapt(&mut variant.attrs, &types)?;
                for (field, ty) in variant.fields.iter_mut().zip(&types) {
                    if uses_fields {
                        adapters.adapt(&mut field.attrs, std::slice::from_ref(ty))?;
                    }
                    field.ty = parse_quote!(&'__twin #ty);
                }
            }
        }
        // serde would infer other bounds from the references.
        twin.item.generics = twin.generics.clone();
        twin.container.remove("bound");
        twin.container.0.push(parse_quote!(bound = ""));
        let mut elided = twin.generics.clone();
        if self.slots().next().is_some() {
            twin.item.generics.params.insert(0, parse_quote!('__twin));
            elided.params.insert(0, parse_quote!('_));
        }

        let (name, (_, arguments, _)) =
            (derives::generated(&self.input.ident), elided.split_for_impl());
        let (item, implemented, (parameters, _, bounds)) =
            (twin.itself(), &twin.implemented, twin.generics.split_for_impl());
        let arms = self.variants.iter().map(|variant| {
            let (fields, tag) = (variant.bindings(), self.tag_of(variant));
            let (lending, value) = (self.lend(variant, &quote!(__self), &fields), variant.of(&name, &fields));
            quote!(#tag => { #lending <#name #arguments as #implemented>::serialize(&#value, __format) })
        });
        let Adapters { real, functions, .. } = adapters;
        let items = quote!(#item impl #parameters #real #bounds { #(#functions)* });
        Ok((items, quote!(match Self::__tag(__self) { #(#arms)* })))
    }
}

/// Stand-ins for the user's functions, to which the twin would give a reference to a reference.
struct Adapters<'a> {
    union: &'a Union,
    real: TokenStream,
    functions: Vec<TokenStream>,
}

impl Adapters<'_> {
    /// Puts a stand-in in place of each function in `attrs`, which takes fields of these `types`.
    fn adapt(&mut self, attrs: &mut Vec<Attribute>, types: &[Type]) -> Result<()> {
        let (runtime, core) = (&self.union.options.runtime, &self.union.core);
        let mut options = Attrs::of(attrs)?;
        if options.skips(Direction::Serialize) {
            return Ok(());
        }
        let fields: Vec<_> = (0..types.len()).map(|at| local(&format!("field{at}"))).collect();
        for key in ["skip_serializing_if", "serialize_with", "with"] {
            let Some(text) = options.text(key) else { continue };
            let mut function: ExprPath = text.parse()?;
            if key == "with" {
                function.path.segments.push(format_ident!("serialize", span = text.span()).into());
            }
            let (name, real) = (format_ident!("__serde_{}", self.functions.len()), &self.real);
            let path = LitStr::new(&quote!(#real::#name).to_string(), text.span());
            options.remove(key);
            self.functions.push(if key == "skip_serializing_if" {
                options.0.push(parse_quote!(skip_serializing_if = #path));
                quote!(fn #name(#(#fields: &&#types),*) -> #core::primitive::bool { #function(#(*#fields),*) })
            } else {
                options.0.push(parse_quote!(serialize_with = #path));
                quote! {
                    fn #name<__S: #runtime::serde::Serializer>(#(#fields: &&#types,)* __format: __S)
                        -> #core::result::Result<__S::Ok, __S::Error>
                    {
                        #function(#(*#fields,)* __format)
                    }
                }
            });
        }
        let options = options.0;
        *attrs = vec![parse_quote!(#[serde(#(#options),*)])];
        Ok(())
    }
}
