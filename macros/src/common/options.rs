//! The arguments of an attribute.

use std::collections::HashSet;

use proc_macro2::{Ident, Span, TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::meta::ParseNestedMeta;
use syn::parse::{Parse, Parser};
use syn::spanned::Spanned;
use syn::{Attribute, Error, Meta, Path, Result, Token};

/// The first option of an attribute that has emitted itself again.
const AGAIN: &str = "__again";

/// The runtime crate as the user's crate names it. Prints as the path of its hidden module.
#[derive(Clone, Default)]
pub struct Runtime(Option<Path>);

impl Runtime {
    pub fn root(&self) -> TokenStream {
        self.0.as_ref().map_or_else(|| quote!(::modcons), Path::to_token_stream)
    }

    /// The `core` crate, whatever has that name in the user's.
    pub fn core(&self) -> TokenStream {
        quote!(#self::core)
    }

    /// Our attribute called `name`, for a second expansion with the same `args`.
    pub fn again(&self, name: &str, args: &TokenStream) -> TokenStream {
        let [name, again] = [name, AGAIN].map(|word| Ident::new(word, Span::call_site()));
        quote!(#[#self::#name(#again, #args)])
    }
}

impl ToTokens for Runtime {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        let root = self.root();
        tokens.extend(quote!(#root::__private));
    }
}

/// Whether these are the arguments of [`Runtime::again`].
pub fn is_again(args: &TokenStream) -> bool {
    times_again(args) > 0
}

/// How often they have been through it.
pub fn times_again(args: &TokenStream) -> usize {
    let options = args.clone().into_iter().step_by(2);
    options.take_while(|first| matches!(first, TokenTree::Ident(word) if word == AGAIN)).count()
}

/// One option, read as far as its name.
pub struct Setting<'a>(ParseNestedMeta<'a>);

impl Setting<'_> {
    pub fn span(&self) -> Span {
        self.0.path.span()
    }

    /// Where it is, if it has no value.
    pub fn flag(&self) -> Result<Span> {
        if self.0.input.is_empty() || self.0.input.peek(Token![,]) {
            return Ok(self.span());
        }
        Err(self.0.error(format!("this option takes no value; write only `{}`", self.name())))
    }

    /// Its value, which an error calls `placeholder`.
    pub fn value<T: Parse>(&self, placeholder: &str) -> Result<T> {
        self.expect_value(placeholder)?;
        self.0.input.parse()
    }

    /// The error for a name that the attribute does not have.
    pub fn unknown(&self, known: &str) -> Error {
        self.0.error(format!("unknown option; use {known}"))
    }

    fn expect_value(&self, placeholder: &str) -> Result<()> {
        if self.0.input.parse::<Option<Token![=]>>()?.is_some() {
            return Ok(());
        }
        let name = self.name();
        Err(self.0.error(format!("this option has no value; write `{name} = {placeholder}`")))
    }

    fn name(&self) -> String {
        self.0.path.to_token_stream().to_string()
    }
}

/// Reads `crate = PATH` into `runtime`, and hands every other option to `other` with its name.
pub fn parse(
    args: TokenStream,
    runtime: &mut Runtime,
    mut other: impl FnMut(&str, &Setting) -> Result<()>,
) -> Result<()> {
    let mut seen = HashSet::new();
    syn::meta::parser(|option| {
        let option = Setting(option);
        match option.name().as_str() {
            AGAIN => Ok(()),
            name if !seen.insert(name.to_owned()) => {
                Err(Error::new(option.span(), "this option is given twice; remove one"))
            }
            "crate" => {
                option.expect_value("PATH")?;
                runtime.0 = Some(Path::parse_mod_style(option.0.input)?);
                Ok(())
            }
            name => other(name, &option),
        }
    })
    .parse2(args)
}

/// Reads the attributes called `helper` of a derive whose only option is `crate`.
pub fn parse_helper(attrs: &[Attribute], helper: &str, runtime: &mut Runtime) -> Result<()> {
    let mut args = TokenStream::new();
    for attr in attrs.iter().filter(|attr| attr.path().is_ident(helper)) {
        let Meta::List(list) = &attr.meta else {
            let message = format!("this attribute takes a list; write `#[{helper}(crate = PATH)]`");
            return Err(Error::new_spanned(attr, message));
        };
        args.extend(list.tokens.clone());
        if args.clone().into_iter().last().is_some_and(|last| last.to_string() != ",") {
            args.extend(quote!(,));
        }
    }
    parse(args, runtime, |_, option| Err(option.unknown("`crate = PATH`")))
}
