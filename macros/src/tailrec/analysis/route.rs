//! Reads the frames around a call, from the call outwards.

use std::cmp::Ordering;

use proc_macro2::Ident;
use quote::ToTokens;
use syn::{Expr, Stmt};

use super::Facts;
use super::moves::{Snapshot, Taking};
use crate::body::code;
use crate::body::std_macros;
use crate::body::syntax::{self, Node, Projection, fields_of, overlap};
use crate::tailrec::awaits::Awaited;
use crate::tailrec::claim::{Claim, Type};
use crate::tailrec::context::{Layer, Nature, boxed};
use crate::tailrec::flow::{FrameId, How, Passage, Surroundings, ValueId};
use crate::tailrec::obstacle::{MAX_LAYERS, Reason};
use crate::tailrec::{known, plan};

/// What the original evaluates after a call.
#[derive(Clone, Copy)]
pub enum Piece<'a> {
    /// An operand of the layer with this id. A base comes after the last field.
    Field {
        layer: usize,
        position: usize,
        expr: &'a Expr,
        is_base: bool,
    },
    Statement(&'a Stmt),
}

/// The way from a call to the function's result.
#[derive(Default)]
pub struct Route<'a> {
    pub layers: Vec<Layer>,
    pub awaited: Option<Awaited>,
    pub is_tried: bool,
    /// Whether the `?` comes after a `let` that names the call's result.
    pub is_tried_late: bool,
    /// The type that each `let` on the way gives its value, with the token for the type that this has.
    pub annotated: Vec<(&'a syn::Type, Ident)>,
    pub later: Vec<Piece<'a>>,
    /// The variable of each layer that is an update, by the layer's id.
    pub updated: Vec<(usize, ValueId)>,
    /// Found on the way, but reported only if the contexts are otherwise right.
    pub obstacle: Option<Reason>,
}

/// The names that differ between an outer frame and the call.
struct Distance<'s> {
    call: &'s Surroundings,
    snapshot: &'s Snapshot,
    entry: Option<&'s Surroundings>,
    /// The names of the call's result, and of what is built from it.
    results: Vec<String>,
    /// Declared by repeated statements of the current block.
    declared: Vec<String>,
    /// Declared by repeated statements of inner blocks.
    shadowing: Vec<String>,
}

impl<'a> Facts<'a> {
    /// `may_be_boxed` is whether a constructor that holds the call directly has to be a function.
    pub(super) fn route(
        &self,
        innermost: Option<FrameId>,
        call: &Surroundings,
        snapshot: &Snapshot,
        may_be_boxed: bool,
    ) -> Result<Route<'a>, Reason> {
        let frames = &self.flow.frames;
        if innermost.is_some_and(|frame| frames[frame].depth > MAX_LAYERS) {
            return Err(Reason::TooDeep);
        }
        let mut route = Route::default();
        let (results, declared, shadowing) = <_>::default();
        let mut distance = Distance { call, snapshot, entry: None, results, declared, shadowing };
        // Where the fields of the current statement start. Those before its hole go there.
        let mut statement_start = 0;
        for id in frames.ancestry(innermost) {
            let frame = &frames[id];
            if frame.entry.is_some() {
                distance.entry = frame.entry.as_ref();
                distance.shadowing.append(&mut distance.declared);
            }
            match &frame.passage {
                Passage::Await(awaited) => route.awaited = Some(awaited.clone()),
                Passage::Try if route.is_tried || !route.layers.is_empty() => {
                    return Err(Reason::StrayQuestionMark);
                }
                Passage::Try => {
                    (route.is_tried, route.is_tried_late) = (true, frame.entry.is_none());
                }
                Passage::Named(name, ty, between) => {
                    let given = code::given(route.awaited.is_some());
                    let of_call = || if route.is_tried { code::local("output") } else { given };
                    let token =
                        route.layers.last().map_or_else(of_call, |layer| layer.name("outer"));
                    route.annotated.extend(ty.map(|ty| (ty, token)));
                    distance.results.push(syntax::name(name));
                    for stmt in between.iter().filter(|stmt| !matches!(stmt, Stmt::Item(_))) {
                        route.obstacle = route.obstacle.or(self.repeat_obstacle(stmt, &distance));
                        route.later.push(Piece::Statement(stmt));
                        if let Stmt::Local(local) = stmt {
                            distance
                                .declared
                                .extend(syntax::words(&local.pat).iter().map(syntax::name));
                        }
                    }
                    statement_start = route.later.len();
                }
                Passage::Operand(context, operands, position) => {
                    let layer = Layer::new(
                        context.clone(),
                        id,
                        frame.node,
                        *position,
                        frame.entry.is_some(),
                    );
                    self.add_layer(&mut route, layer, operands, statement_start, &distance)?;
                    if frame.entry.is_some() {
                        statement_start = route.later.len();
                    }
                }
            }
        }
        route.finish(self.member, may_be_boxed)
    }

    fn add_layer(
        &self,
        route: &mut Route<'a>,
        mut layer: Layer,
        operands: &[&'a Expr],
        statement_start: usize,
        distance: &Distance,
    ) -> Result<(), Reason> {
        let is_redeclared = |code: &dyn ToTokens| {
            syntax::words(&code).iter().any(|word| distance.declared.contains(&syntax::name(word)))
        };
        let (context, mut repeated): (_, Vec<&dyn ToTokens>) = (layer.context.clone(), vec![&""]);
        match context.nature() {
            Nature::Node(node) => {
                let (mut earlier, mut later) = (Vec::new(), Vec::new());
                for (position, &expr) in operands.iter().enumerate() {
                    let field = Piece::Field {
                        layer: layer.id,
                        position,
                        expr,
                        is_base: position == node.fields.len(),
                    };
                    match position.cmp(&layer.operand) {
                        Ordering::Less if !layer.encloses_call => earlier.push(field),
                        Ordering::Greater => later.push(field),
                        _ => continue,
                    }
                    repeated.push(expr);
                }
                let is_interleaved = operands[..=layer.operand]
                    .iter()
                    .skip(1)
                    .any(|&own| self.has_temporaries(self.extent(Node::of(own))));
                layer.tail = self.flow.tails.get(&layer.node).copied().filter(|_| is_interleaved);
                route.later.splice(statement_start..statement_start, earlier);
                route.later.extend(later);
            }
            Nature::Cell { place: Some(place), .. } if is_redeclared(place) => {
                return Err(Reason::Shadowed);
            }
            Nature::Cell { place, .. } => {
                repeated.extend(place.map(|place| place as &dyn ToTokens));
            }
            Nature::Closure { .. } => repeated.clear(),
            Nature::Update(name, fields) => {
                let is_named =
                    |&id: &ValueId| self.flow.variable(id).is_some_and(|own| own.ident == *name);
                let variable = distance
                    .snapshot
                    .alive
                    .iter()
                    .copied()
                    .rfind(is_named)
                    .filter(|_| !is_redeclared(name));
                let (variable, link) = (
                    variable.ok_or(Reason::Shadowed)?,
                    fields.iter().cloned().map(Projection::Field),
                );
                layer.is_moved_out =
                    self.is_moved_out(variable, &link.collect::<Vec<_>>(), distance.snapshot)?;
                route.updated.push((layer.id, variable));
                repeated.push(name);
            }
        }
        let obstacle = repeated.into_iter().find_map(|code| self.repeat_obstacle(code, distance));
        route.obstacle = route.obstacle.or(obstacle);
        route.layers.push(layer);
        Ok(())
    }

    /// Why `code`, written in an outer frame, would mean something else at the call.
    fn repeat_obstacle(&self, code: &dyn ToTokens, distance: &Distance) -> Option<Reason> {
        let (entry, call) = (distance.entry?, distance.call);
        let words: Vec<_> = syntax::words(&code).iter().map(syntax::name).collect();
        if words.iter().any(|word| distance.results.contains(word)) {
            return Some(Reason::ResultIsUsed);
        }
        // The other branches keep the code where it was, so an item in it would exist twice.
        let has = |word| syntax::has_keyword(&code, word);
        let is_unique = has("static")
            || syntax::has_macro(&code, |name| std_macros::macro_kind(name).is_none());
        if has("impl")
            || entry.branch_depth != call.branch_depth && is_unique
            || entry.loop_depth != call.loop_depth && (has("break") || has("continue"))
        {
            return Some(Reason::NotRepeatable);
        }
        let inner = distance.snapshot.alive.iter().rev().take_while(|&&id| id >= entry.first_value);
        let mut inner =
            inner.filter_map(|&id| self.flow.variable(id)).map(|own| syntax::name(&own.ident));
        let is_shadowed = !std::rc::Rc::ptr_eq(&entry.items, &call.items)
            || words.iter().any(|word| distance.shadowing.contains(word))
            || inner.any(|name| words.contains(&name));
        is_shadowed.then_some(Reason::Shadowed)
    }

    /// Whether the field at `link` has been moved out of `variable`, if it is an `Option`.
    fn is_moved_out(
        &self,
        variable: ValueId,
        link: &[Projection],
        snapshot: &Snapshot,
    ) -> Result<bool, Reason> {
        let on_way = |way: &Vec<Taking>| {
            let mut is_moved_out = false;
            for taking in way {
                let Taking::At(moment) = *taking else { return None };
                let used = self.flow.use_at(moment);
                let takes_nothing = match used.how {
                    How::Method(Expr::MethodCall(call)) => {
                        known::borrows_a_container(&call.method.to_string())
                    }
                    How::Match(id) => self.flow.matchings[id].takes_nothing(),
                    _ => false,
                };
                let taken = fields_of(&used.path);
                if taken == link && self.moves_an_option(moment) {
                    is_moved_out = true;
                } else if overlap(&taken, link)
                    && taken.len() >= link.len()
                    && !takes_nothing
                    && !self.moves.borrowing.contains(&moment)
                {
                    return None;
                }
            }
            Some(is_moved_out)
        };
        let ways = snapshot.state.ways(variable);
        let mut answers = ways.iter().map(on_way);
        let first = answers.next().flatten().filter(|_| !self.moves.lost.contains(&variable));
        first.filter(|first| answers.all(|other| other == Some(*first))).ok_or(Reason::UnclearLink)
    }
}

impl Route<'_> {
    /// That no `let` on the way changes the type of its value.
    pub fn has_no_coercion(&self) -> Claim {
        Claim::all(self.annotated.iter().map(|(ty, token)| Type::named(ty).is(&Type::token(token))))
    }

    /// Puts the layers in their order, and checks that they can make a level.
    fn finish(mut self, member: usize, may_be_boxed: bool) -> Result<Self, Reason> {
        self.layers.reverse();
        let mut outer = code::returns(member);
        for layer in &mut self.layers {
            let inner = layer.inner();
            let placeholder =
                std::mem::replace(&mut layer.outer, std::mem::replace(&mut outer, inner));
            for (_, token) in self.annotated.iter_mut().filter(|(_, token)| *token == placeholder) {
                *token = layer.outer.clone();
            }
        }
        let lacks_node = |pair: &[Layer]| {
            matches!(pair[0].context.nature(), Nature::Cell { needs_node: true, .. })
                && pair[1].as_node().is_none()
        };
        if self.layers.windows(2).any(lacks_node) {
            return Err(Reason::ResultIsUsed);
        }
        let first =
            plan::linked(&self.layers, false).next().and_then(|at| self.layers[at].as_node());
        if self.is_tried && first.and_then(|node| node.as_wrapper(&["Ok", "Some"])).is_none() {
            return Err(Reason::StrayQuestionMark);
        }
        let linked: Vec<_> = plan::linked(&self.layers, self.is_tried).collect();
        if self.awaited.is_some() && !linked.is_empty() {
            return Err(Reason::NotAwaitedLast);
        }
        let has_cell = |&at: &usize| {
            matches!(self.layers[at].context.nature(), Nature::Cell { .. } | Nature::Update(..))
        };
        if linked.is_empty() || linked.iter().any(has_cell) {
            return Ok(self);
        }
        let mut has_variant = false;
        for layer in self.layers.iter_mut().filter(|_| may_be_boxed) {
            if let Some(variant) = layer.as_node().and_then(boxed::recognise) {
                (layer.context, has_variant) = (variant, true);
            }
        }
        if has_variant { Ok(self) } else { Err(Reason::NoPointer) }
    }
}
