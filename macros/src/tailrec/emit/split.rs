//! The two stages of a [`Split`]: a pattern that only chooses, and then one that takes the value apart.

use proc_macro2::{Ident, TokenStream};
use quote::ToTokens;
use syn::{Expr, Pat, parse_quote};

use super::Emitter;
use crate::body::code::{self, code, numbered};
use crate::body::pattern;
use crate::tailrec::claim::{Inner, Question, Type};
use crate::tailrec::flow::ValueId;
use crate::tailrec::frame::{self, Handling};
use crate::tailrec::plan::{Split, Variable};

/// Holds a reference to what a pointer leads to, so that its `Deref` runs once.
fn peek(split: &Split) -> Ident {
    numbered("peek", split.owner)
}

/// The first stage, in place of `written`.
pub fn choose(split: &Split, written: &mut Pat) {
    if pattern::bindings(&split.pattern).is_empty() {
        return;
    }
    let chooser = pattern::without_bindings(&split.pattern);
    let Pat::Guard(guarded) = written else {
        *written = chooser;
        return;
    };
    let (pattern, peek) = (&split.pattern, peek(split));
    let place =
        if split.dereference.is_some() { code!(*#peek) } else { split.name.to_token_stream() };
    *guarded.pat = chooser;
    // The guard sees the variables. They would move only after it, where control never gets.
    code::wrap(
        &mut guarded.guard,
        &code!('__guard: {
            #[allow(unreachable_code, unreachable_patterns, unused_variables, unused_mut)]
            match #place {
                #pattern if { if __fill { break '__guard true; } false } && loop {} => loop {},
                _ => false,
            }
        }),
    );
}

impl Emitter<'_> {
    /// In place of a scrutinee that is `*name`.
    pub(super) fn peek_at(&mut self, split: &Split, scrutinee: &mut Expr) {
        let peek = peek(split);
        code::wrap(scrutinee, &code!((*{ #peek = &__fill; #peek })));
        self.hoisted.peeks.insert(peek);
    }

    /// Gives the scrutinee of `matching`, a temporary, the name that `split` knows it by.
    pub(super) fn name_scrutinee(&self, split: &Split, matching: &mut Expr) {
        let Expr::Match(arms) = matching else { return };
        let (name, slots) = (&split.name, self.slots_of(split.owner));
        let scrutinee = std::mem::replace(&mut *arms.expr, parse_quote!(#name));
        let template = code!(match __fill { mut #name => { #(let mut #slots;)* __fill } });
        *matching = code::fill(&template, [scrutinee, code::take(matching)]);
    }

    /// The slots for what patterns leave of `owner`, in the order of their declaration.
    pub(super) fn slots_of(&self, owner: ValueId) -> Vec<Ident> {
        let splits = self.plan().splits.iter().filter(|split| split.owner == owner);
        let names = splits
            .clone()
            .flat_map(|split| &split.slots)
            .flat_map(|slots| slots.names.iter().rev());
        let wholes = splits.flat_map(|split| &split.slots).flat_map(|slots| &slots.whole);
        names.map(|(_, slot)| slot).chain(wholes).cloned().collect()
    }

    /// The second stage, which declares the `variables`.
    pub(super) fn take_apart(
        &mut self,
        split: &Split,
        variables: &[(Variable, bool)],
    ) -> TokenStream {
        let (name, names): (_, Vec<_>) =
            (&split.name, variables.iter().map(|(own, _)| &own.ident).collect());
        let matched = |place: TokenStream, pattern: &Pat, moves: TokenStream| {
            code!(
                match #place { #pattern => { #moves (#(#names,)*) } _ => __rt::rematched() }
            )
        };
        let (mut place, mut statements) = (name.to_token_stream(), TokenStream::new());
        let mut value = matched(place.clone(), &split.pattern, code!());
        if split.dereference.is_some() {
            let (pointer, peek) = (Type::of(name), peek(split));
            let is_plain = pointer.ask(Question::IsBox).or(pointer.ask(Question::IsReference));
            place = code!(*#name);
            let [direct, peeked] =
                [place.clone(), code!(*#peek)].map(|own| matched(own, &split.pattern, code!()));
            value = code!({
                let __is_plain = __rt::decide!(#is_plain);
                __rt::when!(__is_plain, #direct, #peeked)
            });
        }
        if let Some(slots) = &split.slots {
            let (gate, claim, owner) = (split.gate(), &slots.gate, Type::of(name));
            statements.extend(code!(__rt::never!(__rt::settle(#gate, #claim));));
            let whole =
                if split.dereference.is_some() { owner.inner(Inner::Target) } else { owner };
            statements.extend(frame::note(&[(Handling::Moved, &[whole])]));
            if let Some(spare) = slots.spare {
                let holder = self.holder(spare);
                place = code!(__rt::decide!(__rt::type_of(&#place)).of(#gate.take(#name, #holder)));
            }
            let filling = slots.whole.as_ref().map(|slot| {
                let value = std::mem::replace(&mut place, slot.to_token_stream());
                code!(#slot = #value;)
            });
            let moves = slots.names.iter().map(|(part, slot)| code!(#slot = #part;));
            let slotted = matched(place, &slots.pattern, moves.collect());
            value = code!(__rt::when!(#gate, { #filling #slotted }, #value));
            self.hoisted.undecided.insert(gate);
        }
        let mutabilities = variables.iter().map(|(own, _)| own.is_mutable.then(|| code!(mut)));
        code! {
            #statements
            #[allow(unreachable_patterns, non_snake_case, unused_mut, unused_variables)]
            #[allow(clippy::used_underscore_binding, clippy::unused_unit)]
            let (#(#mutabilities #names,)*) = #value;
        }
    }
}
