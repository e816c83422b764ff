//! The walk over a block: its items, its statements, and the `let`s that name a call's result.

use syn::{Block, Expr, Item, Local, Stmt};

use super::binding::Source;
use super::context::{self, Destination};
use super::place::borrows_unit_value;
use super::{Hazard, Walker};
use crate::common::attributes;
use crate::tailrec::plan::{Check, Declared, Reason, Typed};
use crate::tailrec::syntax::{self, Node};

use Destination::Elsewhere;

impl<'a> Walker<'a> {
    pub(super) fn block(&mut self, block: &'a Block, destination: Destination) {
        let (outer, hidden) = (self.around, self.hidden.len());
        let (alive, first_anchor) = (self.scope.alive.len(), self.usage.anchor_count());
        self.declare_items(block);
        let Some((last, last_stmt)) = syntax::last_statement(block) else {
            self.around = outer;
            return self.hidden.truncate(hidden);
        };
        let result = match last_stmt {
            Stmt::Expr(Expr::Return(exit), _) => {
                exit.expr.as_deref().zip(Some(self.around.returns))
            }
            Stmt::Expr(Expr::Break(exit), _) => {
                exit.expr.as_deref().zip(Some(self.destination_of(exit)))
            }
            Stmt::Expr(tail, None) => Some((tail, destination)),
            _ => None,
        };
        let named = match result {
            Some((result, Destination::Result(frame))) => {
                self.frames.named_first(block, last, result, frame)
            }
            _ => <_>::default(),
        };
        let (first_hazard, diverges) = (self.hazards.len(), syntax::block_diverges(block));
        let mut lasting = first_hazard;
        for (position, stmt) in block.stmts[..=last].iter().enumerate() {
            self.around.is_repeated |= self.repeated.contains(&Node::of(block));
            self.anchor(Node::of(stmt), destination, diverges);
            let own = match (named.get(&position), stmt) {
                (Some(&frame), _) => self.frames.enter(frame, self.entry()),
                (_, Stmt::Expr(_, None)) if position == last => destination,
                _ if self.ends_unit_function(&block.stmts[position + 1..=last], destination) => {
                    Destination::Result(None)
                }
                _ => Elsewhere,
            };
            match stmt {
                Stmt::Local(local) => self.marked(&local.attrs, |this| {
                    this.local(
                        local,
                        Node::of(stmt),
                        if named.contains_key(&position) { own } else { Elsewhere },
                    );
                }),
                Stmt::Expr(Expr::Assign(assign), _) if named.contains_key(&position) => {
                    self.statement_like(|this| {
                        this.marked(attributes::of_stmt(stmt), |this| {
                            this.assignment(&assign.left, &assign.right, own);
                        });
                    });
                }
                Stmt::Expr(tail, None) if position == last => {
                    // Before edition 2024 its temporaries outlive the block.
                    self.value(tail, own);
                    break;
                }
                Stmt::Expr(expr, _) => self.statement_like(|this| this.value(expr, own)),
                Stmt::Macro(call) => self.statement_macro(&call.mac),
                Stmt::Item(_) => {}
            }
            lasting = self.hazards.len();
        }
        self.hazards.drain(first_hazard..lasting);
        self.scope.leave(alive);
        self.hidden.truncate(hidden);
        self.usage.close_anchors(first_anchor);
        self.around = outer;
    }

    /// Whether a function that returns `()` does nothing more, given the statements that follow.
    fn ends_unit_function(&self, following: &[Stmt], destination: Destination) -> bool {
        let function_result = Destination::Result(None);
        self.returns_unit
            && match following {
                [] => destination == function_result,
                [Stmt::Expr(Expr::Return(exit), _)] => {
                    exit.expr.is_none() && self.around.returns == function_result
                }
                _ => false,
            }
    }

    fn declare_items(&mut self, block: &Block) {
        for stmt in &block.stmts {
            match stmt {
                Stmt::Item(Item::Fn(function)) => {
                    self.hidden.extend(self.callees.named(&function.sig.ident));
                }
                Stmt::Item(Item::Macro(definition)) => {
                    let words = syntax::words(&definition.mac.tokens);
                    self.usage.in_macros.extend(words.iter().map(syntax::name));
                }
                Stmt::Item(_) => {}
                Stmt::Macro(call) if !syntax::is_known_call(&call.mac) => {}
                _ => continue,
            }
            self.around.item_scope = Some(Node::of(block));
        }
    }

    fn local(&mut self, local: &'a Local, stmt: Node, destination: Destination) {
        let Some(init) = &local.init else { return self.bind_made(&local.pat, Declared::At(stmt)) };
        let hazards = self.hazards.len();
        let is_name = context::as_binding(&local.pat).is_some() && init.diverge.is_none();
        let source = if is_name {
            self.within(
                |around| around.in_binding = true,
                |this| this.value(&init.expr, destination),
            );
            self.describe(&init.expr)
        } else {
            self.scrutinee(&init.expr)
        };
        let lives_on = Source::outlives_statement(&local.pat, &init.expr);
        let temporaries = self.hazards.split_off(hazards);
        if let Some((_, otherwise)) = &init.diverge {
            self.branch(true, |this| this.value(otherwise, Elsewhere));
        }
        if is_name {
            self.bind_name(&local.pat, source, Declared::At(stmt));
        } else {
            self.bind(&local.pat, &source, Declared::At(stmt));
        }
        let is_direct = borrows_unit_value(&init.expr);
        if is_name && (is_direct || syntax::may_be_place_macro(&init.expr)) {
            let value = Typed::Variable(self.scope.locals.len() - 1);
            self.hazards.push(Hazard::Check(Check::NoGuardBehind { value, is_direct }));
        } else if lives_on {
            // Asking for the type of a borrow would cut its life short.
            self.hazards.extend(temporaries.into_iter().map(|hazard| match hazard {
                Hazard::Check(Check::NoGuardBehind { .. }) => {
                    Hazard::Unknown(Reason::HiddenTemporary)
                }
                other => other,
            }));
        } else {
            // What the pattern leaves of a variable stays alive. A temporary is dropped here.
            let leftovers = self.hazards.split_off(hazards).into_iter();
            self.hazards.extend(leftovers.filter(|hazard| {
                matches!(hazard, Hazard::Check(Check::NoLeftover { value: Typed::Variable(_), .. }))
            }));
        }
        self.note_hidden_extension(&init.expr);
    }
}
