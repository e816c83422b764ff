//! Writes generated code. Its locals are hygienic, so they cannot meet the user's.
//!
//! The runtime is imported as `__rt` at the top of each marked function.

use proc_macro2::{Ident, Span, TokenStream};
use quote::ToTokens;
use syn::{Expr, Stmt, parse_quote};

use crate::common::visit_mut::{self, VisitMut};

pub use crate::derives::local;

/// As `quote!`, for hygienic code.
macro_rules! code {
    ($($token:tt)*) => { quote::quote_spanned!(proc_macro2::Span::mixed_site()=> $($token)*) };
}

pub(crate) use code;

pub fn numbered(name: &str, number: usize) -> Ident {
    local(&format!("{name}{number}"))
}

/// The same name, with errors about it shown at `span`.
pub fn located(mut name: Ident, span: Span) -> Ident {
    name.set_span(name.span().located_at(span));
    name
}

/// The token for the return type of a member.
pub fn returns(member: usize) -> Ident {
    numbered("returns", member)
}

/// The token for the tuple of a member's parameters.
pub fn parameters(member: usize) -> Ident {
    numbered("parameters", member)
}

/// The token for the type that a site's call gives.
pub fn given(is_awaited: bool) -> Ident {
    local(if is_awaited { "awaited" } else { "result" })
}

/// The token for the type of a temporary.
pub fn temporary(value: usize) -> Ident {
    numbered("temporary", value)
}

/// The verdict that the method call at `moment` moves its receiver.
pub fn consumes(moment: usize) -> Ident {
    numbered("consumes", moment)
}

/// Tokens for the types of `count` arguments.
pub fn argument_types(count: usize) -> Vec<Ident> {
    (0..count).map(|at| numbered("argument", at)).collect()
}

pub fn statements(tokens: &TokenStream) -> Vec<Stmt> {
    if tokens.is_empty() { Vec::new() } else { parse_quote!(#tokens) }
}

/// The expression `template`, with each `__fill` in it replaced by the next of `fillings`.
///
/// Printing and parsing the user's code instead would take quadratic time for nested code.
pub fn fill(template: &TokenStream, fillings: impl IntoIterator<Item = Expr>) -> Expr {
    struct Filler<I>(I);

    impl<I: Iterator<Item = Expr>> VisitMut for Filler<I> {
        fn visit_expr_mut(&mut self, expr: &mut Expr) {
            match expr {
                Expr::Path(path) if path.path.is_ident("__fill") => {
                    *expr = self.0.next().unwrap_or(Expr::PLACEHOLDER);
                }
                _ => visit_mut::visit_expr_mut(self, expr),
            }
        }
    }

    let mut expr = parse_quote!(#template);
    Filler(fillings.into_iter()).visit_expr_mut(&mut expr);
    expr
}

/// Puts `template` around `expr`, which takes the place of its `__fill`.
pub fn wrap(expr: &mut Expr, template: &TokenStream) {
    *expr = fill(template, [take(expr)]);
}

pub fn take(expr: &mut Expr) -> Expr {
    std::mem::replace(expr, Expr::PLACEHOLDER)
}

/// `body`, after `declarations`, and after each of `values` is given its name.
///
/// They behave as the operands of a call do: their temporaries live to the end of the user's
/// statement, and an early exit drops the values first.
pub fn operands(declarations: &TokenStream, values: Vec<(Ident, Expr)>, body: Expr) -> Expr {
    let (names, values): (Vec<_>, Vec<_>) = values.into_iter().unzip();
    let template = code!({
        #declarations
        let (#(mut #names,)*);
        match (#(#names = __fill,)*) { _ => __fill }
    });
    fill(&template, values.into_iter().chain([body]))
}

/// As [`operands`], for a `body` that has temporaries of the user's too.
pub fn operands_before(mut values: Vec<(Ident, Expr)>, body: Expr) -> Expr {
    if values.is_empty() {
        return body;
    }
    let outcome = local("outcome");
    values.push((outcome.clone(), body));
    operands(&code!(), values, parse_quote!(#outcome))
}

/// Nests `parts` in pairs, to a depth that rustc's recursion limit never meets.
pub fn balanced(
    parts: &[impl ToTokens],
    pair: &impl Fn(TokenStream, TokenStream) -> TokenStream,
) -> TokenStream {
    match parts {
        [] => code!(()),
        [only] => only.to_token_stream(),
        _ => {
            let (left, right) = parts.split_at(parts.len() / 2);
            pair(balanced(left, pair), balanced(right, pair))
        }
    }
}

pub fn pairs(parts: &[impl ToTokens]) -> TokenStream {
    balanced(parts, &|left, right| code!((#left, #right)))
}

/// `body` in a block whose braces have the span, and so the edition, of the user's `tail`.
///
/// From edition 2024 on, the operands and the temporaries of a block's last expression drop in the one
/// order of their making. Before it, and anywhere else, the operands go first.
pub fn as_tail(tail: Option<Span>, body: Expr) -> Expr {
    match tail {
        Some(span) => fill(&quote::quote_spanned!(span=> { __fill }), [body]),
        None => body,
    }
}

/// As [`operands`], for those of the last expression of a block. See [`as_tail`].
pub fn tail_operands(tail: Span, values: Vec<(Ident, Expr)>, body: Expr) -> Expr {
    values.into_iter().rfold(body, |rest, (name, value)| {
        fill(
            &code!({ let mut #name; (#name = __fill, __fill).1 }),
            [value, as_tail(Some(tail), rest)],
        )
    })
}

/// Takes out the root of `receiver`, and leaves `name`, unless the place can be written twice as it is.
pub fn hoist(receiver: &mut Expr, name: &Ident) -> Vec<(Ident, Expr)> {
    let root = super::syntax::root_mut(receiver);
    let is_value = !matches!(root, Expr::Path(_));
    let hoisted = is_value.then(|| (name.clone(), std::mem::replace(root, parse_quote!(#name))));
    if !matches!(receiver, Expr::Path(_) | Expr::Field(_) | Expr::Paren(_)) {
        wrap(receiver, &code!((__fill)));
    }
    hoisted.into_iter().collect()
}
