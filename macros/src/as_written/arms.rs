//! Rewrites a `match`. It stays one, on the same value and with the same bodies.

use proc_macro2::TokenStream;
use syn::spanned::Spanned;
use syn::{Arm, Error, Expr, Pat, parse_quote};

use super::case::Case;
use super::scrutinee::Scrutinee;
use super::shape;
use super::walk::Walker;
use crate::body::code::{self, code};
use crate::body::pattern::is_irrefutable;
use crate::common::visit_mut::VisitMut;

/// The pattern of an arm, and its guard.
fn parts(arm: &mut Pat) -> (&mut Pat, Option<&mut Expr>) {
    match arm {
        Pat::Guard(guarded) => (&mut guarded.pat, Some(&mut guarded.guard)),
        pattern => (pattern, None),
    }
}

impl Walker {
    pub fn match_expression(&mut self, expr: &mut Expr) {
        let Expr::Match(written) = expr else { return };
        let mut scrutinee = self.scrutinee(&written.expr);
        self.visit_expr_mut(&mut written.expr);
        written.arms.iter_mut().for_each(|arm| self.visit_pat_mut(parts(&mut arm.pat).0));
        let unguarded: Vec<_> = written
            .arms
            .iter()
            .map(|arm| &arm.pat)
            .filter(|own| !matches!(own, Pat::Guard(_)))
            .collect();
        let is_rewritten = written.arms.iter().any(|arm| self.needs_rewriting(&arm.pat));
        let last = (is_rewritten && !unguarded.iter().copied().any(is_irrefutable))
            .then(|| self.writer.uncovered(&unguarded, written.expr.span()));

        let (mut before, mut have_rests) = (TokenStream::new(), Vec::new());
        for arm in &mut written.arms {
            let (case, has_rest) = self.scoped(|this| this.arm(arm, &mut scrutinee)).unzip();
            before.extend(case.map(|case| case.before));
            have_rests.push(has_rest == Some(true));
            if is_rewritten {
                arm.comma.get_or_insert_default();
            }
        }
        match last {
            Some(Ok((all, body))) => written.arms.push(parse_quote!(#all => #body)),
            Some(Err(error)) => self.errors.push(error),
            None => {}
        }
        if scrutinee.rests.1 > 0 {
            for (arm, has_rest) in
                written.arms.iter_mut().zip(have_rests.into_iter().chain([false]))
            {
                let pattern = parts(&mut arm.pat).0;
                *pattern = shape::pattern(&scrutinee.around(pattern, has_rest));
            }
            code::wrap(&mut written.expr, &scrutinee.template(&self.writer.rt));
        }
        if !before.is_empty() {
            code::wrap(expr, &code!({ #before __fill }));
        }
    }

    /// Gives its case if it is rewritten, and whether that uses the scrutinee's rests.
    fn arm(&mut self, arm: &mut Arm, scrutinee: &mut Scrutinee) -> Option<(Case, bool)> {
        let (pattern, mut guard) = parts(&mut arm.pat);
        let mut statements = self.declare(pattern);
        if let Some(guard) = &mut guard {
            self.guard(pattern, guard);
        }
        let case = self
            .needs_rewriting(pattern)
            .then(|| self.case(pattern, guard.as_deref(), scrutinee))
            .flatten();
        if let Some((case, _)) = &case {
            // A variable may be only for the guard, which has its own.
            let attrs = guard.is_some().then(|| code!(#[allow(unused_variables)]));
            statements = [case.binding(&attrs, &self.writer.rt), statements].into_iter().collect();
            self.lend(pattern, case, scrutinee);
            if let Expr::Block(body) = &mut *arm.body {
                self.end_after_last_use(pattern, &mut body.block.stmts);
            }
            let Case { pattern, guard, .. } = case;
            let rewritten: Arm = syn::parse_quote_spanned!(proc_macro2::Span::mixed_site()=> #pattern if #guard => {});
            arm.pat = rewritten.pat;
        }
        self.branch(&mut arm.body, &statements);
        case
    }

    fn guard(&mut self, pattern: &Pat, guard: &mut Expr) {
        if has_let(guard) {
            if self.needs_rewriting(pattern) {
                let message = "`#[as_written]` cannot bind in the guard of such an arm; move this `let` into the arm";
                self.errors.push(Error::new_spanned(&*guard, message));
            }
            return self.chain(guard);
        }
        // The guard has its own view of the arm's variables, with no rests beside them.
        self.scoped(|this| {
            this.declare_without_rests(pattern);
            this.visit_expr_mut(guard);
        });
    }
}

fn has_let(condition: &Expr) -> bool {
    match condition {
        Expr::Binary(both) => has_let(&both.left) || has_let(&both.right),
        other => matches!(other, Expr::Let(_)),
    }
}
