//! The outer attributes of expressions and statements, which syn keeps in each variant.

use syn::{Attribute, Expr, Item, Stmt};

pub fn of_expr(expr: &Expr) -> &[Attribute] {
    macro_rules! of {
        ($($variant:ident)*) => {
            match expr {
                $(Expr::$variant(expr) => &expr.attrs,)*
                _ => &[],
            }
        };
    }
    of! {
        Array Assign Async Await Binary Block Break Call Cast Closure Const Continue Field ForLoop
        Group If Index Infer Let Lit Loop Macro Match MethodCall Paren Path Range RawAddr Reference
        Repeat Return Struct Try TryBlock Tuple Unary Unsafe While Yield
    }
}

/// Those of an item count only if it is a function.
pub fn of_stmt(stmt: &Stmt) -> &[Attribute] {
    match stmt {
        Stmt::Local(local) => &local.attrs,
        Stmt::Expr(expr, _) => of_expr(leftmost(expr)),
        Stmt::Macro(call) => &call.attrs,
        Stmt::Item(Item::Fn(function)) => &function.attrs,
        Stmt::Item(_) => &[],
    }
}

/// syn gives an attribute before `a = b` or `a + b` to `a`.
fn leftmost(mut expr: &Expr) -> &Expr {
    loop {
        expr = match expr {
            Expr::Assign(assign) if assign.attrs.is_empty() => &assign.left,
            Expr::Binary(binary) if binary.attrs.is_empty() => &binary.left,
            Expr::Cast(cast) if cast.attrs.is_empty() => &cast.expr,
            _ => return expr,
        }
    }
}

/// Whether the last segment of the attribute's path is `name`.
pub fn is_named(attribute: &Attribute, name: &str) -> bool {
    attribute.path().segments.last().is_some_and(|segment| segment.ident == name)
}
