//! What a macro call, whose expansion cannot be seen, may have done.

use std::cell::OnceCell;
use std::collections::HashMap;

use proc_macro2::{Delimiter, TokenStream, TokenTree};
use quote::ToTokens;
use syn::parse::ParseStream;
use syn::punctuated::Punctuated;
use syn::{Expr, Macro, Stmt, Token};

use super::walk::{Destination, Walker};
use super::{Event, Guess, How, Origin, Trust, ValueId};
use crate::body::std_macros::{self, MacroKind};
use crate::body::syntax::{self, Node, any_token};
use crate::common::spelling::{has_punct, is_punct};
use crate::tailrec::obstacle::Reason;

/// The arguments of macro calls, which have to live as long as the syntax around them.
#[derive(Default)]
pub struct Parsed(OnceCell<Box<(Vec<Expr>, Parsed, Node)>>);

impl Parsed {
    /// Keeps the arguments of `call` in `next`, and moves that on.
    pub(super) fn hold<'a>(next: &mut &'a Self, arguments: Vec<Expr>, call: Node) -> &'a [Expr] {
        let (arguments, later, _) =
            &**next.0.get_or_init(|| Box::new((arguments, Self::default(), call)));
        *next = later;
        arguments
    }

    /// Those of each call, at the addresses that the walk saw them at.
    pub fn by_call(mut self) -> HashMap<Node, Vec<Expr>> {
        let mut all = HashMap::new();
        while let Some((arguments, next, call)) = self.0.take().map(|first| *first) {
            all.insert(call, arguments);
            self = next;
        }
        all
    }
}

impl Drop for Parsed {
    fn drop(&mut self) {
        while let Some(mut first) = self.0.take() {
            self.0 = std::mem::take(&mut first.1.0);
        }
    }
}

/// The expressions that a call starts with, and the tokens after them.
fn parse_arguments(input: ParseStream, kind: MacroKind) -> syn::Result<(Vec<Expr>, TokenStream)> {
    if kind == MacroKind::Matches {
        return Ok((vec![input.parse()?], input.parse()?));
    }
    let mut arguments = Punctuated::<Expr, Token![,]>::new();
    while !input.is_empty() {
        arguments.push_value(input.parse()?);
        if input.parse::<Option<Token![;]>>()?.is_some()
            || !input.is_empty() && input.parse::<Token![,]>().is_ok()
        {
            arguments.push_punct(<_>::default());
        } else if !input.is_empty() {
            return Err(input.error("expected `,`"));
        }
    }
    Ok((arguments.into_iter().collect(), TokenStream::new()))
}

impl<'a> Walker<'a, '_> {
    pub fn statement_macro(&mut self, stmt: &Stmt, call: &Macro) {
        if self.written_macro(Node::of(stmt), call) {
            return;
        }
        if self.scoped(|this| this.macro_call(Node::of(stmt), call, false)).is_some() {
            self.lasting(Origin::Trusted(Node::of(stmt), Trust::DeclaresNothing));
        } else {
            self.lasting(Origin::Unseen(Reason::UnknownMacro));
            self.declare_possible(call);
        }
    }

    pub fn expression_macro(&mut self, expr: &Expr, call: &Macro) {
        let (node, temporaries) = (Node::of(expr), self.scope.temporaries.len());
        if self.written_macro(node, call) {
            return;
        }
        let kind = self.macro_call(node, call, std_macros::is_list(call));
        let is_followed = |&id: &ValueId| match self.flow.values[id].origin {
            Origin::InMacro(own, _) => own == node,
            ref other => matches!(other, Origin::Constant(_) | Origin::Closure),
        };
        if kind == Some(MacroKind::Polls)
            && self.scope.temporaries[temporaries..].iter().all(is_followed)
        {
            self.temporary(Origin::Trusted(node, Trust::Polls), Guess::Unknown, Vec::new());
            return;
        }
        let kind = kind.filter(|_| std_macros::is_std_path(&call.path));
        let is_named = |name| syntax::ends_in(&call.path, &[name]);
        let has_temporaries = self.scope.temporaries[temporaries..].iter().any(|&id| {
            let value = &self.flow.values[id];
            !value.kind.has_nothing_to_drop() && !matches!(value.origin, Origin::Trusted(..))
        });
        // No type can be noted inside the call. `format!` drops its own temporaries.
        self.end_temporaries(temporaries, |_| true);
        let origin = match kind {
            Some(MacroKind::Quotes) => Origin::Trusted(node, Trust::IsStd),
            Some(MacroKind::Diverges) => Origin::Trusted(node, Trust::Diverges),
            Some(MacroKind::Collects | MacroKind::Matches) if !has_temporaries => {
                Origin::Trusted(node, Trust::IsStd)
            }
            Some(MacroKind::Formats) if is_named("format") => Origin::Trusted(node, Trust::IsStd),
            _ => Origin::Unseen(Reason::HiddenTemporary),
        };
        self.temporary(origin, Guess::Unknown, Vec::new());
    }

    /// Notes a macro in a pattern, which may bind any name that it is given.
    pub fn pattern_macro(&mut self, call: &Macro) {
        let hides = syntax::words(&call.tokens).iter().any(|word| self.resolve(word).is_some());
        self.unknown_tokens(&call.tokens);
        self.declare_possible(call);
        if hides {
            self.lasting(Origin::Unseen(Reason::UnknownMacro));
        }
    }

    pub fn unknown_syntax(&mut self, expr: &Expr) {
        self.unknown_tokens(&expr.to_token_stream());
        self.temporary(Origin::Unseen(Reason::HiddenTemporary), Guess::Unknown, Vec::new());
    }

    /// Takes each name that a macro is given for a new variable, about which nothing is asked.
    fn declare_possible(&mut self, call: &Macro) {
        for word in syntax::words(&call.tokens) {
            let is_function = self.callees.named(&word, &self.around.items).is_some();
            if !syntax::is_capitalised(&word) && word != "self" && !is_function {
                let outer = self.resolve(&word);
                let is_mutable = outer.is_some_and(|id| self.flow.is_mutable(id));
                let id = self.declare(word, is_mutable, None, Guess::Reference);
                self.flow.values[id].loans.extend(outer.map(|value| super::Loan {
                    value,
                    path: None,
                    is_guess: false,
                }));
            }
        }
    }

    /// Walks the arguments, if the macro is a known one. Gives what kind it is.
    fn macro_call(&mut self, node: Node, call: &Macro, can_edit: bool) -> Option<MacroKind> {
        let Some(kind) = std_macros::kind_of(call) else {
            self.unknown_tokens(&call.tokens);
            self.in_macros
                .clone()
                .into_iter()
                .for_each(|value| self.note_use(value, Vec::new(), How::Unknown, None));
            return None;
        };
        let parsed = call.parse_body_with(|input: ParseStream| parse_arguments(input, kind));
        let (arguments, rest) = parsed.unwrap_or_else(|_| (Vec::new(), call.tokens.clone()));
        let arguments = Parsed::hold(&mut self.parsed, arguments, node);
        self.within(
            |around| {
                (around.seal, around.is_fixed) =
                    (Some(Reason::InMacro), around.is_fixed || !can_edit);
            },
            |this| match kind {
                MacroKind::Quotes => {}
                MacroKind::Polls => this.polled(node, arguments),
                MacroKind::Collects if std_macros::is_std_path(&call.path) => {
                    this.collected(node, arguments);
                }
                _ => {
                    let binds = kind == MacroKind::Matches
                        && syntax::words(&rest)
                            .iter()
                            .any(|word| word != "_" && !syntax::is_capitalised(word));
                    let may_move = binds || syntax::ends_in(&call.path, &["anyhow", "dbg", "vec"]);
                    let how = if may_move { How::Unknown } else { How::Look };
                    this.unsure(|this| {
                        for argument in arguments {
                            this.shown(argument, how);
                        }
                    });
                }
            },
        );
        if kind != MacroKind::Quotes {
            self.unknown_tokens(&rest);
        }
        if kind == MacroKind::Diverges {
            self.event(Event::Diverge(node));
        }
        Some(kind)
    }

    /// Walks code that may be skipped, and whose temporaries may live on.
    fn unsure(&mut self, walk: impl FnOnce(&mut Self)) {
        let end = self.label();
        self.event(Event::Branch(end));
        walk(self);
        self.event(Event::Label(end));
    }

    fn polled(&mut self, node: Node, arguments: &'a [Expr]) {
        for argument in arguments {
            // What a statement in it declares could not be named outside.
            let has_statement = has_punct(argument.to_token_stream(), ";");
            self.within(
                |around| around.repeatable_in = (!has_statement).then_some(node),
                |this| this.unsure(|this| drop(this.value(argument, Destination::Elsewhere))),
            );
        }
    }

    fn collected(&mut self, node: Node, elements: &'a [Expr]) {
        let start = self.now();
        for element in elements {
            self.value(element, Destination::Elsewhere);
        }
        let is_followed = |id: usize| !self.flow.values[id].kind.has_nothing_to_drop();
        if self.flow.uses(start..self.now()).any(|used| is_followed(used.value)) {
            self.flow.moving_macros.push(node);
        }
    }

    /// Walks an argument that a macro formats or tests.
    fn shown(&mut self, argument: &'a Expr, how: How<'a>) {
        match argument {
            Expr::Assign(named) => self.shown(&named.right, how),
            Expr::Lit(_) => {
                for word in syntax::words(argument) {
                    self.resolve(&word)
                        .into_iter()
                        .for_each(|id| self.note_use(id, Vec::new(), How::Look, None));
                }
            }
            _ => drop(self.place(argument, how)),
        }
    }

    fn unknown_tokens(&mut self, tokens: &TokenStream) {
        for word in syntax::words(tokens) {
            if let Some(value) = self.resolve(&word) {
                self.note_use(value, Vec::new(), How::Unknown, None);
            } else if let Some(callee) = self.callees.named(&word, &self.around.items) {
                if self.callees.all[callee].receiver().is_none() {
                    self.unreachable_call(word.span(), callee, Reason::InMacro);
                }
            }
        }
        any_token(tokens.clone(), &mut |token, after| {
            let TokenTree::Ident(word) = token else { return false };
            let is_called = matches!(
                after.first(),
                Some(TokenTree::Group(group)) if group.delimiter() == Delimiter::Parenthesis
            ) || is_punct(after.first(), ":") && is_punct(after.get(1), ":");
            let method = self.callees.named(word, &self.around.items);
            if let Some(callee) =
                method.filter(|&callee| is_called && self.callees.all[callee].receiver().is_some())
            {
                self.unreachable_call(word.span(), callee, Reason::InMacro);
            }
            false
        });
    }
}
