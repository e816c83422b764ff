//! Finds and removes attributes: those that syn keeps in each variant of a node, and those in tokens.

use proc_macro2::{Delimiter, Group, TokenStream, TokenTree};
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

/// Those of an item that may have code in it.
pub fn of_item(item: &mut Item) -> Option<&mut Vec<Attribute>> {
    match item {
        Item::Fn(item) => Some(&mut item.attrs),
        Item::Impl(item) => Some(&mut item.attrs),
        Item::Mod(item) => Some(&mut item.attrs),
        Item::Trait(item) => Some(&mut item.attrs),
        _ => None,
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

/// The attributes that are named in `names`.
pub fn carried<'a>(
    attrs: &'a [Attribute],
    names: &'a [&str],
) -> impl Iterator<Item = &'a Attribute> {
    attrs.iter().filter(|attr| names.iter().any(|name| attr.path().is_ident(name)))
}

/// `tokens` without the attributes that mention one of `names`, whose brackets go to `removed`.
pub fn strip(tokens: TokenStream, names: &[&str], removed: &mut dyn FnMut(&Group)) -> TokenStream {
    let mut kept: Vec<TokenTree> = Vec::new();
    for token in tokens {
        let TokenTree::Group(group) = token else {
            kept.push(token);
            continue;
        };
        let is_attribute = group.delimiter() == Delimiter::Bracket
            && matches!(kept.last(), Some(TokenTree::Punct(pound)) if pound.as_char() == '#');
        if is_attribute && names_any(group.stream(), names) {
            kept.pop();
            removed(&group);
        } else {
            let mut stripped = Group::new(group.delimiter(), strip(group.stream(), names, removed));
            stripped.set_span(group.span());
            kept.push(stripped.into());
        }
    }
    kept.into_iter().collect()
}

fn names_any(attribute: TokenStream, names: &[&str]) -> bool {
    attribute.into_iter().any(|token| match token {
        TokenTree::Ident(ident) => names.iter().any(|name| ident == name),
        TokenTree::Group(group) => names_any(group.stream(), names),
        _ => false,
    })
}
