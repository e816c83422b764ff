//! The attributes that are written inside the marked item: `#[tailcall]`, and the attribute itself.

use proc_macro2::{Span, TokenStream};
use syn::spanned::Spanned;
use syn::{Attribute, Error, Item, LitBool, Macro, Meta};

use crate::common::visit_mut::VisitMut;
use crate::common::{attributes, cfg};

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
            call.tokens = attributes::strip(call.tokens.clone(), &[TAILCALL], &mut |marker| {
                if marker.stream().to_string() == TAILCALL {
                    self.consents.push(marker.span());
                }
            });
        }
    }

    /// A nested item has markers of its own.
    fn visit_item_mut(&mut self, _: &mut Item) {}
}

/// The user's item without any of our attributes, to be emitted beside an error.
pub fn strip_all(item: TokenStream) -> TokenStream {
    attributes::strip(item, &[TAILCALL, ATTRIBUTE, cfg::ANSWER], &mut |_| {})
}
