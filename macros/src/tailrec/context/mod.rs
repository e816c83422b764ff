//! The contexts that a call may stand in and still loop.
//!
//! Each is one file that recognises its spelling, says what rustc must confirm, and writes its part of
//! a level. A new one implements [`Context`] and gets a row in [`recognise`].

mod arena;
pub mod boxed;
pub mod constructor;
mod level;
pub mod option;
pub mod pointer;
pub mod update;

use std::rc::Rc;

use proc_macro2::{Ident, Span, TokenStream};
use syn::{Expr, Member};

use self::constructor::Constructor;
pub use self::level::Level;
use super::claim::{Claim, Type};
use super::conditions::Conditions;
use crate::body::code::numbered;
use crate::body::syntax::Node;

/// An expression that wraps the values of its operands.
pub struct Recognised<'a> {
    pub context: Rc<dyn Context>,
    /// What it evaluates first, and no call that loops can be in.
    pub receiver: Option<&'a Expr>,
    pub operands: Vec<&'a Expr>,
    /// The `..base` of a struct literal.
    pub base: Option<&'a Expr>,
}

impl<'a> Recognised<'a> {
    fn new(context: impl Context + 'static, operands: Vec<&'a Expr>) -> Self {
        Self { context: Rc::new(context), receiver: None, operands, base: None }
    }
}

pub fn recognise(expr: &Expr) -> Option<Recognised<'_>> {
    let rows = [constructor::recognise, pointer::recognise, arena::recognise, option::recognise];
    rows.into_iter().find_map(|recognise| recognise(expr))
}

/// What the analysis has to know of a context, beyond its operands.
#[derive(Clone, Copy)]
pub enum Nature<'a> {
    Node(&'a Constructor),
    /// It puts its operand in a cell. `needs_node` if only a node can say what that operand's type is.
    /// `place` is an expression that it reads when the level is built.
    Cell {
        needs_node: bool,
        place: Option<&'a Expr>,
    },
    /// Its operand is the body of a closure. `wraps` if that makes a node of the value.
    Closure {
        wraps: bool,
        is_move: bool,
    },
    /// It assigns its operand to these fields of a variable, which goes on into the result.
    Update(&'a Ident, &'a [Member]),
}

pub trait Context {
    fn nature(&self) -> Nature<'_>;

    /// Equal for two that, from one type and among the same items, go the same way. `None` if it
    /// adds nothing to a level.
    fn spelling(&self, layer: &Layer) -> Option<String>;

    /// Declares the type of its operand, and its verdicts. `operand` is that type, if it is known.
    fn declare(&self, layer: &Layer, below: Option<&Layer>, operand: Option<&Ident>)
    -> TokenStream;

    /// Adds what has to hold at a site.
    fn require(&self, layer: &Layer, conditions: &mut Conditions);

    /// Whether it evaluates something before its operand, which [`Self::prepare`] has to name.
    fn prepares(&self, _layer: &Layer) -> bool {
        false
    }

    /// Rewrites the expression so that a site inside it can reach what it evaluates.
    fn prepare(&self, _layer: &Layer, expr: Expr, _around: Preparation) -> Expr {
        expr
    }

    /// Wraps what is built so far.
    fn add_to(&self, layer: &Layer, level: &mut Level);
}

/// What [`Context::prepare`] is given.
pub struct Preparation {
    /// Those of this layer, and of the ones above that are not declared yet.
    pub declarations: TokenStream,
    /// For a closure: how it was written, and the statements that bind its captures and parameter.
    pub closure: Option<(Expr, TokenStream)>,
}

/// One context around one call.
#[derive(Clone)]
pub struct Layer {
    pub context: Rc<dyn Context>,
    /// Numbers the variables that belong to it. Sites in one operand of one expression share it.
    pub id: usize,
    pub node: Node,
    /// Which operand leads to the call.
    pub operand: usize,
    /// Whether the call is written inside it. If not, a `let` has named the call's result.
    pub encloses_call: bool,
    /// The token for the type of its value.
    pub outer: Ident,
    /// The rank of each operand that is a finished part, and then of a base or an updated variable.
    pub ranks: Vec<Option<usize>>,
    /// The operands, and the base, that drop as the fields of one value. See the runtime's `together`.
    pub together: Vec<usize>,
    /// The block that it is the last expression of, if a temporary may lie between its operands.
    pub tail: Option<Span>,
    /// For an update, whether the link's old value has been moved out. If not, it has to be `None`.
    pub is_moved_out: bool,
    /// For a closure, that it takes nothing that matters in a way that cannot be written out.
    pub unclear: Vec<Claim>,
}

impl Layer {
    pub fn new(
        context: Rc<dyn Context>,
        id: usize,
        node: Node,
        operand: usize,
        encloses_call: bool,
    ) -> Self {
        let (outer, (ranks, together, unclear)) = (numbered("outer", id), <_>::default());
        Self {
            context,
            id,
            node,
            operand,
            encloses_call,
            outer,
            ranks,
            together,
            tail: None,
            is_moved_out: false,
            unclear,
        }
    }

    pub fn name(&self, what: &str) -> Ident {
        numbered(what, self.id)
    }

    pub fn gate(&self) -> Ident {
        self.name("gate")
    }

    /// The token for the type of operand number `position`.
    pub fn operand_type(&self, position: usize) -> Ident {
        numbered(&format!("type{}_", self.id), position)
    }

    /// The variable that holds that operand's value.
    pub fn operand_value(&self, position: usize) -> Ident {
        numbered(&format!("operand{}_", self.id), position)
    }

    /// The token for the type of the operand that leads to the call.
    pub fn inner(&self) -> Ident {
        self.operand_type(self.operand)
    }

    fn outer_type(&self) -> Type {
        Type::token(&self.outer)
    }

    fn inner_type(&self) -> Type {
        Type::token(&self.inner())
    }

    pub fn as_node(&self) -> Option<&Constructor> {
        match self.context.nature() {
            Nature::Node(constructor) => Some(constructor),
            _ => None,
        }
    }

    /// The tokens for the types of its operands.
    pub fn operand_types(&self) -> Vec<Ident> {
        self.as_node().map_or_else(|| vec![self.inner()], |node| node.operand_types(self))
    }

    pub fn prepares(&self) -> bool {
        self.encloses_call && self.context.prepares(self)
    }
}

/// Declares the layers that no layer above has prepared. `above` are those around the expression that
/// is being written, and `operand` is the type of the last one's, if it is known.
pub fn declare(layers: &[Layer], above: &[Layer], operand: Option<&Ident>) -> TokenStream {
    let first = above.iter().rposition(Layer::prepares).map_or(0, |last| last + 1);
    let declarations = layers.iter().enumerate().skip(first).map(|(position, layer)| {
        let below = layers.get(position + 1);
        layer.context.declare(layer, below, operand.filter(|_| below.is_none()))
    });
    declarations.collect()
}
