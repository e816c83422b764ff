//! The attribute macros of `modcons`, which re-exports and documents them.

// Each attribute uses some of what they share.
#![cfg_attr(not(all(feature = "tailrec", feature = "union")), allow(dead_code, unused_imports))]

#[cfg(any(feature = "stack-safe", feature = "union"))]
mod as_written;
#[cfg(any(feature = "stack-safe", feature = "union"))]
mod body;
mod common;
#[cfg(any(feature = "stack-safe", feature = "union"))]
mod derives;
mod entry;
mod manual;
#[cfg(all(test, feature = "tailrec", feature = "union"))]
mod mutation_tests;
#[cfg(all(test, feature = "tailrec", feature = "union"))]
mod name_tests;
mod sentinel;
#[cfg(feature = "stack-safe")]
mod stack_safe;
#[cfg(feature = "tailrec")]
mod tailrec;
#[cfg(feature = "union")]
mod union;

use proc_macro::TokenStream;

/// Turns a recursive function into a loop that builds its result from the top down.
///
/// A call joins the loop when its result is returned, directly or inside constructors and
/// pointers. Every other recursive call stays a call, under the guard of `#[stack_safe]`. For
/// mutual recursion, put the attribute on the `impl` or inline `mod` as well as on its functions.
///
/// Destructors run in their usual order: a value that is alive at a call is kept until the loop
/// ends, and counts towards the stack limit. An endless loop avoids that with `#[tailcall]`.
///
/// | Option or marker | Effect |
/// |---|---|
/// | `strict` | Makes each recursive call that does not loop an error, unless it has `#[tailcall(false)]` |
/// | `crate = PATH` | Says where `modcons` is, if it was renamed |
/// | `#[tailcall]` before a call | Requires it to loop. The code after it runs first, and what is alive is dropped before it |
/// | `#[tailcall(false)]` before a call | Leaves it a call |
#[cfg(feature = "tailrec")]
#[proc_macro_attribute]
pub fn tailrec_mod_constr(args: TokenStream, item: TokenStream) -> TokenStream {
    entry::TAILREC.expand(&args.into(), item.into()).into()
}

/// Makes new `Box`es, `Rc`s and `Arc`s in the cells that marked code has just emptied.
///
/// It goes on a function, recursive or not, and on an `impl` or inline `mod`. A cell passes to any
/// branch, closure or other marked function, so mark the helpers that build nodes too. Cells that are
/// left over are freed when the outermost marked call ends.
///
/// It includes the guard of `#[stack_safe]`, and `#[tailrec_mod_constr]` includes it. If `modcons` was
/// renamed, add `crate = PATH`.
#[cfg(feature = "tailrec")]
#[proc_macro_attribute]
pub fn reuse_cells(args: TokenStream, item: TokenStream) -> TokenStream {
    entry::REUSE_CELLS.expand(&args.into(), item.into()).into()
}

/// Lets recursion run to any depth, by moving to more stack when the thread's runs low.
///
/// On a function, an `impl`, a trait or an inline `mod`, it guards the functions, and the futures
/// and iterators that they return. An `async fn` can then call itself with no `Box::pin`. On a
/// struct or enum, above its `#[derive]`, it guards dropping and the derived `Clone`, `Debug`,
/// `PartialEq`, `PartialOrd`, `Ord`, `Hash`, `Serialize` and `Deserialize`.
///
/// | Option | On | Effect |
/// |---|---|---|
/// | `frame = BYTES` | anything | Makes frames larger than 256 KiB safe |
/// | `leaf = EXPR` | a type | The value that dropping leaves behind when it moves to another stack |
/// | `no_drop` | a type | Adds no `Drop` impl, so fields can still be moved out |
/// | `crate = PATH` | anything | Where `modcons` is, if it was renamed |
///
/// If dropping a field could still overflow the stack, the build names it and offers the cures. Write
/// `#[flat]` on a field that cannot lead back to the type.
#[cfg(feature = "stack-safe")]
#[proc_macro_attribute]
pub fn stack_safe(args: TokenStream, item: TokenStream) -> TokenStream {
    entry::STACK_SAFE.expand(&args.into(), item.into()).into()
}

/// Lets code match and build unions and `#[stack_safe]` types as the plain types that they were written as.
///
/// It goes on a function, an `impl`, a trait or an inline `mod`, and takes the names of the types, as in
/// `#[as_written(Value, Node)]`. If `modcons` was renamed, add `crate = PATH`.
///
/// Patterns bind, move and drop what they would on the plain type, or the build fails and says why. Under
/// `&`, a packed string, collection or pointer binds the handle that `view()` gives.
#[cfg(any(feature = "stack-safe", feature = "union"))]
#[proc_macro_attribute]
pub fn as_written(args: TokenStream, item: TokenStream) -> TokenStream {
    entry::AS_WRITTEN.expand(&args.into(), item.into()).into()
}

/// Lets an `InlineOption` hold a `Copy` newtype, by reserving the patterns of its field.
///
/// The struct has one field that is a `Sentinel`, and any number of `PhantomData`s. If `modcons`
/// was renamed, add `#[sentinel(crate = PATH)]`.
#[proc_macro_derive(Sentinel, attributes(sentinel))]
pub fn derive_sentinel(item: TokenStream) -> TokenStream {
    entry::derive(sentinel::derive, item.into()).into()
}

/// The second half of `#[stack_safe]` on a type. Not public API.
#[doc(hidden)]
#[cfg(feature = "stack-safe")]
#[proc_macro_derive(StackSafe, attributes(__stack_safe, __stack_safe_derives, flat, serde))]
pub fn derive_stack_safe(item: TokenStream) -> TokenStream {
    entry::derive(stack_safe::derive, item.into()).into()
}

/// Fails if one of the listed attributes was a macro. Not public API.
#[doc(hidden)]
#[proc_macro_attribute]
pub fn require_inert(args: TokenStream, item: TokenStream) -> TokenStream {
    common::inert::expand(args.into(), &item.into()).into()
}

/// Packs an enum into the bits that it needs.
///
/// The enum becomes a struct, with a constructor for each variant. Match on `view()`, `view_mut()` or
/// `unpack()`. Put the attribute above the `#[derive]`, and below any other attribute macro.
///
/// | Option | Effect |
/// |---|---|
/// | `size = BYTES` | Fails the build, and says why, unless the union is at most that large |
/// | `view`, `view_mut`, `owned`, `tag = Name` | Renames `…Ref`, `…Mut`, `…Owned` or `…Tag` |
/// | `tag_fn`, `update_fn = name` | Renames the method `tag` or `update` |
/// | `no_accessors` | Leaves out the `is_…` and `as_…` methods. `#[no_accessors]` does so for one variant |
/// | `crate = PATH` | Says where `modcons` is, if it was renamed |
///
/// | Attribute | On | Effect |
/// |---|---|---|
/// | `#[bits(N)]` | an integer | Stores it in `N` bits, and panics if it does not fit |
/// | `#[spill]` | a 64-bit integer or `f64` | Stores it inline if it fits, and on the heap if not |
/// | `#[canonical_nan]` | an `f64` | Turns the few NaNs that would spill into the quiet NaN |
/// | `#[pack]`, `#[pack(pointer)]` | a field | Packs an alias, or a type that implements `Pack` |
/// | `#[whole]` | a field | Does not pack it |
/// | `#[boxed]` | a variant | Keeps its fields in one heap cell |
/// | `#[shared]`, `#[shared(sync)]` | a variant | The same, in a cell that clones share, as with `Rc` or `Arc` |
#[cfg(feature = "union")]
#[proc_macro_attribute]
pub fn inline_union(args: TokenStream, item: TokenStream) -> TokenStream {
    entry::UNION.expand(&args.into(), item.into()).into()
}

/// Implements `Pack` for an enum or struct of at most 128 bits of packable fields, or for a newtype of
/// a pointer. If `modcons` was renamed, add `#[pack(crate = PATH)]`.
#[cfg(feature = "union")]
#[proc_macro_derive(Pack, attributes(pack, bits))]
pub fn pack_derive(item: TokenStream) -> TokenStream {
    entry::derive(union::pack::derive, item.into()).into()
}

/// The manual, for rustdoc. Not public API.
#[doc(hidden)]
#[proc_macro]
pub fn manual(_: TokenStream) -> TokenStream {
    let failure =
        |error| syn::Error::new(proc_macro2::Span::call_site(), error).into_compile_error();
    manual::modules().unwrap_or_else(failure).into()
}
