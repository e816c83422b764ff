//! The walk over expressions that evaluate all their operands.

use syn::{BinOp, Expr, ExprAsync, ExprCall, ExprConst, UnOp};

use super::matching::Source;
use super::place::Reached;
use super::walk::{Destination, Walker};
use super::{Declared, Guess, How, Loan, Origin};
use crate::body::syntax::{self, Node, bare};
use crate::common::spelling::is_among;
use crate::tailrec::context::constructor;
use crate::tailrec::known;

use Destination::Elsewhere;

impl<'a> Walker<'a, '_> {
    /// Walks an expression that evaluates all its operands in order.
    pub fn operation(&mut self, expr: &'a Expr) -> Vec<Loan> {
        let (waiting, mut loans) = (self.scope.temporaries.len(), Vec::new());
        match expr {
            Expr::Path(_) | Expr::Field(_) | Expr::Index(_) => loans = self.moved(expr),
            Expr::Unary(unary) if matches!(unary.op, UnOp::Deref(_)) => loans = self.moved(expr),
            Expr::Reference(reference) => loans = self.borrowed(expr, &reference.expr),
            Expr::RawAddr(address) => drop(self.place(&address.expr, How::Borrow)),
            Expr::MethodCall(_) => loans = self.method_call(expr),
            Expr::Assign(assign) => self.assignment(&assign.left, &assign.right, Elsewhere),
            Expr::Macro(call) => self.expression_macro(expr, &call.mac),
            _ if syntax::constructor_fields(expr).is_some() => loans = self.constructed(expr),
            Expr::Call(call) => self.function_call(expr, call),
            Expr::Binary(binary) => self.binary(expr, binary),
            Expr::Range(range) => {
                self.operands(expr, range.start.iter().chain(&range.end).map(|end| &**end));
            }
            Expr::Cast(cast) => {
                // A cast borrows through a `&mut` only where that is written as a place.
                let is_place = matches!(bare(&cast.expr), Expr::Unary(_));
                loans = self.within(
                    |around| around.is_fixed |= is_place,
                    |this| this.value(&cast.expr, Elsewhere),
                );
            }
            Expr::Repeat(repeat) => loans = self.value(&repeat.expr, Elsewhere),
            Expr::Unary(unary) => drop(self.value(&unary.expr, Elsewhere)),
            Expr::Closure(closure) => self.closure(expr, |this| {
                for (pattern, position) in closure.inputs.iter().zip(1..) {
                    // A variable of ours would drop before the later parameters.
                    let is_last = position == closure.inputs.len();
                    let declared = is_last.then(|| Declared::At(Node::of(pattern)));
                    this.bind(pattern, &Source::default(), declared);
                }
                this.value(&closure.body, Elsewhere)
            }),
            Expr::Async(ExprAsync { block, .. }) | Expr::Const(ExprConst { block, .. }) => {
                self.closure(expr, |this| this.block(block, Elsewhere));
            }
            Expr::Lit(_) | Expr::Infer(_) => {}
            _ => self.unknown_syntax(expr),
        }
        self.end_operands(waiting);
        loans
    }

    fn constructed(&mut self, expr: &'a Expr) -> Vec<Loan> {
        let Some(found) = constructor::recognise(expr) else { return Vec::new() };
        let loans = self.operands(expr, found.operands).concat();
        found.base.into_iter().for_each(|base| self.base(base));
        loans
    }

    pub fn base(&mut self, base: &'a Expr) {
        self.measured(Node::of(base), |this| this.place(base, How::Base));
    }

    fn binary(&mut self, expr: &Expr, binary: &'a syn::ExprBinary) {
        use BinOp::{Eq, Ge, Gt, Le, Lt, Ne};

        if matches!(binary.op, Eq(_) | Ne(_) | Lt(_) | Le(_) | Gt(_) | Ge(_)) {
            self.place(&binary.left, How::Look);
            self.place(&binary.right, How::Look);
        } else if quote::ToTokens::to_token_stream(&binary.op).to_string().ends_with('=') {
            self.operands(expr, [&*binary.right]);
            self.place(&binary.left, How::Borrow);
        } else {
            self.operands(expr, [&*binary.left, &*binary.right]);
        }
    }

    fn function_call(&mut self, expr: &Expr, call: &'a ExprCall) {
        let kind = self.variable_at(&call.func).map(|id| self.flow.values[id].kind);
        if syntax::as_path(&call.func).is_none() || kind.is_some() {
            self.place(
                &call.func,
                if kind == Some(Guess::Function) { How::Look } else { How::Called },
            );
        }
        let is_copying = syntax::as_path(&call.func)
            .is_some_and(|path| syntax::ends_in(path, &["clone", "downgrade"]));
        if let (true, 1, Some(Expr::Reference(only))) =
            (is_copying, call.args.len(), call.args.first())
        {
            self.place(&only.expr, How::Look);
            return;
        }
        let loans = self.operands(expr, &call.args);
        self.may_store(&loans);
    }

    fn method_call(&mut self, expr: &'a Expr) -> Vec<Loan> {
        let Expr::MethodCall(call) = expr else { return Vec::new() };
        let how = match () {
            () if is_among(&call.method, syntax::COPYING) => How::Look,
            () if is_among(&call.method, known::BORROWING) => How::Borrow,
            () => How::Method(expr),
        };
        let reached = self.place(&call.receiver, how);
        self.temporary(Origin::Operand(Node::of(expr), 0), Guess::Unknown, reached.borrowed());
        let (start, mut loans) = (self.now(), self.operands(expr, &call.args));
        // A method of a mutable variable may store its arguments there.
        let holder = reached.owner.filter(|&id| self.flow.is_mutable(id));
        let arguments = start..self.now();
        if let Some(holder) = holder.map(|id| &mut self.flow.values[id]).filter(|own| !own.is_input)
        {
            holder.sources.push(arguments);
        }
        loans.push(reached.borrowed());
        self.may_store(&loans);

        let is_lent = matches!(
            bare(&call.receiver), Expr::MethodCall(inner) if is_among(&inner.method, known::LENDING)
        );
        if is_among(&call.method, known::LENDING) {
            let loans = if is_lent { reached.inherited } else { reached.borrowed() };
            loans.into_iter().map(|loan| Loan { is_guess: true, ..loan }).collect()
        } else if is_among(&call.method, known::FORWARDING) && reached.path.is_empty() {
            reached.inherited
        } else {
            Vec::new()
        }
    }

    /// Notes that a call may store what one operand borrows in a variable that another borrows.
    fn may_store(&mut self, operands: &[Vec<Loan>]) {
        /// More operands than this would make the pairs too many.
        const MAX_LENDERS: usize = 8;

        let lenders = operands.iter().filter(|loans| !loans.is_empty()).take(MAX_LENDERS);
        for (position, loans) in lenders.clone().enumerate() {
            for loan in loans.iter().filter(|loan| loan.path.is_some()) {
                let is_mutable = self.flow.is_mutable(loan.value);
                let holder = &mut self.flow.values[loan.value];
                // An input has the type that the signature gives it, unless all of it can change.
                if !holder.is_input || is_mutable && loan.path.as_ref().is_some_and(Vec::is_empty) {
                    let others =
                        lenders.clone().enumerate().filter(|(other, _)| *other != position);
                    holder.stored.extend(others.flat_map(|(_, loans)| loans).cloned());
                }
            }
        }
    }

    pub fn assignment(&mut self, left: &'a Expr, right: &'a Expr, destination: Destination) {
        let start = self.now();
        // Like a pattern, `_` or `(a, _)` leaves in place what it does not name.
        let loans = match bare(left) {
            Expr::Infer(_) => self.place(right, How::Inspect).inherited,
            left if syntax::constructor_fields(left).is_some() => {
                self.place(right, How::Unknown).inherited
            }
            _ => self.measured(Node::of(right), |this| this.value(right, destination)),
        };
        let (source, mut pending) = (start..self.now(), vec![left]);
        while let Some(left) = pending.pop() {
            if let Some(parts) = syntax::constructor_fields(bare(left)) {
                pending.extend(parts.into_iter().rev());
            } else if !matches!(bare(left), Expr::Infer(_) | Expr::Range(_)) {
                let Reached { owner, path, .. } = self.place(left, How::Assign);
                let Some(value) = owner.map(|id| &mut self.flow.values[id]) else { continue };
                if path.is_empty() || !value.is_input {
                    value.stored.extend(loans.iter().cloned());
                    value.sources.push(source.clone());
                }
            }
        }
    }

    pub fn operands(
        &mut self,
        parent: &Expr,
        operands: impl IntoIterator<Item = &'a Expr>,
    ) -> Vec<Vec<Loan>> {
        let operands = operands.into_iter().enumerate();
        operands
            .map(|(position, operand)| self.operand(parent, position, operand, Elsewhere))
            .collect()
    }

    pub fn operand(
        &mut self,
        parent: &Expr,
        position: usize,
        expr: &'a Expr,
        destination: Destination,
    ) -> Vec<Loan> {
        let loans = self.measured(Node::of(expr), |this| this.value(expr, destination));
        if matches!(parent, Expr::Tuple(_)) {
            self.operand_loans.insert(Node::of(expr), loans.clone());
        }
        let kind = if syntax::is_literal(expr) { Guess::Copied } else { Guess::Unknown };
        let id = self.temporary(Origin::Operand(Node::of(parent), position), kind, loans.clone());
        // The fields of a node are taken to borrow no more than they show.
        if !matches!(parent, Expr::Struct(_)) && syntax::constructor_fields(parent).is_none() {
            self.flow.values[id].sources.push(self.flow.extents[&Node::of(expr)].clone());
        }
        loans
    }

    /// Ends the operands that began when there were `count` temporaries.
    pub fn end_operands(&mut self, count: usize) {
        self.end_temporaries(count, |origin| matches!(origin, Origin::Operand(..)));
    }
}
