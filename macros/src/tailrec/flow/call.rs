//! The walk over calls that seem to be recursive.

use proc_macro2::Span;
use syn::Expr;

use super::cells::is_repeatable;
use super::{Emptying, Event, Guess, How, Occurrence, Operand};
use super::{Origin, Passage, Written};
use crate::tailrec::awaits::Awaited;
use crate::tailrec::group::callees::{Candidate, Spelling};

use crate::body::syntax::{Node, bare};
use crate::tailrec::markers::Marker;
use crate::tailrec::obstacle::Reason;

use super::walk::{Destination, Walker};
use Destination::Elsewhere;

impl<'a> Walker<'a, '_> {
    pub fn candidate(&self, expr: &'a Expr) -> Option<Candidate<'a>> {
        let is_variable =
            matches!(expr, Expr::Call(call) if self.variable_at(&call.func).is_some());
        self.callees.candidate(expr, &self.around.items).filter(|_| !is_variable)
    }

    /// Walks `expr`, which awaits `operand`.
    pub fn awaited(&mut self, expr: &Expr, operand: &'a Expr, destination: Destination) {
        let ((awaited, future), start) = (Awaited::of(operand), self.now());
        match destination {
            Destination::Result(parent) if self.candidate(bare(future)).is_some() => {
                let frame = self.flow.frames.add(parent, Node::of(expr), Passage::Await(awaited));
                let destination = self.enter(frame);
                self.value(future, destination)
            }
            _ => self.value(operand, Elsewhere),
        };
        if self.around.seal.is_none() {
            self.flow.awaited.push(start..self.now());
        }
    }

    /// Notes a use of a function that is not a call expression.
    pub fn unreachable_call(&mut self, span: Span, callee: usize, reason: Reason) {
        let marker = self.around.is_refused.then_some(Marker::Refusal);
        let (spelling, destination) = (Spelling::Bare, Err(reason));
        self.push_call(Occurrence { span, callee, spelling, marker, destination, written: None });
    }

    fn push_call(&mut self, call: Occurrence<'a>) {
        self.event(Event::Call(self.flow.calls.len()));
        self.flow.calls.push(call);
    }

    pub fn call(&mut self, expr: &'a Expr, call: &Candidate<'a>, destination: Destination) {
        let refusal = self.around.is_refused.then_some(Marker::Refusal);
        let (marker, waiting) =
            (self.consent.take().map(Marker::Consent).or(refusal), self.scope.temporaries.len());
        let receiver = call.receiver.map(|receiver| {
            let start = self.now();
            let reached = self.place(receiver, How::Method(expr));
            if let Some(Event::Use(used)) =
                self.flow.events.last().filter(|_| reached.owner.is_some())
            {
                self.event(Event::Supposed(super::Use { how: How::Move, ..used.clone() }));
            }
            let [own, callee] = [self.member, call.callee].map(|id| &self.callees.all[id]);
            if own.may_unbox_for(callee) && call.arguments.iter().copied().all(is_repeatable) {
                self.note_emptying(Node::of(expr), Emptying::Receiver, receiver);
            }
            self.temporary(Origin::Operand(Node::of(expr), 0), Guess::Unknown, reached.borrowed());
            Operand {
                expr: receiver,
                owner: reached.owner,
                loans: reached.borrowed(),
                extent: start..self.now(),
            }
        });
        let loans = self.operands(expr, call.arguments.iter().copied());
        let arguments = call.arguments.iter().zip(loans).map(|(&expr, loans)| Operand {
            expr,
            owner: None,
            loans,
            extent: self.flow.extents[&Node::of(expr)].clone(),
        });
        let written = Written {
            node: Node::of(expr),
            receiver,
            arguments: arguments.collect(),
            has_turbofish: call.has_turbofish,
            has_other_generics: call.has_other_generics,
            position: self.position(),
            in_unsafe: self.around.in_unsafe,
        };
        self.end_operands(waiting);
        let destination = match (self.around.seal, destination) {
            (Some(reason), _) => Err(reason),
            (None, Elsewhere) => Err(Reason::ResultIsUsed),
            (None, Destination::Result(frame)) => Ok(frame),
        };
        let written = Some(written).filter(|_| self.around.seal != Some(Reason::InMacro));
        let (span, callee, spelling) = (call.span, call.callee, call.spelling.clone());
        self.push_call(Occurrence { span, callee, spelling, marker, destination, written });
    }
}
