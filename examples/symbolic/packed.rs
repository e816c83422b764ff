//! Expressions in one word each. Only sums and products have a cell.

use modcons::{inline_union, tailrec_mod_constr};

#[inline_union]
#[derive(Clone)]
pub enum Expr {
    X,
    Number(i32),
    #[boxed]
    Add(Expr, Expr),
    #[boxed]
    Multiply(Expr, Expr),
    #[boxed]
    Exp(Expr),
}

impl Expr {
    #[tailrec_mod_constr]
    fn differentiate(&self) -> Self {
        match self.view() {
            ExprRef::X => Self::Number(1),
            ExprRef::Number(_) => Self::Number(0),
            ExprRef::Add(a, b) => Self::Add(a.differentiate(), b.differentiate()),
            ExprRef::Multiply(a, b) => Self::Add(
                Self::Multiply(a.differentiate(), b.clone()),
                Self::Multiply(a.clone(), b.differentiate()),
            ),
            ExprRef::Exp(a) => Self::Multiply(self.clone(), a.differentiate()),
        }
    }

    #[modcons::stack_safe]
    fn simplify(&mut self) {
        let (a, b, is_sum) = match self.view_mut() {
            ExprMut::Add(a, b) => (a, b, true),
            ExprMut::Multiply(a, b) => (a, b, false),
            ExprMut::Exp(a) => return a.simplify(),
            _ => return,
        };
        a.simplify();
        b.simplify();
        *self = match (a.as_number(), b.as_number(), is_sum) {
            (Some(a), Some(b), _) => Self::Number(if is_sum { a + b } else { a * b }),
            (Some(0), _, false) | (_, Some(0), false) => Self::Number(0),
            (Some(0), _, true) | (Some(1), _, false) => std::mem::replace(b, Self::X),
            (_, Some(0), true) | (_, Some(1), false) => std::mem::replace(a, Self::X),
            _ => return,
        };
    }

    #[modcons::stack_safe]
    pub fn value_at(&self, x: f64) -> f64 {
        match self.view() {
            ExprRef::X => x,
            ExprRef::Number(number) => number.into(),
            ExprRef::Add(a, b) => a.value_at(x) + b.value_at(x),
            ExprRef::Multiply(a, b) => a.value_at(x) * b.value_at(x),
            ExprRef::Exp(a) => a.value_at(x).exp(),
        }
    }
}

/// The derivative of `(x + 3) * exp(x * x)` of that order.
pub fn derivative(order: u32) -> Expr {
    let square = Expr::Multiply(Expr::X, Expr::X);
    let mut expr = Expr::Multiply(Expr::Add(Expr::X, Expr::Number(3)), Expr::Exp(square));
    for _ in 0..order {
        expr = expr.differentiate();
        expr.simplify();
    }
    expr
}
