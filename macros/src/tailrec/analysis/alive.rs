//! What becomes of each value that is alive at a site.
//!
//! It is *harmless* if nobody can tell that it is dropped before the call. If not, it is *kept*, and
//! for that it has to be whole, and free of borrows. If it is neither, the call stays a call.

use proc_macro2::{Ident, TokenStream};
use quote::ToTokens;

use super::Facts;
use super::borrows::Borrow;
use super::moves::{Snapshot, Taking};
use super::presence::Presence;
use super::types::{self, Types};
use crate::tailrec::claim::{Claim, Inner, Question, Type};
use crate::tailrec::code::{code, local};
use crate::tailrec::flow::{How, Kind, Matching, Moment, Origin, ValueId};
use crate::tailrec::obstacle::{MAX_ALIVE, Obstacle, Reason};
use crate::tailrec::plan::{Kept, Site, Split};
use crate::tailrec::syntax::{Projection, fields_of};
use crate::tailrec::{known, pattern};

/// The most borrowed parts of one value that are asked about.
const MAX_LENT_PARTS: usize = 16;

/// Asks about the values at one site.
pub struct Alive<'a, 's> {
    pub facts: &'s Facts<'a>,
    pub site: &'s mut Site,
    pub moment: Moment,
    /// With the moves of the fields that come after the call.
    pub snapshot: &'s Snapshot,
    /// Each value that may be kept, with the variable that it is or was a part of.
    pub kept: Vec<(ValueId, Kept)>,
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
                Origin::Operand(..) if value.kind == Kind::Copied => {}
                Origin::Operand(parent, _)
                    if self.site.layers.iter().any(|layer| layer.node == parent) => {}
                Origin::Operand(..) => return Err(Reason::HiddenTemporary),
                Origin::Behind { reference, is_unit } => self.nothing_behind(reference, is_unit)?,
                _ if value.kind == Kind::Reference => {}
                _ if !self.exposed(id).is_empty() => self.account_for(id)?,
                _ if value.kind == Kind::Copied || self.snapshot.state.is_gone(id) => {}
                Origin::Closure => {}
                _ if value.kind == Kind::Scalar => scalars.push(self.sample(id)?),
                _ => self.account_for(id)?,
            }
        }
        if !scalars.is_empty() {
            let claim = Type::of(&code!((#(#scalars,)*))).needs_no_drop();
            self.site.conditions.require(&claim, Obstacle::not_kept("a value", false));
        }
        Ok(())
    }

    fn sample(&mut self, id: ValueId) -> Result<TokenStream, Reason> {
        types::sample(self.facts.flow, id, self.snapshot, &mut self.site.needs)
    }

    fn presence<'p>(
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
    fn uses(&self, id: ValueId) -> impl Iterator<Item = &'a crate::tailrec::flow::Use<'a>> + '_ {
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
        let mut harmless =
            Claim::all(ways.iter().map(|way| presence.is_harmless(way)).collect::<Vec<_>>());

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
            if ways.len() == 1 {
                harmless = gate.or(harmless);
                self.keep_slots(split, &is_free, &mut types, &mut verdicts, &obstacle);
            }
        }

        let fate = local(&format!("fate{prefix}"));
        if !movable.is_known(false) && !harmless.is_known(true) {
            let opened = self.facts.is_opened(id, &ways).map(|is_opened| is_opened.then_some(id));
            let (place, opened) = (root, opened.unwrap_or_default());
            self.kept.push((id, Kept { fate: fate.clone(), rank: 0, place, opened, refills }));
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
            self.kept.push((split.owner, Kept { fate, rank: 0, place, opened: None, refills }));
        }
    }

    /// That the variable can be moved, once the fields that this adds to `refills` are `None`.
    fn is_whole(
        &mut self,
        id: ValueId,
        types: &mut Types,
        verdicts: &mut Vec<(Ident, TokenStream)>,
        refills: &mut Vec<(Vec<Projection>, Ident)>,
    ) -> Result<Claim, Reason> {
        let (facts, ways, site_moment) = (self.facts, self.snapshot.state.ways(id), self.moment);
        let mut takings: Vec<_> = ways.concat();
        takings.sort();
        takings.dedup();
        let moments = takings.iter().map(|taking| match taking {
            Taking::At(moment) if !facts.seems_to_empty(*moment) => Some(*moment),
            _ => None,
        });
        // An alias would name the variable that a closure has taken it from.
        let is_out_of_reach = types::is_shadowed(facts.flow, id, self.snapshot)
            && self.site.captures.values().flatten().any(|own| own.id == id);
        let moments = moments.collect::<Option<Vec<_>>>().filter(|_| !is_out_of_reach);
        let (Some(moments), Some(_)) = (moments, facts.is_opened(id, &ways)) else {
            return Ok(Claim::Known(false));
        };

        let variable = facts.flow.variable(id);
        let can_assign = variable.is_some_and(|own| own.is_mutable || own.declared.is_some());
        let mut presence = self.presence(id, types)?;
        let mut claims = vec![can_move(&presence.types.of(&presence.root))];
        for moment in moments {
            let (takes_nothing, path) =
                (presence.takes_nothing(moment), &facts.flow.use_at(moment).path);
            let is_sure =
                moment < site_moment && ways.iter().all(|way| way.contains(&Taking::At(moment)));
            if is_sure
                && can_assign
                && !takes_nothing.is_known(true)
                && facts.moves_an_option(moment)
            {
                let (is_option, gate) = (
                    presence.types.of_part(&presence.root, path).ask(Question::IsOption),
                    presence.types.name(),
                );
                verdicts.push((
                    gate.clone(),
                    (!takes_nothing.clone()).and(is_option.clone()).into_token_stream(),
                ));
                refills.push((path.clone(), gate));
                claims.push(takes_nothing.or(is_option));
            } else {
                claims.push(takes_nothing);
            }
        }
        if !refills.is_empty() && variable.is_some_and(|own| !own.is_mutable && own.ident != "self")
        {
            self.site.needs.refilled.insert(id);
        }
        Ok(Claim::all(claims))
    }

    /// That the value borrows nothing from the round, and that nothing needs it to stay in place.
    fn is_free(
        &mut self,
        id: ValueId,
        borrowers: &[ValueId],
        types: &mut Types,
    ) -> Result<Claim, Reason> {
        let is_split = !self.facts.splits_in(&self.snapshot.state.ways(id)).is_empty();
        if self.facts.flow.variable(id).is_none() && !is_split
            || self.facts.flow.values[id].is_out_of_order
            || self.facts.group.callees.all[self.facts.member].cannot_run_in_closure()
        {
            return Ok(Claim::Known(false));
        }
        let root = self.sample(id)?;
        let own = types.of(&root);
        let mut claims = vec![self.borrows_nothing_of(id, None, types)?];
        for &borrower in
            borrowers.iter().filter(|&&own| !self.facts.holds_nothing(own, self.snapshot))
        {
            let ty = types.of(&self.sample(borrower)?);
            // rustc lets a value move while one that it will not drop borrows it.
            let mut is_idle = vec![ty.ask(Question::IsCopy), ty.ask(Question::IsInert)];
            if let [Taking::At(moment)] = self.snapshot.state.ways(borrower).concat()[..] {
                is_idle.extend(self.moved_by_name(moment, types)?);
            }
            is_idle.push(self.borrows_nothing_of(borrower, Some(id), types)?);
            claims.push(Claim::any(is_idle));
        }
        if self.may_hold_a_reborrow(id) {
            // A move is a use, where its drop would have let that borrow end.
            claims.push(own.ask(Question::HasDropImpl).and(!own.ask(Question::IsContainer)));
        } else if !self.facts.flow.values[id].is_input {
            let success = own.inner(Inner::Success);
            claims.push(!success.ask(Question::IsReference));
        }
        // What is reborrowed through one of its fields may outlive it, but not a move of it.
        let mut lent: Vec<&[Projection]> = Vec::new();
        for used in
            self.uses(id).filter(|used| !matches!(used.how, How::Look | How::Assign | How::Inspect))
        {
            for prefix in (1..=used.path.len()).map(|length| &used.path[..length]) {
                if !lent.contains(&prefix)
                    && !prefix.contains(&Projection::Index)
                    && !fields_of(prefix).is_empty()
                {
                    lent.push(prefix);
                }
            }
        }
        let is_unique =
            lent.iter().map(|path| types.of_part(&root, path).ask(Question::IsMutReference));
        let has_unique = Claim::Known(lent.len() > MAX_LENT_PARTS)
            .or(Claim::any(is_unique.take(MAX_LENT_PARTS).collect::<Vec<_>>()));
        claims.push((!has_unique).or(own.inner(Inner::Unboxed).ask(Question::HasDropImpl)));
        Ok(Claim::all(claims))
    }

    /// Whether a name suggests that the value borrows through a `&mut` that is used again.
    fn may_hold_a_reborrow(&self, id: ValueId) -> bool {
        let flow = self.facts.flow;
        flow.values[id].sources.iter().any(|source| {
            flow.uses(source.clone()).any(|used| {
                let (lender, uses) = (&flow.values[used.value], &self.facts.moves.uses[used.value]);
                matches!(
                    used.how,
                    How::Method(syn::Expr::MethodCall(call))
                        if known::lends(&call.method.to_string())
                ) && lender.kind == Kind::Reference
                    && !lender.is_shared
                    && lender.is_input
                    && uses.iter().any(|later| (source.end..self.moment).contains(later))
            })
        })
    }

    /// That `id` borrows nothing of `lender`, or of any value if there is none.
    fn borrows_nothing_of(
        &mut self,
        id: ValueId,
        lender: Option<ValueId>,
        types: &mut Types,
    ) -> Result<Claim, Reason> {
        let (facts, mut claims) = (self.facts, Vec::new());
        let borrows = facts.borrows.possible(id, self.snapshot);
        claims.push(Claim::Known(borrows.is_some()));
        for Borrow { value, path, unless_moved_by, .. } in borrows.into_iter().flatten() {
            if lender.is_none_or(|lender| lender == *value) {
                let Ok(root) = self.sample(*value) else { return Ok(Claim::Known(false)) };
                let is_moved =
                    unless_moved_by.map(|moment| self.moved_by_name(moment, types)).transpose()?;
                claims.push(Claim::any(
                    [outlives(&root, path, types)].into_iter().chain(is_moved.flatten()),
                ));
            }
        }
        let claim = Claim::all(claims);
        if claim.is_known(true) {
            return Ok(claim);
        }
        // A type that the caller chose cannot name a borrow that was made here.
        let own = types.of(&self.sample(id)?).inner(Inner::Elements);
        let generics = facts.group.members[facts.member].function.sig.generics.type_params();
        let chosen = generics
            .map(|parameter| &parameter.ident)
            .map(|name| own.is(&Type::written(code!(__rt::Ty::<#name>::NEW))));
        Ok(Claim::any([claim].into_iter().chain(chosen)))
    }

    /// That the use at `moment` is a call of one of std's methods that move their receiver.
    fn moved_by_name(
        &mut self,
        moment: Moment,
        types: &mut Types,
    ) -> Result<Option<Claim>, Reason> {
        let used = self.facts.flow.use_at(moment);
        let How::Method(syn::Expr::MethodCall(call)) = used.how else { return Ok(None) };
        let receiver = types.of_part(&self.sample(used.value)?, &used.path);
        Ok(Some(known::consumes(&call.method.to_string(), &receiver)))
    }
}

impl Facts<'_> {
    /// Whether the use at `moment` moves all of a field, if that is an `Option` and not `Copy`.
    pub(super) fn moves_an_option(&self, moment: Moment) -> bool {
        let used = self.flow.use_at(moment);
        matches!(used.path.last(), Some(Projection::Field(_)))
            && !self.moves.refilled.contains(&moment)
            && match used.how {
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

    /// Whether the use at `moment` is written to leave nothing that would be worth keeping.
    fn seems_to_empty(&self, moment: Moment) -> bool {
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
    fn holds_nothing(&self, id: ValueId, snapshot: &Snapshot) -> bool {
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
fn can_move(ty: &Type) -> Claim {
    !ty.ask(Question::IsInert).or(ty.ask(Question::IsCopy))
}

/// That a borrow of the place at `path` goes through a reference, and so outlives the round.
pub fn outlives(root: &TokenStream, path: &[Projection], types: &mut Types) -> Claim {
    let known = path.iter().take_while(|step| **step != Projection::Index).count();
    Claim::any(
        (0..=known)
            .map(|length| types.of_part(root, &path[..length]).ask(Question::IsReference))
            .collect::<Vec<_>>(),
    )
}
