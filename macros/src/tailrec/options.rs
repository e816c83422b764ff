//! The arguments of `#[tailrec_mod_constr]`.

use proc_macro2::TokenStream;

use super::wrappers::MOVED;
use crate::common::options::{self, Runtime};

#[derive(Clone, Default)]
pub struct Options {
    pub runtime: Runtime,
    pub is_strict: bool,
    pub has_moved: bool,
}

impl Options {
    pub fn parse(args: TokenStream) -> syn::Result<Self> {
        let mut parsed = Self::default();
        options::parse(args, &mut parsed.runtime, |name, option| match name {
            "strict" => option.flag().map(|_| parsed.is_strict = true),
            MOVED => option.flag().map(|_| parsed.has_moved = true),
            _ => Err(option.unknown("`strict` or `crate = path`")),
        })?;
        Ok(parsed)
    }
}
