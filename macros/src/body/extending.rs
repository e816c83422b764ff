//! The temporaries that a `let` keeps alive to the end of its block.

use syn::Expr;

use super::syntax::{self, Place, bare};

/// Whether this is `&Unit` or `&CONSTANT`, which is a temporary if its type has a `Drop` impl.
pub fn borrows_unit_value(expr: &Expr) -> bool {
    let is_own = |path| syntax::is_constructor(path) && !syntax::ends_in(path, &["None"]);
    matches!(
        bare(expr),
        Expr::Reference(reference) if syntax::as_path(&reference.expr).is_some_and(is_own)
    )
}

/// Whether `test` holds of `expr`, or of a part of it whose temporaries a `let` may keep alive.
fn any_extending(expr: &Expr, test: &impl Fn(&Expr) -> bool) -> bool {
    let inside = |expr| any_extending(expr, test);
    let tail = |block| {
        matches!(
            syntax::last_statement(block), Some((_, syn::Stmt::Expr(tail, None))) if inside(tail)
        )
    };
    test(bare(expr))
        || match bare(expr) {
            Expr::Reference(reference) => inside(&reference.expr),
            Expr::Cast(cast) => inside(&cast.expr),
            Expr::Block(inner) => tail(&inner.block),
            Expr::Unsafe(inner) => tail(&inner.block),
            Expr::If(branches) => {
                tail(&branches.then_branch)
                    || branches.else_branch.iter().any(|(_, other)| inside(other))
            }
            Expr::Match(arms) => arms.arms.iter().any(|arm| inside(&arm.body)),
            other => syntax::constructor_fields(other).into_iter().flatten().any(inside),
        }
}

/// Whether `let x = expr` keeps a temporary alive for as long as `x`.
pub fn extends_temporary(expr: &Expr) -> bool {
    any_extending(expr, &|part| match part {
        Expr::Reference(reference) => {
            !matches!(Place::of(&reference.expr).root, Expr::Path(_) | Expr::Lit(_))
                || borrows_unit_value(part)
        }
        _ => false,
    })
}

/// Whether it does so to one that the walk loses sight of: in `pin!`, or in a branch.
pub fn hides_temporary(expr: &Expr) -> bool {
    any_extending(expr, &|part| match part {
        Expr::Macro(call) => syntax::ends_in(&call.mac.path, &["pin", "format_args"]),
        _ => matches!(part, Expr::If(_) | Expr::Match(_)) && extends_temporary(part),
    })
}
