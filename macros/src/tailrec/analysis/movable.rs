//! Whether a value that is alive at a site can be moved: it has to be whole, and free of borrows.

use proc_macro2::{Ident, TokenStream};
use quote::ToTokens;

use super::alive::{Alive, can_move, outlives};
use super::borrows::Borrow;
use super::moves::Taking;
use super::types::{self, Types};
use crate::body::syntax::{Projection, fields_of};
use crate::tailrec::claim::{Claim, Inner, Question, Type};
use crate::tailrec::flow::{Guess, How, Moment, ValueId};
use crate::tailrec::known;
use crate::tailrec::obstacle::Reason;

/// The most borrowed parts of one value that are asked about.
const MAX_LENT_PARTS: usize = 16;

impl Alive<'_, '_> {
    /// That the variable can be moved, once the fields that this adds to `refills` are empty.
    pub(super) fn is_whole(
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
            let can_refill = Claim::Known(is_sure && can_assign && !takes_nothing.is_known(true))
                .and(facts.can_refill(moment, &presence.types.of_part(&presence.root, path)));
            if !can_refill.is_known(false) {
                let gate = presence.types.name();
                verdicts.push((
                    gate.clone(),
                    (!takes_nothing.clone()).and(can_refill.clone()).into_token_stream(),
                ));
                refills.push((path.clone(), gate));
            }
            claims.push(takes_nothing.or(can_refill));
        }
        if !refills.is_empty() && variable.is_some_and(|own| !own.is_mutable && own.ident != "self")
        {
            self.site.needs.refilled.insert(id);
        }
        Ok(Claim::all(claims))
    }

    /// That the value borrows nothing from the round, and that nothing needs it to stay in place.
    pub(super) fn is_free(
        &mut self,
        id: ValueId,
        borrowers: &[ValueId],
        types: &mut Types,
    ) -> Result<Claim, Reason> {
        let is_split = !self.facts.splits_in(&self.snapshot.state.ways(id)).is_empty();
        if self.facts.flow.variable(id).is_none() && !is_split
            || self.facts.flow.values[id].is_out_of_order
            || self.facts.caller().cannot_run_in_closure()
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
            if self.leaves_borrows_to_rustc() {
                is_idle.push((!ty.ask(Question::HasDropImpl)).and(ty.needs_no_drop()));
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
            .or(Claim::any(is_unique.take(MAX_LENT_PARTS)));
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
                ) && lender.kind == Guess::Reference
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
        for Borrow { value, path, is_awaited, unless_moved_by, .. } in borrows.into_iter().flatten()
        {
            if lender.is_none_or(|lender| lender == *value) {
                let Ok(root) = self.sample(*value) else { return Ok(Claim::Known(false)) };
                let is_moved =
                    unless_moved_by.map(|moment| self.moved_by_name(moment, types)).transpose()?;
                let has_ended = is_awaited.then(|| self.ends_with_future(id, *value, types));
                let others = is_moved.flatten().into_iter().chain(has_ended.transpose()?);
                claims.push(Claim::any([outlives(&root, path, types)].into_iter().chain(others)));
            }
        }
        let claim = Claim::all(claims);
        if claim.is_known(true) {
            return Ok(claim);
        }
        // A type that the caller chose cannot name a borrow that was made here.
        let own = types.of(&self.sample(id)?).inner(Inner::Elements);
        let generics = facts.group.members[facts.member].function.sig.generics.type_params();
        let chosen =
            generics.map(|parameter| &parameter.ident).map(|name| own.is(&Type::named(name)));
        Ok(Claim::any([claim].into_iter().chain(chosen)))
    }

    /// Whether a guess about borrows may be hopeful, since a refusal would fail the build too.
    fn leaves_borrows_to_rustc(&self) -> bool {
        let member = &self.facts.group.members[self.facts.member];
        member.is_strict && member.function.sig.asyncness.is_some()
    }

    /// That `output` seems to hold nothing of what `lender` lent to its future. If it does, the build fails.
    ///
    /// A response seldom borrows from its request. A guard does, but has a `Drop` impl, and a lender
    /// that is still there and is more than data.
    fn ends_with_future(
        &mut self,
        output: ValueId,
        lender: ValueId,
        types: &mut Types,
    ) -> Result<Claim, Reason> {
        if self.leaves_borrows_to_rustc() || self.snapshot.state.is_gone(lender) {
            return Ok(Claim::Known(true));
        }
        let held = types.of(&self.sample(output)?).inner(Inner::Success).inner(Inner::Elements);
        Ok(types
            .of(&self.sample(lender)?)
            .ask(Question::IsInert)
            .and(!held.ask(Question::HasDropImpl)))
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
