//! serde's derives, behind the guard: the impl only guards a call to the twin's function.

use proc_macro2::TokenStream;
use quote::quote;
use syn::{Data, DeriveInput, ExprPath, Fields, Path, Result, parse_quote};

use super::options::GuardOptions;
use crate::derives::serde::attrs::Direction;
use crate::derives::serde::twin::Twin;
use crate::derives::{generated, members};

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
    let call = quote!(#runtime::guarded_for(#frame, #runtime::Purpose::Call, move || #call));
    Ok(twin.implement(&items, &call))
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
        // Sound: each field is read once, from a value that is then never dropped, and the `Drop`
        // that is skipped is the generated one, which only chooses a stack.
        quote! {
            let __real = #core::mem::ManuallyDrop::new(__real);
            let __real: &#real = &__real;
            Self { #(#members: unsafe { #core::ptr::read(&__real.#members) }),* }
        }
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
