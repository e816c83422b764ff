//! Splits the pattern of a temporary into what rustc can match by itself, and the parts that it cannot.

use proc_macro2::{Ident, TokenStream};
use syn::Pat;

use super::Writer;
use super::bind::{self, Order};
use super::case::{Origin, Subject};
use super::shape::{self, binds, is_of_user_type, with_children};
use crate::body::code::code;
use crate::body::pattern;
use crate::body::syntax::bare_pattern;

/// A part of the value that rustc's pattern binds, with the rest of the user's pattern for it.
pub struct Root {
    pub variable: Ident,
    /// The place that a guard sees.
    pub place: TokenStream,
    pub pattern: Pat,
    pub is_moved: bool,
    pub order: Order,
}

/// How far the split has come.
struct Outside {
    order: Order,
    /// Whether a part that stays in the temporary has been passed.
    is_past_a_stay: bool,
    /// Whether the parts of a tuple that are not bound are moved too.
    moves_all: bool,
}

impl Writer {
    /// The outside of `written`, if the value is a temporary that its roots can be moved out of.
    ///
    /// What the outside leaves then stays in the temporary, and is dropped as it always was.
    pub fn temporary_roots(
        &self,
        written: &Pat,
        subject: &Subject,
        roots: &mut Vec<Root>,
    ) -> Option<Pat> {
        matches!(subject.access, Origin::Temporary).then_some(())?;
        // If a variant leaves fields, all that is left goes to the rests, which keeps its order.
        let is_partial =
            |part: &Pat| self.names.head(part).is_some() && binds(part) && self.leaves(part);
        let moves_all = !subject.only_borrows && pattern::contains(written, &is_partial);
        let mut state = Outside { order: Order::Known, is_past_a_stay: false, moves_all };
        let outer = self.outside(written, &mut state, true, roots);
        let refers =
            |own: &pattern::Bound| own.written.by_ref.is_some() && !own.is_behind_reference;
        (!roots.iter().any(|root| pattern::bindings(&root.pattern).iter().any(refers)))
            .then_some(outer)
    }

    fn outside(
        &self,
        pattern: &Pat,
        state: &mut Outside,
        is_in_tuples: bool,
        roots: &mut Vec<Root>,
    ) -> Pat {
        let node = bare_pattern(pattern);
        let is_left_over = state.moves_all
            && is_in_tuples
            && !binds(node)
            && !pattern::is_rest(node)
            && self.leaves(node);
        if !is_left_over && !binds(node) && !self.has_variant(node) {
            state.is_past_a_stay |= self.leaves(node);
            return pattern.clone();
        } else if !is_left_over
            && self.names.head(node).is_none()
            && !matches!(node, Pat::Ident(_) | Pat::Or(_) | Pat::Reference(_))
        {
            let order = state.order;
            state.order = order.inside(node, self);
            let is_in_tuples = is_in_tuples && matches!(node, Pat::Tuple(_));
            let outer =
                with_children(node, |child| self.outside(child, state, is_in_tuples, roots));
            state.order = order;
            state.is_past_a_stay |= is_of_user_type(node);
            return outer;
        }
        // An empty variant is moved too, so that the loop finds nothing left in the temporary.
        let is_empty = is_in_tuples && self.names.head(node).is_some() && !self.leaves(node);
        let (variable, is_moved) =
            (self.fresh("root"), binds(node) || is_left_over || is_empty && !roots.is_empty());
        let (mut pattern, mut outer) =
            (node.clone(), if is_moved { code!(#variable) } else { code!(ref #variable) });
        if let (Pat::Ident(binding), false) = (&mut pattern, is_left_over) {
            if binding.subpat.as_ref().is_none_or(|(_, inner)| pattern::is_rest(inner)) {
                let (modifiers, rest) =
                    (bind::modifiers(binding), binding.subpat.take().map(|_| code!(@ ..)));
                (binding.by_ref, binding.mutability, outer) =
                    (None, None, code!(#modifiers #variable #rest));
            }
        }
        let place = if is_moved { code!(#variable) } else { code!(*#variable) };
        roots.push(Root {
            variable,
            place,
            pattern,
            is_moved,
            order: state.order.unless(state.is_past_a_stay),
        });
        state.is_past_a_stay |= !is_moved && self.leaves(node);
        shape::pattern(&outer)
    }
}
