//! The walk over a block: its items, its statements, and the `let`s that name a call's result.

use syn::{Block, Expr, Item, Local, Pat, Stmt};

use super::matching::Source;
use super::walk::{Destination, Walker};
use super::{Declared, Event, How, Loan, Origin, Rewriting};
use crate::body::extending::{borrows_unit_value, extends_temporary, hides_temporary};
use crate::body::pattern;
use crate::body::std_macros::{self, MacroKind};
use crate::body::syntax::{self, Node, bare};
use crate::common::attributes;
use crate::tailrec::obstacle::Reason;

use Destination::Elsewhere;

impl<'a> Walker<'a, '_> {
    pub fn block(&mut self, block: &'a Block, destination: Destination) -> Vec<Loan> {
        let Some((last, last_stmt)) = syntax::last_statement(block) else { return Vec::new() };
        let (items, variables) = (self.around.items.inside(block), self.scope.variables.len());
        let result = match last_stmt {
            Stmt::Expr(Expr::Return(exit), _) => {
                exit.expr.as_deref().zip(Some(self.around.returns.0))
            }
            Stmt::Expr(Expr::Break(exit), _) => exit
                .expr
                .as_deref()
                .zip(self.target(exit.label.as_ref()).map(|own| own.destination)),
            Stmt::Expr(tail, None) => Some((tail, destination)),
            _ => None,
        };
        if let Stmt::Expr(tail, None) = last_stmt {
            self.flow.tails.insert(Node::of(bare(tail)), block.brace_token.span.join());
        }
        let named = match result {
            Some((result, Destination::Result(frame))) => {
                self.flow.frames.named_first(block, last, result, frame)
            }
            _ => <_>::default(),
        };
        let outer_items = std::mem::replace(&mut self.around.items, items);
        let mut loans = Vec::new();
        for (position, stmt) in block.stmts[..=last].iter().enumerate() {
            self.event(Event::Start(Node::of(stmt)));
            loans = self.measured(Node::of(stmt), |this| match (stmt, named.get(&position)) {
                // Before edition 2024 its temporaries outlive the block.
                (Stmt::Expr(tail, None), _) if position == last => this.value(tail, destination),
                (_, Some(&frame)) => {
                    let destination = this.enter(frame);
                    this.statement(stmt, destination, true)
                }
                _ if this.ends_unit_function(&block.stmts[position + 1..=last], destination) => {
                    this.statement(stmt, Destination::Result(None), false)
                }
                _ => this.statement(stmt, Elsewhere, false),
            });
        }
        self.around.items = outer_items;
        self.end_variables(variables);
        loans
    }

    /// `is_named` if the value that it names or assigns goes to `destination`, and not its own.
    fn statement(&mut self, stmt: &'a Stmt, destination: Destination, is_named: bool) -> Vec<Loan> {
        match stmt {
            Stmt::Local(local) => self.marked(&local.attrs, |this| {
                this.local(local, Node::of(stmt), if is_named { destination } else { Elsewhere });
            }),
            Stmt::Expr(Expr::Assign(assign), _) if is_named => self.scoped(|this| {
                this.marked(attributes::of_stmt(stmt), |this| {
                    this.assignment(&assign.left, &assign.right, destination);
                });
            }),
            Stmt::Expr(expr, _) => drop(self.scoped(|this| this.value(expr, destination))),
            Stmt::Macro(call) => {
                self.marked(&call.attrs, |this| this.statement_macro(stmt, &call.mac));
            }
            Stmt::Item(Item::Macro(definition)) => {
                let words = syntax::words(&definition.mac.tokens);
                let named: Vec<_> = words.iter().filter_map(|word| self.resolve(word)).collect();
                self.in_macros.extend(named);
            }
            Stmt::Item(_) => {}
        }
        Vec::new()
    }

    /// Whether a function that returns `()` does nothing more, given the statements that follow.
    fn ends_unit_function(&self, following: &[Stmt], destination: Destination) -> bool {
        let function_result = Destination::Result(None);
        self.returns_unit
            && match following {
                [] => destination == function_result,
                [Stmt::Expr(Expr::Return(exit), _)] => {
                    exit.expr.is_none() && self.around.returns.0 == function_result
                }
                _ => false,
            }
    }

    fn local(&mut self, local: &'a Local, stmt: Node, destination: Destination) {
        let Some(init) = &local.init else {
            let first = self.flow.values.len();
            match syntax::as_binding(&local.pat) {
                Some(_) => self.bind_name(&local.pat, &Source::default(), Declared::At(stmt)),
                None => drop(self.bind_unknown(&local.pat)),
            }
            for value in first..self.flow.values.len() {
                // It holds nothing yet, so it cannot be declared again.
                if let Origin::Variable(variable) = &mut self.flow.values[value].origin {
                    variable.declared = None;
                }
                self.note_use(value, Vec::new(), How::Move, None);
            }
            return;
        };
        let (start, temporaries) = (self.now(), self.scope.temporaries.len());
        let is_name = syntax::as_binding(&local.pat).is_some() && init.diverge.is_none();
        if is_name {
            let (kind, is_input) = (self.kind_of(&init.expr), self.is_input(&init.expr));
            let loans = self.value(&init.expr, destination);
            let mut source = Source::of(kind, is_input, loans, start..self.now());
            if matches!(syntax::bare(&init.expr), Expr::MethodCall(call) if call.method == "cmp") {
                self.note_ordering(&mut source);
            }
            self.bind_name(&local.pat, &source, Declared::At(stmt));
        } else {
            let source = self.scrutinee(&init.expr, pattern::has_ref(&local.pat));
            if let Some((_, otherwise)) = &init.diverge {
                // The temporaries are dropped before it.
                let waiting = self.scope.temporaries.split_off(temporaries);
                self.maybe(|this, _| {
                    this.flow.events.extend(waiting.iter().map(|&id| Event::End(id)));
                    this.unmatched(&local.pat, &source);
                    this.value(otherwise, Elsewhere);
                    this.event(Event::NoWay);
                    this.flow.events.extend(waiting.iter().map(|&id| Event::Begin(id)));
                });
                self.scope.temporaries.extend(waiting);
            }
            let bindings = self.bind(&local.pat, &source, Some(Declared::At(stmt)));
            self.matched(
                &local.pat,
                &source,
                bindings,
                Some(Rewriting { declared: Declared::At(stmt), naming: None }),
            );
        }
        self.end_initialiser(local, &init.expr, temporaries, is_name);
    }

    /// Ends the temporaries of a `let` after the first `count`, unless it keeps them for the block.
    fn end_initialiser(&mut self, local: &Local, init: &Expr, count: usize, is_name: bool) {
        let is_unit = borrows_unit_value(init);
        let macro_call = if let Expr::Macro(call) = bare(init) { Some(&call.mac) } else { None };
        // A pattern may declare variables that the walk takes for something else.
        let may_bind = |part: &Pat| match part {
            Pat::Ident(name) => pattern::is_unit(name) && name.ident != "None",
            _ => matches!(part, Pat::Macro(_)),
        };
        let is_hidden =
            hides_temporary(init) || !is_name && pattern::contains(&local.pat, &may_bind);
        let may_borrow = |call| matches!(std_macros::kind_of(call), None | Some(MacroKind::Polls));
        let reference = self.flow.values.len().saturating_sub(1);
        if is_hidden {
            self.lasting(Origin::Unseen(Reason::HiddenTemporary));
        } else if is_name && (is_unit || macro_call.is_some_and(may_borrow)) {
            self.lasting(Origin::Behind { reference, is_unit });
        } else if extends_temporary(init) || pattern::has_ref(&local.pat) {
            for id in self.scope.temporaries.split_off(count) {
                // Asking for the type of a borrow would cut its life short.
                let origin = &mut self.flow.values[id].origin;
                let is_whole =
                    matches!(origin, Origin::Temporary(own) if *own == Node::of(bare(init)));
                if matches!(origin, Origin::Behind { .. }) || is_whole && extends_temporary(init) {
                    *origin = Origin::Unseen(Reason::HiddenTemporary);
                }
                self.scope.variables.push(id);
            }
        }
        self.end_temporaries(count, |_| true);
    }
}
