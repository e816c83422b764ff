//! The one method of each derived trait.

use std::cell::Cell;

use proc_macro2::{Ident, Literal, TokenStream};
use quote::{format_ident, quote, quote_spanned};
use syn::{Field, Type};

use super::{Access, Case, Outline, Trait, links};
use crate::common::spelling::is_scalar;
use crate::common::visit_mut::VisitMut;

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
    let body = access.method(derived, &output, &quote!(#path::#name(self, #argument)), &body);
    let imports = links::imports(access.runtime());
    quote!(fn #name #inputs -> #output { #imports #body })
}

/// Writes the bodies. In each, `__this` is `self`, or the node that a loop has come to.
pub struct Methods<'a> {
    pub outline: &'a Outline<'a>,
    pub access: &'a dyn Access,
    pub core: &'a TokenStream,
}

impl Methods<'_> {
    fn hash(&self) -> TokenStream {
        let (core, runtime, this) = (self.core, self.access.runtime(), quote!(__this));
        let discriminant = self.has_choice().then(|| self.access.discriminant(&this)).into_iter();
        let fields = self.match_on(|variant, fields| {
            let state = quote!(__state);
            let mut hashes: Vec<_> = (fields.iter())
                .map(
                    |field| quote_spanned!(field.span()=> #core::hash::Hash::hash(#field, #state);),
                )
                .collect();
            if let Some((link, last)) = self.outline.last_link(variant).zip(fields.last()) {
                let (way, last) = (self.way(link), self.access.lasting(variant, last, &this));
                let following = quote! {
                    if #runtime::list::follow_hashing(#way, #last, __state, &mut __this) { continue; }
                };
                hashes.insert(fields.len() - 1, following);
            }
            quote!({ #(#hashes)* })
        });
        looping(&quote!(#(#core::hash::Hash::hash(&#discriminant, __state);)* #fields))
    }

    fn eq(&self) -> TokenStream {
        let runtime = self.access.runtime();
        let may_be_eq = if self.outline.derives("Eq") || !self.outline.generics.params.is_empty() {
            quote!(true)
        } else {
            quote!(<#runtime::probe::Probe<Self>>::__IS_EQ)
        };
        let [ours, theirs] = both().map(|reference| self.access.discriminant(&reference));
        let by_variant = if self.has_choice() { quote!(#ours == #theirs) } else { quote!(true) };
        looping_on_both(&self.match_on_both(&by_variant, |variant, mut pairs| {
            if rustc_reorders_equality() {
                pairs.sort_by_key(|(field, ..)| !is_compared_first(&field.ty));
            }
            let mut tests: Vec<_> =
                pairs.iter().map(|(_, a, b)| quote_spanned!(a.span()=> *#a == *#b)).collect();
            let following = self.follow_both(variant, &pairs, &may_be_eq);
            let last = tests.pop();
            let are_one = self.access.are_one(variant, both()).into_iter();
            quote!(#(#are_one ||)* #(#tests &&)* { #following #last })
        }))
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
            let [ours, theirs] = both()
                .map(|reference| self.access.scrutinee(&reference))
                .map(|scrutinee| quote!(match #scrutinee { #(#arms)* }));
            quote!({ #definitions #path::#name(&#ours, &#theirs) })
        } else {
            equal.clone()
        };
        looping_on_both(&self.match_on_both(&by_variant, |variant, pairs| {
            let mut results =
                pairs.iter().map(|(_, a, b)| quote_spanned!(a.span()=> #path::#name(#a, #b)));
            let last = results.next_back();
            let following = self.follow_both(variant, &pairs, &quote!(false));
            quote!({
                #(match #results { #equal => {} __decided => return __decided })*
                #following
                #last
            })
        }))
    }

    /// The runtime's `Way` through a link.
    pub fn way(&self, link: &Field) -> TokenStream {
        let link = links::field_of(link, self.access.runtime());
        quote!(#link::__next)
    }

    /// A statement that goes on with the nodes behind the last of `pairs`, if there are any.
    fn follow_both(
        &self,
        variant: &Case,
        pairs: &[Pair],
        may_be_skipped: &TokenStream,
    ) -> Option<TokenStream> {
        let (link, ours, theirs) =
            pairs.last().filter(|(field, ..)| self.outline.may_link(field))?;
        let (runtime, way, [this, other]) = (self.access.runtime(), self.way(link), both());
        let [ours, theirs] = [(ours, &this), (theirs, &other)]
            .map(|(link, node)| self.access.lasting(variant, link, node));
        Some(quote! {
            if #runtime::list::follow_both(#way, #ours, #theirs, #may_be_skipped, &mut #this, &mut #other) {
                continue;
            }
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
    pub fn match_on(&self, arm: impl Fn(&Case, &[Ident]) -> TokenStream) -> TokenStream {
        let reference = &quote!(__this);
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
        arm: impl Fn(&Case, Vec<Pair>) -> TokenStream,
    ) -> TokenStream {
        let scrutinees = both().map(|r| self.access.scrutinee(&r));
        let variants = self.outline.variants.iter().filter(|variant| !variant.fields.is_empty());
        let arms: Vec<_> = variants
            .map(|variant| {
                let [ours, theirs] = ["self", "other"].map(|side| variant.bindings(side));
                let patterns = [&ours, &theirs].map(|fields| self.access.pattern(variant, fields));
                let bindings = [(quote!(__this), &ours), (quote!(__other), &theirs)]
                    .map(|(reference, fields)| self.access.bind(&reference, variant, fields));
                let pairs = variant.fields.iter().zip(ours).zip(theirs);
                let body = arm(
                    variant,
                    pairs.map(|((field, ours), theirs)| (field, ours, theirs)).collect(),
                );
                quote!((#(#patterns),*) => { #(#bindings)* #body })
            })
            .collect();
        let otherwise = (self.has_choice() || arms.is_empty()).then(|| quote!(_ => #otherwise,));
        quote!(match (#(#scrutinees),*) { #(#arms)* #otherwise })
    }
}

/// A field, with its variables in `__this` and in `__other`.
type Pair<'a> = (&'a Field, Ident, Ident);

/// `body`, which may `continue` with other nodes.
fn looping(body: &TokenStream) -> TokenStream {
    quote!(let mut __this = self; loop { return { #body }; })
}

fn looping_on_both(body: &TokenStream) -> TokenStream {
    let looping = looping(body);
    quote!(let mut __other = __other; #looping)
}

fn both() -> [TokenStream; 2] {
    [quote!(__this), quote!(__other)]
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
