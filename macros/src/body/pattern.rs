//! What a pattern binds, and what it leaves of the value that it matches.

use proc_macro2::Ident;
use syn::{Member, Pat, PatIdent, parse_quote};

use super::syntax::{self, bare_pattern};

pub fn children(pattern: &Pat) -> Vec<&Pat> {
    match bare_pattern(pattern) {
        Pat::Ident(binding) => binding.subpat.iter().map(|(_, inner)| &**inner).collect(),
        Pat::Or(or) => or.cases.iter().collect(),
        Pat::Reference(reference) => vec![&reference.pat],
        Pat::Slice(slice) => slice.elems.iter().collect(),
        Pat::Struct(fields) => fields.fields.iter().map(|field| &*field.pat).collect(),
        Pat::Tuple(tuple) => tuple.elems.iter().collect(),
        Pat::TupleStruct(tuple) => tuple.elems.iter().collect(),
        _ => Vec::new(),
    }
}

/// `pattern`, which takes a node apart, with what `replace` gives in place of each field's pattern.
pub fn with_fields(pattern: &Pat, mut replace: impl FnMut(&Pat) -> Pat) -> Pat {
    let mut node = bare_pattern(pattern).clone();
    let fields: Vec<&mut Pat> = match &mut node {
        Pat::Slice(slice) => slice.elems.iter_mut().collect(),
        Pat::Tuple(tuple) => tuple.elems.iter_mut().collect(),
        Pat::TupleStruct(tuple) => tuple.elems.iter_mut().collect(),
        Pat::Struct(fields) => {
            for field in &mut fields.fields {
                *field.pat = replace(&field.pat);
                if !matches!(
                    (&field.member, &*field.pat),
                    (Member::Named(name), Pat::Ident(own)) if own.ident == *name
                ) {
                    field.colon_token.get_or_insert_default();
                }
            }
            Vec::new()
        }
        _ => Vec::new(),
    };
    for field in fields {
        *field = replace(field);
    }
    node
}

/// Whether `test` holds of the pattern or of any inside it.
pub fn contains(pattern: &Pat, test: &impl Fn(&Pat) -> bool) -> bool {
    test(bare_pattern(pattern)) || children(pattern).into_iter().any(|child| contains(child, test))
}

/// Whether a name in a pattern is taken for a unit variant or a constant.
pub fn is_unit(binding: &PatIdent) -> bool {
    let is_plain = binding.by_ref.is_none() && binding.mutability.is_none();
    is_plain && binding.subpat.is_none() && syntax::is_capitalised(&binding.ident)
}

pub struct Bound<'a> {
    pub written: &'a PatIdent,
    /// Whether it is under `&`, and so copied or borrowed from there.
    pub is_behind_reference: bool,
}

/// The variables in a pattern, in order. Those of an or-pattern come once for each alternative.
pub fn bindings(pattern: &Pat) -> Vec<Bound<'_>> {
    let (mut found, mut pending) = (Vec::new(), vec![(pattern, false)]);
    while let Some((pattern, is_behind_reference)) = pending.pop() {
        let pattern = bare_pattern(pattern);
        match pattern {
            Pat::Ident(written) if !is_unit(written) => {
                found.push(Bound { written, is_behind_reference });
            }
            _ => {}
        }
        let is_behind = is_behind_reference || matches!(pattern, Pat::Reference(_));
        pending.extend(children(pattern).into_iter().rev().map(|child| (child, is_behind)));
    }
    found
}

/// Whether the order in which its variables drop differs between versions of rustc.
pub fn has_unsure_order(pattern: &Pat) -> bool {
    let names =
        |pattern| bindings(pattern).iter().map(|own| own.written.ident.clone()).collect::<Vec<_>>();
    let is_top = matches!(bare_pattern(pattern), Pat::Or(_));
    let cases = if is_top { children(pattern) } else { vec![pattern] };
    let has_alternatives = |part: &Pat| matches!(part, Pat::Or(_)) && !bindings(part).is_empty();
    let first = names(cases[0]);
    first.iter().any(|name| *name != first[0])
        && cases.into_iter().any(|case| names(case) != first || contains(case, &has_alternatives))
}

pub fn has_ref(pattern: &Pat) -> bool {
    bindings(pattern).iter().any(|binding| binding.written.by_ref.is_some())
}

/// Whether it may move anything out of the value.
pub fn may_move(pattern: &Pat) -> bool {
    let moves = |binding: &Bound| binding.written.by_ref.is_none() && !binding.is_behind_reference;
    bindings(pattern).iter().any(moves)
}

/// Whether it is `..` or `name @ ..`.
pub fn is_rest(pattern: &Pat) -> bool {
    match bare_pattern(pattern) {
        Pat::Ident(binding) => binding.subpat.as_ref().is_some_and(|(_, inner)| is_rest(inner)),
        other => matches!(other, Pat::Rest(_)),
    }
}

/// What one pattern, without those inside it, does to the part of the value that it stands for.
pub enum Role<'a> {
    /// It moves or copies all of it.
    Takes,
    /// The part is a scalar or a reference, and so has nothing to drop.
    Tests,
    /// It has no fields. If it is a single name, that is given.
    Unit(Option<&'a Ident>),
    /// It names all its fields.
    Opens,
    Alternatives,
    /// It may leave any of it.
    Leaves,
}

pub fn role(pattern: &Pat) -> Role<'_> {
    let pattern = bare_pattern(pattern);
    let has_rest = children(pattern).into_iter().any(is_rest);
    match pattern {
        Pat::Ident(name) if is_unit(name) && syntax::is_constant(&name.ident.clone().into()) => {
            Role::Leaves
        }
        Pat::Ident(name) if is_unit(name) => Role::Unit(Some(&name.ident)),
        Pat::Ident(name) if name.by_ref.is_none() => Role::Takes,
        Pat::Lit(_) | Pat::Range(_) | Pat::Reference(_) => Role::Tests,
        Pat::Path(path) if !syntax::is_constant(&path.path) => Role::Unit(None),
        Pat::Or(_) => Role::Alternatives,
        Pat::Struct(fields) if fields.rest.is_none() => Role::Opens,
        Pat::Tuple(_) | Pat::TupleStruct(_) | Pat::Slice(_) if !has_rest => Role::Opens,
        _ => Role::Leaves,
    }
}

/// Whether it moves out everything that the value holds.
pub fn leaves_nothing(pattern: &Pat) -> bool {
    match role(pattern) {
        Role::Takes => true,
        Role::Opens => children(pattern).into_iter().all(leaves_nothing),
        _ => false,
    }
}

pub fn is_irrefutable(pattern: &Pat) -> bool {
    match bare_pattern(pattern) {
        Pat::Wild(_) | Pat::Rest(_) => true,
        Pat::Ident(binding) => binding.subpat.is_none() && !is_unit(binding),
        Pat::Tuple(_) | Pat::Reference(_) => children(pattern).into_iter().all(is_irrefutable),
        _ => false,
    }
}

/// `pattern` with `_` for each variable, so that it moves nothing. It has no `@` and no `ref`.
pub fn without_bindings(pattern: &Pat) -> Pat {
    match bare_pattern(pattern) {
        Pat::Ident(binding) if !is_unit(binding) => parse_quote!(_),
        Pat::Reference(reference) => {
            let (mutability, inner) = (reference.mutability, without_bindings(&reference.pat));
            parse_quote!(&#mutability (#inner))
        }
        Pat::Or(or) => {
            let cases = or.cases.iter().map(without_bindings);
            Pat::Or(syn::PatOr { cases: cases.collect(), ..or.clone() })
        }
        other => with_fields(other, without_bindings),
    }
}
