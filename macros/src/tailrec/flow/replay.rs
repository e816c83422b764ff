//! Follows some state along every way through the events.

use std::collections::HashMap;

use super::{Event, Flow, Moment};
use crate::body::syntax::Node;

/// What is known on one way.
pub trait Join: Clone + Default + PartialEq {
    /// Makes it hold of the other way too.
    fn join(&mut self, other: Self);
}

#[derive(Clone)]
struct Branch<S> {
    state: S,
    /// The macro call that is taken to have ended it.
    ended_by: Option<Node>,
}

/// Calls `step` on each event in order, with the state there. Code that is never reached gets a
/// state of its own. Gives the macro calls that have to diverge for the states to be right.
pub fn replay<S: Join>(flow: &Flow, mut step: impl FnMut(Moment, &Event, &mut S)) -> Vec<Node> {
    let mut current = Some(Branch { state: S::default(), ended_by: None });
    let (mut waiting, mut diverging) = (HashMap::<_, Branch<S>>::new(), Vec::new());
    let mut join = |first: Option<Branch<S>>, second: Option<Branch<S>>| match (first, second) {
        (Some(mut first), Some(mut second)) => {
            if first.ended_by.is_some() {
                std::mem::swap(&mut first, &mut second);
            }
            match (first.ended_by, second.ended_by) {
                (None, Some(_)) if first.state == second.state => {}
                (None, Some(call)) => diverging.push(call),
                (_, other) => {
                    // The first's macro cannot stand for both.
                    diverging.extend(other);
                    first.state.join(second.state);
                }
            }
            Some(first)
        }
        (first, second) => first.or(second),
    };
    for (moment, event) in flow.events.iter().enumerate() {
        match *event {
            Event::Branch(label) | Event::Jump(label) => {
                let leaving =
                    if matches!(event, Event::Jump(_)) { current.take() } else { current.clone() };
                let joined = join(waiting.remove(&label), leaving);
                waiting.extend(joined.map(|way| (label, way)));
            }
            Event::Label(label) => current = join(current.take(), waiting.remove(&label)),
            Event::Exit | Event::NoWay => current = None,
            Event::Diverge(call) => current.iter_mut().for_each(|way| way.ended_by = Some(call)),
            _ => {}
        }
        match &mut current {
            Some(way) => step(moment, event, &mut way.state),
            None => step(moment, event, &mut S::default()),
        }
    }
    diverging
}
