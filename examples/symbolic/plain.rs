//! The same program on a plain enum, to compare with. It overflows on a deep expression.

#[derive(Clone)]
pub enum Expr {
    X,
    Number(i32),
    Add(Box<(Expr, Expr)>),
    Multiply(Box<(Expr, Expr)>),
    Exp(Box<Expr>),
}

use Expr::{Add, Exp, Multiply, Number, X};

fn add(a: Expr, b: Expr) -> Expr {
    Add(Box::new((a, b)))
}

fn multiply(a: Expr, b: Expr) -> Expr {
    Multiply(Box::new((a, b)))
}

impl Expr {
    fn differentiate(&self) -> Self {
        match self {
            X => Number(1),
            Number(_) => Number(0),
            Add(pair) => add(pair.0.differentiate(), pair.1.differentiate()),
            Multiply(pair) => {
                let (a, b) = &**pair;
                add(multiply(a.differentiate(), b.clone()), multiply(a.clone(), b.differentiate()))
            }
            Exp(a) => multiply(self.clone(), a.differentiate()),
        }
    }

    fn simplify(&mut self) {
        let ((a, b), is_sum) = match self {
            Add(pair) => (&mut **pair, true),
            Multiply(pair) => (&mut **pair, false),
            Exp(a) => return a.simplify(),
            _ => return,
        };
        a.simplify();
        b.simplify();
        *self = match (&*a, &*b, is_sum) {
            (Number(a), Number(b), _) => Number(if is_sum { a + b } else { a * b }),
            (Number(0), _, false) | (_, Number(0), false) => Number(0),
            (Number(0), _, true) | (Number(1), _, false) => std::mem::replace(b, X),
            (_, Number(0), true) | (_, Number(1), false) => std::mem::replace(a, X),
            _ => return,
        };
    }

    pub fn value_at(&self, x: f64) -> f64 {
        match self {
            X => x,
            Number(number) => (*number).into(),
            Add(pair) => pair.0.value_at(x) + pair.1.value_at(x),
            Multiply(pair) => pair.0.value_at(x) * pair.1.value_at(x),
            Exp(a) => a.value_at(x).exp(),
        }
    }
}

/// The derivative of `(x + 3) * exp(x * x)` of that order.
pub fn derivative(order: u32) -> Expr {
    let mut expr = multiply(add(X, Number(3)), Exp(Box::new(multiply(X, X))));
    for _ in 0..order {
        expr = expr.differentiate();
        expr.simplify();
    }
    expr
}
