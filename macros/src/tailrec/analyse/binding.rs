//! Patterns: the variables that they declare, and what they leave behind.

use proc_macro2::Ident;
use syn::{Expr, FnArg, Lit, Pat, PatIdent, ReceiverKind, Signature, Type};

use super::context::{self, Destination, FrameId};
use super::place::{Use, constructor_fields, extends_temporary};
use super::scope::{Kind, Local};
use super::{Hazard, Walker};
use crate::common::spelling;
use crate::derives::is_scalar;
use crate::tailrec::plan::{Borrow, Check, Declared, Typed, Variable, VariableId, Variant};
use crate::tailrec::resolve::Receiver;
use crate::tailrec::syntax::{self, Node, Place, Projection, bare};

/// A value that a pattern is about to take apart.
#[derive(Default)]
pub struct Source {
    is_made: bool,
    pub kind: Kind,
    borrows: Vec<Borrow>,
    /// What a `ref` binding would borrow.
    place_borrows: Vec<Borrow>,
    /// The value itself, if what the pattern leaves of it is a hazard.
    owner: Option<Typed>,
    /// The fields of a variable that it is.
    part: Option<(VariableId, Vec<Projection>)>,
    /// Its elements, if it is written as a tuple.
    elements: Vec<Source>,
}

impl Source {
    fn owners(&self) -> Vec<Typed> {
        self.owner.into_iter().chain(self.elements.iter().flat_map(Self::owners)).collect()
    }

    /// The checks for when all of it is still there.
    pub fn whole(&self) -> Vec<Check> {
        let temporaries = self.owners().into_iter().filter(|owner| owner.variable().is_none());
        temporaries.map(|value| Check::Harmless { value, consumer: None }).collect()
    }

    /// The checks for when `pattern` has failed to match it.
    pub fn unmatched(&self, pattern: &Pat) -> Vec<Check> {
        let variant = match pattern {
            Pat::TupleStruct(variant) if variant.elems.iter().all(is_irrefutable) => {
                let names = [("Some", Variant::Some), ("Ok", Variant::Ok), ("Err", Variant::Err)];
                names.into_iter().find(|(name, _)| syntax::ends_in(&variant.path, &[name]))
            }
            _ => None,
        };
        match (self.owner, variant) {
            (Some(value), Some((_, variant))) => vec![Check::NoOtherVariant { value, variant }],
            _ => self.whole(),
        }
    }

    /// Whether `let pattern = init` keeps its temporaries to the end of the block.
    pub fn outlives_statement(pattern: &Pat, init: &Expr) -> bool {
        extends_temporary(init)
            || bindings(pattern).iter().any(|(binding, _)| binding.by_ref.is_some())
    }
}

impl<'a> Walker<'a> {
    pub(super) fn parameters(&mut self, signature: &Signature) {
        for (position, input) in signature.inputs.iter().enumerate() {
            let (declared, first) = (Declared::Parameter(position), self.scope.locals.len());
            match input {
                FnArg::Typed(typed) => {
                    let source = Source { kind: kind_of_type(&typed.ty), ..Source::default() };
                    self.bind(&typed.pat, &source, declared);
                }
                FnArg::Receiver(receiver) => {
                    let kind = match &receiver.kind {
                        ReceiverKind::Reference(..) => Kind::Reference,
                        ReceiverKind::Typed(_, ty) => kind_of_type(ty),
                        _ => Kind::Unknown,
                    };
                    let ident = Ident::new("self", receiver.self_token.span);
                    let is_mutable = receiver.mutability.is_some();
                    self.declare(
                        Variable::new(ident, is_mutable, false, declared),
                        kind,
                        Vec::new(),
                    );
                }
            }
            let is_shared = match input {
                FnArg::Typed(typed) => {
                    matches!(spelling::bare(&typed.ty), Type::Reference(ty) if ty.mutability.is_none())
                }
                FnArg::Receiver(_) => Receiver::of(signature) == Some(Receiver::Shared),
            };
            self.scope.locals[first..].iter_mut().for_each(|local| local.is_shared = is_shared);
        }
    }

    pub(super) fn declare(&mut self, variable: Variable, kind: Kind, borrows: Vec<Borrow>) {
        self.scope.declare(Local {
            variable,
            kind,
            borrows,
            loop_depth: self.around.loop_depth,
            is_shared: false,
        });
    }

    /// Walks the expression that a pattern is matched against.
    pub(super) fn scrutinee(&mut self, expr: &'a Expr) -> Source {
        let place = Place::of(expr);
        let is_place = !place.projections.is_empty() || matches!(place.root, Expr::Path(_));
        self.within(
            |around| around.in_binding = true,
            |this| {
                if is_place {
                    this.place(expr, Use::Matched);
                } else {
                    this.value(expr, Destination::Elsewhere);
                }
            },
        );
        let mut source = self.describe(expr);
        if is_place {
            source.place_borrows = self.borrows_of_place(expr);
            if let Some(variable) = self.variable_at(place.root) {
                source.part = Some((variable, syntax::fields_of(&place.path())));
                source.owner = (source.is_made && place.projections.is_empty())
                    .then_some(Typed::Variable(variable));
            }
        } else if let Expr::Tuple(tuple) = place.root {
            source.elements =
                tuple.elems.iter().map(|element| self.describe_temporary(element)).collect();
        } else {
            source = self.describe_temporary(expr);
        }
        source
    }

    /// Walks what a `for` loop iterates over, and describes its items.
    pub(super) fn iterated(&mut self, expr: &'a Expr) -> Source {
        self.within(
            |around| around.in_binding = true,
            |this| this.value(expr, Destination::Elsewhere),
        );
        let value = Typed::Iterator(Node::of(expr));
        self.hazards.push(Hazard::Check(Check::Harmless { value, consumer: None }));
        Source { is_made: true, borrows: self.borrows(expr), ..Source::default() }
    }

    /// Describes the parameter of the closure in `option.map(..)`.
    pub(super) fn item_of(&self, option: &Expr, frame: FrameId) -> Source {
        let is_made = !self.is_input(option);
        Source {
            is_made,
            borrows: self.borrows(option),
            owner: is_made.then_some(Typed::Item(frame)),
            ..Source::default()
        }
    }

    pub(super) fn describe(&self, expr: &Expr) -> Source {
        let kind = match bare(expr) {
            Expr::Reference(_) => Kind::Reference,
            Expr::Lit(literal) => match literal.lit {
                Lit::Str(_) | Lit::ByteStr(_) | Lit::CStr(_) => Kind::Reference,
                _ => Kind::Scalar,
            },
            Expr::Macro(call) if syntax::ends_in(&call.mac.path, &["vec", "format"]) => Kind::Owned,
            Expr::Repeat(_) | Expr::Closure(_) => Kind::Owned,
            other if constructor_fields(other).is_some() => Kind::Owned,
            other => self.variable_at(other).map_or(Kind::Unknown, |id| self.scope.locals[id].kind),
        };
        let is_made = !matches!(kind, Kind::Reference | Kind::Scalar) && !self.is_input(expr);
        Source { is_made, kind, borrows: self.borrows(expr), ..Source::default() }
    }

    fn describe_temporary(&self, expr: &Expr) -> Source {
        let source = self.describe(expr);
        let value = Typed::Temporary(Node::of(expr));
        if syntax::may_be_place_macro(expr) {
            return source;
        }
        let is_constant = matches!(source.kind, Kind::Reference | Kind::Scalar);
        let own =
            (!is_constant).then_some(Borrow { root: value, path: Vec::new(), is_guess: false });
        let place_borrows = source.borrows.iter().cloned().chain(own).collect();
        Source { owner: source.is_made.then_some(value), place_borrows, ..source }
    }

    pub(super) fn bind_made(&mut self, pattern: &Pat, declared: Declared) {
        self.bind(pattern, &Source { is_made: true, ..Source::default() }, declared);
    }

    /// Declares the variables of `pattern`, and notes what it leaves of `source`.
    pub(super) fn bind(&mut self, pattern: &Pat, source: &Source, declared: Declared) {
        let first = self.scope.locals.len();
        self.bind_part(pattern, source, declared, first);
        let mut pending = vec![pattern];
        while let Some(pattern) = pending.pop() {
            if let Pat::Macro(call) = bare_pattern(pattern) {
                self.pattern_macro(&call.mac, source.is_made);
            }
            pending.extend(children(pattern));
        }
    }

    /// As `bind`, for a pattern that is one name, which then is a variable whatever its case.
    pub(super) fn bind_name(&mut self, pattern: &Pat, source: Source, declared: Declared) {
        if let Pat::Ident(binding) = bare_pattern(pattern) {
            let (ident, is_mutable) = (binding.ident.clone(), binding.mutability.is_some());
            let variable = Variable::new(ident, is_mutable, source.is_made, declared);
            self.declare(variable, source.kind, source.borrows);
        }
    }

    fn bind_part(&mut self, pattern: &Pat, source: &Source, declared: Declared, first: VariableId) {
        let pattern = bare_pattern(pattern);
        match pattern {
            Pat::Or(or) => {
                return or
                    .cases
                    .iter()
                    .for_each(|case| self.bind_part(case, source, declared, first));
            }
            Pat::Tuple(tuple)
                if tuple.elems.len() == source.elements.len()
                    && !tuple.elems.iter().any(is_rest) =>
            {
                let parts = tuple.elems.iter().zip(&source.elements);
                return parts
                    .for_each(|(part, element)| self.bind_part(part, element, declared, first));
            }
            _ => {}
        }
        let is_whole =
            context::as_binding(pattern).is_some_and(|name| !is_unit_variant(name, declared));
        if let Some(value) = source.owner {
            self.hazards.push(Hazard::Check(Check::NoLeftover {
                value,
                pattern: Box::new(pattern.clone()),
            }));
        } else if !is_whole {
            self.hazards.extend(source.whole().into_iter().map(Hazard::Check));
        }
        let mut bindings = bindings(pattern);
        bindings.retain(|(binding, _)| !is_unit_variant(&binding.ident, declared));
        if let Some((variable, part)) = source.part.as_ref().filter(|(_, part)| !part.is_empty()) {
            if bindings.iter().any(|(binding, _)| binding.by_ref.is_none()) {
                let moved = (part.clone(), leaves_nothing(pattern));
                self.scope.change(*variable, |state| state.moved_parts.push(moved));
            }
        }
        for (binding, is_copied) in bindings {
            let (kind, borrows) = match source.kind {
                _ if binding.by_ref.is_some() && is_copied => {
                    (Kind::Reference, source.borrows.clone())
                }
                _ if binding.by_ref.is_some() => (Kind::Reference, source.place_borrows.clone()),
                _ if is_copied => (Kind::Unknown, Vec::new()),
                kind if is_whole || kind == Kind::Reference => (kind, source.borrows.clone()),
                _ => (Kind::Unknown, source.borrows.clone()),
            };
            let is_made = source.is_made && !is_copied && kind != Kind::Reference;
            // The alternatives of an or-pattern declare the same variables.
            if let Some(earlier) = self.scope.resolve(&binding.ident).filter(|&id| id >= first) {
                if self.scope.is_same_name(earlier, &binding.ident) {
                    self.scope.locals[earlier].variable.is_made |= is_made;
                    continue;
                }
            }
            let is_mutable = binding.mutability.is_some() && binding.by_ref.is_none();
            self.declare(
                Variable::new(binding.ident.clone(), is_mutable, is_made, declared),
                kind,
                borrows,
            );
        }
    }
}

/// Whether a name in a pattern is taken for a variant or constant. The leftover check verifies it.
fn is_unit_variant(name: &Ident, declared: Declared) -> bool {
    syntax::is_capitalised(name) && !matches!(declared, Declared::Parameter(_))
}

pub fn kind_of_type(ty: &Type) -> Kind {
    match spelling::bare(ty) {
        Type::Reference(_) => Kind::Reference,
        Type::Array(_) => Kind::Owned,
        ty if is_scalar(ty) => Kind::Scalar,
        Type::Path(ty) if syntax::ends_in(&ty.path, &["String", "Vec"]) => Kind::Owned,
        _ => Kind::Unknown,
    }
}

pub fn bare_pattern(pattern: &Pat) -> &Pat {
    match pattern {
        Pat::Paren(inner) => bare_pattern(&inner.pat),
        Pat::Guard(inner) => bare_pattern(&inner.pat),
        Pat::Type(inner) => bare_pattern(&inner.pat),
        _ => pattern,
    }
}

fn children(pattern: &Pat) -> Vec<&Pat> {
    match bare_pattern(pattern) {
        Pat::Ident(binding) => binding.subpat.iter().map(|(_, inner)| &**inner).collect(),
        Pat::Or(or) => or.cases.iter().collect(),
        Pat::Reference(reference) => vec![&reference.pat],
        Pat::Slice(slice) => slice.elems.iter().collect(),
        Pat::Struct(fields) => fields.fields.iter().map(|field| &*field.pat).collect(),
        Pat::Tuple(tuple) => tuple.elems.iter().collect(),
        Pat::TupleStruct(tuple) => tuple.elems.iter().collect(),
        _ => Vec::new(),
    }
}

/// The names in a pattern, each with whether it is under `&`, and so copied or borrowed from there.
fn bindings(pattern: &Pat) -> Vec<(&PatIdent, bool)> {
    let mut found = Vec::new();
    let mut pending = vec![(pattern, false)];
    while let Some((pattern, is_copied)) = pending.pop() {
        let pattern = bare_pattern(pattern);
        if let Pat::Ident(binding) = pattern {
            found.push((binding, is_copied));
        }
        let is_copied = is_copied || matches!(pattern, Pat::Reference(_));
        pending.extend(children(pattern).into_iter().rev().map(|child| (child, is_copied)));
    }
    found
}

fn is_rest(pattern: &Pat) -> bool {
    matches!(pattern, Pat::Rest(_))
}

fn is_irrefutable(pattern: &Pat) -> bool {
    match bare_pattern(pattern) {
        Pat::Wild(_) | Pat::Rest(_) => true,
        Pat::Ident(binding) => binding.subpat.is_none() && !syntax::is_capitalised(&binding.ident),
        Pat::Tuple(_) | Pat::Reference(_) => children(pattern).into_iter().all(is_irrefutable),
        _ => false,
    }
}

fn leaves_nothing(pattern: &Pat) -> bool {
    match bare_pattern(pattern) {
        Pat::Ident(binding) => binding.by_ref.is_none(),
        Pat::Tuple(_) | Pat::TupleStruct(_) => children(pattern).into_iter().all(leaves_nothing),
        _ => false,
    }
}
