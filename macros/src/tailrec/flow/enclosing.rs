//! The walk into contexts, and into closures.

use std::mem;
use std::rc::Rc;

use syn::{Expr, ExprClosure};

use super::Passage;
use super::{Event, FrameId, How, Loan};
use crate::body::syntax::{Node, bare};
use crate::tailrec::context::{self, Nature, Recognised, option};
use crate::tailrec::obstacle::Reason;

use super::walk::{Around, Destination, Walker};
use Destination::Elsewhere;

impl<'a> Walker<'a, '_> {
    pub fn enter(&mut self, frame: FrameId) -> Destination {
        self.flow.frames.enter(frame, self.position());
        Destination::Result(Some(frame))
    }

    /// The context that `expr` is, if a call in it could loop.
    pub fn context_at(&self, expr: &'a Expr, destination: Destination) -> Option<Recognised<'a>> {
        let Destination::Result(frame) = destination else { return None };
        let found = context::recognise(expr)?;
        let Nature::Closure { wraps, is_move } = found.context.nature() else { return Some(found) };
        let can_write_out =
            option::can_write_out(option::closure(expr)?, !wraps && frame.is_none());
        // What a `move` closure takes is gone for the code after it.
        let has_later_code = is_move && self.flow.frames.has_later_code(frame);
        (can_write_out && !self.around.is_refused && !has_later_code).then_some(found)
    }

    pub fn context(
        &mut self,
        expr: &'a Expr,
        found: &Recognised<'a>,
        parent: Option<FrameId>,
    ) -> Vec<Loan> {
        if let (Some(closure), Some(option)) = (option::closure(expr), found.receiver) {
            let passage = Passage::Operand(found.context.clone(), Rc::new([&*closure.body]), 0);
            let frame = self.flow.frames.add(parent, Node::of(expr), passage);
            self.option_closure(expr, option, closure, frame);
            return Vec::new();
        }
        let (waiting, mut loans) = (self.scope.temporaries.len(), Vec::new());
        if let Some(receiver) = found.receiver {
            self.place(receiver, How::Borrow);
        }
        let frames = self.flow.frames.add_operands(parent, expr, found);
        for (position, (frame, operand)) in frames.into_iter().zip(&found.operands).enumerate() {
            let destination = self.enter(frame);
            loans.extend(self.operand(expr, position, operand, destination));
        }
        found.base.into_iter().for_each(|base| self.base(base));
        self.end_operands(waiting);
        // `Deep::new(Box::new(..))` is one context.
        if let (Expr::Call(call), [operand]) = (expr, &found.operands[..]) {
            call.args
                .iter()
                .filter(|own| !std::ptr::eq(*own, *operand))
                .for_each(|own| self.note_cell(bare(own)));
        }
        loans
    }

    fn option_closure(
        &mut self,
        expr: &'a Expr,
        option: &'a Expr,
        closure: &'a ExprClosure,
        frame: FrameId,
    ) {
        let item = self.item_of(expr, option);
        let destination = self.enter(frame);
        let is_map = matches!(expr, Expr::MethodCall(call) if call.method == "map");
        self.capturing(
            Node::of(closure),
            closure.capture.is_some(),
            if is_map { Elsewhere } else { destination },
            |this| {
                this.measured(Node::of(&*closure.body), |this| {
                    this.bind_parameter(
                        &closure.inputs[0],
                        crate::body::code::local("item"),
                        &item,
                    );
                    this.value(&closure.body, destination)
                })
            },
        );
    }

    /// Walks a closure that stays one, or a block that is evaluated apart.
    pub fn closure(&mut self, expr: &Expr, walk: impl FnOnce(&mut Self) -> Vec<Loan>) {
        let (node, is_move, is_fixed, reason) = match expr {
            Expr::Closure(own) => {
                (Node::of(own), own.capture.is_some(), own.asyncness.is_some(), Reason::InClosure)
            }
            Expr::Async(own) => (Node::of(own), own.capture.is_some(), true, Reason::InAsyncBlock),
            _ => (Node::of(expr), false, true, Reason::InClosure),
        };
        let seal = |around: &mut Around| {
            around.seal = around.seal.or(Some(reason));
            (around.is_fixed, around.is_condition) = (around.is_fixed || is_fixed, false);
        };
        self.flow.closures.push(self.now());
        self.capturing(node, is_move, Elsewhere, |this| this.within(seal, walk));
    }

    /// Walks the body of a closure, whose `return`s go to `returns`, and notes what it takes for good.
    fn capturing(
        &mut self,
        closure: Node,
        is_move: bool,
        returns: Destination,
        walk: impl FnOnce(&mut Self) -> Vec<Loan>,
    ) {
        let (first, start, targets) =
            (self.flow.values.len(), self.now(), mem::take(&mut self.targets));
        self.event(Event::EnterClosure(closure));
        self.maybe(|this, end| {
            this.within(
                |around| (around.first_own, around.returns) = (first, (returns, Some(end))),
                walk,
            )
        });
        self.event(Event::LeaveClosure);
        self.targets = targets;
        let captures = self.flow.uses(start..self.now()).filter(|used| used.value < first);
        let taken = captures.filter_map(|used| match used.how {
            How::Move if used.path.is_empty() => Some((used.value, How::Move)),
            How::Look | How::Inspect | How::Match(_) | How::Unknown if is_move => {
                Some((used.value, How::Unknown))
            }
            _ if is_move => {
                Some((used.value, if used.path.is_empty() { How::Move } else { How::Unknown }))
            }
            _ => None,
        });
        let mut taken: Vec<_> = taken.collect();
        taken.sort_by_key(|(value, how)| (*value, !matches!(how, How::Move)));
        taken.dedup_by_key(|(value, _)| *value);
        for (value, how) in taken {
            self.note_use(value, Vec::new(), how, None);
        }
    }
}
