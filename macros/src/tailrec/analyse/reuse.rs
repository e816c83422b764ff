//! Finds the cells that a round empties, and the pointers that could take them.
//!
//! A pointer whose whole value is moved out is simply *taken*. One whose value is matched or moved
//! in parts is *opened* first: the value moves to the stack at an anchor, and every later use of the
//! variable is redirected. Opening is an optimisation, so any doubt rules it out.

use std::collections::HashSet;
use std::ops::Range;

use super::Surroundings;
use super::place::Use;
use super::scope::{Kind, Local};
use crate::tailrec::plan::{
    AnchorId, OpenUse, Plan, Reuse, Source, Spare, StepKind, Take, VariableId,
};
use crate::tailrec::syntax::{self, Node, Projection, fields_of, overlap};

/// The most spares that one pointer tries, which keeps the expansion linear.
const MAX_SPARES: usize = 16;

pub struct Mention {
    pub variable: VariableId,
    /// The name, or `*name` if that is how the place starts.
    pub node: Node,
    pub path: Vec<Projection>,
    pub used: Use,
    pub anchor: Option<AnchorId>,
    /// Whether a borrow made here could outlive the statement.
    pub may_last: bool,
    /// Whether a call may have stored such a borrow in another of its operands.
    pub may_be_stored: bool,
    pub loop_depth: usize,
}

impl Mention {
    /// Whether it names those fields of `variable`, a part of them, or something around them.
    pub fn reaches(&self, variable: VariableId, fields: &[Projection]) -> bool {
        self.variable == variable && overlap(&fields_of(&self.path), fields)
    }

    /// As `reaches`, unless it only copies from them.
    pub fn may_change(&self, variable: VariableId, fields: &[Projection]) -> bool {
        let is_copy = self.used == Use::Move && fields_of(&self.path).len() >= fields.len();
        !is_copy && self.reaches(variable, fields)
    }
}

/// A statement or body before which something can be declared for the rest of its block.
struct Anchor {
    node: Node,
    parent: Option<AnchorId>,
    /// The mentions in its scope.
    mentions: Range<usize>,
    first_variable: VariableId,
    loop_depth: usize,
    /// Whether the round evaluates nothing after its scope.
    is_last_code: bool,
}

struct Taken {
    node: Node,
    take: Take,
    variable: Option<VariableId>,
    anchor: AnchorId,
}

/// The walk's notes on how variables and pointers are used.
#[derive(Default)]
pub struct Usage {
    pub(super) mentions: Vec<Mention>,
    anchors: Vec<Anchor>,
    /// The anchors whose scope the walk is in.
    open_anchors: Vec<AnchorId>,
    /// The step of each `Option` closure, and the anchors inside it.
    closures: Vec<(usize, Range<AnchorId>)>,
    takes: Vec<Taken>,
    makers: Vec<(Node, AnchorId)>,
    /// For each variable that might be a box, its loop depth.
    boxes: Vec<Option<usize>>,
    /// The words in the macros that the body defines, whose uses cannot be redirected.
    pub(super) in_macros: HashSet<String>,
    /// Whether the function names raw pointers, and so could tell that a value has moved.
    pub(super) sees_addresses: bool,
    /// Whether the walk has passed an `unpack()`.
    pub(super) unpacks: bool,
}

impl Usage {
    pub(super) fn anchor_count(&self) -> usize {
        self.open_anchors.len()
    }

    pub(super) fn add_anchor(
        &mut self,
        node: Node,
        around: &Surroundings,
        first_variable: VariableId,
        is_last_code: bool,
    ) -> AnchorId {
        let (parent, loop_depth, start) = (around.anchor, around.loop_depth, self.mentions.len());
        self.open_anchors.push(self.anchors.len());
        self.anchors.push(Anchor {
            node,
            parent,
            mentions: start..start,
            first_variable,
            loop_depth,
            is_last_code,
        });
        self.anchors.len() - 1
    }

    /// Ends the scopes of the anchors that were added since `anchor_count` gave `count`.
    pub(super) fn close_anchors(&mut self, count: usize) {
        for anchor in self.open_anchors.split_off(count) {
            self.anchors[anchor].mentions.end = self.mentions.len();
        }
    }

    pub(super) fn next_anchor(&self) -> AnchorId {
        self.anchors.len()
    }

    pub(super) fn end_closure(&mut self, step: usize, first_anchor: AnchorId) {
        self.closures.push((step, first_anchor..self.anchors.len()));
    }

    pub(super) fn add_take(
        &mut self,
        node: Node,
        take: Take,
        variable: Option<VariableId>,
        anchor: AnchorId,
    ) {
        self.unpacks |= matches!(take, Take::Unpack);
        self.takes.push(Taken { node, take, variable, anchor });
    }

    pub(super) fn add_maker(&mut self, node: Node, anchor: AnchorId) {
        if self.makers.last() != Some(&(node, anchor)) {
            self.makers.push((node, anchor));
        }
    }

    pub(super) fn note_variables(&mut self, locals: &[Local]) {
        let might_be_box = |local: &Local| {
            let is_hidden = self.sees_addresses
                || self.in_macros.contains(&syntax::name(&local.variable.ident));
            (local.kind == Kind::Unknown && !is_hidden).then_some(local.loop_depth)
        };
        self.boxes = locals.iter().map(might_be_box).collect();
    }

    /// Fills in `plan.reuse`, now that its sites are final.
    pub fn plan_reuse(self, plan: &mut Plan) {
        if plan.sites().next().is_none() {
            return;
        }
        let linking = plan.sites().filter(|(_, site)| {
            site.steps
                .iter()
                .any(|step| matches!(step.kind, StepKind::Pointer(_)) || step.as_boxed().is_some())
        });
        // A spare is worth keeping if it is declared above something that makes a pointer.
        let mut is_wanted = vec![false; self.anchors.len()];
        for anchor in
            linking.map(|(_, site)| site.anchor).chain(self.makers.iter().map(|maker| maker.1))
        {
            is_wanted[anchor] = true;
        }
        // A closure with no site in it stays as it was written.
        let inlined: HashSet<_> =
            plan.sites().flat_map(|(_, site)| &site.steps).map(|step| step.id).collect();
        for (_, anchors) in self.closures.iter().filter(|(step, _)| !inlined.contains(step)) {
            is_wanted[anchors.clone()].fill(false);
        }
        for (id, anchor) in self.anchors.iter().enumerate().rev() {
            if let Some(parent) = anchor.parent {
                is_wanted[parent] |= is_wanted[id];
            }
        }

        let mut by_variable = vec![Vec::new(); self.boxes.len()];
        for (index, mention) in self.mentions.iter().enumerate() {
            by_variable[mention.variable].push(index);
        }
        let mut sources: Vec<_> = by_variable
            .iter()
            .enumerate()
            .flat_map(|(id, mentions)| self.openings(id, mentions))
            .collect();
        sources.retain(|(anchor, _)| is_wanted[*anchor]);
        let opened: HashSet<Node> = sources
            .iter()
            .flat_map(|(_, source)| match source {
                Source::Open { uses, .. } => uses.iter().map(|(node, _)| *node).collect(),
                Source::Take(..) => Vec::new(),
            })
            .collect();
        // A box that is filled again has to stay.
        let is_refilled: Vec<_> = by_variable
            .iter()
            .map(|mentions| {
                mentions.iter().any(|&index| {
                    let mention = &self.mentions[index];
                    mention.used == Use::Assign && mention.path.contains(&Projection::Deref)
                })
            })
            .collect();
        for taken in self
            .takes
            .iter()
            .filter(|taken| is_wanted[taken.anchor] && !opened.contains(&taken.node))
        {
            if taken.variable.is_none_or(|id| !is_refilled[id]) {
                sources.push((taken.anchor, Source::Take(taken.node, taken.take)));
            }
        }
        sources.sort_by_key(|(anchor, _)| *anchor);
        plan.reuse = self.scoped(sources);
        for (number, spare) in plan.reuse.spares.iter().enumerate() {
            if let Source::Open { variable, .. } = spare.source {
                plan.variables[variable].openings.push(number);
            }
        }
    }

    fn scoped(self, sources: Vec<(AnchorId, Source)>) -> Reuse {
        let mut reuse = Reuse::default();
        let mut sources = sources.into_iter().peekable();
        for (id, anchor) in self.anchors.iter().enumerate() {
            let mut in_scope: Vec<usize> =
                anchor.parent.map(|parent| reuse.in_scope[parent].clone()).unwrap_or_default();
            while let Some((_, source)) = sources.next_if(|(at, _)| *at == id) {
                in_scope.push(reuse.spares.len());
                reuse.spares.push(Spare { anchor: anchor.node, source });
            }
            in_scope.drain(..in_scope.len().saturating_sub(MAX_SPARES));
            reuse.in_scope.push(in_scope);
        }
        reuse.makers = self
            .makers
            .into_iter()
            .filter(|(_, anchor)| !reuse.in_scope[*anchor].is_empty())
            .collect();
        reuse
    }

    /// Where to open a variable, given all its mentions: before the first look inside it on each path.
    fn openings(&self, variable: VariableId, mut mentions: &[usize]) -> Vec<(AnchorId, Source)> {
        let mut openings = Vec::new();
        let Some(loop_depth) = self.boxes[variable] else { return openings };
        let mut done = 0;
        while let Some(first) =
            mentions.iter().position(|&index| !self.mentions[index].path.is_empty())
        {
            let ancestry = std::iter::successors(self.mentions[mentions[first]].anchor, |&id| {
                self.anchors[id].parent
            });
            let Some(id) = ancestry.into_iter().find(|&id| self.anchors[id].is_last_code) else {
                break;
            };
            let anchor = &self.anchors[id];
            if variable >= anchor.first_variable {
                // It is looked into by the guard of its own arm, or in code that has no anchor.
                let mention = &self.mentions[mentions[first]];
                if mention.may_last
                    || !matches!(mention.used, Use::Borrow | Use::Receiver(_) | Use::Move)
                {
                    break;
                }
                mentions = &mentions[first + 1..];
                continue;
            }
            let before = mentions.partition_point(|&index| index < anchor.mentions.start);
            let end = mentions.partition_point(|&index| index < anchor.mentions.end);
            let may_be_borrowed = mentions[..before].iter().any(|&index| {
                let mention = &self.mentions[index];
                if mention.used != Use::Move {
                    return mention.may_last || mention.may_be_stored && mention.path.is_empty();
                }
                // What is used again after a move was only reborrowed.
                let scope = mention.anchor.map(|id| &self.anchors[id].mentions);
                mention.path.is_empty()
                    && scope.is_none_or(|scope| scope.end > anchor.mentions.start)
            });
            if may_be_borrowed || anchor.loop_depth != loop_depth || anchor.mentions.start < done {
                break;
            }
            openings.extend(
                self.opening(variable, &mentions[before..end], loop_depth)
                    .map(|source| (id, source)),
            );
            (mentions, done) = (&mentions[end..], anchor.mentions.end);
        }
        openings
    }

    fn opening(
        &self,
        variable: VariableId,
        indices: &[usize],
        loop_depth: usize,
    ) -> Option<Source> {
        let (mut uses, mut by_target, mut is_needed) = (Vec::new(), None, false);
        // The mentions that could follow a move of the whole variable.
        let mut after_move = 0..0;
        for &index in indices {
            let mention = &self.mentions[index];
            if after_move.contains(&index) || matches!(mention.used, Use::Opaque | Use::Assign) {
                return None;
            }
            if let Some(first) = mention.path.first() {
                let is_dereference = *first == Projection::Deref;
                if *by_target.get_or_insert(is_dereference) != is_dereference {
                    return None;
                }
                let is_taken = is_dereference && mention.path.len() == 1;
                let is_indexed = mention.path.contains(&Projection::Index);
                is_needed |= !is_indexed
                    && (mention.used == Use::Matched || mention.used == Use::Move && !is_taken);
                is_needed |= !is_indexed && !is_taken && matches!(mention.used, Use::Receiver(_));
                uses.push((mention.node, OpenUse::Inside));
            } else if mention.used == Use::Move && mention.loop_depth == loop_depth {
                let ancestry = std::iter::successors(mention.anchor, |&id| self.anchors[id].parent);
                let scope =
                    ancestry.map(|id| &self.anchors[id]).find(|anchor| anchor.is_last_code)?;
                after_move = index..scope.mentions.end;
                uses.push((mention.node, OpenUse::Whole));
            } else {
                return None;
            }
        }
        is_needed.then_some(Source::Open { variable, by_target: by_target?, uses })
    }
}
