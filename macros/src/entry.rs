//! What happens to the input of every macro before it is parsed.

use proc_macro2::TokenStream;

use crate::common::depth;
use crate::common::fragments::parenthesise;
use crate::tailrec::reuse_cells;
use crate::{as_written, stack_safe, tailrec, union};

pub struct Attribute {
    expand: fn(&TokenStream, &TokenStream) -> TokenStream,
    /// Makes the item plain Rust, without parsing it.
    strip: fn(TokenStream) -> TokenStream,
    /// Its name, if it has to run after `#[as_written]`.
    later: Option<&'static str>,
}

pub const TAILREC: Attribute = Attribute {
    expand: tailrec::expand,
    strip: tailrec::strip_all,
    later: Some("tailrec_mod_constr"),
};
pub const REUSE_CELLS: Attribute = Attribute {
    expand: reuse_cells::expand,
    strip: tailrec::strip_all,
    later: Some("reuse_cells"),
};
pub const UNION: Attribute =
    Attribute { expand: union::expand, strip: union::strip_all, later: None };
pub const STACK_SAFE: Attribute = Attribute {
    expand: stack_safe::expand,
    strip: stack_safe::strip_all,
    later: Some("stack_safe"),
};
pub const AS_WRITTEN: Attribute =
    Attribute { expand: as_written::expand, strip: as_written::strip_all, later: None };

impl Attribute {
    pub fn expand(&self, args: &TokenStream, item: TokenStream) -> TokenStream {
        match depth::check(args).and_then(|()| depth::check(&item)) {
            Ok(()) => {
                let item = parenthesise(item);
                let waiting = self.later.and_then(|name| as_written::go_first(name, args, &item));
                waiting.unwrap_or_else(|| (self.expand)(args, &item))
            }
            Err(error) => [(self.strip)(item), error.into_compile_error()].into_iter().collect(),
        }
    }
}

pub fn derive(expand: fn(TokenStream) -> TokenStream, item: TokenStream) -> TokenStream {
    depth::check(&item).map_or_else(syn::Error::into_compile_error, |()| expand(item))
}
