//! Tests a pattern and its guard through references, so that nothing is taken apart before an arm is chosen.

use proc_macro2::TokenStream;
use syn::Pat;

use super::Writer;
use super::shape::{self, binds, with_children};
use crate::tailrec::code::code;
use crate::tailrec::pattern::{self, is_irrefutable};
use crate::tailrec::syntax::bare_pattern;

/// A place, and the pattern that it still has to match.
type Pending = (TokenStream, Pat);

pub struct Chooser<'a> {
    pub writer: &'a Writer,
    /// Whether a guard will look at the pattern's variables.
    pub is_guarded: bool,
}

impl Chooser<'_> {
    /// An expression for whether each place matches its pattern, and then `next` holds.
    pub fn all(&self, parts: Vec<Pending>, next: TokenStream) -> TokenStream {
        parts
            .into_iter()
            .rfold(next, |next, (place, pattern)| self.test(&place, &pattern, false, next))
    }

    /// `is_field` if `place` is the runtime's `Field`, or a reference to one.
    fn test(
        &self,
        place: &TokenStream,
        pattern: &Pat,
        is_field: bool,
        next: TokenStream,
    ) -> TokenStream {
        let (rt, shows) = (&self.writer.rt, self.is_guarded && binds(pattern));
        if !shows && is_irrefutable(pattern) {
            return next;
        } else if !is_field && self.writer.names.head(pattern).is_some() {
            return self.variant(place, pattern, next);
        }
        let mut pending = Vec::new();
        let mut outer = self.outer(pattern, shows, &mut pending);
        if is_field {
            outer = shape::pattern(&code!(#rt::Field(#outer)));
        }
        let next = self.all(pending, next);
        if !shows {
            return code!(match #place { #outer if #next => true, _ => false });
        }
        // A binding moves only once its guard has passed, and this one never does.
        let holds = self.writer.fresh("holds");
        code!({
            let mut #holds = false;
            match #place {
                #[allow(unused_variables, unused_mut)]
                #outer if { #holds = #holds || (#next); false } && loop {} => false,
                _ => #holds,
            }
        })
    }

    fn variant(&self, place: &TokenStream, pattern: &Pat, next: TokenStream) -> TokenStream {
        let (writer, rt) = (self.writer, &self.writer.rt);
        let method = writer.names.head(pattern).map(|head| head.method());
        let (mode, all) = (writer.fresh("mode"), writer.fresh("fields"));
        let (statements, fields) = writer.fields(pattern, &all, &code!(&));
        let next =
            fields.into_iter().rfold(next, |next, shape::Field { pattern, variable, .. }| {
                if self.is_guarded && binds(pattern) {
                    self.test(&code!(*#mode.__show(&**#variable)), pattern, true, next)
                } else {
                    self.test(&code!(**#variable), pattern, false, next)
                }
            });
        code!(match #method(#rt::Peek(&#place)) {
            #rt::Some((#mode, (_, #all))) => { #statements #next }
            #rt::None => false,
        })
    }

    /// What rustc can match of `pattern` by itself. It has its variables only if it `shows` them.
    fn outer(&self, pattern: &Pat, shows: bool, pending: &mut Vec<Pending>) -> Pat {
        if self.writer.names.head(pattern).is_some() {
            let value = self.writer.fresh("value");
            let (binding, place) = if shows {
                (code!(#value), code!(#value))
            } else {
                (code!(ref #value), code!(*#value))
            };
            pending.push((place, pattern.clone()));
            return shape::pattern(&binding);
        }
        match bare_pattern(pattern) {
            Pat::Ident(binding) if !pattern::is_unit(binding) => {
                let (mut own, name) = (binding.clone(), &binding.ident);
                if !shows {
                    let inner =
                        binding.subpat.as_ref().map(|(_, inner)| self.outer(inner, shows, pending));
                    return inner.unwrap_or_else(|| shape::pattern(&code!(_)));
                }
                // A guard cannot write through it.
                own.mutability.take_if(|_| binding.by_ref.is_some());
                if let Some((_, inner)) = own.subpat.take_if(|(_, inner)| !pattern::is_rest(inner))
                {
                    pending.push((
                        if own.by_ref.is_some() { code!(*#name) } else { code!(#name) },
                        *inner,
                    ));
                }
                Pat::Ident(own)
            }
            _ => with_children(pattern, |child| self.outer(child, shows, pending)),
        }
    }
}
