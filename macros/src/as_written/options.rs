//! The arguments of `#[as_written]`.

use proc_macro2::{Ident, Span, TokenStream};
use quote::quote;
use syn::parse::{ParseStream, Parser};
use syn::{Error, Path, Result, Token};

use crate::common::options::{self, Runtime};

#[derive(Default)]
pub struct Options {
    pub types: Vec<Ident>,
    pub runtime: Runtime,
}

impl Options {
    pub fn parse(args: TokenStream) -> Result<Self> {
        let read = |input: ParseStream| {
            let mut options = Self::default();
            while !input.is_empty() {
                if input.peek(Token![crate]) && input.peek2(Token![=]) {
                    let (name, equals) =
                        (input.parse::<Token![crate]>()?, input.parse::<Token![=]>()?);
                    let path = Path::parse_mod_style(input)?;
                    options::parse(quote!(#name #equals #path), &mut options.runtime, |_, _| {
                        Ok(())
                    })?;
                } else {
                    let path: Path = input.parse().map_err(|error| {
                        Error::new(
                            error.span(),
                            "expected the name of a union or of a `#[stack_safe]` type",
                        )
                    })?;
                    options.types.extend(path.segments.last().map(|last| last.ident.clone()));
                }
                if !input.is_empty() {
                    input.parse::<Token![,]>()?;
                }
            }
            Ok(options)
        };
        let options = read.parse2(args)?;
        if options.types.is_empty() {
            let message = "this names no type; write `#[as_written(Type)]`";
            return Err(Error::new(Span::call_site(), message));
        }
        Ok(options)
    }
}
