//! The `Drop` impl of a `#[stack_safe]` type.
//!
//! rustc drops the fields after `drop` returns, on the same stack. So when that stack is low,
//! `drop` moves them out first, and has to leave something in their place. What it cannot move
//! without changing the order of destructors, it leaves until the stack is about to end.

use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Error, Field, Result, Type};

use super::options::GuardOptions;
use crate::common::options::Runtime;
use crate::common::spelling::{self, has_empty_value, is_one_of, may_recurse};
use crate::derives::{Case, Outline};

/// `None` if dropping the type cannot recurse unguarded.
pub fn implement(outline: &Outline, options: &GuardOptions) -> Result<Option<TokenStream>> {
    let (runtime, frame) = (&options.runtime, options.frame());
    let recursive: Vec<_> = (outline.variants.iter())
        .filter(|variant| variant.fields.iter().any(|field| may_recurse(&field.ty)))
        .collect();
    let replace = |leaf: &dyn ToTokens| {
        quote! {
            let __left: Self = #leaf;
            let _ = #runtime::core::mem::replace(__node, __left);
        }
    };
    let (moves_self, in_order, out_of_order) = if let Some((_, leaf)) = &options.leaf {
        (true, replace(leaf), None)
    } else if recursive.is_empty() {
        return Ok(None);
    } else if let Some(leaf) = cheapest_value(outline, options) {
        let (descent, replacement) = (descend(outline, true, runtime), replace(&quote!(__leaf())));
        (true, quote!(let __leaf = || #leaf; #descent #replacement), None)
    } else if needs_emptying(outline, &recursive)? {
        let descent = descend(outline, false, runtime);
        let [leading, all] = [true, false].map(|in_order| empty_fields(outline, in_order, runtime));
        (descent.is_some(), quote!(#descent #leading), all)
    } else {
        return Ok(None);
    };
    let frame = if moves_self { quote!(#runtime::frame_moving::<Self>(#frame)) } else { frame };
    let elsewhere = |work| quote!(#runtime::grow(#frame, #runtime::Purpose::Drop, || { #work }););
    let in_order = (!in_order.is_empty()).then(|| elsewhere(in_order));
    let (out_of_order, margin) = (out_of_order.map(elsewhere).into_iter(), options.written_frame());
    let name = outline.name();
    let (parameters, arguments, bounds) = outline.generics.split_for_impl();
    Ok(Some(quote! {
        impl #parameters #runtime::GeneratedDrop for #name #arguments #bounds {}

        #[automatically_derived]
        impl #parameters #runtime::core::ops::Drop for #name #arguments #bounds {
            #[inline]
            #[allow(unreachable_patterns)]
            fn drop(&mut self) {
                #[allow(unused_imports)]
                use #runtime::probe::Unproven as _;

                #runtime::before_drop(#frame, self, |__node| {
                    #in_order
                    #(if #runtime::is_nearly_out(#margin) { #out_of_order })*
                });
            }
        }
    }))
}

/// The variant with the fewest fields, of those that can be made from empty values.
fn cheapest_value(outline: &Outline, options: &GuardOptions) -> Option<TokenStream> {
    let runtime = &options.runtime;
    let variant = (outline.variants.iter())
        .filter(|variant| variant.fields.iter().all(|f| has_empty_value(&f.ty, outline.generics)))
        .min_by_key(|variant| variant.fields.len())?;
    let values = variant.fields.iter().map(|field| {
        let ty = &field.ty;
        quote_spanned!(ty.span()=> <#ty as #runtime::Empty>::empty())
    });
    Some(variant.braced(values))
}

fn is_emptied(field: &Field, outline: &Outline) -> bool {
    may_recurse(&field.ty) && has_empty_value(&field.ty, outline.generics)
}

/// Fails if emptying would leave a link behind. False if `Deep` has left nothing to empty.
fn needs_emptying(outline: &Outline, recursive: &[&Case]) -> Result<bool> {
    for variant in recursive {
        let (left, handled): (Vec<_>, Vec<_>) = (variant.fields.iter())
            .partition(|field| may_recurse(&field.ty) && !is_emptied(field, outline));
        let link_is_handled = handled.iter().any(|field| names_itself(&field.ty, outline));
        let is_link = |field: &&&Field| {
            names_itself(&field.ty, outline)
                || (!link_is_handled && points_onward(&field.ty, outline))
        };
        if let Some(field) = left.iter().find(is_link) {
            return Err(nothing_to_leave(&field.ty));
        }
    }
    let fields = || outline.variants.iter().flat_map(|variant| variant.fields);
    if fields().any(|field| is_emptied(field, outline)) {
        return Ok(true);
    }
    let has_deep = fields().any(|field| is_deep(&field.ty));
    let stuck = fields().find(|field| may_recurse(&field.ty)).filter(|_| !has_deep);
    stuck.map_or(Ok(false), |field| Err(nothing_to_leave(&field.ty)))
}

/// A loop that drops `__node` whole and leaves its last child in its place, while it has one.
///
/// A list then needs no more stack. And emptying alone would drop the children before the fields
/// that precede them.
fn descend(outline: &Outline, has_leaf: bool, runtime: &Runtime) -> Option<TokenStream> {
    let arms: Vec<_> = (outline.variants.iter())
        .filter_map(|variant| {
            let is_other = |Field { ty, .. }: &Field| {
                (has_destructor(ty) && !holds_children(ty, outline))
                    || spelling::is_text_or_slice(ty)
            };
            let last_other = variant.fields.iter().enumerate().filter(|(_, f)| is_other(f)).last();
            let last_other_at = last_other.map(|(position, _)| position);
            // A bare pointer can give up its child only in exchange for a leaf.
            let exchanged = last_other
                .filter(|(_, field)| has_leaf && points_to_own(&field.ty, outline))
                .map(|(position, _)| position);
            let (pattern, links) = bind(variant, |position, field| {
                Some(position) == exchanged
                    || (Some(position) > last_other_at && holds_children(&field.ty, outline))
            });
            let leaf = quote!(__leaf);
            let children = links.iter().enumerate().rev().map(|(index, link)| {
                if index == 0 && exchanged.is_some() {
                    quote_spanned!(link.span()=> #runtime::Owns::<Self>::exchange(#link, #leaf))
                } else {
                    quote_spanned!(link.span()=> #runtime::Links::<Self>::take_last(#link))
                }
            });
            let overtaking = variant.fields.iter().skip(last_other_at.map_or(0, |at| at + 1));
            let quiet = if_quiet(overtaking, runtime);
            (!links.is_empty()).then(|| quote!(#pattern #quiet => { #(#children?;)* }))
        })
        .collect();
    (!arms.is_empty()).then(|| {
        quote! {
            #runtime::descend(__node, |__node| {
                match __node { #(#arms)* _ => {} }
                #runtime::core::ops::ControlFlow::Continue(())
            });
        }
    })
}

/// A `match` that drops what the emptiable fields of `__node` hold. With `in_order`, it stops at the
/// first destructor that has to stay.
fn empty_fields(outline: &Outline, in_order: bool, runtime: &Runtime) -> Option<TokenStream> {
    let arms: Vec<_> = (outline.variants.iter())
        .filter_map(|variant| {
            let stays = |field: &Field| has_destructor(&field.ty) && !is_emptied(field, outline);
            let end = variant.fields.iter().take_while(|field| !in_order || !stays(field)).count();
            let (pattern, fields) =
                bind(variant, |at, field| at < end && is_emptied(field, outline));
            let quiet = in_order.then(|| if_quiet(variant.fields.iter().take(end), runtime));
            let taken =
                fields.iter().map(|field| quote_spanned!(field.span()=> #runtime::take(#field)));
            // In one tuple, so that a panic in one field's destructor still drops the rest here.
            (!fields.is_empty()).then(|| quote!(#pattern #quiet => { let _ = (#(#taken,)*); }))
        })
        .collect();
    (!arms.is_empty()).then(|| quote!(match __node { #(#arms)* _ => {} }))
}

/// A guard by which rustc confirms that those of `fields` that seem to have no destructor have none.
fn if_quiet<'a>(fields: impl Iterator<Item = &'a Field>, runtime: &Runtime) -> TokenStream {
    let types = fields.map(|field| &field.ty).filter(|ty| !has_destructor(ty));
    quote!(if #(<#runtime::probe::Probe<#types>>::__DROPS_QUIETLY &&)* true)
}

/// A pattern that binds the chosen fields, and its variables.
fn bind(variant: &Case, choose: impl Fn(usize, &Field) -> bool) -> (TokenStream, Vec<Ident>) {
    let bindings: Vec<_> = (variant.fields.iter().zip(variant.bindings("self")).enumerate())
        .map(|(position, (field, binding))| choose(position, field).then_some(binding))
        .collect();
    let patterns = bindings.iter().map(|b| b.as_ref().map_or(quote!(_), Ident::to_token_stream));
    (variant.braced(patterns), bindings.into_iter().flatten().collect())
}

/// Whether it matters when it is dropped.
fn has_destructor(ty: &Type) -> bool {
    may_recurse(ty) || is_deep(ty)
}

fn is_deep(ty: &Type) -> bool {
    spelling::contains(ty, &|part| is_one_of(part, &["Deep"]))
}

/// Whether the runtime's `Links<Self>` should be implemented for it.
fn holds_children(ty: &Type, outline: &Outline) -> bool {
    match (spelling::bare(ty), &spelling::parts(ty)[..]) {
        (Type::Array(_), [item]) => holds_children(item, outline),
        (_, [item]) if is_one_of(ty, &["Option"]) => points_to_own(item, outline),
        (_, [item]) if is_one_of(ty, &["Vec"]) => {
            is_own(item, outline) || (is_one_of(item, &["Box"]) && points_to_own(item, outline))
        }
        _ => false,
    }
}

fn points_to_own(ty: &Type, outline: &Outline) -> bool {
    let [target] = spelling::parts(ty)[..] else { return false };
    let is_in_cell = is_one_of(ty, &["Rc", "Arc"])
        && is_one_of(target, &["RefCell", "Mutex", "RwLock"])
        && matches!(spelling::parts(target)[..], [held] if is_own(held, outline));
    is_in_cell || spelling::is_pointer(ty) && is_own(target, outline)
}

/// Whether it is `Self`, with the very same arguments.
fn is_own(ty: &Type, outline: &Outline) -> bool {
    let (name, (_, arguments, _)) = (outline.name(), outline.generics.split_for_impl());
    [quote!(Self), quote!(#name #arguments)].iter().any(|own| spelling::is_named_exactly(ty, own))
}

fn names_itself(ty: &Type, outline: &Outline) -> bool {
    let own_name = outline.name().to_string();
    spelling::contains(ty, &|part| is_one_of(part, &["Self", &own_name]))
}

/// Whether it holds a pointer to a type that may lead back, which a type parameter does not.
fn points_onward(ty: &Type, outline: &Outline) -> bool {
    spelling::contains(ty, &|part| {
        spelling::is_pointer(part)
            && (spelling::parts(part).into_iter()).any(|target| {
                may_recurse(target) && !spelling::is_parameter(target, outline.generics)
            })
    })
}

fn nothing_to_leave(ty: &Type) -> Error {
    Error::new_spanned(
        ty,
        "dropping has to move this field to another stack, and has no cheap value to leave behind; \
         give one with `#[stack_safe(leaf = EXPR)]`, or wrap the pointer in `modcons::Deep`",
    )
}
