//! The arguments of `#[tailrec_mod_constr]`.

use proc_macro2::TokenStream;

use crate::common::cfg;
use crate::common::options::{self, Runtime};

#[derive(Default)]
pub struct Options {
    pub runtime: Runtime,
    pub is_strict: bool,
    pub is_cfg_answered: bool,
}

impl Options {
    pub fn parse(args: TokenStream) -> syn::Result<Self> {
        let mut parsed = Self::default();
        options::parse(args, &mut parsed.runtime, |option| {
            if option.path.is_ident("strict") {
                if !option.input.is_empty() && !option.input.peek(syn::Token![,]) {
                    return Err(option.error("this option takes no value; write only `strict`"));
                }
                parsed.is_strict = true;
            } else if option.path.is_ident(cfg::ANSWERED) {
                parsed.is_cfg_answered = true;
            } else {
                return Err(option.error("unknown option; use `strict` or `crate = path`"));
            }
            Ok(())
        })?;
        Ok(parsed)
    }
}
