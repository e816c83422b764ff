//! The user's enum, and the names of what is generated for it.

use proc_macro2::{Ident, Span, TokenStream};
use quote::{format_ident, quote};
use syn::ext::IdentExt;
use syn::{Attribute, Data, DeriveInput, Error, Generics, Path, Type, parse_quote};

use super::kind::{self, Kind, Squeeze};
use super::options::UnionOptions;
use super::shared::Owners;
pub use super::variant::{Slot, Variant};
use crate::common::attributes::{carried, is_named};
use crate::common::diagnostics::Errors;
use crate::common::spelling::{self, bare};
use crate::common::visit_mut::VisitMut;
use crate::derives::{self, Outline};

pub struct Union {
    /// Without our attributes, and with `Self` spelled out.
    pub input: DeriveInput,
    pub options: UnionOptions,
    pub variants: Vec<Variant>,
    pub derives: Vec<Path>,
    /// The runtime's module for unions.
    pub rt: TokenStream,
    pub core: TokenStream,
    pub names: Names,
}

pub struct Names {
    pub view: Ident,
    pub view_mut: Ident,
    pub owned: Ident,
    pub tag: Ident,
    pub tag_fn: Ident,
    pub update_fn: Ident,
    /// The enum that is stored if packing is of no use.
    pub unpacked: Ident,
    /// The type that holds the layout.
    pub plan: Ident,
}

impl Names {
    /// Takes those that the user has chosen out of `options`.
    pub fn of(union: &Ident, options: &mut UnionOptions) -> Self {
        let name = union.unraw();
        let companion = |given: &mut Option<Ident>, suffix| {
            given.take().unwrap_or_else(|| format_ident!("{name}{suffix}", span = name.span()))
        };
        Self {
            view: companion(&mut options.view, "Ref"),
            view_mut: companion(&mut options.view_mut, "Mut"),
            owned: companion(&mut options.owned, "Owned"),
            tag: companion(&mut options.tag, "Tag"),
            tag_fn: options.tag_fn.take().unwrap_or_else(|| format_ident!("tag")),
            update_fn: options.update_fn.take().unwrap_or_else(|| format_ident!("update")),
            unpacked: format_ident!("__{name}Unpacked", span = Span::call_site()),
            plan: format_ident!("__{name}Plan", span = Span::call_site()),
        }
    }
}

pub fn strip_helpers(input: &mut DeriveInput) {
    let Data::Enum(data) = &mut input.data else { return };
    for variant in &mut data.variants {
        variant.attrs.retain(|attr| !is_any_helper(attr));
        for field in &mut variant.fields {
            field.attrs.retain(|attr| !is_any_helper(attr));
        }
    }
}

fn is_any_helper(attr: &Attribute) -> bool {
    is_for_variant(attr) || kind::is_helper(attr)
}

pub const VARIANT_HELPERS: [&str; 3] = ["boxed", "shared", "no_accessors"];

fn is_for_variant(attr: &Attribute) -> bool {
    VARIANT_HELPERS.iter().any(|name| attr.path().is_ident(name))
}

/// A derive follows references too, which dropping does not.
fn may_lead_back(ty: &Type) -> bool {
    let is_borrowed =
        |part: &Type| matches!(bare(part), Type::Reference(to) if may_lead_back(&to.elem));
    spelling::may_recurse(ty) || spelling::contains(ty, &is_borrowed)
}

fn written_variants(input: &DeriveInput) -> Vec<syn::Variant> {
    match &input.data {
        Data::Enum(data) => data.variants.iter().cloned().collect(),
        _ => Vec::new(),
    }
}

impl Union {
    pub fn read(mut input: DeriveInput, mut options: UnionOptions) -> syn::Result<Self> {
        // A union is stack-safe already.
        input.attrs.retain(|attr| !is_named(attr, "stack_safe"));
        let original = input.clone();
        let outline = Outline::of(&original)?;
        outline.self_speller().visit_derive_input_mut(&mut input);
        let marked = written_variants(&input);
        strip_helpers(&mut input);

        let names = Names::of(&input.ident, &mut options);
        let runtime = &options.runtime;
        let (rt, derives) = (quote!(#runtime::union), derives::listed(&input.attrs)?);
        let core = runtime.core();
        let mut union = Self { input, options, variants: Vec::new(), derives, rt, core, names };

        let (mut errors, mut slot_count) = (Errors::default(), 0);
        for (marked, written) in marked.iter().zip(written_variants(&union.input)) {
            let variant = union.variant(&outline, marked, written, slot_count, &mut errors);
            slot_count += variant.slots.len();
            union.variants.push(variant);
        }
        union.check(&mut errors);
        union.admit_nested();
        errors.finish().map(|()| union)
    }

    fn variant(
        &self,
        outline: &Outline,
        marked: &syn::Variant,
        written: syn::Variant,
        first_slot: usize,
        errors: &mut Errors,
    ) -> Variant {
        let cell = Owners::of(marked).unwrap_or_else(|error| {
            errors.push(error);
            Some(Owners::One)
        });
        let mut misplaced = |attrs: &[Attribute], test: fn(&Attribute) -> bool, message| {
            attrs
                .iter()
                .filter(|attr| test(attr))
                .for_each(|attr| errors.push(Error::new_spanned(attr, message)));
        };
        misplaced(
            &marked.attrs,
            kind::is_helper,
            "this attribute is for a field; put it before the field's type or name",
        );
        misplaced(
            &marked.attrs,
            |attr| {
                is_for_variant(attr)
                    && !attr.path().is_ident("shared")
                    && attr.meta.require_path_only().is_err()
            },
            "this attribute takes no arguments; remove them",
        );
        for field in &marked.fields {
            misplaced(
                &field.attrs,
                is_for_variant,
                "this attribute is for a whole variant; put it before the variant's name",
            );
            if cell.is_some() {
                misplaced(
                    &field.attrs,
                    kind::is_helper,
                    "the fields of a variant with a cell are stored as they are; remove this",
                );
            }
        }

        let cell = cell.filter(|_| !marked.fields.is_empty());
        let (rt, is_boxed, owners) = (&self.rt, cell.is_some(), cell.unwrap_or(Owners::One));
        let mut slots = Vec::new();
        if is_boxed {
            let (types, count) = (marked.fields.iter().map(|field| &field.ty), owners.count(rt));
            let cell: Type = parse_quote!((#(#types,)* #count));
            slots.push((parse_quote!(#rt::Boxed<#cell, #count>), Kind::Unique(Box::new(cell))));
        }
        for field in marked.fields.iter().filter(|_| !is_boxed) {
            let mut kind =
                Kind::of(field, &self.input.generics).map_err(|error| errors.push(error));
            if let Ok(Kind::Scalar(Squeeze::Bits(width))) = &mut kind {
                outline.self_speller().visit_expr_mut(width);
            }
            slots.push((field.ty.clone(), kind.unwrap_or(Kind::Whole)));
        }
        let slots = (first_slot..).zip(slots).map(|(number, (ty, kind))| Slot { ty, kind, number });
        let has_accessors = !self.options.no_accessors
            && !marked.attrs.iter().any(|attr| attr.path().is_ident("no_accessors"));
        Variant {
            written,
            number: self.variants.len(),
            is_boxed,
            owners,
            has_accessors,
            slots: slots.collect(),
        }
    }

    pub fn derives(&self, name: &str) -> bool {
        self.derives.iter().any(|path| derives::is_std(path, name))
    }

    /// Whether `ty` names a type or const parameter.
    pub fn mentions_parameter(&self, ty: &Type) -> bool {
        spelling::mentions_parameter(ty, &self.input.generics)
    }

    pub fn slots(&self) -> impl Iterator<Item = &Slot> {
        self.variants.iter().flat_map(|variant| &variant.slots)
    }

    /// Whether a derive or dropping may come back to the union, and so needs the guard.
    pub fn may_recurse(&self) -> bool {
        self.may_recurse_unless(|_| false)
    }

    /// The same, leaving out the fields of some kinds.
    pub fn may_recurse_unless(&self, is_left_out: impl Fn(&Kind) -> bool) -> bool {
        let mut fields = self
            .variants
            .iter()
            .flat_map(|variant| variant.fields().map(move |field| (variant, field)));
        fields.any(|(variant, (at, field))| {
            let is_pointer_free = !variant.is_boxed
                && match variant.slots[at].kind.innermost() {
                    Kind::Scalar(_) | Kind::Empty | Kind::Function => true,
                    kind => is_left_out(kind),
                };
            !is_pointer_free && may_lead_back(&field.ty)
        })
    }

    /// `impl<..> Trait for Name<..> where ..`, or without `Trait for`.
    pub fn impl_header(&self, implemented: Option<TokenStream>, name: &Ident) -> TokenStream {
        header(&self.input.generics, implemented, name)
    }

    /// The same, for code that takes or changes fields.
    pub fn unpacking_header(&self, implemented: Option<TokenStream>, name: &Ident) -> TokenStream {
        header(&self.unpacking_generics(), implemented, name)
    }

    /// `name` with the union's generic arguments.
    pub fn applied(&self, name: &Ident) -> TokenStream {
        let (name, (_, arguments, _)) =
            (derives::generated(name), self.input.generics.split_for_impl());
        quote!(#name #arguments)
    }
}

fn header(generics: &Generics, implemented: Option<TokenStream>, name: &Ident) -> TokenStream {
    let (parameters, arguments, bounds) = generics.split_for_impl();
    let (implemented, name) = (implemented.into_iter(), derives::generated(name));
    quote!(impl #parameters #(#implemented for)* #name #arguments #bounds)
}

/// `#[doc(hidden)]`, if `attrs` say so.
pub fn hidden(attrs: &[Attribute]) -> Option<Attribute> {
    let mut lists = carried(attrs, &["doc"]).filter_map(|attr| attr.meta.require_list().ok());
    lists
        .any(|list| spelling::mentions(list.tokens.clone(), "hidden"))
        .then(|| parse_quote!(#[doc(hidden)]))
}
