//! `#[stack_safe]` on a struct or enum.
//!
//! The attribute only takes the derives that recurse out of their lists, and adds a derive of its
//! own. That one does the work, because rustc applies `#[cfg]` to variants and fields before it
//! runs a derive.

use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, quote};
use syn::{Attribute, DeriveInput, Error, Result, parse_quote};

use super::dropping::{self, Vacating};
use super::options::GuardOptions;
use super::{vouching, written};

use crate::common::options::{self, Runtime};
use crate::common::{inert, show};
use crate::derives::{self, Access, Case, Outline, Trait, is_serde, is_std, paths, prove_standard};

/// The first half: hands the type on to `derive`.
pub fn delegate(mut input: DeriveInput, options: &GuardOptions) -> Result<TokenStream> {
    if let Some(packed) = derives::reprs(&input.attrs).find(|repr| repr == "packed") {
        let message = "the fields of a packed type cannot be borrowed; remove `packed`, or wrap \
                       the links in `modcons::Deep` instead";
        return Err(Error::new(packed.span(), message));
    }
    let is_derive = |attr: &Attribute| is_std(attr.path(), "derive");
    let GuardOptions { runtime, written, .. } = options;
    let first = input.attrs.iter().position(is_derive).unwrap_or(input.attrs.len());
    if first < input.attrs.len()
        && input.attrs[..first].iter().any(inert::may_be_macro)
        && !options::is_again(written)
    {
        // That macro has to see the derives as they were written, so come back after it.
        let again = runtime.again("stack_safe", written);
        input.attrs.insert(first, parse_quote!(#again));
        return Ok(input.into_token_stream());
    }
    let lists: Vec<_> =
        input.attrs.iter().filter(|attr| is_derive(attr)).map(paths).collect::<Result<_>>()?;
    // A `Copy` type owns nothing, so neither its clone nor its drop recurses.
    let is_copy = lists.iter().flatten().any(|path| is_std(path, "Copy"));

    let (mut taken, mut last) = (Vec::new(), first);
    let attrs = input.attrs.iter_mut().enumerate();
    for ((position, attr), list) in attrs.filter(|(_, attr)| is_derive(attr)).zip(lists) {
        let (ours, theirs): (Vec<_>, Vec<_>) =
            list.into_iter().partition(|path| match Trait::named_by(path) {
                Some(Trait::Clone) => !is_copy,
                Some(_) => true,
                None => is_serde(path),
            });
        last = if ours.is_empty() { last } else { position };
        taken.extend(ours);
        if let syn::Meta::List(list) = &mut attr.meta {
            list.tokens = quote!(#(#theirs),*);
        }
    }
    if let Some(path) = taken.iter().find(|path| is_serde(path) && !cfg!(feature = "serde")) {
        let message = "this derive needs the `serde` feature of modcons to be stack-safe; enable \
                       it, or put the derive above `#[stack_safe]`";
        return Err(Error::new_spanned(path, message));
    }
    if let (Some((span, _)), true) = (&options.leaf, is_copy) {
        return Err(Error::new(*span, "a `Copy` type has nothing to drop; remove `leaf`"));
    }

    // All that were taken run in place of the first list.
    let message = "the stack-safe derives below this macro would not see its changes; move it above \
                   the first `#[derive]`";
    input.attrs.extend(inert::require(&input.attrs[first..last], message, runtime));
    let no_drop = (is_copy && options.no_drop.is_none()).then(|| quote!(no_drop,));
    input.attrs.splice(
        first..first,
        [
            parse_quote!(#[derive(#runtime::StackSafe)]),
            parse_quote!(#[__stack_safe(#no_drop #written)]),
            parse_quote!(#[__stack_safe_derives(#(#taken),*)]),
        ],
    );
    Ok(input.into_token_stream())
}

/// The second half: the impls.
pub fn derive(item: TokenStream) -> TokenStream {
    let mut impls = TokenStream::new();
    if let Err(error) = implement(item, &mut impls) {
        impls.extend(error.into_compile_error());
    }
    impls
}

fn implement(item: TokenStream, impls: &mut TokenStream) -> Result<()> {
    let input: DeriveInput = syn::parse2(item)?;
    let helper = |name| {
        let attr = input.attrs.iter().find(|attr| attr.path().is_ident(name));
        attr.ok_or_else(|| Error::new(input.ident.span(), "use `#[stack_safe]`, not its derive"))
    };
    let options = GuardOptions::parse(&helper("__stack_safe")?.parse_args()?)?;
    let taken = paths(helper("__stack_safe_derives")?)?;
    let outline = Outline::of(&input)?;

    let runtime = &options.runtime;
    let mut drop = None;
    if options.no_drop.is_none() {
        let plan = Vacating::of(&outline, &options);
        drop = dropping::implement(&plan, &outline, &options);
        impls.extend(vouching::implement(&plan, &outline, runtime));
    }
    drop.to_tokens(impls);
    impls.extend(written::implement(&input, &outline, drop.is_some(), runtime));
    impls.extend(outline.node(&InPlace(&options)));
    for path in &taken {
        if let Some(derived) = Trait::named_by(path) {
            impls.extend(derives::implement(derived, &outline, &InPlace(&options)));
        } else {
            #[cfg(feature = "serde")]
            impls.extend(
                super::serde::implement(path, &input, drop.is_some(), &options)
                    .unwrap_or_else(Error::into_compile_error),
            );
        }
    }
    impls.extend(prove_standard(&Vec::from_iter(taken), &options.runtime));
    show::if_wanted(&input.ident, impls)
}

/// Reaches the fields of an ordinary struct or enum, once there is room for them.
struct InPlace<'a>(&'a GuardOptions);

impl Access for InPlace<'_> {
    fn runtime(&self) -> &Runtime {
        &self.0.runtime
    }

    fn scrutinee(&self, reference: &TokenStream) -> TokenStream {
        reference.clone()
    }

    fn pattern(&self, variant: &Case, bindings: &[Ident]) -> TokenStream {
        variant.braced(bindings)
    }

    fn take(&self, _: &TokenStream, _: &Case, bindings: &[Ident]) -> TokenStream {
        let core = self.runtime().core();
        quote!(#(let #bindings = unsafe { #core::ptr::read(#bindings) };)*)
    }

    fn filler(&self, _: &Case, _: &TokenStream) -> Option<TokenStream> {
        let core = self.runtime().core();
        Some(quote!(#core::mem::MaybeUninit::uninit()))
    }

    fn discriminant(&self, reference: &TokenStream) -> TokenStream {
        let runtime = self.runtime();
        quote!(#runtime::core::mem::discriminant(#reference))
    }

    fn construct(&self, variant: &Case, values: Vec<TokenStream>) -> TokenStream {
        variant.braced(values)
    }

    fn method(
        &self,
        _: Trait,
        output: &TokenStream,
        same_call: &TokenStream,
        body: &TokenStream,
    ) -> TokenStream {
        let guard = derives::guard(&self.0.runtime, &self.0.frame(), output, same_call);
        quote!(#guard #body)
    }
}
