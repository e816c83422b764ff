//! Binds the variables of a pattern that is known to match, and has no `|` left that binds.

use std::collections::HashMap;
use std::mem;

use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, quote_spanned};
use syn::spanned::Spanned;
use syn::{Pat, PatIdent};

use super::Writer;
use super::shape::{self, binds, has_rest, is_of_user_type, key, with_children};
use crate::body::code::{self, code};
use crate::body::pattern::{self, children};
use crate::body::syntax::bare_pattern;
use crate::common::diagnostics::located;

/// How the value is held.
#[derive(Clone, Copy, PartialEq)]
pub enum Ownership {
    /// It is the user's place. What the pattern leaves stays there, unless it is in a variant.
    InPlace,
    /// It has been moved, so all that the pattern leaves has to be looked after.
    Moved,
    /// It is borrowed, and each binding is read from there as the type that it would have had.
    Borrowed,
    /// The code never runs. It gives those types.
    Probed,
}

/// Where a part of the value is, among all that the plain value would drop.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Order {
    /// What it leaves comes before all that stays where it is.
    Known,
    Unknown,
    /// rustc drops an array in another order once anything may have moved out of it.
    InArray,
}

impl Order {
    pub fn unless(self, is_unknown: bool) -> Self {
        if is_unknown { self.max(Self::Unknown) } else { self }
    }

    /// That of the parts of `node`.
    pub fn inside(self, node: &Pat, writer: &Writer) -> Self {
        if matches!(bare_pattern(node), Pat::Slice(_)) {
            Self::InArray
        } else {
            self.unless(writer.leaves_in_unknown_order(node))
        }
    }
}

/// How bindings are read under [`Ownership::Borrowed`].
pub struct Reading<'a> {
    /// The verdict that this code runs.
    pub gate: TokenStream,
    /// A token for the type of each variable.
    pub types: &'a HashMap<String, Ident>,
    /// Whether those with `ref` are read too.
    pub is_total: bool,
}

/// The variables that have to last as long as the bindings.
#[derive(Default)]
pub struct Lasting {
    pub copies: Vec<Ident>,
    pub lent: Vec<Ident>,
}

/// A part of a pattern that takes statements of its own, with the variable that holds its value.
struct Subpattern {
    variable: Ident,
    pattern: Pat,
    way: Ownership,
    order: Order,
}

#[expect(clippy::struct_excessive_bools, reason = "they are independent")]
pub struct Binder<'a> {
    writer: &'a Writer,
    reading: &'a Reading<'a>,
    slots: &'a mut Lasting,
    /// Whether the value is known to be made of references, so that nothing is left over.
    only_borrows: bool,
    pub statements: TokenStream,
    /// The variable for each of the user's.
    pub bound: HashMap<String, Ident>,
    pub has_read: bool,
    /// The variables with what is left over, in the order of dropping.
    left: Vec<(Ident, Span)>,
    /// Whether a part that stays in place has been passed.
    is_past_a_stay: bool,
    /// Whether the pattern is in a variant's field, with no `&` on the way.
    may_be_view: bool,
    parts: Vec<Subpattern>,
    reads: TokenStream,
}

impl<'a> Binder<'a> {
    pub fn new(
        writer: &'a Writer,
        reading: &'a Reading,
        slots: &'a mut Lasting,
        only_borrows: bool,
    ) -> Self {
        Self {
            writer,
            reading,
            slots,
            only_borrows,
            statements: TokenStream::new(),
            bound: HashMap::new(),
            has_read: false,
            left: Vec::new(),
            is_past_a_stay: false,
            may_be_view: false,
            parts: Vec::new(),
            reads: TokenStream::new(),
        }
    }

    pub fn bind(&mut self, pattern: &Pat, source: &TokenStream, way: Ownership, order: Order) {
        let (rt, outer) = (&self.writer.rt, self.outer(pattern, way, order));
        // A pattern that is only a name would move a `&mut`, where the user's reborrows it.
        let is_whole = way == Ownership::InPlace && matches!(outer, Pat::Ident(_));
        // The loop reuses the cell of a box only if it sees a plain `*`.
        let is_whole =
            is_whole && !(self.writer.is_for_loop && source.to_string().starts_with('*'));
        self.emit(
            &outer,
            &if is_whole {
                code!({ use #rt::Pass as _; (#source).__pass() })
            } else {
                source.clone()
            },
        );
    }

    /// Puts what is left over in the place that `slot` gives, which is dropped when the plain value would be.
    pub fn keep_rest(&mut self, slot: &mut dyn FnMut() -> Option<TokenStream>) {
        let (left, rt) = (mem::take(&mut self.left), &self.writer.rt);
        if let Some(slot) = (!left.is_empty()).then(slot).flatten() {
            let parts = left.iter().map(|(part, _)| part);
            self.statements.extend(code!(#slot = #rt::Some((#(#parts,)*));));
        } else {
            for (part, span) in &left {
                self.drop_now(part, *span);
            }
        }
    }

    fn emit(&mut self, outer: &Pat, source: &TokenStream) {
        let (rt, reads) = (&self.writer.rt, mem::take(&mut self.reads));
        self.statements.extend(match outer {
            Pat::Ident(name) if name.subpat.is_none() => code!(let #name = #source; #reads),
            _ => code!(let (#outer) = (#source) else { #rt::mismatch() }; #reads),
        });
        for part in mem::take(&mut self.parts) {
            self.part(&part);
        }
    }

    /// What rustc can match of `pattern` by itself.
    fn outer(&mut self, pattern: &Pat, way: Ownership, order: Order) -> Pat {
        let writer = self.writer;
        let is_variant = writer.names.head(pattern).is_some();
        if !binds(pattern)
            && (way != Ownership::Moved || self.only_borrows || pattern::is_rest(pattern))
        {
            self.is_past_a_stay |= way == Ownership::InPlace && writer.leaves(pattern);
            return shape::pattern(&if pattern::is_rest(pattern) { code!(..) } else { code!(_) });
        }
        let is_own = matches!(way, Ownership::InPlace | Ownership::Moved);
        let way_of_part = match bare_pattern(pattern) {
            Pat::Lit(_) | Pat::Range(_) | Pat::Reference(_) if !binds(pattern) => {
                return shape::pattern(&code!(_));
            }
            _ if is_variant || !binds(pattern) => way,
            Pat::Ident(binding) => match &binding.subpat {
                Some((_, inner)) if is_own && binds(inner) => way,
                _ => return self.binding(binding, way),
            },
            Pat::Reference(_) if is_own => Ownership::Borrowed,
            Pat::Reference(reference) if way == Ownership::Borrowed => {
                let may_be_view = mem::take(&mut self.may_be_view);
                let inner = self.outer(&reference.pat, way, order);
                self.may_be_view = may_be_view;
                return inner;
            }
            _ if way == Ownership::Moved && (has_rest(pattern) || is_of_user_type(pattern)) => way,
            _ => return self.node(pattern, way, order),
        };
        let (variable, order) = (writer.fresh("part"), order.unless(self.is_past_a_stay));
        let outer = shape::pattern(&variable.to_token_stream());
        self.parts.push(Subpattern { variable, pattern: pattern.clone(), way: way_of_part, order });
        outer
    }

    fn node(&mut self, pattern: &Pat, way: Ownership, order: Order) -> Pat {
        let order = order.inside(pattern, self.writer);
        let node = with_children(pattern, |child| self.outer(child, way, order));
        self.is_past_a_stay |= way == Ownership::InPlace && is_of_user_type(pattern);
        node
    }

    fn binding(&mut self, binding: &PatIdent, way: Ownership) -> Pat {
        let (rt, own) = (&self.writer.rt, key(&binding.ident));
        let variable = code::located(self.writer.fresh("bound"), binding.ident.span());
        let inner = (binding.subpat.as_ref())
            .filter(|(_, inner)| binds(inner) || pattern::is_rest(inner))
            .map(|(_, inner)| match self.outer(inner, way, Order::Known) {
                rest @ Pat::Rest(_) => code!(@ #rest),
                inner => code!(@ (#inner)),
            });
        let Reading { gate, types, is_total } = self.reading;
        let is_shared = binding.by_ref.is_some() && binding.mutability.is_none();
        // A field's view may be a handle, which is not of the plain type.
        let is_read = *is_total || binding.by_ref.is_none() || is_shared && !self.may_be_view;
        if way == Ownership::Borrowed && !is_read && is_shared {
            self.reads.extend(code!(let #variable = #rt::Share::share(#variable);));
        } else if way == Ownership::Borrowed && is_read {
            let (ty, read) = (&types[&own], located(code!(#rt::read), binding.ident.span()));
            self.reads.extend(code!(let #variable = #read(#gate, #ty, #variable);));
            self.has_read = true;
        }
        let modifiers = (way != Ownership::Borrowed).then(|| modifiers(binding));
        self.bound.insert(own, variable.clone());
        shape::pattern(&code!(#modifiers #variable #inner))
    }

    fn part(&mut self, Subpattern { variable, pattern, way, order }: &Subpattern) {
        let (writer, source) = (self.writer, variable.to_token_stream());
        match bare_pattern(pattern) {
            _ if !binds(pattern) && writer.leaves(pattern) => {
                self.leave(variable, variable, pattern.span(), *order);
            }
            _ if writer.names.head(pattern).is_some() => {
                if *order == Order::InArray
                    && matches!(way, Ownership::InPlace | Ownership::Moved)
                    && !self.only_borrows
                {
                    let rt = &writer.rt;
                    self.require(
                        &code!(#rt::is_harmless!(#rt::type_of(&#variable))),
                        IN_ARRAY,
                        pattern.span(),
                    );
                }
                self.variant(pattern, variable, *way, *order);
            }
            Pat::Reference(_) => self.bind(pattern, &source, Ownership::Borrowed, Order::Known),
            // What is inside `name @` can only be copied.
            Pat::Ident(binding) if binds(pattern) => {
                for inner in children(pattern) {
                    self.bind(inner, &code!(&#variable), Ownership::Borrowed, Order::Known);
                }
                self.bound.insert(key(&binding.ident), variable.clone());
            }
            _ => {
                if has_rest(pattern) {
                    self.drop_now(variable, pattern.span());
                } else if !self.only_borrows {
                    let rt = &writer.rt;
                    let verdict = code!(#rt::drops_only_fields!(#rt::type_of(&#variable)));
                    self.require(&verdict, HAS_DROP, pattern.span());
                }
                // No field of any of these alternatives has anything to drop.
                if !matches!(bare_pattern(pattern), Pat::Or(_) | Pat::Ident(_)) {
                    let node = self.node(pattern, *way, *order);
                    self.emit(&node, &source);
                }
            }
        }
    }

    fn variant(&mut self, pattern: &Pat, value: &Ident, way: Ownership, order: Order) {
        let (writer, rt) = (self.writer, &self.writer.rt);
        let Some(head) = writer.names.head(pattern) else { return };
        let span = head.span();
        let (copies, lent) = if way == Ownership::Probed {
            (code!(#rt::None), code!(#rt::None))
        } else {
            // rustc shows a variable's name in a borrow error only if it has a span of the user's.
            let [copies, lent] = [COPIES, LENT].map(|name| {
                let mut slot = writer.fresh(name);
                slot.set_span(span);
                slot
            });
            self.slots.copies.push(copies.clone());
            self.slots.lent.push(lent.clone());
            (code!(#copies), code!(#lent))
        };
        let all = writer.fresh("fields");
        let (statements, mut fields) = writer.fields(pattern, &all, true);
        let may_empty = matches!(way, Ownership::InPlace | Ownership::Moved)
            && !self.only_borrows
            && !fields.is_empty();
        let holder = if may_empty { code!(#rt::TO_STOCK) } else { code!(()) };
        let [copies, lent] = [copies, lent].map(|slot| located(code!(&mut #slot), span));
        let opened = head.ask(code!(#rt::Open(#value, #copies, #lent, #holder)));
        self.statements.extend(code!(let mut #all = #opened; #statements));

        // Only the type knows the order of what `..` or several names leave, so those stay together.
        let way = if way == Ownership::InPlace { Ownership::Moved } else { way };
        let stay_together = way == Ownership::Moved
            && (has_rest(pattern) || writer.leaves_in_unknown_order(pattern));
        let takes_all = way == Ownership::Moved && !stay_together && !self.only_borrows;
        fields.retain(|field| takes_all || binds(field.pattern));
        let variables = fields.iter().map(|field| &field.variable);
        self.statements.extend(code!(#(let #variables = #rt::Held::take(#variables);)*));
        if takes_all {
            // Its drop would do nothing, but is too long for the optimiser to inline and find that out.
            self.statements.extend(code!(#rt::forget(#all);));
        }
        for shape::Field { pattern, variable, .. } in fields {
            let is_past_a_stay = mem::take(&mut self.is_past_a_stay);
            self.may_be_view = true;
            let outer = self.outer(pattern, way, order.unless(stay_together));
            self.may_be_view = false;
            self.emit(&shape::pattern(&code!(#rt::Field(#outer))), &variable.to_token_stream());
            self.is_past_a_stay = is_past_a_stay;
        }
        if stay_together {
            self.leave(&all, value, pattern.span(), order);
        }
    }

    /// `whole` is what the variable is, or has the fields of. If that is a reference, no borrow is kept.
    fn leave(&mut self, variable: &Ident, whole: &Ident, span: Span, order: Order) {
        if order == Order::Known && !self.only_borrows {
            let rt = &self.writer.rt;
            let verdict = code!(#rt::decide!(#rt::asked!(#rt::IsReference(#rt::type_of(&#whole)).__answer())));
            self.statements.extend(code!(let #variable = #rt::Left::left(#verdict, #variable);));
            self.left.push((variable.clone(), span));
        } else {
            self.drop_now(variable, span);
        }
    }

    /// Lets the variable go out of scope before the arm, if nobody can tell.
    fn drop_now(&mut self, variable: &Ident, span: Span) {
        let rt = &self.writer.rt;
        if !self.only_borrows {
            self.require(&code!(#rt::is_harmless!(#rt::type_of(&#variable))), DROPPED_EARLY, span);
        }
    }

    fn require(&mut self, verdict: &TokenStream, message: &str, span: Span) {
        let (rt, span) = (&self.writer.rt, Span::mixed_site().located_at(span));
        let require = located(code!(#rt::require), span);
        self.statements.extend(quote_spanned! {span=>
            let __holds = #rt::decide!(#rt::asked!(#verdict));
            #require!(#rt::No, (__holds, #message));
        });
    }
}

const COPIES: &str = "packed_field_is_a_copy_that_ends_with_the_arm";
const LENT: &str = "to_borrow_a_packed_field_for_longer_use_view_mut";

const DROPPED_EARLY: &str = "what this pattern leaves has a destructor, which `#[as_written]` cannot run \
    in its usual order here; give each part a name, or match on a variable that holds only this value";
const IN_ARRAY: &str = "`#[as_written]` cannot take apart an array's element by value and keep the order \
    of destructors; match on a tuple, or on a reference";
const HAS_DROP: &str = "this value has a destructor, which `#[as_written]` cannot run in its usual order \
    here; bind all of it, and read its fields in the arm";

/// Its `ref` and `mut`, as tokens of ours, which set off no lint.
pub fn modifiers(binding: &PatIdent) -> TokenStream {
    let (by_ref, mutability) =
        (binding.by_ref.map(|_| code!(ref)), binding.mutability.map(|_| code!(mut)));
    code!(#by_ref #mutability)
}
