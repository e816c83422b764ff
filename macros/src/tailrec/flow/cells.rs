//! Notes the expressions that may empty a cell or make one, and the calls that may do so out of sight.

use syn::{Expr, ExprCall, ExprMethodCall};

use super::walk::Walker;
use super::{Emptying, Event, Filling, ValueId};
use crate::as_written::is_runtime_path;
use crate::body::std_macros;
use crate::body::syntax::{self, Node, Place, Projection, bare};
use crate::common::spelling::is_among;
use crate::tailrec::context::pointer;
use crate::tailrec::known;

impl Walker<'_, '_> {
    /// Whether code that uses `value` can be changed. In a closure, that could change what it captures.
    pub fn can_edit_use_of(&self, value: ValueId) -> bool {
        !self.around.is_fixed && (self.around.seal.is_none() || value >= self.around.first_own)
    }

    /// Notes what `expr` does once its operands are evaluated.
    pub fn note_cell(&mut self, expr: &Expr) {
        match expr {
            Expr::MethodCall(call) => self.note_method(Node::of(expr), call),
            Expr::Call(call) => self.note_function(expr, call),
            Expr::Macro(call) if is_runtime_path(&call.mac.path) => {}
            Expr::Macro(call) if std_macros::kind_of(&call.mac).is_none() => self.other_call(false),
            _ => {}
        }
    }

    /// A condition only looks at things, as a rule, and a balanced tree is full of such calls.
    fn other_call(&mut self, is_parameter: bool) {
        if !self.around.is_condition {
            self.event(Event::OtherCall { is_parameter });
        }
    }

    /// Notes that `node` may move the value out of `pointer`, if that is a part of a variable.
    pub fn note_emptying(&mut self, node: Node, emptying: Emptying, pointer: &Expr) {
        let place = Place::of(pointer);
        let variable = self.variable_at(place.root).filter(|&id| {
            place.is_simple() && self.can_edit_use_of(id) && self.flow.values[id].kind.may_drop()
        });
        // Behind `unsafe`, `*p` may follow a raw pointer.
        let may_be_raw = self.around.in_unsafe && place.path().contains(&Projection::Deref);
        if let Some(id) = variable.filter(|_| !may_be_raw) {
            let is_captured = id < self.around.first_own;
            self.event(Event::Empty { node, emptying, variable, is_captured });
        }
    }

    /// Notes that `place`, which is moved from or taken apart, may be all that a new box holds.
    pub fn note_temporary_box(&mut self, place: &Expr) {
        let Place { root, projections } = Place::of(place);
        let is_unwrapped = match root {
            Expr::Try(_) => true,
            Expr::MethodCall(call) => is_among(&call.method, known::FORWARDING),
            Expr::Call(call) => syntax::as_path(&call.func)
                .is_some_and(|path| syntax::is_associated(path, &["Deep"], "into_inner")),
            _ => false,
        };
        let can_edit = !self.around.is_fixed && !self.around.in_unsafe && !self.flow.sees_addresses;
        if is_unwrapped && can_edit && matches!(projections[..], [(Projection::Deref, _)]) {
            let (node, emptying) = (Node::of(bare(place)), Emptying::Temporary);
            self.event(Event::Empty { node, emptying, variable: None, is_captured: false });
        }
    }

    fn note_filling(&mut self, node: Node, filling: Filling) {
        // The function may be the user's own, and `unsafe`.
        if !self.around.is_fixed && !self.around.in_unsafe {
            self.event(Event::Fill(node, filling));
        }
    }

    fn note_method(&mut self, node: Node, call: &ExprMethodCall) {
        let is_plain = call.args.is_empty() && call.turbofish.is_none();
        match &*call.method.to_string() {
            "into_value" if is_plain => {
                self.note_emptying(node, Emptying::IntoValue, &call.receiver);
            }
            "unpack" if is_plain => self.note_emptying(node, Emptying::Unpack, &call.receiver),
            "into" if is_plain => {
                let is_variable = self.variable_at(&call.receiver).is_some_and(|id| {
                    id >= self.around.first_own && self.flow.values[id].kind.may_drop()
                });
                let is_value = matches!(
                    bare(&call.receiver),
                    Expr::Call(_)
                        | Expr::MethodCall(_)
                        | Expr::Struct(_)
                        | Expr::Try(_)
                        | Expr::Tuple(_)
                );
                let is_unit = syntax::as_path(&call.receiver)
                    .is_some_and(|path| syntax::is_constructor(path) && !syntax::is_constant(path));
                if is_variable || is_value || is_unit {
                    self.note_filling(node, Filling::Into { is_variable });
                }
            }
            name if known::only_looks(name) => {}
            name => {
                self.other_call(false);
                let function = call.args.first().and_then(syntax::as_path);
                if name == "map" && function.is_some_and(pointer::is_new) {
                    self.note_filling(node, Filling::Mapped);
                }
            }
        }
    }

    fn note_function(&mut self, expr: &Expr, call: &ExprCall) {
        let node = Node::of(expr);
        match syntax::as_path(&call.func) {
            Some(path) if self.written_call(node, call, path) => {}
            Some(path) if call.args.len() == 1 && super::place::is_unwrap_or_clone(path) => {
                if !self.around.is_fixed {
                    let emptying = Emptying::UnwrapOrClone;
                    self.event(Event::Empty { node, emptying, variable: None, is_captured: false });
                }
            }
            Some(path) if syntax::may_be_union_variant(path) => {
                let is_variable = |part: &Expr| self.variable_at(part).is_some();
                // With no variable it may be a constant that is borrowed for ever.
                let has_variables = call.args.iter().any(is_variable)
                    && call
                        .args
                        .iter()
                        .all(|part| matches!(bare(part), Expr::Path(_) | Expr::Lit(_)));
                self.note_filling(node, Filling::Variant { has_variables });
            }
            Some(path) if call.args.len() == 1 && pointer::is_new(path) => {
                // A closure takes its signature from the pointer's expected type.
                if !matches!(bare(&call.args[0]), Expr::Closure(_) | Expr::Async(_)) {
                    self.note_filling(node, Filling::New);
                }
            }
            Some(path)
                if syntax::is_constructor(path)
                    || syntax::segment(path, 1).is_some_and(|owner| owner == "Deep") => {}
            _ if !call.args.is_empty() && call.args.iter().all(is_shared_borrow) => {}
            _ => self.other_call(
                self.variable_at(&call.func).is_some_and(|id| self.flow.values[id].is_input),
            ),
        }
    }
}

fn is_shared_borrow(argument: &Expr) -> bool {
    matches!(bare(argument), Expr::Reference(reference) if reference.mutability.is_none())
}

/// Whether `argument` can be written twice, and has no temporaries.
pub fn is_repeatable(argument: &Expr) -> bool {
    match bare(argument) {
        Expr::Reference(reference) => Place::of(&reference.expr).is_simple(),
        Expr::MethodCall(call) => {
            is_among(&call.method, syntax::COPYING) && Place::of(&call.receiver).is_simple()
        }
        Expr::Binary(binary) => [&binary.left, &binary.right]
            .into_iter()
            .all(|operand| syntax::is_literal(operand) || Place::of(operand).is_simple()),
        other => syntax::is_literal(other) || Place::of(other).is_simple(),
    }
}
