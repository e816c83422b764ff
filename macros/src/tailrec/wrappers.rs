//! Lets the attribute macros of other crates run before ours.
//!
//! What one adds to a function, such as a span, a cache or a contract, belongs to each call. Around a
//! loop it would run once. So ours moves to the end of the list, and judges the body that they leave.

use proc_macro2::TokenStream;
use syn::{Attribute, Item, parse_quote};

use super::markers::ATTRIBUTE;
use super::options::Options;
use super::reuse_cells;
use crate::common::attributes::{is_named, of_item};
use crate::common::{inert, options};

/// The option of an attribute that has moved already.
pub const MOVED: &str = "__moved";

/// Ours agree on an order among themselves.
pub fn is_foreign(attribute: &Attribute) -> bool {
    inert::may_be_macro(attribute)
        && ![ATTRIBUTE, reuse_cells::ATTRIBUTE, "stack_safe", "as_written"]
            .iter()
            .any(|name| is_named(attribute, name))
}

/// Our attribute with these options, to go after the others.
pub fn moved(options: &Options) -> Attribute {
    let (runtime, root) = (&options.runtime, options.runtime.root());
    let strict = options.is_strict.then(|| quote::quote!(strict));
    parse_quote!(#[#runtime::tailrec_mod_constr(__moved, crate = #root, #strict)])
}

/// Puts our attribute last on `item` if another may have to run first. Gives whether it did.
pub fn make_way(item: &mut Item, options: &Options, args: &TokenStream) -> bool {
    let is_first = !options.has_moved && !options::is_again(args);
    let waiting = of_item(item).filter(|all| is_first && all.iter().any(is_foreign));
    waiting.map(|all| all.push(moved(options))).is_some()
}

/// It moves only once, since another macro may want to be last too. That one is refused.
pub fn refuse_later(item: &mut Item, options: &Options) {
    let Some(all) = of_item(item) else { return };
    let foreign: Vec<_> = all.iter().filter(|own| is_foreign(own)).cloned().collect();
    let message = "this attribute runs after `#[tailrec_mod_constr]`, and so not for each round of a loop; use `#[stack_safe]` instead of the loop";
    all.extend(inert::require(&foreign, message, &options.runtime));
}
