//! What happens to the input of every macro before it is parsed.

use proc_macro2::TokenStream;

use crate::common::depth;
use crate::common::fragments::parenthesise;

pub struct Attribute {
    expand: fn(&TokenStream, &TokenStream) -> syn::Result<TokenStream>,
    /// Makes the item plain Rust, without parsing it, to stand beside an error.
    strip: fn(TokenStream) -> TokenStream,
    /// Its name, if it has to run after `#[as_written]`.
    later: Option<&'static str>,
}

#[cfg(feature = "tailrec")]
pub const TAILREC: Attribute = Attribute {
    expand: crate::tailrec::expand,
    strip: crate::tailrec::strip_all,
    later: Some("tailrec_mod_constr"),
};
#[cfg(feature = "tailrec")]
pub const REUSE_CELLS: Attribute = Attribute {
    expand: crate::tailrec::reuse_cells::expand,
    strip: crate::tailrec::strip_all,
    later: Some("reuse_cells"),
};
#[cfg(feature = "union")]
pub const UNION: Attribute = Attribute {
    expand: |args, item| Ok(crate::union::expand(args, item)),
    strip: crate::union::strip_all,
    later: None,
};
#[cfg(feature = "stack-safe")]
pub const STACK_SAFE: Attribute = Attribute {
    expand: crate::stack_safe::expand,
    strip: crate::stack_safe::strip_all,
    later: Some("stack_safe"),
};
#[cfg(any(feature = "stack-safe", feature = "union"))]
pub const AS_WRITTEN: Attribute = Attribute {
    expand: crate::as_written::expand,
    strip: crate::as_written::strip_all,
    later: None,
};

#[cfg(any(feature = "stack-safe", feature = "union"))]
impl Attribute {
    pub fn expand(&self, args: &TokenStream, item: TokenStream) -> TokenStream {
        let refuse = |item, error: syn::Error| {
            [(self.strip)(item), error.into_compile_error()].into_iter().collect()
        };
        if let Err(error) = depth::check(args).and_then(|()| depth::check(&item)) {
            return refuse(item, error);
        }
        let item = parenthesise(item);
        let waiting = self.later.and_then(|name| crate::as_written::go_first(name, args, &item));
        waiting
            .map_or_else(|| (self.expand)(args, &item), Ok)
            .unwrap_or_else(|error| refuse(item, error))
    }
}

pub fn derive(expand: fn(TokenStream) -> TokenStream, item: TokenStream) -> TokenStream {
    depth::check(&item).map_or_else(syn::Error::into_compile_error, |()| expand(item))
}
