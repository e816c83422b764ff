//! The `Drop` impl of a `#[stack_safe]` type.
//!
//! It follows the last link in a loop, and leaves the node where that ends to rustc, which drops the
//! fields after `drop` returns, on the same stack. So when that stack is low, `drop` moves them out
//! first, and has to leave something in their place. What it cannot move without changing the order of
//! destructors, it leaves until the stack is about to end.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::Field;

use super::options::GuardOptions;
use crate::common::options::Runtime;
use crate::common::spelling::{self, has_empty_value, is_one_of};
use crate::derives::links::{self, Search};
use crate::derives::{Case, Outline};

/// What a drop on a low stack leaves behind, as far as spelling can tell.
pub enum Vacating {
    /// The type gets no `Drop` impl, so that its fields can be moved out.
    NoImpl,
    /// This whole value.
    Leaf(TokenStream),
    /// A whole value if rustc finds one, and else the fields that it cannot empty.
    Ask,
}

impl Vacating {
    pub fn of(outline: &Outline, options: &GuardOptions) -> Self {
        if let Some((_, leaf)) = &options.leaf {
            return Self::Leaf(leaf.to_token_stream());
        }
        if !outline.fields().any(may_recurse) {
            return Self::NoImpl;
        }
        if let Some((variant, values)) = outline.cheapest(|_| true, &options.runtime) {
            return Self::Leaf(variant.braced(values));
        }
        let is_left_to_deep = outline.fields().any(is_deep)
            && !outline.fields().any(|field| seems_emptied(field, outline));
        if is_left_to_deep { Self::NoImpl } else { Self::Ask }
    }
}

pub fn may_recurse(field: &Field) -> bool {
    !links::is_flat(field) && spelling::may_recurse(&field.ty)
}

pub fn is_deep(field: &Field) -> bool {
    spelling::contains(&field.ty, &|part| is_one_of(part, &["Deep"]))
}

pub fn seems_emptied(field: &Field, outline: &Outline) -> bool {
    may_recurse(field) && has_empty_value(&field.ty, outline.generics)
}

/// Each variant that might be made of empty values, with the verdicts on that.
///
/// A struct has no use for one, as emptying its fields does the same. It might not be sized, either.
pub fn possible_leaves<'a>(
    outline: &'a Outline,
    runtime: &'a Runtime,
) -> impl Iterator<Item = (&'a Case<'a>, Vec<TokenStream>)> {
    outline.variants.iter().filter(|variant| variant.in_enum).map(|variant| {
        (variant, probes(variant, runtime).map(|probe| quote!(#probe::__HAS_EMPTY)).collect())
    })
}

fn probes<'a>(variant: &'a Case, runtime: &'a Runtime) -> impl Iterator<Item = TokenStream> + 'a {
    variant.fields.iter().map(|field| links::probe(field, runtime))
}

pub fn implement(
    plan: &Vacating,
    outline: &Outline,
    options: &GuardOptions,
) -> Option<TokenStream> {
    let (runtime, frame) = (&options.runtime, options.frame());
    let roomy = quote!(#runtime::core::primitive::usize::saturating_add(#frame, <#runtime::probe::Probe<Self>>::__MOVING_BYTES));
    let elsewhere = |work| quote!(#runtime::grow(#roomy, #runtime::Purpose::Drop, || { #work }););
    let vacate = |leaf: &TokenStream| {
        elsewhere(quote! {
            let __leaf: Self = #leaf;
            let _ = #runtime::core::mem::replace(__node, __leaf);
        })
    };
    let vacating = match plan {
        Vacating::NoImpl => return None,
        Vacating::Leaf(leaf) => vacate(leaf),
        Vacating::Ask => {
            let leaves = possible_leaves(outline, runtime).map(|(variant, verdicts)| {
                let empties = probes(variant, runtime).map(|probe| quote!(#probe::__empty()));
                let vacating = vacate(&variant.braced(empties));
                quote!(if const { #(#runtime::holds(#verdicts))&&* } { #vacating return; })
            });
            let starts = outline.variants.iter().map(|variant| {
                let fields = probes(variant, runtime).map(
                    |probe| quote!((#probe::__IS_INERT, #runtime::holds(#probe::__HAS_EMPTY))),
                );
                quote!(#runtime::Emptying::can_start(&[#(#fields),*]))
            });
            let (emptying, margin) = (empty_fields(outline, runtime), options.written_frame());
            let [in_order, out_of_order] =
                [false, true].map(|may| elsewhere(quote!(__empty(__node, #may);)));
            quote! {
                #(#leaves)*
                let __empty = |__node: &mut Self, __may_overtake| {
                    let __emptying = &mut #runtime::Emptying::new(__may_overtake);
                    #emptying
                };
                __descend(__node, #runtime::list::StackLeft::Low(#roomy));
                if const { #(#starts)||* } { #in_order }
                if #runtime::is_nearly_out(#margin) {
                    __descend(__node, #runtime::list::StackLeft::NearlyOut(#roomy));
                    #out_of_order
                }
            }
        }
    };
    let (name, imports, step) = (outline.name(), links::imports(runtime), step(outline, runtime));
    let ((parameters, arguments, bounds), excuse) =
        (outline.generics.split_for_impl(), outline.excuse());
    Some(quote! {
        impl #parameters #runtime::GeneratedDrop for #name #arguments #bounds {}

        #[automatically_derived]
        impl #parameters #runtime::core::ops::Drop for #name #arguments #bounds {
            #[inline]
            #excuse
            fn drop(&mut self) {
                #imports

                let __descend = |__node: &mut Self, __room| {
                    <#runtime::probe::Probe<Self>>::__descend(__node, __room, |__node, __heir| #step);
                };
                #runtime::before_drop(#frame, self, |__node| { #vacating });
                __descend(self, #runtime::list::StackLeft::Ample);
            }
        }
    })
}

/// A `match` that drops `__node` if it has an heir, and else leaves it as it is.
fn step(outline: &Outline, runtime: &Runtime) -> TokenStream {
    let arms = outline.variants.iter().filter_map(|variant| {
        let fields = variant.bindings("self");
        let Search { can_succeed, statements, drop_rest } =
            outline.find_heir(variant, &fields, runtime)?;
        let pattern = variant.braced(&fields);
        Some(quote!(#pattern => if #can_succeed {
            #statements
            if #runtime::list::Heir::is_found(__heir) { #drop_rest }
        }))
    });
    quote!(match __node { #(#arms)* _ => {} })
}

/// A `match` that drops what `__emptying` takes from the fields of `__node`.
fn empty_fields(outline: &Outline, runtime: &Runtime) -> TokenStream {
    let arms = outline.variants.iter().map(|variant| {
        let bindings = variant.bindings("self");
        let taken = probes(variant, runtime).zip(&bindings).map(
            |(probe, binding)| quote!(#probe::__take(#binding, __emptying, #probe::__IS_INERT)),
        );
        let pattern = variant.braced(&bindings);
        // In one tuple, so that a panic in one field's destructor still drops the rest here.
        quote!(#pattern => { let _ = (#(#taken,)*); })
    });
    quote!(match __node { #(#arms)* })
}
