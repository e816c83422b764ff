//! A variant with a cell, as a link for the runtime.

use proc_macro2::TokenStream;
use quote::quote;
use syn::parse_quote;

use super::model::{Union, Variant};
use super::view::Borrow;
use crate::common::attributes::Hot;
use crate::common::spelling::name_hash;
use crate::derives::local;

impl Union {
    /// What lets `#[tailrec_mod_constr]` leave a hole in the cell of a boxed variant.
    pub fn link(&self, variant: &Variant) -> TokenStream {
        let (core, count) = (&self.core, variant.owners.count(&self.rt));
        let (rt, name, hash) = (&self.rt, variant.name(), name_hash(&variant.written.ident));
        let header =
            self.impl_header(Some(quote!(#rt::BoxedVariant<#rt::Named<#hash>>)), &self.input.ident);
        let (types, cell, this) = (
            variant.fields().map(|(_, field)| &field.ty),
            &variant.slot_bindings()[0],
            local("this"),
        );
        let (packed, tag, opening) = (
            self.packed(variant),
            self.tag_of(variant),
            self.open(variant, Borrow::Unique, &quote!(&mut *#this)),
        );
        // An associated type may not name a type that is more private than the union. A bound may.
        let (mut generics, own) = (self.input.generics.clone(), self.applied(&self.input.ident));
        generics.params.push(parse_quote!(__Fields));
        (generics.make_where_clause().predicates)
            .push(parse_quote!((#(#types,)* #count): #rt::Itself<Is = __Fields>));
        let (parameters, _, bounds) = generics.split_for_impl();
        quote! {
            impl #parameters #rt::FieldsOf<#rt::Named<#hash>> for #own #bounds {
                type Tuple = __Fields;
            }

            unsafe #header {
                type Fields = <Self as #rt::FieldsOf<#rt::Named<#hash>>>::Tuple;
                type Count = #count;

                #Hot
                fn constructor_id() -> #core::any::TypeId {
                    #rt::function_id(Self::#name)
                }

                #Hot
                fn from_cell(#cell: #rt::Boxed<Self::Fields, #count>) -> Self {
                    #packed
                }

                #Hot
                fn into_cell(self) -> #core::option::Option<#rt::Boxed<Self::Fields, #count>> {
                    let mut #this = #core::mem::ManuallyDrop::new(self);
                    let #tag = Self::__tag(&#this) else { return #rt::None };
                    #opening
                    #rt::Some(unsafe { #rt::Field::take(#cell) })
                }
            }
        }
    }
}
