//! serde's derives, behind the guard: the impl only guards a call to the twin's function.

use proc_macro2::TokenStream;
use quote::quote;
use syn::{Data, DeriveInput, ExprPath, Fields, Meta, Path, Result, parse_quote};

use super::options::GuardOptions;
use crate::derives::serde::attrs::{Attrs, Direction};
use crate::derives::serde::twin::Twin;
use crate::derives::{Case, Outline, generated, local, members};

/// The impl that the derive at `path` stands for. `has_drop` is whether `#[stack_safe]` adds one.
pub fn implement(
    path: &Path,
    input: &DeriveInput,
    has_drop: bool,
    options: &GuardOptions,
) -> Result<TokenStream> {
    let (runtime, frame) = (&options.runtime, options.frame());
    let mut twin = Twin::new(input, path, runtime)?;
    let uses_default = twin.container.has("default")
        && twin.direction == Direction::Deserialize
        && !twin.container.converts(twin.direction);
    let (items, call) = match &input.data {
        _ if twin.other.is_some() => describing(&mut twin, input, options)?,
        Data::Struct(data) if uses_default => {
            with_default(&mut twin, input, &data.fields, has_drop, options)?
        }
        data => {
            if let Data::Struct(_) = data {
                // It would ask for `Default` on the twin.
                twin.container.remove("default");
            }
            twin.remote(None)
        }
    };
    Ok(twin.implement(&items, &call, &frame))
}

/// The twin of a type that only describes another, with what serde would have asked of that type.
fn describing(
    twin: &mut Twin,
    input: &DeriveInput,
    options: &GuardOptions,
) -> Result<(TokenStream, TokenStream)> {
    let (core, real, described) = (options.runtime.core(), twin.real(), twin.described());
    if let Some(Meta::Path(_)) = twin.container.get("default") {
        // The bare word would ask for `Default` on the twin.
        let function = quote!(#core::default::Default::default).to_string();
        twin.container.remove("default");
        twin.container.0.push(parse_quote!(default = #function));
    }
    let (mut items, call) = twin.remote(None);
    let (parameters, arguments, bounds) = twin.item.generics.split_for_impl();

    for Case { ident, in_enum, fields, .. } in Outline::of(input)?.variants {
        let case = if in_enum { quote!(#real::#ident) } else { real.clone() };
        let members: Vec<_> = members(fields).collect();
        // Nothing else makes or reads the user's type, and rustc would call its parts dead.
        items.extend(quote! {
            #[allow(irrefutable_let_patterns, unreachable_code)]
            const _: () = {
                #[allow(dead_code)]
                fn __used #parameters(__value: &#real) #bounds {
                    #(if let #case { #members: __field, .. } = __value {})*
                    let _ = #case { #(#members: #core::unreachable!()),* };
                }
            };
        });
        let mut has_getter = false;
        for field in fields {
            has_getter |= Attrs::of(&field.attrs)?.has("getter");
        }
        // serde then builds the twin and converts it, where the user has a conversion of their type.
        if has_getter && twin.direction == Direction::Deserialize {
            let mut generics = twin.item.generics.clone();
            let converts = parse_quote!(#real: #core::convert::Into<#described>);
            generics.make_where_clause().predicates.push(converts);
            let bounds = &generics.where_clause;
            items.extend(quote! {
                impl #parameters #core::convert::Into<#described> for __Twin #arguments #bounds {
                    fn into(self) -> #described {
                        #core::convert::Into::into(#case { #(#members: self.#members),* })
                    }
                }
            });
        }
    }
    Ok((items, call))
}

/// serde moves missing fields out of a struct's default value, which `Drop` would forbid. So the
/// twin takes that value's fields for its own default, and is deserialised as itself.
fn with_default(
    twin: &mut Twin,
    input: &DeriveInput,
    fields: &Fields,
    has_drop: bool,
    options: &GuardOptions,
) -> Result<(TokenStream, TokenStream)> {
    let (core, real) = (options.runtime.core(), twin.real());
    let function: ExprPath = if let Some(function) = twin.container.text("default") {
        function.parse()?
    } else {
        let bound = parse_quote!(#real: #core::default::Default);
        twin.item.generics.make_where_clause().predicates.push(bound);
        parse_quote!(#core::default::Default::default)
    };
    twin.container.remove("default");
    twin.container.0.push(parse_quote!(default));

    let members: Vec<_> = members(fields).collect();
    let moved = if has_drop {
        let runtime = &options.runtime;
        let bindings = (0..members.len()).map(|at| local(&format!("field{at}")));
        quote!(#runtime::move_fields!(__real, #real => Self { #(#members: #bindings),* }))
    } else {
        quote!(Self { #(#members: __real.#members),* })
    };
    let (name, (_, arguments, _)) = (generated(&input.ident), input.generics.split_for_impl());
    let (item, implemented, (parameters, _, bounds)) =
        (twin.itself(), &twin.implemented, twin.generics.split_for_impl());
    let items = quote! {
        #item
        impl #parameters #core::default::Default for #name #arguments #bounds {
            fn default() -> Self {
                let __real: #real = #function();
                #moved
            }
        }
    };
    let call = quote! {
        #core::result::Result::map(
            <#name #arguments as #implemented>::deserialize(__format),
            |__twin| Self { #(#members: __twin.#members),* },
        )
    };
    Ok((items, call))
}
