//! `#[derive(Pack)]`.

use proc_macro2::{Literal, TokenStream};
use quote::quote;
use syn::{Data, DeriveInput, Error, Member, Type, parse_quote};

use super::kind::{self, Kind};
use crate::common::options::{self, Runtime};
use crate::common::visit_mut::VisitMut;
use crate::common::{show, spelling};
use crate::derives::{self, Outline, local};

pub fn derive(item: TokenStream) -> TokenStream {
    try_derive(item).unwrap_or_else(Error::into_compile_error)
}

fn try_derive(item: TokenStream) -> syn::Result<TokenStream> {
    let input: DeriveInput = syn::parse2(item)?;
    let (outline, mut runtime) = (Outline::of(&input)?, Runtime::default());
    options::parse_helper(&input.attrs, "pack", &mut runtime)?;
    if outline.variants.is_empty() {
        return Err(Error::new(
            input.ident.span(),
            "an enum with no variants has no value to pack; remove the derive",
        ));
    }
    let (rt, core) = (quote!(#runtime::union), runtime.core());
    let fields: Vec<_> = outline
        .variants
        .iter()
        .flat_map(|variant| variant.fields.iter().zip(derives::members(variant.fields)))
        .collect();
    let is_empty = |ty: &Type| matches!(Kind::by_spelling(ty, &input.generics), Kind::Empty);
    let filled: Vec<_> = fields.iter().filter(|(field, _)| !is_empty(&field.ty)).collect();
    let (items, bound) = match (&input.data, &filled[..]) {
        (Data::Struct(_), [(field, member)]) if !is_narrow(field) => {
            (newtype(&outline, &field.ty, member, &rt, &core), quote!(#rt::Pack))
        }
        _ => (concatenation(&outline, &rt, &core)?, quote!(#rt::Pack + #core::marker::Copy)),
    };

    let mut generics = input.generics.clone();
    for (syn::Field { ty, .. }, _) in &filled {
        if function_codec(ty, &outline, &rt).is_some() {
            continue;
        }
        if input
            .generics
            .type_params()
            .any(|param| spelling::mentions(quote!(#ty), &param.ident.to_string()))
        {
            generics.make_where_clause().predicates.push(parse_quote!((#ty): #bound));
        }
    }
    let (name, (parameters, arguments, bounds)) = (outline.name(), generics.split_for_impl());
    let expansion = quote! {
        #[automatically_derived]
        #[allow(unused_unsafe, unused_mut, unused_variables, clippy::all, clippy::pedantic)]
        unsafe impl #parameters #rt::Pack for #name #arguments #bounds { #items }
    };
    show::if_wanted(&input.ident, &expansion)?;
    Ok(expansion)
}

fn is_narrow(field: &syn::Field) -> bool {
    field.attrs.iter().any(|attr| attr.path().is_ident("bits"))
}

/// How a field is stored beside others.
fn codec(field: &syn::Field, outline: &Outline, rt: &TokenStream) -> syn::Result<TokenStream> {
    let mut kind =
        if is_narrow(field) { Kind::of(field, outline.generics)? } else { Kind::Declared };
    if let Kind::Scalar(kind::Squeeze::Bits(width)) = &mut kind {
        outline.self_speller().visit_expr_mut(width);
    }
    Ok(kind.codec(&field.ty, rt))
}

/// The codec of a type that is written as a `fn` pointer. Those that take references are not `Pack`.
fn function_codec(ty: &Type, outline: &Outline, rt: &TokenStream) -> Option<TokenStream> {
    let kind = Kind::by_spelling(ty, outline.generics);
    matches!(kind.innermost(), Kind::Function).then(|| kind.codec(ty, rt))
}

/// A struct is packed as its one field is, which may be a pointer. It may have a `Drop` impl.
fn newtype(
    outline: &Outline,
    ty: &Type,
    member: &Member,
    rt: &TokenStream,
    core: &TokenStream,
) -> TokenStream {
    let [raw, copy, this, give_up, rebuild, lend] =
        ["raw", "copy", "this", "give_up", "rebuild", "lend"].map(local);
    let variant = &outline.variants[0];
    let fitting = quote! {
        #[inline(always)]
        fn __fits(#this: &Self) -> #core::primitive::bool {
            unsafe { #rt::field_fits(&raw const #this.#member) }
        }

        #[inline(always)]
        fn __clamp(#this: &mut Self) -> #core::primitive::bool {
            unsafe { #rt::clamp_field(&raw mut #this.#member) }
        }
    };
    let (field, aligned, fitting) = match function_codec(ty, outline, rt) {
        Some(codec) => (quote!(<#codec as #rt::Codec>), quote!(()), None),
        None => (quote!(<#ty as #rt::Pack>), quote!(#ty), Some(fitting)),
    };
    let value = variant.braced(derives::members(variant.fields).map(|own| {
        if own == *member {
            quote!(#rebuild(#raw))
        } else {
            quote!(#rt::Pack::from_raw(#rt::Raw::from_bits(0)))
        }
    }));
    quote! {
        const SHAPE: #rt::Shape = {
            #core::assert!(#core::mem::size_of::<Self>() == #core::mem::size_of::<#ty>(), "a newtype must have the size of its field");
            #field::SHAPE
        };
        const ALIGN: #core::primitive::usize = {
            #[allow(unused_imports)]
            use #rt::AnyAlignment as _;
            <#rt::Alignment<#aligned>>::__ALIGN
        };

        #[inline(always)]
        fn into_raw(self) -> #rt::Raw {
            let #this = #core::mem::MaybeUninit::new(self);
            let #this = #core::mem::MaybeUninit::as_ptr(&#this);
            let #give_up = #field::into_raw;
            unsafe { #give_up(#core::ptr::read_unaligned(&raw const (*#this).#member)) }
        }

        #[inline(always)]
        unsafe fn from_raw(#raw: #rt::Raw) -> Self {
            let #rebuild = #field::from_raw;
            unsafe { #value }
        }

        #[inline(always)]
        unsafe fn lend(#raw: #rt::Raw, #copy: *mut Self) {
            let #lend = #field::lend;
            unsafe { #lend(#raw, &raw mut (*#copy).#member) }
        }

        #fitting
    }
}

/// The variant's number above the bits of its fields.
fn concatenation(
    outline: &Outline,
    rt: &TokenStream,
    core: &TokenStream,
) -> syn::Result<TokenStream> {
    let [raw, number, bits, width, this] = ["raw", "number", "bits", "width", "this"].map(local);
    let [mut shapes, mut writing, mut reading, mut fitting, mut clamping] =
        <[TokenStream; 5]>::default();
    for variant in &outline.variants {
        let codecs = variant.fields.iter().map(|field| codec(field, outline, rt));
        let codecs: Vec<_> = codecs.collect::<syn::Result<_>>()?;
        let (own, fields) = (Literal::usize_unsuffixed(variant.number), variant.bindings("self"));
        let whole = variant.braced(&fields);
        let pulled = variant.braced(
            codecs.iter().map(|codec| quote!(#rt::Concatenation::pull::<#codec>(&mut #bits))),
        );
        shapes.extend(quote!(&[#(<#codecs as #rt::Codec>::SHAPE),*],));
        writing.extend(quote!(#whole => {
            let #bits = #rt::Concatenation::writing(#own, #width);
            #(let #bits = unsafe { #rt::Concatenation::push::<#codecs>(#bits, #fields) };)*
            #rt::Concatenation::finish(#bits)
        }));
        reading.extend(quote!(#own => #pulled,));
        fitting.extend(
            quote!(#whole => true #(&& <#codecs as #rt::Codec>::is_admissible(&#fields))*,),
        );
        clamping.extend(quote!(#whole => {
            let (#(mut #fields,)*) = (#(#fields,)*);
            let #bits = false #(| <#codecs as #rt::Codec>::clamp(&mut #fields))*;
            // An assignment would run the `Drop` of what is still the same value.
            unsafe { #core::ptr::write(#this, #whole) };
            #bits
        }));
    }
    let payload = quote!(let #width = const { let _ = <Self as #rt::Pack>::SHAPE; #rt::Concatenation::payload_bits(&[#shapes]) };);
    let has_fields = outline.variants.iter().any(|variant| !variant.fields.is_empty());
    let fitting = has_fields.then(|| {
        quote! {
            #[inline(always)]
            fn __fits(#this: &Self) -> #core::primitive::bool {
                match *#this { #fitting }
            }

            #[inline]
            fn __clamp(#this: &mut Self) -> #core::primitive::bool {
                match *#this { #clamping }
            }
        }
    });
    Ok(quote! {
        const SHAPE: #rt::Shape = #rt::Concatenation::shape(&[#shapes]);

        #[inline(always)]
        fn into_raw(self) -> #rt::Raw {
            #payload
            // Its fields are copied out, so a `Drop` impl must wait for `from_raw`.
            match *#core::mem::ManuallyDrop::new(<#rt::Packed<Self> as #rt::Codec>::admit(self)) { #writing }
        }

        #[inline(always)]
        unsafe fn from_raw(#raw: #rt::Raw) -> Self {
            #payload
            let (#number, mut #bits) = #rt::Concatenation::reading(#raw, #width);
            unsafe { match #number { #reading _ => #core::hint::unreachable_unchecked() } }
        }

        #fitting
    })
}
