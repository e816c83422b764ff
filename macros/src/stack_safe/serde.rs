//! serde's derives, behind the guard.
//!
//! serde's own macro runs on a private twin of the type, with `#[serde(remote)]`, so every serde
//! attribute means what it always does. The trait impl only guards a call to the twin's function.

use proc_macro2::TokenStream;
use quote::{ToTokens, format_ident, quote};
use syn::ext::IdentExt;
use syn::visit_mut::VisitMut;
use syn::{
    Attribute, Data, DeriveInput, Fields, Generics, LitStr, Meta, Path, Result, Visibility,
    parse_quote,
};

use super::options::GuardOptions;
use crate::derives::Outline;
use crate::derives::serde::attrs::{self, Attrs, Direction};
use crate::derives::serde::{bounds, direction, signature};

/// The impl that the derive at `path` stands for. `has_drop` is whether `#[stack_safe]` adds one.
pub fn implement(
    path: &Path,
    input: &DeriveInput,
    has_drop: bool,
    options: &GuardOptions,
) -> TokenStream {
    try_implement(path, input, has_drop, options).unwrap_or_else(syn::Error::into_compile_error)
}

fn try_implement(
    path: &Path,
    input: &DeriveInput,
    has_drop: bool,
    options: &GuardOptions,
) -> Result<TokenStream> {
    let (runtime, frame) = (&options.runtime, options.frame());
    let serde = quote!(#runtime::serde);
    let direction = direction(path);
    let serializes = direction == Direction::Serialize;

    let outline = Outline::of(input)?;
    let mut twin = twin(input, &outline)?;
    let (generics, implemented) = bounds::infer(&twin, direction, &serde)?;
    let (name, (_, arguments, _)) = (outline.name(), input.generics.split_for_impl());
    let (parameters, _, bounds) = generics.split_for_impl();
    let twin_type = quote!(__Twin #arguments);

    let mut container = Attrs::of(&twin.attrs)?;
    if container.directed("rename", direction).is_none() {
        let (key, own_name) = (format_ident!("{}", direction.key()), name.unraw().to_string());
        container.0.push(parse_quote!(rename(#key = #own_name)));
    }
    let is_converted = container.has("from") || container.has("try_from");
    let default = container.has("default").then(|| container.text("default"));
    if let Data::Struct(_) = input.data {
        // It would ask for `Default` on the twin.
        container.0.retain(|option| !option.path().is_ident("default"));
    }

    let mut default_impl = None;
    let call = match (default, &input.data) {
        (Some(function), Data::Struct(data)) if !serializes && !is_converted => {
            // serde moves missing fields out of the default value, which `Drop` would forbid. So
            // here the twin is deserialised as itself, and its fields move to the real type.
            let expected = match data.fields {
                Fields::Named(_) => format!("struct {name}"),
                _ => format!("tuple struct {name}"),
            };
            container.0.push(parse_quote!(default));
            if !container.has("expecting") {
                container.0.push(parse_quote!(expecting = #expected));
            }
            let real = quote!(#name #arguments);
            let function = function.as_ref();
            if function.is_none() {
                let bound = parse_quote!(#real: ::core::default::Default);
                twin.generics.make_where_clause().predicates.push(bound);
            }
            default_impl =
                Some(twin_default(&real, &twin_type, &generics, &data.fields, function, has_drop)?);
            let members = data.fields.members();
            quote! {
                <#twin_type as #implemented>::deserialize(__format)
                    .map(|__twin| Self { #(#members: __twin.#members),* })
            }
        }
        _ => {
            let remote = name.to_string();
            container.0.push(parse_quote!(remote = #remote));
            if serializes {
                quote!(<#twin_type>::serialize(self, __format))
            } else {
                quote!(<#twin_type>::deserialize(__format))
            }
        }
    };
    let container = container.0;
    twin.attrs = vec![parse_quote!(#[derive(#path)]), parse_quote!(#[serde(#(#container),*)])];
    twin.ident = format_ident!("__Twin");

    let signature = signature(direction, &generics, &serde);
    Ok(quote! {
        // The user's own type has had these lints, under the user's own settings.
        #[allow(dead_code, deprecated, nonstandard_style, clippy::all, clippy::pedantic)]
        const _: () = {
            #twin
            #default_impl
            #[automatically_derived]
            impl #parameters #implemented for #name #arguments #bounds {
                #signature {
                    #runtime::guarded_for(#frame, #runtime::Purpose::Call, move || #call)
                }
            }
        };
    })
}

/// A private copy of the type that has only serde's attributes, and never says `Self`.
fn twin(input: &DeriveInput, outline: &Outline) -> Result<DeriveInput> {
    let keep_serde = |attrs: &mut Vec<Attribute>| -> Result<()> {
        let options = Attrs::of(attrs)?.0.into_iter().map(|option| spell_self(option, outline));
        *attrs = options.map(|option| parse_quote!(#[serde(#option)])).collect();
        Ok(())
    };
    let mut twin = DeriveInput { vis: Visibility::Inherited, ..input.clone() };
    keep_serde(&mut twin.attrs)?;
    let mut fields = Vec::new();
    match &mut twin.data {
        Data::Struct(data) => fields.extend(&mut data.fields),
        Data::Enum(data) => {
            for variant in &mut data.variants {
                keep_serde(&mut variant.attrs)?;
                variant.discriminant = None;
                fields.extend(&mut variant.fields);
            }
        }
        Data::Union(_) => {}
    }
    for field in fields {
        keep_serde(&mut field.attrs)?;
        field.vis = Visibility::Inherited;
    }
    outline.self_speller().visit_derive_input_mut(&mut twin);
    Ok(twin)
}

/// Spells out `Self` in the options whose string serde pastes where `Self` is the type.
fn spell_self(mut option: Meta, outline: &Outline) -> Meta {
    let is_code = ["skip_serializing_if", "serialize_with", "deserialize_with", "default"]
        .iter()
        .any(|name| option.path().is_ident(name));
    if let (Meta::NameValue(pair), true) = (&mut option, is_code) {
        let written = attrs::text(&pair.value).filter(|text| text.value().starts_with("Self"));
        if let Some((Ok(mut path), span)) = written.map(|text| (text.parse::<Path>(), text.span()))
        {
            outline.self_speller().visit_path_mut(&mut path);
            let spelt = LitStr::new(&path.to_token_stream().to_string(), span);
            pair.value = parse_quote!(#spelt);
        }
    }
    option
}

/// `Default` for the twin, with the fields of the real type's default value.
fn twin_default(
    real: &TokenStream,
    twin: &TokenStream,
    generics: &Generics,
    fields: &Fields,
    function: Option<&LitStr>,
    has_drop: bool,
) -> Result<TokenStream> {
    let function: syn::ExprPath = function
        .map_or_else(|| Ok(parse_quote!(::core::default::Default::default)), LitStr::parse)?;
    let members: Vec<_> = fields.members().collect();
    let moved = if has_drop {
        // Sound: each field is read once, from a value that is then never dropped, and the `Drop`
        // that is skipped is the generated one, which only chooses a stack.
        quote! {
            let __real = ::core::mem::ManuallyDrop::new(__real);
            let __real: &#real = &__real;
            Self { #(#members: unsafe { ::core::ptr::read(&__real.#members) }),* }
        }
    } else {
        quote!(Self { #(#members: __real.#members),* })
    };
    let (parameters, _, bounds) = generics.split_for_impl();
    Ok(quote! {
        impl #parameters ::core::default::Default for #twin #bounds {
            fn default() -> Self {
                let __real: #real = #function();
                #moved
            }
        }
    })
}
