//! The walk over places: whose parts they are, what they lend, and the temporaries that they need.

use syn::{Expr, Lit};

use super::walk::{Destination, Walker};
use super::{Emptying, Event, Guess, How, Loan, Origin, Use, ValueId};
use crate::body::extending::{borrows_unit_value, extends_temporary};
use crate::body::std_macros;
use crate::body::syntax::{self, Node, Place, Projection, bare};
use crate::common::spelling::is_among;
use crate::tailrec::obstacle::Reason;

/// A place that has been walked.
pub(super) struct Reached {
    /// The variable or temporary that it is a part of.
    pub owner: Option<ValueId>,
    pub path: Vec<Projection>,
    /// What the owner visibly borrows.
    pub inherited: Vec<Loan>,
}

impl Reached {
    /// What a reference to the place borrows.
    pub fn borrowed(&self) -> Vec<Loan> {
        let own =
            self.owner.map(|value| Loan { value, path: Some(self.path.clone()), is_guess: false });
        self.inherited.iter().cloned().chain(own).collect()
    }
}

impl<'a> Walker<'a, '_> {
    pub fn place(&mut self, expr: &'a Expr, how: How<'a>) -> Reached {
        let place = Place::of(expr);
        let path = place.path();
        let (owner, inherited) = match (self.variable_at(place.root), place.root) {
            (Some(value), _) => (Some(value), vec![Loan { value, path: None, is_guess: false }]),
            (None, Expr::Path(global)) => {
                if !matches!(how, How::Move) || !path.is_empty() {
                    self.note_constant(place.root);
                }
                (self.global(place.root, global, how), Vec::new())
            }
            // Parentheses may have a marker.
            (None, _) => {
                self.evaluated(if path.is_empty() { expr } else { place.root }, how, &path)
            }
        };
        for (_, projected) in place.projections {
            if let Expr::Index(index) = projected {
                self.value(&index.index, Destination::Elsewhere);
            }
        }
        if let Some(value) = owner {
            self.note_use(value, path.clone(), how, Some(Node::of(bare(expr))));
        }
        Reached { owner, path, inherited }
    }

    pub fn note_use(
        &mut self,
        value: ValueId,
        path: Vec<Projection>,
        how: How<'a>,
        node: Option<Node>,
    ) {
        let how = match how {
            How::Move if self.around.guarded.contains(&value) => How::Inspect,
            How::Method(_) | How::Called if self.around.guarded.contains(&value) => How::Borrow,
            _ => how,
        };
        let (is_sealed, loop_depth) = (self.around.seal.is_some(), self.around.loop_depth);
        // Behind `unsafe`, `*p` may follow a raw pointer.
        let may_be_raw = self.around.in_unsafe && path.contains(&Projection::Deref);
        let (node, is_captured) = (
            node.filter(|_| self.can_edit_use_of(value) && !may_be_raw),
            value < self.around.first_own,
        );
        self.event(Event::Use(Use { value, path, how, node, is_captured, is_sealed, loop_depth }));
    }

    fn global(&mut self, expr: &Expr, global: &syn::ExprPath, how: How) -> Option<ValueId> {
        if let Some((callee, _)) = self.callees.at_path(global, &self.around.items) {
            if !matches!(how, How::Called) {
                self.unreachable_call(
                    global.path.segments[0].ident.span(),
                    callee,
                    Reason::NotCalled,
                );
            }
        }
        let is_unit = syntax::is_constructor(&global.path) && !syntax::is_constant(&global.path);
        if !is_unit || !matches!(how, How::Method(_) | How::Inspect) {
            return None;
        }
        // One capital may as well name a static, which noting a temporary would move.
        if syntax::segment(&global.path, 0).is_some_and(|last| syntax::name(last).len() == 1) {
            self.temporary(Origin::Constant(quote::quote!(#global)), Guess::Unknown, Vec::new());
            return None;
        }
        Some(self.temporary(Origin::Temporary(Node::of(expr)), Guess::Unknown, Vec::new()))
    }

    /// Notes a temporary for each constant that `expr` is made of, if its type needs no inference.
    fn note_constant(&mut self, expr: &Expr) {
        syntax::constructor_fields(bare(expr))
            .into_iter()
            .flatten()
            .for_each(|field| self.note_constant(field));
        let Some(path) = syntax::as_path(expr).filter(|path| syntax::is_constant(path)) else {
            return;
        };
        let is_generic = syntax::segment(path, 1)
            .is_some_and(|owner| owner != "Self" && syntax::is_capitalised(owner));
        // Behind `unsafe` it may be a `static mut`, which cannot be borrowed.
        if !is_generic && !self.around.in_unsafe && self.variable_at(expr).is_none() {
            self.temporary(Origin::Constant(quote::quote!(#path)), Guess::Unknown, Vec::new());
        }
    }

    /// Walks the root of a place that is not a name, and gives the temporary that holds its value.
    fn evaluated(
        &mut self,
        expr: &'a Expr,
        how: How,
        path: &[Projection],
    ) -> (Option<ValueId>, Vec<Loan>) {
        let (root, start, first) = (bare(expr), self.now(), self.flow.values.len());
        let loans = self.value(expr, Destination::Elsewhere);
        let (kind, is_borrowed) =
            (self.kind_of(root), matches!(how, How::Borrow) && path.is_empty());
        if self.is_constant(root) {
            self.note_constant(root);
        }
        let takes_captures = || {
            let mut taken = self
                .flow
                .uses(start..self.now())
                .filter(|used| matches!(used.how, How::Move | How::Unknown));
            taken.any(|used| {
                used.value < first && !self.flow.values[used.value].kind.has_nothing_to_drop()
            })
        };
        let origin = match root {
            _ if kind == Guess::Reference && !is_borrowed => None,
            // It may be a place, and the walk has noted that it may hide anything.
            Expr::Macro(call) if std_macros::kind_of(&call.mac).is_none() => None,
            // Asking for its type would keep its signature from being inferred.
            Expr::Closure(_) if takes_captures() => Some(Origin::Unseen(Reason::HiddenTemporary)),
            Expr::Closure(_) => Some(Origin::Closure),
            // Asking would also keep a constant from being promoted, and a borrow from being extended.
            _ if self.is_constant(root) && (is_borrowed || !has_own_constructor(root)) => {
                has_own_constructor(root).then_some(Origin::Unseen(Reason::HiddenTemporary))
            }
            Expr::Reference(_) => None,
            // It would also keep the fields of a borrowed node from being coerced.
            _ if is_borrowed
                && (extends_temporary(root) || syntax::constructor_fields(root).is_some()) =>
            {
                Some(Origin::Unseen(Reason::HiddenTemporary))
            }
            _ => Some(match self.around.repeatable_in {
                Some(call) => Origin::InMacro(call, quote::quote!(#root)),
                None => Origin::Temporary(Node::of(root)),
            }),
        };
        let (is_input, source) = (self.is_input(root), start..self.now());
        let owner = origin.map(|origin| self.temporary(origin, kind, loans.clone()));
        if let Some(value) = owner.map(|id| &mut self.flow.values[id]) {
            (value.is_input, value.sources) = (is_input, vec![source]);
        }
        (owner, loans)
    }

    /// Walks a place that is moved or copied from.
    pub fn moved(&mut self, expr: &'a Expr) -> Vec<Loan> {
        let Reached { path, inherited, .. } = self.place(expr, How::Move);
        if path.last() == Some(&Projection::Deref) {
            self.note_emptying(Node::of(expr), Emptying::Dereference, expr);
            self.note_temporary_box(expr);
        }
        if path.is_empty() { inherited } else { Vec::new() }
    }

    /// Walks `reference`, which is `&place`.
    pub fn borrowed(&mut self, reference: &Expr, place: &'a Expr) -> Vec<Loan> {
        let loans = self.place(place, How::Borrow).borrowed();
        if borrows_unit_value(reference) && self.variable_at(place).is_none() {
            let reference = self.temporary(
                Origin::Temporary(Node::of(reference)),
                Guess::Reference,
                Vec::new(),
            );
            self.temporary(Origin::Behind { reference, is_unit: true }, Guess::Unknown, Vec::new());
        }
        loans
    }

    pub fn kind_of(&self, expr: &Expr) -> Guess {
        match bare(expr) {
            Expr::Reference(_) => Guess::Reference,
            Expr::Lit(literal) => match literal.lit {
                Lit::Str(_) | Lit::ByteStr(_) | Lit::CStr(_) => Guess::Reference,
                _ => Guess::Scalar,
            },
            Expr::Macro(call) if syntax::ends_in(&call.mac.path, &["vec", "format"]) => {
                Guess::Owned
            }
            // It has no type to ask about.
            Expr::Macro(call)
                if std_macros::kind_of(&call.mac) == Some(std_macros::MacroKind::Diverges) =>
            {
                Guess::Copied
            }
            Expr::Repeat(_) | Expr::Closure(_) => Guess::Owned,
            other if syntax::constructor_fields(other).is_some() => Guess::Owned,
            other => self.variable_at(other).map_or(Guess::Unknown, |id| self.flow.values[id].kind),
        }
    }

    /// Whether `expr` is a parameter, or a part taken from one.
    pub fn is_input(&self, expr: &Expr) -> bool {
        match Place::of(expr).root {
            Expr::Try(tried) => self.is_input(&tried.expr),
            Expr::Tuple(tuple) => tuple.elems.iter().all(|element| self.is_input(element)),
            Expr::MethodCall(call) => {
                let unwraps = is_among(&call.method, &["unpack", "into_value", "take"]);
                unwraps && call.args.is_empty() && self.is_input(&call.receiver)
            }
            Expr::Call(call) => {
                let unwraps = syntax::as_path(&call.func).is_some_and(|path| {
                    is_unwrap_or_clone(path) || syntax::is_associated(path, &["Deep"], "into_inner")
                });
                unwraps && call.args.iter().all(|pointer| self.is_input(pointer))
            }
            root => self.variable_at(root).is_some_and(|id| self.flow.values[id].is_input),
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
            other => syntax::constructor_fields(other)
                .is_some_and(|fields| fields.iter().all(|field| self.is_constant(field))),
        }
    }
}

pub(super) fn is_unwrap_or_clone(path: &syn::Path) -> bool {
    syntax::is_associated(path, &["Rc", "Arc"], "unwrap_or_clone")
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
        other => syntax::constructor_fields(other)
            .is_some_and(|fields| fields.into_iter().any(has_own_constructor)),
    }
}
