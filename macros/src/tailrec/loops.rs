//! Sorts the functions of a group into loops, and the sites of each loop into shapes.

use std::collections::HashMap;

use quote::{ToTokens, quote};

use super::members::{Container, Group};
use super::plan::{Form, Plan, Reason, Step, StepKind};
use super::syntax::Node;

/// Functions that call each other through sites.
pub struct Loop {
    pub members: Vec<usize>,
    /// Whether its holes are under `?`.
    pub is_failing: bool,
    /// For the node of each call that adds a level, the number of its shape.
    pub shapes: HashMap<Node, usize>,
    pub shape_count: usize,
    /// How many steps all shapes begin with. `None` if their levels may differ in type.
    pub common_steps: Option<usize>,
}

/// Gives every function a loop, if only one of its own with no sites.
pub fn form(plans: &mut [Plan], group: &Group) -> Vec<Loop> {
    // A `None` stops at the nearest constructor without `?`, so one loop cannot have both kinds.
    let joined = components(plans, |site| site.is_tried || site.linked().is_empty());
    let mut is_failing = vec![false; plans.len()];
    for (caller, plan) in plans.iter().enumerate() {
        is_failing[joined[caller]] |=
            plan.sites().any(|(_, site)| site.is_tried && !site.linked().is_empty());
    }
    for (caller, plan) in plans.iter_mut().enumerate() {
        for call in &mut plan.calls {
            let is_plain =
                call.outcome.as_ref().is_ok_and(|site| !site.is_tried && !site.linked().is_empty());
            if is_plain && (is_failing[joined[caller]] || is_failing[joined[call.callee]]) {
                call.outcome = Err(Reason::MissingQuestionMark);
            }
        }
    }

    let mut members = vec![Vec::new(); plans.len()];
    for (member, component) in components(plans, |_| true).into_iter().enumerate() {
        members[component].push(member);
    }
    let loops = members.into_iter().filter(|members| !members.is_empty());
    loops.map(|members| Loop::new(is_failing[joined[members[0]]], members, plans, group)).collect()
}

/// For each function, one that stands for all that it is connected with by sites that `joins`.
fn components(plans: &[Plan], joins: impl Fn(&super::plan::Site) -> bool) -> Vec<usize> {
    fn find(parents: &mut [usize], mut member: usize) -> usize {
        while parents[member] != member {
            parents[member] = parents[parents[member]];
            member = parents[member];
        }
        member
    }

    let mut parents: Vec<_> = (0..plans.len()).collect();
    for (caller, plan) in plans.iter().enumerate() {
        for (call, _) in plan.sites().filter(|(_, site)| joins(site)) {
            let (first, second) = (find(&mut parents, caller), find(&mut parents, call.callee));
            parents[first.max(second)] = first.min(second);
        }
    }
    (0..plans.len()).map(|member| find(&mut parents, member)).collect()
}

impl Loop {
    fn new(is_failing: bool, members: Vec<usize>, plans: &[Plan], group: &Group) -> Self {
        let returned =
            |member: usize| group.members[member].function.sig.output.to_token_stream().to_string();
        // Nested functions do not see the same names as the one around them.
        let is_nested = matches!(group.container, Container::Function) && members.len() > 1;
        let has_one_type =
            !is_nested && members.iter().all(|&member| returned(member) == returned(members[0]));

        let (mut shapes, mut numbers) = (HashMap::new(), HashMap::new());
        let mut first: Option<(Option<Node>, Vec<String>)> = None;
        let mut common = usize::MAX;
        for &member in &members {
            for (call, site) in plans[member].sites() {
                let linked = site.linked();
                let Some(last) = linked.len().checked_sub(1) else { continue };
                let steps: Vec<_> = linked.iter().map(|step| spelling(step)).collect();
                let (scope, first_steps) =
                    first.get_or_insert_with(|| (site.item_scope, steps.clone()));
                let shared = steps.iter().zip(&*first_steps).zip(&linked).take_while(
                    |((own, other), step)| {
                        own == other
                            && *scope == site.item_scope
                            && !matches!(step.kind, StepKind::Update(_))
                    },
                );
                common = common.min(shared.count()).min(last);
                let (count, owner) = (numbers.len(), (!has_one_type).then_some(member));
                let number = *numbers.entry((owner, site.item_scope, steps)).or_insert(count);
                shapes.extend(call.node.map(|node| (node, number)));
            }
        }
        Self {
            members,
            is_failing,
            shapes,
            shape_count: numbers.len(),
            common_steps: has_one_type.then_some(common),
        }
    }
}

/// Equal for two steps that, from one type and in one item scope, go the same way.
fn spelling(step: &Step) -> String {
    match &step.kind {
        StepKind::Constructor(constructor) => {
            let form = match &constructor.form {
                Form::Tuple => quote!(()),
                Form::Array => quote!([]),
                Form::Call(path) => quote!(#path()),
                Form::Struct(path) => quote!(#path {}),
            };
            let (fields, hole, has_base) =
                (&constructor.fields, constructor.hole, constructor.base.is_some());
            quote!(#form #(#fields)* #hole #has_base).to_string()
        }
        StepKind::Pointer(_) | StepKind::Arena(_) => "pointer".to_owned(),
        StepKind::Map | StepKind::AndThen => "some".to_owned(),
        StepKind::Update(update) => {
            let fields = &update.fields;
            quote!(update #(#fields)*).to_string()
        }
    }
}
