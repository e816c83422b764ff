//! Moves the patterns of parameters into the round, where they are bound anew each time.

use proc_macro2::{Ident, Span, TokenStream};
use quote::ToTokens;
use syn::{Attribute, FnArg, Pat, ReceiverKind, Signature, parse_quote};

use super::Emitter;
use crate::body::code::{code, numbered};
use crate::body::syntax::{self, Node};
use crate::tailrec::claim::Type;
use crate::tailrec::flow::{Declared, kind_of_type};
use crate::tailrec::group::signature::Receiver;

/// Leaves only plain names in `signature`, and gives them.
pub fn take_names(signature: &mut Signature) -> Vec<Ident> {
    let mut names = Vec::new();
    for (position, input) in signature.inputs.iter_mut().enumerate() {
        let typed = match input {
            FnArg::Receiver(receiver) => {
                names.push(Ident::new("self", receiver.self_token.span));
                continue;
            }
            FnArg::Typed(typed) => typed,
        };
        // The written name stays in the documentation, unless it would hide a function.
        let written = syntax::as_binding(&typed.pat).filter(|name| {
            name.to_string().starts_with(char::is_lowercase) && **name != signature.ident
        });
        let name = written.cloned().unwrap_or_else(|| numbered("parameter", position));
        (*typed.pat, typed.attrs) = (parse_quote!(#name), Vec::new());
        names.push(name);
    }
    names
}

/// The types of those parameters that are plain names.
pub fn types(signature: &Signature) -> Vec<Type> {
    let types = signature.inputs.iter().filter_map(|input| match input {
        FnArg::Receiver(receiver) => Some(Type::of(&receiver.self_token)),
        FnArg::Typed(typed) => syntax::as_binding(&typed.pat).map(Type::of),
    });
    types.collect()
}

/// The names of the parameters that may own something.
pub fn owned(signature: &Signature) -> impl Iterator<Item = Ident> + '_ {
    signature.inputs.iter().filter_map(|input| match input {
        FnArg::Receiver(receiver) => (Receiver::of(signature) == Some(Receiver::Owned))
            .then(|| Ident::new("self", receiver.self_token.span)),
        FnArg::Typed(typed) => {
            syntax::as_binding(&typed.pat).filter(|_| kind_of_type(&typed.ty).may_drop()).cloned()
        }
    })
}

/// `self` cannot be renamed, since a format string may capture it. So each round assigns it.
pub fn make_self_assignable(signature: &mut Signature) {
    let Some(FnArg::Receiver(receiver)) = signature.inputs.first_mut() else { return };
    receiver.mutability = Some(syn::Token![mut](Span::call_site()));
    if let ReceiverKind::Reference(_, lifetime, mutability) = &receiver.kind {
        let own = Ident::new("Self", Span::call_site());
        receiver.kind =
            ReceiverKind::Typed(<_>::default(), parse_quote!(&#lifetime #mutability #own));
    }
}

/// The tuple of the parameters but `self`, which stays where it is, for a round that runs once.
pub fn without_self(names: &[Ident]) -> TokenStream {
    // Without the borrow, a closure would take only the fields of `self` that it names.
    let values = names.iter().map(|name| {
        if name == "self" { code!({ let _ = &#name; }) } else { name.to_token_stream() }
    });
    code!((#(#values,)*))
}

impl Emitter<'_> {
    /// The statements that bind each parameter but `self` to its field of `__arguments`.
    pub(super) fn bind_parameters(&mut self, signature: &Signature) -> TokenStream {
        let inputs = signature.inputs.iter().enumerate();
        let bindings = inputs.map(|(position, input)| match input {
            FnArg::Receiver(receiver) => self.after_declaration(Declared::At(Node::of(receiver))),
            FnArg::Typed(typed) => {
                let (index, whole) = (syn::Index::from(position), numbered("whole", position));
                self.bind_parameter(&typed.attrs, &typed.pat, &whole, &code!(__arguments.#index))
            }
        });
        bindings.collect()
    }

    /// Binds `pattern` to `value`, so that all of that drops as a parameter does.
    pub(super) fn bind_parameter(
        &mut self,
        attributes: &[Attribute],
        pattern: &Pat,
        whole: &Ident,
        value: &TokenStream,
    ) -> TokenStream {
        let node = Node::of(pattern);
        let (owner, bound) = (
            self.after_declaration(Declared::Whole(node)),
            self.after_declaration(Declared::At(node)),
        );
        if syntax::as_binding(pattern).is_some() {
            code!(#(#attributes)* let #pattern = #value; #bound)
        } else if self.plan().splits.iter().any(|split| split.node == node) {
            code!(let mut #whole = #value; #owner #bound)
        } else {
            code!(let mut #whole = #value; #owner #(#attributes)* let #pattern = #whole; #bound)
        }
    }
}
