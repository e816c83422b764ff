//! Sorts the members into loops, and the sites of each loop into shapes.

use std::collections::HashMap;
use std::rc::Rc;

use super::context::Nature;
use super::group::Group;
use super::group::callees::Home;
use super::obstacle::Reason;
use super::plan::{Plan, Site};
use crate::body::syntax::Node;

#[derive(Clone, Copy, PartialEq)]
pub enum Sharing {
    /// One function has it to itself.
    Single,
    /// The functions stand side by side.
    Shared,
    /// Some are nested in others.
    Relayed,
}

/// Functions that call each other through sites.
pub struct Loop {
    pub members: Vec<usize>,
    pub sharing: Sharing,
    /// Whether its holes are under `?`.
    pub is_failing: bool,
    /// For the node of each call that adds a level, the number of its shape.
    pub shapes: HashMap<Node, usize>,
    pub shape_count: usize,
    /// How many layers all shapes begin with. `None` if their levels may differ in type.
    pub common_layers: Option<usize>,
}

/// Gives every member a loop, if only one of its own with no sites.
pub fn form(plans: &mut [Plan], group: &Group) -> Vec<Loop> {
    // A `None` stops at the nearest constructor without `?`, so one loop cannot have both kinds.
    keep_recursive_sites(plans);
    let is_plain = |site: &Site| !site.is_tried && !site.linked().is_empty();
    let joined = components(plans, |site| !is_plain(site), |_| true);
    let is_failing = failing(plans, &joined);
    demote(plans, Reason::MissingQuestionMark, |caller, callee, site| {
        is_plain(site) && (is_failing[joined[caller]] || is_failing[joined[callee]])
    });

    let cycles = keep_recursive_sites(plans);
    let is_failing = failing(plans, &cycles);
    let mut members = vec![Vec::new(); plans.len()];
    for (member, &cycle) in cycles.iter().enumerate() {
        members[cycle].push(member);
    }
    let loops = members.into_iter().zip(is_failing).filter(|(members, _)| !members.is_empty());
    loops.map(|(members, is_failing)| Loop::new(members, is_failing, plans, group)).collect()
}

/// Leaves as a call each site whose callee cannot loop back. Gives each member's component.
fn keep_recursive_sites(plans: &mut [Plan]) -> Vec<usize> {
    // With `#[tailcall]` the caller's values have to be dropped first, so it joins all the same.
    let cycles = components(plans, |_| true, |site| site.has_consent);
    demote(plans, Reason::NotRecursive, |caller, callee, _| cycles[caller] != cycles[callee]);
    cycles
}

fn demote(plans: &mut [Plan], reason: Reason, applies: impl Fn(usize, usize, &Site) -> bool) {
    for (caller, plan) in plans.iter_mut().enumerate() {
        for call in &mut plan.calls {
            if call.outcome.as_ref().is_ok_and(|site| applies(caller, call.callee, site)) {
                call.outcome = Err(reason);
            }
        }
    }
}

/// For each component, whether one of its sites has a hole under `?`.
fn failing(plans: &[Plan], components: &[usize]) -> Vec<bool> {
    let mut is_failing = vec![false; plans.len()];
    for (plan, &component) in plans.iter().zip(components) {
        is_failing[component] |=
            plan.sites().any(|(_, site)| site.is_tried && !site.linked().is_empty());
    }
    is_failing
}

/// For each member, one that stands for all that it can reach and that can reach it, by the sites
/// that `count`. This is Kosaraju's algorithm.
fn components(
    plans: &[Plan],
    counts: impl Fn(&Site) -> bool,
    goes_both_ways: impl Fn(&Site) -> bool,
) -> Vec<usize> {
    let (mut callees, mut callers) = (vec![Vec::new(); plans.len()], vec![Vec::new(); plans.len()]);
    for (caller, plan) in plans.iter().enumerate() {
        for (call, site) in plan.sites().filter(|(_, site)| counts(site)) {
            let back = goes_both_ways(site).then_some((call.callee, caller));
            for (from, to) in [(caller, call.callee)].into_iter().chain(back) {
                callees[from].push(to);
                callers[to].push(from);
            }
        }
    }
    let (mut finished, mut is_seen) = (Vec::new(), vec![false; plans.len()]);
    let mut pending: Vec<_> = (0..plans.len()).map(|member| (member, false)).collect();
    while let Some((member, is_finished)) = pending.pop() {
        if is_finished {
            finished.push(member);
        } else if !std::mem::replace(&mut is_seen[member], true) {
            pending.push((member, true));
            pending.extend(callees[member].iter().map(|&callee| (callee, false)));
        }
    }
    let mut roots = vec![None; plans.len()];
    for root in finished.into_iter().rev() {
        let mut pending = vec![root];
        while let Some(member) = pending.pop() {
            if roots[member].is_none() {
                roots[member] = Some(root);
                pending.extend(&callers[member]);
            }
        }
    }
    roots.into_iter().flatten().collect()
}

impl Loop {
    fn new(members: Vec<usize>, is_failing: bool, plans: &[Plan], group: &Group) -> Self {
        let first = members[0];
        let is_beside_first = |&member: &usize| {
            Rc::ptr_eq(&group.members[member].items, &group.members[first].items)
                && !matches!(group.callees.all[member].home, Home::Unseen(_))
        };
        let sharing = match members.len() {
            1 => Sharing::Single,
            _ if members.iter().all(is_beside_first) => Sharing::Shared,
            _ => Sharing::Relayed,
        };
        // Functions in other blocks do not see the same names.
        let has_one_type = sharing != Sharing::Relayed
            && members
                .iter()
                .all(|&member| group.callees.all[member].returns_like(&group.callees.all[first]));

        let (mut shapes, mut numbers) = (HashMap::new(), HashMap::new());
        let (mut first_shape, mut common) = (None, usize::MAX);
        for &member in &members {
            for (call, site) in plans[member].sites() {
                let linked = site.linked();
                let Some(last) = linked.len().checked_sub(1) else { continue };
                let way: Vec<_> =
                    linked.iter().map(|layer| layer.context.spelling(layer)).collect();
                // The outermost items are the same for all members of such a loop.
                let items = (!Rc::ptr_eq(&site.items, &group.members[member].items))
                    .then_some(Rc::as_ptr(&site.items));
                let (first_items, first_way) =
                    first_shape.get_or_insert_with(|| (items, way.clone()));
                let is_alike = |at: &usize| {
                    first_way.get(*at) == Some(&way[*at])
                        && *first_items == items
                        && !matches!(linked[*at].context.nature(), Nature::Update(..))
                };
                common = common.min((0..last).take_while(is_alike).count());
                let order: Vec<_> = linked
                    .iter()
                    .map(|layer| (layer.ranks.clone(), layer.together.clone()))
                    .collect();
                let (count, owner) = (numbers.len(), (!has_one_type).then_some(member));
                let number = *numbers.entry((owner, items, way, order)).or_insert(count);
                shapes.extend(call.node.map(|node| (node, number)));
            }
        }
        let (shape_count, common_layers) = (numbers.len(), has_one_type.then_some(common));
        Self { members, sharing, is_failing, shapes, shape_count, common_layers }
    }
}
