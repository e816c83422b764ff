//! Rewrites the `let` of an `if` or a `while`. It stays one, so that its temporaries end when they did.

use proc_macro2::TokenStream;
use quote::quote_spanned;
use syn::{BinOp, Block, Expr, ExprBinary, ExprLet, Pat};

use super::case::{Case, allowances};
use super::shape;
use super::walk::Walker;
use crate::body::code::{self, code};
use crate::common::visit_mut::VisitMut;

impl Walker {
    /// Walks the condition and the block of an `if` or a `while`.
    pub fn conditional(&mut self, condition: &mut Expr, block: &mut Block) {
        self.scoped(|this| {
            let mut statements = TokenStream::new();
            if let Expr::Let(test) = condition {
                let (case, pattern) = this.test(test);
                if let Some(case) = case {
                    statements.extend(case.binding(&code!(), &this.writer.rt));
                    this.end_after_last_use(&pattern, &mut block.stmts);
                }
                statements.extend(this.declare(&pattern));
            } else {
                this.chain(condition);
            }
            this.body(block, &statements);
        });
    }

    /// Walks a condition whose `let`s are seen by the tests after them, so that no statement can follow one.
    pub fn chain(&mut self, condition: &mut Expr) {
        let (last, earlier) = match &mut *condition {
            Expr::Binary(both) if matches!(both.op, BinOp::And(_)) => {
                (&mut *both.right, Some(&mut *both.left))
            }
            only => (&mut *only, None),
        };
        if let Some(earlier) = earlier {
            self.chain(earlier);
        }
        let Expr::Let(test) = last else { return self.visit_expr_mut(last) };
        let (case, pattern) = self.test(test);
        self.declare_without_rests(&pattern);
        let Some(case) = case else { return };

        // rustc takes the edition of a link from its first and last token.
        let span = test.let_token.span;
        code::wrap(&mut test.expr, &quote_spanned!(span=> (__fill,).0));
        let (Case { names, values: Some(values), .. }, allowances) = (&case, allowances()) else {
            return;
        };
        let values = code!({ #allowances let __values = #values; __values });
        for (pattern, value) in [case.slots(&self.writer.rt), (names.clone(), values)] {
            let right =
                Box::new(code::fill(&quote_spanned!(span=> let #pattern = (#value,).0), []));
            let (left, op) =
                (Box::new(code::take(condition)), BinOp::And(syn::Token![&&]([span; 2])));
            *condition = Expr::Binary(ExprBinary { attrs: Vec::new(), left, op, right });
        }
    }

    /// Has the `let` of a condition only choose. Gives what binds after that, and the user's pattern.
    fn test(&mut self, test: &mut ExprLet) -> (Option<Case>, Pat) {
        let mut scrutinee = self.scrutinee(&test.expr);
        self.visit_expr_mut(&mut test.expr);
        self.visit_pat_mut(&mut test.pat);
        let pattern = (*test.pat).clone();
        let case =
            self.needs_rewriting(&pattern).then(|| self.case(&pattern, None, &mut scrutinee));
        let Some((case, has_rest)) = case.flatten() else { return (None, pattern) };
        let (rt, rests) = (&self.writer.rt, has_rest.then_some(&scrutinee.rests.0));
        let (carried, otherwise) = (case.carried.iter().chain(rests), code!(_ => #rt::None));
        let carried = code!((#(#carried,)*));
        *test.pat = shape::pattern(&code!(#rt::Some(#carried)));
        code::wrap(&mut test.expr, &self.choice(&case, &scrutinee, &carried, &otherwise));
        self.lend(&pattern, &case, &scrutinee);
        (Some(case), pattern)
    }
}
