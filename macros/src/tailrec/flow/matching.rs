//! The walk over patterns, and over the values that they take apart.

use std::ops::Range;

use proc_macro2::Ident;
use syn::{Expr, FnArg, Pat, ReceiverKind, Signature};

use super::walk::Walker;
use super::{Declared, Guess, How, Loan, Matching, Moment, Rewriting, ValueId, kind_of_type};
use crate::body::code::numbered;
use crate::body::pattern;
use crate::body::syntax::{self, Node, Place, Projection, bare, bare_pattern};
use crate::common::spelling::{self, mentions};
use crate::tailrec::group::signature::Receiver;

/// A value that a pattern is about to take apart.
#[derive(Clone, Default)]
pub(super) struct Source {
    /// The variable or temporary that it is a part of, which keeps what the pattern leaves.
    pub owner: Option<(ValueId, Vec<Projection>)>,
    /// Its expression, unless it is a parameter.
    node: Option<Node>,
    kind: Guess,
    /// Whether it lies behind a reference, so that nothing can be moved out of it.
    is_behind_reference: bool,
    is_input: bool,
    loans: Vec<Loan>,
    /// What a `ref` binding would borrow.
    place_loans: Vec<Loan>,
    extent: Range<Moment>,
    /// Its elements, if it is written as a tuple.
    elements: Vec<Source>,
}

impl Source {
    /// A value that is moved whole.
    pub fn of(kind: Guess, is_input: bool, loans: Vec<Loan>, extent: Range<Moment>) -> Self {
        Self { kind, is_input, loans, extent, ..Self::default() }
    }
}

impl<'a> Walker<'a, '_> {
    pub fn parameters(&mut self, signature: &'a Signature) {
        let written = quote::quote!(#signature);
        let only_borrows = !mentions(written.clone(), "FnOnce")
            && (mentions(written.clone(), "Fn") || mentions(written, "FnMut"));
        for (position, input) in signature.inputs.iter().enumerate() {
            let first = self.flow.values.len();
            let described = |kind| {
                let kind =
                    if kind == Guess::Unknown && only_borrows { Guess::Function } else { kind };
                Source { kind, is_input: true, ..Source::default() }
            };
            match input {
                FnArg::Typed(typed) => {
                    let source = described(kind_of_type(&typed.ty));
                    self.bind_parameter(&typed.pat, numbered("whole", position), &source);
                }
                FnArg::Receiver(receiver) => {
                    let kind = match &receiver.kind {
                        ReceiverKind::Reference(..) => Guess::Reference,
                        ReceiverKind::Typed(_, ty) => kind_of_type(ty),
                        _ => Guess::Unknown,
                    };
                    let (name, declared) = (
                        Ident::new("self", receiver.self_token.span),
                        Declared::At(Node::of(receiver)),
                    );
                    let id =
                        self.declare(name, receiver.mutability.is_some(), Some(declared), kind);
                    self.flow.values[id].is_input = true;
                }
            }
            let is_shared = match input {
                FnArg::Typed(typed) => {
                    matches!(
                        spelling::bare(&typed.ty),
                        syn::Type::Reference(ty) if ty.mutability.is_none()
                    )
                }
                FnArg::Receiver(_) => Receiver::of(signature) == Some(Receiver::Shared),
            };
            self.flow.values[first..].iter_mut().for_each(|value| value.is_shared = is_shared);
        }
    }

    /// Declares a parameter of the function or of a closure. `whole` names it, if `pattern` does not.
    pub fn bind_parameter(&mut self, pattern: &'a Pat, whole: Ident, source: &Source) {
        let node = Node::of(pattern);
        if syntax::as_binding(pattern).is_some() {
            return self.bind_name(pattern, source, Declared::At(node));
        }
        let owner = self.declare(whole, false, Some(Declared::Whole(node)), source.kind);
        self.describe(owner, source, source.loans.clone());
        let place_loans = vec![Loan { value: owner, path: Some(Vec::new()), is_guess: false }];
        let source = Source { owner: Some((owner, Vec::new())), place_loans, ..source.clone() };
        let bindings = self.bind(pattern, &source, Some(Declared::At(node)));
        let rewriting = Rewriting { declared: Declared::At(node), naming: None };
        self.matched(pattern, &source, bindings, Some(rewriting));
    }

    /// Walks the expression that a pattern is matched against.
    pub fn scrutinee(&mut self, expr: &'a Expr, has_ref: bool) -> Source {
        let (start, place) = (self.now(), Place::of(expr));
        let (mut kind, is_input) = (self.kind_of(expr), self.is_input(expr));
        if let (Expr::Tuple(tuple), true) = (place.root, place.projections.is_empty()) {
            if !tuple.elems.is_empty()
                && tuple.elems.iter().all(|own| self.kind_of(own) == Guess::Reference)
            {
                kind = Guess::Reference;
            }
        }
        let mut reached = self.place(expr, How::Inspect);
        if !has_ref {
            self.note_temporary_box(expr);
        }
        if kind == Guess::Reference && matches!(place.root, Expr::Tuple(_)) {
            reached.owner.iter().for_each(|&id| self.flow.values[id].kind = Guess::Copied);
            reached.owner = None;
        }
        let is_behind_reference =
            !reached.path.is_empty() && self.kind_of(place.root) == Guess::Reference;
        let elements = match bare(expr) {
            Expr::Tuple(tuple) => tuple
                .elems
                .iter()
                .map(|element| Source {
                    kind: self.kind_of(element),
                    is_input: self.is_input(element),
                    loans: self.operand_loans.remove(&Node::of(element)).unwrap_or_default(),
                    place_loans: reached.borrowed(),
                    extent: self.flow.extents[&Node::of(element)].clone(),
                    ..Source::default()
                })
                .collect(),
            _ => Vec::new(),
        };
        Source {
            node: Some(Node::of(bare(expr))),
            kind,
            is_behind_reference,
            is_input,
            loans: if reached.path.is_empty() { reached.inherited.clone() } else { Vec::new() },
            place_loans: reached.borrowed(),
            extent: start..self.now(),
            elements,
            owner: reached.owner.map(|owner| (owner, reached.path)),
        }
    }

    /// Takes `source` to borrow nothing from the keys that it compares. If it does, the build fails.
    pub fn note_ordering(&mut self, source: &mut Source) {
        source.extent.start = source.extent.end;
        if let Some((id, _)) = source
            .owner
            .as_ref()
            .filter(|(id, path)| path.is_empty() && self.flow.variable(*id).is_none())
        {
            self.flow.values[*id].sources.clear();
        }
    }

    /// Walks the option in `call`, which is `option.map(..)`, and describes the closure's parameter.
    pub fn item_of(&mut self, call: &'a Expr, option: &'a Expr) -> Source {
        let (start, is_input) = (self.now(), self.is_input(option));
        let reached = self.place(option, How::Method(call));
        let loans = if reached.path.is_empty() { reached.inherited } else { Vec::new() };
        Source { is_input, loans, extent: start..self.now(), ..Source::default() }
    }

    pub fn describe(&mut self, id: ValueId, source: &Source, loans: Vec<Loan>) {
        let value = &mut self.flow.values[id];
        value.is_input = source.is_input;
        value.loans.extend(loans);
        value.sources.extend((!source.is_input).then(|| source.extent.clone()));
    }

    /// Declares a pattern that is one name, which then is a variable whatever its case.
    pub fn bind_name(&mut self, pattern: &Pat, source: &Source, declared: Declared) {
        let kind = match pattern {
            Pat::Type(typed) if kind_of_type(&typed.ty) != Guess::Unknown => {
                kind_of_type(&typed.ty)
            }
            _ => source.kind,
        };
        if let Pat::Ident(binding) = bare_pattern(pattern) {
            let id = self.declare(
                binding.ident.clone(),
                binding.mutability.is_some(),
                Some(declared),
                kind,
            );
            self.describe(id, source, source.loans.clone());
        }
    }

    /// Declares the variables of a pattern whose value the walk knows nothing of.
    pub fn bind_unknown(&mut self, pattern: &'a Pat) -> Range<ValueId> {
        self.bind(pattern, &Source::default(), None)
    }

    /// Declares the variables of `pattern`.
    pub fn bind(
        &mut self,
        pattern: &'a Pat,
        source: &Source,
        declared: Option<Declared>,
    ) -> Range<ValueId> {
        let first = self.flow.values.len();
        self.bind_part(pattern, source, declared, first);
        let (bindings, whole, mut pending) =
            (first..self.flow.values.len(), pattern, vec![pattern]);
        if pattern::has_unsure_order(whole) {
            self.flow.values[first..].iter_mut().for_each(|value| value.is_out_of_order = true);
        }
        while let Some(pattern) = pending.pop() {
            if let Pat::Macro(call) = bare_pattern(pattern) {
                self.pattern_macro(&call.mac);
            } else if let Pat::Slice(slice) = bare_pattern(pattern) {
                // rustc declares the names after a `..` from the last.
                let after_rest = slice.elems.iter().skip_while(|own| !pattern::is_rest(own));
                let is_reversed = after_rest.filter(|own| pattern::may_move(own)).count() > 1;
                let owner = source
                    .owner
                    .as_ref()
                    .filter(|_| pattern::may_move(pattern))
                    .map(|(owner, _)| *owner);
                self.flow.takes_array_apart |=
                    owner.is_some_and(|id| match self.flow.values[id].kind {
                        Guess::Unknown | Guess::Function => {
                            !std::ptr::eq(pattern, whole) && self.flow.variable(id).is_some()
                        }
                        kind => kind == Guess::Owned,
                    });
                for id in bindings.clone().filter(|_| is_reversed).chain(owner) {
                    self.flow.values[id].is_out_of_order = true;
                }
            }
            pending.extend(pattern::children(pattern));
        }
        bindings
    }

    fn bind_part(
        &mut self,
        pattern: &Pat,
        source: &Source,
        declared: Option<Declared>,
        first: ValueId,
    ) {
        let parts = pattern::children(pattern);
        match bare_pattern(pattern) {
            Pat::Or(_) => {
                return parts
                    .into_iter()
                    .for_each(|case| self.bind_part(case, source, declared, first));
            }
            Pat::Tuple(_)
                if parts.len() == source.elements.len()
                    && matches!(pattern::role(pattern), pattern::Role::Opens) =>
            {
                let parts = parts.into_iter().zip(&source.elements);
                return parts
                    .for_each(|(part, element)| self.bind_part(part, element, declared, first));
            }
            _ => {}
        }
        let is_whole = syntax::as_binding(bare_pattern(pattern)).is_some();
        for binding in pattern::bindings(pattern) {
            let (written, is_copied) = (binding.written, binding.is_behind_reference);
            let (kind, loans) = match source.kind {
                _ if written.by_ref.is_some() && is_copied => {
                    (Guess::Reference, source.loans.clone())
                }
                _ if written.by_ref.is_some() => (Guess::Reference, source.place_loans.clone()),
                _ if is_copied || source.is_behind_reference => (Guess::Copied, Vec::new()),
                kind if is_whole => (kind, source.loans.clone()),
                Guess::Reference if written.mutability.is_none() => {
                    (Guess::Reference, source.loans.clone())
                }
                Guess::Reference | Guess::Copied => (Guess::Copied, source.loans.clone()),
                _ => (Guess::Unknown, source.loans.clone()),
            };
            // The alternatives of an or-pattern declare the same variables.
            let earlier = self
                .resolve(&written.ident)
                .filter(|&id| id >= first && self.is_same_name(id, &written.ident));
            let is_mutable = written.mutability.is_some() && written.by_ref.is_none();
            let id = earlier
                .unwrap_or_else(|| self.declare(written.ident.clone(), is_mutable, declared, kind));
            self.describe(id, source, loans);
        }
    }

    /// Notes that `pattern` has taken `source` apart.
    pub fn matched(
        &mut self,
        pattern: &'a Pat,
        source: &Source,
        bindings: Range<ValueId>,
        rewriting: Option<Rewriting>,
    ) {
        let rewriting = rewriting.filter(|_| {
            !self.around.is_fixed && !self.around.in_unsafe && !matches!(pattern, Pat::Type(_))
        });
        let items = self.around.items.clone();
        self.note_matching(
            source,
            Matching {
                pattern,
                has_matched: true,
                bindings,
                items,
                scrutinee: source.node,
                rewriting,
            },
        );
    }

    /// Notes that `pattern` has failed to match `source`, if that says anything about it.
    pub fn unmatched(&mut self, pattern: &'a Pat, source: &Source) {
        let Pat::TupleStruct(variant) = pattern else { return };
        let is_telling = syntax::ends_in(&variant.path, &["Some", "Ok", "Err"])
            && variant.elems.iter().all(pattern::is_irrefutable);
        if is_telling {
            let items = self.around.items.clone();
            self.note_matching(
                source,
                Matching {
                    pattern,
                    has_matched: false,
                    bindings: 0..0,
                    items,
                    scrutinee: source.node,
                    rewriting: None,
                },
            );
        }
    }

    fn note_matching(&mut self, source: &Source, matching: Matching<'a>) {
        let Some((owner, path)) = source.owner.clone() else { return };
        let has_macro = pattern::contains(matching.pattern, &|part| matches!(part, Pat::Macro(_)));
        let how = if has_macro { How::Unknown } else { How::Match(self.flow.matchings.len()) };
        self.flow.matchings.push(matching);
        self.note_use(owner, path, how, None);
    }
}
