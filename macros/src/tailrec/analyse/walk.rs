//! The walk over expressions.

use std::collections::HashSet;

use syn::{Attribute, BinOp, Error, Expr, ExprBreak, ExprClosure, ExprIf, ExprMatch, Label, Pat};

use super::context::{self, Context, Destination, Entry, FrameId};
use super::place::Use;
use super::scope::Kind;
use super::{BreakTarget, Hazard, Surroundings, Walker};
use crate::common::attributes;
use crate::tailrec::markers::{self, Marker};
use crate::tailrec::plan::{Call, Captures, Declared, Reason};
use crate::tailrec::syntax::{self, Node, bare};

use Destination::Elsewhere;

impl<'a> Walker<'a> {
    /// Walks an expression whose value is moved or copied to `destination`.
    pub(super) fn value(&mut self, expr: &'a Expr, destination: Destination) {
        let is_repeated = self.repeated.contains(&Node::of(expr));
        self.within(
            |around| around.is_repeated |= is_repeated,
            |this| this.marked(attributes::of_expr(expr), |this| this.unmarked(expr, destination)),
        );
    }

    /// Runs `walk` under the marker in `attributes`, if there is one.
    pub(super) fn marked(&mut self, attributes: &[Attribute], walk: impl FnOnce(&mut Self)) {
        match markers::read(attributes) {
            Ok(None) => walk(self),
            Ok(Some(Marker::Refusal)) => self.within(|around| around.is_refused = true, walk),
            Ok(Some(Marker::Consent(span))) => {
                self.consent = Some(span);
                walk(self);
                // One that is left unclaimed is reported when the markers are stripped.
                self.consent = None;
            }
            Err(error) => self.errors.push(error),
        }
    }

    fn unmarked(&mut self, expr: &'a Expr, destination: Destination) {
        if let Destination::Result(frame) = destination {
            let context = context::recognise(expr);
            if let Some(context) = context.filter(|context| self.can_enter(context, frame)) {
                return self.context(expr, &context, frame);
            }
        }
        if let Some(candidate) = self.candidate(expr) {
            return self.recursive_call(expr, &candidate, destination);
        }
        match expr {
            Expr::Paren(inner) => self.value(&inner.expr, destination),
            Expr::Group(inner) => self.value(&inner.expr, destination),
            Expr::Block(inner) => match &inner.label {
                None => self.block(&inner.block, destination),
                label => self.breakable(label.as_ref(), false, destination, |this| {
                    this.block(&inner.block, destination);
                }),
            },
            Expr::Unsafe(inner) => self.within(
                |around| around.in_unsafe = true,
                |this| this.block(&inner.block, destination),
            ),
            Expr::If(branches) => self.if_else(branches, destination),
            Expr::Match(arms) => self.match_arms(arms, destination),
            Expr::Binary(binary) if matches!(binary.op, BinOp::And(_) | BinOp::Or(_)) => {
                self.statement_like(|this| this.value(&binary.left, Elsewhere));
                self.maybe(|this| this.value(&binary.right, destination));
            }
            Expr::Return(exit) => self.optional(exit.expr.as_deref(), self.around.returns),
            Expr::Break(exit) => self.optional(exit.expr.as_deref(), self.destination_of(exit)),
            Expr::Loop(repeat) => {
                self.breakable(repeat.label.as_ref(), true, destination, |this| {
                    this.block(&repeat.body, Elsewhere);
                });
            }
            Expr::While(repeat) => self.breakable(repeat.label.as_ref(), true, Elsewhere, |this| {
                this.condition(&repeat.cond, Node::of(&repeat.body));
                this.block(&repeat.body, Elsewhere);
            }),
            Expr::ForLoop(repeat) => self.statement_like(|this| {
                let source = this.iterated(&repeat.expr);
                this.breakable(repeat.label.as_ref(), true, Elsewhere, |this| {
                    this.bind(&repeat.pat, &source, Declared::At(Node::of(&repeat.body)));
                    this.block(&repeat.body, Elsewhere);
                });
            }),
            Expr::Closure(closure) => self.closure(|this| {
                for pattern in &closure.inputs {
                    this.bind_made(pattern, Declared::At(Node::of(&*closure.body)));
                }
                this.value(&closure.body, Elsewhere);
            }),
            Expr::Async(inner) => self.closure(|this| this.block(&inner.block, Elsewhere)),
            Expr::Const(inner) => self.closure(|this| this.block(&inner.block, Elsewhere)),
            Expr::TryBlock(inner) => self.closure(|this| this.block(&inner.block, Elsewhere)),
            Expr::Assign(assign) => self.assignment(&assign.left, &assign.right, Elsewhere),
            Expr::Macro(call) => self.expression_macro(&call.mac),
            Expr::Lit(_) | Expr::Continue(_) | Expr::Infer(_) => {}
            _ => self.operation(expr),
        }
    }

    pub(super) fn destination_of(&self, exit: &ExprBreak) -> Destination {
        let target = self.break_targets.iter().rfind(|target| match &exit.label {
            Some(label) => target.label.as_ref() == Some(&label.ident),
            None => target.is_loop,
        });
        target.map_or(Elsewhere, |target| target.destination)
    }

    /// Walks an expression that evaluates all its operands in order.
    fn operation(&mut self, expr: &'a Expr) {
        let waiting = self.waiting.len();
        match expr {
            Expr::Path(_) | Expr::Field(_) | Expr::Index(_) => self.place(expr, Use::Move),
            Expr::Unary(unary) => match unary.op {
                syn::UnOp::Deref(_) => self.place(expr, Use::Move),
                _ => self.value(&unary.expr, Elsewhere),
            },
            Expr::Reference(reference) => {
                self.place(&reference.expr, Use::Borrow);
                self.note_unit_value(expr);
            }
            Expr::RawAddr(address) => self.place(&address.expr, Use::Opaque),
            Expr::Call(call) => {
                self.place(&call.func, Use::Called);
                let may_store = !call.args.iter().all(is_shared_borrow);
                self.within(
                    |around| around.may_be_stored |= may_store,
                    |this| this.operands(expr, &call.args),
                );
                self.note_pointer_call(expr);
            }
            Expr::MethodCall(call) => {
                self.within(
                    |around| around.may_be_stored |= !call.args.is_empty(),
                    |this| {
                        this.place(&call.receiver, Use::Receiver(syntax::name(&call.method)));
                        this.waiting.push(Node::of(expr));
                        this.operands(expr, &call.args);
                    },
                );
                self.note_pointer_call(expr);
            }
            Expr::Binary(binary) => match binary.op {
                BinOp::Eq(_)
                | BinOp::Ne(_)
                | BinOp::Lt(_)
                | BinOp::Le(_)
                | BinOp::Gt(_)
                | BinOp::Ge(_) => {
                    self.place(&binary.left, Use::Borrow);
                    self.place(&binary.right, Use::Borrow);
                }
                _ if is_compound_assignment(binary.op) => {
                    self.operands(expr, [&*binary.right]);
                    self.place(&binary.left, Use::Borrow);
                }
                _ => self.operands(expr, [&*binary.left, &*binary.right]),
            },
            Expr::Tuple(tuple) => self.operands(expr, &tuple.elems),
            Expr::Array(array) => self.operands(expr, &array.elems),
            Expr::Struct(literal) => {
                self.operands(expr, literal.fields.iter().map(|field| &field.expr));
                self.base(literal.rest.as_deref());
            }
            Expr::Range(range) => {
                self.operands(expr, range.start.iter().chain(&range.end).map(|e| &**e));
            }
            Expr::Repeat(repeat) => self.value(&repeat.expr, Elsewhere),
            Expr::Cast(cast) => self.value(&cast.expr, Elsewhere),
            Expr::Try(tried) => self.value(&tried.expr, Elsewhere),
            Expr::Await(awaited) => self.value(&awaited.base, Elsewhere),
            _ => self.unknown_syntax(expr),
        }
        self.waiting.truncate(waiting);
    }

    pub(super) fn operands(&mut self, parent: &Expr, operands: impl IntoIterator<Item = &'a Expr>) {
        for operand in operands {
            self.operand(parent, operand, Elsewhere);
        }
    }

    fn operand(&mut self, parent: &Expr, operand: &'a Expr, destination: Destination) {
        self.value(operand, destination);
        if !syntax::is_literal(operand) {
            self.waiting.push(Node::of(parent));
        }
    }

    fn optional(&mut self, expr: Option<&'a Expr>, destination: Destination) {
        if let Some(expr) = expr {
            self.value(expr, destination);
        }
    }

    fn base(&mut self, base: Option<&'a Expr>) {
        if let Some(base) = base {
            let is_repeated = self.repeated.contains(&Node::of(base));
            self.within(
                |around| around.is_repeated |= is_repeated,
                |this| this.place(base, Use::Opaque),
            );
        }
    }

    pub(super) fn entry(&self) -> Entry {
        let Surroundings { item_scope, loop_depth, branch_depth, .. } = self.around;
        Entry { first_variable: self.scope.locals.len(), item_scope, loop_depth, branch_depth }
    }

    /// Whether a closure's body means the same when it is written in place.
    fn can_enter(&self, context: &Context, frame: Option<FrameId>) -> bool {
        let Context::Closure { closure, is_map, .. } = context else { return true };
        let returns_for_function = !is_map && frame.is_none();
        !self.around.is_refused
            && !self.around.is_repeated
            && (closure.capture.is_none()
                || frame.is_none_or(|f| !self.frames.get(f).0.has_later_code))
            && (returns_for_function || !syntax::may_return(&closure.body))
    }

    fn context(&mut self, expr: &'a Expr, context: &Context<'a>, parent: Option<FrameId>) {
        let node = Node::of(expr);
        let id = self.frames.add_context(context.clone());
        match *context {
            Context::Closure { option, closure, is_map } => {
                let frame = self.frames.add(parent, id, node, 0);
                return self.option_closure(option, closure, is_map, frame);
            }
            Context::Arena { arena, .. } => self.place(arena, Use::Opaque),
            _ => {}
        }
        let (waiting, first_call) = (self.waiting.len(), self.calls.len());
        let mut calls_by_operand = Vec::new();
        for (position, operand) in context.operands().into_iter().enumerate() {
            let frame = self.frames.add(parent, id, node, position);
            let (destination, first_call) =
                (self.frames.enter(frame, self.entry()), self.calls.len());
            self.operand(expr, operand, destination);
            calls_by_operand.push((frame, first_call..self.calls.len()));
        }
        if let Context::Constructor { base, .. } = *context {
            self.base(base);
            // If statements follow, no call could loop by just being chosen.
            if !self.frames.has_later_statement(parent)
                || self.calls[first_call..].iter().any(Call::has_consent)
            {
                self.check_one_operand_loops(calls_by_operand);
            }
        }
        self.waiting.truncate(waiting);
        self.note_pointer_call(expr);
    }

    fn check_one_operand_loops(&mut self, operands: Vec<(FrameId, std::ops::Range<usize>)>) {
        let mut rivals = Vec::new();
        for (frame, mut calls) in operands {
            rivals.extend(calls.find(|&call| {
                let could_loop =
                    self.calls[call].outcome.as_ref().err().is_none_or(|r| r.yields_to_consent());
                // With no pointer around it, a method call is more likely one on a field's type.
                let is_plausible =
                    self.calls[call].is_certain || self.frames.has_pointer(self.call_frames[call]);
                could_loop
                    && is_plausible
                    && self.frames.ancestry(self.call_frames[call]).any(|above| above == frame)
            }));
        }
        if rivals.len() < 2 {
            return;
        }
        let is_chosen = rivals.iter().any(|&call| self.calls[call].has_consent());
        for call in rivals {
            let call = &mut self.calls[call];
            if !is_chosen {
                self.errors.push(Error::new(
                    call.span,
                    "more than one argument of this constructor recurses, and only one call can \
                     join the loop; put `#[tailcall]` before the one that goes deeper",
                ));
            }
            if !call.has_consent() {
                call.outcome = Err(Reason::OtherCallChosen);
            }
        }
    }

    fn option_closure(
        &mut self,
        option: &'a Expr,
        closure: &'a ExprClosure,
        is_map: bool,
        frame: FrameId,
    ) {
        let method = if is_map { "map" } else { "and_then" };
        self.within(
            |around| around.in_binding = true,
            |this| this.place(option, Use::Receiver(method.to_owned())),
        );
        let source = self.item_of(option, frame);
        let (destination, first) =
            (self.frames.enter(frame, self.entry()), self.scope.locals.len());
        let returns = if is_map { Elsewhere } else { destination };
        let first_part = self.partly_captured.len();
        let (first_use, first_anchor) = (self.captured.len(), self.usage.next_anchor());
        self.within(
            |around| (around.first_uncaptured, around.returns) = (first, returns),
            |this| {
                this.maybe(|this| {
                    this.bind(&closure.inputs[0], &source, Declared::At(Node::of(&*closure.body)));
                    this.anchored(&closure.body, destination);
                });
            },
        );
        self.usage.end_closure(frame, first_anchor);
        // What moves into the closure is dropped at its end.
        let mut seen = HashSet::new();
        let moved = self.captured[first_use..].iter().filter(|&&(id, is_moved)| {
            let local = &self.scope.locals[id];
            let may_be_copied =
                !self.frames.get(frame).0.has_later_code && !local.variable.is_mutable;
            id < first
                && (closure.capture.is_some() || is_moved && may_be_copied)
                && matches!(local.kind, Kind::Owned | Kind::Unknown)
                && local.variable.ident != "self"
                && seen.insert(id)
        });
        let moved = moved.map(|(id, _)| *id).collect();
        // A part that every path moves on leaves nothing for the closure to drop.
        let unclear = self.partly_captured[first_part..].iter().filter(|&&(id, branch_depth)| {
            id < first
                && branch_depth > self.around.branch_depth + 1
                && matches!(self.scope.locals[id].kind, Kind::Owned | Kind::Unknown)
                && seen.insert(id)
        });
        self.captures
            .insert(frame, Captures { moved, unclear: unclear.map(|(id, _)| *id).collect() });
    }

    fn closure(&mut self, walk: impl FnOnce(&mut Self)) {
        let (first, targets) = (self.scope.locals.len(), std::mem::take(&mut self.break_targets));
        self.within(
            |around| {
                (around.first_uncaptured, around.returns, around.in_closure) =
                    (first, Elsewhere, true);
            },
            |this| this.maybe(walk),
        );
        self.break_targets = targets;
    }

    /// Runs `walk` as code at whose end its temporaries and variables are dropped.
    pub(super) fn statement_like(&mut self, walk: impl FnOnce(&mut Self)) {
        let (hazards, alive) = (self.hazards.len(), self.scope.alive.len());
        walk(self);
        self.hazards.truncate(hazards);
        self.scope.leave(alive);
    }

    /// Walks one of several alternatives. Gives what it changed, unless it `diverges`.
    pub(super) fn branch(
        &mut self,
        diverges: bool,
        walk: impl FnOnce(&mut Self),
    ) -> Option<super::scope::Changes> {
        let start = self.scope.start_branch();
        self.within(|around| around.branch_depth += 1, |this| this.statement_like(walk));
        Some(self.scope.end_branch(start)).filter(|_| !diverges)
    }

    /// Walks code that may be skipped.
    fn maybe(&mut self, walk: impl FnOnce(&mut Self)) {
        let changes = self.branch(false, walk);
        self.scope.join(changes.into_iter().chain([<_>::default()]).collect());
    }

    fn breakable(
        &mut self,
        label: Option<&Label>,
        is_loop: bool,
        destination: Destination,
        walk: impl FnOnce(&mut Self),
    ) {
        let label = label.map(|label| label.name.ident.clone());
        self.break_targets.push(BreakTarget { label, is_loop, destination });
        self.scope.revive_mutable();
        self.within(|around| around.loop_depth += 1, |this| this.maybe(walk));
        self.break_targets.pop();
    }

    fn if_else(&mut self, expr: &'a ExprIf, destination: Destination) {
        let (hazards, alive) = (self.hazards.len(), self.scope.alive.len());
        let start = self.scope.start_branch();
        let unmatched = self.condition(&expr.cond, Node::of(&expr.then_branch));
        let diverges = syntax::block_diverges(&expr.then_branch);
        let then = self.branch(diverges, |this| this.block(&expr.then_branch, destination));
        self.scope.leave(alive);
        if !matches!(bare(&expr.cond), Expr::Let(_)) && has_let(&expr.cond) {
            // The later links of a chain may have been skipped.
            let changes = self.scope.end_branch(start);
            self.scope.join(vec![changes, <_>::default()]);
        }
        // Before edition 2024, the temporaries of `if let` are still alive in the `else`.
        self.hazards.truncate(hazards);
        let other = expr.else_branch.as_ref().map(|(_, other)| &**other);
        let other = self.branch(other.is_some_and(syntax::diverges), |this| {
            this.hazards.extend(unmatched);
            this.optional(other, destination);
        });
        self.scope.join(then.into_iter().chain(other).collect());
    }

    /// Walks a condition and declares its variables. Gives what is alive if it is false.
    fn condition(&mut self, condition: &'a Expr, body: Node) -> Vec<Hazard> {
        match bare(condition) {
            Expr::Let(binding) => {
                let hazards = self.hazards.len();
                let source = self.scrutinee(&binding.expr);
                let mut unmatched = self.hazards[hazards..].to_vec();
                unmatched.extend(source.unmatched(&binding.pat).into_iter().map(Hazard::Check));
                self.bind(&binding.pat, &source, Declared::At(body));
                unmatched
            }
            Expr::Binary(chain) if matches!(chain.op, BinOp::And(_)) && has_let(condition) => {
                // A chain of `let`s exists only in edition 2024, which drops it before the `else`.
                self.condition(&chain.left, body);
                self.condition(&chain.right, body);
                Vec::new()
            }
            _ => {
                self.statement_like(|this| this.value(condition, Elsewhere));
                Vec::new()
            }
        }
    }

    fn match_arms(&mut self, expr: &'a ExprMatch, destination: Destination) {
        let source = self.scrutinee(&expr.expr);
        let mut endings = Vec::new();
        for arm in &expr.arms {
            endings.extend(self.branch(syntax::diverges(&arm.body), |this| {
                let body = Node::of(&*arm.body);
                this.bind(&arm.pat, &source, Declared::At(body));
                if let Pat::Guard(guarded) = &arm.pat {
                    this.condition(&guarded.guard, body);
                }
                this.marked(&arm.attrs, |this| this.anchored(&arm.body, destination));
            }));
        }
        self.scope.join(endings);
        // What the patterns left of the scrutinee is alive to the end of the statement.
        self.hazards.extend(source.whole().into_iter().map(Hazard::Check));
    }

    /// Walks the body of an arm or closure, before which spare cells can be declared.
    fn anchored(&mut self, body: &'a Expr, destination: Destination) {
        let (outer, first) = (self.around.anchor, self.usage.anchor_count());
        self.anchor(Node::of(body), destination, syntax::diverges(body));
        self.value(body, destination);
        self.usage.close_anchors(first);
        self.around.anchor = outer;
    }

    pub(super) fn anchor(&mut self, node: Node, destination: Destination, diverges: bool) {
        let is_last_code = match destination {
            _ if self.around.in_closure || self.around.is_repeated => return,
            Destination::Result(frame) => {
                frame.is_none_or(|f| !self.frames.get(f).0.has_later_code)
            }
            Elsewhere if diverges => true,
            Elsewhere => return,
        };
        let anchor =
            self.usage.add_anchor(node, &self.around, self.scope.locals.len(), is_last_code);
        self.around.anchor = Some(anchor);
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

fn is_compound_assignment(operator: BinOp) -> bool {
    quote::ToTokens::to_token_stream(&operator).to_string().ends_with('=')
}

fn is_shared_borrow(expr: &Expr) -> bool {
    matches!(bare(expr), Expr::Reference(reference) if reference.mutability.is_none())
}
