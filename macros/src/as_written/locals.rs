//! Rewrites a `let` statement, with or without `else`.

use proc_macro2::Ident;
use syn::spanned::Spanned;
use syn::{Error, Expr, Local, LocalInit, Pat, Stmt, parse_quote};

use super::case::{Origin, allowances};
use super::scrutinee::{Scrutinee, may_be_place};
use super::shape;
use super::walk::Walker;
use crate::body::code::{self, code};
use crate::body::extending::extends_temporary;
use crate::body::pattern;
use crate::body::syntax::{self, Place, bare};
use crate::common::visit_mut::VisitMut;

impl Walker {
    /// Gives the statements that take its place. `later` are those after it in its block.
    pub fn local(&mut self, mut local: Local, later: &mut Vec<Stmt>) -> Vec<Stmt> {
        self.visit_pat_mut(&mut local.pat);
        let pattern = local.pat.clone();
        let is_extending = local.init.as_ref().is_some_and(|init| extends_temporary(&init.expr));
        let outer = std::mem::replace(&mut self.is_extending, is_extending);
        // Variables that have no value yet cannot be declared again.
        let can_have_rests = local.init.is_some() || syntax::as_binding(&pattern).is_some();
        let mut statements = if self.needs_rewriting(&pattern) && local.init.is_some() {
            self.rewritten_local(local, later)
        } else {
            local.init.iter_mut().for_each(|init| self.visit_local_init_mut(init));
            vec![Stmt::Local(local)]
        };
        self.is_extending = outer;
        if can_have_rests {
            statements.extend(code::statements(&self.declare(&pattern)));
        } else {
            self.declare_without_rests(&pattern);
        }
        statements
    }

    fn rewritten_local(&mut self, mut local: Local, later: &mut Vec<Stmt>) -> Vec<Stmt> {
        let (rt, written, attrs) = (self.writer.rt.clone(), local.pat.clone(), local.attrs.clone());
        let Some(init) = &mut local.init else { return Vec::new() };
        let (span, mut scrutinee) = (init.expr.span(), self.scrutinee(&init.expr));
        self.visit_expr_mut(&mut init.expr);
        let kept = self.kept_temporary(init, &written, &mut scrutinee);
        let mut statements: Vec<_> =
            kept.iter().map(|(_, declaration)| declaration.clone()).collect();
        let Some((case, _)) = self.case(&written, None, &mut scrutinee) else {
            return vec![Stmt::Local(local)];
        };
        let mut otherwise = code!(_ => #rt::None);
        if init.diverge.is_none() {
            match self.writer.uncovered(&[&written], span) {
                Ok((all, body)) => {
                    let all = scrutinee.around(&all, false);
                    otherwise = code!(#all => #body);
                }
                Err(error) => self.errors.push(error),
            }
        }

        // Temporaries end with the statement, so then the binding has to be a part of it.
        let matched =
            if let Expr::Reference(own) = bare(&init.expr) { &own.expr } else { &init.expr };
        let binds_at_once = !Place::of(matched).is_simple();
        let (carried, binding) = (&case.carried, case.binding(&code!(#(#attrs)*), &rt));
        let (pattern, value) = match &case.values {
            Some(values) if binds_at_once => {
                let (slots, empty) = case.slots(&rt);
                statements.extend(code::statements(&code!(let #slots = #empty;)));
                local.attrs.extend(
                    syn::parse::Parser::parse2(syn::Attribute::parse_outer, allowances())
                        .into_iter()
                        .flatten(),
                );
                (case.names.clone(), values.clone())
            }
            Some(_) => (code!((#(#carried,)*)), code!((#(#carried,)*))),
            None => (code!(()), code!(())),
        };
        code::wrap(&mut init.expr, &self.choice(&case, &scrutinee, &value, &otherwise));
        let (_, diverge) =
            init.diverge.get_or_insert_with(|| (<_>::default(), parse_quote!({ #rt::mismatch() })));
        if binds_at_once {
            self.lend(&written, &case, &scrutinee);
        }
        self.visit_expr_mut(diverge);
        if let (Some((kept, _)), Expr::Block(otherwise)) = (&kept, &mut **diverge) {
            otherwise.block.stmts.splice(..0, code::statements(&code!(#rt::drop(#kept);)));
        }
        local.pat = shape::pattern(&code!(#rt::Some(#pattern)));
        local.attrs.push(parse_quote!(#[allow(clippy::question_mark)]));
        statements.push(Stmt::Local(local));
        if !binds_at_once {
            statements.extend(code::statements(&binding));
            self.lend(&written, &case, &scrutinee);
        }
        self.end_after_last_use(&written, later);
        statements
    }

    /// The plain `let` keeps a borrowed temporary to the end of the block, or until it fails. This gives
    /// that temporary a variable instead, and the statement that declares it.
    fn kept_temporary(
        &mut self,
        init: &mut LocalInit,
        written: &Pat,
        scrutinee: &mut Scrutinee,
    ) -> Option<(Ident, Stmt)> {
        let (is_extended, has_ref) = (extends_temporary(&init.expr), pattern::has_ref(written));
        let (place, is_borrowed) = match syntax::bare_mut(&mut init.expr) {
            Expr::Reference(reference) => (&mut *reference.expr, true),
            other => (other, false),
        };
        let root = syntax::root_mut(place);
        if extends_temporary(root)
            || is_borrowed && is_extended && may_be_place(root) && !matches!(root, Expr::Path(_))
        {
            let message = "`#[as_written]` cannot keep a borrowed temporary here for as long as `let` does; put it in a variable first";
            self.errors.push(Error::new_spanned(&*root, message));
        }
        (has_ref && !may_be_place(root) || is_borrowed && is_extended).then_some(())?;
        let kept = self.writer.fresh("kept");
        let value = std::mem::replace(root, parse_quote!(#kept));
        if !is_borrowed {
            scrutinee.subject.access = Origin::Borrowed;
            scrutinee.subject.variable = syntax::as_ident(&init.expr).cloned();
        }
        Some((kept.clone(), parse_quote!(#[allow(unused_mut)] let mut #kept = #value;)))
    }
}
