//! Puts the pages of the manual in rustdoc, where their links to each other have other addresses.

use std::path::Path;
use std::{env, fs, io};

use proc_macro2::TokenStream;
use quote::{format_ident, quote};

/// A module for each page in the `docs` folder of the crate that is being documented.
pub fn modules() -> io::Result<TokenStream> {
    let root = env::var_os("CARGO_MANIFEST_DIR").unwrap_or_default();
    let mut pages = Vec::new();
    for entry in fs::read_dir(Path::new(&root).join("docs"))? {
        let entry = entry?;
        if let Some(name) = entry.file_name().to_string_lossy().strip_suffix(".md") {
            pages.push((
                name.to_owned(),
                name.replace('-', "_"),
                fs::read_to_string(entry.path())?,
            ));
        }
    }
    let modules = pages.iter().map(|(_, module, text)| {
        let text = pages.iter().fold(text.clone(), |text, (name, module, _)| {
            text.replace(&format!("]({name}.md"), &format!("](../{module}/index.html"))
        });
        let module = format_ident!("{module}");
        quote!(#[doc = #text] pub mod #module {})
    });
    Ok(modules.collect())
}
