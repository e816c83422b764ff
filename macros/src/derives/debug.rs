//! `Debug`.

use proc_macro2::{Ident, TokenStream};
use quote::{quote, quote_spanned};
use syn::ext::IdentExt;

use super::Case;
use super::methods::Methods;

impl Methods<'_> {
    pub fn debug(&self) -> TokenStream {
        let (core, runtime) = (self.core, self.access.runtime());
        let formatter = quote!(#core::fmt::Formatter);
        let node = self.match_on(|variant, fields| {
            let name = variant.ident.unraw().to_string();
            if fields.is_empty() {
                return quote!(#formatter::write_str(__f, #name));
            }
            let labels: Vec<_> = (variant.fields.iter().flat_map(|field| &field.ident))
                .map(|label| label.unraw().to_string())
                .collect();
            let pretty = pretty(core, &name, &labels, fields);
            let compact = self.compact(variant, &name, &labels, fields);
            quote!(if #formatter::alternate(__f) { #pretty } else { #compact })
        });
        if !self.outline.variants.iter().any(|variant| self.outline.last_link(variant).is_some()) {
            return quote!(let __this = self; #node);
        }
        quote! {
            let mut __this = self;
            let mut __closers: #runtime::list::Closers = #core::default::Default::default();
            loop { break #node }?;
            #runtime::list::Closers::close(__closers, __f)
        }
    }

    /// `{:?}`: the text that the builders would write, in fewer calls and less stack.
    fn compact(
        &self,
        variant: &Case,
        name: &str,
        labels: &[String],
        fields: &[Ident],
    ) -> TokenStream {
        let (core, runtime, is_struct) = (self.core, self.access.runtime(), !labels.is_empty());
        let (open, close) = if is_struct { (" { ", " }") } else { ("(", ")") };
        let writes = fields.iter().enumerate().map(|(position, field)| {
            let mut before = if position == 0 { format!("{name}{open}") } else { ", ".to_owned() };
            before.extend(labels.get(position).map(|label| format!("{label}: ")));
            let link = self.outline.last_link(variant).filter(|_| position + 1 == fields.len());
            let entering = link.map(|link| {
                let (way, link) = (self.way(link), self.access.lasting(variant, field, &quote!(__this)));
                let optional = format!("{before}Some(");
                quote! {
                    if #runtime::list::Closers::follow(
                        &mut __closers, #way, #link, &[#before, #optional], #is_struct, __f, &mut __this,
                    )? {
                        continue;
                    }
                }
            });
            quote! {
                #entering
                #core::fmt::Formatter::write_str(__f, #before)?;
                #core::fmt::Debug::fmt(#field, __f)?;
            }
        });
        quote!(#(#writes)* #core::fmt::Formatter::write_str(__f, #close))
    }
}

/// `{:#?}`, through the builders that indent. A tuple has no `labels`.
fn pretty(core: &TokenStream, name: &str, labels: &[String], fields: &[Ident]) -> TokenStream {
    // The second reference lets an unsized field become a `dyn Debug`.
    let values = fields.iter().map(|field| quote_spanned!(field.span()=> &#field));
    let (start, builder, fields): (_, _, Vec<_>) = if labels.is_empty() {
        (quote!(debug_tuple), quote!(DebugTuple), values.collect())
    } else {
        let labelled = labels.iter().zip(values).map(|(label, value)| quote!(#label, #value));
        (quote!(debug_struct), quote!(DebugStruct), labelled.collect())
    };
    quote! {
        let __builder = &mut #core::fmt::Formatter::#start(__f, #name);
        #(let _ = #core::fmt::#builder::field(__builder, #fields);)*
        #core::fmt::#builder::finish(__builder)
    }
}
