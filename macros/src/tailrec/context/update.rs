//! `node.next = ..;`, where the field is an `Option` and the variable then goes into the result.

use std::rc::Rc;

use proc_macro2::{Ident, TokenStream};
use syn::{Expr, Member};

use super::{Context, Layer, Level, Nature};
use crate::body::code::code;
use crate::body::syntax::{self, Place, Projection};
use crate::tailrec::claim::{Claim, Inner, Question, Type};
use crate::tailrec::conditions::Conditions;
use crate::tailrec::obstacle::Obstacle;

struct Update {
    variable: Ident,
    fields: Vec<Member>,
}

/// The variable in `left`, which is assigned to, and the context. It is a statement, so it is not
/// among the rows of [`recognise`](super::recognise).
pub fn recognise(left: &Expr) -> Option<(&Ident, Rc<dyn Context>)> {
    let place = Place::of(left);
    let fields = place.path().into_iter().map(|projection| match projection {
        Projection::Field(member) => Some(member),
        _ => None,
    });
    let fields = fields.collect::<Option<Vec<_>>>().filter(|fields| !fields.is_empty())?;
    let variable = syntax::as_ident(place.root)?;
    Some((variable, Rc::new(Update { variable: variable.clone(), fields })))
}

impl Context for Update {
    fn nature(&self) -> Nature<'_> {
        Nature::Update(&self.variable, &self.fields)
    }

    fn spelling(&self, _: &Layer) -> Option<String> {
        let fields = &self.fields;
        Some(code!(update #(#fields)*).to_string())
    }

    fn declare(&self, layer: &Layer, _: Option<&Layer>, _: Option<&Ident>) -> TokenStream {
        let (Self { variable, fields }, inner, owner) = (self, layer.inner(), layer.name("owner"));
        let prefixes = (0..fields.len()).map(|length| {
            let fields = &fields[..length];
            let holder = Type::of(&code!(#variable #(.#fields)*)).inner(Inner::Unboxed);
            !holder.ask(Question::HasDerefImpl)
        });
        let is_link = (layer.outer_type().is(&Type::token(&owner)))
            .and(layer.inner_type().ask(Question::IsOption))
            .and(Claim::all(prefixes))
            .decided(&layer.gate());
        code! {
            __rt::types!(#owner, #inner);
            __rt::never!(#owner.is(&#variable), #inner.is(&#variable #(.#fields)*));
            #is_link
        }
    }

    fn require(&self, layer: &Layer, conditions: &mut Conditions) {
        let (Self { variable, fields }, gate) = (self, layer.gate());
        let obstacle = Obstacle::new(
            "the field that it is assigned to is not an `Option` in a node or box that this function owns",
            "build a new node",
        );
        conditions.adopt(layer.gate(), obstacle.clone());
        if layer.is_moved_out {
            // A link that was only copied is still there for the node's `Drop` to see.
            conditions.require(&!layer.inner_type().ask(Question::IsCopy), obstacle);
        } else if !conditions.has_consent {
            // The old value of the link would be dropped after the call, unless there is none.
            conditions.tests.push(code!(!#gate.is_some(&#variable #(.#fields)*)));
        }
    }

    fn add_to(&self, layer: &Layer, level: &mut Level) {
        level.put_behind(layer, &layer.inner());
        let (Self { variable, fields }, gate, outer) = (self, layer.gate(), &layer.outer);
        let (owner, rank) = (layer.name("owner"), layer.ranks.last().copied().flatten());
        level.prepare(code!(#variable #(.#fields)* = __rt::Refills::none(#gate);));
        let rest = &level.path;
        level.value = Some(code!(#outer.of(#gate.convert(#variable))));
        level.path = code!(#gate.update(#owner, |__node| (&mut __node #(.#fields)*, #rank), #rest));
    }
}
