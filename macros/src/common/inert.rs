//! Refuses an attribute macro in a place where its changes would be missed.
//!
//! No name tells such a macro from a derive's helper. But rustc removes a macro's attribute when it
//! runs it, so a check at the end of the list finds that one gone, and the inert ones still there.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::parse::{ParseStream, Parser};
use syn::{Attribute, Error, LitStr, Path, Result, parse_quote};

use super::attributes::is_named;
use super::options::Runtime;

/// rustc lets no macro take these names.
#[rustfmt::skip]
const BUILT_IN: &[&str] = &[
    "allow", "automatically_derived", "cfg", "cold", "deny", "deprecated", "doc", "expect", "export_name",
    "forbid", "inline", "link_section", "macro_use", "must_use", "no_implicit_prelude", "no_mangle",
    "non_exhaustive", "path", "repr", "target_feature", "track_caller", "unsafe", "warn",
];

/// The attributes in these namespaces are notes to a tool.
const TOOLS: [&str; 4] = ["clippy", "diagnostic", "rust_analyzer", "rustfmt"];

/// A derive does not count, as it cannot change the item.
pub fn may_be_macro(attr: &Attribute) -> bool {
    let segments = &attr.path().segments;
    let known = if segments.len() == 1 { BUILT_IN } else { &TOOLS };
    !known.iter().any(|name| segments[0].ident == name) && !is_named(attr, "derive")
}

/// An attribute for the end of the item's, which gives `message` if one of `attrs` was a macro.
pub fn require(attrs: &[Attribute], message: &str, runtime: &Runtime) -> Option<Attribute> {
    let paths: Vec<_> =
        attrs.iter().filter(|attr| may_be_macro(attr)).map(Attribute::path).collect();
    (!paths.is_empty()).then(|| parse_quote!(#[#runtime::require_inert(#message #(#[#paths])*)]))
}

/// What that attribute expands to.
pub fn expand(args: TokenStream, item: &TokenStream) -> TokenStream {
    let error = check(args, item.clone()).err().map(Error::into_compile_error);
    quote!(#item #error)
}

fn check(args: TokenStream, item: TokenStream) -> Result<()> {
    let read_args =
        |input: ParseStream| Ok((input.parse::<LitStr>()?, input.call(Attribute::parse_outer)?));
    let read_item = |input: ParseStream| {
        Ok((input.call(Attribute::parse_outer)?, input.parse::<TokenStream>()?))
    };
    let ((message, expected), (left, _)) = (read_args.parse2(args)?, read_item.parse2(item)?);
    let text = |path: &Path| path.to_token_stream().to_string();
    let left: Vec<_> = left.iter().map(|attr| text(attr.path())).collect();
    let gone = expected.iter().map(Attribute::path).find(|path| !left.contains(&text(path)));
    gone.map_or(Ok(()), |path| Err(Error::new_spanned(path, message.value())))
}
