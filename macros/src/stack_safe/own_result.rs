//! Guesses whether a function returns what its own call did.
//!
//! If it does, a wrapper around its `impl Trait` would have to hold itself.

use std::collections::HashSet;

use proc_macro2::{Ident, TokenStream, TokenTree};
use quote::ToTokens;
use syn::{Block, Expr, Item, Local, Signature};

use super::cycles::Calls;
use super::exits::{self, boxed_value, each_value, is_named, values};
use crate::common::spelling::{is_among, mentions};
use crate::common::visit_mut::{self, VisitMut};

const UNWRAPPING: &[&str] = &["clone", "expect", "unwrap"];
#[rustfmt::skip]
const CHOOSING: &[&str] = &[
    "and_then", "find_map", "map_or", "map_or_else", "or", "or_else", "unwrap_or", "unwrap_or_else",
];

/// Whether an exit seems to give what a call of the function itself did, by any way.
pub fn is_returned(function: &Ident, body: &mut Block) -> bool {
    let mut held = Holders { function, names: HashSet::new() };
    held.visit_block_mut(body);
    let (mut exits, mut is_direct, mut is_indirect) = (0, false, false);
    each_value(body, &mut |value| {
        exits += 1;
        is_direct |= is_own_result(function, value);
        is_indirect |= held.is(value) || may_pass_on(function, value);
    });
    // A call at the only exit is of a namesake, as in `self.items.iter()`.
    is_direct && exits > 1 || is_indirect
}

/// Whether the body seems to box a value, and not only a call that it awaits.
pub fn makes_a_box(sig: &Signature, body: &Block) -> bool {
    let has = |word| mentions(body.to_token_stream(), word);
    has("dyn")
        || has("boxed")
        || has("Box") && (sig.asyncness.is_none() || !new_boxes(body.to_token_stream()).is_empty())
}

/// The argument of each outermost `Box::new(..)`, also inside macros.
fn new_boxes(tokens: TokenStream) -> Vec<TokenStream> {
    let tokens: Vec<_> = tokens.into_iter().collect();
    let mut found = Vec::new();
    for (at, token) in tokens.iter().enumerate() {
        let TokenTree::Group(group) = token else { continue };
        match &tokens[..at] {
            [.., TokenTree::Ident(owner), _, _, TokenTree::Ident(name)]
                if owner == "Box" && name == "new" =>
            {
                found.push(group.stream());
            }
            _ => found.extend(new_boxes(group.stream())),
        }
    }
    found
}

/// Whether a loop, a macro or a method that chooses a value names the function, and may give its result.
fn may_pass_on(function: &Ident, expr: &Expr) -> bool {
    let name = function.to_string();
    let is_choice = matches!(expr, Expr::MethodCall(call) if is_among(&call.method, CHOOSING));
    (is_choice || matches!(expr, Expr::Loop(_) | Expr::Macro(_)))
        && mentions(expr.to_token_stream(), &name)
        && !Calls::of(expr).boxes(function)
        && !new_boxes(expr.to_token_stream()).into_iter().any(|content| mentions(content, &name))
}

fn is_own_result(function: &Ident, expr: &Expr) -> bool {
    match expr {
        Expr::Call(call) => is_named(&call.func, function),
        Expr::MethodCall(call) if call.method == *function => true,
        Expr::MethodCall(call) => {
            is_among(&call.method, UNWRAPPING) && is_own_result(function, &call.receiver)
        }
        Expr::Await(inner) => {
            is_own_result(function, boxed_value(&inner.base).unwrap_or(&inner.base))
        }
        Expr::Try(inner) => is_own_result(function, &inner.expr),
        _ => false,
    }
}

/// Finds the variables that may hold the function's own result.
struct Holders<'a> {
    function: &'a Ident,
    /// Each word of a pattern or a place that takes such a result.
    names: HashSet<String>,
}

impl Holders<'_> {
    /// Whether this is one of the variables, a part of one, or a tuple with one.
    fn is(&self, value: &Expr) -> bool {
        match value {
            Expr::Path(path) => {
                path.path.get_ident().is_some_and(|name| self.names.contains(&name.to_string()))
            }
            Expr::Tuple(tuple) => tuple.elems.iter().any(|part| self.is(part)),
            Expr::Try(inner) => self.is(&inner.expr),
            Expr::Field(field) => self.is(&field.base),
            Expr::MethodCall(call) => {
                (is_among(&call.method, UNWRAPPING) || is_among(&call.method, CHOOSING))
                    && (self.is(&call.receiver) || call.args.iter().any(|other| self.is(other)))
            }
            _ => false,
        }
    }

    fn takes(&mut self, taker: TokenStream, value: &mut Expr) {
        let mut is_own = false;
        let mut check =
            |value: &mut Expr| is_own |= is_own_result(self.function, value) || self.is(value);
        exits::tails(value, &mut |tail| values(tail, &mut check));
        if is_own {
            self.add(taker);
        }
    }

    fn add(&mut self, tokens: TokenStream) {
        for token in tokens {
            match token {
                TokenTree::Ident(name) => drop(self.names.insert(name.to_string())),
                TokenTree::Group(group) => self.add(group.stream()),
                _ => {}
            }
        }
    }
}

// Each visits its parts first, since their variables may be what it takes.
impl VisitMut for Holders<'_> {
    fn visit_local_mut(&mut self, local: &mut Local) {
        visit_mut::visit_local_mut(self, local);
        if let Some(init) = &mut local.init {
            self.takes(local.pat.to_token_stream(), &mut init.expr);
        }
    }

    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        // An arm's body comes after its pattern.
        if let Expr::Match(choice) = expr {
            let patterns = choice.arms.iter().map(|arm| arm.pat.to_token_stream()).collect();
            self.takes(patterns, &mut choice.expr);
        }
        visit_mut::visit_expr_mut(self, expr);
        match expr {
            Expr::Assign(assign) => self.takes(assign.left.to_token_stream(), &mut assign.right),
            Expr::Let(test) => self.takes(test.pat.to_token_stream(), &mut test.expr),
            _ => {}
        }
    }

    fn visit_item_mut(&mut self, _: &mut Item) {}
}
