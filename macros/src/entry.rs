//! What happens to the input of every macro before it is parsed.

use proc_macro2::TokenStream;

use crate::common::depth;
use crate::common::fragments::parenthesise;
use crate::tailrec::reuse_cells;
use crate::{stack_safe, tailrec, union};

pub struct Attribute {
    expand: fn(&TokenStream, &TokenStream) -> TokenStream,
    /// Makes the item plain Rust, without parsing it.
    strip: fn(TokenStream) -> TokenStream,
}

pub const TAILREC: Attribute = Attribute { expand: tailrec::expand, strip: tailrec::strip_all };
pub const REUSE_CELLS: Attribute =
    Attribute { expand: reuse_cells::expand, strip: tailrec::strip_all };
pub const UNION: Attribute = Attribute { expand: union::expand, strip: union::strip_all };
pub const STACK_SAFE: Attribute =
    Attribute { expand: stack_safe::expand, strip: stack_safe::strip_all };

impl Attribute {
    pub fn expand(&self, args: &TokenStream, item: TokenStream) -> TokenStream {
        match depth::check(args).and_then(|()| depth::check(&item)) {
            Ok(()) => (self.expand)(args, &parenthesise(item)),
            Err(error) => [(self.strip)(item), error.into_compile_error()].into_iter().collect(),
        }
    }
}

pub fn derive(expand: fn(TokenStream) -> TokenStream, item: TokenStream) -> TokenStream {
    depth::check(&item).map_or_else(syn::Error::into_compile_error, |()| expand(item))
}
