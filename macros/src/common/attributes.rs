//! Finds and removes attributes: those that syn keeps in each variant of a node, and those in tokens.

use proc_macro2::{Delimiter, Group, TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::punctuated::Punctuated;
use syn::{Attribute, Expr, Item, Meta, Stmt, Token};

use super::spelling::{is_punct, mentions};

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

pub fn has_named(attrs: &[Attribute], name: &str) -> bool {
    attrs.iter().any(|attr| is_named(attr, name))
}

/// The attribute called `name`, or a `cfg_attr` that may turn into it.
pub fn find<'a>(attrs: &'a [Attribute], name: &str) -> Option<&'a Attribute> {
    attrs.iter().find(|attr| match &attr.meta {
        Meta::List(list) if list.path.is_ident("cfg_attr") => mentions(list.tokens.clone(), name),
        _ => is_named(attr, name),
    })
}

/// The attributes that are named in `names`.
pub fn carried<'a>(
    attrs: &'a [Attribute],
    names: &'a [&str],
) -> impl Iterator<Item = &'a Attribute> {
    attrs.iter().filter(|attr| names.iter().any(|name| attr.path().is_ident(name)))
}

/// What the `#[repr]` attributes list. rustc reports one that does not parse.
pub fn repr_hints(attrs: &[Attribute]) -> impl Iterator<Item = Meta> + '_ {
    let parser = Punctuated::<Meta, Token![,]>::parse_terminated;
    carried(attrs, &["repr"]).filter_map(move |attr| attr.parse_args_with(parser).ok()).flatten()
}

/// `tokens` without the attributes that mention one of `names`, whose brackets go to `removed`.
pub fn strip(tokens: TokenStream, names: &[&str], removed: &mut dyn FnMut(&Group)) -> TokenStream {
    let mut kept: Vec<TokenTree> = Vec::new();
    for token in tokens {
        let TokenTree::Group(group) = token else {
            kept.push(token);
            continue;
        };
        let is_attribute = group.delimiter() == Delimiter::Bracket && is_punct(kept.last(), "#");
        if is_attribute && names.iter().any(|name| mentions(group.stream(), name)) {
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

/// The attributes of a function that is only fast when it is inlined.
///
/// An unoptimised build would add its locals to the frame of each recursive caller.
pub struct Hot;

impl ToTokens for Hot {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        tokens.extend(quote! {
            #[cfg_attr(debug_assertions, inline)]
            #[cfg_attr(not(debug_assertions), inline(always))]
        });
    }
}
