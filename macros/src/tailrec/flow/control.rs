//! The walk over the expressions that choose by a pattern or a condition.

use syn::{BinOp, Expr, ExprForLoop, ExprIf, Pat};

use super::matching::Source;
use super::walk::{Destination, Walker};
use super::{Declared, Event, Guess, Label, Loan, Origin, Rewriting};
use crate::body::pattern;
use crate::body::syntax::{self, Node, bare};

impl<'a> Walker<'a, '_> {
    pub fn for_loop(&mut self, repeat: &'a ExprForLoop) {
        let (node, start) = (Node::of(&*repeat.expr), self.now());
        let loans = self.value(&repeat.expr, Destination::Elsewhere);
        let mut source = Source::of(Guess::Unknown, false, loans.clone(), start..self.now());
        let iterator = self.temporary(Origin::Iterator(node), Guess::Unknown, Vec::new());
        self.describe(iterator, &source, loans);
        self.breakable(repeat.label.as_ref(), true, Destination::Elsewhere, |this, end| {
            this.event(Event::Branch(end));
            this.branch(|this| {
                let item = this.temporary(Origin::Item(node), Guess::Unknown, Vec::new());
                source.owner = Some((item, Vec::new()));
                let bindings =
                    this.bind(&repeat.pat, &source, Some(Declared::At(Node::of(&repeat.body))));
                this.matched(&repeat.pat, &source, bindings, None);
                this.block(&repeat.body, Destination::Elsewhere);
            });
        });
    }

    pub fn if_else(&mut self, expr: &'a ExprIf, destination: Destination) -> Vec<Loan> {
        let (otherwise, end) = (self.label(), self.label());
        let (variables, temporaries) = (self.scope.variables.len(), self.scope.temporaries.len());
        let tested = self.condition(&expr.cond, otherwise, Node::of(&expr.then_branch), true);
        let mut loans = self.branch(|this| this.block(&expr.then_branch, destination));
        self.end_variables(variables);
        // A chain of `let`s exists only in edition 2024. Before that, the temporaries of `if let`
        // live to the end of the statement.
        self.end_temporaries(temporaries, |_| tested.is_none());
        self.flow.events.extend([Event::Jump(end), Event::Label(otherwise)]);
        if let Some((pattern, source)) = tested {
            self.unmatched(pattern, &source);
        }
        let other = expr.else_branch.as_ref().map(|(_, other)| &**other);
        loans.extend(self.branch(|this| this.optional(other, destination)));
        self.event(Event::Label(end));
        loans
    }

    /// Walks a condition, which goes to `otherwise` if it is false, and declares its variables for
    /// `body`. Gives what it matches, if it is a single `let`.
    pub fn condition(
        &mut self,
        condition: &'a Expr,
        otherwise: Label,
        body: Node,
        can_rewrite: bool,
    ) -> Option<(&'a Pat, Source)> {
        match bare(condition) {
            Expr::Let(binding) => {
                let source = self.scrutinee(&binding.expr, pattern::has_ref(&binding.pat));
                self.event(Event::Branch(otherwise));
                let bindings = self.bind(&binding.pat, &source, Some(Declared::At(body)));
                let rewriting =
                    can_rewrite.then_some(Rewriting { declared: Declared::At(body), naming: None });
                self.matched(&binding.pat, &source, bindings, rewriting);
                return Some((&binding.pat, source));
            }
            Expr::Binary(chain) if has_let(condition) => {
                self.condition(&chain.left, otherwise, body, false);
                self.condition(&chain.right, otherwise, body, false);
            }
            _ => {
                self.within(
                    |around| around.is_condition = true,
                    |this| this.scoped(|this| this.value(condition, Destination::Elsewhere)),
                );
                self.event(Event::Branch(otherwise));
            }
        }
        None
    }

    pub fn match_arms(&mut self, expr: &'a Expr, destination: Destination) -> Vec<Loan> {
        let Expr::Match(written) = expr else { return Vec::new() };
        let has_ref = written.arms.iter().any(|arm| pattern::has_ref(&arm.pat));
        let (mut source, end, mut loans) =
            (self.scrutinee(&written.expr, has_ref), self.label(), Vec::new());
        if written.arms.iter().any(|arm| is_less_or_greater(&arm.pat)) {
            self.note_ordering(&mut source);
        }
        // A named scrutinee is dropped at the end of the `match`, and a temporary after the variables
        // of its statement, or before them, by the edition.
        let younger = &self.scope.variables[self.around.older_variables..];
        let can_name = destination == Destination::Result(None)
            && younger.iter().all(|&id| self.flow.values[id].kind.has_nothing_to_drop())
            && !has_ref;
        for arm in &written.arms {
            let (next, body) = (self.label(), Node::of(&*arm.body));
            self.event(Event::Branch(next));
            loans.extend(self.branch(|this| {
                let bindings = this.bind(&arm.pat, &source, Some(Declared::At(body)));
                let mut rewriting = Some(Rewriting {
                    declared: Declared::At(body),
                    naming: can_name.then_some(Node::of(expr)),
                });
                if let Pat::Guard(guarded) = &arm.pat {
                    // A guard may run more than once.
                    this.within(
                        |around| (around.guarded, around.is_fixed) = (bindings.clone(), true),
                        |this| this.condition(&guarded.guard, next, body, false),
                    );
                    // A rewritten guard is inside another `match`, which would end its variables.
                    rewriting = rewriting.filter(|_| !has_let(&guarded.guard));
                }
                this.matched(&arm.pat, &source, bindings, rewriting);
                this.event(Event::Start(body));
                this.scoped(|this| {
                    this.marked(&arm.attrs, |this| this.value(&arm.body, destination))
                })
            }));
            self.flow.events.extend([Event::Jump(end), Event::Label(next)]);
            self.unmatched(&arm.pat, &source);
        }
        self.flow.events.extend([Event::NoWay, Event::Label(end)]);
        loans
    }
}

fn has_let(condition: &Expr) -> bool {
    match bare(condition) {
        Expr::Binary(chain) => {
            matches!(chain.op, BinOp::And(_)) && (has_let(&chain.right) || has_let(&chain.left))
        }
        other => matches!(other, Expr::Let(_)),
    }
}

fn is_less_or_greater(pattern: &Pat) -> bool {
    match syntax::bare_pattern(pattern) {
        Pat::Path(own) => syntax::ends_in(&own.path, &["Less", "Greater"]),
        Pat::Ident(own) => own.ident == "Less" || own.ident == "Greater",
        _ => false,
    }
}
