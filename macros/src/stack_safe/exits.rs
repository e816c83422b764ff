//! The expressions whose value a function returns.

use proc_macro2::Ident;
use syn::{Block, Expr, ExprReturn, Item, Macro, Stmt};

use crate::common::attributes;
use crate::common::visit_mut::{self, VisitMut};

/// Calls `visit` on each exit that is in sight. Tells whether the body could have others.
pub fn each(body: &mut Block, visit: &mut dyn FnMut(&mut Expr)) -> Seen {
    let mut returns = Returns { visit, sight: Seen::Whole };
    returns.visit_block_mut(body);
    tails_of(body, returns.visit);
    returns.sight
}

#[derive(Clone, Copy, PartialEq)]
pub enum Seen {
    Whole,
    /// A macro, a `break` or a `cfg` may hide an exit.
    Partial,
}

/// Calls `visit` on each branch that may give `value` its value.
pub fn tails(value: &mut Expr, visit: &mut dyn FnMut(&mut Expr)) {
    match value {
        Expr::Block(inner) => tails_of(&mut inner.block, visit),
        Expr::Unsafe(inner) => tails_of(&mut inner.block, visit),
        Expr::Group(inner) => tails(&mut inner.expr, visit),
        Expr::Paren(inner) => tails(&mut inner.expr, visit),
        Expr::Match(inner) => inner.arms.iter_mut().for_each(|arm| tails(&mut arm.body, visit)),
        Expr::If(inner) => {
            tails_of(&mut inner.then_branch, visit);
            if let Some((_, otherwise)) = &mut inner.else_branch {
                tails(otherwise, visit);
            }
        }
        Expr::Return(_) => {}
        _ => visit(value),
    }
}

fn tails_of(block: &mut Block, visit: &mut dyn FnMut(&mut Expr)) {
    if let Some(Stmt::Expr(tail, None)) = block.stmts.last_mut() {
        tails(tail, visit);
    }
}

/// As `each`, but looks inside `Some` and `Ok`, and passes over `None` and `Err`.
pub fn each_value(body: &mut Block, visit: &mut dyn FnMut(&mut Expr)) -> Seen {
    each(body, &mut |exit| values(exit, visit))
}

pub fn values(expr: &mut Expr, visit: &mut dyn FnMut(&mut Expr)) {
    match expr {
        Expr::Call(call) if is_named(&call.func, "Some") || is_named(&call.func, "Ok") => {
            for argument in &mut call.args {
                tails(argument, &mut |tail| values(tail, visit));
            }
        }
        Expr::Call(call) if is_named(&call.func, "Err") => {}
        _ if is_named(expr, "None") => {}
        _ => visit(expr),
    }
}

pub fn is_named<Name: ?Sized>(expr: &Expr, name: &Name) -> bool
where
    Ident: PartialEq<Name>,
{
    matches!(expr, Expr::Path(path)
        if path.path.segments.last().is_some_and(|last| last.ident == *name))
}

/// The `x` of `Box::new(x)` or `Box::pin(x)`.
pub fn boxed_value(expr: &Expr) -> Option<&Expr> {
    let Expr::Call(call) = expr else { return None };
    let Expr::Path(callee) = &*call.func else { return None };
    let mut segments = callee.path.segments.iter().rev();
    let (function, owner) = (segments.next()?, segments.next()?);
    let is_box = owner.ident == "Box" && (function.ident == "new" || function.ident == "pin");
    call.args.first().filter(|_| is_box)
}

struct Returns<'a> {
    visit: &'a mut dyn FnMut(&mut Expr),
    sight: Seen,
}

impl VisitMut for Returns<'_> {
    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        let breaks = matches!(expr, Expr::Break(jump) if jump.expr.is_some());
        if breaks || !attributes::of_expr(expr).is_empty() {
            self.sight = Seen::Partial;
        }
        // A `return` in these is not the function's.
        if !matches!(expr, Expr::Closure(_) | Expr::Async(_)) {
            visit_mut::visit_expr_mut(self, expr);
        }
        if let Expr::Return(ExprReturn { expr: Some(value), .. }) = expr {
            tails(value, self.visit);
        }
    }

    fn visit_macro_mut(&mut self, _: &mut Macro) {
        self.sight = Seen::Partial;
    }

    fn visit_item_mut(&mut self, _: &mut Item) {}
}
