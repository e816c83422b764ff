//! What a macro call, whose expansion cannot be seen, may have done.

use proc_macro2::{Delimiter, TokenStream, TokenTree};
use quote::ToTokens;
use syn::{Expr, Macro};

use super::place::{Use, extends_temporary};
use super::scope::{Kind, Presence};
use super::{Hazard, Walker};
use crate::common::spelling::is_punct;
use crate::tailrec::plan::{Declared, Reason, Variable};
use crate::tailrec::syntax::{self, Node, any_token, bare, ends_in};

impl Walker<'_> {
    pub(super) fn statement_macro(&mut self, call: &Macro) {
        if !self.macro_call(call) {
            self.hazards.push(Hazard::Unknown(Reason::UnknownMacro));
            self.declare_possible(call);
        }
    }

    /// Notes a macro in a pattern, which may bind parts of a value that `is_made`.
    pub(super) fn pattern_macro(&mut self, call: &Macro, is_made: bool) {
        let first = self.scope.locals.len();
        let hides =
            syntax::words(&call.tokens).iter().any(|word| self.scope.resolve(word).is_some());
        self.opaque_tokens(&call.tokens);
        self.declare_possible(call);
        if hides || is_made && self.scope.locals.len() > first {
            self.hazards.push(Hazard::Unknown(Reason::UnknownMacro));
        }
    }

    /// Takes each name that a macro is given for a new variable, about which nothing is asked.
    fn declare_possible(&mut self, call: &Macro) {
        for word in syntax::words(&call.tokens) {
            if !syntax::is_capitalised(&word)
                && word != "self"
                && self.callees.named(&word).is_none()
            {
                let outer = self.scope.resolve(&word).map(|id| &self.scope.locals[id]);
                let borrows = outer.map(|outer| outer.borrows.clone()).unwrap_or_default();
                let is_mutable = outer.is_some_and(|outer| outer.variable.is_mutable);
                let variable = Variable::new(word, is_mutable, false, Declared::At(Node::of(call)));
                self.declare(variable, Kind::Reference, borrows);
            }
        }
    }

    pub(super) fn expression_macro(&mut self, call: &Macro) {
        let is_known = self.macro_call(call);
        if ends_in(&call.path, &["vec"]) {
            self.move_elements(call.tokens.clone());
        }
        // `format!` drops its own temporaries.
        let shows = !ends_in(&call.path, &["format"]) && shows_temporary(call.tokens.clone());
        let mut first =
            call.tokens.clone().into_iter().take_while(|token| !is_punct(Some(token), ","));
        let holds_first = ends_in(&call.path, &["matches", "write", "writeln"])
            && first.any(|token| matches!(token, TokenTree::Group(_)));
        if !is_known || shows || holds_first {
            self.hazards.push(Hazard::Unknown(Reason::HiddenTemporary));
        }
    }

    pub(super) fn unknown_syntax(&mut self, expr: &Expr) {
        self.opaque_tokens(&expr.to_token_stream());
        self.hazards.push(Hazard::Unknown(Reason::HiddenTemporary));
    }

    /// Notes a temporary that lives as long as the variable which `init` initialises, but that the
    /// walk has lost sight of: the operand of `pin!`, or one that a branch borrows.
    pub(super) fn note_hidden_extension(&mut self, init: &Expr) {
        let is_hidden = match bare(init) {
            Expr::Macro(call) => ends_in(&call.mac.path, &["pin", "format_args"]),
            Expr::If(_) | Expr::Match(_) => extends_temporary(init),
            _ => false,
        };
        if is_hidden {
            self.hazards.push(Hazard::Unknown(Reason::HiddenTemporary));
        }
    }

    /// Gives whether the macro is a known one.
    fn macro_call(&mut self, call: &Macro) -> bool {
        let is_known = syntax::is_known_call(call);
        self.has_unknown_macro |= !is_known;
        self.opaque_tokens(&call.tokens);
        is_known
    }

    fn opaque_tokens(&mut self, tokens: &TokenStream) {
        for word in syntax::words(tokens) {
            if let Some(variable) = self.scope.resolve(&word) {
                self.mention(variable, Node::of(tokens), Vec::new(), Use::Opaque);
            } else if let Some(callee) = self.callees.named(&word) {
                if self.callees.all[callee].signature.receiver().is_none() {
                    self.unreachable_call(word.span(), callee, Reason::InMacro);
                }
            }
        }
        self.has_unknown_macro |= syntax::has_unknown_macro(tokens);
        any_token(tokens.clone(), &mut |token, after| {
            let TokenTree::Ident(word) = token else { return false };
            let is_called = is_parenthesised(after.first())
                || is_punct(after.first(), ":") && is_punct(after.get(1), ":");
            let method = self.callees.named(word).filter(|&callee| {
                is_called && self.callees.all[callee].signature.receiver().is_some()
            });
            if let Some(callee) = method {
                self.unreachable_call(word.span(), callee, Reason::InMacro);
            }
            false
        });
    }

    /// Notes that `vec![a, b]` moves `a` and `b`.
    fn move_elements(&mut self, elements: TokenStream) {
        let tokens: Vec<_> = elements.into_iter().collect();
        for element in tokens.split(|token| is_punct(Some(token), ",")) {
            let [TokenTree::Ident(name)] = element else { continue };
            if let Some(variable) = self.scope.resolve(name).filter(|_| !self.around.in_closure) {
                self.scope.change(variable, |state| state.presence = Presence::Moved);
            }
        }
    }
}

fn is_parenthesised(token: Option<&TokenTree>) -> bool {
    matches!(token, Some(TokenTree::Group(group)) if group.delimiter() == Delimiter::Parenthesis)
}

/// Whether the result of a call is borrowed or projected, as in `f().x`, `&f()` or `*x.f()`.
fn shows_temporary(tokens: TokenStream) -> bool {
    any_token(tokens, &mut |token, after| {
        let is_projected = is_parenthesised(Some(token)) && is_punct(after.first(), ".");
        let operand = after
            .iter()
            .find(|next| !matches!(next, TokenTree::Ident(_)) && !is_punct(Some(next), ".:!"));
        let is_borrowed = is_punct(Some(token), "&*")
            && matches!(after.first(), Some(TokenTree::Ident(_)))
            && is_parenthesised(operand);
        is_projected || is_borrowed
    })
}
