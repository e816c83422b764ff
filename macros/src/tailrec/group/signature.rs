//! What the signature of a function says.

use proc_macro2::Ident;
use quote::{ToTokens, format_ident, quote};
use syn::{FnArg, GenericParam, ItemFn, ReceiverKind, ReturnType, Signature, Type, parse_quote};

use crate::common::attributes::has_named;
use crate::common::spelling::{self, mentions};
use crate::common::visit_mut::{self, VisitMut};

/// How a function takes `self`.
#[derive(Clone, Copy, PartialEq)]
pub enum Receiver {
    Shared,
    Unique,
    Owned,
}

impl Receiver {
    pub fn of(signature: &Signature) -> Option<Self> {
        let mutability = match &signature.receiver()?.kind {
            ReceiverKind::Reference(_, _, mutability) => mutability,
            ReceiverKind::Typed(_, ty) => match spelling::bare(ty) {
                Type::Reference(reference) => &reference.mutability,
                _ => return Some(Self::Owned),
            },
            _ => return Some(Self::Owned),
        };
        Some(if mutability.is_some() { Self::Unique } else { Self::Shared })
    }
}

/// Whether a parameter is written as a `&mut`.
pub fn has_unique_reference(signature: &Signature) -> bool {
    signature.inputs.iter().any(|input| match input {
        FnArg::Receiver(_) => Receiver::of(signature) == Some(Receiver::Unique),
        FnArg::Typed(typed) => {
            matches!(spelling::bare(&typed.ty), Type::Reference(own) if own.mutability.is_some())
        }
    })
}

/// Whether it returns something with a reference in it, or a `bool` about what it cannot change.
pub fn is_query(signature: &Signature) -> bool {
    let ReturnType::Type(_, output) = &signature.output else { return false };
    spelling::contains(output, &|part| matches!(part, Type::Reference(_)))
        || spelling::name(output).is_some_and(|name| name == "bool")
            && !has_unique_reference(signature)
}

/// Whether another function can have this one's return type, wrapped, and run its body.
pub fn can_be_step(function: &ItemFn) -> bool {
    let returns_never = matches!(
        &function.sig.output,
        ReturnType::Type(_, ty) if matches!(spelling::bare(ty), Type::Never(_))
    );
    !returns_never
        && function.sig.asyncness.is_none()
        && !mentions(function.sig.output.to_token_stream(), "impl")
        && !has_named(&function.attrs, "target_feature")
}

/// Equal for functions that declare the same type and const parameters, with the same bounds.
pub fn generics_key(signature: &Signature) -> String {
    let mut signature = signature.clone();
    name_impl_traits(&mut signature);
    let parameters =
        signature.generics.params.iter().filter(|p| !matches!(p, GenericParam::Lifetime(_)));
    let predicates = signature.generics.where_clause.iter().flat_map(|clause| &clause.predicates);
    quote!(#(#parameters,)* where #(#predicates,)*).to_string()
}

/// Turns each `impl Trait` among the parameters into a type parameter. Gives their names.
pub fn name_impl_traits(signature: &mut Signature) -> Vec<Ident> {
    struct Namer(Vec<Ident>, Vec<GenericParam>);

    impl VisitMut for Namer {
        fn visit_type_mut(&mut self, ty: &mut Type) {
            visit_mut::visit_type_mut(self, ty);
            if let Type::ImplTrait(opaque) = ty {
                let (name, bounds) = (format_ident!("__Impl{}", self.0.len()), &opaque.bounds);
                self.1.push(parse_quote!(#name: #bounds));
                *ty = parse_quote!(#name);
                self.0.push(name);
            }
        }
    }

    let mut namer = Namer(Vec::new(), Vec::new());
    for input in &mut signature.inputs {
        if let FnArg::Typed(typed) = input {
            namer.visit_type_mut(&mut typed.ty);
        }
    }
    signature.generics.params.extend(namer.1);
    namer.0
}
