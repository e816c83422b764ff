//! Two passes of a compiler: one lowers sugar, and one propagates constants under an environment.

use Term::{Binary, If, Let, Local, Not, Number};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Operator {
    Plus,
    Minus,
    Below,
    Above,
    And,
}

#[derive(Debug)]
pub enum Term {
    Number(i32),
    /// Counts `Let`s from the outermost.
    Local(u32),
    Not(Box<Term>),
    Binary(Operator, Box<Term>, Box<Term>),
    If(Box<Term>, Box<Term>, Box<Term>),
    Let(Box<Term>, Box<Term>),
}

/// A term of about `size` nodes, in which local 0 is not known.
pub fn sample(size: u64) -> Term {
    fn grow(size: u64, locals: u32, rng: &mut fastrand::Rng) -> Box<Term> {
        use Operator::{Above, And, Below, Minus, Plus};

        let share = rng.u64(size / 4..=size / 2);
        let rest = size.saturating_sub(share + 1);
        Box::new(match rng.u8(..12) {
            0..2 if size <= 2 => Number(rng.i32(0..9)),
            _ if size <= 2 => Local(rng.u32(..locals)),
            0 => Not(grow(size - 1, locals, rng)),
            1 | 2 => If(
                grow(share, locals, rng),
                grow(rest / 2, locals, rng),
                grow(rest / 2, locals, rng),
            ),
            3 | 4 => Let(grow(share, locals, rng), grow(rest, locals + 1, rng)),
            _ => {
                let operator = [Plus, Minus, Below, Above, And][rng.usize(..5)];
                Binary(operator, grow(share, locals, rng), grow(rest, locals, rng))
            }
        })
    }

    *grow(size, 1, &mut fastrand::Rng::with_seed(size))
}

both! {
    fn lower(term: Term) -> Term {
        match term {
            Binary(Operator::Above, a, b) => Binary(Operator::Below, Box::new(lower(*b)), Box::new(lower(*a))),
            Binary(Operator::And, a, b) => If(Box::new(lower(*a)), Box::new(lower(*b)), Box::new(Number(0))),
            Binary(operator, a, b) => Binary(operator, Box::new(lower(*a)), Box::new(lower(*b))),
            If(test, yes, no) => branch(lower(*test), lower(*yes), lower(*no)),
            Let(value, body) => Let(Box::new(lower(*value)), Box::new(lower(*body))),
            Not(inner) => Not(Box::new(lower(*inner))),
            leaf => leaf,
        }
    }

    fn branch(test: Term, yes: Term, no: Term) -> Term {
        match test {
            Not(test) => If(test, Box::new(no), Box::new(yes)),
            test => If(Box::new(test), Box::new(yes), Box::new(no)),
        }
    }

    fn propagate(term: Term, known: &mut Vec<Option<i32>>) -> Term {
        match term {
            Local(at) => known[at as usize].map_or(Local(at), Number),
            Not(inner) => match propagate(*inner, known) {
                Number(n) => Number((n == 0).into()),
                inner => Not(Box::new(inner)),
            },
            Binary(operator, a, b) => match (operator, propagate(*a, known), propagate(*b, known)) {
                (Operator::Plus, Number(a), Number(b)) => Number(a.wrapping_add(b)),
                (Operator::Minus, Number(a), Number(b)) => Number(a.wrapping_sub(b)),
                (_, a, b) => Binary(operator, Box::new(a), Box::new(b)),
            },
            If(test, yes, no) => match propagate(*test, known) {
                Number(0) => propagate(*no, known),
                Number(_) => propagate(*yes, known),
                test => branch(test, propagate(*yes, known), propagate(*no, known)),
            },
            Let(value, body) => {
                let value = propagate(*value, known);
                known.push(if let Number(n) = value { Some(n) } else { None });
                let body = propagate(*body, known);
                known.pop();
                Let(Box::new(value), Box::new(body))
            }
            number => number,
        }
    }

    pub fn optimise(term: Term) -> Term {
        propagate(lower(term), &mut vec![None])
    }
}
