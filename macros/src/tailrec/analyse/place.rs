//! Uses of places: what they move, what they borrow, and the temporaries that they need.

use syn::{Expr, Member};

use super::context::{self, Destination};
use super::reuse::Mention;
use super::scope::{Kind, Presence};
use super::{Hazard, Walker};
use crate::tailrec::plan::{Borrow, Check, Consumer, Reason, Take, Typed, VariableId};
use crate::tailrec::syntax::{self, Node, Place, Projection, bare};

#[derive(Clone, PartialEq)]
pub enum Use {
    /// Moved or copied.
    Move,
    /// Matched against a pattern.
    Matched,
    Borrow,
    /// The receiver of this method, and so moved or borrowed.
    Receiver(String),
    Called,
    Assign,
    /// Anything, in tokens that have to stay as they are.
    Opaque,
}

/// Methods whose result, by convention, borrows from the receiver.
#[rustfmt::skip]
const LENDING: &[&str] = &[
    "as_bytes", "as_deref", "as_deref_mut", "as_mut", "as_mut_slice", "as_ref", "as_slice", "as_str",
    "borrow", "borrow_mut", "chars", "deref", "deref_mut", "first", "iter", "iter_mut", "last",
    "split_at", "split_first", "split_last", "trim", "trim_end", "trim_start",
    "as_path", "bytes", "char_indices", "first_mut", "get", "get_mut", "keys", "last_mut", "lines",
    "peek", "split", "split_at_mut", "split_first_mut", "split_last_mut", "split_once",
    "split_whitespace", "strip_prefix", "strip_suffix", "values", "values_mut",
];

/// Methods whose result borrows what the receiver does.
const FORWARDING: &[&str] = &["unwrap", "expect"];

#[rustfmt::skip]
const CONSUMING_AN_OPTION: &[&str] = &[
    "and", "and_then", "expect", "filter", "map", "map_or", "map_or_else", "ok_or", "ok_or_else", "or",
    "or_else", "unwrap", "unwrap_or", "unwrap_or_default", "unwrap_or_else", "xor", "zip",
];

#[rustfmt::skip]
const BORROWING_AN_OPTION: &[&str] = &[
    "as_deref", "as_deref_mut", "as_mut", "as_ref", "clone", "get_or_insert", "get_or_insert_with",
    "insert", "is_none", "is_some", "iter", "iter_mut", "replace", "take", "take_if",
];

impl<'a> Walker<'a> {
    pub(super) fn place(&mut self, expr: &'a Expr, used: Use) {
        let place = Place::of(expr);
        let path = place.path();
        if let Some(variable) = self.variable_at(place.root) {
            let dereference =
                place.projections.first().filter(|(first, _)| *first == Projection::Deref);
            let node = Node::of(dereference.map_or(place.root, |(_, expr)| expr));
            if used == Use::Move && path.last() == Some(&Projection::Deref) && !place.has_index() {
                self.note_take(Node::of(bare(expr)), Take::Dereference, Some(variable));
            }
            self.mention(variable, node, path, used);
        } else if let Expr::Path(global) = place.root {
            if let Some((callee, _)) = self.callee_at(global).filter(|_| used != Use::Called) {
                self.unreachable_call(
                    global.path.segments[0].ident.span(),
                    callee,
                    Reason::NotCalled,
                );
            }
            let is_unit_value =
                syntax::is_constructor(&global.path) && !syntax::is_constant(&global.path);
            if is_unit_value && matches!(used, Use::Receiver(_)) {
                self.temporary(&place, &used);
            }
        } else {
            self.value(if path.is_empty() { expr } else { place.root }, Destination::Elsewhere);
            self.temporary(&place, &used);
        }
        for (_, projected) in place.projections {
            if let Expr::Index(index) = projected {
                self.value(&index.index, Destination::Elsewhere);
            }
        }
    }

    pub(super) fn variable_at(&self, expr: &Expr) -> Option<VariableId> {
        self.scope.resolve(syntax::as_ident(expr)?)
    }

    /// Notes that the root of `place`, which is a value, is alive to the end of the statement.
    fn temporary(&mut self, place: &Place, used: &Use) {
        let root = place.root;
        let is_borrowed = *used == Use::Borrow && place.projections.is_empty();
        if self.is_input(root)
            || syntax::may_be_place_macro(root)
            || matches!(root, Expr::Reference(_) | Expr::Closure(_))
        {
            return;
        }
        // Asking for its type would keep a constant from being promoted to a static, and an inner
        // borrow from being extended.
        if self.is_constant(root) && (is_borrowed || !has_own_constructor(root)) {
            if has_own_constructor(root) && !matches!(root, Expr::Path(_)) {
                self.hazards.push(Hazard::Unknown(Reason::HiddenTemporary));
            }
        } else if is_borrowed && extends_temporary(root) {
            self.hazards.push(Hazard::Unknown(Reason::HiddenTemporary));
        } else {
            let consumer = consumer(&place.path(), used);
            let value = Typed::Temporary(Node::of(root));
            self.hazards.push(Hazard::Check(Check::Harmless { value, consumer }));
        }
    }

    pub(super) fn note_unit_value(&mut self, reference: &Expr) {
        if borrows_unit_value(reference) {
            let value = Typed::Temporary(Node::of(reference));
            self.hazards.push(Hazard::Check(Check::NoGuardBehind { value, is_direct: true }));
        }
    }

    /// Whether `expr` is made of literals and constants alone.
    fn is_constant(&self, expr: &Expr) -> bool {
        match bare(expr) {
            Expr::Lit(_) => true,
            Expr::Path(_) => self.variable_at(expr).is_none(),
            Expr::Unary(unary) => self.is_constant(&unary.expr),
            Expr::Reference(reference) => self.is_constant(&reference.expr),
            Expr::Repeat(repeat) => self.is_constant(&repeat.expr),
            Expr::Binary(binary) => {
                self.is_constant(&binary.left) && self.is_constant(&binary.right)
            }
            other => constructor_fields(other)
                .is_some_and(|fields| fields.iter().all(|f| self.is_constant(f))),
        }
    }

    pub(super) fn mention(
        &mut self,
        variable: VariableId,
        node: Node,
        path: Vec<Projection>,
        mut used: Use,
    ) {
        let moves_out = used == Use::Move && !self.around.in_closure;
        let fields = syntax::fields_of(&path);
        if variable < self.around.first_uncaptured && path.is_empty() && used != Use::Opaque {
            self.captured.push((variable, moves_out));
        }
        match used {
            _ if variable >= self.around.first_uncaptured => {}
            Use::Matched => self.partly_captured.push((variable, usize::MAX)),
            Use::Move if !path.is_empty() => {
                self.partly_captured.push((variable, self.around.branch_depth));
            }
            _ => {}
        }
        let presence = match consumer(&path, &used) {
            _ if self.around.in_closure => Presence::Present,
            Some(consumer) => Presence::MovedBy(consumer),
            None if moves_out && path.is_empty() => Presence::Moved,
            None => Presence::Present,
        };
        let link_move = moves_link(&used).map(|is_sure| is_sure && !self.around.in_closure);
        self.scope.change(variable, |state| {
            state.presence = presence;
            if used == Use::Assign || !fields.is_empty() {
                // Whatever was known of it is out of date: rustc lets no moved part be used.
                state.moved_parts.retain(|(part, _)| !part.starts_with(&fields));
                state.moved_parts.extend(link_move.map(|is_sure| (fields, is_sure)));
            }
        });
        // Behind `unsafe`, `*p` may follow a raw pointer.
        if variable < self.around.first_uncaptured
            || self.around.in_unsafe && path.contains(&Projection::Deref)
        {
            used = Use::Opaque;
        }
        let (anchor, may_last, loop_depth) =
            (self.around.anchor, self.around.in_binding, self.around.loop_depth);
        self.usage.mentions.push(Mention {
            variable,
            node,
            path,
            used,
            anchor,
            may_last,
            may_be_stored: self.around.may_be_stored,
            loop_depth,
        });
    }

    pub(super) fn assignment(&mut self, left: &'a Expr, right: &'a Expr, destination: Destination) {
        // Like a pattern, `_` or `(a, _)` leaves in place what it does not name.
        let is_pattern =
            matches!(bare(left), Expr::Infer(_)) || constructor_fields(bare(left)).is_some();
        self.within(
            |around| around.in_binding = true,
            |this| {
                if is_pattern {
                    this.place(right, Use::Opaque);
                } else {
                    this.value(right, destination);
                }
            },
        );
        let is_made = !self.is_input(right);
        self.assign(left, is_made);
    }

    fn assign(&mut self, left: &'a Expr, is_made: bool) {
        if let Some(parts) = constructor_fields(bare(left)) {
            return parts.into_iter().for_each(|part| self.assign(part, is_made));
        }
        if let Some(variable) = self.variable_at(left) {
            let local = &mut self.scope.locals[variable];
            local.variable.is_made |=
                is_made && !matches!(local.kind, Kind::Reference | Kind::Scalar);
        }
        self.place(left, Use::Assign);
    }

    /// Whether `expr` is an input, or a part taken from one.
    pub(super) fn is_input(&self, expr: &Expr) -> bool {
        let root = Place::of(expr).root;
        match root {
            Expr::Try(tried) => self.is_input(&tried.expr),
            Expr::MethodCall(call) => {
                (call.method == "unpack" || call.method == "into_value")
                    && self.is_input(&call.receiver)
            }
            Expr::Call(call) => {
                let unwraps = syntax::as_path(&call.func).is_some_and(|path| {
                    is_unwrap_or_clone(path) || syntax::is_associated(path, &["Deep"], "into_inner")
                });
                unwraps && call.args.iter().all(|pointer| self.is_input(pointer))
            }
            _ => self.variable_at(root).is_some_and(|id| !self.scope.locals[id].variable.is_made),
        }
    }

    /// Notes a call that could fill a spare cell, or leave one.
    pub(super) fn note_pointer_call(&mut self, expr: &Expr) {
        match expr {
            Expr::MethodCall(call) if call.args.is_empty() => {
                let take = match call.method.to_string().as_str() {
                    "into_value" => Take::IntoValue,
                    "unpack" => Take::Unpack,
                    _ => return,
                };
                let place = Place::of(&call.receiver);
                if let Some(variable) = self.variable_at(place.root).filter(|_| place.is_simple()) {
                    self.note_take(Node::of(expr), take, Some(variable));
                }
            }
            // A union's variant that is put together again from its parts.
            Expr::Call(call)
                if syntax::as_path(&call.func).is_some_and(syntax::may_be_union_variant)
                    && call.args.iter().all(|part| self.variable_at(part).is_some()) =>
            {
                if let Some(anchor) =
                    self.around.anchor.filter(|_| !self.around.in_closure && self.usage.unpacks)
                {
                    self.usage.add_maker(Node::of(expr), anchor);
                }
            }
            Expr::Call(call) if call.args.len() == 1 => {
                let path = syntax::as_path(&call.func);
                if path.is_some_and(is_unwrap_or_clone) {
                    self.note_take(Node::of(expr), Take::UnwrapOrClone, None);
                }
                let is_deep =
                    path.is_some_and(|path| syntax::is_associated(path, &["Deep"], "new"));
                let new = if is_deep { bare(&call.args[0]) } else { expr };
                if let Some(anchor) = self.around.anchor.filter(|_| !self.around.in_closure) {
                    if context::as_new(new).is_some() {
                        self.usage.add_maker(Node::of(new), anchor);
                    }
                }
            }
            _ => {}
        }
    }

    fn note_take(&mut self, node: Node, take: Take, variable: Option<VariableId>) {
        let cannot_own =
            variable.is_some_and(|id| matches!(self.scope.locals[id].kind, Kind::Reference));
        if let Some(anchor) = self.around.anchor.filter(|_| !self.around.in_closure && !cannot_own)
        {
            self.usage.add_take(node, take, variable, anchor);
        }
    }

    /// What the value of `expr` visibly borrows, that may not outlive the round.
    pub(super) fn borrows(&self, expr: &Expr) -> Vec<Borrow> {
        match bare(expr) {
            Expr::Reference(reference) => self.borrows_of_place(&reference.expr),
            Expr::MethodCall(call) if LENDING.iter().any(|name| call.method == name) => {
                let borrows = match Place::of(&call.receiver).root {
                    Expr::Path(_) => self.borrows_of_place(&call.receiver),
                    _ => [self.borrows(&call.receiver), self.borrows_of_temporary(&call.receiver)]
                        .concat(),
                };
                borrows.into_iter().map(|borrow| Borrow { is_guess: true, ..borrow }).collect()
            }
            Expr::MethodCall(call) if FORWARDING.iter().any(|name| call.method == name) => {
                self.borrows(&call.receiver)
            }
            Expr::Try(tried) => self.borrows(&tried.expr),
            // The block's variables are out of scope by now, but a temporary is known by its node.
            Expr::Block(inner) if extends_temporary(expr) => {
                match syntax::last_statement(&inner.block) {
                    Some((_, syn::Stmt::Expr(tail, None))) => self
                        .borrows(tail)
                        .into_iter()
                        .filter(|borrow| borrow.root.variable().is_none())
                        .collect(),
                    _ => Vec::new(),
                }
            }
            other => match (self.variable_at(other), constructor_fields(other)) {
                (Some(variable), _) => self.scope.locals[variable].borrows.clone(),
                (_, Some(fields)) => {
                    fields.into_iter().flat_map(|field| self.borrows(field)).collect()
                }
                _ => Vec::new(),
            },
        }
    }

    /// As `borrows_of_place`, unless a lending method made the value, which is then a borrow itself.
    fn borrows_of_temporary(&self, expr: &Expr) -> Vec<Borrow> {
        match bare(expr) {
            Expr::MethodCall(call) if LENDING.iter().any(|name| call.method == name) => Vec::new(),
            _ => self.borrows_of_place(expr),
        }
    }

    /// What `&place` borrows, that may not outlive the round.
    pub(super) fn borrows_of_place(&self, expr: &Expr) -> Vec<Borrow> {
        let place = Place::of(expr);
        let path = place.projections.iter().map_while(|(_, expr)| match expr {
            Expr::Field(field) => Some(Some::<Member>(field.member.clone())),
            Expr::Unary(_) => Some(None),
            _ => None,
        });
        let root = match self.variable_at(place.root) {
            Some(variable) if self.scope.locals[variable].kind == Kind::Reference => None,
            Some(variable) => Some(Typed::Variable(variable)),
            None if self.is_constant(place.root) || syntax::may_be_place_macro(place.root) => None,
            None => Some(Typed::Temporary(Node::of(place.root))),
        };
        let mut borrows = self.borrows(place.root);
        borrows.extend(root.map(|root| Borrow { root, path: path.collect(), is_guess: false }));
        borrows
    }
}

/// Whether this use may move a field that is an `Option`, and if it may, whether that is sure.
fn moves_link(used: &Use) -> Option<bool> {
    match used {
        Use::Move => Some(true),
        Use::Receiver(method) if CONSUMING_AN_OPTION.contains(&method.as_str()) => Some(true),
        Use::Receiver(method) if BORROWING_AN_OPTION.contains(&method.as_str()) => None,
        Use::Receiver(_) | Use::Opaque => Some(false),
        // What a pattern moves is noted when it is bound.
        Use::Matched | Use::Borrow | Use::Called | Use::Assign => None,
    }
}

fn consumer(path: &[Projection], used: &Use) -> Option<Consumer> {
    match (path, used) {
        ([], Use::Receiver(method)) => Some(Consumer::Method(method.clone())),
        ([Projection::Deref], Use::Move) => Some(Consumer::Dereference),
        _ => None,
    }
}

fn is_unwrap_or_clone(path: &syn::Path) -> bool {
    syntax::is_associated(path, &["Rc", "Arc"], "unwrap_or_clone")
}

pub(super) fn constructor_fields(expr: &Expr) -> Option<Vec<&Expr>> {
    match context::recognise(expr)? {
        context::Context::Constructor { fields, base, .. } => {
            Some(fields.into_iter().map(|(_, field)| field).chain(base).collect())
        }
        _ => None,
    }
}

/// Whether a constant expression builds a value of a type that might have a `Drop` impl.
fn has_own_constructor(expr: &Expr) -> bool {
    let is_own = |path| {
        syntax::is_constructor(path) && !syntax::ends_in(path, &["Some", "None", "Ok", "Err"])
    };
    match bare(expr) {
        Expr::Struct(_) => true,
        Expr::Path(path) => is_own(&path.path) && !syntax::is_constant(&path.path),
        Expr::Call(call) if syntax::as_path(&call.func).is_some_and(is_own) => true,
        other => constructor_fields(other)
            .is_some_and(|fields| fields.into_iter().any(has_own_constructor)),
    }
}

/// Whether this is `&Unit` or `&CONSTANT`, which is a temporary if its type has a `Drop` impl.
pub(super) fn borrows_unit_value(expr: &Expr) -> bool {
    let is_own = |path| syntax::is_constructor(path) && !syntax::ends_in(path, &["None"]);
    matches!(bare(expr), Expr::Reference(reference)
        if syntax::as_path(&reference.expr).is_some_and(is_own))
}

/// Whether `let x = expr` keeps a temporary alive for as long as `x`.
pub(super) fn extends_temporary(expr: &Expr) -> bool {
    let tail = |block| matches!(syntax::last_statement(block), Some((_, syn::Stmt::Expr(tail, None))) if extends_temporary(tail));
    match bare(expr) {
        Expr::Reference(reference) => {
            !matches!(Place::of(&reference.expr).root, Expr::Path(_) | Expr::Lit(_))
                || borrows_unit_value(expr)
        }
        Expr::Cast(cast) => extends_temporary(&cast.expr),
        Expr::Block(inner) => tail(&inner.block),
        Expr::Unsafe(inner) => tail(&inner.block),
        Expr::If(branches) => {
            tail(&branches.then_branch)
                || branches.else_branch.as_ref().is_some_and(|(_, other)| extends_temporary(other))
        }
        Expr::Match(arms) => arms.arms.iter().any(|arm| extends_temporary(&arm.body)),
        other => constructor_fields(other)
            .is_some_and(|fields| fields.into_iter().any(extends_temporary)),
    }
}
