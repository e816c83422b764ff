//! `Clone`, with the runtime's `copy` where the last field may be a link.

use proc_macro2::{Ident, TokenStream};
use quote::{quote, quote_spanned};
use syn::Field;

use super::Case;
use super::links::field_of;
use super::methods::Methods;

impl Methods<'_> {
    pub fn clone(&self) -> TokenStream {
        let (core, runtime) = (self.core, self.access.runtime());
        let nodes = self.match_on(|variant, fields| {
            let mut values: Vec<_> = (fields.iter().enumerate())
                .map(|(position, field)| {
                    let plain = || quote_spanned!(field.span()=> #core::clone::Clone::clone(#field));
                    let cloner = self.access.cloner(variant, position);
                    cloner.map_or_else(plain, |cloner| quote!(#cloner(#field)))
                })
                .collect();
            if let (Some((link, filler)), Some(last)) = (self.hollow(variant), values.last_mut()) {
                let source = self.access.lasting(variant, &fields[fields.len() - 1], &quote!(__this));
                let link = field_of(link, runtime);
                *last = quote! {
                    if const { #link::__IS_HOLLOW } { #link::__hollowed(#source, __next, || #filler) } else { #last }
                };
            }
            self.access.construct(variant, values)
        });
        if !self.outline.variants.iter().any(|variant| self.hollow(variant).is_some()) {
            return quote!(let __this = self; #nodes);
        }

        let holes = self.match_on_hollow(|variant, link, fields, last| {
            let binding = self.access.bind_mut(&quote!(__node), variant, fields);
            quote!(#binding unsafe { #link::__hole(#core::convert::From::from(#last)) })
        });
        // The variables are dropped from the last to the first, as the arguments of a constructor are.
        let parts = self.match_on_hollow(|variant, link, fields, last| {
            let taking = self.access.take(&quote!(__node), variant, fields);
            quote!(#taking unsafe { #link::__abandon(#last, __rest) })
        });
        quote! {
            unsafe {
                #runtime::list::copy(self, |__this, __next| #nodes, |__node| #holes, |__node, __rest| {
                    let __node = &mut *#core::mem::ManuallyDrop::new(__node);
                    #parts
                })
            }
        }
    }

    /// The variant's link, if it may be made before its node is, and what to put in that node's place.
    fn hollow<'a>(&self, variant: &Case<'a>) -> Option<(&'a Field, TokenStream)> {
        self.outline.last_link(variant).zip(self.access.filler(variant, &quote!(__this)))
    }

    /// A `match` on `__node`, with an arm for each variant that may have a hole.
    fn match_on_hollow(
        &self,
        arm: impl Fn(&Case, TokenStream, &[Ident], &Ident) -> TokenStream,
    ) -> TokenStream {
        let (core, scrutinee) = (self.core, self.access.scrutinee(&quote!(__node)));
        let arms = self.outline.variants.iter().filter_map(|variant| {
            let link = field_of(self.hollow(variant)?.0, self.access.runtime());
            let fields = variant.bindings("self");
            let pattern = self.access.pattern(variant, &fields);
            let body = arm(variant, link.clone(), &fields, fields.last()?);
            Some(quote!(#pattern => if const { #link::__IS_HOLLOW } { #body } else { #core::unreachable!() }))
        });
        quote!(match #scrutinee { #(#arms)* _ => #core::unreachable!() })
    }
}
