//! The fields that may lead to another node. The runtime's `list` says which do, and follows them.

use proc_macro2::{Ident, TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::{Field, Type};

use super::{Access, Case, Outline};
use crate::common::options::Runtime;
use crate::common::spelling::{self, bare, is_one_of};

/// What the runtime sees through.
const WRAPPERS: &[&str] =
    &["Option", "Box", "Rc", "Arc", "Deep", "Vec", "VecDeque", "RefCell", "Mutex", "RwLock"];

/// Whether the user has said that the field cannot lead back.
pub fn is_flat(field: &Field) -> bool {
    field
        .attrs
        .iter()
        .any(|attr| matches!(&attr.meta, syn::Meta::Path(path) if path.is_ident("flat")))
}

impl Outline<'_> {
    /// Whether rustc is to be asked about the field. Any name may be an alias of a link.
    pub fn may_link(&self, field: &Field) -> bool {
        !is_flat(field) && self.may_be_link(&field.ty)
    }

    fn may_be_link(&self, ty: &Type) -> bool {
        match (bare(ty), &spelling::parts(ty)[..]) {
            (Type::Reference(reference), _) => self.may_be_link(&reference.elem),
            (Type::Array(_), [part]) => self.may_be_link(part),
            (_, [part]) if is_one_of(ty, WRAPPERS) => self.may_be_link(part),
            (Type::Path(_) | Type::Macro(_), _) => {
                spelling::may_recurse(ty)
                    && !spelling::is_parameter(ty, self.generics)
                    && self.keeps_lifetimes(ty)
            }
            _ => false,
        }
    }

    /// rustc chooses an impl without looking at lifetimes, so it would take a `Node<'static>` in a
    /// `Node<'a>` for a link, and then fail the build.
    fn keeps_lifetimes(&self, ty: &Type) -> bool {
        let mut written = Vec::new();
        lifetimes(ty.to_token_stream(), &mut written);
        written.dedup();
        self.generics.lifetimes().next().is_none()
            || spelling::mentions(ty.to_token_stream(), "Self")
            || self.generics.lifetimes().map(|param| &param.lifetime.ident).eq(&written)
    }

    /// The variant's last field, if that may be a link.
    pub fn last_link<'a>(&self, variant: &Case<'a>) -> Option<&'a Field> {
        variant.fields.iter().last().filter(|field| self.may_link(field))
    }

    /// The impls by which any link ends at this type.
    pub fn node(&self, access: &dyn Access) -> TokenStream {
        let (name, (parameters, arguments, bounds)) = (self.name(), self.generics.split_for_impl());
        let (runtime, bounds) = (access.runtime(), bounds.map(|bounds| &bounds.predicates));
        let linked = (self.variants.iter())
            .filter(|variant| variant.fields.iter().any(|field| self.may_link(field)))
            .map(|variant| access.pattern(variant, &variant.bindings("self")));
        let scrutinee = access.scrutinee(&quote!(__node));
        quote! {
            #runtime::list::node!([#parameters] #name #arguments, [#bounds], |__node| {
                match #scrutinee { #(#linked => true,)* _ => false }
            });
        }
    }

    /// A constant for whether any of `fields` is a link that a drop can follow.
    pub fn holds_link<'f>(
        &self,
        fields: impl IntoIterator<Item = &'f Field>,
        runtime: &Runtime,
    ) -> TokenStream {
        let links = fields.into_iter().filter(|field| self.may_link(field));
        let links = links.map(|field| field_of(field, runtime));
        quote!(const { #(#links::__HOLDS ||)* false })
    }

    /// Statements that put a `Slot` in place of each of `fields`, which are `&mut`s, and look for an
    /// heir among them, from the last to the first. `None` if none may be a link.
    pub fn find_heir(&self, variant: &Case, fields: &[Ident], runtime: &Runtime) -> Option<Search> {
        let first = variant.fields.iter().position(|field| self.may_link(field))?;
        let searched: Vec<_> = variant.fields.iter().zip(fields).skip(first).collect();
        let passes = searched.iter().rev().map(|(field, slot)| {
            let (probe, link) = (probe(field, runtime), field_of(field, runtime));
            let is_childless =
                self.may_link(field).then(|| quote!(|| #link::__is_childless(&mut #slot, __heir)));
            quote!((#runtime::list::Heir::overtakes(__heir, #probe::__IS_INERT, #probe::__IS_QUIET) #is_childless))
        });
        let reversed = fields.iter().rev();
        Some(Search {
            can_succeed: self.holds_link(variant.fields, runtime),
            statements: quote! {
                #(let mut #fields = unsafe { #runtime::list::Slot::new(#fields) };)*
                let _ = #(#passes)&&*;
            },
            // Variables are dropped from the last to the first, and all of them even if one panics.
            drop_rest: quote!(#(let __doomed = #runtime::list::Slot::doomed(#reversed);)*),
        })
    }
}

/// One step of dropping a list, for one variant. It has the runtime's `Heir` in `__heir`.
pub struct Search {
    pub can_succeed: TokenStream,
    pub statements: TokenStream,
    pub drop_rest: TokenStream,
}

fn lifetimes(tokens: TokenStream, found: &mut Vec<Ident>) {
    let mut previous = None;
    for token in tokens {
        match &token {
            TokenTree::Group(group) => lifetimes(group.stream(), found),
            TokenTree::Ident(name) if spelling::is_punct(previous.as_ref(), "'") => {
                found.push(name.clone());
            }
            _ => {}
        }
        previous = Some(token);
    }
}

/// The runtime's answers about the field as a link.
pub fn field_of(Field { ty, .. }: &Field, runtime: &Runtime) -> TokenStream {
    quote!(<#runtime::list::FieldOf<#ty, Self>>)
}

/// The runtime's answers about the field's type.
pub fn probe(Field { ty, .. }: &Field, runtime: &Runtime) -> TokenStream {
    quote!(<#runtime::probe::Probe<#ty>>)
}

/// The statement without which those have no answer for other types.
pub fn imports(runtime: &Runtime) -> TokenStream {
    quote!(#runtime::list::use_no_link!();)
}
