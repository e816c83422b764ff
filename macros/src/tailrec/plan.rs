//! What the analysis decides for one function, and all that the expansion acts on.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::rc::Rc;

use proc_macro2::{Ident, Span, TokenStream};
use syn::{Expr, Pat};

use super::awaits::Awaited;
use super::conditions::Conditions;
use super::context::{Layer, Nature};
use super::flow::{Declared, Emptying, Filling, Moment, Trust, ValueId};
use super::group::callees::Spelling;
use super::group::items::Items;
use super::markers::Marker;
use super::obstacle::Reason;
use crate::body::code::numbered;
use crate::body::syntax::{Node, Projection};

pub struct Plan {
    pub calls: Vec<Call>,
    /// The variables of each declaration, in order, each with whether it may have something to drop.
    pub declared: HashMap<Declared, Vec<(Variable, bool)>>,
    /// The macro calls that any site relies on.
    pub trusted: Vec<(Node, Trust)>,
    pub splits: Vec<Split>,
    pub reuse: Reuse,
    /// What the known macro calls were parsed as. The expansion takes them out to edit them.
    pub macro_arguments: RefCell<HashMap<Node, Vec<Expr>>>,
}

impl Plan {
    pub fn sites(&self) -> impl Iterator<Item = (&Call, &Site)> {
        self.calls.iter().filter_map(|call| Some((call, call.outcome.as_ref().ok()?)))
    }
}

#[derive(Clone)]
pub struct Variable {
    pub id: ValueId,
    pub ident: Ident,
    pub is_mutable: bool,
}

/// A use of a function of the group.
pub struct Call {
    /// `None` where it is not a call expression that the expansion can reach.
    pub node: Option<Node>,
    pub span: Span,
    pub callee: usize,
    pub spelling: Spelling,
    pub marker: Option<Marker>,
    /// The first constructor on its way to the result that has other operands.
    pub shared_node: Option<Node>,
    /// The block that it is the last expression of.
    pub tail: Option<Span>,
    pub outcome: Result<Site, Reason>,
}

impl Call {
    pub fn has_consent(&self) -> bool {
        matches!(self.marker, Some(Marker::Consent(_)))
    }

    /// Whether it stays a call that `strict` forbids, if it is recursive at all.
    pub fn is_against_strict(&self) -> bool {
        !matches!(self.outcome, Ok(_) | Err(Reason::Refused | Reason::NotRecursive))
    }
}

/// A call that joins the loop, wherever its conditions hold.
#[expect(clippy::struct_excessive_bools, reason = "they are separate facts")]
pub struct Site {
    /// From the function's result down to the call.
    pub layers: Vec<Layer>,
    pub awaited: Option<Awaited>,
    /// Whether the call is under `?`. Then the first constructor is `Ok` or `Some`.
    pub is_tried: bool,
    pub has_consent: bool,
    pub has_receiver: bool,
    /// Whether the receiver is moved, and is no part of another value.
    pub takes_whole_receiver: bool,
    /// Whether the receiver seems to lend a pinned `self`, which the next round then takes instead.
    pub repins_self: bool,
    pub has_turbofish: bool,
    pub identity: Identity,
    /// What the original evaluates after the call, in order.
    pub later: Vec<Later>,
    /// The arguments that are only reborrowed, and so can wait until `later` is done.
    pub deferred: Vec<usize>,
    /// Whether it ends a block, and a temporary may lie between its arguments.
    pub is_interleaved: bool,
    pub conditions: Conditions,
    /// The values that it may keep, oldest first.
    pub kept: Vec<Keep>,
    /// For each layer that is a closure, by its id, the variables that move into it, in order.
    pub captures: HashMap<usize, Vec<Variable>>,
    pub needs: Needs,
    pub spares: Vec<SpareId>,
    pub items: Rc<Items>,
}

impl Site {
    /// The layers that make up a level of the chain.
    pub fn linked(&self) -> Vec<&Layer> {
        linked(&self.layers, self.is_tried).map(|position| &self.layers[position]).collect()
    }
}

/// The positions of the layers that make up a level.
pub fn linked(layers: &[Layer], is_tried: bool) -> impl Iterator<Item = usize> + '_ {
    let adds =
        |at: &usize| !matches!(layers[*at].context.nature(), Nature::Closure { wraps: false, .. });
    (0..layers.len()).filter(adds).skip(usize::from(is_tried))
}

/// What confirms that a call's callee is the member that it seems to be.
#[derive(Clone, PartialEq)]
pub enum Identity {
    /// It is the function that the member's own path names. The group has seen where that stands.
    Member,
    /// It is what this name gives outside the body, which is printed as the current function is.
    Bare,
    /// It is `Self::name`, which is printed as the current function is, and is no method of a bound.
    OnSelf,
    /// The current function is in an inherent impl of the type that its module has under this name.
    OfModuleType(Ident),
    /// It is printed as the current function is, and no other is. The user may vouch for a trait.
    Printed(Option<Ident>),
}

pub enum Later {
    /// Operand number `position` of the layer at `layer`. A base that is a place is read in place.
    Field {
        layer: usize,
        position: usize,
        node: Node,
        is_place_base: bool,
    },
    Statement(Node),
}

impl Later {
    pub fn node(&self) -> Node {
        match self {
            Self::Field { node, .. } | Self::Statement(node) => *node,
        }
    }
}

/// A value that is alive at a site.
pub struct Keep {
    /// The variable that holds its verdicts, which say whether it is kept.
    pub fate: Ident,
    /// How many parts of the level are older.
    pub rank: usize,
    pub place: TokenStream,
    /// The variable that it is, if that has been opened where its type allows.
    pub opened: Option<ValueId>,
    /// The fields that are made empty first, each under a verdict.
    pub refills: Vec<(Vec<Projection>, Ident)>,
}

/// What a site's questions need from the rest of the function.
#[derive(Default)]
pub struct Needs {
    /// Types and verdicts that are declared before the body.
    pub types: Vec<Ident>,
    pub verdicts: Vec<Ident>,
    /// The verdicts that are decided after the body, when all types are known.
    pub late: Vec<TokenStream>,
    /// The temporaries whose types are noted, each with the expression where that is done.
    pub noted: BTreeMap<ValueId, (Node, Noted)>,
    /// The variables that are named although others shadow them.
    pub aliased: BTreeSet<ValueId>,
    /// The variables that have to be mutable.
    pub refilled: BTreeSet<ValueId>,
    /// The method calls that are asked whether they move their receiver.
    pub probes: BTreeMap<Moment, Probe>,
    pub trusted: Vec<(Node, Trust)>,
}

impl Needs {
    pub fn of_all<'a>(sites: impl Iterator<Item = &'a Self>) -> Self {
        let mut all = Self::default();
        for own in sites {
            all.types.extend_from_slice(&own.types);
            all.verdicts.extend_from_slice(&own.verdicts);
            all.late.extend_from_slice(&own.late);
            all.noted.extend(own.noted.clone());
            all.aliased.extend(&own.aliased);
            all.refilled.extend(&own.refilled);
            all.probes.extend(own.probes.clone());
            all.trusted.extend_from_slice(&own.trusted);
        }
        all
    }
}

/// What a temporary is to an expression.
#[derive(Clone)]
pub enum Noted {
    Value,
    /// The iterator that `for` makes of it.
    Iterator,
    /// The value of this code, which a macro call is given.
    Inside(TokenStream),
}

#[derive(Clone)]
pub struct Probe {
    pub node: Node,
    /// The statements that settle its verdict, given the type of its value in `__probed`.
    pub statements: TokenStream,
}

/// A pattern that only chooses, so that the value can be taken apart afterwards in either of two ways.
///
/// Where its gate holds, what the pattern leaves goes to *slots*, which can be kept, and a box that it
/// matched on is a spare.
pub struct Split {
    /// The number of its matching, which numbers its variables.
    pub id: usize,
    pub node: Node,
    /// As it was written, without a guard.
    pub pattern: Pat,
    pub owner: ValueId,
    pub name: Ident,
    /// The scrutinee, if it is `*name`.
    pub dereference: Option<Node>,
    /// The `match`, if it has to give its scrutinee the name.
    pub naming: Option<Node>,
    pub declared: Declared,
    /// `None` if it is only split because another arm is.
    pub slots: Option<Slots>,
}

pub struct Slots {
    /// The pattern with a variable in place of each part that it left.
    pub pattern: Pat,
    /// For each of those, its name there and its slot, in the order that they drop.
    pub names: Vec<(Ident, Ident)>,
    /// The slot that the whole value moves to first, if the parts that are left cannot be named.
    pub whole: Option<Ident>,
    /// Code for the verdict that the value can be taken apart so.
    pub gate: TokenStream,
    pub spare: Option<SpareId>,
}

impl Split {
    pub fn gate(&self) -> Ident {
        numbered("splits", self.id)
    }
}

/// Whether the runtime has a stock. Without one, a spare is held for as long as anything may fill it.
pub const HAS_STOCK: bool = cfg!(feature = "std");

/// An emptied cell, known by the first moment that may empty it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct SpareId(pub Moment);

impl SpareId {
    pub fn name(self) -> Ident {
        numbered("spare", self.0)
    }
}

/// The cells that the function empties, and the pointers that can take them.
#[derive(Default)]
pub struct Reuse {
    /// The expressions that move all of a value out of its cell.
    pub emptied: HashMap<Node, Emptied>,
    /// The expressions that may make a cell.
    pub filled: HashMap<Node, Filling>,
    pub openings: HashMap<ValueId, Opening>,
    /// The expressions before which a box is opened.
    pub opened_at: HashMap<Node, ValueId>,
    /// The places that are read from an opened box.
    pub redirected: HashMap<Node, Redirect>,
    pub holding: Holding,
    pub scope: Scope,
    /// Whether it empties cells, and those and all that it makes are spelled as those of unions.
    pub is_only_of_unions: bool,
    /// The closures that have a scope of their own.
    pub scoped_closures: HashSet<Node>,
    /// Whether a cell that it empties may be filled again.
    pub is_of_use: bool,
}

#[derive(Clone, Copy)]
pub struct Emptied {
    pub emptying: Emptying,
    pub spare: SpareId,
    /// Whether the pointer is from outside the closure around it. Then that has to be written out.
    pub is_captured: bool,
    /// Whether nothing else wants the pointer, so that even a value that is `Copy` may leave its cell.
    pub is_last_use: bool,
}

/// Where the spares wait.
#[derive(Default)]
pub struct Holding {
    /// Those that have a variable. The others go straight to the stock.
    pub held: HashSet<SpareId>,
    pub offered: HashMap<Node, Offer>,
    /// Those that go to the stock before a statement or the body of an arm.
    pub released: HashMap<Node, Vec<SpareId>>,
    /// Whether it empties cells, and may yet make one while it holds none.
    pub may_run_short: bool,
}

/// The variables that a pointer tries before the stock, oldest first.
#[derive(Default)]
pub struct Offer {
    /// It goes on to the stock if it does not fit.
    pub given: Option<SpareId>,
    pub lent: Vec<SpareId>,
}

/// Whether a call of the function keeps the stock open.
#[derive(Clone, Copy, Default)]
pub enum Scope {
    #[default]
    Never,
    /// If a parameter has something to drop.
    IfGivenCells,
    Always,
}

/// A variable that may be a box, whose value moves out when nothing looks at its address any more.
pub struct Opening {
    pub variable: Variable,
    pub spare: SpareId,
    /// Code for the verdict that it can be opened.
    pub gate: TokenStream,
    /// The uses that read from it once it is open.
    pub moments: HashSet<Moment>,
    /// Whether it moves whole if it cannot be opened, since a method needs its field to be one place.
    pub always_moves: bool,
}

pub struct Redirect {
    pub value: ValueId,
    pub path: Vec<Projection>,
}
