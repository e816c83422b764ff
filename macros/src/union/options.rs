//! The arguments of `#[inline_union]`.

use proc_macro2::{Ident, TokenStream};
use syn::Expr;

use crate::common::options::{self, Runtime};

#[derive(Default)]
pub struct UnionOptions {
    pub runtime: Runtime,
    pub size: Option<Expr>,
    pub view: Option<Ident>,
    pub view_mut: Option<Ident>,
    pub owned: Option<Ident>,
    pub tag: Option<Ident>,
    pub tag_fn: Option<Ident>,
    pub update_fn: Option<Ident>,
    pub no_accessors: bool,
}

impl UnionOptions {
    pub fn parse(args: TokenStream) -> syn::Result<Self> {
        let mut parsed = Self::default();
        options::parse(args, &mut parsed.runtime, |name, option| {
            match name {
                "size" => parsed.size = Some(option.value("BYTES")?),
                "view" => parsed.view = Some(option.value("Name")?),
                "view_mut" => parsed.view_mut = Some(option.value("Name")?),
                "owned" => parsed.owned = Some(option.value("Name")?),
                "tag" => parsed.tag = Some(option.value("Name")?),
                "tag_fn" => parsed.tag_fn = Some(option.value("name")?),
                "update_fn" => parsed.update_fn = Some(option.value("name")?),
                "no_accessors" => parsed.no_accessors = option.flag().map(|_| true)?,
                _ => {
                    return Err(option.unknown(
                        "`size = BYTES`, `no_accessors`, `crate = path`, or a new name for `view`, \
                         `view_mut`, `owned`, `tag`, `tag_fn` or `update_fn`",
                    ));
                }
            }
            Ok(())
        })?;
        Ok(parsed)
    }
}
