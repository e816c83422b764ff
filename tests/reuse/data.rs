//! The trees that the cases rewrite.

use crate::support::Tracked;

#[derive(Debug, Clone)]
pub enum Expr {
    Num(Tracked),
    Neg(Box<Expr>),
    Add(Box<Expr>, Box<Expr>),
    Call(Tracked, Vec<Expr>),
}

/// An expression with every variant, and about `size` leaves. A leaf's number is zero now and then.
pub fn expr(size: u32) -> Expr {
    let part = |size| Box::new(expr(size));
    match size {
        0 | 1 => Expr::Num(Tracked::new(size)),
        _ if size % 5 == 3 => Expr::Neg(part(size - 1)),
        _ if size % 5 == 0 => Expr::Call(Tracked::new(size), vec![expr(size / 2), expr(size / 3)]),
        _ => Expr::Add(part(size / 3), part(size - 1 - size / 3)),
    }
}

#[derive(Debug, Clone)]
pub struct Node {
    pub left: Tree,
    pub key: Tracked,
    pub note: Tracked,
    pub right: Tree,
}

pub type Tree = Option<Box<Node>>;

/// A balanced tree of these keys.
pub fn tree(keys: std::ops::Range<u32>) -> Tree {
    let middle = keys.clone().nth(keys.len() / 2)?;
    let (left, right) = (tree(keys.start..middle), tree(middle + 1..keys.end));
    let (key, note) = (Tracked::new(middle), Tracked::new(middle + 1000));
    Some(Box::new(Node { left, key, note, right }))
}

/// Asserts that the copies agree, and that on a larger input the marked one makes so many allocations
/// and the plain one more.
macro_rules! allocates {
    ($count:expr, $cases:ident, |$size:ident| $function:ident($input:expr $(, $more:expr)*)) => {
        agrees!($cases, |$size| $function($input $(, $more)*));
        let counts = |$size: u32| {
            let (input, again) = ($input, $input);
            let plain = counting_allocations(|| $cases::plain::$function(input $(, $more)*)).1;
            (plain, counting_allocations(|| $cases::marked::$function(again $(, $more)*)).1)
        };
        let (plain, marked) = counts(scaled(199, 9));
        assert_eq!(marked, $count, "`{}` allocates; the original does {plain} times", stringify!($function));
        // Miri's input is too small to reach every arm.
        assert!(plain > marked || cfg!(any(miri, not(debug_assertions))), "the original allocates no more");
    };
}
