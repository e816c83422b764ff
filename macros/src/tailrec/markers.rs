//! The attributes that are written inside the marked item: `#[tailcall]`, and the attribute itself.

use proc_macro2::{Delimiter, Group, Span, TokenStream, TokenTree};
use syn::spanned::Spanned;
use syn::visit_mut::VisitMut;
use syn::{Attribute, Error, Item, LitBool, Macro, Meta};

use crate::common::cfg;

pub const ATTRIBUTE: &str = "tailrec_mod_constr";
const TAILCALL: &str = "tailcall";

#[derive(Clone, Copy)]
pub enum Marker {
    /// `#[tailcall]`: the call must join the loop, and may run last.
    Consent(Span),
    /// `#[tailcall(false)]`.
    Refusal,
}

pub fn read(attributes: &[Attribute]) -> syn::Result<Option<Marker>> {
    let Some(attribute) = attributes.iter().find(|attribute| is_marker(attribute)) else {
        return Ok(None);
    };
    let consents = matches!(attribute.meta, Meta::Path(_))
        || attribute.parse_args::<LitBool>().map(|flag| flag.value).map_err(|_| {
            Error::new_spanned(attribute, "expected `#[tailcall]` or `#[tailcall(false)]`")
        })?;
    Ok(Some(if consents { Marker::Consent(attribute.path().span()) } else { Marker::Refusal }))
}

fn is_marker(attribute: &Attribute) -> bool {
    attribute.path().is_ident(TAILCALL)
}

/// Removes the markers from a body, and notes where the consenting ones were.
#[derive(Default)]
pub struct Stripper {
    pub consents: Vec<Span>,
}

impl VisitMut for Stripper {
    fn visit_attributes_mut(&mut self, attributes: &mut Vec<Attribute>) {
        if let Ok(Some(Marker::Consent(span))) = read(attributes) {
            self.consents.push(span);
        }
        attributes.retain(|attribute| !is_marker(attribute));
    }

    fn visit_macro_mut(&mut self, call: &mut Macro) {
        if call.tokens.to_string().contains(TAILCALL) {
            call.tokens = strip(call.tokens.clone(), &[TAILCALL], &mut self.consents);
        }
    }

    /// A nested item has markers of its own.
    fn visit_item_mut(&mut self, _: &mut Item) {}
}

/// The user's item without any of our attributes, to be emitted beside an error.
pub fn strip_all(item: TokenStream) -> TokenStream {
    strip(item, &[TAILCALL, ATTRIBUTE, cfg::ANSWER], &mut Vec::new())
}

fn strip(tokens: TokenStream, names: &[&str], consents: &mut Vec<Span>) -> TokenStream {
    let mut kept: Vec<TokenTree> = Vec::new();
    for token in tokens {
        let TokenTree::Group(group) = token else {
            kept.push(token);
            continue;
        };
        let is_attribute = group.delimiter() == Delimiter::Bracket
            && matches!(kept.last(), Some(TokenTree::Punct(pound)) if pound.as_char() == '#');
        if is_attribute && names_any(group.stream(), names) {
            kept.pop();
            if group.stream().to_string() == TAILCALL {
                consents.push(group.span());
            }
        } else {
            let mut stripped =
                Group::new(group.delimiter(), strip(group.stream(), names, consents));
            stripped.set_span(group.span());
            kept.push(stripped.into());
        }
    }
    kept.into_iter().collect()
}

fn names_any(attribute: TokenStream, names: &[&str]) -> bool {
    attribute.into_iter().any(|token| match token {
        TokenTree::Ident(ident) => names.iter().any(|name| ident == name),
        TokenTree::Group(group) => names_any(group.stream(), names),
        _ => false,
    })
}
