//! A bottom-up rewrite through smart constructors, with children in a `Vec` too.

use Expr::{Add, Call, Mul, Neg, Num, Var};

#[derive(Debug)]
#[expect(dead_code, reason = "a variable is only printed")]
pub enum Expr {
    Num(i64),
    Var(u32),
    Neg(Box<Expr>),
    Add(Box<Expr>, Box<Expr>),
    Mul(Box<Expr>, Box<Expr>),
    Call(u32, Vec<Expr>),
}

/// An expression of about `size` nodes.
pub fn sample(size: u64) -> Expr {
    fn grow(size: u64, rng: &mut fastrand::Rng) -> Expr {
        if size <= 2 {
            return if rng.u8(..4) == 0 { Num(rng.i64(0..5)) } else { Var(rng.u32(..9)) };
        }
        let (share, variant) = (rng.u64(size / 4..=size * 3 / 4), rng.u8(..16));
        let mut part = |size| grow(size, rng);
        match variant {
            0 => Call(7, vec![part(share), part(size - 1 - share)]),
            1 | 2 => Neg(Box::new(part(size - 1))),
            3..10 => Add(Box::new(part(share)), Box::new(part(size - 1 - share))),
            _ => Mul(Box::new(part(share)), Box::new(part(size - 1 - share))),
        }
    }

    grow(size, &mut fastrand::Rng::with_seed(size))
}

both! {
    fn add(a: Expr, b: Expr) -> Expr {
        match (a, b) {
            (Num(a), Num(b)) => Num(a.wrapping_add(b)),
            (Num(0), other) | (other, Num(0)) => other,
            (a, b) => Add(Box::new(a), Box::new(b)),
        }
    }

    fn mul(a: Expr, b: Expr) -> Expr {
        match (a, b) {
            (Num(a), Num(b)) => Num(a.wrapping_mul(b)),
            (Num(1), other) | (other, Num(1)) => other,
            (a, b) => Mul(Box::new(a), Box::new(b)),
        }
    }

    fn neg(a: Expr) -> Expr {
        match a {
            Num(a) => Num(a.wrapping_neg()),
            Neg(a) => *a,
            other => Neg(Box::new(other)),
        }
    }

    pub fn simplify(expr: Expr) -> Expr {
        match expr {
            Add(a, b) => add(simplify(*a), simplify(*b)),
            Mul(a, b) => mul(simplify(*a), simplify(*b)),
            Neg(a) => neg(simplify(*a)),
            Call(name, args) => Call(name, args.into_iter().map(simplify).collect()),
            leaf => leaf,
        }
    }
}
