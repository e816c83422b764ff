//! What a field is, going by its attributes and how its type is written. rustc checks each guess.

use proc_macro2::{Span, TokenStream};
use quote::{quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{
    Attribute, Error, Expr, Generics, Meta, PathArguments, Type, TypeParamBound, WherePredicate,
};

use super::width::{is_compound, most_bits, non_zero};
use crate::common::diagnostics::located;
use crate::common::spelling::{self, INTEGERS, bare, is_among, is_one_of, is_scalar};

pub const HELPERS: [&str; 5] = ["bits", "spill", "canonical_nan", "pack", "whole"];

pub enum Kind {
    Scalar(Squeeze),
    /// `()` or `PhantomData`.
    Empty,
    Reference,
    Function,
    /// `Box` or `&mut`, with its target.
    Unique(Box<Type>),
    /// `Rc` or `Arc`.
    Counted,
    /// `String`, `Vec`, or a `Cow` of a `str` or slice.
    Buffer,
    /// `#[pack]`, or a [compound](is_compound) type.
    Declared,
    /// `#[pack]` where a union may stand too, with the constant that says whether the type is `Pack`.
    DeclaredOrUnion(TokenStream),
    /// `#[pack(pointer)]`.
    DeclaredPointer,
    /// With the type in the option.
    Optional(Box<Kind>, Box<Type>),
    Whole,
}

/// How a number is made smaller.
pub enum Squeeze {
    None,
    Bits(Box<Expr>),
    Spill,
    CanonicalNan,
}

pub fn is_helper(attr: &Attribute) -> bool {
    HELPERS.iter().any(|name| attr.path().is_ident(name))
}

pub fn is_integer(ty: &Type) -> bool {
    is_one_of(ty, &INTEGERS)
}

pub fn is_long_integer(ty: &Type) -> bool {
    is_one_of(ty, &["i64", "u64", "isize", "usize"])
}

/// Whether it is a name that tells nothing about its type.
fn may_be_alias(ty: &Type, generics: &Generics) -> bool {
    matches!(bare(ty), Type::Path(_))
        && matches!(Kind::by_spelling(ty, generics), Kind::Whole)
        && spelling::parts(ty).is_empty()
        && !spelling::mentions_parameter(ty, generics)
}

impl Kind {
    pub fn of(field: &syn::Field, generics: &Generics) -> syn::Result<Self> {
        let mut helpers = field.attrs.iter().filter(|attr| is_helper(attr));
        let (Some(attr), ty) = (helpers.next(), &field.ty) else {
            return Ok(Self::by_spelling(&field.ty, generics));
        };
        if let Some(second) = helpers.next() {
            return Err(Error::new_spanned(
                second,
                "a field is stored in one way; remove this or the attribute before it",
            ));
        }
        let (name, may_be_alias) =
            (attr.path().require_ident()?.to_string(), may_be_alias(ty, generics));
        let is_float = may_be_alias || is_one_of(ty, &["f64"]);
        let problem = match (name.as_str(), &attr.meta) {
            ("bits", Meta::List(list)) if is_integer(ty) || may_be_alias => {
                let width: Expr = list.parse_args()?;
                check_width(&width, ty)?;
                return Ok(Self::Scalar(Squeeze::Bits(Box::new(width))));
            }
            ("bits", Meta::List(_)) => {
                "`#[bits]` is for an integer; derive `Pack` for this type, or remove it"
            }
            ("bits", _) => "expected `#[bits(N)]`",
            ("pack", Meta::Path(_)) if spelling::is_parameter(ty, generics) => {
                "a type parameter has no one size; put it behind a pointer, or make the variant `#[boxed]`"
            }
            ("pack", Meta::Path(_)) => return Ok(Self::Declared),
            ("pack", Meta::List(list)) if list.tokens.to_string() == "pointer" => {
                return Ok(Self::DeclaredPointer);
            }
            ("pack", _) => "expected `#[pack]` or `#[pack(pointer)]`",
            (_, Meta::List(_) | Meta::NameValue(_)) => {
                "this attribute takes no arguments; remove them"
            }
            ("spill", _) if is_float || is_long_integer(ty) => {
                return Ok(Self::Scalar(Squeeze::Spill));
            }
            ("spill", _) => {
                "`#[spill]` is for `i64`, `u64`, `isize`, `usize` and `f64`; make the variant `#[boxed]` instead"
            }
            ("canonical_nan", _) if is_float => return Ok(Self::Scalar(Squeeze::CanonicalNan)),
            ("canonical_nan", _) => "`#[canonical_nan]` is for `f64`; remove it",
            _ => return Ok(Self::Whole),
        };
        Err(Error::new_spanned(attr, problem))
    }

    pub fn by_spelling(ty: &Type, generics: &Generics) -> Self {
        if pointee(ty).is_some_and(|target| may_be_unsized(spelling::tail(target), generics))
            || spelling::is_parameter(ty, generics)
        {
            return Self::Whole;
        }
        match (bare(ty), pointee(ty), &spelling::parts(ty)[..]) {
            (Type::Reference(reference), ..) if reference.mutability.is_none() => Self::Reference,
            (_, Some(_), _) if is_one_of(ty, &["Rc", "Arc"]) => Self::Counted,
            (_, Some(target), _) => Self::Unique(Box::new(target.clone())),
            _ if is_buffer(ty) => Self::Buffer,
            (Type::FnPtr(_), ..) => Self::Function,
            (Type::Tuple(_), _, []) => Self::Empty,
            _ if is_compound(ty, generics) => Self::Declared,
            _ if is_one_of(ty, &["PhantomData"]) => Self::Empty,
            _ if is_scalar(ty) || non_zero(ty).is_some() => Self::Scalar(Squeeze::None),
            (_, _, [inner]) if is_one_of(ty, &["Option"]) => {
                match Self::by_spelling(inner, generics) {
                    Self::Whole => Self::Whole,
                    // Only the null address is there for a `None`.
                    Self::Optional(kind, _) if matches!(*kind, Self::Buffer) => Self::Whole,
                    kind => Self::Optional(Box::new(kind), Box::new((*inner).clone())),
                }
            }
            _ => Self::Whole,
        }
    }

    /// Whether it is viewed by value.
    pub fn is_copy(&self) -> bool {
        match self {
            Self::Scalar(_) | Self::Empty | Self::Reference | Self::Function | Self::Declared => {
                true
            }
            Self::Optional(inner, _) => inner.is_copy(),
            _ => false,
        }
    }

    pub fn spills(&self) -> bool {
        matches!(self, Self::Scalar(Squeeze::Spill))
    }

    /// Whether a value of its type may be too large for some `#[bits]`.
    pub fn may_misfit(&self) -> bool {
        matches!(
            self.innermost(),
            Self::Scalar(Squeeze::Bits(_)) | Self::Declared | Self::DeclaredOrUnion(_)
        )
    }

    /// Whether it may have something to drop.
    pub fn owns(&self) -> bool {
        !self.is_copy() || self.spills()
    }

    /// What is in all its options.
    pub fn innermost(&self) -> &Self {
        if let Self::Optional(inner, _) = self { inner.innermost() } else { self }
    }

    /// The runtime's `Codec` for a field of this kind, whose type is `ty`.
    pub fn codec(&self, ty: &Type, rt: &TokenStream) -> TokenStream {
        match (self, &spelling::parts(ty)[..]) {
            (Self::Scalar(Squeeze::Bits(width)), _) => quote!(#rt::Narrow<#ty, { #width }>),
            (Self::Scalar(Squeeze::Spill), _) => quote!(#rt::Spill<#ty>),
            (Self::Scalar(Squeeze::CanonicalNan), _) => quote!(#rt::Canonical),
            (Self::Function, _) => quote!(#rt::Function<#ty>),
            (Self::Optional(kind, _), [inner]) => {
                let inner = kind.codec(inner, rt);
                quote!(#rt::Optional<#inner>)
            }
            (Self::Whole, _) => quote!(#rt::Whole<#ty>),
            (Self::DeclaredOrUnion(is_pack), _) => {
                quote!(#rt::If<{ #is_pack }, #rt::Packed<#ty>, #rt::Whole<#ty>>)
            }
            // The error for a type that is not `Pack` is shown at this path.
            _ => {
                let (path, span) =
                    (located(rt.clone(), ty.span()), Span::call_site().located_at(ty.span()));
                quote_spanned!(span=> #path::Packed<#ty>)
            }
        }
    }
}

/// Whether it is written as std's string, vector or `Cow` is, and not as those of other crates are.
fn is_buffer(ty: &Type) -> bool {
    let Type::Path(syn::TypePath { path, .. }) = bare(ty) else { return false };
    let (Some(first), Some(last)) = (path.segments.first(), path.segments.last()) else {
        return false;
    };
    let argument_count = match &last.arguments {
        PathArguments::AngleBracketed(list) => list.args.len(),
        _ => 0,
    };
    let is_std = path.segments.len() == 1
        || is_among(&first.ident, &["std", "alloc", "string", "vec", "borrow"]);
    is_std
        && match (&spelling::parts(ty)[..], argument_count) {
            ([], 0) => is_one_of(ty, &["String"]),
            ([_], 1) => is_one_of(ty, &["Vec"]),
            ([target], 2) => is_one_of(ty, &["Cow"]) && spelling::is_text_or_slice(target),
            _ => false,
        }
}

/// The runtime checks a width that is no literal, or that depends on the target.
fn check_width(width: &Expr, ty: &Type) -> syn::Result<()> {
    let Expr::Lit(syn::ExprLit { lit: syn::Lit::Int(written), .. }) = width else { return Ok(()) };
    let most = if is_integer(ty) { most_bits(ty).unwrap_or(usize::BITS) } else { u128::BITS };
    if (1..=most).contains(&written.base10_parse()?) {
        return Ok(());
    }
    Err(Error::new(
        written.span(),
        format!("this integer has {most} bits; write a number from 1 to {most}"),
    ))
}

/// The target, if the type is written as a reference or one of std's pointers.
pub fn pointee(ty: &Type) -> Option<&Type> {
    match (bare(ty), &spelling::parts(ty)[..]) {
        (Type::Reference(reference), _) => Some(&reference.elem),
        (_, [target]) if spelling::is_pointer(ty) => Some(target),
        _ => None,
    }
}

/// Whether it is a type parameter with `?Sized`, so that a pointer to it has no one size.
fn may_be_unsized(ty: &Type, generics: &Generics) -> bool {
    let is_relaxed = |bound: &TypeParamBound| matches!(bound, TypeParamBound::Trait(bound) if bound.maybe.is_some());
    let predicates = generics.where_clause.iter().flat_map(|clause| &clause.predicates);
    generics.type_params().filter(|param| spelling::name(ty) == Some(&param.ident)).any(|param| {
        param.bounds.iter().any(is_relaxed)
            || predicates.clone().any(|predicate| {
                matches!(predicate, WherePredicate::Type(on)
                    if spelling::name(&on.bounded_ty) == Some(&param.ident) && on.bounds.iter().any(is_relaxed))
            })
    })
}
