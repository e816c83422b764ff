//! The contexts that a call may stand in. A new spelling is a new row in [`recognise`].

use std::collections::HashMap;

use proc_macro2::Ident;
use syn::{Block, Expr, ExprClosure, Index, Member, Pat, Path, Stmt};

use crate::tailrec::plan::{Form, MAX_STEPS, VariableId};
use crate::tailrec::syntax::{self, Node, Place, as_path, bare, is_associated};

pub type FrameId = usize;

/// Where the value of an expression goes.
#[derive(Clone, Copy, PartialEq)]
pub enum Destination {
    /// Into the function's result, through this frame and its parents.
    Result(Option<FrameId>),
    Elsewhere,
}

/// An expression that wraps the value of an operand.
#[derive(Clone)]
pub enum Context<'a> {
    Constructor {
        form: Form,
        fields: Vec<(Member, &'a Expr)>,
        base: Option<&'a Expr>,
    },
    Pointer {
        functions: Vec<&'a Path>,
        operand: &'a Expr,
    },
    Arena {
        arena: &'a Expr,
        operand: &'a Expr,
    },
    Try(&'a Expr),
    Closure {
        option: &'a Expr,
        closure: &'a ExprClosure,
        is_map: bool,
    },
    /// `variable.fields = ..`. It is a statement, so [`Frames::named_first`] finds it.
    Update {
        variable: &'a Ident,
        fields: Vec<Member>,
    },
    /// Not a wrapper: the value is given a name, which is used after the statements `between`.
    Named {
        name: &'a Ident,
        between: &'a [Stmt],
        block: Node,
    },
}

pub const POINTERS: &[&str] = &["Box", "Rc", "Arc"];

pub fn recognise(expr: &Expr) -> Option<Context<'_>> {
    let positional =
        |form, elements| Context::Constructor { form, fields: numbered(elements), base: None };
    Some(match expr {
        Expr::Tuple(tuple) => positional(Form::Tuple, &tuple.elems),
        Expr::Array(array) => positional(Form::Array, &array.elems),
        Expr::Struct(literal) if literal.qself.is_none() => Context::Constructor {
            form: Form::Struct(literal.path.clone()),
            fields: literal
                .fields
                .iter()
                .map(|field| (field.member.clone(), &field.expr))
                .collect(),
            base: literal.rest.as_deref(),
        },
        Expr::Call(call) => match as_path(&call.func)? {
            path if syntax::is_constructor(path) => {
                positional(Form::Call(path.clone()), &call.args)
            }
            deep if is_associated(deep, &["Deep"], "new") && call.args.len() == 1 => {
                let (new, operand) = as_new(&call.args[0])?;
                Context::Pointer { functions: vec![new, deep], operand }
            }
            _ => as_new(expr)
                .map(|(new, operand)| Context::Pointer { functions: vec![new], operand })?,
        },
        Expr::MethodCall(call)
            if call.turbofish.is_none()
                && !syntax::may_be_place_macro(Place::of(&call.receiver).root) =>
        {
            match (call.method.to_string().as_str(), call.args.len(), call.args.first().map(bare)) {
                ("into", 0, _) => {
                    Context::Pointer { functions: Vec::new(), operand: &call.receiver }
                }
                ("alloc", 1, _) => Context::Arena { arena: &call.receiver, operand: &call.args[0] },
                (method @ ("map" | "and_then"), 1, Some(Expr::Closure(closure)))
                    if closure.inputs.len() == 1 && closure.asyncness.is_none() =>
                {
                    Context::Closure { option: &call.receiver, closure, is_map: method == "map" }
                }
                _ => return None,
            }
        }
        // `&*arena.alloc(..)`
        Expr::Reference(reference) => {
            let place = Place::of(&reference.expr);
            let is_reborrow = place.path() == [syntax::Projection::Deref];
            recognise(place.root)
                .filter(|inner| is_reborrow && matches!(inner, Context::Arena { .. }))?
        }
        Expr::Try(tried) => Context::Try(&tried.expr),
        _ => return None,
    })
}

/// The function and the argument of `Box::new(..)` or its like.
pub fn as_new(expr: &Expr) -> Option<(&Path, &Expr)> {
    let Expr::Call(call) = bare(expr) else { return None };
    let path = as_path(&call.func)?;
    (is_associated(path, POINTERS, "new") && call.args.len() == 1).then(|| (path, &call.args[0]))
}

/// The operand of an expression that only wraps it in a pointer or in `Some`.
pub fn quiet_operand(expr: &Expr) -> Option<&Expr> {
    match recognise(bare(expr))? {
        Context::Pointer { functions, operand } => {
            (!functions.is_empty() || Place::of(operand).is_simple()).then_some(operand)
        }
        Context::Constructor { form: Form::Call(path), fields, .. } if fields.len() == 1 => {
            syntax::ends_in(&path, &["Some"]).then_some(fields[0].1)
        }
        _ => None,
    }
}

fn numbered<'a>(elements: impl IntoIterator<Item = &'a Expr>) -> Vec<(Member, &'a Expr)> {
    elements.into_iter().enumerate().map(|(at, expr)| (Index::from(at).into(), expr)).collect()
}

impl<'a> Context<'a> {
    /// The operands that a call may be in.
    pub fn operands(&self) -> Vec<&'a Expr> {
        match self {
            Self::Constructor { fields, .. } => fields.iter().map(|(_, expr)| *expr).collect(),
            Self::Pointer { operand, .. } | Self::Arena { operand, .. } | Self::Try(operand) => {
                vec![operand]
            }
            Self::Closure { .. } | Self::Update { .. } | Self::Named { .. } => Vec::new(),
        }
    }
}

/// What was in scope when the walk entered a frame.
#[derive(Clone, Copy)]
pub struct Entry {
    /// Variables from this one on are declared inside.
    pub first_variable: VariableId,
    pub item_scope: Option<Node>,
    pub loop_depth: usize,
    pub branch_depth: usize,
}

/// A context, with the operand that is being looked into.
pub struct Frame {
    pub parent: Option<FrameId>,
    context: usize,
    pub node: Node,
    pub operand: usize,
    /// `None` for a context that comes after the `let` which names its operand.
    pub entry: Option<Entry>,
    pub depth: usize,
    /// Whether any code in this frame or its parents is evaluated after the operand.
    pub has_later_code: bool,
}

#[derive(Default)]
pub struct Frames<'a> {
    contexts: Vec<Context<'a>>,
    frames: Vec<Frame>,
}

/// For each name: the frame that it fills, the position of that statement, and its hygiene.
type Uses = HashMap<String, (Option<FrameId>, usize, String)>;

impl<'a> Frames<'a> {
    pub fn add_context(&mut self, context: Context<'a>) -> usize {
        self.contexts.push(context);
        self.contexts.len() - 1
    }

    pub fn add(
        &mut self,
        parent: Option<FrameId>,
        context: usize,
        node: Node,
        operand: usize,
    ) -> FrameId {
        let is_last = match &self.contexts[context] {
            Context::Constructor { fields, base, .. } => {
                operand + 1 == fields.len() && base.is_none()
            }
            Context::Named { .. } | Context::Update { .. } => false,
            _ => true,
        };
        let above = parent.map(|parent| &self.frames[parent]);
        self.frames.push(Frame {
            parent,
            context,
            node,
            operand,
            entry: None,
            depth: above.map_or(1, |above| above.depth + 1),
            has_later_code: !is_last || above.is_some_and(|above| above.has_later_code),
        });
        self.frames.len() - 1
    }

    pub fn add_single(
        &mut self,
        parent: Option<FrameId>,
        context: Context<'a>,
        node: Node,
    ) -> FrameId {
        let context = self.add_context(context);
        self.add(parent, context, node, 0)
    }

    pub fn enter(&mut self, frame: FrameId, entry: Entry) -> Destination {
        self.frames[frame].entry = Some(entry);
        Destination::Result(Some(frame))
    }

    pub fn get(&self, frame: FrameId) -> (&Frame, &Context<'a>) {
        (&self.frames[frame], &self.contexts[self.frames[frame].context])
    }

    /// `frame` and its parents, innermost first.
    pub fn ancestry(&self, frame: Option<FrameId>) -> impl Iterator<Item = FrameId> + '_ {
        std::iter::successors(frame, |&frame| self.frames[frame].parent)
    }

    pub fn has_pointer(&self, frame: Option<FrameId>) -> bool {
        self.ancestry(frame).take(MAX_STEPS).any(|frame| {
            matches!(
                self.get(frame).1,
                Context::Pointer { .. } | Context::Arena { .. } | Context::Update { .. }
            )
        })
    }

    pub fn has_later_statement(&self, frame: Option<FrameId>) -> bool {
        self.ancestry(frame).take(MAX_STEPS).any(|frame| {
            matches!(self.get(frame).1, Context::Named { between, .. } if !between.is_empty())
        })
    }

    /// For the statements before `last` whose value ends up in `result`, the frame of that value.
    ///
    /// It goes backwards, so that `let rest = ..; Cons(x, Box::new(rest))` puts the initialiser in
    /// the frames of `Cons` and `Box::new`.
    pub fn named_first(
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
            let Some((name, fields, value)) = as_naming(stmt) else {
                if let Stmt::Local(local) = stmt {
                    for shadowed in syntax::words(&local.pat) {
                        uses.remove(&syntax::name(&shadowed));
                    }
                }
                continue;
            };
            let used = uses.get(&syntax::name(name)).filter(|used| used.2 == syntax::hygiene(name));
            let Some(&(user, used_at, _)) = used else { continue };
            let between = &block.stmts[position + 1..used_at];
            let named = Context::Named { name, between, block: Node::of(block) };
            let mut frame = self.add_single(user, named, Node::of(stmt));
            if fields.is_empty() {
                uses.remove(&syntax::name(name));
            } else {
                let update = Context::Update { variable: name, fields };
                frame = self.add_single(Some(frame), update, Node::of(stmt));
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
        } else if let Some(context) = recognise(expr) {
            let operands = context.operands();
            let context = self.add_context(context);
            for (at, operand) in operands.into_iter().enumerate() {
                let inner = self.add(frame, context, Node::of(expr), at);
                self.note_uses(operand, Some(inner), position, uses);
            }
        }
    }
}

/// The parts of `let name = value;` or `name.fields = value;`.
fn as_naming(stmt: &Stmt) -> Option<(&Ident, Vec<Member>, &Expr)> {
    match stmt {
        Stmt::Local(local) => {
            let init = local.init.as_ref().filter(|init| init.diverge.is_none())?;
            Some((as_binding(&local.pat)?, Vec::new(), &init.expr))
        }
        Stmt::Expr(Expr::Assign(assign), _) => {
            let place = Place::of(&assign.left);
            let fields = place.projections.iter().map(|(_, expr)| match expr {
                Expr::Field(field) => Some(field.member.clone()),
                _ => None,
            });
            let fields = fields.collect::<Option<Vec<_>>>().filter(|fields| !fields.is_empty())?;
            Some((syntax::as_ident(place.root)?, fields, &assign.right))
        }
        _ => None,
    }
}

/// The name in a pattern that only moves the whole value into a variable.
pub fn as_binding(pattern: &Pat) -> Option<&Ident> {
    match pattern {
        Pat::Type(typed) => as_binding(&typed.pat),
        Pat::Ident(binding) if binding.by_ref.is_none() && binding.subpat.is_none() => {
            Some(&binding.ident)
        }
        _ => None,
    }
}
