//! The attribute macros of `modcons`, which re-exports and documents them.

mod common;
mod derives;
mod stack_safe;

use proc_macro::TokenStream;

/// Lets recursion run to any depth, by moving to more stack when the thread's runs low.
///
/// On a function, an `impl`, a trait or an inline `mod`, it guards the functions. On a struct or
/// enum, above its `#[derive]`, it guards dropping and the derived `Clone`, `Debug`, `PartialEq`,
/// `PartialOrd`, `Ord`, `Hash`, `Serialize` and `Deserialize`.
///
/// | Option | On | Effect |
/// |---|---|---|
/// | `frame = BYTES` | anything | Makes frames larger than 256 KiB safe |
/// | `leaf = EXPR` | a type | The value that dropping leaves behind when it moves to another stack |
/// | `no_drop` | a type | Adds no `Drop` impl, so fields can still be moved out |
/// | `crate = PATH` | anything | Where `modcons` is, if it was renamed |
#[proc_macro_attribute]
pub fn stack_safe(args: TokenStream, item: TokenStream) -> TokenStream {
    stack_safe::expand(&args.into(), item.into()).into()
}

/// The second half of `#[stack_safe]` on a type. Not public API.
#[doc(hidden)]
#[proc_macro_derive(StackSafe, attributes(__stack_safe, __stack_safe_derives, serde))]
pub fn derive_stack_safe(item: TokenStream) -> TokenStream {
    stack_safe::derive(item.into()).into()
}
