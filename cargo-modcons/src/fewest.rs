//! Chooses few marks that break every cycle through the user's code.
//!
//! The very fewest is NP-hard to find. This starts with every mark, and gives up each that is not needed, the least
//! useful first. It then trades chosen marks for one other, for as long as that is cheaper.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, HashMap, VecDeque};

use petgraph::Direction::{Incoming, Outgoing};
use petgraph::graph::NodeIndex;

use crate::graph::Graph;
use crate::marks::{Marks, Way};
use crate::place::Place;

/// A mark that is needed.
pub struct Finding<'a> {
    pub mark: usize,
    /// For each way that its item recurses, a shortest cycle that no other chosen mark breaks.
    pub cycles: BTreeMap<Way, Cycle<'a>>,
}

/// Each node, with the place of its call of the next. The last calls the first.
pub type Cycle<'a> = Vec<(NodeIndex, Option<&'a Place>)>;

struct Choice<'a> {
    graph: &'a Graph<'a>,
    marks: &'a Marks<'a>,
    chosen: BTreeSet<usize>,
}

pub fn choose<'a>(graph: &'a Graph, marks: &'a Marks) -> Vec<Finding<'a>> {
    let mut choice = Choice { graph, marks, chosen: (0..marks.all.len()).collect() };
    let mut order: Vec<_> = choice.chosen.iter().copied().collect();
    order.sort_by_cached_key(|&mark| {
        (Reverse(marks.all[mark].cost()), choice.traffic(mark), Reverse(&marks.all[mark].place))
    });
    choice.give_up_spare(order);
    while choice.trade() {}

    let mut findings: Vec<_> = choice.chosen.iter().map(|&mark| choice.finding(mark)).collect();
    findings
        .sort_by_key(|finding| (&marks.all[finding.mark].place, marks.all[finding.mark].name()));
    findings
}

impl<'a> Choice<'a> {
    /// A guess at how many cycles pass through a mark.
    fn traffic(&self, mark: usize) -> usize {
        let calls = |node, direction| {
            self.graph
                .calls
                .neighbors_directed(node, direction)
                .filter(|other| self.graph.is_on_a_cycle(*other))
                .count()
        };
        let through = self.marks.all[mark]
            .nodes
            .iter()
            .map(|&node| calls(node, Incoming) * calls(node, Outgoing));
        through.max().unwrap_or(0)
    }

    /// Gives the marks that were not needed.
    fn give_up_spare(&mut self, marks: Vec<usize>) -> Vec<usize> {
        let is_spare =
            |&mark: &usize| self.cycles(mark).next().is_none() && self.chosen.remove(&mark);
        marks.into_iter().filter(is_spare).collect()
    }

    /// Whether it found a mark that does the work of dearer ones. That has to lie on a cycle of each.
    fn trade(&mut self) -> bool {
        let mut rivals = BTreeMap::<_, BTreeSet<_>>::new();
        for &mark in &self.chosen {
            let nodes = self.cycles(mark).next().into_iter().flatten();
            for other in
                nodes.filter_map(|(node, _)| self.marks.of(node)).filter(|other| other.mark != mark)
            {
                rivals.entry(other.mark).or_default().insert(mark);
            }
        }
        let cost = |mark: &usize| self.marks.all[*mark].cost();
        for (candidate, rivals) in rivals {
            self.chosen.insert(candidate);
            let spared = self.give_up_spare(rivals.into_iter().collect());
            if spared.iter().map(cost).sum::<usize>() > cost(&candidate) {
                return true;
            }
            self.chosen.remove(&candidate);
            self.chosen.extend(spared);
        }
        false
    }

    fn finding(&self, mark: usize) -> Finding<'a> {
        let mut cycles = BTreeMap::<Way, Cycle>::new();
        for cycle in self.cycles(mark) {
            let Some(member) = self.marks.of(cycle[0].0) else { continue };
            if cycles.get(&member.way).is_none_or(|known| cycle.len() < known.len()) {
                cycles.insert(member.way.clone(), cycle);
            }
        }
        Finding { mark, cycles }
    }

    /// A shortest cycle from each node of a mark that has one, through no other chosen mark.
    fn cycles(&self, mark: usize) -> impl Iterator<Item = Cycle<'a>> {
        let starts =
            self.marks.all[mark].nodes.iter().filter(|node| self.graph.is_on_a_cycle(**node));
        starts.filter_map(move |&start| self.cycle(start, mark))
    }

    fn cycle(&self, start: NodeIndex, mark: usize) -> Option<Cycle<'a>> {
        let is_open = |node| {
            self.marks
                .of(node)
                .is_none_or(|member| member.mark == mark || !self.chosen.contains(&member.mark))
        };
        let (mut callers, mut waiting) = (HashMap::new(), VecDeque::from([start]));
        while !callers.contains_key(&start) {
            let caller = waiting.pop_front()?;
            for (callee, place) in self.graph.onward(caller).filter(|(callee, _)| is_open(*callee))
            {
                callers.entry(callee).or_insert_with(|| {
                    waiting.push_back(callee);
                    (caller, place)
                });
            }
        }
        let mut cycle: Cycle = std::iter::successors(Some(callers[&start]), |(node, _)| {
            (*node != start).then(|| callers[node])
        })
        .collect();
        cycle.reverse();
        Some(cycle)
    }
}
