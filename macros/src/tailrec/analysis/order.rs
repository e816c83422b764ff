//! The order in which an early exit drops what a level holds: the opposite of its age.
//!
//! An earlier field is an operand that is waiting. A later one is still in its variable.

use std::collections::BTreeMap;

use syn::{Expr, Member};

use super::Facts;
use super::later::unwrapped;
use super::moves::Snapshot;
use super::presence::Presence;
use super::route::{Piece, Route};
use super::types::{self, Types};
use crate::body::code::code;
use crate::body::syntax::{Projection, fields_of};
use crate::tailrec::claim::{Claim, Question, Type};
use crate::tailrec::flow::{Origin, Use, ValueId};
use crate::tailrec::obstacle::Reason;
use crate::tailrec::plan::{self, Site};

/// The most parts of one level, which the runtime has bits for.
const MAX_PARTS: usize = u16::MAX as usize;

/// A value, and a place among the things that are as old as it. Less is older.
pub type Age = (ValueId, isize);

/// A later field that is a part of a variable.
struct Share<'a> {
    /// The position of its layer, and its own among the operands.
    at: (usize, usize),
    expr: &'a Expr,
    used: &'a Use<'a>,
}

impl Share<'_> {
    fn is_harmless(&self) -> Claim {
        Type::of(unwrapped(self.expr)).is_harmless()
    }
}

impl<'a> Facts<'a> {
    /// The age of a variable at a site. What a closure has taken is as old as the closure.
    pub(super) fn age(&self, variable: ValueId, site: &Site) -> Age {
        let taken = site.layers.iter().rev().find_map(|layer| {
            let position =
                site.captures.get(&layer.id)?.iter().position(|own| own.id == variable)?;
            Some((
                self.flow.frames[layer.id].entry.as_ref()?.first_value,
                -1 - isize::try_from(position).ok()?,
            ))
        });
        taken.unwrap_or((variable, 0))
    }

    /// Gives each finished part of the site's level its rank. Gives their ages, oldest first.
    pub(super) fn rank_parts(
        &self,
        site: &mut Site,
        route: &Route<'a>,
        snapshot: &Snapshot,
    ) -> Result<Vec<Age>, Reason> {
        let linked: Vec<_> = plan::linked(&site.layers, site.is_tried).collect();
        let position_of = |id: usize| linked.iter().copied().find(|&at| site.layers[at].id == id);
        let mut parts: Vec<(Age, (usize, usize))> = Vec::new();
        for &id in &snapshot.alive {
            let Origin::Operand(parent, position) = self.flow.values[id].origin else { continue };
            let layer = linked.iter().find(|&&at| site.layers[at].node == parent);
            parts.extend(layer.map(|&at| ((id, 0), (at, position))));
        }
        for &(layer, variable) in &route.updated {
            parts.extend(position_of(layer).map(|at| (self.age(variable, site), (at, 0))));
        }
        let mut shares: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for (number, piece) in route.later.iter().enumerate() {
            let Piece::Field { layer, position, expr, .. } = *piece else { continue };
            let Some(at) = position_of(layer).map(|layer| (layer, position)) else { continue };
            let Some((_, used)) = self.read_by(piece) else {
                parts.push(((ValueId::MAX - route.later.len() + number, 0), at));
                continue;
            };
            // The fields of a tuple drop from the first.
            let index = match fields_of(&used.path)[..] {
                [Projection::Field(Member::Unnamed(ref own))] => {
                    isize::try_from(own.index).unwrap_or_default()
                }
                _ => 0,
            };
            let (value, among) = self.age(used.value, site);
            parts.push(((value, among - index), at));
            shares.entry(used.value).or_default().push(Share { at, expr, used });
        }
        if parts.len() > MAX_PARTS {
            return Err(Reason::TooDeep);
        }
        parts
            .sort_by_key(|(age, (layer, position))| (*age, std::cmp::Reverse((*layer, *position))));
        for (rank, (_, (layer, position))) in parts.iter().enumerate() {
            let ranks = &mut site.layers[*layer].ranks;
            ranks.resize(ranks.len().max(position + 1), None);
            ranks[*position] = Some(rank);
        }
        for layer in &mut site.layers {
            let base = layer.as_node().filter(|node| node.has_base).map(|node| node.fields.len());
            layer.together.extend(base);
        }
        let unordered =
            shares.iter().filter(|(variable, _)| self.flow.values[**variable].is_out_of_order);
        let unordered: Vec<_> = unordered.flat_map(|(_, shares)| shares).collect();
        if unordered.len() > 1 && !site.has_consent {
            let are_harmless = unordered.into_iter().map(Share::is_harmless);
            site.conditions.require(&Claim::all(are_harmless), Reason::UnclearOrder);
        }
        for (variable, shares) in shares.iter().filter(|(_, shares)| shares.len() > 1) {
            self.order_shares(*variable, shares, site, snapshot)?;
        }
        // Each would move the other's node.
        if site.layers.iter().filter(|layer| !layer.together.is_empty()).count() > 1 {
            return Err(Reason::UnclearOrder);
        }
        Ok(parts.into_iter().map(|(age, _)| age).collect())
    }

    /// Has the parts of one variable drop as its fields would: in the order of their declaration.
    fn order_shares(
        &self,
        variable: ValueId,
        shares: &[Share],
        site: &mut Site,
        snapshot: &Snapshot,
    ) -> Result<(), Reason> {
        let is_numbered = |share: &Share| {
            matches!(fields_of(&share.used.path)[..], [Projection::Field(Member::Unnamed(_))])
        };
        if self.flow.values[variable].kind.has_nothing_to_drop() || shares.iter().all(is_numbered) {
            return Ok(());
        }
        let harmless = |shares: &[Share]| Claim::all(shares.iter().map(Share::is_harmless));
        let mut is_in_order = harmless(&shares[1..]).or(harmless(&shares[..shares.len() - 1]));

        // If they go to the same fields of a node of the same type, that node can drop them.
        let layer = site.layers[shares[0].at.0].clone();
        let holder = |share: &Share| {
            let (node, fields) = (layer.as_node()?, fields_of(&share.used.path));
            let field = node.fields.get(share.at.1).cloned().map(Projection::Field);
            let is_direct =
                share.at.0 == shares[0].at.0 && std::ptr::eq(unwrapped(share.expr), share.expr);
            fields.strip_suffix(field.as_slice()).filter(|_| is_direct).map(<[_]>::to_vec)
        };
        let path = holder(&shares[0])
            .filter(|path| shares.iter().all(|share| holder(share).as_ref() == Some(path)));
        let has_own_base = shares.iter().any(|share| layer.together.contains(&share.at.1));
        let is_free = site.layers.iter().all(|own| own.together.is_empty());
        if let (Some(path), Some(node), true) = (path, layer.as_node(), is_free || has_own_base) {
            site.layers[shares[0].at.0].together = shares.iter().map(|share| share.at.1).collect();
            let (mut types, outer) = (Types::new(format!("{variable}"), false), &layer.outer);
            let root = types::sample(self.flow, variable, snapshot, &mut site.needs)?;
            let Site { items, needs, .. } = site;
            let mut presence =
                Presence { facts: self, layers: &[], items, root, types: &mut types, needs };
            let (is_node, _) = presence.is_node(&path, node, &code!(#outer));
            let can_split = !Type::token(outer).ask(Question::HasDropImpl);
            is_in_order = types.with(is_node.and(can_split)).or(is_in_order);
        }
        if !site.has_consent {
            site.conditions.require(&is_in_order, Reason::UnclearOrder);
        }
        Ok(())
    }
}
