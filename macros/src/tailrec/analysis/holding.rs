//! Which spares a function holds in variables, and when it releases them to the thread's stock.
//!
//! A variable is the faster place, but no other function can reach it. So a spare is held over a call
//! only if this function is sure to fill it afterwards. Any mistake here costs only time or an allocation.

use std::collections::{HashMap, HashSet};

use super::Facts;
use crate::body::syntax::Node;
use crate::tailrec::flow::{Emptying, Event, Filling, Join, Moment, replay};
use crate::tailrec::plan::{Call, HAS_STOCK, Holding, Offer, SpareId};

/// The most spares that one pointer tries, which keeps the expansion linear.
const MAX_SPARES: usize = 16;

/// What an event means for the cells of pointers, or else for those of unions.
#[derive(Clone, Copy)]
enum Effect {
    Empty(SpareId),
    Fill { node: Node, is_sure: bool },
    Call,
}

/// How many spares are wanted from some moment on.
#[derive(Clone, Copy)]
struct Demand {
    /// Holding so many keeps none from other code, on some way.
    may_hold: usize,
    /// So many are filled on every way.
    is_sure_of: usize,
}

impl Demand {
    const AT_EXIT: Self = Self { may_hold: usize::MAX, is_sure_of: 0 };
    const NO_WAY: Self = Self { may_hold: 0, is_sure_of: usize::MAX };
    /// The next round of a loop is offered nothing.
    const AT_REPEAT: Self = Self { may_hold: 0, is_sure_of: 0 };
}

#[derive(Clone, Default, PartialEq)]
struct Held {
    /// Those that a way may hold, oldest first.
    spares: Vec<SpareId>,
    /// How many of them are likely to be left on every way.
    unfilled: usize,
    /// How many are on the way that has most.
    most: usize,
}

impl Held {
    fn add(&mut self, spares: Vec<SpareId>) {
        self.spares.extend(spares);
        self.spares.sort();
        self.spares.dedup();
        self.spares.drain(..self.spares.len().saturating_sub(MAX_SPARES));
    }
}

impl Join for Held {
    fn join(&mut self, other: Self) {
        self.add(other.spares);
        self.unfilled = self.unfilled.min(other.unfilled);
        self.most = self.most.max(other.most);
    }
}

impl Facts<'_> {
    /// Follows the spares that are emptied at the `sources`, and gives each site those that reach it.
    pub(super) fn plan_holding(
        &self,
        sources: &HashMap<Moment, SpareId>,
        calls: &mut [Call],
    ) -> Holding {
        let sites = calls.iter().flat_map(|call| &call.outcome);
        let layers: HashSet<_> =
            sites.flat_map(|site| &site.layers).map(|layer| layer.node).collect();
        let mut holding = Holding::default();
        for of_unions in [false, true] {
            let meaning = |(moment, event): (Moment, &Event)| {
                let is_unpacked = matches!(event, Event::Empty { emptying: Emptying::Unpack, .. });
                match *event {
                    Event::Call(_) | Event::OtherCall { .. } => Some(Effect::Call),
                    Event::Fill(node, filling) => {
                        filled(node, filling, of_unions, layers.contains(&node))
                    }
                    _ => sources
                        .get(&moment)
                        .filter(|_| is_unpacked == of_unions)
                        .copied()
                        .map(Effect::Empty),
                }
            };
            let meanings: Vec<_> = self.flow.events.iter().enumerate().map(meaning).collect();
            if meanings.iter().any(|meaning| matches!(meaning, Some(Effect::Empty(_)))) {
                self.follow(&meanings, calls, &mut holding);
            }
        }
        for spares in holding.released.values_mut() {
            spares.retain(|spare| holding.held.contains(spare));
        }
        holding
    }

    /// The demand after each event. Every jump goes forwards, so one pass finds it.
    fn demands(&self, meanings: &[Option<Effect>]) -> Vec<Demand> {
        let events = &self.flow.events;
        let repeats = events.iter().filter_map(|event| match event {
            Event::Repeat(end) => Some(end - 1),
            _ => None,
        });
        let repeats: HashSet<_> = repeats.collect();
        let (mut demand, mut at_labels, mut around) = (Demand::AT_EXIT, HashMap::new(), Vec::new());
        let mut demands = vec![demand; events.len()];
        for (moment, event) in events.iter().enumerate().rev() {
            demands[moment] = demand;
            let Demand { may_hold, is_sure_of } = demand;
            demand = match (event, meanings[moment]) {
                (_, Some(Effect::Empty(_))) => {
                    Demand { may_hold, is_sure_of: is_sure_of.saturating_sub(1) }
                }
                (_, Some(Effect::Call)) => {
                    Demand { may_hold: may_hold.min(is_sure_of), is_sure_of }
                }
                (_, Some(Effect::Fill { is_sure, .. })) => Demand {
                    may_hold: may_hold.saturating_add(1),
                    is_sure_of: is_sure_of.saturating_add(is_sure.into()),
                },
                (Event::Label(label), _) => *at_labels.entry(label).or_insert(demand),
                (Event::Jump(label), _) => at_labels[label],
                (Event::Branch(label), _) => Demand {
                    may_hold: may_hold.max(at_labels[label].may_hold),
                    is_sure_of: is_sure_of.min(at_labels[label].is_sure_of),
                },
                (Event::Exit, _) if repeats.contains(&moment) => Demand::AT_REPEAT,
                (Event::Exit, _) => Demand::AT_EXIT,
                (Event::NoWay | Event::Diverge(_), _) => Demand::NO_WAY,
                (Event::LeaveClosure, _) => {
                    around.push(demand);
                    Demand::AT_EXIT
                }
                (Event::EnterClosure { .. }, _) => around.pop().unwrap_or(demand),
                _ => demand,
            };
        }
        demands
    }

    fn follow(&self, meanings: &[Option<Effect>], calls: &mut [Call], holding: &mut Holding) {
        let (demands, mut around) = (self.demands(meanings), Vec::<Held>::new());
        replay(self.flow, |moment, event, held: &mut Held| {
            let may_hold = if HAS_STOCK { demands[moment].may_hold } else { usize::MAX };
            if let Some(Effect::Fill { .. }) = meanings[moment] {
                holding.may_run_short |= held.unfilled == 0;
                held.unfilled = held.unfilled.saturating_sub(1);
                held.most = held.most.saturating_sub(1);
            }
            match (event, meanings[moment]) {
                (_, Some(Effect::Empty(spare))) if held.spares.len() < may_hold => {
                    held.add(vec![spare]);
                    held.unfilled += 1;
                    held.most += 1;
                }
                (_, Some(Effect::Fill { node, .. })) if !held.spares.is_empty() => {
                    holding.held.extend(&held.spares);
                    // It is most likely to be filled here, and if not then a later call may want it.
                    let given = (may_hold != usize::MAX).then(|| held.spares.remove(0));
                    holding.offered.insert(node, Offer { given, lent: held.spares.clone() });
                }
                (&Event::Start(node), _)
                    if held.spares.len() > may_hold && (held.most > may_hold || may_hold == 0) =>
                {
                    let surplus = held.spares.drain(..held.spares.len() - may_hold);
                    holding.released.entry(node).or_default().extend(surplus);
                    held.unfilled = held.unfilled.min(may_hold);
                    held.most = may_hold;
                }
                // The closures around a site are written out, so it can reach what is held outside them.
                (&Event::Call(number), _) => {
                    if let Ok(site) = calls[number].outcome.as_mut() {
                        let spares = around.iter().chain([&*held]).flat_map(|held| &held.spares);
                        site.spares.extend(spares.filter(|_| !site.layers.is_empty()));
                        holding.held.extend(&site.spares);
                    }
                }
                (Event::EnterClosure { .. }, _) => around.push(std::mem::take(held)),
                (Event::LeaveClosure, _) => *held = around.pop().unwrap_or_default(),
                _ => {}
            }
        });
    }
}

/// `is_layer` if a site may make the cell.
fn filled(node: Node, filling: Filling, of_unions: bool, is_layer: bool) -> Option<Effect> {
    match (filling, of_unions) {
        (Filling::New, false) => Some(Effect::Fill { node, is_sure: true }),
        (Filling::Into { is_variable }, false) => {
            Some(Effect::Fill { node, is_sure: !is_variable || is_layer })
        }
        (Filling::Variant { has_variables }, true) if has_variables || is_layer => {
            Some(Effect::Fill { node, is_sure: is_layer })
        }
        // Any other constructor of a union goes to the stock by itself.
        (Filling::Variant { .. }, true) => Some(Effect::Call),
        _ => None,
    }
}
