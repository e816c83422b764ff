//! Errors and warnings on the user's tokens.

use proc_macro2::{Ident, Span, TokenStream};
use quote::quote;

/// Collects errors, so that one expansion reports them all.
#[derive(Default)]
pub struct Errors(Option<syn::Error>);

impl Errors {
    pub fn push(&mut self, error: syn::Error) {
        match &mut self.0 {
            Some(earlier) => earlier.combine(error),
            None => self.0 = Some(error),
        }
    }

    /// Adds `error` unless one with its message is there, as one mistake may show in many places.
    pub fn push_new(&mut self, error: syn::Error) {
        if self.0.iter().flatten().all(|earlier| earlier.to_string() != error.to_string()) {
            self.push(error);
        }
    }

    pub fn finish(self) -> syn::Result<()> {
        self.0.map_or(Ok(()), Err)
    }
}

/// A statement that makes rustc print `message` at `span`.
///
/// Stable Rust has no warning API, so this uses a deprecated constant called `name`.
pub fn warning(span: Span, name: &str, message: &str) -> TokenStream {
    let definition = Ident::new(name, Span::call_site());
    let usage = Ident::new(name, span);
    quote!({
        #[deprecated(note = #message)]
        #[allow(non_upper_case_globals)]
        const #definition: () = ();
        let () = #usage;
    };)
}

/// `tokens`, placed so that rustc shows its errors about them at `span`.
pub fn located(tokens: TokenStream, span: Span) -> TokenStream {
    let placed = tokens.into_iter().map(|mut token| {
        token.set_span(token.span().located_at(span));
        token
    });
    placed.collect()
}
