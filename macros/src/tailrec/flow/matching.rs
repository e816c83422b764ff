//! The walk over patterns, and over the expressions that match them.

use std::ops::Range;

use proc_macro2::Ident;
use syn::{BinOp, Expr, ExprForLoop, ExprIf, FnArg, Pat, ReceiverKind, Signature};

use super::walk::{Destination, Walker};
use super::{Declared, Event, How, Kind, Label, Loan, Matching, Moment, Origin, Rewriting};
use super::{ValueId, kind_of_type};
use crate::common::spelling::{self, mentions};
use crate::tailrec::code::numbered;
use crate::tailrec::group::signature::Receiver;
use crate::tailrec::pattern;
use crate::tailrec::syntax::{self, Node, Place, Projection, bare, bare_pattern};

/// A value that a pattern is about to take apart.
#[derive(Clone, Default)]
pub(super) struct Source {
    /// The variable or temporary that it is a part of, which keeps what the pattern leaves.
    owner: Option<(ValueId, Vec<Projection>)>,
    /// Its expression, unless it is a parameter.
    node: Option<Node>,
    kind: Kind,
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
    pub fn of(kind: Kind, is_input: bool, loans: Vec<Loan>, extent: Range<Moment>) -> Self {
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
                    if kind == Kind::Unknown && only_borrows { Kind::Function } else { kind };
                Source { kind, is_input: true, ..Source::default() }
            };
            match input {
                FnArg::Typed(typed) => {
                    let source = described(kind_of_type(&typed.ty));
                    self.bind_parameter(&typed.pat, numbered("whole", position), &source);
                }
                FnArg::Receiver(receiver) => {
                    let kind = match &receiver.kind {
                        ReceiverKind::Reference(..) => Kind::Reference,
                        ReceiverKind::Typed(_, ty) => kind_of_type(ty),
                        _ => Kind::Unknown,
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
    pub fn scrutinee(&mut self, expr: &'a Expr) -> Source {
        let (start, place) = (self.now(), Place::of(expr));
        let (mut kind, is_input) = (self.kind_of(expr), self.is_input(expr));
        if let (Expr::Tuple(tuple), true) = (place.root, place.projections.is_empty()) {
            if !tuple.elems.is_empty()
                && tuple.elems.iter().all(|own| self.kind_of(own) == Kind::Reference)
            {
                kind = Kind::Reference;
            }
        }
        let mut reached = self.place(expr, How::Inspect);
        if kind == Kind::Reference && matches!(place.root, Expr::Tuple(_)) {
            reached.owner.iter().for_each(|&id| self.flow.values[id].kind = Kind::Copied);
            reached.owner = None;
        }
        let is_behind_reference =
            !reached.path.is_empty() && self.kind_of(place.root) == Kind::Reference;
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

    /// Walks the option in `call`, which is `option.map(..)`, and describes the closure's parameter.
    pub fn item_of(&mut self, call: &'a Expr, option: &'a Expr) -> Source {
        let (start, is_input) = (self.now(), self.is_input(option));
        let reached = self.place(option, How::Method(call));
        let loans = if reached.path.is_empty() { reached.inherited } else { Vec::new() };
        Source { is_input, loans, extent: start..self.now(), ..Source::default() }
    }

    fn describe(&mut self, id: ValueId, source: &Source, loans: Vec<Loan>) {
        let value = &mut self.flow.values[id];
        value.is_input = source.is_input;
        value.loans.extend(loans);
        value.sources.extend((!source.is_input).then(|| source.extent.clone()));
    }

    /// Declares a pattern that is one name, which then is a variable whatever its case.
    pub fn bind_name(&mut self, pattern: &Pat, source: &Source, declared: Declared) {
        let kind = match pattern {
            Pat::Type(typed) if kind_of_type(&typed.ty) != Kind::Unknown => kind_of_type(&typed.ty),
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
                        Kind::Unknown | Kind::Function => {
                            !std::ptr::eq(pattern, whole) && self.flow.variable(id).is_some()
                        }
                        kind => kind == Kind::Owned,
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
                    (Kind::Reference, source.loans.clone())
                }
                _ if written.by_ref.is_some() => (Kind::Reference, source.place_loans.clone()),
                _ if is_copied || source.is_behind_reference => (Kind::Copied, Vec::new()),
                kind if is_whole => (kind, source.loans.clone()),
                Kind::Reference if written.mutability.is_none() => {
                    (Kind::Reference, source.loans.clone())
                }
                Kind::Reference | Kind::Copied => (Kind::Copied, source.loans.clone()),
                _ => (Kind::Unknown, source.loans.clone()),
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
            self.around.seal.is_none() && !self.around.in_unsafe && !matches!(pattern, Pat::Type(_))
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

    pub fn for_loop(&mut self, repeat: &'a ExprForLoop) {
        let (node, start) = (Node::of(&*repeat.expr), self.now());
        let loans = self.value(&repeat.expr, Destination::Elsewhere);
        let mut source = Source { loans, extent: start..self.now(), ..Source::default() };
        let iterator = self.temporary(Origin::Iterator(node), Kind::Unknown, Vec::new());
        self.describe(iterator, &source, source.loans.clone());
        self.breakable(repeat.label.as_ref(), true, Destination::Elsewhere, |this, end| {
            this.event(Event::Branch(end));
            this.branch(|this| {
                let item = this.temporary(Origin::Item(node), Kind::Unknown, Vec::new());
                source.owner = Some((item, Vec::new()));
                let bindings =
                    this.bind(&repeat.pat, &source, Some(Declared::At(Node::of(&repeat.body))));
                this.matched(&repeat.pat, &source, bindings, None);
                this.block(&repeat.body, Destination::Elsewhere);
            });
        });
    }

    pub fn if_else(&mut self, expr: &'a ExprIf, destination: Destination) -> Vec<Loan> {
        let (otherwise, end) = (self.label(), self.label());
        let (variables, temporaries) = (self.scope.variables.len(), self.scope.temporaries.len());
        let tested = self.condition(&expr.cond, otherwise, Node::of(&expr.then_branch), true);
        let mut loans = self.branch(|this| this.block(&expr.then_branch, destination));
        self.end_variables(variables);
        // A chain of `let`s exists only in edition 2024. Before that, the temporaries of `if let`
        // live to the end of the statement.
        self.end_temporaries(temporaries, |_| tested.is_none());
        self.flow.events.extend([Event::Jump(end), Event::Label(otherwise)]);
        if let Some((pattern, source)) = tested {
            self.unmatched(pattern, &source);
        }
        let other = expr.else_branch.as_ref().map(|(_, other)| &**other);
        loans.extend(self.branch(|this| this.optional(other, destination)));
        self.event(Event::Label(end));
        loans
    }

    /// Walks a condition, which goes to `otherwise` if it is false, and declares its variables for
    /// `body`. Gives what it matches, if it is a single `let`.
    pub fn condition(
        &mut self,
        condition: &'a Expr,
        otherwise: Label,
        body: Node,
        can_rewrite: bool,
    ) -> Option<(&'a Pat, Source)> {
        match bare(condition) {
            Expr::Let(binding) => {
                let source = self.scrutinee(&binding.expr);
                self.event(Event::Branch(otherwise));
                let bindings = self.bind(&binding.pat, &source, Some(Declared::At(body)));
                let rewriting =
                    can_rewrite.then_some(Rewriting { declared: Declared::At(body), naming: None });
                self.matched(&binding.pat, &source, bindings, rewriting);
                return Some((&binding.pat, source));
            }
            Expr::Binary(chain) if has_let(condition) => {
                self.condition(&chain.left, otherwise, body, false);
                self.condition(&chain.right, otherwise, body, false);
            }
            _ => {
                self.scoped(|this| this.value(condition, Destination::Elsewhere));
                self.event(Event::Branch(otherwise));
            }
        }
        None
    }

    pub fn match_arms(&mut self, expr: &'a Expr, destination: Destination) -> Vec<Loan> {
        let Expr::Match(written) = expr else { return Vec::new() };
        let (source, end, mut loans) = (self.scrutinee(&written.expr), self.label(), Vec::new());
        // A named scrutinee is dropped at the end of the `match`, and a temporary after the variables
        // of its statement, or before them, by the edition.
        let younger = &self.scope.variables[self.around.older_variables..];
        let can_name = destination == Destination::Result(None)
            && younger.iter().all(|&id| self.flow.values[id].kind.has_nothing_to_drop())
            && !written.arms.iter().any(|arm| pattern::has_ref(&arm.pat));
        for arm in &written.arms {
            let (next, body) = (self.label(), Node::of(&*arm.body));
            self.event(Event::Branch(next));
            loans.extend(self.branch(|this| {
                let bindings = this.bind(&arm.pat, &source, Some(Declared::At(body)));
                let mut rewriting = Some(Rewriting {
                    declared: Declared::At(body),
                    naming: can_name.then_some(Node::of(expr)),
                });
                if let Pat::Guard(guarded) = &arm.pat {
                    this.within(
                        |around| around.guarded = bindings.clone(),
                        |this| this.condition(&guarded.guard, next, body, false),
                    );
                    // A rewritten guard is inside another `match`, which would end its variables.
                    rewriting = rewriting.filter(|_| !has_let(&guarded.guard));
                }
                this.matched(&arm.pat, &source, bindings, rewriting);
                this.scoped(|this| {
                    this.marked(&arm.attrs, |this| this.value(&arm.body, destination))
                })
            }));
            self.flow.events.extend([Event::Jump(end), Event::Label(next)]);
            self.unmatched(&arm.pat, &source);
        }
        self.flow.events.extend([Event::Exit, Event::Label(end)]);
        loans
    }
}

fn has_let(condition: &Expr) -> bool {
    match bare(condition) {
        Expr::Binary(chain) => {
            matches!(chain.op, BinOp::And(_)) && (has_let(&chain.right) || has_let(&chain.left))
        }
        other => matches!(other, Expr::Let(_)),
    }
}
