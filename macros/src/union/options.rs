//! The arguments of `#[inline_union]`.

use proc_macro2::{Ident, TokenStream};
use syn::Expr;

use crate::common::cfg;
use crate::common::options::{self, Runtime};

#[derive(Default)]
pub struct Options {
    pub runtime: Runtime,
    pub size: Option<Expr>,
    pub view: Option<Ident>,
    pub view_mut: Option<Ident>,
    pub owned: Option<Ident>,
    pub tag: Option<Ident>,
    pub no_accessors: bool,
    pub is_cfg_answered: bool,
}

impl Options {
    pub fn parse(args: TokenStream) -> syn::Result<Self> {
        let (mut parsed, mut runtime) = (Self::default(), Runtime::default());
        options::parse(args, &mut runtime, |option| {
            match option.path.get_ident().map(Ident::to_string).as_deref() {
                Some("size") => parsed.size = Some(option.value()?.parse()?),
                Some("view") => parsed.view = Some(option.value()?.parse()?),
                Some("view_mut") => parsed.view_mut = Some(option.value()?.parse()?),
                Some("owned") => parsed.owned = Some(option.value()?.parse()?),
                Some("tag") => parsed.tag = Some(option.value()?.parse()?),
                Some("no_accessors") => parsed.no_accessors = true,
                Some(cfg::ANSWERED) => parsed.is_cfg_answered = true,
                _ => {
                    return Err(option.error(
                        "unknown option; use `size = BYTES`, `no_accessors`, `crate = path`, or \
                         `view`, `view_mut`, `owned` or `tag = Name`",
                    ));
                }
            }
            Ok(())
        })?;
        Ok(Self { runtime, ..parsed })
    }
}
