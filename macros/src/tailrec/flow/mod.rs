//! What a function's body does, as a list of events in the order of evaluation.
//!
//! One walk writes the list, and decides nothing. Each question of the [`analysis`](super::analysis)
//! reads it, most of them by a [`replay`].

mod block;
mod call;
mod cells;
mod control;
mod enclosing;
mod frames;
mod macros;
mod matching;
mod operation;
mod place;
mod replay;
mod scope;
mod walk;
mod written;

use std::collections::HashMap;
use std::ops::Range;
use std::rc::Rc;

use proc_macro2::{Ident, Span, TokenStream};
use syn::{Expr, Pat};

pub use self::frames::{FrameId, Frames, Passage};
pub use self::macros::Parsed;
pub use self::replay::{Join, replay};
pub use self::scope::kind_of_type;
pub use self::walk::walk;
use super::group::callees::Spelling;
use super::group::items::Items;
use super::markers::Marker;
use super::obstacle::Reason;
use crate::body::pattern;
use crate::body::syntax::{Node, Projection};

/// Values are numbered by age, so they are dropped in the opposite order.
pub type ValueId = usize;
/// A position in the list of events.
pub type Moment = usize;
pub type Label = usize;

#[derive(Default)]
pub struct Flow<'a> {
    pub events: Vec<Event<'a>>,
    pub values: Vec<Value>,
    pub calls: Vec<Occurrence<'a>>,
    pub matchings: Vec<Matching<'a>>,
    pub frames: Frames<'a>,
    /// The events of each statement, and of each operand of a context.
    pub extents: HashMap<Node, Range<Moment>>,
    /// The last expression of each block, with the span of its braces.
    pub tails: HashMap<Node, Span>,
    /// The events of each operand of an `.await`, by their end.
    pub awaited: Vec<Range<Moment>>,
    /// The moments at which closures are made.
    pub closures: Vec<Moment>,
    /// The `vec!` calls that are taken to move something.
    pub moving_macros: Vec<Node>,
    /// Whether a pattern seems to move elements out of an array.
    pub takes_array_apart: bool,
    /// Whether the code may rely on the address of a value.
    pub sees_addresses: bool,
    /// Whether it has `unsafe`, and so may follow a pointer into a box whose fields it has only copied.
    pub has_unsafe: bool,
}

pub enum Event<'a> {
    Begin(ValueId),
    /// The value is dropped, unless it has been moved.
    End(ValueId),
    Use(Use<'a>),
    /// What the use before it is, if the call that it is the receiver of is recursive.
    Supposed(Use<'a>),
    /// The call of this number, after its arguments.
    Call(usize),
    /// A call of code that may be marked too, and so may empty cells or make them.
    OtherCall {
        is_parameter: bool,
    },
    /// An expression that may move all of a value out of its cell, in a part of `variable`.
    Empty {
        node: Node,
        emptying: Emptying,
        variable: Option<ValueId>,
        is_captured: bool,
    },
    /// An expression that may make a cell.
    Fill(Node, Filling),
    /// The start of a statement or of an arm's body, where code can be put.
    Start(Node),
    EnterClosure(Node),
    LeaveClosure,
    /// Control may go to the label, or on.
    Branch(Label),
    Jump(Label),
    Label(Label),
    /// Control leaves the function.
    Exit,
    /// Control never gets here.
    NoWay,
    /// A macro's name says that it diverges.
    Diverge(Node),
    /// The start of a loop, which control may come back to from before that moment.
    Repeat(Moment),
}

#[derive(Clone, Copy)]
pub enum Emptying {
    Dereference,
    /// The same, of a pointer that has no name.
    Temporary,
    IntoValue,
    UnwrapOrClone,
    Unpack,
    /// A method of the group takes the box's value as `self`.
    Receiver,
}

#[derive(Clone, Copy)]
pub enum Filling {
    /// `Box::new(..)` or its like.
    New,
    /// `.map(Box::new)`.
    Mapped,
    Into {
        is_variable: bool,
    },
    /// It is spelled as a union's variant.
    Variant {
        has_variables: bool,
    },
}

#[derive(Clone)]
pub struct Use<'a> {
    pub value: ValueId,
    pub path: Vec<Projection>,
    pub how: How<'a>,
    /// The place's expression, unless it has to stay as it is written.
    pub node: Option<Node>,
    /// Whether it is in a closure that the value is outside of.
    pub is_captured: bool,
    /// Whether it is in a macro call, or in a closure that is never written out.
    pub is_sealed: bool,
    pub loop_depth: usize,
}

#[derive(Clone, Copy)]
pub enum How<'a> {
    /// Moved, or copied.
    Move,
    Borrow,
    /// Borrowed for no longer than the operator or macro takes.
    Look,
    /// Looked at by a pattern, which need not touch it.
    Inspect,
    /// Taken apart by the matching of this number.
    Match(usize),
    /// The receiver of this call of a method, which may move or borrow it.
    Method(&'a Expr),
    /// Called, and so moved or borrowed.
    Called,
    /// It is the `..base` of a struct literal.
    Base,
    Assign,
    /// Anything.
    Unknown,
}

/// Something that may be dropped at the end of a scope.
pub struct Value {
    pub origin: Origin,
    pub kind: Guess,
    /// Whether it is a parameter or a part of one, and so has a type that is known from the start.
    pub is_input: bool,
    /// Whether it is declared as a shared reference, behind which nothing can be assigned.
    pub is_shared: bool,
    /// Whether rustc drops it, or its elements, in an order that cannot be foreseen.
    pub is_out_of_order: bool,
    /// What it visibly borrows.
    pub loans: Vec<Loan>,
    /// What a call or an assignment may have stored in it.
    pub stored: Vec<Loan>,
    /// The events that make it, or that are assigned to it. It may borrow what they do.
    pub sources: Vec<Range<Moment>>,
    pub loop_depth: usize,
}

pub enum Origin {
    Variable(Binding),
    Temporary(Node),
    /// A temporary in the argument of this macro call, with its code.
    InMacro(Node, TokenStream),
    /// The iterator that `for` makes of this expression.
    Iterator(Node),
    /// What that iterator gave.
    Item(Node),
    /// An operand that waits for the others of this expression, at this position.
    Operand(Node, usize),
    /// A closure that is borrowed, and has nothing to drop.
    Closure,
    /// What this reference may keep alive. If it is `&Unit`, that is just its target.
    Behind {
        reference: ValueId,
        is_unit: bool,
    },
    /// A value that is made of constants. It is a temporary, unless it is a static.
    Constant(TokenStream),
    /// Nothing can be asked about it.
    Unseen(Reason),
    /// There is nothing, if this macro call is what its name says.
    Trusted(Node, Trust),
}

/// What rustc has to confirm of a macro call.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Trust {
    IsStd,
    DeclaresNothing,
    /// It takes a `Poll` apart, with no temporary of its own that has a destructor.
    Polls,
    Diverges,
}

pub struct Binding {
    pub ident: Ident,
    pub is_mutable: bool,
    /// `None` if no statement can be put after its declaration.
    pub declared: Option<Declared>,
}

/// Where statements can go so that they come straight after a declaration.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Declared {
    /// After this statement or parameter pattern, or at the start of this block or expression.
    At(Node),
    /// Before this pattern takes apart the parameter that it is matched against.
    Whole(Node),
}

/// What is guessed of a value from its spelling.
#[derive(Clone, Copy, PartialEq, Default)]
pub enum Guess {
    /// It is a reference. This one is certain.
    Reference,
    /// It was copied from behind a reference. This one is certain too.
    Copied,
    /// It owns its contents, so borrowing it borrows the variable.
    Owned,
    /// A number or the like.
    Scalar,
    /// A parameter that is only declared `Fn` or `FnMut`.
    Function,
    #[default]
    Unknown,
}

impl Guess {
    pub fn has_nothing_to_drop(self) -> bool {
        matches!(self, Self::Reference | Self::Copied)
    }

    /// Whether it may have a destructor, going by the guesses too.
    pub fn may_drop(self) -> bool {
        !self.has_nothing_to_drop() && self != Self::Scalar
    }
}

/// A borrow of a value, or whatever that value itself borrows.
#[derive(Clone, PartialEq)]
pub struct Loan {
    pub value: ValueId,
    /// The part that is borrowed. `None` if the value is only passed on.
    pub path: Option<Vec<Projection>>,
    /// Whether only a method's name suggests it.
    pub is_guess: bool,
}

/// One pattern, matched against a value.
pub struct Matching<'a> {
    pub pattern: &'a Pat,
    /// Whether it has matched. If not, it says what the value is not.
    pub has_matched: bool,
    pub bindings: Range<ValueId>,
    pub items: Rc<Items>,
    /// `None` for a parameter.
    pub scrutinee: Option<Node>,
    /// `None` if it cannot be rewritten to take the value apart after the choice is made.
    pub rewriting: Option<Rewriting>,
}

impl Matching<'_> {
    /// Whether it is sure to have moved nothing out, whatever the types are.
    pub fn takes_nothing(&self) -> bool {
        !self.has_matched || !pattern::may_move(self.pattern)
    }
}

#[derive(Clone)]
pub struct Rewriting {
    pub declared: Declared,
    /// The `match`, if its scrutinee is a temporary that can be given a name.
    pub naming: Option<Node>,
}

/// A use of a function of the group.
pub struct Occurrence<'a> {
    pub span: Span,
    pub callee: usize,
    pub spelling: Spelling,
    pub marker: Option<Marker>,
    /// The reason, if its value is not on its way to the function's result.
    pub destination: Result<Option<FrameId>, Reason>,
    /// `None` where it is not a call expression that the expansion can reach.
    pub written: Option<Written<'a>>,
}

pub struct Written<'a> {
    pub node: Node,
    pub receiver: Option<Operand<'a>>,
    pub arguments: Vec<Operand<'a>>,
    pub has_turbofish: bool,
    pub has_other_generics: bool,
    pub position: Surroundings,
    pub in_unsafe: bool,
}

impl Written<'_> {
    /// The position of an argument among the parameters, which count `self`.
    pub fn parameter_of(&self, argument: usize) -> usize {
        argument + usize::from(self.receiver.is_some())
    }
}

/// An argument or a receiver.
pub struct Operand<'a> {
    pub expr: &'a Expr,
    /// For a receiver, the value that it is a part of.
    pub owner: Option<ValueId>,
    pub loans: Vec<Loan>,
    pub extent: Range<Moment>,
}

/// Where in the body some code stands.
#[derive(Clone)]
pub struct Surroundings {
    /// Values from this one on are declared later.
    pub first_value: ValueId,
    pub items: Rc<Items>,
    /// Counts labelled blocks too.
    pub loop_depth: usize,
    /// How many branches and loops lie around it.
    pub branch_depth: usize,
}

impl<'a> Flow<'a> {
    /// The uses among some events.
    pub fn uses(&self, extent: Range<Moment>) -> impl DoubleEndedIterator<Item = &Use<'a>> {
        self.events[extent].iter().filter_map(|event| match event {
            Event::Use(used) => Some(used),
            _ => None,
        })
    }

    /// Whether `moment` is in the operand of an `.await`, which begins no earlier than `start`.
    pub fn is_awaited(&self, moment: Moment, start: Moment) -> bool {
        let later = &self.awaited[self.awaited.partition_point(|own| own.end <= moment)..];
        later.iter().find(|own| own.start <= moment).is_some_and(|own| own.start >= start)
    }

    /// The use at this moment.
    pub fn use_at(&self, moment: Moment) -> &Use<'a> {
        match &self.events[moment] {
            Event::Use(used) | Event::Supposed(used) => used,
            _ => unreachable!("only uses are referred to by their moment"),
        }
    }

    pub fn is_mutable(&self, value: ValueId) -> bool {
        self.variable(value).is_some_and(|variable| variable.is_mutable)
    }

    pub fn variable(&self, value: ValueId) -> Option<&Binding> {
        match &self.values[value].origin {
            Origin::Variable(variable) => Some(variable),
            _ => None,
        }
    }
}
