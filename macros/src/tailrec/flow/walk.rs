//! The walk over expressions. Each gives back what its value visibly borrows.

use std::collections::HashMap;
use std::rc::Rc;

use proc_macro2::{Ident, Span};
use syn::{Attribute, BinOp, Expr, Lifetime, Safety};

use super::scope::Extent;
use super::{Event, Flow, FrameId, Label, Loan, Moment};
use super::{Parsed, Passage, Surroundings, ValueId};
use crate::body::syntax::{self, Node};
use crate::common::attributes;
use crate::common::diagnostics::Errors;
use crate::tailrec::group::Member;
use crate::tailrec::group::callees::Callees;
use crate::tailrec::group::items::Items;
use crate::tailrec::markers::{self, Marker};
use crate::tailrec::obstacle::Reason;

/// Where the value of an expression goes.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Destination {
    /// Into the function's result, through this frame and its parents.
    Result(Option<FrameId>),
    Elsewhere,
}

use Destination::Elsewhere;

/// What a part of the body inherits from the code around it.
#[derive(Clone)]
#[expect(clippy::struct_excessive_bools, reason = "they are separate facts")]
pub(super) struct Around {
    /// Where `return` sends its value, and the end of the closure that it leaves.
    pub returns: (Destination, Option<Label>),
    /// Values before this one are captured by a closure.
    pub first_own: ValueId,
    /// Why nothing here can be rewritten: it is in a macro call, or in a closure that stays one.
    pub seal: Option<Reason>,
    /// The macro call around it, if its temporaries can be written again before that to find their types.
    pub repeatable_in: Option<Node>,
    /// Whether not even its cells can be reused: it is in a guard or in a macro other than `vec!`, or is
    /// `async` or `const`.
    pub is_fixed: bool,
    pub is_condition: bool,
    /// How many variables were in scope when the innermost statement began.
    pub older_variables: usize,
    /// The bindings of the arm whose guard this is. It can only borrow them.
    pub guarded: std::ops::Range<ValueId>,
    pub in_unsafe: bool,
    /// Under `#[tailcall(false)]`.
    pub is_refused: bool,
    pub items: Rc<Items>,
    pub loop_depth: usize,
    pub branch_depth: usize,
}

/// A loop or labelled block.
pub(super) struct Target {
    name: Option<Ident>,
    /// Where `continue` goes, if it is a loop.
    again: Option<Label>,
    end: Label,
    pub destination: Destination,
}

pub(super) struct Walker<'a, 'g> {
    pub flow: Flow<'a>,
    pub callees: &'g Callees,
    pub errors: &'g mut Errors,
    pub returns_unit: bool,
    pub member: usize,
    pub around: Around,
    pub scope: Extent,
    pub targets: Vec<Target>,
    labels: usize,
    /// A `#[tailcall]` that no call has claimed yet.
    pub consent: Option<Span>,
    /// Where the arguments of the next macro call are held.
    pub parsed: &'a Parsed,
    /// The variables that the body's own macros name.
    pub in_macros: Vec<ValueId>,
    /// What each element of a tuple visibly borrows, for a pattern that takes it apart.
    pub operand_loans: HashMap<Node, Vec<Loan>>,
}

/// Walks `member`, which is callee number `id`. `parsed` holds what its macro calls are parsed as.
pub fn walk<'a>(
    member: &'a Member,
    id: usize,
    callees: &Callees,
    parsed: &'a Parsed,
    errors: &mut Errors,
) -> Flow<'a> {
    let function = &member.function;
    let mut walker = Walker {
        flow: Flow {
            sees_addresses: syntax::sees_addresses(function),
            has_unsafe: syntax::has_keyword(function, "unsafe"),
            ..Flow::default()
        },
        callees,
        errors,
        returns_unit: callees.all[id].returns_unit(),
        member: id,
        around: Around {
            returns: (Destination::Result(None), None),
            first_own: 0,
            seal: None,
            repeatable_in: None,
            is_fixed: false,
            is_condition: false,
            older_variables: 0,
            guarded: 0..0,
            in_unsafe: matches!(function.sig.safety, Safety::Unsafe(_)),
            is_refused: !member.may_loop,
            items: member.items.clone(),
            loop_depth: 0,
            branch_depth: 0,
        },
        scope: Extent::default(),
        targets: Vec::new(),
        labels: 0,
        consent: None,
        parsed,
        in_macros: Vec::new(),
        operand_loans: HashMap::new(),
    };
    walker.parameters(&function.sig);
    walker.scoped(|this| this.block(&function.block, Destination::Result(None)));
    walker.flow
}

impl<'a> Walker<'a, '_> {
    /// Runs `walk` with the surroundings changed.
    pub fn within<T>(
        &mut self,
        change: impl FnOnce(&mut Around),
        walk: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let outer = self.around.clone();
        change(&mut self.around);
        let result = walk(self);
        self.around = outer;
        result
    }

    pub fn event(&mut self, event: Event<'a>) {
        self.flow.events.push(event);
    }

    pub fn now(&self) -> Moment {
        self.flow.events.len()
    }

    pub fn label(&mut self) -> Label {
        self.labels += 1;
        self.labels
    }

    pub fn position(&self) -> Surroundings {
        let Around { ref items, loop_depth, branch_depth, .. } = self.around;
        Surroundings {
            first_value: self.flow.values.len(),
            items: items.clone(),
            loop_depth,
            branch_depth,
        }
    }

    /// Runs `walk`, and notes its events as those of `node`.
    pub fn measured<T>(&mut self, node: Node, walk: impl FnOnce(&mut Self) -> T) -> T {
        let start = self.now();
        let result = walk(self);
        self.flow.extents.insert(node, start..self.now());
        result
    }

    /// Runs `walk` under the marker in `attributes`, if there is one.
    pub fn marked<T>(&mut self, attributes: &[Attribute], walk: impl FnOnce(&mut Self) -> T) -> T {
        match markers::read(attributes).map_err(|error| self.errors.push(error)) {
            Ok(Some(Marker::Refusal)) => self.within(|around| around.is_refused = true, walk),
            Ok(Some(Marker::Consent(span))) if self.around.seal != Some(Reason::InMacro) => {
                self.consent = Some(span);
                let result = walk(self);
                // One that is left unclaimed is reported when the markers are stripped.
                self.consent = None;
                result
            }
            _ => walk(self),
        }
    }

    /// Walks an expression whose value is moved or copied to `destination`.
    pub fn value(&mut self, expr: &'a Expr, destination: Destination) -> Vec<Loan> {
        self.marked(attributes::of_expr(expr), |this| {
            let loans =
                match (destination, this.context_at(expr, destination), this.candidate(expr)) {
                    (Destination::Result(frame), Some(found), _) => {
                        this.context(expr, &found, frame)
                    }
                    (_, _, Some(candidate)) => {
                        this.call(expr, &candidate, destination);
                        return Vec::new();
                    }
                    _ => this.control(expr, destination),
                };
            this.note_cell(expr);
            loans
        })
    }

    pub fn optional(&mut self, expr: Option<&'a Expr>, destination: Destination) -> Vec<Loan> {
        expr.map(|expr| self.value(expr, destination)).unwrap_or_default()
    }

    /// Walks an expression that may pass on the value of one inside it.
    fn control(&mut self, expr: &'a Expr, destination: Destination) -> Vec<Loan> {
        match expr {
            Expr::Paren(inner) => return self.value(&inner.expr, destination),
            Expr::Group(inner) => return self.value(&inner.expr, destination),
            Expr::Block(inner) if inner.label.is_none() => {
                return self.block(&inner.block, destination);
            }
            Expr::Unsafe(inner) => {
                return self.within(
                    |around| around.in_unsafe = true,
                    |this| this.block(&inner.block, destination),
                );
            }
            Expr::If(branches) => return self.if_else(branches, destination),
            Expr::Match(_) => return self.match_arms(expr, destination),
            Expr::Try(tried) => return self.tried(expr, &tried.expr, destination),
            Expr::Await(awaited) => self.awaited(expr, &awaited.base, destination),
            Expr::Block(inner) => {
                self.breakable(inner.label.as_ref(), false, destination, |this, _| {
                    this.block(&inner.block, destination);
                });
            }
            Expr::Loop(repeat) => {
                self.breakable(repeat.label.as_ref(), true, destination, |this, _| {
                    this.branch(|this| this.block(&repeat.body, Elsewhere));
                });
            }
            Expr::While(repeat) => {
                self.breakable(repeat.label.as_ref(), true, Elsewhere, |this, end| {
                    this.branch(|this| {
                        this.condition(&repeat.cond, end, Node::of(&repeat.body), false);
                        this.block(&repeat.body, Elsewhere);
                    });
                });
            }
            Expr::ForLoop(repeat) => self.scoped(|this| this.for_loop(repeat)),
            Expr::Binary(binary) if matches!(binary.op, BinOp::And(_) | BinOp::Or(_)) => {
                self.scoped(|this| this.value(&binary.left, Elsewhere));
                self.maybe(|this, _| this.value(&binary.right, destination));
            }
            Expr::Return(exit) => {
                let (destination, closure_end) = self.around.returns;
                self.optional(exit.expr.as_deref(), destination);
                self.event(closure_end.map_or(Event::Exit, Event::Jump));
            }
            Expr::Break(exit) => {
                let target = self.target(exit.label.as_ref()).map(|own| (own.destination, own.end));
                self.optional(exit.expr.as_deref(), target.map_or(Elsewhere, |own| own.0));
                self.event(target.map_or(Event::Exit, |own| Event::Jump(own.1)));
            }
            Expr::Continue(exit) => {
                let again = self.target(exit.label.as_ref()).and_then(|own| own.again);
                self.event(again.map_or(Event::Exit, Event::Jump));
            }
            _ => return self.operation(expr),
        }
        Vec::new()
    }

    fn tried(&mut self, expr: &Expr, operand: &'a Expr, mut destination: Destination) -> Vec<Loan> {
        if let Destination::Result(parent) = destination {
            let frame = self.flow.frames.add(parent, Node::of(expr), Passage::Try);
            destination = self.enter(frame);
        }
        self.value(operand, destination)
    }

    /// Walks one of several alternatives.
    pub fn branch<T>(&mut self, walk: impl FnOnce(&mut Self) -> T) -> T {
        self.within(|around| around.branch_depth += 1, |this| this.scoped(walk))
    }

    /// Walks code that may be skipped. `walk` is given the label at its end.
    pub fn maybe<T>(&mut self, walk: impl FnOnce(&mut Self, Label) -> T) {
        let end = self.label();
        self.event(Event::Branch(end));
        self.branch(|this| walk(this, end));
        self.event(Event::Label(end));
    }

    pub fn target(&self, label: Option<&Lifetime>) -> Option<&Target> {
        self.targets.iter().rfind(|target| match label {
            Some(label) => target.name.as_ref() == Some(&label.ident),
            None => target.again.is_some(),
        })
    }

    /// Walks a loop or a labelled block. `walk` is given the label at its end.
    pub fn breakable(
        &mut self,
        label: Option<&syn::Label>,
        is_loop: bool,
        destination: Destination,
        walk: impl FnOnce(&mut Self, Label),
    ) {
        let (start, end, again) = (self.now(), self.label(), self.label());
        let name = label.map(|label| label.name.ident.clone());
        self.targets.push(Target { name, again: is_loop.then_some(again), end, destination });
        if is_loop {
            self.event(Event::Repeat(start));
        }
        self.within(|around| around.loop_depth += 1, |this| walk(this, end));
        if is_loop {
            self.flow.events.extend([Event::Label(again), Event::Exit]);
            self.flow.events[start] = Event::Repeat(self.now());
        }
        self.event(Event::Label(end));
        self.targets.pop();
    }
}
