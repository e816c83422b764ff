//! `#[tailrec_mod_constr]`.
//!
//! [`members`] finds the functions, [`analyse`] makes a [`plan`] for each, [`loops`] sorts them into
//! loops, [`report`] says what the user has to know, and [`expand`] writes the code.

mod analyse;
mod expand;
mod loops;
mod markers;
mod members;
mod options;
mod plan;
mod report;
mod resolve;
mod syntax;

use proc_macro2::TokenStream;
use quote::quote;
use syn::Item;

pub use self::markers::strip_all;
use self::members::Group;
use self::options::Options;
use crate::common::cfg;
use crate::common::diagnostics::Errors;

pub fn expand(args: &TokenStream, item: &TokenStream) -> TokenStream {
    try_expand(args, item).unwrap_or_else(|error| {
        let mut output = markers::strip_all(item.clone());
        output.extend(error.into_compile_error());
        output
    })
}

fn try_expand(args: &TokenStream, tokens: &TokenStream) -> syn::Result<TokenStream> {
    let options = Options::parse(args.clone())?;
    let mut item: Item = syn::parse2(tokens.clone())?;
    members::check_kind(&item, tokens)?;
    if let Some(again) = cfg::settle(&mut item, &options.runtime, "tailrec_mod_constr", args) {
        return Ok(quote!(#again #tokens));
    }

    let mut group = Group::collect(item, &options)?;
    let mut errors = Errors::default();
    let analysed = group.members.iter().enumerate();
    let analysed = analysed
        .map(|(id, member)| analyse::analyse(&member.function, id, &group.callees, &mut errors));
    let (mut plans, usages): (Vec<_>, Vec<_>) = analysed.unzip();
    let loops = loops::form(&mut plans, &group);
    for (usage, plan) in usages.into_iter().zip(&mut plans) {
        usage.plan_reuse(plan);
    }
    let warnings = report::report(&mut group, &plans, &mut errors);
    errors.finish()?;
    expand::group(group, &plans, &loops, warnings, &options.runtime)
}
