//! Prints the expansion of the item that `MODCONS_EXPAND` names.

use std::io::{self, Write};
use std::process::{Command, Stdio};

use proc_macro2::{Ident, Span, TokenStream};
use syn::Item;
use syn::ext::IdentExt;

use super::spelling;

/// Read when this crate is compiled, so that cargo expands again whenever it changes.
const WANTED: Option<&str> = option_env!("MODCONS_EXPAND");

/// The name by which an item with code in it is asked for.
pub fn name_of(item: &Item) -> Ident {
    let name = match item {
        Item::Fn(function) => Some(&function.sig.ident),
        Item::Impl(block) => spelling::name(&block.self_ty),
        Item::Trait(definition) => Some(&definition.ident),
        Item::Mod(module) => Some(&module.ident),
        _ => None,
    };
    name.cloned().unwrap_or_else(|| Ident::new("_", Span::call_site()))
}

pub fn is_wanted(name: &Ident) -> bool {
    WANTED.is_some_and(|wanted| name.unraw() == wanted)
}

pub fn if_wanted(name: &Ident, expansion: &TokenStream) -> syn::Result<()> {
    if !is_wanted(name) {
        return Ok(());
    }
    print_formatted(expansion).map_err(|error| {
        let message = format!("`MODCONS_EXPAND` could not run rustfmt ({error}); install it");
        syn::Error::new(name.span(), message)
    })
}

fn print_formatted(expansion: &TokenStream) -> io::Result<()> {
    let mut rustfmt = Command::new("rustfmt")
        // rustfmt leaves alone any statement that it cannot fit in the width.
        .args(["--edition", "2024", "--config", "max_width=999,fn_call_width=90,chain_width=90"])
        .stdin(Stdio::piped())
        .stdout(io::stderr())
        .spawn()?;
    if let Some(mut input) = rustfmt.stdin.take() {
        write!(input, "{expansion}")?;
    }
    rustfmt.wait().map(drop)
}
