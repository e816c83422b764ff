//! One pattern against one value: the pattern that rustc matches, its guard, and the code that binds.

use std::collections::HashMap;

use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, quote_spanned};
use syn::{Error, Expr, Pat, PatIdent, Result};

use super::Writer;
use super::bind::{Binder, Lasting, Order, Ownership, Reading};
use super::choose::Chooser;
use super::roots::Root;
use super::shape::{self, binds, key};
use crate::body::code::code;
use crate::body::pattern::{self, children};

/// What is matched.
pub struct Subject {
    pub access: Origin,
    /// Its name, if it is only a variable.
    pub variable: Option<Ident>,
    /// The `&mut` variable, if it is only `*variable`.
    pub behind: Option<Ident>,
    /// Whether it is known to be made of references.
    pub only_borrows: bool,
    /// Whether it is in a `move` closure, which captures as much of it as is mentioned.
    pub is_moved_in: bool,
}

pub enum Origin {
    /// It is no place. Its parts can be moved, whatever the pattern binds.
    Temporary,
    /// A variable that is declared as a reference.
    Reference,
    /// A place that can be written again, and that is moved from if a binding is not `Copy`.
    Place(TokenStream),
    /// Any other place. It is only borrowed.
    Borrowed,
}

pub struct Case {
    /// Goes before the `match`.
    pub before: TokenStream,
    pub pattern: TokenStream,
    pub guard: TokenStream,
    /// The variables of those two that `values` needs.
    pub carried: Vec<Ident>,
    pub slots: Lasting,
    /// The user's variables, as a tuple.
    pub names: TokenStream,
    /// That tuple's value, if there is anything to do.
    pub values: Option<TokenStream>,
}

impl Case {
    /// The pattern and the value that declare its slots.
    pub fn slots(&self, rt: &TokenStream) -> (TokenStream, TokenStream) {
        let Lasting { copies, lent } = &self.slots;
        let empty = copies.iter().chain(lent).map(|_| code!(#rt::None));
        let slots = copies.iter().chain(lent).map(|slot| quote_spanned!(slot.span()=> mut #slot));
        (code!((#(#slots,)*)), code!((#(#empty,)*)))
    }

    /// The statements that bind the user's variables.
    pub fn binding(&self, attrs: &dyn ToTokens, rt: &TokenStream) -> TokenStream {
        let (Some(values), (slots, empty)) = (&self.values, self.slots(rt)) else { return code!() };
        let (names, allowances) = (&self.names, allowances());
        code!(let #slots = #empty; #attrs #allowances let #names = #values;)
    }
}

/// For code that repeats the user's patterns.
pub fn allowances() -> TokenStream {
    code!(#[allow(irrefutable_let_patterns, unreachable_code, unused_assignments, unused_parens, clippy::unused_unit)])
}

/// Gives the place for what one pattern leaves over, if there can be one.
pub type Rest<'a> = &'a mut dyn FnMut() -> Option<TokenStream>;

/// A value, and how it is held, for each root.
type Holdings = [Option<(TokenStream, Ownership, Order)>];

struct Builder<'a> {
    writer: &'a Writer,
    only_borrows: bool,
    /// For each alternative, a pattern for each root.
    rows: Vec<Pat>,
    /// The number of the alternative that matched.
    chosen: Ident,
    variables: Vec<&'a PatIdent>,
    slots: Lasting,
}

impl Writer {
    pub fn case(
        &self,
        written: &Pat,
        guard: Option<&Expr>,
        subject: &Subject,
        rest: Rest,
    ) -> Result<Case> {
        if pattern::contains(written, &|part| matches!(part, Pat::Macro(_) | Pat::Verbatim(_))) {
            let message = "`#[as_written]` cannot see what a macro in this pattern binds; write its pattern out";
            return Err(Error::new_spanned(written, message));
        }
        let (rt, mut roots) = (&self.rt, Vec::new());
        let outer = self.temporary_roots(written, subject, &mut roots);
        let refs =
            || pattern::bindings(written).into_iter().filter(|own| own.written.by_ref.is_some());
        let has_ref = refs().any(|own| !own.is_behind_reference);
        let writes = has_ref && refs().any(|own| own.written.mutability.is_some());
        // To borrow that only once the arm is chosen lets the other arms use it, if this one returns the borrow.
        let variable = subject.variable.as_ref().or(subject.behind.as_ref().filter(|_| writes));
        let all = self.fresh("all");
        let (pattern, is_split) = outer.map_or_else(
            || {
                let mutability = (writes && variable.is_none()).then(|| code!(mut));
                let (variable, place, pattern) = (all.clone(), code!(*#all), written.clone());
                roots =
                    vec![Root { variable, place, pattern, is_moved: false, order: Order::Known }];
                (code!(ref #mutability #all), false)
            },
            |outer| (outer.into_token_stream(), true),
        );

        let parts = roots.iter().map(|root| &root.pattern);
        let rows = shape::rows(&shape::pattern(&code!((#(#parts,)*))), &|or| {
            binds(or) || self.has_variant(or)
        })
        .map_err(|error| Error::new_spanned(written, error))?;
        let variables = shape::variables(written, &rows)?;
        let (chosen, only_borrows) = (self.fresh("chosen"), subject.only_borrows);
        let mut builder = Builder {
            writer: self,
            only_borrows,
            rows,
            chosen,
            variables,
            slots: Lasting::default(),
        };

        let probed: Vec<_> = roots
            .iter()
            .map(|root| Some((root.place.clone(), Ownership::Probed, Order::Known)))
            .collect();
        let values = match (&subject.access, variable) {
            _ if is_split => roots.iter().any(|root| root.is_moved).then(|| {
                let moved = |root: &Root| {
                    root.is_moved.then(|| (root.place.clone(), Ownership::Moved, root.order))
                };
                builder.one_way(&roots.iter().map(moved).collect::<Vec<_>>(), &probed, rest)
            }),
            _ if builder.variables.is_empty() => None,
            (Origin::Place(place), _) if !has_ref => {
                Some(builder.two_ways(written, place, &all, &probed, rest))
            }
            (access, variable) => {
                let (source, way) = match (access, variable) {
                    (Origin::Reference, _) if !has_ref => (code!(#variable), Ownership::InPlace),
                    (_, Some(variable)) if writes => (
                        code!({ use #rt::LendMut as _; #variable.__lend_mut() }),
                        Ownership::Borrowed,
                    ),
                    (_, Some(variable)) => {
                        (code!({ use #rt::Lend as _; #variable.__lend() }), Ownership::Borrowed)
                    }
                    (_, None) => (code!(#all), Ownership::Borrowed),
                };
                Some(builder.one_way(&[Some((source, way, Order::Known))], &probed, rest))
            }
        };

        let mut carried: Vec<_> = roots.iter().map(|root| root.variable.clone()).collect();
        let notes_row = values.is_some() && builder.rows.len() > 1;
        let must_capture_whole = subject.is_moved_in
            && shape::cases(written).iter().any(|case| self.names.head(case).is_some())
            && self.leaves(written);
        let chooser = Chooser { writer: self, is_guarded: guard.is_some(), must_capture_whole };
        let chosen = &builder.chosen;
        let tests = builder.rows.iter().enumerate().map(|(number, row)| {
            let parts = roots
                .iter()
                .zip(children(row))
                .map(|(root, part)| (root.place.clone(), part.clone()));
            let test =
                chooser.all(parts.collect(), guard.map_or(code!(true), |guard| code!((#guard))));
            if notes_row { code!((#test) && { #chosen = #number; true }) } else { code!((#test)) }
        });
        let guard =
            crate::body::code::balanced(&tests.collect::<Vec<_>>(), &|a, b| code!((#a || #b)));
        carried.extend(notes_row.then(|| chosen.clone()));
        let names =
            builder.variables.iter().map(|PatIdent { by_ref, mutability, ident, .. }| {
                let mutability = mutability.filter(|_| by_ref.is_none());
                code!(#mutability #ident)
            });
        Ok(Case {
            before: if notes_row { code!(let mut #chosen = 0;) } else { code!() },
            names: code!((#(#names,)*)),
            slots: builder.slots,
            pattern,
            guard,
            carried,
            values,
        })
    }
}

impl Builder<'_> {
    /// A token for the type of each variable, and the statement that declares them.
    fn types(&self) -> (HashMap<String, Ident>, TokenStream) {
        let tokens: Vec<_> = self.variables.iter().map(|_| self.writer.fresh("type")).collect();
        let (rt, names) = (&self.writer.rt, self.variables.iter().map(|own| key(&own.ident)));
        (names.zip(tokens.clone()).collect(), code!(#(let #tokens = #rt::Ty::NEW;)*))
    }

    /// The tuple of the variables, by the row that was chosen. Also gives whether any was read.
    fn rows(&mut self, sources: &Holdings, reading: &Reading, rest: Rest) -> (TokenStream, bool) {
        let mut has_read = false;
        let is_probe = sources.iter().flatten().any(|(_, way, _)| *way == Ownership::Probed);
        let rows = &self.rows[..if is_probe { 1 } else { self.rows.len() }];
        let mut blocks = Vec::new();
        for row in rows {
            let mut binder = Binder::new(self.writer, reading, &mut self.slots, self.only_borrows);
            for (part, source) in children(row).into_iter().zip(sources) {
                if let Some((source, way, order)) = source {
                    binder.bind(part, source, *way, *order);
                }
            }
            binder.keep_rest(rest);
            has_read |= binder.has_read;
            let values = self.variables.iter().map(|own| binder.bound.get(&key(&own.ident)));
            let statements = &binder.statements;
            blocks.push(code!({ #statements (#(#values,)*) }));
        }
        let (chosen, last, numbers) = (&self.chosen, blocks.pop(), 0..blocks.len());
        let value = if blocks.is_empty() {
            code!(#last)
        } else {
            code!(match #chosen { #(#numbers => #blocks)* _ => #last })
        };
        (value, has_read)
    }

    /// `tuple`, which has the variables, and so settles their `types`.
    fn settling(&self, types: &HashMap<String, Ident>, tuple: &TokenStream) -> TokenStream {
        let tokens = self.variables.iter().map(|own| &types[&key(&own.ident)]);
        let rt = &self.writer.rt;
        code!(#rt::never!(#rt::settle(#rt::type_of(&#tuple), #rt::type_of(&(#(#tokens.any(),)*))));)
    }

    fn one_way(&mut self, sources: &Holdings, probed: &Holdings, rest: Rest) -> TokenStream {
        let (rt, (types, declarations)) = (&self.writer.rt, self.types());
        let reading = Reading { gate: code!(#rt::Yes), types: &types, is_total: false };
        let (value, has_read) = self.rows(sources, &reading, rest);
        let probe = has_read.then(|| {
            let (tuple, _) = self.rows(probed, &reading, &mut || None);
            let settling = self.settling(&types, &tuple);
            // A variable with `ref` is not read, and its type is settled all the same.
            code!(#declarations #settling)
        });
        code!({
            #probe
            #value
        })
    }

    /// Copies the variables through `all` if they are `Copy`, and else takes `place` apart. Only rustc
    /// knows which, so both are written, and it does not borrow-check the way that is not taken.
    fn two_ways(
        &mut self,
        written: &Pat,
        place: &TokenStream,
        all: &Ident,
        probed: &Holdings,
        rest: Rest,
    ) -> TokenStream {
        let (rt, (types, declarations)) = (&self.writer.rt, self.types());
        let (gate, taken) = (self.writer.fresh("copies_all"), self.writer.fresh("taken"));
        let taking =
            self.one_way(&[Some((place.clone(), Ownership::InPlace, Order::Known))], probed, rest);
        let reading = Reading { gate: code!(#gate), types: &types, is_total: true };
        let (copying, _) = self.rows(
            &[Some((code!(#all), Ownership::Borrowed, Order::Known))],
            &reading,
            &mut || None,
        );
        let settling = self.settling(&types, &code!(#taken.any()));
        let witness = (self.writer.is_for_loop && !self.only_borrows).then(rest).flatten();
        let emptied = witness.map(|witness| self.writer.emptied(written, place, &witness, &gate));
        code!({
            #declarations
            let (#gate, #taken) = (#rt::Default::default(), #rt::Ty::NEW);
            if !#rt::holds(#gate) {
                #rt::refute(#gate);
                #rt::Ty::of(#taken, #taking)
            } else {
                #settling
                #rt::never!(#rt::settle(#gate, #rt::asked!(#rt::IsCopy(#taken).__answer())));
                #rt::assume(#gate);
                #emptied
                #copying
            }
        })
    }
}
