//! What an impl that wraps serde's own derive has to know about it.

pub mod attrs;
pub mod bounds;

use proc_macro2::TokenStream;
use quote::quote;
use syn::{Generics, Path};

use attrs::Direction;

/// What the derive at `path` does.
pub fn direction(path: &Path) -> Direction {
    let serializes = path.segments.last().is_some_and(|last| last.ident == "Serialize");
    if serializes { Direction::Serialize } else { Direction::Deserialize }
}

/// The trait's method, for an impl with these `generics`. Its argument is `__format`.
pub fn signature(direction: Direction, generics: &Generics, serde: &TokenStream) -> TokenStream {
    let result = quote!(::core::result::Result);
    if direction == Direction::Serialize {
        return quote! {
            fn serialize<__S: #serde::Serializer>(&self, __format: __S) -> #result<__S::Ok, __S::Error>
        };
    }
    let lifetime = generics.lifetimes().find(|param| param.lifetime.ident == "de");
    let lifetime = lifetime.map_or_else(|| quote!('static), |_| quote!('de));
    quote! {
        fn deserialize<__D: #serde::Deserializer<#lifetime>>(__format: __D) -> #result<Self, __D::Error>
    }
}
