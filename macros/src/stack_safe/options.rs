//! The arguments of `#[stack_safe]`.

use proc_macro2::{Span, TokenStream};
use quote::quote;
use syn::{Error, Expr, Result};

use crate::common::options::{self, Runtime};

#[derive(Default)]
pub struct GuardOptions {
    /// The arguments as they were written, for passing on.
    pub written: TokenStream,
    pub runtime: Runtime,
    pub frame: Option<Expr>,
    pub leaf: Option<(Span, Expr)>,
    pub no_drop: Option<Span>,
}

impl GuardOptions {
    pub fn parse(args: &TokenStream) -> Result<Self> {
        let mut parsed = Self { written: args.clone(), ..Self::default() };
        options::parse(args.clone(), &mut parsed.runtime, |name, option| {
            match name {
                "frame" => parsed.frame = Some(option.value("BYTES")?),
                "leaf" => parsed.leaf = Some((option.span(), option.value("EXPR")?)),
                "no_drop" => parsed.no_drop = Some(option.flag()?),
                _ => return Err(option.unknown("`frame`, `leaf`, `no_drop` or `crate`")),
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

    /// `frame`, if the user gave one, and else zero.
    pub fn written_frame(&self) -> TokenStream {
        if self.frame.is_some() { self.frame() } else { quote!(0) }
    }

    /// An expression for the largest frame, in bytes.
    pub fn frame(&self) -> TokenStream {
        let runtime = &self.runtime;
        self.frame
            .as_ref()
            .map_or_else(|| quote!(#runtime::DEFAULT_FRAME), |bytes| quote!((const { #bytes })))
    }
}
