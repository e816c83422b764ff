//! What to change, for each kind of mark.

use super::Help;
use crate::marks::{Mark, Subject, Way};
use crate::source::{Attribute, Kind};

const MARK: &str = "#[modcons::stack_safe]";
const MARK_DERIVES: &str = "#[modcons::stack_safe(no_drop)]";

pub const IDLE_GUARD: &str = "in this build the guard does nothing: it needs modcons's `std` feature, and a platform that can switch stacks";

pub fn for_mark(mark: &Mark, ways: &[&Way]) -> Vec<Help> {
    let advice = match &mark.subject {
        Subject::Function => return vec![for_function(mark)],
        Subject::Type { has_own_drop } => return for_type(mark, ways, *has_own_drop),
        Subject::Closure if !ways.contains(&&Way::Drop) => {
            "move the closure's body to a function, and put `#[stack_safe]` on that"
        }
        Subject::Closure | Subject::Object => {
            "wrap the pointer that it holds in `modcons::Deep`, which guards its drop, and an iterator or a future that runs"
        }
        Subject::OwnDrop => {
            "it has a `Drop` impl. Unless that takes the value apart in a loop, wrap the link in `modcons::Deep`"
        }
        Subject::Derive(derive) => {
            let advice = format!(
                "`#[stack_safe]` does not guard a derived `{derive}`. Write the impl out, and put the attribute on it"
            );
            return vec![advice.into()];
        }
    };
    vec![advice.to_owned().into()]
}

fn add(mark: &Mark, attribute: &'static str, message: &str) -> Help {
    Help {
        message: message.to_owned(),
        insertion: mark.item.map(|item| (item.start.clone(), attribute)),
    }
}

fn for_function(mark: &Mark) -> Help {
    match (mark.item.map(|item| &item.kind), mark.attribute()) {
        (Some(Kind::Function { obstacle: Some(obstacle), .. }), _) => {
            format!("`#[stack_safe]` cannot go on {obstacle}. Move the recursion to a function that it can go on").into()
        }
        (_, Attribute::Absent) => add(mark, MARK, "put `#[stack_safe]` on the function"),
        _ => "the function's guard does not cover this. Wrap the future or iterator in `modcons::Deep`".to_owned().into(),
    }
}

fn for_type(mark: &Mark, ways: &[&Way], has_own_drop: bool) -> Vec<Help> {
    let (drops, derives) =
        (ways.contains(&&Way::Drop), ways.iter().any(|way| matches!(way, Way::Derive(_))));
    let Attribute::Present { is_below_a_derive, has_no_drop } = mark.attribute() else {
        let message = match mark.attribute() {
            Attribute::Around => {
                "put `#[stack_safe]` on the type itself. On what is around it, it guards only functions"
            }
            _ if has_own_drop => "put `#[stack_safe(no_drop)]` on the type, above any `#[derive]`",
            _ => "put `#[stack_safe]` on the type, above any `#[derive]`",
        };
        let needs_leaf = drops
            && matches!(mark.item.map(|item| &item.kind), Some(Kind::Type { has_leaf: false, .. }));
        let leaf =
            "if its drop then has nothing to leave behind, the build asks for `leaf` or `Deep`";
        let attribute = if has_own_drop { MARK_DERIVES } else { MARK };
        let moves = "code that moves a field out of it then needs `#[as_written]`";
        return [add(mark, attribute, message)]
            .into_iter()
            .chain((!has_own_drop).then(|| moves.to_owned().into()))
            .chain(needs_leaf.then(|| leaf.to_owned().into()))
            .collect();
    };
    let for_derives = derives.then_some(if is_below_a_derive {
        "move `#[stack_safe]` above the `#[derive]`, which it cannot see from below"
    } else {
        "the guard does not cover this derive. Wrap the link in `modcons::Deep`"
    });
    let for_drop = drops.then_some(if has_no_drop {
        "`no_drop` leaves the drop unguarded. Remove it, or wrap the link in `modcons::Deep`"
    } else {
        "its guard cannot move that field to another stack. Wrap the link in `modcons::Deep`, or give the attribute a `leaf`"
    });
    for_derives.into_iter().chain(for_drop).map(|advice| advice.to_owned().into()).collect()
}
