//! Reads the contexts around a call, from the call outwards.

use std::cmp::Ordering;

use quote::ToTokens;
use syn::{Expr, Member, Stmt};

use super::Walker;
use super::context::{Context, Entry, FrameId};
use crate::tailrec::plan::{
    After, Base, Constructor, Form, MAX_STEPS, Reason, Step, StepKind, Update, VariableId,
};
use crate::tailrec::syntax::{self, Node, Place, Projection, overlap};

/// What the original evaluates after a call.
pub enum Later<'a> {
    Field { step: usize, position: usize, expr: &'a Expr, is_base: bool },
    Statement(&'a Stmt),
}

/// The contexts around a call.
#[derive(Default)]
pub struct Route<'a> {
    pub steps: Vec<Step>,
    pub is_tried: bool,
    pub later: Vec<Later<'a>>,
    /// The blocks whose remaining statements lead to the result.
    pub blocks: Vec<Node>,
    /// Found on the way, but reported only if the contexts are otherwise right.
    pub obstacle: Option<Reason>,
}

impl<'a> Walker<'a> {
    /// `may_be_boxed` is whether a constructor that holds the call directly has to be a function.
    pub(super) fn route(
        &self,
        innermost: Option<FrameId>,
        may_be_boxed: bool,
    ) -> Result<Route<'a>, Reason> {
        if innermost.is_some_and(|frame| self.frames.get(frame).0.depth > MAX_STEPS) {
            return Err(Reason::TooDeep);
        }
        let mut route = Route::default();
        let mut scope = RepeatScope::default();
        // Where the fields of the current statement start. Those before its hole go there.
        let mut statement_start = 0;
        for id in self.frames.ancestry(innermost) {
            let (frame, context) = self.frames.get(id);
            scope.pass(frame.entry);
            let mut obstacle = |code: &dyn ToTokens| {
                route.obstacle = route.obstacle.or(self.repeat_obstacle(code, &scope));
            };
            let kind = match context {
                Context::Try(_) if route.is_tried || !route.steps.is_empty() => {
                    return Err(Reason::StrayQuestionMark);
                }
                Context::Try(_) => {
                    route.is_tried = true;
                    continue;
                }
                Context::Named { name, between, block } => {
                    scope.results.push(syntax::name(name));
                    for stmt in between.iter().filter(|stmt| !matches!(stmt, Stmt::Item(_))) {
                        route.obstacle = route.obstacle.or(self.repeat_obstacle(stmt, &scope));
                        route.later.push(Later::Statement(stmt));
                        if let Stmt::Local(local) = stmt {
                            scope
                                .declared
                                .extend(syntax::words(&local.pat).iter().map(syntax::name));
                        }
                    }
                    statement_start = route.later.len();
                    route.blocks.push(*block);
                    continue;
                }
                Context::Constructor { form, fields, base } => {
                    obstacle(&"");
                    let (mut earlier, mut later) = (Vec::new(), Vec::new());
                    let exprs = fields.iter().map(|(_, expr)| *expr).chain(*base);
                    for (position, expr) in exprs.enumerate() {
                        let is_base = position == fields.len();
                        let field = Later::Field { step: id, position, expr, is_base };
                        match position.cmp(&frame.operand) {
                            Ordering::Less if frame.entry.is_none() => earlier.push(field),
                            Ordering::Greater => later.push(field),
                            _ => continue,
                        }
                        obstacle(expr);
                    }
                    route.later.splice(statement_start..statement_start, earlier);
                    route.later.extend(later);
                    constructor(form, fields, *base, frame.operand)
                }
                Context::Pointer { functions, .. } => {
                    obstacle(&"");
                    StepKind::Pointer(functions.iter().copied().cloned().collect())
                }
                Context::Arena { arena, .. } if Place::of(arena).is_simple() => {
                    obstacle(arena);
                    if syntax::words(arena)
                        .iter()
                        .any(|word| scope.declared.contains(&syntax::name(word)))
                    {
                        return Err(Reason::Shadowed);
                    }
                    StepKind::Arena(Some((*arena).clone()))
                }
                Context::Arena { .. } if frame.entry.is_none() => return Err(Reason::ResultIsUsed),
                Context::Arena { .. } => StepKind::Arena(None),
                Context::Closure { is_map: true, .. } => StepKind::Map,
                Context::Closure { .. } => StepKind::AndThen,
                Context::Update { variable, fields } => {
                    obstacle(variable);
                    let id = self
                        .scope
                        .resolve(variable)
                        .filter(|_| !scope.declared.contains(&syntax::name(variable)));
                    let is_moved_out = self.is_moved_out(id.ok_or(Reason::Shadowed)?, fields)?;
                    StepKind::Update(Update {
                        variable: (*variable).clone(),
                        fields: fields.clone(),
                        is_moved_out,
                    })
                }
            };
            if frame.entry.is_some() {
                statement_start = route.later.len();
            }
            route.steps.push(Step {
                id,
                node: frame.node,
                encloses_call: frame.entry.is_some(),
                kind,
            });
        }
        route.finish(may_be_boxed)
    }

    /// Why `code`, written in an outer frame, would mean something else at the call.
    fn repeat_obstacle(&self, code: &dyn ToTokens, scope: &RepeatScope) -> Option<Reason> {
        let entry = scope.entry?;
        let words = syntax::words(&code);
        if words.iter().any(|word| scope.results.contains(&syntax::name(word))) {
            return Some(Reason::ResultIsUsed);
        }
        // The other branches keep the code where it was, so a `static` in it would exist twice.
        let has = |word| syntax::has_keyword(&code, word);
        let is_unique = has("static") || syntax::has_unknown_macro(&code);
        if entry.branch_depth != self.around.branch_depth && is_unique
            || entry.loop_depth != self.around.loop_depth && (has("break") || has("continue"))
        {
            return Some(Reason::NotRepeatable);
        }
        let is_shadowed = entry.item_scope != self.around.item_scope
            || words.iter().any(|word| {
                scope.shadowing.contains(&syntax::name(word))
                    || self.scope.resolve(word).is_some_and(|id| id >= entry.first_variable)
            });
        is_shadowed.then_some(Reason::Shadowed)
    }

    fn is_moved_out(&self, variable: VariableId, fields: &[Member]) -> Result<bool, Reason> {
        let link: Vec<_> = fields.iter().map(Projection::field).collect();
        let parts = &self.scope.state(variable).moved_parts;
        if parts.contains(&(link.clone(), true)) {
            Ok(true)
        } else if parts.iter().any(|(part, _)| overlap(part, &link)) {
            Err(Reason::UnclearLink)
        } else {
            Ok(false)
        }
    }
}

impl Route<'_> {
    /// Puts the steps in their order, and checks that they can make a level.
    fn finish(mut self, may_be_boxed: bool) -> Result<Self, Reason> {
        self.steps.reverse();
        match check_shape(&self.steps, self.is_tried) {
            Err(Reason::NoPointer) if may_be_boxed && guess_boxed(&mut self.steps) => Ok(self),
            outcome => outcome.map(|()| self),
        }
    }
}

impl Later<'_> {
    pub fn to_plan(&self) -> After {
        match *self {
            Self::Field { step, position, expr, .. } => {
                After::Field { step, position, node: Node::of(expr) }
            }
            Self::Statement(stmt) => After::Statement(Node::of(stmt)),
        }
    }
}

/// The names that differ between an outer frame and the call.
#[derive(Default)]
struct RepeatScope {
    entry: Option<Entry>,
    /// The names of the call's result, and of what is built from it.
    results: Vec<String>,
    /// Declared by repeated statements of the current block.
    declared: Vec<String>,
    /// Declared by repeated statements of inner blocks.
    shadowing: Vec<String>,
}

impl RepeatScope {
    fn pass(&mut self, entry: Option<Entry>) {
        if entry.is_some() {
            self.entry = entry;
            self.shadowing.append(&mut self.declared);
        }
    }
}

/// Takes each constructor that could be a `#[boxed]` variant for one. Gives whether there is any.
fn guess_boxed(steps: &mut [Step]) -> bool {
    for step in &mut *steps {
        if let StepKind::Constructor(Constructor { form: Form::Call(path), is_boxed, .. }) =
            &mut step.kind
        {
            *is_boxed = syntax::may_be_union_variant(path);
        }
    }
    steps.iter().any(|step| step.as_boxed().is_some())
}

fn check_shape(steps: &[Step], is_tried: bool) -> Result<(), Reason> {
    // Only a node or the call itself says what type `into` converts from.
    let converts_unknown = steps.windows(2).any(|pair| match (&pair[0].kind, &pair[1].kind) {
        (_, StepKind::Constructor(_)) => false,
        (outer, _) => matches!(outer, StepKind::Pointer(functions) if functions.is_empty()),
    });
    if converts_unknown {
        return Err(Reason::ResultIsUsed);
    }
    let mut kinds = steps
        .iter()
        .map(|step| &step.kind)
        .filter(|kind| !matches!(kind, StepKind::AndThen))
        .peekable();
    if is_tried {
        let succeeds = matches!(kinds.next(), Some(StepKind::Constructor(Constructor { form: Form::Call(path), fields, .. }))
            if fields.len() == 1 && syntax::ends_in(path, &["Ok", "Some"]));
        if !succeeds {
            return Err(Reason::StrayQuestionMark);
        }
    }
    let is_tail = kinds.peek().is_none();
    let has_cell = kinds.any(|kind| {
        matches!(kind, StepKind::Pointer(_) | StepKind::Arena(_) | StepKind::Update(_))
    });
    if is_tail || has_cell { Ok(()) } else { Err(Reason::NoPointer) }
}

fn constructor(
    form: &Form,
    fields: &[(Member, &Expr)],
    base: Option<&Expr>,
    hole: usize,
) -> StepKind {
    StepKind::Constructor(Constructor {
        form: form.clone(),
        fields: fields.iter().map(|(member, _)| member.clone()).collect(),
        hole,
        is_boxed: false,
        base: base.map(|base| Base { node: Node::of(base), is_place: Place::of(base).is_simple() }),
    })
}
