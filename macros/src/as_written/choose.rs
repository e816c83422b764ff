//! Tests a pattern and its guard through references, so that nothing is taken apart before an arm is chosen.

use proc_macro2::{Ident, TokenStream};
use syn::{Pat, PatIdent};

use super::Writer;
use super::bind::modifiers;
use super::shape::{self, binds, with_children};
use crate::body::code::code;
use crate::body::pattern::{self, is_irrefutable};
use crate::body::syntax::bare_pattern;
use crate::common::diagnostics::located;

/// A place, and the pattern that it still has to match.
type Pending = (TokenStream, Pat);

pub struct Chooser<'a> {
    pub writer: &'a Writer,
    /// Whether a guard will look at the pattern's variables.
    pub is_guarded: bool,
    /// Whether a `move` closure has to capture all of the value, also with the plain pattern.
    pub must_capture_whole: bool,
}

impl Chooser<'_> {
    /// An expression for whether each place matches its pattern, and then `next` holds.
    pub fn all(&self, parts: Vec<Pending>, next: TokenStream) -> TokenStream {
        parts
            .into_iter()
            .rfold(next, |next, (place, pattern)| self.test(&place, &pattern, None, next))
    }

    /// `mode` is that of the variant, if `place` is one of its fields.
    fn test(
        &self,
        place: &TokenStream,
        pattern: &Pat,
        mode: Option<&Ident>,
        next: TokenStream,
    ) -> TokenStream {
        let (rt, shows) = (&self.writer.rt, self.is_guarded && binds(pattern));
        // The place as the plain pattern sees it, and what goes around a pattern for that.
        let (seen, around) = match mode.filter(|_| shows) {
            Some(mode) => (code!(*#mode.__show(&#place)), Some(code!(#rt::Field))),
            None => (place.clone(), None),
        };
        match bare_pattern(pattern) {
            _ if !shows && is_irrefutable(pattern) => return next,
            _ if around.is_none() && self.writer.names.head(pattern).is_some() => {
                return self.variant(place, pattern, next);
            }
            Pat::Ident(PatIdent { by_ref, mutability, ident, subpat: None, .. }) if shows => {
                // A guard cannot write through it.
                let mutability = mutability.filter(|_| by_ref.is_none());
                return self.looking(&seen, &code!(#around(#by_ref #mutability #ident)), &next);
            }
            _ => {}
        }

        // The parts are only borrowed. Code that never runs finds the types that the plain pattern gives them.
        let mut parts = Vec::new();
        let (borrowing, plain) = self.outer(pattern, shows, &mut parts);
        let (mut types, mut pending) = (Vec::new(), Vec::new());
        for (variable, pattern) in &parts {
            let ty = shows.then(|| self.writer.fresh("type"));
            let place =
                ty.as_ref().map_or(code!(*#variable), |ty| code!(*#rt::shown(#ty, #variable)));
            types.extend(ty.map(|ty| (ty, variable)));
            pending.extend(pattern.iter().map(|pattern| (place.clone(), pattern.clone())));
        }
        let (next, (types, variables)): (_, (Vec<_>, Vec<_>)) =
            (self.all(pending, next), types.into_iter().unzip());
        let probe = (shows || pattern::contains(pattern, &may_be_variable)).then(|| {
            code! {
                #(let #types = #rt::Ty::NEW;)*
                #rt::never!(match #seen { #around(#plain) => { #(#types.is(&#variables);)* } _ => {} });
            }
        });
        code!({ #probe match #place { #borrowing if #next => true, _ => false } })
    }

    /// Whether `next` holds with `pattern`, which is one name, bound to `place`.
    ///
    /// A binding moves only once its guard has passed, and this one never does.
    fn looking(
        &self,
        place: &TokenStream,
        pattern: &TokenStream,
        next: &TokenStream,
    ) -> TokenStream {
        let holds = self.writer.fresh("holds");
        code!({
            let mut #holds = false;
            match #place {
                #[allow(unused_variables, unused_mut, unused_parens)]
                #pattern if { #holds = #next; false } && loop {} => false,
                _ => #holds,
            }
        })
    }

    fn variant(&self, place: &TokenStream, pattern: &Pat, next: TokenStream) -> TokenStream {
        let (writer, rt) = (self.writer, &self.writer.rt);
        let Some(head) = writer.names.head(pattern) else { return next };
        let variants = located(code!(&__variants), head.span());
        let checks = [
            writer.names.check_glob(&head.ty).then(|| code!(#rt::can_glob(#variants);)),
            self.must_capture_whole.then(|| code!(#rt::is_captured_whole(#variants);)),
        ];
        let (mode, all) = (writer.fresh("mode"), writer.fresh("fields"));
        let (statements, fields) = writer.fields(pattern, &all, false);
        let next =
            fields.into_iter().rfold(next, |next, shape::Field { pattern, variable, .. }| {
                self.test(&code!(**#variable), pattern, Some(&mode), next)
            });
        let peeked = head.ask(code!(#rt::Peek(&#place)));
        code!(match #peeked {
            #rt::Some((#mode, (__variants, #all))) => { #(#checks)* #statements #next }
            #rt::None => false,
        })
    }

    /// What rustc can match of `pattern` by itself, twice: as it borrows the `parts`, and as it was written.
    ///
    /// The parts are its variants, and its variables if it `shows` them, each with the patterns for it.
    fn outer(&self, pattern: &Pat, shows: bool, parts: &mut Vec<(Ident, Vec<Pat>)>) -> (Pat, Pat) {
        let mut part = |patterns, modifiers: TokenStream, rest: Option<TokenStream>| {
            let variable = self.writer.fresh("value");
            parts.push((variable.clone(), patterns));
            (
                shape::pattern(&code!(ref #variable #rest)),
                shape::pattern(&code!(#modifiers #variable #rest)),
            )
        };
        match bare_pattern(pattern) {
            node if self.writer.names.head(node).is_some() => {
                part(vec![node.clone()], code!(), None)
            }
            // This does not compile if the name is a variable after all.
            node if may_be_variable(node) => (node.clone(), shape::pattern(&code!((#node | _)))),
            Pat::Ident(binding) if !pattern::is_unit(binding) => {
                let inner = binding.subpat.as_ref().map(|(_, inner)| &**inner);
                if !shows {
                    return self.outer(inner.unwrap_or(&shape::pattern(&code!(_))), shows, parts);
                }
                let (name, rest) = (
                    &binding.ident,
                    inner.filter(|own| pattern::is_rest(own)).map(|_| code!(@ ..)),
                );
                let inner = inner.filter(|_| rest.is_none());
                // What is inside `ref name @` is matched against the value, and not the reference.
                let inner = inner
                    .map(|own| if binding.by_ref.is_some() { code!(&(#own)) } else { code!(#own) });
                let patterns =
                    inner.into_iter().chain([code!(#name)]).map(|own| shape::pattern(&own));
                part(patterns.collect(), modifiers(binding), rest)
            }
            node => {
                let mut plain = Vec::new();
                let borrowing = with_children(node, |child| {
                    let (borrowing, own) = self.outer(child, shows, parts);
                    plain.push(own);
                    borrowing
                });
                let mut plain = plain.into_iter();
                (
                    borrowing,
                    with_children(node, |child| plain.next().unwrap_or_else(|| child.clone())),
                )
            }
        }
    }
}

/// Whether it is a name in capitals, which is taken for a constant or a unit variant.
fn may_be_variable(pattern: &Pat) -> bool {
    matches!(pattern, Pat::Ident(name) if pattern::is_unit(name) && name.ident != "None")
}
