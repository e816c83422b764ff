//! The standard derives, with the results of rustc's own, for a type whose fields are reached in
//! some way that the caller describes.

mod bounds;
mod clone;
mod debug;
pub mod links;
mod list;
mod methods;
mod outline;
#[cfg(feature = "serde")]
pub mod serde;

use proc_macro2::{Ident, TokenStream};
use quote::quote;
use syn::Path;

use crate::common::diagnostics::located;
use crate::common::options::Runtime;
use crate::common::spelling::is_among;

pub use bounds::with_bound;
pub use list::{is_serde, is_std, listed, paths, prove_standard};
pub use outline::{
    Case, Eraser, Outline, exhaustive_vis, generated, integer_repr, local, members, reprs,
};

/// How generated code takes a value apart and puts one together.
pub trait Access {
    fn runtime(&self) -> &Runtime;

    /// What to match on, given an expression of type `&Self`.
    fn scrutinee(&self, reference: &TokenStream) -> TokenStream;

    /// A pattern for the scrutinee that binds a reference to each field.
    fn pattern(&self, variant: &Case, bindings: &[Ident]) -> TokenStream;

    /// Statements that bind the references instead, where a pattern cannot.
    fn bind(&self, _reference: &TokenStream, _variant: &Case, _bindings: &[Ident]) -> TokenStream {
        TokenStream::new()
    }

    /// As `bind`, where the last field must be writable if it holds a node in place.
    fn bind_mut(
        &self,
        _reference: &TokenStream,
        _variant: &Case,
        _bindings: &[Ident],
    ) -> TokenStream {
        TokenStream::new()
    }

    /// Statements after the pattern that bind the fields themselves, of a node that is not dropped.
    fn take(&self, reference: &TokenStream, variant: &Case, bindings: &[Ident]) -> TokenStream;

    /// A bound link, which leads to a node for as long as `reference` lasts.
    fn lasting(&self, _variant: &Case, link: &Ident, _reference: &TokenStream) -> TokenStream {
        quote!(#link)
    }

    /// A `MaybeUninit<Self>` for a hole of the variant, in a clone of the node at `reference`.
    fn filler(&self, variant: &Case, reference: &TokenStream) -> Option<TokenStream>;

    /// A value that compares equal and hashes as the plain enum's discriminant does.
    fn discriminant(&self, reference: &TokenStream) -> TokenStream;

    /// A test for whether two nodes of the variant need no comparing, as they are one value.
    fn are_one(&self, _variant: &Case, _references: [TokenStream; 2]) -> Option<TokenStream> {
        None
    }

    /// A function to clone the field at `position` with, if one is faster than its `Clone`.
    fn cloner(&self, _variant: &Case, _position: usize) -> Option<TokenStream> {
        None
    }

    /// An expression of type `Self`.
    fn construct(&self, variant: &Case, values: Vec<TokenStream>) -> TokenStream;

    /// All of a method that returns `output`, given what rustc would derive. `same_call` calls it again.
    fn method(
        &self,
        derived: Trait,
        output: &TokenStream,
        same_call: &TokenStream,
        body: &TokenStream,
    ) -> TokenStream;
}

/// The derives that visit fields. `Eq` and `Copy` have no code, so rustc's own serve.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Trait {
    Clone,
    Debug,
    PartialEq,
    PartialOrd,
    Ord,
    Hash,
}

impl Trait {
    pub const ALL: [Self; 6] =
        [Self::Clone, Self::Debug, Self::PartialEq, Self::PartialOrd, Self::Ord, Self::Hash];

    pub fn named_by(path: &Path) -> Option<Self> {
        let name = name_from(path, &["core", "std"])?;
        Self::ALL.into_iter().find(|derived| name == derived.module_and_name().1)
    }

    pub fn path(self, runtime: &Runtime) -> TokenStream {
        let (module, name) = self.module_and_name();
        let [module, name] = [module, name].map(|word| quote::format_ident!("{word}"));
        quote!(#runtime::core::#module::#name)
    }

    fn module_and_name(self) -> (&'static str, &'static str) {
        match self {
            Self::Clone => ("clone", "Clone"),
            Self::Debug => ("fmt", "Debug"),
            Self::PartialEq => ("cmp", "PartialEq"),
            Self::PartialOrd => ("cmp", "PartialOrd"),
            Self::Ord => ("cmp", "Ord"),
            Self::Hash => ("hash", "Hash"),
        }
    }
}

/// The name at the end of `path`, if it stands alone or the path starts at one of `crates`.
pub fn name_from<'a>(path: &'a Path, crates: &[&str]) -> Option<&'a Ident> {
    let (first, last) = (path.segments.first()?, path.segments.last()?);
    (path.segments.len() == 1 || is_among(&first.ident, crates)).then_some(&last.ident)
}

pub fn implement(derived: Trait, outline: &Outline, access: &dyn Access) -> TokenStream {
    let (name, path) = (outline.name(), derived.path(access.runtime()));
    let generics = bounds::with_bound(outline, &path);
    let (parameters, arguments, bounds) = generics.split_for_impl();
    let (method, excuse) = (methods::method(derived, outline, access), outline.excuse());
    quote! {
        #[automatically_derived]
        impl #parameters #path for #name #arguments #bounds {
            #[inline]
            #excuse
            #method
        }
    }
}

/// An impl of a trait that has no methods.
pub fn marker(path: &TokenStream, outline: &Outline) -> TokenStream {
    let (name, generics) = (outline.name(), bounds::with_bound(outline, path));
    let (parameters, arguments, bounds) = generics.split_for_impl();
    quote!(#[automatically_derived] impl #parameters #path for #name #arguments #bounds {})
}

/// The constant that fails with `message` at the type's `name`, if the type implements `Drop`.
pub fn drop_check(name: &Ident, message: &str, runtime: &Runtime) -> TokenStream {
    // The error is shown at the macro's path.
    let refusal = located(quote!(#runtime::core::panic!(#message)), name.span());
    let imports = links::imports(runtime);
    quote! {
        const HAS_NO_DROP_TO_SKIP: () = {
            #imports
            if <#runtime::probe::Probe<Self>>::__HAS_DROP_IMPL && #runtime::MAY_RUN { #refusal }
        };
    }
}

/// A prologue that starts the method again on another stack, if this one is low.
///
/// That leaves the rest of the method just as rustc would derive it.
pub fn guard(
    runtime: &Runtime,
    frame: &TokenStream,
    output: &TokenStream,
    same_call: &TokenStream,
) -> TokenStream {
    let frame = quote!(#runtime::frame_moving::<#output>(#frame));
    quote! {
        if !#runtime::has_room(#frame) {
            return #runtime::grow(#frame, #runtime::Purpose::Call, move || #same_call);
        }
    }
}
