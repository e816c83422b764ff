//! The arguments of a macro call, where they can be read as code.

use proc_macro2::{Ident, TokenStream, TokenTree};
use quote::ToTokens;
use syn::parse::ParseStream;
use syn::visit_mut::VisitMut;
use syn::{Expr, Macro, Pat, Result, Token};

use super::walk::Walker;
use crate::tailrec::code::{self, code};
use crate::tailrec::known::{self, MacroKind};
use crate::tailrec::syntax::{self, Place};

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
        let words = call.tokens.clone().into_iter().filter(|_| known::kind_of(call).is_none());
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
        let kind = known::kind_of(call);
        if kind.is_none() && self.is_async {
            self.note_await();
        }
        if kind == Some(MacroKind::Matches) {
            if let Ok(mut test) = call.parse_body_with(as_match) {
                // The call stays, for rustc to confirm that it tests a pattern.
                if self.changes(&mut test) {
                    call.tokens = code!(#test, true);
                }
                return;
            }
        }
        // The arguments of these are no code, or have patterns in them that look like code.
        let is_code =
            kind != Some(MacroKind::Quotes) && !name.contains("match") && !name.contains("quote");
        let Some(mut arguments) = call.parse_body_with(arguments).ok().filter(|_| is_code) else {
            if kind != Some(MacroKind::Quotes) {
                self.unknown_tokens(&mut call.tokens);
            }
            return;
        };
        let mut has_changed = false;
        let mut walk = |this: &mut Self| {
            for (argument, _) in &mut arguments {
                has_changed |= match argument {
                    Expr::Lit(text) => {
                        syntax::words(text).iter().for_each(|word| this.note_word(word));
                        false
                    }
                    Expr::Assign(named) if kind.is_some() => this.changes(&mut named.right),
                    // It may be assigned to.
                    _ if kind.is_none() && Place::of(argument).is_simple() => {
                        if let Some(name) = syntax::as_ident(Place::of(argument).root) {
                            this.variables.refuse_if_mutable(name);
                        }
                        this.changes(argument)
                    }
                    _ => this.changes(argument),
                };
            }
        };
        // Any other macro may put its arguments in a closure.
        if kind.is_some() {
            walk(self)
        } else {
            self.enclosed(false, walk)
        }
        if has_changed {
            let written = std::mem::take(&mut call.tokens);
            call.tokens =
                arguments.iter().flat_map(|(argument, mark)| code!(#argument #mark)).collect();
            if let ("assert" | "debug_assert", [(condition, mark)]) =
                (name.as_str(), &arguments[..])
            {
                let count = written.clone().into_iter().count() - usize::from(mark.is_some());
                let (rt, text) = (&self.writer.rt, written.into_iter().take(count));
                call.tokens = code!(#condition, "assertion failed: {}", #rt::stringify!(#(#text)*));
            }
        }
    }

    /// Walks `expr`, and gives whether that changed it.
    fn changes(&mut self, expr: &mut Expr) -> bool {
        let before = expr.to_token_stream().to_string();
        self.visit_expr_mut(expr);
        before != expr.to_token_stream().to_string()
    }

    /// Notes what tokens that cannot be read as code may do.
    pub fn unknown_tokens(&mut self, tokens: &mut TokenStream) {
        for word in syntax::words(tokens) {
            self.note_word(&word);
            self.variables.refuse_if_mutable(&word);
        }
        self.spell_out_tokens(tokens);
    }

    fn spell_out_tokens(&mut self, tokens: &mut TokenStream) {
        match self.writer.names.spell_out_tokens(tokens.clone()) {
            Ok(spelt) => *tokens = spelt,
            Err(error) => self.errors.push(error),
        }
    }

    fn note_word(&mut self, word: &Ident) {
        if let Some(id) = self.variables.find(word).map(|own| own.id) {
            self.note_use(&(id, Vec::new()));
        }
    }
}
