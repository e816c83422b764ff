//! `#[stack_safe]`.
//!
//! `members` finds the functions of an item. `function` guards a call, and `asynchronous` the body of
//! an `async fn`, which `cycles` may put in a box. `returned` guards a lazy result, by the `shape` of
//! its type and the `exits` of its body, unless that is its `own_result`. `data` guards a type.

mod asynchronous;
mod cycles;
mod data;
mod dropping;
mod exits;
mod function;
mod members;
mod opaque;
mod options;
mod own_result;
mod returned;
#[cfg(feature = "serde")]
mod serde;
mod shape;
mod vouching;
mod written;

use proc_macro2::{Span, TokenStream};
use quote::ToTokens;
use syn::{Block, Error, Item, Result};

use crate::common::options::Runtime;
use crate::common::{attributes, show};

pub use data::derive;
pub use function::renames_a_parameter;
pub use options::GuardOptions;

/// The user's item as plain Rust, to be emitted beside an error.
pub fn strip_all(item: TokenStream) -> TokenStream {
    attributes::strip(item, &["flat"], &mut |_| {})
}

pub fn expand(args: &TokenStream, tokens: &TokenStream) -> Result<TokenStream> {
    let tokens = tokens.clone();
    let options = GuardOptions::parse(args)?;
    let item: Item = syn::parse2(tokens.clone())?;
    match &item {
        // A union is stack-safe already.
        Item::Enum(union) if attributes::find(&union.attrs, "inline_union").is_some() => {
            return Ok(tokens);
        }
        Item::Struct(_) | Item::Enum(_) => return data::delegate(syn::parse2(tokens)?, &options),
        Item::Fn(function) => function::check(&function.attrs, &function.sig)?,
        Item::Impl(_) | Item::Trait(_) => {}
        Item::Mod(module) if module.content.is_some() => {}
        _ => return Err(unsupported(&item, tokens)),
    }
    options.reject_those_for_types()?;
    guard_item(&mut { item }, &options, &|_| false)
}

/// Guards the functions in `item`, but for those whose body `is_exempt`.
pub fn guard_item(
    item: &mut Item,
    options: &GuardOptions,
    is_exempt: &dyn Fn(&Block) -> bool,
) -> Result<TokenStream> {
    members::guard(item, options, is_exempt)?;
    let expansion = item.to_token_stream();
    show::if_wanted(&show::name_of(item), &expansion)?;
    Ok(expansion)
}

/// Whether a closure can stand in for the function's body.
pub fn can_guard(attrs: &[syn::Attribute], sig: &syn::Signature) -> bool {
    function::check(attrs, sig).is_ok()
}

/// Guards the calls of one of the loop's functions.
pub fn guard_function(function: &mut syn::ItemFn, runtime: &Runtime) {
    let options = GuardOptions { runtime: runtime.clone(), ..GuardOptions::default() };
    function::guard(&mut function.sig, &mut function.block, function::Caller::Loop, &options);
}

/// Tells the closures that a function returns their signature, before its body moves out of sight.
pub fn settle_returned_closures(function: &mut syn::ItemFn, runtime: &Runtime) {
    if let syn::ReturnType::Type(_, output) = &function.sig.output {
        opaque::adapt(&mut output.clone(), &mut function.block, runtime);
    }
}

fn unsupported(item: &Item, tokens: TokenStream) -> Error {
    if let Ok(declaration) = syn::parse2::<syn::TraitItemFn>(tokens) {
        let message =
            "this method has no body to guard; put `#[stack_safe]` on its implementations";
        return Error::new(declaration.sig.ident.span(), message);
    }
    match item {
        Item::Mod(module) => Error::new(
            module.ident.span(),
            "the items of this module are in another file; put `#[stack_safe]` on them there",
        ),
        _ => Error::new(
            Span::call_site(),
            "this item has nothing to guard; put `#[stack_safe]` on a function, `impl`, trait, \
             inline `mod`, struct or enum",
        ),
    }
}
