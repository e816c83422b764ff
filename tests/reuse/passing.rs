//! A cell reaches the next pointer in any branch, closure or marked function.

use crate::prelude::*;

#[twice]
mod cases {
    #[reuse_cells]
    pub fn add(a: Expr, b: Expr) -> Expr {
        match (a, b) {
            (Num(a), Num(b)) if a.0 + b.0 < 2 => Num(Tracked::new(a.0 + b.0)),
            (a, b) => Add(Box::new(a), Box::new(b)),
        }
    }

    #[reuse_cells]
    pub fn neg(a: Expr) -> Expr {
        Neg(Box::new(a))
    }

    /// Rewrites the arguments where they are, so that their vector is not made again.
    pub fn each(mut args: Vec<Expr>, mut change: impl FnMut(Expr) -> Expr) -> Vec<Expr> {
        for arg in &mut args {
            *arg = change(std::mem::replace(arg, Num(Tracked(77))));
        }
        args
    }

    #[reuse_cells]
    pub fn by_helpers(expr: Expr) -> Expr {
        match expr {
            Add(a, b) => add(by_helpers(*a), by_helpers(*b)),
            Neg(a) => neg(by_helpers(*a)),
            Call(name, args) => Call(name, args.into_iter().map(by_helpers).collect()),
            leaf => leaf,
        }
    }

    #[reuse_cells]
    pub fn bottom_up(expr: Expr) -> Expr {
        match expr {
            Add(a, b) => match (bottom_up(*a), bottom_up(*b)) {
                (Num(Tracked(0)), other) => other,
                (Neg(a), b) => neg(add(*a, b)),
                (a, Neg(b)) => Neg(Box::new(add(a, *b))),
                (a, b) => Add(Box::new(a), Box::new(b)),
            },
            Neg(a) => {
                let inner = bottom_up(*a);
                if let Num(_) = inner {
                    return Neg(Box::new(inner));
                }
                neg(inner)
            }
            other => other,
        }
    }

    #[tailrec_mod_constr]
    pub fn loops_and_calls(expr: Expr) -> Expr {
        match expr {
            Neg(a) => Neg(Box::new(loops_and_calls(*a))),
            Add(a, b) => add(loops_and_calls(*a), loops_and_calls(*b)),
            other => other,
        }
    }

    #[tailrec_mod_constr]
    pub fn only_reuses(expr: Expr) -> Expr {
        match expr {
            Add(a, b) => add(only_reuses(*b), only_reuses(*a)),
            other => other,
        }
    }

    /// The guard cannot be kept, so rustc turns the site into a call.
    #[tailrec_mod_constr]
    pub fn site_that_stays_a_call(expr: Expr) -> Expr {
        match (Tracked::new(5), expr) {
            (ref _guard, Neg(a)) => Neg(Box::new(site_that_stays_a_call(*a))),
            (ref _guard, Add(a, b)) => {
                Add(site_that_stays_a_call(*a).into(), site_that_stays_a_call(*b).into())
            }
            (_, other) => other,
        }
    }

    #[reuse_cells]
    fn operands(expr: Expr) -> Result<(Expr, Expr), Expr> {
        match expr {
            Add(a, b) => Ok((*a, *b)),
            other => Err(other),
        }
    }

    #[reuse_cells]
    pub fn from_a_callee(expr: Expr) -> Expr {
        match operands(expr) {
            Ok((a, b)) => Add(Box::new(b), Box::new(a)),
            Err(other) => other,
        }
    }

    /// It has no pointer of its own.
    #[reuse_cells]
    pub fn between_callees(expr: Expr) -> Expr {
        operands(expr).map_or_else(|other| other, |(a, b)| add(b, a))
    }

    #[reuse_cells]
    pub fn in_a_closure(expr: Expr) -> Expr {
        let swap = |expr| match expr {
            Add(a, b) => Add(Box::new(in_a_closure(*b)), Box::new(in_a_closure(*a))),
            Neg(a) => neg(in_a_closure(*a)),
            other => other,
        };
        match expr {
            Call(name, args) => Call(name, each(args, swap)),
            other => swap(other),
        }
    }

    #[reuse_cells]
    pub fn into_a_closure(expr: Expr) -> Expr {
        let wrap = |inner| Box::new(into_a_closure(inner));
        match expr {
            Add(a, b) => Add(wrap(*a), wrap(*b)),
            other => other,
        }
    }

    #[reuse_cells]
    fn escaping() -> impl Fn(Expr) -> Expr + Send {
        |expr| match expr {
            Add(a, b) => add(*b, *a),
            other => other,
        }
    }

    pub fn after_its_function(expr: Expr) -> Expr {
        escaping()(expr)
    }

    #[reuse_cells]
    pub fn boxed_children(children: Vec<Box<Expr>>) -> Vec<Box<Expr>> {
        let children: Vec<_> =
            children.into_iter().map(|child| Box::new(bottom_up(*child))).collect();
        children.into_iter().map(|child| *child).map(by_helpers).map(Box::new).collect()
    }

    #[reuse_cells]
    pub fn in_a_loop(mut expr: Expr) -> Expr {
        let mut done = Num(Tracked::new(9));
        loop {
            match expr {
                Add(a, b) => {
                    expr = *b;
                    done = add(*a, done);
                }
                Neg(a) => {
                    expr = *a;
                    done = Neg(Box::new(done));
                }
                _ => return done,
            }
        }
    }

    /// One of the two cells is for the helper.
    #[reuse_cells]
    pub fn one_of_two(expr: Expr) -> Expr {
        let Add(a, b) = expr else { return expr };
        let (a, _b) = (*a, *b);
        Neg(Box::new(neg(a)))
    }

    /// The conversion makes no cell, so it must not keep one from the helper.
    #[reuse_cells]
    pub fn past_a_conversion(expr: Expr) -> Expr {
        let Add(a, _) = expr else { return expr };
        let a = *a;
        let _wide: u64 = std::convert::identity(3_u32).into();
        neg(a)
    }

    #[reuse_cells]
    pub fn in_a_list(expr: Expr) -> Expr {
        let Add(a, b) = expr else { return expr };
        Call(
            Tracked::new(3),
            vec![
                neg(in_a_list(*a)),
                match *b {
                    Neg(inner) => Neg(Box::new(Neg(inner))),
                    other => Neg(Box::new(other)),
                },
            ],
        )
    }

    #[reuse_cells]
    pub fn failing(expr: Expr, limit: u32) -> Result<Expr, Tracked> {
        Ok(match expr {
            Add(a, b) => Add(Box::new(failing(*a, limit)?), Box::new(failing(*b, limit)?)),
            Neg(a) => neg(failing(*a, limit)?),
            Num(n) if n.0 == limit => return Err(n),
            other => other,
        })
    }

    #[reuse_cells]
    pub fn growing(expr: Expr) -> Expr {
        let Add(a, b) = expr else { return expr };
        add(neg(*a), growing(*b))
    }
}

#[test]
fn to_a_helper() {
    allocates!(0, cases, |n| by_helpers(expr(n)));
    allocates!(0, cases, |n| one_of_two(expr(n)));
    allocates!(0, cases, |n| past_a_conversion(expr(n)));
}

#[test]
fn to_any_branch() {
    allocates!(0, cases, |n| bottom_up(expr(n)));
    allocates!(0, cases, |n| in_a_loop(expr(n)));
    allocates!(0, cases, |n| failing(expr(n), 99));
    agrees!(cases, |n| failing(expr(2 * n), 1));
}

#[test]
fn from_a_helper() {
    allocates!(0, cases, |n| from_a_callee(expr(n)));
    allocates!(0, cases, |n| between_callees(expr(n)));
}

#[test]
fn under_the_loops_attribute() {
    allocates!(0, cases, |n| loops_and_calls(expr(n)));
    allocates!(0, cases, |n| only_reuses(expr(n)));
    allocates!(0, cases, |n| site_that_stays_a_call(expr(n)));
}

#[test]
fn in_and_into_closures() {
    allocates!(0, cases, |n| in_a_closure(expr(n)));
    allocates!(0, cases, |n| into_a_closure(expr(n)));
    allocates!(0, cases, |n| after_its_function(expr(n)));
    allocates!(0, cases, |n| boxed_children(vec![Box::new(expr(n)), Box::new(expr(2))]));
}

#[test]
fn in_the_elements_of_vec() {
    let sum = |n| Add(Box::new(Neg(Box::new(expr(n)))), Box::new(expr(n)));
    allocates!(1, cases, |n| in_a_list(sum(n)));
}

#[test]
fn only_the_growth_is_allocated() {
    let sums =
        |n| (0..n).fold(Num(Tracked::new(5)), |rest, _| Add(Box::new(expr(1)), Box::new(rest)));
    allocates!(scaled(199, 9), cases, |n| growing(sums(n)));
}
