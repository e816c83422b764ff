//! The derives that a type lists.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::punctuated::Punctuated;
use syn::{Attribute, Path, Result, Token};

use super::{Trait, name_from};
use crate::common::options::Runtime;

pub fn listed(attrs: &[Attribute]) -> Result<Vec<Path>> {
    let lists = attrs.iter().filter(|attr| is_std(attr.path(), "derive")).map(paths);
    Ok(lists.collect::<Result<Vec<_>>>()?.into_iter().flatten().collect())
}

pub fn paths(attr: &Attribute) -> Result<Punctuated<Path, Token![,]>> {
    attr.parse_args_with(Punctuated::parse_terminated)
}

pub fn is_std(path: &Path, name: &str) -> bool {
    name_from(path, &["core", "std"]).is_some_and(|found| found == name)
}

pub fn is_serde(path: &Path) -> bool {
    name_from(path, &["serde", "serde_derive"])
        .is_some_and(|name| name == "Serialize" || name == "Deserialize")
}

/// Makes rustc check that each derive that was taken for the standard one is.
///
/// A macro that is in scope is ambiguous with a different one of its name from a glob import. The
/// probe without the import keeps the user's own `use std::hash::Hash` from being unused.
pub fn prove_standard(taken: &[Path], runtime: &Runtime) -> TokenStream {
    let written = |wanted| taken.iter().find(|path| Trait::named_by(path) == Some(wanted));
    let paths = Trait::ALL.map(|derived| {
        written(derived).map(ToTokens::to_token_stream).or_else(|| {
            let is_implied = [Trait::PartialEq, Trait::PartialOrd].contains(&derived)
                && written(Trait::PartialOrd).or(written(Trait::Ord)).is_some();
            is_implied.then(|| derived.path(runtime))
        })
    });
    let eq = written(Trait::Ord).map(|_| quote!(#runtime::core::cmp::Eq));
    let paths = paths.into_iter().chain([eq]).flatten();
    let probe = quote!(
        #[derive(#(#paths),*)]
        struct __Probe;
    );
    quote! {
        const _: () = { #probe };
        const _: () = { use #runtime::std_derives::*; #probe };
    }
}
