//! What the patterns with a variant in them are made of.

use std::collections::HashSet;

use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, quote_spanned};
use syn::{Error, Pat, PatIdent, Result, parse_quote};

use super::Writer;
use crate::body::code::code;
use crate::body::pattern::{self, children};
use crate::body::syntax::{self, bare_pattern};
use crate::common::diagnostics::located;

/// The most alternatives that one pattern is written out as.
const MAX_ROWS: usize = 1024;

/// Tells variables apart, also those of one name that different macros wrote.
pub fn key(variable: &Ident) -> String {
    syntax::name(variable) + &syntax::hygiene(variable)
}

pub fn binds(pattern: &Pat) -> bool {
    !pattern::bindings(pattern).is_empty()
}

/// The alternatives at the top of `pattern`.
pub fn cases(pattern: &Pat) -> Vec<&Pat> {
    match bare_pattern(pattern) {
        Pat::Or(or) => or.cases.iter().flat_map(cases).collect(),
        only => vec![only],
    }
}

/// Each variable of `pattern` once. Each of its `rows` has to bind them so.
pub fn variables<'a>(pattern: &'a Pat, rows: &[Pat]) -> Result<Vec<&'a PatIdent>> {
    let mut seen = HashSet::new();
    let all = pattern::bindings(pattern).into_iter().map(|own| own.written);
    let all: Vec<_> = all.filter(|own| seen.insert(key(&own.ident))).collect();
    for bound in rows.iter().map(pattern::bindings) {
        let count = |name| bound.iter().filter(|own| key(&own.written.ident) == key(name)).count();
        if let Some(wrong) = all.iter().find(|own| count(&own.ident) != 1) {
            let message = "this has to be bound exactly once in each alternative of the pattern";
            return Err(Error::new(wrong.ident.span(), message));
        }
    }
    Ok(all)
}

pub fn pattern(tokens: &TokenStream) -> Pat {
    parse_quote!(#tokens)
}

/// `pattern` with what `replace` gives in place of each pattern directly inside it.
pub fn with_children(pattern: &Pat, mut replace: impl FnMut(&Pat) -> Pat) -> Pat {
    let mut enclosed = |inner: &Pat| match replace(inner) {
        inner @ (Pat::Or(_) | Pat::Range(_) | Pat::Ident(_)) => self::pattern(&code!((#inner))),
        inner => inner,
    };
    let mut node = bare_pattern(pattern).clone();
    match &mut node {
        Pat::Ident(syn::PatIdent { subpat: Some((_, inner)), .. })
        | Pat::Reference(syn::PatReference { pat: inner, .. }) => **inner = enclosed(inner),
        Pat::Or(or) => or.cases.iter_mut().for_each(|case| *case = enclosed(case)),
        _ => return pattern::with_fields(pattern, replace),
    }
    node
}

/// Whether it has `..` among its fields.
pub fn has_rest(pattern: &Pat) -> bool {
    match bare_pattern(pattern) {
        Pat::Struct(fields) => fields.rest.is_some(),
        Pat::Ident(_) => false,
        node => children(node).into_iter().any(|field| matches!(field, Pat::Rest(_))),
    }
}

/// Whether it is a node of a type that might implement `Drop`.
pub fn is_of_user_type(pattern: &Pat) -> bool {
    match bare_pattern(pattern) {
        Pat::TupleStruct(node) => !syntax::ends_in(&node.path, &["Some", "Ok", "Err"]),
        node => matches!(node, Pat::Struct(_)),
    }
}

/// The alternatives that `pattern` stands for, in order, once each `|` that `splits` is taken apart.
pub fn rows(pattern: &Pat, splits: &impl Fn(&Pat) -> bool) -> Result<Vec<Pat>> {
    let is_split = |part: &Pat| matches!(part, Pat::Or(_)) && splits(part);
    if !pattern::contains(pattern, &is_split) {
        return Ok(vec![pattern.clone()]);
    }
    let parts = children(pattern).into_iter().map(|child| rows(child, splits));
    let parts = parts.collect::<Result<Vec<_>>>()?;
    let is_or = matches!(bare_pattern(pattern), Pat::Or(_));
    let lengths = parts.iter().map(Vec::len);
    let count = if is_or { lengths.sum() } else { lengths.fold(1, usize::saturating_mul) };
    if count > MAX_ROWS {
        let message = format!(
            "this pattern has more than {MAX_ROWS} alternatives; test its parts one by one"
        );
        return Err(Error::new_spanned(pattern, message));
    } else if is_or {
        return Ok(parts.concat());
    }
    let row = |number: usize| {
        let (mut parts, mut period) = (parts.iter(), count);
        with_children(pattern, |child| {
            let Some(choices) = parts.next() else { return child.clone() };
            period /= choices.len();
            choices[number / period % choices.len()].clone()
        })
    };
    Ok((0..count).map(row).collect())
}

/// One field in the pattern of a variant.
pub struct Field<'p> {
    pub pattern: &'p Pat,
    /// The variable that refers to it.
    pub variable: Ident,
    /// Its name, or its position from the first field or from the last.
    pub position: String,
}

impl Writer {
    pub fn has_variant(&self, pattern: &Pat) -> bool {
        pattern::contains(pattern, &|part| self.names.head(part).is_some())
    }

    /// Whether it may leave behind something that has a destructor, when it is matched by value.
    pub fn leaves(&self, pattern: &Pat) -> bool {
        let inside = || children(pattern).into_iter().any(|child| self.leaves(child));
        match bare_pattern(pattern) {
            _ if self.names.head(pattern).is_some() => has_rest(pattern) || inside(),
            Pat::Ident(name) => pattern::is_unit(name) && name.ident != "None",
            Pat::Lit(_) | Pat::Range(_) | Pat::Reference(_) => false,
            Pat::Or(_) | Pat::Tuple(_) | Pat::Slice(_) | Pat::TupleStruct(_) | Pat::Struct(_) => {
                has_rest(pattern) || is_of_user_type(pattern) && !binds(pattern) || inside()
            }
            _ => true,
        }
    }

    /// Whether what it leaves is in several named fields, which drop in the order of their declaration.
    pub fn leaves_in_unknown_order(&self, pattern: &Pat) -> bool {
        let leaving = children(pattern).into_iter().filter(|field| self.leaves(field)).count();
        matches!(bare_pattern(pattern), Pat::Struct(_))
            && leaving + usize::from(has_rest(pattern)) > 1
    }

    /// Statements that give a variable for each field that `pattern` mentions. `all` is a variable with
    /// the fields of its variant. They are borrowed with `&mut` if they `are_taken`.
    pub fn fields<'p>(
        &self,
        pattern: &'p Pat,
        all: &Ident,
        are_taken: bool,
    ) -> (TokenStream, Vec<Field<'p>>) {
        let (rt, mut fields) = (&self.rt, Vec::new());
        let borrow = if are_taken { code!(&mut) } else { code!(&) };
        let mut add = |pattern, position| {
            let variable = self.fresh("field");
            fields.push(Field { pattern, variable: variable.clone(), position });
            variable
        };
        let span = Span::mixed_site()
            .located_at(self.names.head(pattern).map_or(Span::call_site(), |head| head.span()));
        let statements = if let Pat::Struct(node) = bare_pattern(pattern) {
            let is_numbered =
                node.fields.iter().any(|field| matches!(field.member, syn::Member::Unnamed(_)));
            let count = node.fields.len();
            let mut statements = TokenStream::new();
            if node.rest.is_none() && !is_numbered && !are_taken {
                let all = located(code!(&#all), span);
                statements.extend(code!(#rt::lists_all::<#count>(#all);));
            }
            for syn::FieldPat { member, pat, .. } in &node.fields {
                let variable = add(pat, member.to_token_stream().to_string());
                statements.extend(code!(let #variable = #borrow #all.#member;));
            }
            statements
        } else {
            let parts = children(pattern);
            let rest = parts.iter().position(|part| matches!(part, Pat::Rest(_)));
            let variables = parts.iter().enumerate().map(|(at, &part)| match rest {
                _ if matches!(part, Pat::Rest(_)) => code!(..),
                Some(rest) if at > rest => {
                    add(part, format!("-{}", parts.len() - at)).into_token_stream()
                }
                _ => add(part, at.to_string()).into_token_stream(),
            });
            quote_spanned!(span=> let (#(#variables,)*) = #borrow #all;)
        };
        (statements, fields)
    }
}
