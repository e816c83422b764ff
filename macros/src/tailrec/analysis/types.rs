//! Names the types of the values at a site, for the claims about them.
//!
//! A question about a type that rustc has not inferred yet may be answered wrongly, and then fails the
//! build. So a claim about a value that the function makes is decided *late*, after the body. The site
//! only notes the types for it.

use std::collections::HashMap;

use proc_macro2::{Ident, TokenStream};
use quote::ToTokens;

use super::moves::Snapshot;
use crate::body::code::{self, code, numbered};
use crate::body::syntax::{self, Projection};
use crate::tailrec::claim::{Claim, Type};
use crate::tailrec::flow::{Flow, Origin, ValueId};
use crate::tailrec::obstacle::Reason;
use crate::tailrec::plan::{Needs, Noted};

/// The statements that the claims of one group rely on.
#[derive(Default)]
pub struct Types {
    /// Makes the names differ from those of other groups.
    prefix: String,
    is_late: bool,
    /// See [`Type::with_closure`].
    pub may_hold_closure: bool,
    statements: TokenStream,
    known: HashMap<String, Type>,
    names: usize,
    late_tokens: Vec<Ident>,
    late_verdicts: Vec<Ident>,
}

impl Types {
    pub fn new(prefix: String, is_late: bool) -> Self {
        Self { prefix, is_late, ..Self::default() }
    }

    pub fn name(&mut self) -> Ident {
        self.names += 1;
        numbered(&format!("t{}_", self.prefix), self.names)
    }

    pub fn add(&mut self, statement: TokenStream) {
        self.statements.extend(statement);
    }

    /// The type of `place`.
    pub fn of(&mut self, place: &impl ToTokens) -> Type {
        if !self.is_late {
            return Type::of(place).with_closure(self.may_hold_closure);
        }
        let key = place.to_token_stream().to_string();
        if !self.known.contains_key(&key) {
            let name = self.name();
            let ty = Type::of(place);
            self.add(code!(#name.equals(#ty);));
            self.late_tokens.push(name.clone());
            self.known.insert(key.clone(), Type::token(&name));
        }
        self.known[&key].clone().with_closure(self.may_hold_closure)
    }

    pub fn of_part(&mut self, root: &impl ToTokens, path: &[Projection]) -> Type {
        self.of(&syntax::project(root, path))
    }

    /// `claim`, decided at the site in any case.
    pub fn now(&mut self, claim: &Claim) -> Claim {
        let name = self.name();
        if self.is_late {
            self.add(code!(__rt::settle(#name, #claim);));
            self.late_verdicts.push(name.clone());
        } else {
            self.add(code!(let #name = #claim;));
        }
        Claim::verdict(&name)
    }

    /// `claim`, with the statements before it. The group is not late.
    pub fn with(&self, claim: Claim) -> Claim {
        claim.after(&self.statements)
    }

    /// The statements at the site that give each name its verdict.
    pub fn decide(self, verdicts: &[(Ident, TokenStream)], needs: &mut Needs) -> TokenStream {
        let (statements, (names, values)): (_, (Vec<_>, Vec<_>)) =
            (self.statements, verdicts.iter().cloned().unzip());
        if !self.is_late {
            let (names, values) =
                (crate::body::code::pairs(&names), crate::body::code::pairs(&values));
            let values = Claim::Asked(values).after(&statements);
            return code!(let #names = __rt::decide!(#values););
        }
        needs.late.extend(
            names.iter().zip(values).map(|(name, value)| code!(__rt::settle(#name, #value))),
        );
        needs.types.extend(self.late_tokens);
        needs.verdicts.extend(self.late_verdicts.into_iter().chain(names));
        code!(__rt::never!({ #statements });)
    }
}

/// Code that names `id` at the site of `snapshot`. For all but a variable it only has its type.
pub fn sample(
    flow: &Flow,
    id: ValueId,
    snapshot: &Snapshot,
    needs: &mut Needs,
) -> Result<TokenStream, Reason> {
    let mut noted = |id, node, how| {
        needs.noted.insert(id, (node, how));
        code::temporary(id)
    };
    let token = match &flow.values[id].origin {
        Origin::Variable(variable) if !is_shadowed(flow, id, snapshot) => {
            return Ok(variable.ident.to_token_stream());
        }
        Origin::Variable(variable) => {
            variable.declared.ok_or(Reason::Shadowed)?;
            needs.aliased.insert(id);
            let alias = numbered("shadowed", id);
            return Ok(code!((#alias!())));
        }
        Origin::Temporary(node) => noted(id, *node, Noted::Value).into_token_stream(),
        Origin::InMacro(node, code) => {
            noted(id, *node, Noted::Inside(code.clone())).into_token_stream()
        }
        Origin::Iterator(node) => noted(id, *node, Noted::Iterator).into_token_stream(),
        Origin::Item(node) => {
            let iterator = snapshot.alive.iter().find(
                |&&own| matches!(flow.values[own].origin, Origin::Iterator(own) if own == *node),
            );
            let token = noted(*iterator.ok_or(Reason::HiddenTemporary)?, *node, Noted::Iterator);
            code!(#token.item())
        }
        _ => return Err(Reason::HiddenTemporary),
    };
    Ok(code!(#token.any()))
}

/// Whether the variable's name means something else at the site of `snapshot`.
pub fn is_shadowed(flow: &Flow, id: ValueId, snapshot: &Snapshot) -> bool {
    let Some(own) = flow.variable(id) else { return false };
    let mut younger = snapshot
        .alive
        .iter()
        .filter(|&&other| other > id)
        .filter_map(|&other| flow.variable(other));
    younger.any(|other| syntax::name(&other.ident) == syntax::name(&own.ident))
}
