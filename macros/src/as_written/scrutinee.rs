//! The expression that patterns are matched against, and how it can be taken apart.

use proc_macro2::{Ident, TokenStream};
use quote::ToTokens;
use syn::{Error, Expr, Pat};

use super::case::{Case, Origin, Subject};
use super::loans::FieldPath;
use super::shape::{self, is_of_user_type};
use super::variables::Declaration;
use super::walk::Walker;
use crate::body::code::code;
use crate::body::std_macros;
use crate::body::syntax::{self, Place, Projection, bare, bare_pattern};

/// An expression that patterns are matched against.
pub struct Scrutinee {
    pub subject: Subject,
    /// The places that a `&mut` in it may borrow, for each of its parts if it is a tuple.
    pub places: Vec<Vec<FieldPath>>,
    /// The variable, if all that it drops is the matched value.
    owner: Option<usize>,
    /// For a temporary: a tuple beside it for what each pattern leaves over, and the length of that.
    pub rests: (Ident, usize),
}

impl Scrutinee {
    /// The expression, with its rests if it has any. They are dropped just before it.
    pub fn template(&self, rt: &TokenStream) -> TokenStream {
        let empty = (0..self.rests.1).map(|_| code!(#rt::None));
        if self.rests.1 == 0 { code!(__fill) } else { code!(((#(#empty,)*), __fill)) }
    }

    /// A pattern for that.
    pub fn around(&self, pattern: &dyn ToTokens, has_rest: bool) -> TokenStream {
        match &self.rests {
            (_, 0) => code!(#pattern),
            (rests, _) if has_rest => code!((ref mut #rests, #pattern)),
            _ => code!((_, #pattern)),
        }
    }
}

impl Walker {
    pub fn needs_rewriting(&self, pattern: &Pat) -> bool {
        !self.is_constant && !matches!(pattern, Pat::Type(_)) && self.writer.has_variant(pattern)
    }

    pub fn scrutinee(&self, expr: &Expr) -> Scrutinee {
        let place = Place::of(expr);
        let variable =
            syntax::as_ident(place.root).and_then(|name| Some((name, self.variables.find(name)?)));
        let is_whole = place.projections.is_empty();
        let access = match variable {
            Some((_, own)) if is_whole && own.kind.is_reference() => Origin::Reference,
            Some((_, own))
                if own.kind != Declaration::SharedReference
                    && !self.variables.is_captured(own)
                    && place.is_simple() =>
            {
                Origin::Place(expr.to_token_stream())
            }
            None if is_whole && !may_be_place(place.root) => Origin::Temporary,
            _ => Origin::Borrowed,
        };
        let is_owner = place.path().iter().all(|step| *step == Projection::Deref);
        let parts = if let Expr::Tuple(tuple) = bare(expr) {
            tuple.elems.iter().collect()
        } else {
            vec![expr]
        };
        let places = parts.into_iter().map(|part| self.borrowed_places(part)).collect();
        Scrutinee {
            subject: Subject {
                access,
                variable: variable.filter(|_| is_whole).map(|(name, _)| name.clone()),
                behind: variable
                    .filter(|(_, own)| {
                        own.kind == Declaration::UniqueReference
                            && place.path() == [Projection::Deref]
                    })
                    .map(|(name, _)| name.clone()),
                // Nothing can be moved from behind a reference.
                only_borrows: self.is_references(expr)
                    || variable.is_some_and(|(_, own)| own.kind.is_reference()),
                is_moved_in: variable.is_some_and(|(_, own)| {
                    !own.kind.is_reference() && self.variables.is_moved_in(own)
                }),
            },
            places,
            owner: variable
                .filter(|(_, own)| is_owner && !own.may_be_hidden)
                .map(|(_, own)| own.id),
            rests: (self.writer.fresh("rests"), 0),
        }
    }

    pub fn is_references(&self, expr: &Expr) -> bool {
        match bare(expr) {
            Expr::Reference(_) => true,
            Expr::Tuple(tuple) => tuple.elems.iter().all(|own| self.is_references(own)),
            other => syntax::as_ident(other)
                .and_then(|name| self.variables.find(name))
                .is_some_and(|own| own.kind.is_reference()),
        }
    }

    /// The case, and whether it uses the scrutinee's rests. `None` after an error.
    pub fn case(
        &mut self,
        pattern: &Pat,
        guard: Option<&Expr>,
        scrutinee: &mut Scrutinee,
    ) -> Option<(Case, bool)> {
        if scrutinee.subject.is_moved_in
            && self.writer.leaves(pattern)
            && shape::cases(pattern)
                .into_iter()
                .any(|case| self.writer.names.head(case).is_none() && may_capture_parts(case))
        {
            let message = "with `#[as_written]` this closure would capture all of the value, and not only these parts; match on the field itself";
            self.errors.push(Error::new_spanned(pattern, message));
        }
        let Scrutinee { subject, owner, rests: (rests, count), .. } = scrutinee;
        let (variables, before) = (&mut self.variables, *count);
        let case = self.writer.case(pattern, guard, subject, &mut || {
            if !matches!(subject.access, Origin::Temporary) {
                return variables.new_rest((*owner)?).map(ToTokens::into_token_stream);
            }
            let position = syn::Index::from(*count);
            *count += 1;
            Some(code!(#rests.#position))
        });
        case.map_err(|error| self.errors.push(error)).ok().map(|case| (case, *count > before))
    }

    /// The template of an expression that is `Some(value)` if the case matches.
    pub fn choice(
        &self,
        case: &Case,
        scrutinee: &Scrutinee,
        value: &TokenStream,
        otherwise: &TokenStream,
    ) -> TokenStream {
        let (Case { before, pattern, guard, .. }, rt) = (case, &self.writer.rt);
        let (template, pattern) = (scrutinee.template(rt), scrutinee.around(pattern, true));
        code!(({ #before match #template { #pattern if #guard => #rt::Some(#value), #otherwise } }))
    }
}

/// A name may be a `static`, and a macro may expand to anything.
pub fn may_be_place(expr: &Expr) -> bool {
    matches!(expr, Expr::Path(_))
        || matches!(expr, Expr::Macro(call) if std_macros::kind_of(&call.mac).is_none())
}

/// Whether it is written for a tuple or a struct. A closure captures an enum whole.
fn may_capture_parts(pattern: &Pat) -> bool {
    match bare_pattern(pattern) {
        Pat::Struct(syn::PatStruct { path, .. })
        | Pat::TupleStruct(syn::PatTupleStruct { path, .. }) => {
            is_of_user_type(pattern)
                && !syntax::segment(path, 1).is_some_and(syntax::is_capitalised)
        }
        node => matches!(node, Pat::Tuple(_)),
    }
}
