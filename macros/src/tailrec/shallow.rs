//! Recognises the accessors and smart constructors that cannot recurse. Without a guard they are inlined.

use std::collections::HashSet;

use syn::{
    BinOp, Block, Expr, ExprBinary, FnArg, ImplItem, Item, ItemImpl, Macro, Pat, Signature, UnOp,
};

use super::context::pointer;
use crate::as_written::{for_loop, is_runtime_path};
use crate::body::syntax;
use crate::common::spelling::{self, is_among};
use crate::common::visit_mut::{self, VisitMut};

/// The longest chain of shallow methods, whose frames all count as their caller's.
const MAX_CHAIN: usize = 3;

/// The names of those methods of an inherent impl that call only each other, with no cycle.
pub fn methods(block: &mut ItemImpl) -> HashSet<String> {
    let mut shallow = HashSet::new();
    for _ in 1..MAX_CHAIN {
        let names = block.items.iter_mut().filter_map(|item| {
            let ImplItem::Fn(method) = item else { return None };
            is_shallow(&method.sig, &mut method.block, &shallow)
                .then(|| syntax::name(&method.sig.ident))
        });
        shallow = names.collect();
    }
    shallow
}

/// Whether it has no call but of constructors and the `methods`, and no operator but on numbers. What
/// `#[as_written]` has put in place of a pattern does not count.
pub fn is_shallow(signature: &Signature, body: &mut Block, methods: &HashSet<String>) -> bool {
    let numbers = signature.inputs.iter().filter_map(|input| match input {
        FnArg::Typed(typed) if spelling::is_scalar(&typed.ty) => syntax::as_binding(&typed.pat),
        _ => None,
    });
    let mut search =
        CallFinder { methods, numbers: numbers.map(syntax::name).collect(), may_recurse: false };
    search.visit_block_mut(body);
    // These can call themselves with no call to be seen, and one with a capital passes for a constructor.
    let is_implicit = is_among(&signature.ident, &["deref", "deref_mut", "drop"]);
    !search.may_recurse && !is_implicit && !syntax::is_capitalised(&signature.ident)
}

struct CallFinder<'a> {
    methods: &'a HashSet<String>,
    /// The parameters that are numbers, and that nothing so far has shadowed.
    numbers: HashSet<String>,
    may_recurse: bool,
}

impl CallFinder<'_> {
    fn is_number(&self, expr: &Expr) -> bool {
        match syntax::bare(expr) {
            Expr::Binary(binary) => self.is_built_in(binary),
            Expr::Call(call) => syntax::as_path(&call.func).is_some_and(is_runtime_path),
            other => {
                syntax::is_literal(other)
                    || syntax::as_ident(other)
                        .is_some_and(|name| self.numbers.contains(&syntax::name(name)))
            }
        }
    }

    fn is_built_in(&self, binary: &ExprBinary) -> bool {
        matches!(binary.op, BinOp::And(_) | BinOp::Or(_))
            || self.is_number(&binary.left) && self.is_number(&binary.right)
    }

    fn is_shallow_function(&self, path: &syn::Path) -> bool {
        let is_method = || {
            syntax::segment(path, 0).is_some_and(|name| self.methods.contains(&syntax::name(name)))
        };
        syntax::is_constructor(path)
            || is_runtime_path(path)
            || for_loop::is_request(path)
            || pointer::is_new(path)
            || syntax::is_associated(path, &["Deep"], "new")
            || syntax::segment(path, 1).is_some_and(|owner| owner == "Self") && is_method()
    }
}

impl VisitMut for CallFinder<'_> {
    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        let is_shallow = match &*expr {
            Expr::Call(call) => {
                syntax::as_path(&call.func).is_some_and(|path| self.is_shallow_function(path))
            }
            // Only generated code has such names.
            Expr::MethodCall(call) if syntax::name(&call.method).starts_with("__") => true,
            Expr::MethodCall(call) => {
                syntax::as_ident(&call.receiver).is_some_and(|name| name == "self")
                    && self.methods.contains(&syntax::name(&call.method))
            }
            Expr::Binary(binary) => self.is_built_in(binary),
            Expr::Unary(unary) => matches!(unary.op, UnOp::Deref(_)) || self.is_number(&unary.expr),
            Expr::Block(_)
            | Expr::Assign(_)
            | Expr::Break(_)
            | Expr::Loop(_)
            | Expr::Macro(_)
            | Expr::Array(_)
            | Expr::Cast(_)
            | Expr::Field(_)
            | Expr::Group(_)
            | Expr::If(_)
            | Expr::Let(_)
            | Expr::Lit(_)
            | Expr::Match(_)
            | Expr::Paren(_)
            | Expr::Path(_)
            | Expr::Reference(_)
            | Expr::Return(_)
            | Expr::Struct(_)
            | Expr::Tuple(_) => true,
            _ => false,
        };
        self.may_recurse |= !is_shallow;
        visit_mut::visit_expr_mut(self, expr);
    }

    fn visit_pat_mut(&mut self, pattern: &mut Pat) {
        if let Pat::Ident(binding) = pattern {
            self.numbers.remove(&syntax::name(&binding.ident));
        }
        visit_mut::visit_pat_mut(self, pattern);
    }

    fn visit_item_mut(&mut self, item: &mut Item) {
        self.may_recurse |= !matches!(item, Item::Use(_));
    }

    fn visit_macro_mut(&mut self, call: &mut Macro) {
        self.may_recurse |= !is_runtime_path(&call.path);
    }
}
