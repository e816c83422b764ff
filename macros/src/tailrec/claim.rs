//! What a macro guesses about types, as a question that rustc answers with a verdict.

use proc_macro2::{Ident, Span, TokenStream};
use quote::ToTokens;

use crate::body::code::code;
use crate::body::syntax::{self, Place, Projection};

/// A question about one type. The runtime has a type of each name.
#[derive(Clone, Copy, Debug)]
pub enum Question {
    HasDerefImpl,
    HasDropImpl,
    IsArena,
    IsBox,
    IsContainer,
    IsCopy,
    IsCounted,
    IsDeepBox,
    IsInert,
    IsIterable,
    IsIterator,
    IsMutReference,
    IsOption,
    IsPinned,
    IsReference,
    IsRefillable,
    IsResult,
    IsUnion,
}

/// A question about two types.
#[derive(Clone, Copy, Debug)]
pub enum Relation {
    Allocates,
    Gives,
    Links,
    Refers,
    Same,
}

/// A type that is found from another, or else is that type itself.
#[derive(Clone, Copy, Debug)]
pub enum Inner {
    CloneableTarget,
    DerefMutTarget,
    DerefTarget,
    Elements,
    Failure,
    Pointee,
    Success,
    Target,
    Unboxed,
}

fn answer(name: impl std::fmt::Debug, types: &[&Type]) -> TokenStream {
    let name = Ident::new(&format!("{name:?}"), Span::call_site());
    code!(__rt::#name(#(#types),*).__answer())
}

/// Code for a value that stands for a type. It is only for code that never runs.
#[derive(Clone)]
pub struct Type {
    code: TokenStream,
    may_hold_closure: bool,
}

impl Type {
    /// A variable that holds a type.
    pub fn token(token: &Ident) -> Self {
        Self::written(token.to_token_stream())
    }

    /// `Self`.
    pub fn own() -> Self {
        Self::named(&code!(Self))
    }

    /// The type that is written as `ty`.
    pub fn named(ty: &impl ToTokens) -> Self {
        Self::written(code!(__rt::Ty::<#ty>::NEW))
    }

    /// The type of an expression.
    pub fn of(expr: &impl ToTokens) -> Self {
        let is_field = syn::parse2(expr.to_token_stream()).is_ok_and(|expr| {
            let place = Place::of(&expr);
            let is_variable =
                syntax::as_ident(place.root).is_some_and(|root| !syntax::is_capitalised(root));
            is_variable && matches!(place.path().last(), Some(Projection::Field(_)))
        });
        // The field of a packed struct cannot be borrowed.
        Self::written(if is_field {
            code!(__rt::type_at(&raw const #expr))
        } else {
            code!(__rt::ty!(#expr))
        })
    }

    fn written(code: TokenStream) -> Self {
        Self { code, may_hold_closure: false }
    }

    pub fn inner(&self, inner: Inner) -> Self {
        Self { code: answer(inner, &[self]), ..*self }
    }

    /// This type if the claim holds, and else one that any question can be asked of.
    pub fn only_if(&self, claim: &Claim) -> Self {
        Self { code: code!(#claim.only(#self)), ..*self }
    }

    /// rustc knows whether a closure is `Copy` only after the whole body, so one is taken not to be.
    pub fn with_closure(self, may_hold_closure: bool) -> Self {
        Self { may_hold_closure, ..self }
    }

    pub fn ask(&self, question: Question) -> Claim {
        if self.may_hold_closure && matches!(question, Question::IsCopy) {
            return Claim::Known(false);
        }
        Claim::Asked(answer(question, &[self]))
    }

    pub fn relate(&self, relation: Relation, other: &Self) -> Claim {
        Claim::Asked(answer(relation, &[self, other]))
    }

    pub fn is(&self, other: &Self) -> Claim {
        self.relate(Relation::Same, other)
    }

    /// That nobody can tell when a value of it is dropped. This cannot be negated.
    pub fn is_harmless(&self) -> Claim {
        Claim::Asked(code!(__rt::is_harmless!(#self)))
    }

    /// That dropping a value of it does nothing. This cannot be negated.
    pub fn needs_no_drop(&self) -> Claim {
        Claim::Asked(code!(__rt::needs_no_drop(#self)))
    }

    /// That dropping a value of it does no more than drop its fields.
    pub fn drops_only_fields(&self) -> Claim {
        Claim::Asked(code!(__rt::drops_only_fields!(#self)))
    }

    /// That reaching one of its fields runs no `Deref` impl but std's.
    pub fn has_no_deref(&self) -> Claim {
        let target = self.inner(Inner::Pointee).inner(Inner::Pointee).inner(Inner::Pointee);
        !target.ask(Question::HasDerefImpl)
    }
}

impl ToTokens for Type {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        self.code.to_tokens(tokens);
    }
}

#[derive(Clone)]
pub enum Claim {
    /// The macro can tell by itself.
    Known(bool),
    /// Code for the verdict.
    Asked(TokenStream),
}

impl Claim {
    /// The verdict in a variable.
    pub fn verdict(name: &Ident) -> Self {
        Self::Asked(name.to_token_stream())
    }

    pub fn and(self, other: Self) -> Self {
        match (self, other) {
            (Self::Known(true), only) | (only, Self::Known(true)) => only,
            (Self::Known(false), _) | (_, Self::Known(false)) => Self::Known(false),
            (first, second) => Self::Asked(code!(#first.and(#second))),
        }
    }

    pub fn or(self, other: Self) -> Self {
        match (self, other) {
            (Self::Known(false), only) | (only, Self::Known(false)) => only,
            (Self::Known(true), _) | (_, Self::Known(true)) => Self::Known(true),
            (first, second) => Self::Asked(code!(#first.or(#second))),
        }
    }

    pub fn all(claims: impl IntoIterator<Item = Self>) -> Self {
        Self::nested(claims.into_iter().collect(), true, Self::and)
    }

    pub fn any(claims: impl IntoIterator<Item = Self>) -> Self {
        Self::nested(claims.into_iter().collect(), false, Self::or)
    }

    /// Joins them in pairs, to a depth that rustc's recursion limit never meets.
    fn nested(mut claims: Vec<Self>, if_none: bool, join: fn(Self, Self) -> Self) -> Self {
        if claims.len() < 2 {
            return claims.pop().unwrap_or(Self::Known(if_none));
        }
        let right = claims.split_off(claims.len() / 2);
        join(Self::nested(claims, if_none, join), Self::nested(right, if_none, join))
    }

    /// The claim, where `statements` declare what it names.
    pub fn after(self, statements: &TokenStream) -> Self {
        match self {
            Self::Asked(verdict) if !statements.is_empty() => {
                Self::Asked(code!({ #statements #verdict }))
            }
            other => other,
        }
    }

    pub fn is_known(&self, answer: bool) -> bool {
        matches!(self, Self::Known(own) if *own == answer)
    }

    /// The statement that puts the verdict in a variable.
    pub fn decided(&self, name: &Ident) -> TokenStream {
        code!(let #name = __rt::decide!(#self);)
    }
}

impl std::ops::Not for Claim {
    type Output = Self;

    fn not(self) -> Self {
        match self {
            Self::Known(answer) => Self::Known(!answer),
            Self::Asked(verdict) => Self::Asked(code!(#verdict.negated())),
        }
    }
}

impl ToTokens for Claim {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        tokens.extend(match self {
            Self::Known(true) => code!(__rt::Yes),
            Self::Known(false) => code!(__rt::No),
            Self::Asked(verdict) => verdict.clone(),
        });
    }
}
