//! The types of the parts that a pattern takes and leaves, found by matching it a level at a time.

use proc_macro2::TokenStream;
use quote::ToTokens;
use syn::{Pat, parse_quote};

use super::types::Types;
use crate::body::code::code;
use crate::body::pattern::{self, Role};
use crate::body::syntax::bare_pattern;
use crate::tailrec::claim::{Claim, Question, Type};

#[derive(Default)]
pub struct Remainder {
    /// The nodes whose fields are all accounted for, so that only their own `Drop` impl is left.
    pub opened: Vec<Type>,
    pub left: Vec<Type>,
    /// What the variables move or copy. `None` for a part that has no name of its own.
    pub taken: Vec<Option<Type>>,
    ignores_taken: bool,
}

impl Remainder {
    pub fn of(pattern: &Pat, place: &TokenStream, types: &mut Types) -> Self {
        let mut parts = Self::default();
        parts.add(pattern, place, types, true);
        parts
    }

    /// As `of`, where what the variables take does not matter.
    pub fn left_by(pattern: &Pat, place: &TokenStream, types: &mut Types) -> Self {
        let mut parts = Self { ignores_taken: true, ..Self::default() };
        parts.add(pattern, place, types, true);
        parts
    }

    /// That nobody can tell when what is left is dropped.
    pub fn leave_nothing(&self) -> Claim {
        let opened = self.opened.iter().map(Type::drops_only_fields);
        Claim::all(opened.chain(self.left.iter().map(Type::is_harmless)))
    }

    /// That the variables are all copies.
    pub fn take_nothing(&self) -> Claim {
        let is_copy = |part: &Option<Type>| {
            part.as_ref().map_or(Claim::Known(false), |ty| ty.ask(Question::IsCopy))
        };
        Claim::all(self.taken.iter().map(is_copy))
    }

    /// `counts` unless a node around the part is left whole.
    fn add(&mut self, pattern: &Pat, place: &TokenStream, types: &mut Types, mut counts: bool) {
        match pattern::role(pattern) {
            Role::Takes => return self.taken.push(Some(types.of(place))),
            Role::Tests => return,
            Role::Alternatives => {
                return pattern::children(pattern)
                    .into_iter()
                    .for_each(|case| self.add(case, place, types, counts));
            }
            Role::Unit(name) if counts => {
                // This compiles only if the name is not a variable.
                types.add(name.map(|name| code!(let (#name | _) = #place;)).unwrap_or_default());
                self.opened.push(types.of(place));
            }
            Role::Opens if counts && !matches!(bare_pattern(pattern), Pat::Tuple(_)) => {
                self.opened.push(types.of(place));
            }
            Role::Leaves if counts => {
                self.left.push(types.of(place));
                counts = false;
            }
            _ => {}
        }
        let children = pattern::children(pattern);
        if let Pat::Ident(_) = bare_pattern(pattern) {
            return children.into_iter().for_each(|inner| self.add(inner, place, types, counts));
        } else if children.is_empty() || !counts && !pattern::may_move(pattern) {
            return;
        }
        let is_taken = |child: &&Pat| matches!(pattern::role(child), Role::Takes);
        if self.ignores_taken && (!counts || children.iter().all(is_taken)) {
            return;
        }
        let mut fields = Vec::new();
        let node = pattern::with_fields(pattern, |field| {
            if pattern::is_rest(field) {
                self.taken.extend(pattern::may_move(field).then_some(None));
                return parse_quote!(..);
            }
            let name = types.name();
            fields.push(name.to_token_stream());
            parse_quote!(#name)
        });
        types.add(code!(let #node = #place else { loop {} };));
        let children = children.into_iter().filter(|child| !pattern::is_rest(child));
        for (child, name) in children.zip(fields) {
            self.add(child, &name, types, counts);
        }
    }
}
