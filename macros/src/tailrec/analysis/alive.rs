//! What becomes of each value that is alive at a site.
//!
//! It is *harmless* if nobody can tell that it is dropped before the call. If not, it is *kept*, and
//! for that it has to be [movable](super::movable). If it is neither, the call stays a call.

use proc_macro2::{Ident, TokenStream};
use quote::ToTokens;

use super::Facts;
use super::moves::{Snapshot, Taking};
use super::presence::Presence;
use super::types::{self, Types};
use crate::body::code::{code, local};
use crate::body::pattern;
use crate::body::syntax::Projection;
use crate::tailrec::claim::{Claim, Inner, Question, Type};
use crate::tailrec::flow::{Guess, How, Matching, Moment, Origin, ValueId};
use crate::tailrec::known;
use crate::tailrec::obstacle::{MAX_ALIVE, Obstacle, Reason};
use crate::tailrec::plan::{Keep, Site, Split};

/// Asks about the values at one site.
pub struct Alive<'a, 's> {
    pub facts: &'s Facts<'a>,
    pub site: &'s mut Site,
    pub moment: Moment,
    /// With the moves of the fields that come after the call.
    pub snapshot: &'s Snapshot,
    /// Each value that may be kept, with the variable that it is or was a part of.
    pub kept: Vec<(ValueId, Keep)>,
}

impl<'a> Alive<'a, '_> {
    /// Adds the conditions on all values, and notes those that may be kept.
    pub fn account_for_all(&mut self) -> Result<(), Reason> {
        if self.snapshot.alive.len() > MAX_ALIVE {
            return Err(Reason::TooManyValues);
        }
        let (flow, mut scalars) = (self.facts.flow, Vec::new());
        for &id in &self.snapshot.alive {
            let value = &flow.values[id];
            match value.origin {
                Origin::Unseen(reason) => return Err(reason),
                Origin::Trusted(call, trust) => self.site.needs.trusted.push((call, trust)),
                Origin::Constant(ref path) => self
                    .site
                    .conditions
                    .require(&Type::of(path).is_harmless(), Reason::HiddenTemporary),
                Origin::Operand(..) if value.kind == Guess::Copied => {}
                Origin::Operand(parent, _)
                    if self.site.layers.iter().any(|layer| layer.node == parent) => {}
                Origin::Operand(..) => return Err(Reason::HiddenTemporary),
                Origin::Behind { reference, is_unit } => self.nothing_behind(reference, is_unit)?,
                _ if value.kind == Guess::Reference => {}
                _ if !self.exposed(id).is_empty() => self.account_for(id)?,
                _ if value.kind == Guess::Copied || self.snapshot.state.is_gone(id) => {}
                Origin::Closure => {}
                _ if value.kind == Guess::Scalar => scalars.push(self.sample(id)?),
                _ => self.account_for(id)?,
            }
        }
        if !scalars.is_empty() {
            let claim = Type::of(&code!((#(#scalars,)*))).needs_no_drop();
            self.site.conditions.require(&claim, Obstacle::not_kept("a value", false));
        }
        Ok(())
    }

    pub(super) fn sample(&mut self, id: ValueId) -> Result<TokenStream, Reason> {
        types::sample(self.facts.flow, id, self.snapshot, &mut self.site.needs)
    }

    pub(super) fn presence<'p>(
        &'p mut self,
        id: ValueId,
        types: &'p mut Types,
    ) -> Result<Presence<'a, 'p>, Reason> {
        let root = self.sample(id)?;
        let Site { layers, items, needs, .. } = &mut *self.site;
        Ok(Presence { facts: self.facts, layers, items, root, types, needs })
    }

    fn nothing_behind(&mut self, reference: ValueId, is_unit: bool) -> Result<(), Reason> {
        let ty = Type::of(&self.sample(reference)?);
        let claim = if is_unit {
            ty.inner(Inner::Pointee).drops_only_fields()
        } else {
            !ty.ask(Question::IsReference)
        };
        self.site.conditions.require(&claim, Reason::HiddenTemporary);
        Ok(())
    }

    /// The uses of the value before the site.
    pub(super) fn uses(
        &self,
        id: ValueId,
    ) -> impl Iterator<Item = &'a crate::tailrec::flow::Use<'a>> + '_ {
        let earlier = self.facts.moves.uses[id].iter().take_while(|&&moment| moment < self.moment);
        earlier.map(|&moment| self.facts.flow.use_at(moment))
    }

    /// The parts of the value that a raw pointer may lead to.
    fn exposed(&self, id: ValueId) -> Vec<&'a [Projection]> {
        let may_expose = |how: How| match how {
            How::Method(syn::Expr::MethodCall(call)) => {
                call.method == "as_ptr" || call.method == "as_mut_ptr"
            }
            _ => matches!(how, How::Borrow | How::Unknown),
        };
        let uses =
            self.uses(id).filter(|used| self.facts.flow.sees_addresses && may_expose(used.how));
        uses.map(|used| &used.path[..]).collect()
    }

    fn account_for(&mut self, id: ValueId) -> Result<(), Reason> {
        let (flow, ways) = (self.facts.flow, self.snapshot.state.ways(id));
        let prefix = format!("{}_{id}", self.moment);
        let borrowers = self.facts.borrows.borrowers(flow, id, self.snapshot);
        let is_late = borrowers.iter().chain([&id]).any(|&own| !flow.values[own].is_input);
        let mut types = Types::new(prefix.clone(), is_late);
        types.may_hold_closure =
            borrowers.iter().chain([&id]).any(|&own| self.facts.borrows.may_hold_closure(own));
        let mut presence = self.presence(id, &mut types)?;
        let mut harmless = Claim::all(ways.iter().map(|way| presence.is_harmless(way)));

        let is_free = self.is_free(id, &borrowers, &mut types)?;
        let (mut verdicts, mut refills) = (Vec::new(), Vec::new());
        let mut movable = match flow.values[id].origin {
            Origin::Variable(_) => {
                self.is_whole(id, &mut types, &mut verdicts, &mut refills)?.and(is_free.clone())
            }
            _ => Claim::Known(false),
        };
        let root = self.sample(id)?;
        for path in self.exposed(id) {
            // What a pointer may lead to has to stay where it is, even if it has nothing to drop.
            let outlives = outlives(&root, path, &mut types);
            let is_boxed = Claim::Known(!path.is_empty()).and(types.of(&root).ask(Question::IsBox));
            (harmless, movable) =
                (harmless.and(outlives.clone()), movable.and(outlives.or(is_boxed)));
        }
        let described = flow
            .variable(id)
            .map(|own| own.ident.to_string())
            .filter(|name| !name.starts_with("__"));
        let described = described.map_or("a temporary".to_owned(), |name| format!("`{name}`"));
        let is_rest = |part: &syn::Pat| {
            matches!(
                part,
                syn::Pat::Rest(_) | syn::Pat::Struct(syn::PatStruct { rest: Some(_), .. })
            )
        };
        let mut matchings =
            ways.iter().flatten().filter_map(|&taking| self.facts.matching_of(taking));
        let obstacle = Obstacle::not_kept(
            &described,
            matchings.any(|(_, own)| pattern::contains(own.pattern, &is_rest)),
        );
        for split in self.facts.splits_in(&ways) {
            let gate = Claim::verdict(&split.gate());
            movable = movable.and(!gate.clone());
            if ways.len() == 1 && split.slots.iter().all(|slots| slots.whole.is_none()) {
                harmless = gate.or(harmless);
                self.keep_slots(split, &is_free, &mut types, &mut verdicts, &obstacle);
            }
        }

        let fate = local(&format!("fate{prefix}"));
        if !movable.is_known(false) && !harmless.is_known(true) {
            let opened = self.facts.is_opened(id, &ways).map(|is_opened| is_opened.then_some(id));
            let (place, opened) = (root, opened.unwrap_or_default());
            self.kept.push((id, Keep { fate: fate.clone(), rank: 0, place, opened, refills }));
        }
        if !harmless.is_known(true) {
            let verdict = if movable.is_known(false) {
                code!(#harmless)
            } else {
                code!(__rt::Fate(#harmless, #movable))
            };
            verdicts.push((fate.clone(), verdict));
            self.site.conditions.adopt(fate, obstacle);
        }
        if !verdicts.is_empty() {
            let decisions = types.decide(&verdicts, &mut self.site.needs);
            self.site.conditions.decisions.extend(decisions);
        }
        Ok(())
    }

    /// Notes that what a pattern has left in slots may be kept.
    fn keep_slots(
        &mut self,
        split: &Split,
        is_free: &Claim,
        types: &mut Types,
        verdicts: &mut Vec<(Ident, TokenStream)>,
        obstacle: &Obstacle,
    ) {
        let gate = Claim::verdict(&split.gate());
        for (_, slot) in split.slots.iter().flat_map(|slots| &slots.names).rev() {
            let (ty, fate) = (types.of(slot), types.name());
            let harmless = (!gate.clone()).or(ty.is_harmless());
            let movable = gate.clone().and(can_move(&ty)).and(is_free.clone());
            verdicts.push((fate.clone(), code!(__rt::Fate(#harmless, #movable))));
            self.site.conditions.adopt(fate.clone(), obstacle.clone());
            let (place, refills) = (slot.to_token_stream(), Vec::new());
            self.kept.push((split.owner, Keep { fate, rank: 0, place, opened: None, refills }));
        }
    }
}

impl Facts<'_> {
    /// Whether the use at `moment` moves all of a field, if that is an `Option` and not `Copy`.
    pub(super) fn moves_an_option(&self, moment: Moment) -> bool {
        self.takes_a_field_for_good(moment)
            && match self.flow.use_at(moment).how {
                How::Move => true,
                How::Method(syn::Expr::MethodCall(call)) => {
                    known::consumes_an_option(&call.method.to_string())
                }
                How::Match(id) => {
                    let matching = &self.flow.matchings[id];
                    // A pattern of any other type may copy the fields, and leave a destructor to run.
                    let is_own_type =
                        |part: &syn::Pat| !matches!(part, syn::Pat::Tuple(_) | syn::Pat::Ident(_));
                    matching.has_matched
                        && pattern::may_move(matching.pattern)
                        && pattern::leaves_nothing(matching.pattern)
                        && !pattern::children(matching.pattern)
                            .into_iter()
                            .any(|part| pattern::contains(part, &is_own_type))
                }
                _ => false,
            }
    }

    /// That the use at `moment` moves all of a field, whose type has an empty value to put back.
    pub(super) fn can_refill(&self, moment: Moment, field: &Type) -> Claim {
        match self.flow.use_at(moment).how {
            _ if !self.takes_a_field_for_good(moment) => Claim::Known(false),
            How::Move => field.ask(Question::IsRefillable),
            How::Method(syn::Expr::MethodCall(call)) if call.method == "into_iter" => {
                field.ask(Question::IsRefillable).and(field.ask(Question::IsIterable))
            }
            _ => Claim::Known(self.moves_an_option(moment)).and(field.ask(Question::IsOption)),
        }
    }

    fn takes_a_field_for_good(&self, moment: Moment) -> bool {
        matches!(self.flow.use_at(moment).path.last(), Some(Projection::Field(_)))
            && !self.moves.refilled.contains(&moment)
    }

    /// Whether the use at `moment` is written to leave nothing that would be worth keeping.
    pub(super) fn seems_to_empty(&self, moment: Moment) -> bool {
        let used = self.flow.use_at(moment);
        match used.how {
            How::Match(id) if used.path.is_empty() => {
                let Matching { pattern, has_matched, bindings, .. } = &self.flow.matchings[id];
                let is_dereferenced =
                    |&id: &ValueId| self.moves.uses[id].iter().any(|&own| self.seems_to_empty(own));
                *has_matched
                    && pattern::leaves_nothing(pattern)
                    && bindings.clone().any(|id| is_dereferenced(&id))
            }
            _ => {
                used.path == [Projection::Deref]
                    && used.node.is_some_and(|node| self.reuse.emptied.contains_key(&node))
            }
        }
    }

    /// Whether the value plainly has nothing left that could borrow until it is dropped.
    pub(super) fn holds_nothing(&self, id: ValueId, snapshot: &Snapshot) -> bool {
        let empties = |taking: &Taking| {
            let Taking::At(moment) = *taking else { return false };
            let used = self.flow.use_at(moment);
            let How::Match(matching) = used.how else { return false };
            let matching = &self.flow.matchings[matching];
            let is_empty = pattern::leaves_nothing(matching.pattern)
                || matches!(pattern::role(matching.pattern), pattern::Role::Unit(_));
            used.path.is_empty()
                && !self.moves.refilled.contains(&moment)
                && (is_empty || !matching.has_matched)
        };
        self.flow.values[id].kind.has_nothing_to_drop()
            || snapshot.state.ways(id).iter().all(|way| way.iter().any(empties))
    }
}

/// That moving a value of this type is of use, and cannot disturb a reborrow of it.
pub fn can_move(ty: &Type) -> Claim {
    !ty.ask(Question::IsInert).or(ty.ask(Question::IsCopy))
}

/// That a borrow of the place at `path` goes through a reference, and so outlives the round.
pub fn outlives(root: &TokenStream, path: &[Projection], types: &mut Types) -> Claim {
    let known = path.iter().take_while(|step| **step != Projection::Index).count();
    Claim::any(
        (0..=known).map(|length| types.of_part(root, &path[..length]).ask(Question::IsReference)),
    )
}
