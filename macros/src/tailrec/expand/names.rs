//! The names in generated code. They are hygienic, so they cannot meet the user's.

use proc_macro2::{Ident, Span};
use syn::Lifetime;

pub fn local(name: &str) -> Ident {
    Ident::new(&format!("__{name}"), Span::mixed_site())
}

pub fn numbered(name: &str, number: usize) -> Ident {
    local(&format!("{name}{number}"))
}

/// The same name, with errors about it shown at `span`.
pub fn located(mut name: Ident, span: Span) -> Ident {
    name.set_span(name.span().located_at(span));
    name
}

pub fn round() -> Lifetime {
    Lifetime::new("'__round", Span::mixed_site())
}

/// The return type of a function of the loop.
pub fn returns(function: usize) -> Ident {
    numbered("returns", function)
}

/// The type of the tuple of a function's parameters.
pub fn parameters(function: usize) -> Ident {
    numbered("parameters", function)
}

/// A function of the loop, as a value.
pub fn function(function: usize) -> Ident {
    numbered("function", function)
}

/// The verdict on a step.
pub fn gate(step: usize) -> Ident {
    numbered("gate", step)
}

pub fn field_value(step: usize, position: usize) -> Ident {
    local(&format!("field{step}_{position}"))
}

pub fn field_type(step: usize, position: usize) -> Ident {
    local(&format!("field_type{step}_{position}"))
}
