//! The one method of each derived trait.

use std::cell::Cell;

use proc_macro2::{Ident, Literal, TokenStream};
use quote::{format_ident, quote, quote_spanned};
use syn::Type;
use syn::ext::IdentExt;
use syn::visit_mut::VisitMut;

use super::{Access, Case, Outline, Trait, is_scalar};

pub fn method(derived: Trait, outline: &Outline, access: &dyn Access) -> TokenStream {
    let core = &access.runtime().core();
    let this = Methods { outline, access, core };
    let other = quote!((&self, __other: &Self));
    let ordering = quote!(#core::cmp::Ordering);
    let (name, inputs, argument, output, body) = match derived {
        Trait::Clone => (quote!(clone), quote!((&self)), quote!(), quote!(Self), this.clone()),
        Trait::Debug => {
            let inputs = quote!((&self, __f: &mut #core::fmt::Formatter<'_>));
            (quote!(fmt), inputs, quote!(__f), quote!(#core::fmt::Result), this.debug())
        }
        Trait::PartialEq => {
            (quote!(eq), other, quote!(__other), quote!(#core::primitive::bool), this.eq())
        }
        Trait::PartialOrd => {
            let (name, option) = (quote!(partial_cmp), quote!(#core::option::Option));
            let body = this.compare(derived, &name, &quote!(#option::Some(#ordering::Equal)));
            (name, other, quote!(__other), quote!(#option<#ordering>), body)
        }
        Trait::Ord => {
            let body = this.compare(derived, &quote!(cmp), &quote!(#ordering::Equal));
            (quote!(cmp), other, quote!(__other), ordering, body)
        }
        Trait::Hash => {
            let inputs = quote!(<__H: #core::hash::Hasher>(&self, __state: &mut __H));
            (quote!(hash), inputs, quote!(__state), quote!(()), this.hash())
        }
    };
    if outline.variants.is_empty() {
        return quote!(fn #name #inputs -> #output { match *self {} });
    }
    let path = derived.path(access.runtime());
    let body = access.method(&output, &quote!(#path::#name(self, #argument)), &body);
    quote!(fn #name #inputs -> #output { #body })
}

struct Methods<'a> {
    outline: &'a Outline<'a>,
    access: &'a dyn Access,
    core: &'a TokenStream,
}

impl Methods<'_> {
    fn clone(&self) -> TokenStream {
        let core = self.core;
        self.match_on(|variant, fields| {
            let values = (fields.iter())
                .map(|field| quote_spanned!(field.span()=> #core::clone::Clone::clone(#field)));
            self.access.construct(variant, values.collect())
        })
    }

    fn debug(&self) -> TokenStream {
        let core = self.core;
        let formatter = quote!(#core::fmt::Formatter);
        self.match_on(|variant, fields| {
            let name = variant.ident.unraw().to_string();
            if fields.is_empty() {
                return quote!(#formatter::write_str(__f, #name));
            }
            let labels: Vec<_> = (variant.fields.iter().flat_map(|field| &field.ident))
                .map(|label| label.unraw().to_string())
                .collect();
            let (pretty, compact) =
                (pretty(core, &name, &labels, fields), compact(core, &name, &labels, fields));
            quote!(if #formatter::alternate(__f) { #pretty } else { #compact })
        })
    }

    fn hash(&self) -> TokenStream {
        let core = self.core;
        let discriminant = self.has_choice().then(|| self.access.discriminant(&quote!(self)));
        let discriminant = discriminant.into_iter();
        let fields = self.match_on(|_, fields| {
            let state = quote!(__state);
            let hashes = (fields.iter()).map(
                |field| quote_spanned!(field.span()=> #core::hash::Hash::hash(#field, #state);),
            );
            quote!({ #(#hashes)* })
        });
        quote!(#(#core::hash::Hash::hash(&#discriminant, __state);)* #fields)
    }

    fn eq(&self) -> TokenStream {
        let same_fields = self.match_on_both(&quote!(true), |variant, pairs| {
            let mut pairs: Vec<_> = variant.fields.iter().zip(pairs).collect();
            if rustc_reorders_equality() {
                pairs.sort_by_key(|(field, _)| !is_compared_first(&field.ty));
            }
            let tests = pairs.iter().map(|(_, (a, b))| quote_spanned!(a.span()=> *#a == *#b));
            quote!(#(#tests)&&*)
        });
        if !self.has_choice() {
            return same_fields;
        }
        let [ours, theirs] = [quote!(self), quote!(__other)].map(|r| self.access.discriminant(&r));
        quote!(#ours == #theirs && #same_fields)
    }

    /// `partial_cmp` or `cmp`, for which `equal` means that the next field decides.
    fn compare(&self, derived: Trait, name: &TokenStream, equal: &TokenStream) -> TokenStream {
        let path = derived.path(self.access.runtime());
        let by_variant = if self.has_choice() {
            let (definitions, rank) = self.rank();
            let arms: Vec<_> = (self.outline.variants.iter())
                .map(|variant| {
                    let (pattern, rank) = (
                        self.access.pattern(variant, &variant.bindings("self")),
                        rank(variant.number),
                    );
                    quote!(#pattern => #rank,)
                })
                .collect();
            let [ours, theirs] = [quote!(self), quote!(__other)]
                .map(|reference| self.access.scrutinee(&reference))
                .map(|scrutinee| quote!(match #scrutinee { #(#arms)* }));
            quote!({ #definitions #path::#name(&#ours, &#theirs) })
        } else {
            equal.clone()
        };
        self.match_on_both(&by_variant, |_, pairs| {
            let mut results =
                pairs.iter().map(|(a, b)| quote_spanned!(a.span()=> #path::#name(#a, #b)));
            let last = results.next_back();
            quote!({
                #(match #results { #equal => {} __decided => return __decided })*
                #last
            })
        })
    }

    /// Items, and then an expression for each variant's position, that order as discriminants do.
    fn rank(&self) -> (TokenStream, impl Fn(usize) -> TokenStream + '_) {
        let core = self.core;
        let is_explicit =
            self.outline.variants.iter().any(|variant| variant.discriminant.is_some());
        let integer = self.outline.discriminant_type();
        let mut definitions = TokenStream::new();
        if is_explicit {
            let variants = self.outline.variants.iter().enumerate().map(|(position, variant)| {
                let (name, mut value) =
                    (format_ident!("__V{position}"), variant.discriminant.cloned());
                if let Some(value) = &mut value {
                    self.outline.self_speller().visit_expr_mut(value);
                }
                let value = value.into_iter();
                quote!(#name #(= #value)*)
            });
            definitions = quote!(#[repr(#integer)] enum __Rank { #(#variants),* });
        }
        let rank = move |position| {
            let (name, literal) =
                (format_ident!("__V{position}"), Literal::usize_suffixed(position));
            if is_explicit {
                quote!(__Rank::#name as #core::primitive::#integer)
            } else {
                quote!(#literal)
            }
        };
        (definitions, rank)
    }

    fn has_choice(&self) -> bool {
        self.outline.variants.len() > 1
    }

    /// A `match` with an arm for each variant, given its fields.
    fn match_on(&self, arm: impl Fn(&Case, &[Ident]) -> TokenStream) -> TokenStream {
        let reference = &quote!(self);
        let scrutinee = self.access.scrutinee(reference);
        let arms = self.outline.variants.iter().map(|variant| {
            let fields = variant.bindings("self");
            let (pattern, body) = (self.access.pattern(variant, &fields), arm(variant, &fields));
            let binding = self.access.bind(reference, variant, &fields);
            quote!(#pattern => { #binding #body })
        });
        quote!(match #scrutinee { #(#arms)* })
    }

    /// A `match` with an arm for each variant with fields that both `self` and `other` may be.
    fn match_on_both(
        &self,
        otherwise: &TokenStream,
        arm: impl Fn(&Case, Vec<(Ident, Ident)>) -> TokenStream,
    ) -> TokenStream {
        let scrutinees = [quote!(self), quote!(__other)].map(|r| self.access.scrutinee(&r));
        let variants = self.outline.variants.iter().filter(|variant| !variant.fields.is_empty());
        let arms: Vec<_> = variants
            .map(|variant| {
                let [ours, theirs] = ["self", "other"].map(|side| variant.bindings(side));
                let patterns = [&ours, &theirs].map(|fields| self.access.pattern(variant, fields));
                let bindings = [(quote!(self), &ours), (quote!(__other), &theirs)]
                    .map(|(reference, fields)| self.access.bind(&reference, variant, fields));
                let body = arm(variant, ours.into_iter().zip(theirs).collect());
                quote!((#(#patterns),*) => { #(#bindings)* #body })
            })
            .collect();
        let otherwise = (self.has_choice() || arms.is_empty()).then(|| quote!(_ => #otherwise,));
        quote!(match (#(#scrutinees),*) { #(#arms)* #otherwise })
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

/// `{:?}`: the text that the builders would write, in fewer calls and less stack.
fn compact(core: &TokenStream, name: &str, labels: &[String], fields: &[Ident]) -> TokenStream {
    let (open, close) = if labels.is_empty() { ("(", ")") } else { (" { ", " }") };
    let writes = fields.iter().enumerate().map(|(position, field)| {
        let mut before = if position == 0 { format!("{name}{open}") } else { ", ".to_owned() };
        before.extend(labels.get(position).map(|label| format!("{label}: ")));
        quote!(#core::fmt::Formatter::write_str(__f, #before)?; #core::fmt::Debug::fmt(#field, __f)?;)
    });
    quote!(#(#writes)* #core::fmt::Formatter::write_str(__f, #close))
}

/// Whether rustc's derived `==` looks at scalars first, which 1.85 does not.
///
/// The compiler that built this crate is the one that builds the user's.
fn rustc_reorders_equality() -> bool {
    struct Spy<'a>(&'a Cell<bool>);

    impl PartialEq for Spy<'_> {
        fn eq(&self, _: &Self) -> bool {
            self.0.set(true);
            true
        }
    }

    #[derive(PartialEq)]
    struct Compared<'a>(Spy<'a>, u8);

    let was_compared = Cell::new(false);
    Compared(Spy(&was_compared), 0) != Compared(Spy(&was_compared), 1) && !was_compared.get()
}

/// The fields that rustc finds cheap to compare.
fn is_compared_first(ty: &Type) -> bool {
    match ty {
        Type::Reference(reference) => is_compared_first(&reference.elem),
        Type::Tuple(tuple) => tuple.elems.is_empty(),
        _ => is_scalar(ty),
    }
}
