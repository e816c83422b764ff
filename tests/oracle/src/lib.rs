//! Compiles test code with and without the attributes of modcons. It shares no code with them.

use proc_macro::{Delimiter, Group, TokenStream, TokenTree};

/// Stands in for an attribute, and leaves the item as plain Rust.
#[proc_macro_attribute]
pub fn unchanged(_: TokenStream, item: TokenStream) -> TokenStream {
    strip(item)
}

/// Stands in for a macro such as `serde_as`: renames the variants, if the item derives `Serialize`.
#[proc_macro_attribute]
pub fn shouting(_: TokenStream, item: TokenStream) -> TokenStream {
    let mut tokens: Vec<_> = item.into_iter().collect();
    let is_start = |token: &TokenTree| matches!(&*token.to_string(), "pub" | "enum");
    let start = tokens.iter().position(is_start).expect("expected an enum");
    let is_derived = |token: &TokenTree| token.to_string().starts_with("[derive(Serialize");
    if tokens[..start].iter().any(is_derived) {
        tokens.splice(start..start, code(r#"#[serde(rename_all = "UPPERCASE")]"#));
    }
    tokens.into_iter().collect()
}

/// Stands in for a macro such as `instrument`: starts a function, or each one in an item, with `args`.
#[proc_macro_attribute]
pub fn starting_with(args: TokenStream, item: TokenStream) -> TokenStream {
    let mut tokens: Vec<_> = item.into_iter().collect();
    let is_function = tokens.iter().any(|token| token.to_string() == "fn");
    let Some(TokenTree::Group(body)) = tokens.pop() else { panic!("expected a body") };
    if is_function {
        tokens.push(braced(args.into_iter().chain(body.stream())));
    } else {
        tokens.push(braced(body.stream().into_iter().map(|token| match token {
            TokenTree::Group(own) if own.delimiter() == Delimiter::Brace => {
                braced(args.clone().into_iter().chain(own.stream()))
            }
            other => other,
        })));
    }
    tokens.into_iter().collect()
}

/// Stands in for a macro that insists on running after ours.
#[proc_macro_attribute]
pub fn last(_: TokenStream, item: TokenStream) -> TokenStream {
    let mut tokens: Vec<_> = item.clone().into_iter().collect();
    if is_ours(item) {
        let start = tokens.iter().position(|token| token.to_string() == "fn").unwrap();
        tokens.splice(start..start, code("#[oracle::last]"));
    }
    tokens.into_iter().collect()
}

/// Turns `mod name { items }` into `name::marked`, with the items as written, and `name::plain`.
///
/// Both see what the parent of `name` does.
#[proc_macro_attribute]
pub fn twice(_: TokenStream, module: TokenStream) -> TokenStream {
    let mut tokens: Vec<_> = module.into_iter().collect();
    let Some(TokenTree::Group(items)) = tokens.pop() else { panic!("expected an inline module") };
    let copy = |header: &str, items: TokenStream| {
        let imports = code("#[allow(unused_imports)] use super::super::*;");
        code(header).into_iter().chain([braced(imports.into_iter().chain(items))])
    };
    let plain = copy("#[allow(clippy::all)] pub mod plain", strip(items.stream()));
    tokens.push(braced(plain.chain(copy("pub mod marked", items.stream()))));
    tokens.into_iter().collect()
}

fn code(source: &str) -> TokenStream {
    source.parse().unwrap()
}

fn braced(tokens: impl Iterator<Item = TokenTree>) -> TokenTree {
    Group::new(Delimiter::Brace, tokens.collect()).into()
}

/// Whether an attribute is one of ours, or a `cfg_attr` that may turn into one.
fn is_ours(attribute: TokenStream) -> bool {
    const NAMES: &[&str] = &[
        "tailrec_mod_constr",
        "tailcall",
        "as_written",
        "reuse_cells",
        "stack_safe",
        "inline_union",
        "bits",
        "boxed",
        "canonical_nan",
        "flat",
        "pack",
        "spill",
        "whole",
    ];
    attribute.into_iter().any(|token| match token {
        TokenTree::Ident(word) => NAMES.contains(&word.to_string().as_str()),
        TokenTree::Group(group) => is_ours(group.stream()),
        _ => false,
    })
}

fn strip(tokens: TokenStream) -> TokenStream {
    let mut kept: Vec<TokenTree> = Vec::new();
    for token in tokens {
        let TokenTree::Group(group) = token else {
            kept.push(token);
            continue;
        };
        let is_attribute = kept.last().is_some_and(|last| last.to_string() == "#");
        if is_attribute && group.delimiter() == Delimiter::Bracket && is_ours(group.stream()) {
            kept.pop();
        } else {
            let mut stripped = Group::new(group.delimiter(), strip(group.stream()));
            stripped.set_span(group.span());
            kept.push(stripped.into());
        }
    }
    kept.into_iter().collect()
}
