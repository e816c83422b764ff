//! Has rustc find each field of a `#[stack_safe]` type whose drop may recurse with no guard.
//!
//! Traits decide whether a field is fine. Spelling only decides whether one that is not gets an error
//! or a warning.

use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::ext::IdentExt;
use syn::spanned::Spanned;
use syn::{Field, Type};

use super::dropping::{Vacating, is_deep, may_recurse, possible_leaves, seems_emptied};
use crate::common::options::Runtime;
use crate::common::spelling::{self, is_one_of};
use crate::common::visit_mut::VisitMut;
use crate::derives::links::{self, probe};
use crate::derives::{Case, Eraser, Outline};

/// The impl by which other marked types can hold this one, with the checks of its fields.
pub fn implement(plan: &Vacating, outline: &Outline, runtime: &Runtime) -> TokenStream {
    let leaves: Vec<_> = match plan {
        Vacating::Leaf(_) => return outline.vouch(|_| false, &quote!(), runtime),
        Vacating::NoImpl => Vec::new(),
        Vacating::Ask => possible_leaves(outline, runtime).map(|(_, verdicts)| verdicts).collect(),
    };
    let checker = Checker {
        outline,
        runtime,
        empties: matches!(plan, Vacating::Ask),
        seems_unguarded: !outline.fields().any(|f| seems_emptied(f, outline) || is_deep(f)),
        has_only_parameters: (outline.fields().filter(|field| may_recurse(field)))
            .all(|field| spelling::is_parameter(&field.ty, outline.generics)),
    };
    let excuse = outline.excuse();
    let (mut names, mut messages, mut checks) = (Vec::new(), Vec::new(), Vec::new());
    for Check { verdict, message, is_error, span } in
        outline.variants.iter().flat_map(|variant| checker.check(variant))
    {
        let name = format_ident!("drop_{}", names.len());
        let level = is_error.then(|| quote!(#[deny(deprecated)]));
        // rustc reports no such use in a derive's own tokens.
        let usage = Ident::new(&name.to_string(), span);
        let [variable, usage] =
            [quote_spanned!(span=> __field), quote_spanned!(span=> __field.#usage)];
        checks.push(quote! {
            #excuse
            let #variable = #runtime::pick::<_, __Guarded, __Unguarded>(#verdict);
            #level
            let () = #usage;
        });
        names.push(name);
        messages.push(message);
    }
    let imports = links::imports(runtime);
    let checking = quote! {
        fn check_fields() {
            #imports
            #excuse
            let __has_leaf = #runtime::any_of!(#([#(#leaves),*])*);
            #(#checks)*
        }
    };
    let stays = |field: &Field| may_recurse(field) && !seems_emptied(field, outline);
    let (vouching, levels) = (outline.vouch(stays, &checking, runtime), outline.lint_levels());
    // Stable Rust has no warning that depends on a type, other than for the use of a deprecated item.
    quote! {
        #(#levels)*
        const _: () = {
            struct __Guarded { #(#names: ()),* }
            struct __Unguarded { #(#[deprecated(note = #messages)] #names: ()),* }
            #vouching
        };
    }
}

/// What to report about one field, unless rustc's verdict on it is yes.
struct Check {
    verdict: TokenStream,
    message: String,
    is_error: bool,
    span: Span,
}

struct Checker<'a> {
    outline: &'a Outline<'a>,
    runtime: &'a Runtime,
    /// Whether there is a `Drop` impl to empty a field.
    empties: bool,
    /// Whether no field is written as one that would put a guard in a cycle.
    seems_unguarded: bool,
    has_only_parameters: bool,
}

impl Checker<'_> {
    fn check(&self, variant: &Case) -> Vec<Check> {
        let outline = self.outline;
        let seems_linked = (variant.fields.iter()).any(|field| {
            self.names_itself(&field.ty) && (!may_recurse(field) || seems_emptied(field, outline))
        });
        let fields = variant.fields.iter().zip(variant.fields.members());
        let checked = fields.filter(|(f, _)| !links::is_flat(f) && !spelling::is_scalar(&f.ty));
        let checks = checked.map(|(field, member)| {
            let is_error = may_recurse(field)
                && (self.seems_unguarded
                    || seems_emptied(field, outline)
                    || self.names_itself(&field.ty)
                    || (!seems_linked && self.points_onward(&field.ty)));
            let name = match member {
                syn::Member::Named(name) => format!("`{}`", name.unraw()),
                syn::Member::Unnamed(at) => {
                    format!("field {} of `{}`", at.index, variant.ident.unraw())
                }
            };
            let (verdict, message) = (self.verdict(field), self.message(&name, field));
            Check { verdict, message, is_error, span: field.ty.span() }
        });
        checks.collect()
    }

    fn verdict(&self, field: &Field) -> TokenStream {
        let (outline, runtime, probe) = (self.outline, self.runtime, probe(field, self.runtime));
        let mut reasons = vec![quote!(__has_leaf), quote!(#probe::__IS_COPY)];
        // A type that holds nothing but parameters could never guard anything.
        if !(self.seems_unguarded && self.has_only_parameters && may_recurse(field)) {
            reasons.push(quote!(#probe::__IS_VOUCHED));
        }
        reasons.extend(self.empties.then(|| quote!(#probe::__HAS_EMPTY)));

        // A lint cannot wait for the parameters, nor can a constant in a type name a lifetime. A macro
        // may hide either.
        let mut ty = field.ty.clone();
        outline.self_speller().visit_type_mut(&mut ty);
        let may_hide_one =
            !outline.generics.params.is_empty() && ty.to_token_stream().to_string().contains('!');
        if !may_hide_one && !spelling::mentions_parameter(&ty, outline.generics) {
            Eraser(outline.generics).visit_type_mut(&mut ty);
            let is_harmless = quote! {
                !#runtime::core::mem::needs_drop::<#ty>() || <#runtime::probe::Probe<#ty>>::__LEAVES_NO_DROP
            };
            reasons.push(quote!(<#runtime::Whether<{ #is_harmless }>>::VERDICT));
        }
        quote!(#runtime::any_of!(#([#reasons])*))
    }

    fn message(&self, name: &str, field @ Field { ty, .. }: &Field) -> String {
        let own = self.outline.name().unraw();
        // An `Option` of what seems harmless brings no `Drop` impl to empty it.
        let optional = if self.empties || may_recurse(field) { "`Option` or " } else { "" };
        let marking = if spelling::contains(ty, &spelling::is_pointer) {
            ""
        } else if spelling::parts(ty).is_empty() {
            "put `#[stack_safe]` on its type, "
        } else {
            "put `#[stack_safe]` on the types in it, "
        };
        format!(
            "dropping {name} may overflow the stack, as there is no cheap value to leave in its \
             place; {marking}wrap it in {optional}`modcons::Deep`, give `{own}` one with \
             `#[stack_safe(leaf = EXPR)]`, or mark the field `#[flat]` if it cannot lead back to `{own}`"
        )
    }

    fn names_itself(&self, ty: &Type) -> bool {
        let own_name = self.outline.name().to_string();
        spelling::contains(ty, &|part| is_one_of(part, &["Self", &own_name]))
    }

    /// Whether it holds a pointer to a type that may lead back, which a type parameter does not.
    fn points_onward(&self, ty: &Type) -> bool {
        spelling::contains(ty, &|part| {
            spelling::is_pointer(part)
                && spelling::parts(part).into_iter().any(|target| {
                    spelling::may_recurse(target)
                        && !spelling::is_parameter(target, self.outline.generics)
                })
        })
    }
}
