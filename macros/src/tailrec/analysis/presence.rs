//! Claims about what is still in a value, given the uses that may have taken from it.

use proc_macro2::TokenStream;
use syn::{Expr, Member, Pat};

use super::Facts;
use super::leftover::Remainder;
use super::moves::Taking;
use super::types::Types;
use crate::body::code::{self, code};
use crate::body::syntax::{self, Node, Place, Projection, bare, project};
use crate::tailrec::claim::{Claim, Inner, Question, Type};
use crate::tailrec::context::Layer;
use crate::tailrec::context::constructor::{Constructor, Form};
use crate::tailrec::flow::{How, Matching, Moment};
use crate::tailrec::group::items::Items;
use crate::tailrec::known;
use crate::tailrec::plan::{Needs, Probe};

/// Asks about one value at one site.
pub struct Presence<'a, 's> {
    pub facts: &'s Facts<'a>,
    pub layers: &'s [Layer],
    pub items: &'s std::rc::Rc<Items>,
    /// Code that names the value.
    pub root: TokenStream,
    pub types: &'s mut Types,
    pub needs: &'s mut Needs,
}

/// A use, and the part of its path that lies beyond some place.
type Beyond<'p> = (Moment, &'p [Projection]);

impl Presence<'_, '_> {
    fn ty(&mut self, path: &[Projection]) -> Type {
        self.types.of_part(&self.root, path)
    }

    /// That nobody can tell when what `way` leaves of the value is dropped.
    pub fn is_harmless(&mut self, way: &[Taking]) -> Claim {
        if way.contains(&Taking::Whole) {
            return Claim::Known(true);
        }
        let flow = self.facts.flow;
        let uses = way.iter().filter_map(|taking| match taking {
            Taking::At(moment) if !self.facts.moves.refilled.contains(moment) => {
                Some((*moment, &flow.use_at(*moment).path[..]))
            }
            _ => None,
        });
        self.is_emptied(&[], &uses.collect::<Vec<_>>())
    }

    /// As `is_harmless`, for the part at `path`.
    fn is_emptied(&mut self, path: &[Projection], uses: &[Beyond]) -> Claim {
        let here = || uses.iter().filter(|(_, rest)| rest.is_empty()).map(|(moment, _)| *moment);
        if here().any(|moment| matches!(self.facts.flow.use_at(moment).how, How::Move)) {
            return Claim::Known(true);
        }
        let mut claims = vec![self.ty(path).is_harmless()];
        for moment in here() {
            claims.push(self.takes_all(moment, path, uses));
        }
        let target = beyond(uses, &Projection::Deref);
        if target.iter().any(|(_, rest)| !matches!(rest.first(), Some(Projection::Field(_)))) {
            let is_box = self.ty(path).ask(Question::IsBox);
            claims
                .push(is_box.and(self.is_emptied(&[path, &[Projection::Deref]].concat(), &target)));
        }
        // A field can be reached through a box with or without `*`.
        let fields: Vec<_> = uses.iter().copied().chain(target).collect();
        claims.push(self.has_only_emptied_fields(path, &fields));
        Claim::any(claims)
    }

    /// That the use at `moment`, of the place at `path`, leaves nothing there that matters.
    fn takes_all(&mut self, moment: Moment, path: &[Projection], uses: &[Beyond]) -> Claim {
        match self.facts.flow.use_at(moment).how {
            How::Method(_) => self.consumes(moment),
            How::Match(id) => self.leaves_nothing(&self.facts.flow.matchings[id], path),
            // It takes all but the fields that the literal gives itself.
            How::Base => {
                let literal =
                    self.layers.iter().filter_map(Layer::as_node).find(|node| node.has_base);
                let is_own = self.facts.is_base_of(moment, self.layers);
                let Some(fields) = literal.filter(|_| is_own).map(|node| node.fields.clone())
                else {
                    return Claim::Known(false);
                };
                let mut claims = vec![self.ty(path).drops_only_fields()];
                for field in fields.into_iter().map(Projection::Field) {
                    let inside = beyond(uses, &field);
                    claims.push(self.is_emptied(&[path, &[field]].concat(), &inside));
                }
                Claim::all(claims)
            }
            _ => Claim::Known(false),
        }
    }

    /// That the method which is called at `moment` moves its receiver.
    pub fn consumes(&mut self, moment: Moment) -> Claim {
        let used = self.facts.flow.use_at(moment);
        let How::Method(expr @ Expr::MethodCall(call)) = used.how else {
            return Claim::Known(false);
        };
        if self.facts.moves.borrowing.contains(&moment) {
            return Claim::Known(false);
        }
        let name = syntax::name(&call.method);
        let by_name = known::consumes(&name, &self.ty(&used.path));
        let is_simple = |argument: &Expr| {
            let operand = if let Expr::Reference(reference) = bare(argument) {
                &reference.expr
            } else {
                argument
            };
            syntax::is_literal(operand) || Place::of(operand).is_simple()
        };
        if used.node.is_none()
            || used.is_captured
            || used.is_sealed
            || known::is_commonplace(&name)
            || !call.args.iter().all(is_simple)
        {
            return by_name;
        }
        // The call is written again in a closure, which shows how it captures the receiver.
        let (verdict, method, turbofish) = (code::consumes(moment), &call.method, &call.turbofish);
        let root = if let Some(variable) = self.facts.flow.variable(used.value) {
            quote::ToTokens::to_token_stream(&variable.ident)
        } else {
            code!(__receiver)
        };
        let own = &self.root;
        let temporary = self
            .facts
            .flow
            .variable(used.value)
            .is_none()
            .then(|| code!(let mut __receiver = #own;));
        let (receiver, arguments) = (project(&root, &used.path), call.args.iter());
        let types = code::argument_types(call.args.len());
        let statements = code! {
            #temporary
            #(let #types = __rt::type_of(&(#arguments));)*
            __rt::settle(#verdict, __rt::consumes(|| {
                __rt::type_of(&#receiver);
                loop {}
                __probed.of(#receiver.#method #turbofish(#(#types.any()),*));
            }));
        };
        self.needs.probes.insert(moment, Probe { node: Node::of(expr), statements });
        by_name.or(Claim::verdict(&verdict))
    }

    fn parts(&mut self, matching: &Matching, path: &[Projection]) -> Option<Remainder> {
        let can_write = self.items.sees(&matching.items);
        can_write.then(|| Remainder::of(matching.pattern, &project(&self.root, path), self.types))
    }

    fn leaves_nothing(&mut self, matching: &Matching, path: &[Projection]) -> Claim {
        if matching.has_matched {
            let left =
                || Remainder::left_by(matching.pattern, &project(&self.root, path), self.types);
            let parts = self.items.sees(&matching.items).then(left);
            return parts.map_or(Claim::Known(false), |parts| parts.leave_nothing());
        }
        let (Pat::TupleStruct(variant), ty) = (matching.pattern, self.ty(path)) else {
            return Claim::Known(false);
        };
        let other =
            if syntax::ends_in(&variant.path, &["Ok"]) { Inner::Failure } else { Inner::Success };
        if syntax::ends_in(&variant.path, &["Some"]) {
            ty.ask(Question::IsOption)
        } else {
            ty.ask(Question::IsResult).and(ty.inner(other).is_harmless())
        }
    }

    /// That the place at `path` is a node, or a box of one, with nothing that matters in any field.
    ///
    /// Only a constructor of its type can list the fields. One around the site is likely to be that.
    fn has_only_emptied_fields(&mut self, path: &[Projection], uses: &[Beyond]) -> Claim {
        let used = uses.iter().filter_map(|(_, rest)| match rest.first() {
            Some(Projection::Field(member)) => Some(member.clone()),
            _ => None,
        });
        let used: Vec<_> = used.collect();
        let mut claims = Vec::new();
        for (node, fallback) in self.constructors_with(&used) {
            let (is_node, field_types) = self.is_node(path, &node, &fallback);
            let mut all = vec![is_node, self.ty(path).inner(Inner::Unboxed).drops_only_fields()];
            for (field, ty) in node.fields.into_iter().zip(field_types) {
                let step = Projection::Field(field.clone());
                all.push(if used.contains(&field) {
                    self.is_emptied(
                        &[path, std::slice::from_ref(&step)].concat(),
                        &beyond(uses, &step),
                    )
                } else {
                    self.types.of(&code!(#ty.any())).is_harmless()
                });
            }
            claims.push(Claim::all(all));
        }
        Claim::any(claims)
    }

    /// The constructors that a node with all the `fields` may have, each with a type that it can make.
    fn constructors_with(&self, fields: &[Member]) -> Vec<(Constructor, TokenStream)> {
        /// The most fields of a tuple that is guessed.
        const MAX_TUPLE: u32 = 12;

        let has_all = |node: &&Constructor| {
            !node.has_base
                && !matches!(node.form, Form::Array)
                && fields.iter().all(|field| node.fields.contains(field))
        };
        let around = self.layers.iter().rev().find_map(|layer| {
            let outer = &layer.outer;
            Some((layer.as_node().filter(has_all)?.clone(), code!(#outer)))
        });
        let counts = fields.iter().map(|field| match field {
            Member::Unnamed(index) if index.index < MAX_TUPLE => Some(index.index as usize + 1),
            _ => None,
        });
        let tuple =
            counts.collect::<Option<Vec<_>>>().and_then(|all| all.into_iter().max()).map(|count| {
                let units = (0..count).map(|_| code!(()));
                (Constructor::positional(Form::Tuple, count), code!(__rt::Ty::<(#(#units,)*)>::NEW))
            });
        around.into_iter().chain(tuple).filter(|_| !fields.is_empty()).collect()
    }

    /// That the place at `path` is a `node`, or a box of one. Also gives tokens for its fields' types.
    pub fn is_node(
        &mut self,
        path: &[Projection],
        node: &Constructor,
        fallback: &TokenStream,
    ) -> (Claim, Vec<proc_macro2::Ident>) {
        let guess = self.types.name();
        let fields: Vec<_> = node.fields.iter().map(|_| self.types.name()).collect();
        let sample = node.sample(&guess, &fields);
        self.types.add(code!(__rt::types!(#guess); #sample));
        let own = Type::of(&project(&self.root, path)).inner(Inner::Unboxed);
        let same = own.is(&Type::token(&guess));
        // A variant has no fields of its own to take.
        let is_node = Claim::Asked(code!(#same.or_settle(#guess, #fallback)))
            .and(!own.ask(Question::HasDerefImpl));
        (self.types.now(&is_node), fields)
    }

    /// That the use at `moment` has taken nothing. If this is wrong, the build fails.
    pub fn takes_nothing(&mut self, moment: Moment) -> Claim {
        let used = self.facts.flow.use_at(moment);
        let matching = match used.how {
            How::Match(id) => Some(&self.facts.flow.matchings[id]),
            _ => None,
        };
        let is_sure = matching.is_some_and(Matching::takes_nothing);
        if is_sure || self.facts.moves.borrowing.contains(&moment) {
            return Claim::Known(true);
        }
        let own = self.ty(&used.path);
        let by_use = match (used.how, matching) {
            (How::Method(Expr::MethodCall(call)), _) => {
                known::borrows(&syntax::name(&call.method), &own).or(own.ask(Question::IsReference))
            }
            (_, Some(matching)) => {
                let parts = self
                    .parts(matching, &used.path)
                    .map_or(Claim::Known(false), |own| own.take_nothing());
                parts.or(own.ask(Question::IsReference))
            }
            _ => Claim::Known(false),
        };
        // Nothing moves out of a reference, of a pointer other than a box, or of a type with `Drop`.
        let holders = used.path.iter().enumerate().map(|(length, step)| {
            let holder = self.ty(&used.path[..length]);
            let node = holder.inner(Inner::Unboxed);
            match step {
                Projection::Deref => !holder.ask(Question::IsBox),
                _ => node.ask(Question::IsReference).or(node.ask(Question::HasDropImpl)),
            }
        });
        let holders: Vec<_> = holders.collect();
        Claim::any([own.ask(Question::IsCopy), by_use].into_iter().chain(holders))
    }
}

/// Those of `uses` that go on by `step`, with the rest of their paths.
fn beyond<'p>(uses: &[Beyond<'p>], step: &Projection) -> Vec<Beyond<'p>> {
    let rests = uses.iter().filter(|(_, rest)| rest.first() == Some(step));
    rests.map(|(moment, rest)| (*moment, &rest[1..])).collect()
}
