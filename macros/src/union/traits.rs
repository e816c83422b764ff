//! A union's derives.

use proc_macro2::{Ident, TokenStream};
use quote::quote;

use super::kind::Kind;
use super::model::{Slot, Union, Variant};
use super::view::Borrow;
use crate::common::options::Runtime;
use crate::common::spelling;
use crate::derives::{self, Access, Outline, Trait};

impl Union {
    pub fn traits(&self) -> TokenStream {
        let core = &self.core;
        let Ok(outline) = Outline::of(&self.input) else { return quote!() };
        let runtime = &self.options.runtime;
        let mut impls = self.drop_impl(&outline).unwrap_or_default();
        let access = ThroughUnion { union: self, outline: &outline };
        impls.extend([
            outline.node(&access),
            outline.vouch(|_| self.drops_by_itself(), &quote!(), runtime),
        ]);
        for path in &self.derives {
            if let Some(derived) = Trait::named_by(path) {
                impls.extend(derives::implement(derived, &outline, &access));
            } else if derives::is_std(path, "Eq") {
                impls.extend(derives::marker(&quote!(#core::cmp::Eq), &outline));
            } else if derives::is_std(path, "Copy") {
                impls.extend(derives::marker(&quote!(#core::marker::Copy), &outline));
                impls.extend(self.pack_impl());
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

    /// An arm that returns the clone of a variant of `#[pack]` fields and bits. It needs no guard if those
    /// are `Copy`.
    fn clone_declared(&self, variant: &Variant) -> Option<TokenStream> {
        let is_declared =
            |slot: &Slot| matches!(slot.kind, Kind::Declared | Kind::DeclaredOrUnion(_));
        let slots = || variant.slots.iter();
        if !slots().any(is_declared) || !slots().all(|slot| is_declared(slot) || !slot.kind.owns())
        {
            return None;
        }
        let (core, tag, fields) = (&self.core, self.tag_of(variant), variant.bindings());
        let clones: Vec<_> =
            fields.iter().map(|field| quote!(#core::clone::Clone::clone(#field))).collect();
        let (lending, clone) =
            (self.lend(variant, &quote!(self), &fields), variant.constructed(&clones));
        let is_copy = variant.is_copy();
        Some(quote!(#tag => if const { #is_copy } { #lending return #clone } else { false },))
    }

    /// Statements that return a copy of the bits, for the variants whose clone is that.
    fn clone_by_bits(&self) -> TokenStream {
        let core = &self.core;
        let rt = &self.rt;
        let arms = self.variants.iter().filter_map(|variant| {
            if let Some(copying) = self.clone_declared(variant) {
                return Some(copying);
            } else if variant.is_shared() {
                let (tag, counting) = (self.tag_of(variant), self.on_cell(variant, &quote!(self), &quote!(retain)));
                return Some(quote!(#tag => { #counting; true }));
            }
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
                (self.tag_of(variant), self.open(variant, Borrow::Shared, &quote!(self)));
            Some(quote!(#tag => {
                #opening
                #(!#rt::Field::has_spilled(&#conditions) &&)* { #(#rt::Found::retain(#rt::Field::found(#counts));)* true }
            }))
        });
        quote! {
            #[allow(unused_variables)]
            if match Self::__tag(self) { #(#arms)* _ => false } {
                return unsafe { #core::ptr::read(self) };
            }
        }
    }
}

/// Reaches the fields of a union.
struct ThroughUnion<'a> {
    union: &'a Union,
    outline: &'a Outline<'a>,
}

impl Access for ThroughUnion<'_> {
    fn runtime(&self) -> &Runtime {
        &self.union.options.runtime
    }

    fn scrutinee(&self, reference: &TokenStream) -> TokenStream {
        quote!(Self::__tag(#reference))
    }

    fn pattern(&self, variant: &derives::Case, _: &[Ident]) -> TokenStream {
        self.union.tag_of(&self.union.variants[variant.number])
    }

    fn are_one(&self, variant: &derives::Case, both: [TokenStream; 2]) -> Option<TokenStream> {
        let (rt, variant) = (&self.union.rt, &self.union.variants[variant.number]);
        let is_same = variant.is_shared().then(|| self.union.have_one_cell(variant, both))?;
        Some(quote!((#is_same) && #rt::is_eq::<Self>()))
    }

    fn bind(
        &self,
        reference: &TokenStream,
        variant: &derives::Case,
        bindings: &[Ident],
    ) -> TokenStream {
        self.union.lend(&self.union.variants[variant.number], reference, bindings)
    }

    fn bind_mut(
        &self,
        reference: &TokenStream,
        case: &derives::Case,
        bindings: &[Ident],
    ) -> TokenStream {
        let variant = &self.union.variants[case.number];
        if !variant.is_boxed {
            return self.bind(reference, case, bindings);
        }
        let contents = self.union.make_mut(variant, reference, &self.union.cloner());
        quote!(let (#(#bindings,)* _) = #contents;)
    }

    fn take(
        &self,
        reference: &TokenStream,
        case: &derives::Case,
        bindings: &[Ident],
    ) -> TokenStream {
        let (core, variant) = (&self.union.core, &self.union.variants[case.number]);
        let spare = quote!(&mut #core::default::Default::default());
        let (taking, fields) = (
            self.union.take_fields(variant, reference, &spare, &self.union.cloner()),
            variant.bindings(),
        );
        quote!(#taking #(let #bindings = #fields;)*)
    }

    fn lasting(&self, case: &derives::Case, link: &Ident, reference: &TokenStream) -> TokenStream {
        let runtime = self.runtime();
        if self.union.variants[case.number].is_boxed {
            return quote!(#link);
        }
        // Only a boxed variant can hold the union in place.
        quote!(unsafe { #runtime::list::outlasting(#link, #reference) })
    }

    fn filler(&self, case: &derives::Case, reference: &TokenStream) -> Option<TokenStream> {
        let (core, variants) = (&self.union.core, &self.union.variants);
        let filler = if variants[case.number].is_shared() {
            return None;
        } else if variants[case.number].is_boxed {
            // This variant is a raw pointer, so a copy of it disturbs nothing.
            quote!(#core::ptr::read(#reference))
        } else {
            // Packing may panic and drop the link, so that has to lead to a node of its own.
            let is_constant = |case: &derives::Case| variants[case.number].is_constant();
            let (leaf, values) = self.outline.cheapest(is_constant, self.runtime())?;
            variants[leaf.number].constructed(&values)
        };
        Some(quote!(#core::mem::MaybeUninit::new(#filler)))
    }

    fn discriminant(&self, reference: &TokenStream) -> TokenStream {
        let runtime = self.runtime();
        quote!(#runtime::core::mem::discriminant(&Self::__tag(#reference)))
    }

    fn cloner(&self, case: &derives::Case, position: usize) -> Option<TokenStream> {
        let (rt, slot) = (&self.union.rt, self.union.variants[case.number].slots.get(position)?);
        matches!(slot.kind, Kind::Buffer).then(|| quote!(#rt::Duplicate::duplicate))
    }

    fn construct(&self, variant: &derives::Case, values: Vec<TokenStream>) -> TokenStream {
        let (rt, variant) = (&self.union.rt, &self.union.variants[variant.number]);
        if !variant.is_boxed {
            return variant.constructed(&values);
        } else if variant.is_shared() {
            // A loop that clones a list may come to one.
            let (core, counting) =
                (&self.union.core, self.union.on_cell(variant, &quote!(__this), &quote!(retain)));
            return quote!({ #counting; unsafe { #core::ptr::read(__this) } });
        }
        // The cell comes first, so that no panic can drop a filler.
        let hash = spelling::name_hash(&variant.written.ident);
        quote!(<Self as #rt::BoxedVariant<#rt::Named<#hash>>>::from_cell(#rt::Boxed::new_with(|| (#(#values,)* ()))))
    }

    fn method(
        &self,
        derived: Trait,
        output: &TokenStream,
        same_call: &TokenStream,
        body: &TokenStream,
    ) -> TokenStream {
        let runtime = &self.union.options.runtime;
        let frame = quote!(#runtime::DEFAULT_FRAME);
        let guard =
            self.union.may_recurse().then(|| derives::guard(runtime, &frame, output, same_call));
        if derived != Trait::Clone {
            return quote!(#guard #body);
        }
        // Only the quick cases are inlined.
        let copy = self.union.clone_by_bits();
        quote!(#copy #runtime::apart(move || { #guard #body }))
    }
}
