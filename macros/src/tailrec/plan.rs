//! What the analysis finds in one function, and the expansion acts on.

use std::collections::HashMap;

use proc_macro2::{Ident, Span};
use syn::{Expr, Member, Pat, Path};

use super::markers::Marker;
use super::syntax::Node;

pub type VariableId = usize;
pub type AnchorId = usize;

pub struct Plan {
    pub calls: Vec<Call>,
    pub variables: Vec<Variable>,
    /// The variables of each declaration.
    pub declared: HashMap<Declared, Vec<VariableId>>,
    pub reuse: Reuse,
    /// For each step that is a closure.
    pub captures: HashMap<usize, Captures>,
    /// Whether a macro that might hide a recursive call is used.
    pub has_unknown_macro: bool,
}

impl Plan {
    pub fn sites(&self) -> impl Iterator<Item = (&Call, &Site)> {
        self.calls.iter().filter_map(|call| Some((call, call.outcome.as_ref().ok()?)))
    }

    pub fn needs_guard(&self) -> bool {
        self.has_unknown_macro || self.calls.iter().any(|call| call.outcome.is_err())
    }
}

/// What a closure takes from around it, and so drops at its own end.
#[derive(Default)]
pub struct Captures {
    /// The variables that move into it whole, in order.
    pub moved: Vec<VariableId>,
    /// Those of which only rustc knows how much moves. It is written out only if they need no drop.
    pub unclear: Vec<VariableId>,
}

/// A use of a function of the group.
pub struct Call {
    /// `None` where it is not a call expression that the expansion can reach.
    pub node: Option<Node>,
    pub span: Span,
    pub callee: usize,
    /// See [`Candidate::is_certain`](super::resolve::Candidate::is_certain).
    pub is_certain: bool,
    pub has_receiver: bool,
    pub marker: Option<Marker>,
    pub outcome: Result<Site, Reason>,
}

impl Call {
    pub fn has_consent(&self) -> bool {
        matches!(self.marker, Some(Marker::Consent(_)))
    }
}

/// Why a call stays ordinary.
#[derive(Clone, Copy, PartialEq)]
pub enum Reason {
    Refused,
    ResultIsUsed,
    InClosure,
    InMacro,
    NotCalled,
    /// The callee is not marked. True if the call could otherwise join the loop.
    Unmarked(bool),
    OtherGenerics,
    SeparateLoop,
    NoPointer,
    StrayQuestionMark,
    MissingQuestionMark,
    TooDeep,
    TooManyValues,
    /// A call in another argument of the same constructor was chosen.
    OtherCallChosen,
    BorrowsLocal,
    Shadowed,
    /// The code after it would not mean the same if it were written a second time.
    NotRepeatable,
    /// The receiver cannot be read after the arguments.
    UnsteadyReceiver,
    /// The link that is assigned may or may not have been moved out.
    UnclearLink,
    LaterEffect,
    UnknownMacro,
    HiddenTemporary,
}

impl Reason {
    /// Whether `#[tailcall]` overrides it.
    pub fn yields_to_consent(self) -> bool {
        matches!(
            self,
            Self::LaterEffect | Self::TooManyValues | Self::UnknownMacro | Self::HiddenTemporary
        )
    }
}

/// The most steps that a site may have, which keeps the expansion linear.
pub const MAX_STEPS: usize = 64;

/// The most variables and temporaries that a site asks about, for the same reason.
pub const MAX_ALIVE: usize = 256;

/// A call that joins the loop, wherever its checks hold.
pub struct Site {
    /// From the function's result down to the call.
    pub steps: Vec<Step>,
    /// Whether the call is under `?`. Then the first constructor is `Ok` or `Some`.
    pub is_tried: bool,
    /// What the original evaluates after the call, in order.
    pub after: Vec<After>,
    /// The arguments that are only reborrowed, and so can wait until `after` is done.
    pub deferred: Vec<usize>,
    pub checks: Vec<Check>,
    /// The innermost block that declares items. Equal paths in one such block name one thing.
    pub item_scope: Option<Node>,
    pub anchor: AnchorId,
}

impl Site {
    /// The steps that make up a level of the chain.
    pub fn linked(&self) -> Vec<&Step> {
        let steps = self.steps.iter().filter(|step| !matches!(step.kind, StepKind::AndThen));
        steps.skip(usize::from(self.is_tried)).collect()
    }

    /// Whether a field is a `..base` that is read in place, when the node is built.
    pub fn is_place_base(&self, step: usize, position: usize) -> bool {
        self.steps.iter().any(|own| match &own.kind {
            StepKind::Constructor(Constructor { fields, base: Some(base), .. }) => {
                own.id == step && position == fields.len() && base.is_place
            }
            _ => false,
        })
    }
}

/// One context around a call.
#[derive(Clone)]
pub struct Step {
    /// Names the variables that belong to this step.
    pub id: usize,
    pub node: Node,
    /// Whether the call is written inside it. If not, a `let` has named the call's result.
    pub encloses_call: bool,
    pub kind: StepKind,
}

impl Step {
    pub fn is_closure(&self) -> bool {
        matches!(self.kind, StepKind::Map | StepKind::AndThen)
    }

    /// The path of the `#[boxed]` variant that it is taken for, and the number of its fields.
    pub fn as_boxed(&self) -> Option<(&Path, usize)> {
        match &self.kind {
            StepKind::Constructor(Constructor {
                form: Form::Call(path),
                fields,
                is_boxed: true,
                ..
            }) => Some((path, fields.len())),
            _ => None,
        }
    }

    /// Whether it evaluates something before the call is reached, and so has code of its own.
    pub fn prepares(&self) -> bool {
        self.encloses_call
            && match &self.kind {
                StepKind::Constructor(constructor) => constructor.hole > 0,
                StepKind::Arena(None) | StepKind::Map | StepKind::AndThen => true,
                _ => false,
            }
    }
}

#[derive(Clone)]
pub enum StepKind {
    Constructor(Constructor),
    /// The `new` functions that are applied, innermost first. None for `.into()`.
    Pointer(Vec<Path>),
    /// `arena.alloc(..)`, with the arena if it is a simple place.
    Arena(Option<Expr>),
    /// `option.map(|item| ..)`.
    Map,
    /// `option.and_then(|item| ..)`.
    AndThen,
    Update(Update),
}

#[derive(Clone)]
pub struct Constructor {
    pub form: Form,
    pub fields: Vec<Member>,
    /// The position of the field that leads to the call.
    pub hole: usize,
    pub base: Option<Base>,
    /// Whether it is taken for a union's `#[boxed]` variant, which is a function and has a cell.
    pub is_boxed: bool,
}

#[derive(Clone)]
pub enum Form {
    Tuple,
    Array,
    Call(Path),
    Struct(Path),
}

/// The `..base` of a struct literal.
#[derive(Clone, Copy)]
pub struct Base {
    pub node: Node,
    pub is_place: bool,
}

/// `variable.fields = ..`, where the variable then goes into the result.
#[derive(Clone)]
pub struct Update {
    pub variable: Ident,
    pub fields: Vec<Member>,
    /// Whether the link's old value has been moved out. If not, it has to be `None`.
    pub is_moved_out: bool,
}

pub enum After {
    /// The field at `position` of a constructor step. The base comes after the last field.
    Field {
        step: usize,
        position: usize,
        node: Node,
    },
    Statement(Node),
}

impl After {
    pub fn node(&self) -> Node {
        match self {
            Self::Field { node, .. } | Self::Statement(node) => *node,
        }
    }
}

/// A value whose type a check asks about.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Typed {
    /// A variable that can be named at the site.
    Variable(VariableId),
    /// A variable that another has shadowed.
    Shadowed(VariableId),
    Temporary(Node),
    /// The iterator that `for` makes of this expression.
    Iterator(Node),
    /// The parameter of the closure of this step.
    Item(usize),
}

impl Typed {
    pub fn variable(self) -> Option<VariableId> {
        match self {
            Self::Variable(id) | Self::Shadowed(id) => Some(id),
            _ => None,
        }
    }
}

/// What must hold of the types at a site.
#[derive(Clone)]
pub enum Check {
    /// The value has no destructor, or `consumer` moved it.
    Harmless { value: Typed, consumer: Option<Consumer> },
    /// The pattern leaves nothing of the value that has a destructor.
    NoLeftover { value: Typed, pattern: Box<Pat> },
    /// Failing to match this variant leaves nothing of the value that has a destructor.
    NoOtherVariant { value: Typed, variant: Variant },
    /// The value keeps no temporary with a destructor alive. If `is_direct`, it refers to the
    /// temporary itself; if not, any reference might.
    NoGuardBehind { value: Typed, is_direct: bool },
    /// The borrow is through a reference, and so outlives the round.
    Outlives(Borrow),
    /// No `&mut` leads to this place, through which the call could change it before it is read.
    Frozen(Box<Expr>),
    /// Evaluating a field after the call runs none of the user's code.
    Quiet { step: usize, position: usize, expr: Box<Expr> },
}

impl Check {
    /// The value that it asks about.
    pub fn value(&mut self) -> Option<&mut Typed> {
        match self {
            Self::Harmless { value, .. }
            | Self::NoLeftover { value, .. }
            | Self::NoOtherVariant { value, .. }
            | Self::NoGuardBehind { value, .. }
            | Self::Outlives(Borrow { root: value, .. }) => Some(value),
            Self::Frozen(_) | Self::Quiet { .. } => None,
        }
    }
}

/// What may have moved a value, depending on its type.
#[derive(Clone, PartialEq)]
pub enum Consumer {
    Method(String),
    Dereference,
}

#[derive(Clone, Copy)]
pub enum Variant {
    Some,
    Ok,
    Err,
}

/// A borrow of `root`, or of what is reached from it by fields and dereferences (`None`).
#[derive(Clone)]
pub struct Borrow {
    pub root: Typed,
    pub path: Vec<Option<Member>>,
    /// Whether only a method's name suggests it.
    pub is_guess: bool,
}

pub struct Variable {
    pub ident: Ident,
    pub is_mutable: bool,
    /// Whether it holds a value made in this round, and not a part of an input.
    pub is_made: bool,
    pub declared: Declared,
    /// The spares that come from opening it.
    pub openings: Vec<usize>,
}

impl Variable {
    pub fn new(ident: Ident, is_mutable: bool, is_made: bool, declared: Declared) -> Self {
        Self { ident, is_mutable, is_made, declared, openings: Vec::new() }
    }
}

/// Where statements can go so that they come straight after a variable's declaration.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Declared {
    Parameter(usize),
    /// After this statement, or at the start of this block or expression.
    At(Node),
}

/// The cells that a round empties, and the pointers that can take them.
#[derive(Default)]
pub struct Reuse {
    pub spares: Vec<Spare>,
    /// For each anchor, the spares that are in scope there, oldest first.
    pub in_scope: Vec<Vec<usize>>,
    /// The calls of `Box::new` and its like.
    pub makers: Vec<(Node, AnchorId)>,
}

pub struct Spare {
    /// The statement or expression before which it is declared.
    pub anchor: Node,
    pub source: Source,
}

pub enum Source {
    /// This expression moves the whole value out of its pointer.
    Take(Node, Take),
    /// From the anchor on, the variable's value is on the stack.
    Open { variable: VariableId, by_target: bool, uses: Vec<(Node, OpenUse)> },
}

#[derive(Clone, Copy)]
pub enum Take {
    Dereference,
    IntoValue,
    UnwrapOrClone,
    Unpack,
}

#[derive(Clone, Copy)]
pub enum OpenUse {
    /// The `b` of `b.field`, or all of `*b`.
    Inside,
    /// `b`, moved whole.
    Whole,
}
