//! Where a return type seems to hold a future, a stream or an iterator.

use proc_macro2::{Ident, Span, TokenStream};
use quote::quote;
use syn::punctuated::Punctuated;
use syn::spanned::Spanned;
use syn::{GenericArgument, PathArguments, PathSegment, Token, Type, TypeParamBound};

use crate::common::options::Runtime;
use crate::common::spelling::{self, is_among, is_one_of};

const ITERATORS: &[&str] =
    &["Iterator", "DoubleEndedIterator", "ExactSizeIterator", "FusedIterator"];
/// Lazy, but the wrapper does not implement them.
const REFINED: &[&str] = &["FusedFuture", "TryFuture", "FusedStream", "TryStream"];
/// The other traits that the wrapper has whenever its value does.
const KEPT: &[&str] =
    &["Clone", "Debug", "RefUnwindSafe", "Send", "Sized", "Sync", "Unpin", "UnwindSafe"];

type Bounds = Punctuated<TypeParamBound, Token![+]>;
type Result<T> = std::result::Result<T, Unguarded>;

/// Why something lazy in a result cannot be guarded.
pub struct Unguarded {
    pub span: Span,
    pub message: &'static str,
    /// Whether it is the result itself, and not something that the result holds.
    pub is_whole: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Lazy {
    Iterator,
    Future,
    Stream,
}

/// The runtime has a type for each of these, and rustc checks that the value fits it.
pub enum Shape {
    AsIs,
    /// A name that may be an alias of an `Object`.
    Unknown,
    /// `impl Iterator`.
    Opaque(Lazy),
    /// `impl IntoIterator`.
    Converts(Lazy),
    /// `Box<dyn Iterator>`.
    Object(Lazy),
    /// The value of an `Option` or a `Result`.
    Inside(Box<Shape>),
    Pair(Box<[Shape; 2]>),
}

impl Shape {
    /// Fails if `ty` has a lazy part that cannot be guarded.
    pub fn of(ty: &Type) -> Result<Self> {
        let parts = spelling::parts(ty);
        let name = spelling::name(ty).map(Ident::to_string).unwrap_or_default();
        if let Some(lazy) = Lazy::of_object(ty)? {
            return Ok(Self::Object(lazy.if_enabled(ty.span())?));
        }
        match (spelling::bare(ty), &parts[..]) {
            (Type::ImplTrait(opaque), _) => Self::of_opaque(&opaque.bounds),
            (Type::Tuple(_), [first, second]) => {
                let pair = [Self::of(first)?, Self::of(second)?];
                let is_lazy = pair.iter().any(Self::is_lazy);
                Ok(if is_lazy { Self::Pair(Box::new(pair)) } else { Self::AsIs })
            }
            (_, [value, others @ ..]) if name == "Option" || name.ends_with("Result") => {
                refuse_if_lazy(others)?;
                Ok(match Self::of(value)? {
                    Self::AsIs if name == "Option" || name == "Result" => Self::AsIs,
                    Self::AsIs | Self::Unknown => Self::Unknown,
                    lazy => Self::Inside(Box::new(lazy)),
                })
            }
            (bare, _) => {
                refuse_if_lazy(&parts)?;
                let is_known = spelling::is_scalar(bare) || is_one_of(ty, &["String", "Vec"]);
                let is_named = matches!(bare, Type::Path(_) | Type::Macro(_));
                Ok(if is_named && !is_known { Self::Unknown } else { Self::AsIs })
            }
        }
    }

    fn of_opaque(bounds: &Bounds) -> Result<Self> {
        let of_trait = |bound: &PathSegment| match bound.ident.to_string().as_str() {
            "IntoIterator" => Some(Self::Converts(Lazy::Iterator)),
            "IntoFuture" => Some(Self::Converts(Lazy::Future)),
            _ => Lazy::of_trait(bound).map(Self::Opaque),
        };
        let Some((main, shape)) = traits(bounds).find_map(|bound| Some((bound, of_trait(bound)?)))
        else {
            return Ok(Self::AsIs);
        };
        let is_forwarded = |bound: &PathSegment| match shape {
            Self::Opaque(lazy) => {
                Lazy::of_trait(bound) == Some(lazy) && !is_among(&bound.ident, REFINED)
            }
            // The type that it converts to will be another.
            _ => bound.ident == main.ident && !binds(bound, &["IntoIter", "IntoFuture"]),
        };
        if let Some(lost) =
            traits(bounds).find(|bound| !is_forwarded(bound) && !is_among(&bound.ident, KEPT))
        {
            return Err(lost_bound(lost));
        }
        if let Self::Opaque(lazy) = shape {
            lazy.if_enabled(main.ident.span())?;
        }
        Ok(shape)
    }

    pub fn is_lazy(&self) -> bool {
        !matches!(self, Self::AsIs | Self::Unknown)
    }

    /// Whether guarding it gives a value of another type.
    pub fn changes_type(&self) -> bool {
        match self {
            Self::AsIs | Self::Unknown | Self::Object(_) => false,
            Self::Opaque(_) | Self::Converts(_) => true,
            Self::Inside(shape) => shape.changes_type(),
            Self::Pair(shapes) => shapes.iter().any(Self::changes_type),
        }
    }

    /// The shape within any `Option`s and `Result`s.
    pub fn innermost(&self) -> &Self {
        if let Self::Inside(shape) = self { shape.innermost() } else { self }
    }

    pub fn to_type(&self, runtime: &Runtime) -> TokenStream {
        let inner = |shape: &Self| match shape {
            // One wrong guess would leave the other half of a pair unguarded too.
            Self::Unknown => Self::AsIs.to_type(runtime),
            _ => shape.to_type(runtime),
        };
        let name = match self {
            Self::AsIs => quote!(AsIs),
            Self::Unknown | Self::Object(_) => quote!(Object),
            Self::Opaque(Lazy::Iterator) => quote!(Iterates),
            Self::Opaque(Lazy::Future) => quote!(Awaits),
            Self::Opaque(Lazy::Stream) => quote!(Streams),
            Self::Converts(lazy) => {
                let target = inner(&Self::Opaque(*lazy));
                quote!(Converts<#target>)
            }
            Self::Inside(shape) => {
                let value = inner(shape);
                quote!(Inside<#value>)
            }
            Self::Pair(shapes) => {
                let shapes = shapes.iter().map(inner);
                return quote!((#(#shapes),*));
            }
        };
        quote!(#runtime::lazy::#name)
    }
}

impl Lazy {
    fn of_trait(bound: &PathSegment) -> Option<Self> {
        match bound.ident.to_string().as_str() {
            "Future" | "FusedFuture" | "TryFuture" => Some(Self::Future),
            // Parsers have a `Stream` too, which has no `Item`.
            "Stream" => binds(bound, &["Item"]).then_some(Self::Stream),
            "FusedStream" | "TryStream" => Some(Self::Stream),
            _ => is_among(&bound.ident, ITERATORS).then_some(Self::Iterator),
        }
    }

    /// What a boxed trait object is. The runtime's `Boxed` has an impl for each that passes.
    fn of_object(ty: &Type) -> Result<Option<Self>> {
        if is_one_of(ty, &["BoxFuture", "LocalBoxFuture"]) {
            return Ok(Some(Self::Future));
        } else if is_one_of(ty, &["BoxStream", "LocalBoxStream"]) {
            return Ok(Some(Self::Stream));
        }
        let pinned = content(ty, "Pin");
        let Some(Type::TraitObject(object)) = content(pinned.unwrap_or(ty), "Box") else {
            return Ok(None);
        };
        let Some(lazy) = traits(&object.bounds).find_map(Self::of_trait) else { return Ok(None) };
        let is_covered = |bound: &PathSegment| match bound.ident.to_string().as_str() {
            "Send" | "Sync" | "Future" | "Stream" => true,
            "Unpin" => lazy != Self::Iterator && pinned.is_none(),
            _ => is_among(&bound.ident, ITERATORS) && pinned.is_none(),
        };
        let lost = traits(&object.bounds).find(|bound| !is_covered(bound));
        lost.map_or(Ok(Some(lazy)), |lost| Err(lost_bound(lost)))
    }

    fn if_enabled(self, span: Span) -> Result<Self> {
        if self == Self::Stream && !cfg!(feature = "stream") {
            let message = "this stream is not guarded when it is polled; turn on the `stream` \
                           feature of `modcons`";
            return Err(Unguarded { span, message, is_whole: true });
        }
        Ok(self)
    }
}

/// What a pinned, boxed future gives.
pub fn output_of(ty: &Type) -> Option<&Type> {
    if let Some(output) = content(ty, "BoxFuture").or_else(|| content(ty, "LocalBoxFuture")) {
        return Some(output);
    }
    let Type::TraitObject(object) = content(content(ty, "Pin")?, "Box")? else { return None };
    let future = traits(&object.bounds).find(|bound| bound.ident == "Future")?;
    let PathArguments::AngleBracketed(arguments) = &future.arguments else { return None };
    match arguments.args.first()? {
        GenericArgument::AssocType(binding) if binding.ident == "Output" => Some(&binding.ty),
        _ => None,
    }
}

/// The `T` of a `wrapper<T>`.
fn content<'a>(ty: &'a Type, wrapper: &str) -> Option<&'a Type> {
    match spelling::parts(ty)[..] {
        [content] if is_one_of(ty, &[wrapper]) => Some(spelling::bare(content)),
        _ => None,
    }
}

/// The last segment of each trait's path.
fn traits(bounds: &Bounds) -> impl Iterator<Item = &PathSegment> {
    bounds.iter().filter_map(|bound| match bound {
        TypeParamBound::Trait(bound) => bound.path.segments.last(),
        _ => None,
    })
}

/// Whether the bound says something about one of these associated types.
fn binds(bound: &PathSegment, names: &[&str]) -> bool {
    let PathArguments::AngleBracketed(arguments) = &bound.arguments else { return false };
    arguments.args.iter().any(|argument| match argument {
        GenericArgument::AssocType(binding) => is_among(&binding.ident, names),
        GenericArgument::Constraint(binding) => is_among(&binding.ident, names),
        _ => false,
    })
}

fn lost_bound(bound: &PathSegment) -> Unguarded {
    let message = "the result is not guarded when it runs, since the guard would not keep this \
                   bound; remove the bound, or recurse in a marked function whose result lacks it";
    Unguarded { span: bound.ident.span(), message, is_whole: true }
}

fn refuse_if_lazy(parts: &[&Type]) -> Result<()> {
    for part in parts {
        if Shape::of(part).map_or(true, |shape| shape.is_lazy()) {
            let message = "this is not guarded when it runs, since the guard cannot reach into the \
                           type around it; make it in a marked function that returns it alone";
            return Err(Unguarded { span: part.span(), message, is_whole: false });
        }
    }
    Ok(())
}
