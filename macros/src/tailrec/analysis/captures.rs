//! What a closure takes from around it, and so drops at its own end, when it is written out.

use std::collections::{HashMap, HashSet};

use quote::ToTokens;

use super::Facts;
use super::route::Route;
use crate::body::pattern;
use crate::body::syntax::{Node, project};
use crate::tailrec::claim::{Claim, Type};
use crate::tailrec::context::Nature;
use crate::tailrec::flow::{Event, How, Passage};
use crate::tailrec::known;
use crate::tailrec::plan::Variable;

impl Facts<'_> {
    /// For each closure on the route, the variables that move into it whole, in order. Notes in its
    /// layer the places of which only rustc knows how much moves.
    pub(super) fn captures(&self, route: &mut Route) -> HashMap<usize, Vec<Variable>> {
        let mut captures = HashMap::new();
        let later: Vec<_> = route.later.iter().map(|piece| self.extent(piece.node())).collect();
        for layer in &mut route.layers {
            let frame = &self.flow.frames[layer.id];
            let (Nature::Closure { is_move, .. }, Passage::Operand(_, body, _), Some(entry)) =
                (layer.context.nature(), &frame.passage, &frame.entry)
            else {
                continue;
            };
            let body = self.extent(Node::of(body[0]));
            // What is used again afterwards was only copied or reborrowed.
            let after = later
                .iter()
                .filter(|piece| piece.start >= body.end)
                .flat_map(|piece| self.flow.uses(piece.clone()));
            let mut seen: HashSet<_> =
                after.filter(|used| used.path.is_empty()).map(|used| used.value).collect();
            let (mut moved, mut parts) = (Vec::new(), Vec::new());
            for moment in body {
                let Event::Use(used) = &self.flow.events[moment] else { continue };
                let kind = self.flow.values[used.value].kind;
                let may_drop = used.value < entry.first_value && kind.may_drop();
                let Some(variable) = self.variable(used.value).filter(|_| may_drop) else {
                    continue;
                };
                let may_move = match used.how {
                    How::Move | How::Base | How::Unknown => true,
                    How::Match(id) => pattern::may_move(self.flow.matchings[id].pattern),
                    How::Method(_) | How::Called => !self.moves.borrowing.contains(&moment),
                    _ => false,
                };
                let is_sure = matches!(used.how, How::Move)
                    || is_move && !matches!(used.how, How::Inspect | How::Match(_) | How::Unknown);
                if used.path.is_empty() && is_sure && variable.ident != "self" {
                    moved.extend(seen.insert(used.value).then_some(variable));
                } else if is_move || may_move {
                    // A part that is moved out of a box takes the box with it.
                    let length = if is_move || matches!(used.how, How::Match(_)) {
                        0
                    } else {
                        used.path.len()
                    };
                    let place = Type::of(&project(&variable.ident, &used.path[..length]));
                    let borrows = match used.how {
                        How::Method(syn::Expr::MethodCall(call)) if !is_move => {
                            known::borrows(&call.method.to_string(), &place)
                        }
                        _ => Claim::Known(false),
                    };
                    parts.push((used.value, borrows.or(place.is_harmless())));
                }
            }
            let mut places = HashSet::new();
            parts.retain(|(value, claim)| {
                !seen.contains(value) && places.insert(claim.to_token_stream().to_string())
            });
            layer.unclear = parts.into_iter().map(|(_, claim)| claim).collect();
            captures.insert(layer.id, moved);
        }
        captures
    }
}
