//! The part of the pass that reuses cells, in closures too.

use std::mem;

use proc_macro2::TokenStream;
use quote::ToTokens;
use syn::{Expr, ExprClosure};

use super::{Rewriter, after};
use crate::body::code::{self, code};
use crate::body::std_macros;
use crate::body::syntax::Node;
use crate::common::visit_mut::{self, VisitMut};
use crate::tailrec::emit::{Emitter, reuse};
use crate::tailrec::frame;

impl Rewriter<'_, '_> {
    pub(super) fn release(&mut self, node: Node) -> Option<TokenStream> {
        let spares = self.emitter.plan().reuse.holding.released.get(&node)?;
        let release = reuse::release(spares).filter(|_| !self.is_frozen);
        self.reuses |= release.is_some();
        release
    }

    /// Gives the closure variables of its own for its edits.
    pub(super) fn closure(&mut self, closure: &mut ExprClosure) {
        let is_split = |pattern| self.edits.contains_key(&Node::of(pattern));
        let is_frozen = self.is_frozen || closure.inputs.iter().any(is_split);
        let outer = (
            mem::replace(&mut self.in_closure, true),
            mem::replace(&mut self.is_frozen, is_frozen),
            mem::take(&mut self.reuses),
            mem::take(&mut self.emitter.hoisted),
        );
        visit_mut::visit_expr_closure_mut(self, closure);
        let declared =
            closure.inputs.last().map(|pattern| self.after_declaration(Node::of(pattern)));
        if self.reuses {
            let is_scoped = self.emitter.plan().reuse.scoped_closures.contains(&Node::of(closure));
            let scope = is_scoped.then(|| code!(let __scope = __rt::Scope::enter(true);));
            let hoisted = self.emitter.hoisted.declarations(&[], &[]);
            let body = after(&code!(#scope #hoisted #declared), code::take(&mut closure.body));
            // A closure captures by the edition of its first and last token.
            let (body, span) = (frame::in_place(body.to_token_stream()), closure.inputs_begin.span);
            *closure.body = code::fill(&quote::quote_spanned!(span=> { #body }), []);
        }
        (self.in_closure, self.is_frozen) = (outer.0, outer.1);
        (self.reuses, self.emitter.hoisted) = (self.reuses || outer.2, outer.3);
    }

    /// Edits the elements of `expr`, if it is a `vec!`. Gives whether any changed.
    pub(super) fn list(&mut self, expr: &mut Expr, node: Node) -> bool {
        let Expr::Macro(call) = expr else { return false };
        let elements = self.emitter.plan().macro_arguments.borrow_mut().remove(&node);
        let Some(mut elements) = elements.filter(|_| std_macros::is_list(&call.mac)) else {
            return false;
        };
        let outer = mem::take(&mut self.reuses);
        elements.iter_mut().rev().for_each(|element| self.visit_expr_mut(element));
        let has_changed = self.reuses;
        self.reuses |= outer;
        if has_changed {
            call.mac.tokens = code!(#(#elements),*);
        }
        has_changed
    }

    pub(super) fn reuse(&mut self, expr: &mut Expr, node: Node) {
        let plan = &self.emitter.plan().reuse;
        if let Some(redirect) = plan.redirected.get(&node) {
            let mut field = Emitter::opened_field(redirect);
            self.empty(&mut field, node);
            if !plan.openings[&redirect.value].always_moves {
                let gate = reuse::opened(redirect.value).0;
                self.empty(expr, node);
                field = code::fill(&code!(__rt::when!(#gate, #field, #expr)), []);
            }
            (*expr, self.reuses) = (field, true);
        } else if let Some(&filling) = plan.filled.get(&node) {
            self.reuses |= self.emitter.fill(expr, node, filling);
        } else {
            self.empty(expr, node);
        }
    }

    fn empty(&mut self, expr: &mut Expr, node: Node) {
        let Some(&emptied) = self.emitter.plan().reuse.emptied.get(&node) else { return };
        if emptied.is_captured && self.in_closure {
            // Later code names the spare, which has to get a type.
            let holder = self.emitter.holder(emptied.spare);
            code::wrap(
                expr,
                &code!({
                    __rt::never!(__rt::No.open((), #holder));
                    __fill
                }),
            );
            self.reuses = true;
        } else {
            self.reuses |= self.emitter.empty(expr, emptied);
        }
    }
}
