//! The arguments of a macro call. Only those of a known macro are rewritten.

use proc_macro2::{TokenStream, TokenTree};
use quote::ToTokens;
use syn::parse::ParseStream;
use syn::spanned::Spanned;
use syn::{Expr, Macro, Pat, Result, Token};

use super::walk::Walker;
use crate::body::code::{self, code};
use crate::body::std_macros::{self, MacroKind};
use crate::body::syntax::{self, Place, Projection};
use crate::common::spelling::is_punct;
use crate::common::visit_mut::VisitMut;

/// Expressions, each with the `,` or `;` after it.
fn arguments(input: ParseStream) -> Result<Vec<(Expr, Option<TokenTree>)>> {
    let mut arguments = Vec::new();
    while !input.is_empty() {
        let argument = input.parse()?;
        if !input.is_empty() && !input.peek(Token![,]) && !input.peek(Token![;]) {
            return Err(input.error("expected `,`"));
        }
        arguments.push((argument, input.parse()?));
    }
    Ok(arguments)
}

/// The arguments of `matches!`, as a `match`.
fn as_match(input: ParseStream) -> Result<Expr> {
    let (value, _, pattern) =
        (input.parse()?, input.parse::<Token![,]>()?, Pat::parse_multi_with_leading_vert(input)?);
    let guard = input
        .parse::<Option<Token![if]>>()?
        .map(|_| input.parse::<Expr>())
        .transpose()?
        .into_iter();
    input.parse::<Option<Token![,]>>()?;
    Ok(code::fill(&code!(match __fill { #pattern #(if #guard)* => true, _ => false }), [value]))
}

impl Walker {
    /// Any but a known macro may declare a variable that it is given.
    pub fn statement_macro(&mut self, call: &mut Macro) {
        let words = call.tokens.clone().into_iter().filter(|_| std_macros::kind_of(call).is_none());
        let words: Vec<_> = words
            .flat_map(|token| {
                if let TokenTree::Literal(_) = token { Vec::new() } else { syntax::words(&token) }
            })
            .collect();
        self.macro_call(call);
        for word in &words {
            self.variables.hide(word);
        }
    }

    pub fn macro_call(&mut self, call: &mut Macro) {
        let name = syntax::segment(&call.path, 0).map(syntax::name).unwrap_or_default();
        let mut arguments = match std_macros::kind_of(call) {
            Some(MacroKind::Quotes) => return,
            Some(MacroKind::Matches) => {
                let Ok(mut test) = call.parse_body_with(as_match) else {
                    return self.unknown_tokens(&call.tokens);
                };
                // The call stays, for rustc to confirm that it tests a pattern. clippy would report a bare `true`.
                if self.changes(&mut test) {
                    call.tokens = code!((#test,), (true,));
                }
                return;
            }
            Some(_) => call.parse_body_with(arguments).unwrap_or_default(),
            None => Vec::new(),
        };
        // These print their arguments as text, and so may any macro that is not known.
        if arguments.is_empty() || name == "dbg" || name == "ensure" && arguments.len() == 1 {
            return self.unknown_tokens(&call.tokens);
        }
        let mut has_changed = false;
        let is_std = syntax::segment(&call.path, 0).is_some_and(std_macros::is_std_macro);
        for (argument, _) in &mut arguments {
            // A macro of the user's may have that name, and assign to it.
            if let Some(name) = syntax::as_ident(Place::of(argument).root).filter(|_| !is_std) {
                self.variables.refuse_if_mutable(name);
            }
            has_changed |= match argument {
                Expr::Lit(text) => {
                    self.note_words(&text.to_token_stream());
                    false
                }
                Expr::Assign(named) => self.changes(&mut named.right),
                _ => self.changes(argument),
            };
        }
        if !has_changed {
            return;
        }
        call.tokens = match (name.as_str(), &arguments[..]) {
            ("assert" | "debug_assert", [(condition, mark)]) => {
                let (rt, mut text) = (&self.writer.rt, call.tokens.clone());
                if mark.is_some() {
                    text = text.clone().into_iter().take(text.into_iter().count() - 1).collect();
                }
                code!(#condition, "assertion failed: {}", #rt::stringify!(#text))
            }
            _ => arguments.iter().flat_map(|(argument, mark)| code!(#argument #mark)).collect(),
        };
    }

    /// Walks `expr`, and gives whether that changed it.
    fn changes(&mut self, expr: &mut Expr) -> bool {
        let before = expr.to_token_stream().to_string();
        self.visit_expr_mut(expr);
        before != expr.to_token_stream().to_string()
    }

    /// Notes what tokens that stay as they are may do.
    pub fn unknown_tokens(&mut self, tokens: &TokenStream) {
        self.note_words(tokens);
        self.may_hide_variant |= self.writer.names.has_glob();
        for word in syntax::words(tokens) {
            self.variables.refuse_if_mutable(&word);
        }
        if self.is_async {
            self.note_await(tokens.span());
        }
        if let Err(error) = self.writer.names.check_tokens(tokens.clone()) {
            self.errors.push_new(error);
        }
    }

    /// Notes a use of each variable in `tokens`, or of the field of it that is written.
    fn note_words(&mut self, tokens: &TokenStream) {
        let mut dots = 0;
        syntax::any_token(tokens.clone(), &mut |token, after| {
            let is_member = dots == 1;
            dots = if is_punct(Some(token), ".") { dots + 1 } else { 0 };
            let field = match after {
                [_, _, TokenTree::Group(_), ..] => None,
                [dot, TokenTree::Ident(name), rest @ ..] if is_punct(Some(dot), ".") => {
                    (!is_punct(rest.first(), ":")).then(|| Projection::Field(name.clone().into()))
                }
                _ => None,
            };
            if !is_member && !matches!(token, TokenTree::Group(_)) {
                for word in syntax::words(token) {
                    if let Some(id) = self.variables.find(&word).map(|own| own.id) {
                        self.note_use(&(id, field.iter().cloned().collect()), word.span());
                    }
                }
            }
            false
        });
    }
}
