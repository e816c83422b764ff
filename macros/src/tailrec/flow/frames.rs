//! The way from an expression to the function's result, as a tree of *frames*.

use std::collections::HashMap;
use std::rc::Rc;

use proc_macro2::Ident;
use syn::{Block, Expr, Local, Pat, Stmt, Type};

use super::Surroundings;
use crate::body::syntax::{self, Node, bare};
use crate::tailrec::awaits::Awaited;
use crate::tailrec::context::{self, Context, Nature, Recognised, update};

pub type FrameId = usize;

/// What happens to the value of the expression that a frame is around.
pub enum Passage<'a> {
    /// It is operand number `.2` of the context. A base comes after the other operands.
    Operand(Rc<dyn Context>, Rc<[&'a Expr]>, usize),
    /// It is a call, and is awaited.
    Await(Awaited),
    /// It is under `?`.
    Try,
    /// It is given a name and perhaps a type, and is used after these statements.
    Named(&'a Ident, Option<&'a Type>, &'a [Stmt]),
}

pub struct Frame<'a> {
    pub parent: Option<FrameId>,
    pub passage: Passage<'a>,
    pub node: Node,
    /// Where the walk entered it. `None` for one that comes after the `let` which names its operand.
    pub entry: Option<Surroundings>,
    pub depth: usize,
    /// Whether any code in this frame or its parents is evaluated after the operand.
    pub has_later_code: bool,
}

#[derive(Default)]
pub struct Frames<'a>(Vec<Frame<'a>>);

impl<'a> std::ops::Index<FrameId> for Frames<'a> {
    type Output = Frame<'a>;

    fn index(&self, frame: FrameId) -> &Frame<'a> {
        &self.0[frame]
    }
}

/// For each name: the frame that it fills, the position of that statement, and its hygiene.
type Uses = HashMap<String, (Option<FrameId>, usize, String)>;

impl<'a> Frames<'a> {
    pub(super) fn add(
        &mut self,
        parent: Option<FrameId>,
        node: Node,
        passage: Passage<'a>,
    ) -> FrameId {
        let is_last = match &passage {
            Passage::Operand(context, _, _) if matches!(context.nature(), Nature::Update(..)) => {
                false
            }
            Passage::Operand(_, operands, position) => position + 1 >= operands.len(),
            Passage::Await(_) | Passage::Try => true,
            Passage::Named(..) => false,
        };
        let has_later_code = !is_last || self.has_later_code(parent);
        let depth = parent.map_or(1, |parent| self[parent].depth + 1);
        self.0.push(Frame { parent, passage, node, entry: None, depth, has_later_code });
        self.0.len() - 1
    }

    /// Adds a frame for each operand of `found`, which is `expr`.
    pub(super) fn add_operands(
        &mut self,
        parent: Option<FrameId>,
        expr: &Expr,
        found: &Recognised<'a>,
    ) -> Vec<FrameId> {
        let all: Rc<[_]> = found.operands.iter().chain(&found.base).copied().collect();
        let passages = (0..found.operands.len())
            .map(|at| Passage::Operand(found.context.clone(), all.clone(), at));
        passages.map(|passage| self.add(parent, Node::of(expr), passage)).collect()
    }

    pub(super) fn enter(&mut self, frame: FrameId, entry: Surroundings) {
        self.0[frame].entry = Some(entry);
    }

    pub fn has_later_code(&self, frame: Option<FrameId>) -> bool {
        frame.is_some_and(|frame| self[frame].has_later_code)
    }

    /// `frame` and its parents, innermost first.
    pub fn ancestry(&self, frame: Option<FrameId>) -> impl Iterator<Item = FrameId> + '_ {
        std::iter::successors(frame, |&frame| self[frame].parent)
    }

    /// For the statements before `last` whose value ends up in `result`, the frame of that value.
    ///
    /// It goes backwards, so that `let rest = ..; Cons(x, Box::new(rest))` puts the initialiser in
    /// the frames of `Cons` and `Box::new`.
    pub(super) fn named_first(
        &mut self,
        block: &'a Block,
        last: usize,
        result: &'a Expr,
        frame: Option<FrameId>,
    ) -> HashMap<usize, FrameId> {
        let (mut uses, mut found) = (Uses::new(), HashMap::new());
        if last > 0 {
            self.note_uses(result, frame, last, &mut uses);
        }
        for (position, stmt) in block.stmts[..last].iter().enumerate().rev() {
            let Some((name, update, value)) = as_naming(stmt) else {
                if let Stmt::Local(local) = stmt {
                    for shadowed in syntax::words(&local.pat) {
                        uses.remove(&syntax::name(&shadowed));
                    }
                }
                continue;
            };
            let used = uses.get(&syntax::name(name)).filter(|used| used.2 == syntax::hygiene(name));
            let Some(&(user, used_at, _)) = used else {
                continue;
            };
            let ty = match stmt {
                Stmt::Local(Local { pat: Pat::Type(typed), .. }) => Some(&*typed.ty),
                _ => None,
            };
            let named = Passage::Named(name, ty, &block.stmts[position + 1..used_at]);
            let mut frame = self.add(user, Node::of(stmt), named);
            if let Some(update) = update {
                let passage = Passage::Operand(update, Rc::new([value]), 0);
                frame = self.add(Some(frame), Node::of(stmt), passage);
            } else {
                uses.remove(&syntax::name(name));
            }
            found.insert(position, frame);
            self.note_uses(value, Some(frame), position, &mut uses);
        }
        found
    }

    fn note_uses(
        &mut self,
        expr: &'a Expr,
        frame: Option<FrameId>,
        position: usize,
        uses: &mut Uses,
    ) {
        let expr = bare(expr);
        if let Some(name) = syntax::as_ident(expr) {
            uses.insert(syntax::name(name), (frame, position, syntax::hygiene(name)));
        } else if let Expr::Try(tried) = expr {
            let inner = self.add(frame, Node::of(expr), Passage::Try);
            self.note_uses(&tried.expr, Some(inner), position, uses);
        } else if let Some(found) = context::recognise(expr) {
            // An arena that is not a simple place would have to be evaluated before the call.
            if found.receiver.is_none_or(|receiver| syntax::Place::of(receiver).is_simple()) {
                for (inner, operand) in
                    self.add_operands(frame, expr, &found).into_iter().zip(&found.operands)
                {
                    self.note_uses(operand, Some(inner), position, uses);
                }
            }
        }
    }
}

/// A name, the context of an update, and the value.
type Naming<'a> = (&'a Ident, Option<Rc<dyn Context>>, &'a Expr);

/// The parts of `let name = value;` or `name.fields = value;`.
fn as_naming(stmt: &Stmt) -> Option<Naming<'_>> {
    match stmt {
        Stmt::Local(local) => {
            let init = local.init.as_ref().filter(|init| init.diverge.is_none())?;
            Some((syntax::as_binding(&local.pat)?, None, &init.expr))
        }
        Stmt::Expr(Expr::Assign(assign), _) => update::recognise(&assign.left)
            .map(|(name, update)| (name, Some(update), &*assign.right)),
        _ => None,
    }
}
