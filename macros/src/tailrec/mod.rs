//! `#[tailrec_mod_constr]`, and [`reuse_cells`], which is the same without the loop.
//!
//! [`group`] finds the functions. [`flow`] lists what each one does, and [`analysis`] makes a [`plan`]
//! of that. [`report`] says what the user has to know, and [`emit`] writes the code.

mod analysis;
mod awaits;
mod claim;
mod conditions;
mod context;
mod emit;
mod flow;
mod frame;
mod group;
mod known;
mod loops;
mod markers;
mod obstacle;
mod options;
mod plan;
mod report;
pub mod reuse_cells;
mod shallow;
#[cfg(test)]
mod tests;
mod wrappers;

use proc_macro2::TokenStream;
use quote::quote;
use syn::Item;

use self::group::Group;
pub use self::markers::strip_all;
use self::options::Options;
use self::plan::Plan;
use crate::common::cfg;
use crate::common::diagnostics::Errors;

pub fn expand(args: &TokenStream, tokens: &TokenStream) -> syn::Result<TokenStream> {
    let options = Options::parse(args.clone())?;
    let mut item: Item = syn::parse2(tokens.clone())?;
    group::check_kind(&item, tokens, markers::ATTRIBUTE, "this item cannot become a loop")?;
    if wrappers::make_way(&mut item, &options, args) {
        return Ok(quote!(#item));
    }
    if let Some(again) = cfg::settle(&mut item, &options.runtime, markers::ATTRIBUTE, args) {
        return Ok(quote!(#again #tokens));
    }
    wrappers::refuse_later(&mut item, &options);

    let mut group = Group::collect(item, &options)?;
    let mut errors = Errors::default();
    let mut plans = plans(&group, &mut errors);
    let loops = loops::form(&mut plans, &group);
    let warnings = report::report(&mut group, &plans, &mut errors);
    if let Err(error) = errors.finish() {
        // Without its boxes, an `async fn` that calls itself would be a second error.
        let is_async = group.members.iter().any(|member| member.function.sig.asyncness.is_some());
        let guard = is_async.then(|| awaits::guard(&options.runtime));
        let (item, error) = (markers::strip_all(tokens.clone()), error.into_compile_error());
        return Ok(quote!(#guard #item #error));
    }
    emit::group(group, &plans, &loops, &warnings, &options.runtime)
}

fn plans(group: &Group, errors: &mut Errors) -> Vec<Plan> {
    (0..group.members.len()).map(|member| analysis::analyse(group, member, errors)).collect()
}
