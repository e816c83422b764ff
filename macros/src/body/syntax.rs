//! What can be told about a piece of code from its spelling alone.

use std::collections::HashSet;

use proc_macro2::{Ident, Span, TokenStream, TokenTree};
use quote::ToTokens;
use syn::ext::IdentExt;
use syn::parse::Parser;
use syn::{Block, Expr, Member, Pat, Path, Stmt, UnOp};

use crate::common::spelling::{is_among, is_punct};

/// Methods of std's traits whose result does not borrow from the receiver.
pub const COPYING: &[&str] = &["clone", "to_owned", "to_string"];

/// The identity of a node in a syntax tree, until the tree is changed.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct Node {
    address: usize,
    /// Tells a statement from the expression that it starts with.
    size: usize,
}

impl Node {
    pub fn of<T>(node: &T) -> Self {
        Self { address: std::ptr::from_ref(node).addr(), size: size_of::<T>() }
    }
}

/// `expr` without parentheses, visible or made by `macro_rules!`.
pub fn bare(mut expr: &Expr) -> &Expr {
    loop {
        expr = match expr {
            Expr::Paren(inner) => &inner.expr,
            Expr::Group(inner) => &inner.expr,
            _ => return expr,
        }
    }
}

pub fn bare_mut(expr: &mut Expr) -> &mut Expr {
    match expr {
        Expr::Paren(inner) => bare_mut(&mut inner.expr),
        Expr::Group(inner) => bare_mut(&mut inner.expr),
        _ => expr,
    }
}

pub fn name(ident: &Ident) -> String {
    ident.unraw().to_string()
}

pub fn as_path(expr: &Expr) -> Option<&Path> {
    match bare(expr) {
        Expr::Path(path) if path.qself.is_none() => Some(&path.path),
        _ => None,
    }
}

pub fn as_ident(expr: &Expr) -> Option<&Ident> {
    as_path(expr)?.get_ident()
}

/// The segment that is `back` before the last.
pub fn segment(path: &Path, back: usize) -> Option<&Ident> {
    path.segments.iter().nth_back(back).map(|segment| &segment.ident)
}

pub fn ends_in(path: &Path, names: &[&str]) -> bool {
    segment(path, 0).is_some_and(|last| is_among(last, names))
}

/// Whether this is `Owner::function`, for one of `owners`.
pub fn is_associated(path: &Path, owners: &[&str], function: &str) -> bool {
    ends_in(path, &[function]) && segment(path, 1).is_some_and(|owner| is_among(owner, owners))
}

pub fn is_capitalised(ident: &Ident) -> bool {
    name(ident).trim_start_matches('_').starts_with(char::is_uppercase)
}

pub fn is_constructor(path: &Path) -> bool {
    segment(path, 0).is_some_and(is_capitalised)
}

/// A union's variant cannot be imported, so it is always written after its type.
pub fn may_be_union_variant(path: &Path) -> bool {
    is_constructor(path)
        && segment(path, 1).is_some_and(is_capitalised)
        && !ends_in(path, &["Some", "Ok", "Err"])
}

/// Whether the path is in `UPPER_CASE`, as constants and statics are.
pub fn is_constant(path: &Path) -> bool {
    segment(path, 0).is_some_and(|last| {
        let name = name(last);
        name.len() > 1 && !name.contains(char::is_lowercase)
    })
}

#[derive(Clone, PartialEq)]
pub enum Projection {
    Field(Member),
    Deref,
    Index,
}

/// `path` without its dereferences, which may also be left unwritten.
pub fn fields_of(path: &[Projection]) -> Vec<Projection> {
    path.iter().filter(|step| **step != Projection::Deref).cloned().collect()
}

/// The place that `path` leads to from `root`. It ends before any index.
pub fn project(root: &impl ToTokens, path: &[Projection]) -> TokenStream {
    let known = path.iter().take_while(|step| **step != Projection::Index);
    known.fold(root.to_token_stream(), |place, step| {
        if let Projection::Field(member) = step {
            quote::quote!(#place.#member)
        } else {
            quote::quote!((*#place))
        }
    })
}

pub fn overlap(first: &[Projection], second: &[Projection]) -> bool {
    first.starts_with(second) || second.starts_with(first)
}

/// An expression seen as a root and the fields, dereferences and indices that follow it.
pub struct Place<'a> {
    pub root: &'a Expr,
    /// From the root outwards, each with the expression that ends in it.
    pub projections: Vec<(Projection, &'a Expr)>,
}

impl<'a> Place<'a> {
    pub fn of(expr: &'a Expr) -> Self {
        let (mut root, mut projections) = (bare(expr), Vec::new());
        loop {
            let (projection, inner) = match root {
                Expr::Field(field) => (Projection::Field(field.member.clone()), &field.base),
                Expr::Index(index) => (Projection::Index, &index.expr),
                Expr::Unary(unary) if matches!(unary.op, UnOp::Deref(_)) => {
                    (Projection::Deref, &unary.expr)
                }
                _ => break,
            };
            projections.push((projection, root));
            root = bare(inner);
        }
        projections.reverse();
        Self { root, projections }
    }

    pub fn path(&self) -> Vec<Projection> {
        self.projections.iter().map(|(projection, _)| projection.clone()).collect()
    }

    /// The root and the places on the way, without the whole unless it is the root.
    pub fn prefixes(&self) -> impl Iterator<Item = &'a Expr> + '_ {
        let inner = self.projections.iter().map(|(_, expr)| *expr);
        [self.root].into_iter().chain(inner).take(self.projections.len().max(1))
    }

    pub fn has_index(&self) -> bool {
        self.projections.iter().any(|(projection, _)| *projection == Projection::Index)
    }

    /// Whether it is a name with fields and dereferences, which can be evaluated twice.
    pub fn is_simple(&self) -> bool {
        matches!(self.root, Expr::Path(_)) && !self.has_index()
    }
}

/// The expression at the root of a place.
pub fn root_mut(expr: &mut Expr) -> &mut Expr {
    let is_root = Place::of(expr).projections.is_empty();
    match bare_mut(expr) {
        root if is_root => root,
        Expr::Field(field) => root_mut(&mut field.base),
        Expr::Index(index) => root_mut(&mut index.expr),
        Expr::Unary(unary) => root_mut(&mut unary.expr),
        root => root,
    }
}

/// Whether this is a literal, perhaps negated, or `()`.
pub fn is_literal(expr: &Expr) -> bool {
    match bare(expr) {
        Expr::Lit(_) => true,
        Expr::Unary(unary) => {
            matches!((&unary.op, bare(&unary.expr)), (UnOp::Neg(_), Expr::Lit(_)))
        }
        Expr::Tuple(tuple) => tuple.elems.is_empty(),
        _ => false,
    }
}

/// The last statement that is not an item, and its position.
pub fn last_statement(block: &Block) -> Option<(usize, &Stmt)> {
    block.stmts.iter().enumerate().rfind(|(_, stmt)| !matches!(stmt, Stmt::Item(_)))
}

/// Equal for names that one macro expansion wrote. Spans have no stable comparison but this.
pub fn hygiene(ident: &Ident) -> String {
    format!("{:?}", Span::call_site().resolved_at(ident.span()))
}

/// Calls `visit` on each token with those that follow it in its group, until it returns true.
pub fn any_token(
    tokens: TokenStream,
    visit: &mut impl FnMut(&TokenTree, &[TokenTree]) -> bool,
) -> bool {
    let tokens: Vec<_> = tokens.into_iter().collect();
    tokens.iter().enumerate().any(|(at, token)| {
        visit(token, &tokens[at + 1..])
            || matches!(token, TokenTree::Group(group) if any_token(group.stream(), visit))
    })
}

/// The name of the macro that `token` starts a call of.
fn macro_name<'a>(token: &'a TokenTree, after: &[TokenTree]) -> Option<&'a Ident> {
    let is_call = is_punct(after.first(), "!") && matches!(after.get(1), Some(TokenTree::Group(_)));
    match token {
        TokenTree::Ident(name) if is_call && name != "if" && name != "while" => Some(name),
        _ => None,
    }
}

/// Every identifier in `code`, whatever it names.
pub fn all_names(code: &impl ToTokens) -> HashSet<String> {
    let mut names = HashSet::new();
    any_token(code.to_token_stream(), &mut |token, _| {
        if let TokenTree::Ident(word) = token {
            names.insert(name(word));
        }
        false
    });
    names
}

/// Every word in `code` that may be a variable, those captured by format strings included.
pub fn words(code: &impl ToTokens) -> Vec<Ident> {
    let (mut words, mut is_member) = (Vec::new(), false);
    let mut after_dot = false;
    any_token(code.to_token_stream(), &mut |token, _| {
        match token {
            TokenTree::Ident(word) if !is_member => words.push(word.clone()),
            TokenTree::Literal(literal) => words.extend(captures(literal)),
            _ => {}
        }
        let is_dot = is_punct(Some(token), ".");
        let is_joined =
            matches!(token, TokenTree::Punct(p) if p.spacing() == proc_macro2::Spacing::Joint);
        is_member = is_dot && !after_dot;
        after_dot = is_dot && is_joined;
        false
    });
    words
}

fn captures(literal: &proc_macro2::Literal) -> Vec<Ident> {
    let text = literal.to_string().replace("{{", "");
    let placeholders = text.split('{').skip(1).filter_map(|rest| rest.split_once('}'));
    let names = placeholders
        .flat_map(|(inside, _)| inside.split(|c: char| !c.is_alphanumeric() && c != '_'));
    // To lex a bad number, such as the `2e` of `{:.2e}`, fails the build.
    let names = names.filter(|name| {
        !name.starts_with(char::is_numeric) && Ident::parse_any.parse_str(name).is_ok()
    });
    names.map(|name| Ident::new(name, literal.span())).collect()
}

/// Whether `code` has the keyword. `'static` is not `static`.
pub fn has_keyword(code: &impl ToTokens, keyword: &str) -> bool {
    let mut is_lifetime = false;
    any_token(code.to_token_stream(), &mut |token, _| {
        let is_found = !is_lifetime && matches!(token, TokenTree::Ident(word) if word == keyword);
        is_lifetime = is_punct(Some(token), "'");
        is_found
    })
}

/// Whether `code` calls a macro whose name passes `test`.
pub fn has_macro(code: &impl ToTokens, test: impl Fn(&Ident) -> bool) -> bool {
    any_token(code.to_token_stream(), &mut |token, after| {
        macro_name(token, after).is_some_and(&test)
    })
}

/// Whether `code` names raw pointers or pins, and so may rely on the address of a value.
pub fn sees_addresses(code: &impl ToTokens) -> bool {
    const WORDS: &[&str] =
        &["NonNull", "addr_of", "addr_of_mut", "as_mut_ptr", "as_ptr", "new_unchecked"];

    any_token(code.to_token_stream(), &mut |token, after| match (token, after.first()) {
        (TokenTree::Ident(word), next) => {
            word == "ptr" && is_punct(next, ":") || is_among(word, WORDS)
        }
        (_, Some(TokenTree::Ident(word))) => {
            is_punct(Some(token), "*") && (word == "const" || word == "mut")
                || is_punct(Some(token), "&") && word == "raw" && after.len() > 2
        }
        _ => false,
    })
}

/// `pattern` without parentheses, a guard or a type.
pub fn bare_pattern(pattern: &Pat) -> &Pat {
    match pattern {
        Pat::Paren(inner) => bare_pattern(&inner.pat),
        Pat::Guard(inner) => bare_pattern(&inner.pat),
        Pat::Type(inner) => bare_pattern(&inner.pat),
        _ => pattern,
    }
}

/// The name in a pattern that only moves the whole value into a variable.
pub fn as_binding(pattern: &Pat) -> Option<&Ident> {
    match pattern {
        Pat::Type(typed) => as_binding(&typed.pat),
        Pat::Ident(binding) if binding.by_ref.is_none() && binding.subpat.is_none() => {
            Some(&binding.ident)
        }
        _ => None,
    }
}

/// The fields of `expr`, and its base, if it is spelled as a constructor.
pub fn constructor_fields(expr: &Expr) -> Option<Vec<&Expr>> {
    Some(match expr {
        Expr::Tuple(tuple) => tuple.elems.iter().collect(),
        Expr::Array(array) => array.elems.iter().collect(),
        Expr::Call(call) if as_path(&call.func).is_some_and(is_constructor) => {
            call.args.iter().collect()
        }
        Expr::Struct(literal) if literal.qself.is_none() => {
            literal.fields.iter().map(|field| &field.expr).chain(literal.rest.as_deref()).collect()
        }
        _ => return None,
    })
}
