//! Counts the copies of values that generated code holds. The runtime's `frame` module says why.
//!
//! A piece of code notes its types under a blank name. [`with_room`] then gives each blank a name of
//! its own, so code that is written twice counts twice, and its closures need not be of one type.

use proc_macro2::{Group, Ident, Literal, TokenStream, TokenTree};
use quote::ToTokens;

use crate::body::code::{code, numbered, pairs};

const BLANK: &str = "__unnumbered_load";

/// What is done with a value. The number is how many copies that takes in an unoptimised
/// frame, as measured and then rounded up.
#[derive(Clone, Copy)]
pub enum Handling {
    /// A `let` holds it.
    Local = 2,
    /// It moves to another name, into or out of a cell, or to the chain.
    Moved = 4,
    /// It is a node of a level, or a field of one.
    Built = 7,
    /// It goes from one round to another.
    Passed = 16,
    /// It goes through the guard, and into or out of the loop.
    Guarded = 24,
}

impl ToTokens for Handling {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        Literal::usize_unsuffixed(*self as usize).to_tokens(tokens);
    }
}

pub fn blank() -> Ident {
    Ident::new(BLANK, proc_macro2::Span::mixed_site())
}

/// The statement that notes what is done with values of these types.
pub fn note<T: ToTokens>(uses: &[(Handling, &[T])]) -> Option<TokenStream> {
    let uses = uses.iter().filter(|(_, types)| !types.is_empty());
    let uses: Vec<_> = uses.map(|(kind, types)| code!(#kind * [#(#types),*])).collect();
    let blank = blank();
    (!uses.is_empty()).then(|| code!(__rt::load!(#blank = #(#uses)+*);))
}

/// `value`, which is moved out of a cell, with a note of that.
pub fn moved(value: &TokenStream) -> TokenStream {
    let (blank, copies) = (blank(), Handling::Moved);
    code!(__rt::copied::<_, #copies>(#blank, #value))
}

/// Runs `body` with enough stack for what it notes.
pub fn with_room(body: TokenStream) -> TokenStream {
    let (loads, body) = numbered_loads(body);
    let loads = pairs(&loads);
    code!(__rt::with_room!(#loads, { #body }))
}

/// As [`with_room`], for each poll of the rounds of an `async fn`. It declares what they keep values in.
pub fn polled(body: TokenStream) -> TokenStream {
    let (loads, body) = numbered_loads(body);
    let loads = pairs(&loads);
    // SAFETY: where a site makes its call, it awaits that while all that it would keep is alive.
    code!({
        let #loads = <_ as __rt::Unsettled>::NEW;
        let __chain = &unsafe { __rt::Keeper::new() };
        let __rounds = __rt::core::pin::pin!(async move { #body });
        __rt::Keeper::run(__chain, #loads, __rounds).await
    })
}

/// Runs `body`, which no closure can hold, on the stack that it finds.
pub fn in_place(body: TokenStream) -> TokenStream {
    let (loads, body) = numbered_loads(body);
    code!({ __rt::types!(#(#loads),*); #body })
}

fn numbered_loads(body: TokenStream) -> (Vec<Ident>, TokenStream) {
    let mut loads = Vec::new();
    let body = number(&body, &mut loads).unwrap_or(body);
    (loads, body)
}

/// Names the blanks in `tokens`. `None` if there are none, so that most of the user's code is untouched.
fn number(tokens: &TokenStream, loads: &mut Vec<Ident>) -> Option<TokenStream> {
    let before = loads.len();
    let renamed = tokens.clone().into_iter().map(|token| match token {
        TokenTree::Ident(name) if name == BLANK => {
            let name = numbered("load", loads.len());
            loads.push(name.clone());
            name.into()
        }
        TokenTree::Group(group) => match number(&group.stream(), loads) {
            Some(inside) => {
                let mut renamed = Group::new(group.delimiter(), inside);
                renamed.set_span(group.span());
                renamed.into()
            }
            None => group.into(),
        },
        other => other,
    });
    let renamed: Vec<TokenTree> = renamed.collect();
    (loads.len() > before).then(|| renamed.into_iter().collect())
}
