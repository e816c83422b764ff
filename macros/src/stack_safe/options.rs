//! The arguments of `#[stack_safe]`.

use proc_macro2::{Span, TokenStream};
use quote::quote;
use syn::meta::ParseNestedMeta;
use syn::spanned::Spanned;
use syn::{Error, Expr, Result, Token};

use crate::common::options::{self, Runtime};

#[derive(Default)]
pub struct Options {
    /// The arguments as they were written, for passing on.
    pub written: TokenStream,
    pub runtime: Runtime,
    frame: Option<Expr>,
    pub leaf: Option<(Span, Expr)>,
    pub no_drop: Option<Span>,
}

impl Options {
    pub fn parse(args: &TokenStream) -> Result<Self> {
        let mut parsed = Self { written: args.clone(), ..Self::default() };
        options::parse(args.clone(), &mut parsed.runtime, |option| {
            let span = option.path.span();
            let repeated = if option.path.is_ident("frame") {
                parsed.frame.replace(value(&option, "frame = BYTES")?).is_some()
            } else if option.path.is_ident("leaf") {
                parsed.leaf.replace((span, value(&option, "leaf = EXPR")?)).is_some()
            } else if option.path.is_ident("no_drop") {
                parsed.no_drop.replace(span).is_some()
            } else {
                return Err(
                    option.error("unknown option; use `frame`, `leaf`, `no_drop` or `crate`")
                );
            };
            if repeated {
                return Err(Error::new(span, "this option is given twice; remove one"));
            }
            Ok(())
        })?;
        if let (Some((span, _)), Some(_)) = (&parsed.leaf, parsed.no_drop) {
            let message = "`leaf` is only used by the drop that `no_drop` turns off; remove one";
            return Err(Error::new(*span, message));
        }
        Ok(parsed)
    }

    pub fn reject_those_for_types(&self) -> Result<()> {
        let message = "this option is about dropping a struct or enum; remove it";
        let span = self.leaf.as_ref().map(|(span, _)| *span).or(self.no_drop);
        span.map_or(Ok(()), |span| Err(Error::new(span, message)))
    }

    /// An expression for the largest frame, in bytes.
    pub fn frame(&self) -> TokenStream {
        let runtime = &self.runtime;
        self.frame
            .as_ref()
            .map_or_else(|| quote!(#runtime::DEFAULT_FRAME), |bytes| quote!((const { #bytes })))
    }
}

fn value(option: &ParseNestedMeta, form: &str) -> Result<Expr> {
    if !option.input.peek(Token![=]) {
        return Err(option.error(format!("this option has no value; write `{form}`")));
    }
    option.value()?.parse()
}
