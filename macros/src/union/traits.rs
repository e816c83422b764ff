//! A union's derives, and its `Drop`.

use proc_macro2::{Ident, TokenStream};
use quote::quote;
use syn::Index;
use syn::ext::IdentExt;

use super::kind::Kind;
use super::model::{Union, Variant};
use crate::common::diagnostics::located;
use crate::common::options::Runtime;
use crate::common::spelling;
use crate::derives::{self, Access, Outline, Trait, local};

impl Union {
    pub fn traits(&self) -> TokenStream {
        let core = &self.core;
        let Ok(outline) = Outline::of(&self.input) else { return quote!() };
        let mut impls = self.drop_impl().unwrap_or_default();
        for path in &self.derives {
            if let Some(derived) = Trait::named_by(path) {
                impls.extend(derives::implement(
                    derived,
                    &outline,
                    &ThroughUnion { union: self, derived },
                ));
            } else if derives::is_std(path, "Eq") {
                impls.extend(derives::marker(&quote!(#core::cmp::Eq), &outline));
            } else if derives::is_std(path, "Copy") {
                impls.extend(derives::marker(&quote!(#core::marker::Copy), &outline));
            } else if derives::is_std(path, "Default") {
                impls.extend(self.default_impl());
            }
            #[cfg(feature = "serde")]
            impls.extend(
                derives::is_serde(path)
                    .then(|| self.serde_impl(path).unwrap_or_else(syn::Error::into_compile_error)),
            );
        }
        impls.extend(derives::prove_standard(&self.derives, &self.options.runtime));
        impls
    }

    /// Without a `#[default]`, the derive on the enum as written has the error.
    fn default_impl(&self) -> Option<TokenStream> {
        let core = &self.core;
        let is_default = |variant: &&Variant| {
            variant.is_unit()
                && variant.written.attrs.iter().any(|attr| attr.path().is_ident("default"))
        };
        let name = self.variants.iter().find(is_default)?.name();
        let header = self.impl_header(Some(quote!(#core::default::Default)), &self.input.ident);
        Some(
            quote!(#[automatically_derived] #header { #[inline] fn default() -> Self { Self::#name } }),
        )
    }

    /// `call`, under the guard if it may recurse.
    pub fn guarded(&self, purpose: &TokenStream, call: &TokenStream) -> TokenStream {
        let runtime = &self.options.runtime;
        if !self.may_recurse() {
            return quote!({ #call });
        }
        quote!(#runtime::guarded_for(#runtime::DEFAULT_FRAME, #runtime::Purpose::#purpose, move || { #call }))
    }

    fn has_generated_drop(&self) -> bool {
        self.variants.iter().any(Variant::owns) && !self.drops_by_itself()
    }

    /// The constant that refuses to unpack a union for which the user has implemented `Drop`.
    pub fn drop_check(&self) -> Option<TokenStream> {
        let (runtime, name) = (&self.options.runtime, &self.input.ident);
        let message = format!(
            "`{}` implements `Drop`, which `unpack`, `update` and `From` would skip; match on \
             `view()` or `view_mut()` instead",
            name.unraw()
        );
        // The error is shown at the macro's path.
        let refusal = located(quote!(#runtime::core::panic!(#message)), name.span());
        (!self.has_generated_drop()).then(|| {
            quote! {
                const HAS_NO_DROP_TO_SKIP: () = {
                    #[allow(unused_imports)]
                    use #runtime::probe::Unproven as _;
                    if <#runtime::probe::Probe<Self>>::__HAS_DROP_IMPL { #refusal }
                };
            }
        })
    }

    fn drop_impl(&self) -> Option<TokenStream> {
        let core = &self.core;
        let owning: Vec<_> = self.variants.iter().filter(|variant| variant.owns()).collect();
        if !self.has_generated_drop() {
            return None;
        }
        let (rt, is_packed, unpacked) =
            (&self.rt, self.is_packed(), self.applied(&self.names.unpacked));
        let runtime = &self.options.runtime;
        let [this, next] = ["this", "next"].map(local);
        let tests = owning.iter().map(|variant| {
            let (tag, opening, slots) = (
                self.tag_of(variant),
                self.open(variant, "shared", &quote!(&*self)),
                variant.slot_bindings(),
            );
            quote!(#tag => { #opening #(#rt::Field::needs_drop(&#slots))||* })
        });
        let leaf = self.variants.iter().find(|variant| variant.is_unit()).map(Variant::name);
        let drops = owning.iter().map(|variant| {
            let (tag, opening, slots) = (
                self.tag_of(variant),
                self.open(variant, "unique", &quote!(&mut **#this)),
                variant.slot_bindings(),
            );
            // A list gives up its rest first, and so is dropped in a loop.
            let rest = variant.fields().last().filter(|(_, field)| {
                variant.is_boxed
                    && spelling::is_named_exactly(&field.ty, &self.applied(&self.input.ident))
            });
            let detaching = rest.zip(leaf.as_ref()).map(|((at, _), leaf)| {
                let at = Index::from(at);
                quote!(#next = #rt::Some(#core::mem::replace(&mut #(#slots)*.#at, Self::#leaf));)
            });
            quote!(#tag => {
                #opening
                #(let mut #slots = unsafe { #rt::Field::take(#slots) };)*
                #detaching
                #core::mem::drop((#(#slots,)*));
            })
        });
        let packed_drop = self.guarded(
            &quote!(Drop),
            &quote! {
                // Each step drops the fields itself, so the node that `descend` drops is a husk.
                #runtime::descend(&mut { #this }, |#this| {
                    let mut #next = #rt::None;
                    match Self::tag(#this) { #(#drops)* _ => {} }
                    #core::ops::ControlFlow::Break(#rt::Option::map(#next, #core::mem::ManuallyDrop::new))
                })
            },
        );
        let unpacked_drop = self.guarded(
            &quote!(Drop),
            &quote!(unsafe { #core::ptr::drop_in_place(#core::ptr::from_mut(self) as *mut #unpacked) }),
        );
        let (inherent, header) = (
            self.impl_header(None, &self.input.ident),
            self.impl_header(Some(quote!(#core::ops::Drop)), &self.input.ident),
        );
        let marker = self.impl_header(Some(quote!(#runtime::GeneratedDrop)), &self.input.ident);
        Some(quote! {
            #marker {}

            #header {
                #[inline]
                fn drop(&mut self) {
                    if !#is_packed {
                        #unpacked_drop
                    } else if match Self::tag(self) { #(#tests)* _ => false } {
                        // By value, so that a union in registers need not be stored first.
                        unsafe { Self::__drop(#core::mem::ManuallyDrop::new(#core::ptr::read(self))) }
                    }
                }
            }

            #inherent {
                #[inline(never)]
                unsafe fn __drop(#this: #core::mem::ManuallyDrop<Self>) {
                    #packed_drop
                }
            }
        })
    }

    /// Statements that return a copy of the bits, for the variants whose clone is that.
    fn clone_by_bits(&self) -> TokenStream {
        let core = &self.core;
        let rt = &self.rt;
        let arms = self.variants.iter().filter_map(|variant| {
            let (slots, mut conditions, mut counts) =
                (variant.slot_bindings(), Vec::new(), Vec::new());
            for (slot, binding) in variant.slots.iter().zip(&slots) {
                match &slot.kind {
                    Kind::Counted => counts.push(binding),
                    kind if kind.spills() => conditions.push(binding),
                    kind if kind.is_copy() && !matches!(kind, Kind::Declared) => {}
                    _ => return None,
                }
            }
            let (tag, opening) =
                (self.tag_of(variant), self.open(variant, "shared", &quote!(self)));
            Some(quote!(#tag => {
                #opening
                #(!#rt::Field::has_spilled(&#conditions) &&)* { #(#rt::Found::retain(#rt::Field::found(#counts));)* true }
            }))
        });
        quote! {
            #[allow(unused_variables)]
            if match Self::tag(self) { #(#arms)* _ => false } {
                return unsafe { #core::ptr::read(self) };
            }
        }
    }
}

/// Reaches the fields of a union, for one derive.
struct ThroughUnion<'a> {
    union: &'a Union,
    derived: Trait,
}

impl Access for ThroughUnion<'_> {
    fn runtime(&self) -> &Runtime {
        &self.union.options.runtime
    }

    fn scrutinee(&self, reference: &TokenStream) -> TokenStream {
        quote!(Self::tag(#reference))
    }

    fn pattern(&self, variant: &derives::Case, _: &[Ident]) -> TokenStream {
        self.union.tag_of(&self.union.variants[variant.number])
    }

    fn bind(
        &self,
        reference: &TokenStream,
        variant: &derives::Case,
        bindings: &[Ident],
    ) -> TokenStream {
        self.union.lend(&self.union.variants[variant.number], reference, bindings)
    }

    fn discriminant(&self, reference: &TokenStream) -> TokenStream {
        let runtime = self.runtime();
        quote!(#runtime::core::mem::discriminant(&Self::tag(#reference)))
    }

    fn construct(&self, variant: &derives::Case, values: Vec<TokenStream>) -> TokenStream {
        self.union.variants[variant.number].constructed(&values)
    }

    fn method(
        &self,
        output: &TokenStream,
        same_call: &TokenStream,
        body: &TokenStream,
    ) -> TokenStream {
        let runtime = &self.union.options.runtime;
        let frame = quote!(#runtime::DEFAULT_FRAME);
        let guard =
            self.union.may_recurse().then(|| derives::guard(runtime, &frame, output, same_call));
        if self.derived != Trait::Clone {
            return quote!(#guard #body);
        }
        // Only the quick cases are inlined.
        let copy = self.union.clone_by_bits();
        quote!(#copy #runtime::apart(move || { #guard #body }))
    }
}
