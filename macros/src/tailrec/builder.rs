//! Recognises a function that only builds a node. It cannot recurse, and without a guard it is inlined.

use quote::ToTokens;
use syn::visit_mut::{self, VisitMut};
use syn::{Block, Expr, Item, Macro, Signature};

use super::context::pointer;
use super::syntax;
use crate::common::spelling::mentions;

/// Whether it makes a pointer or a variant, and has no other call and no operator.
pub fn only_builds(signature: &Signature, body: &mut Block) -> bool {
    let mut search = Search::default();
    search.visit_block_mut(body);
    search.builds
        && !search.does_more
        && !mentions(body.to_token_stream(), &signature.ident.to_string())
}

#[derive(Default)]
struct Search {
    builds: bool,
    does_more: bool,
}

impl VisitMut for Search {
    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        match expr {
            Expr::Call(call) => match syntax::as_path(&call.func) {
                Some(path) if pointer::is_new(path) || syntax::may_be_union_variant(path) => {
                    self.builds = true;
                }
                Some(path)
                    if syntax::is_constructor(path)
                        || syntax::is_associated(path, &["Deep"], "new") => {}
                _ => self.does_more = true,
            },
            Expr::Array(_)
            | Expr::Block(_)
            | Expr::Field(_)
            | Expr::Group(_)
            | Expr::If(_)
            | Expr::Let(_)
            | Expr::Lit(_)
            | Expr::Match(_)
            | Expr::Paren(_)
            | Expr::Path(_)
            | Expr::Return(_)
            | Expr::Struct(_)
            | Expr::Tuple(_) => {}
            Expr::Unary(unary) if matches!(unary.op, syn::UnOp::Deref(_)) => {}
            _ => self.does_more = true,
        }
        visit_mut::visit_expr_mut(self, expr);
    }

    fn visit_item_mut(&mut self, _: &mut Item) {
        self.does_more = true;
    }

    fn visit_macro_mut(&mut self, _: &mut Macro) {
        self.does_more = true;
    }
}
