//! Puts one function's body behind the guard.
//!
//! `fn f(&self, (a, b): Pair) -> R { .. }` becomes, in outline,
//! `fn f(&self, arg: Pair) -> R { enter!(Call, [arg], move |(a, b)| -> R { .. }) }`.

use std::collections::HashSet;
use std::mem;

use proc_macro2::{Ident, Span, TokenStream};
use quote::{format_ident, quote};
use syn::spanned::Spanned;
use syn::{
    Attribute, Block, Error, FnArg, Pat, PatIdent, PatType, ReceiverKind, Result, ReturnType,
    Signature, Stmt, Token, Type, parse_quote,
};

use super::opaque;
use super::options::GuardOptions;
use crate::common::attributes;
use crate::common::options::Runtime;
use crate::common::spelling;

/// Fails if a closure cannot stand in for this function's body.
pub fn check(attrs: &[Attribute], sig: &Signature) -> Result<()> {
    let (span, message) = if let Some(token) = sig.constness {
        (token.span, "a `const fn` cannot check the stack; remove `const` or `#[stack_safe]`")
    } else if let Some(attr) = attributes::find(attrs, "track_caller") {
        (
            attr.path().span(),
            "the caller's location cannot follow a call to another stack; move the recursion to a \
             function without `#[track_caller]`",
        )
    } else if let Some(attr) = attrs.iter().find(|attr| is_naked(attr)) {
        (attr.path().span(), "a naked function has no place for a guard; remove `#[stack_safe]`")
    } else {
        return Ok(());
    };
    Err(Error::new(span, message))
}

fn is_naked(attr: &Attribute) -> bool {
    attr.path().is_ident("unsafe") && attr.parse_args::<Ident>().is_ok_and(|name| name == "naked")
}

/// The runtime's `FrameSize` for the `frame` option.
pub fn room(options: &GuardOptions) -> TokenStream {
    let (runtime, frame) = (&options.runtime, options.frame());
    if options.frame.is_some() { quote!(|| #frame) } else { quote!(#runtime::lazy::Usual) }
}

/// What a guard is written for.
#[derive(Clone, Copy, PartialEq)]
pub enum Caller {
    /// `#[stack_safe]`. If the result `may_be_alias`, that is guarded too where rustc finds it boxed and lazy.
    Attribute { may_be_alias: bool },
    /// The loop, which has made room for large arguments before it enters the guard.
    Loop,
}

pub fn guard(sig: &mut Signature, body: &mut Block, caller: Caller, options: &GuardOptions) {
    let may_be_alias = caller == Caller::Attribute { may_be_alias: true };
    let runtime = &options.runtime;
    let is_destructor = sig.ident == "drop" && sig.inputs.len() == 1 && sig.receiver().is_some();
    let purpose = if is_destructor { quote!(Drop) } else { quote!(Call) };
    let small = (caller == Caller::Loop || sig.inputs.iter().all(is_small)).then(|| quote!(small,));
    let Parts { parameters, output, inner } = Parts::take(sig, body, runtime);
    let extras = (may_be_alias || options.frame.is_some()).then(|| {
        let (frame, room) = (options.frame(), room(options));
        let exit =
            if may_be_alias { quote!(#runtime::lazy::exit!(#output, #room)) } else { quote!(()) };
        quote!(, #frame, #exit)
    });

    let stand_ins: TokenStream = parameters.iter().filter_map(Parameter::stand_in).collect();
    let patterns = parameters.iter().map(Parameter::in_closure);
    let arguments = parameters.iter().enumerate().map(|(position, Parameter { name, .. })| {
        let (local, ty) = (fresh_name(position), format_ident!("__Arg{position}"));
        quote!((#local, #ty, #name))
    });
    // The guard adds three parameters of its own to the seven that clippy allows.
    let lint = (parameters.len() > 4).then(|| quote!(#[allow(clippy::too_many_arguments)]));
    let semicolon = matches!(sig.output, ReturnType::Default).then(|| quote!(;));
    body.stmts = parse_quote! {
        #stand_ins
        #runtime::enter!(#lint #purpose, #small [#(#arguments),*], move |#(#patterns),*| -> #output #inner #extras)
        #semicolon
    };
}

fn is_small(input: &FnArg) -> bool {
    match input {
        FnArg::Receiver(receiver) => matches!(receiver.kind, ReceiverKind::Reference(..)),
        FnArg::Typed(PatType { ty, .. }) => {
            matches!(spelling::bare(ty), Type::Reference(_)) || spelling::is_scalar(ty)
        }
    }
}

/// What a closure or an `async` block takes over from a function.
pub struct Parts {
    pub parameters: Vec<Parameter>,
    /// The return type, with `_` for each `impl Trait`.
    pub output: Type,
    pub inner: Block,
}

impl Parts {
    pub fn take(sig: &mut Signature, body: &mut Block, runtime: &Runtime) -> Self {
        // The user's braces stay on the user's statements, which keeps their edition's drop order.
        let mut inner = Block { brace_token: body.brace_token, stmts: mem::take(&mut body.stmts) };
        if let Some(receiver) = sig.receiver() {
            capture_whole(receiver.self_token, &mut inner);
        }
        let mut output = match &sig.output {
            ReturnType::Type(_, output) => (**output).clone(),
            ReturnType::Default => parse_quote!(()),
        };
        opaque::adapt(&mut output, &mut inner, runtime);

        let mut parameters: Vec<Parameter> = Vec::new();
        let mut taken = HashSet::new();
        for input in &mut sig.inputs {
            if let FnArg::Typed(typed) = input {
                let name = own_name(&typed.pat).filter(|name| taken.insert(name.to_string()));
                let name = name.cloned().unwrap_or_else(|| fresh_name(parameters.len()));
                parameters.push(Parameter::take_from(typed, name));
            }
        }
        Self { parameters, output, inner }
    }
}

/// A parameter whose pattern has moved to the closure.
pub struct Parameter {
    /// What the function now calls it.
    pub name: Ident,
    pub attrs: Vec<Attribute>,
    pub pattern: Pat,
    /// When it is absent, if it has a `#[cfg]`.
    absent: Option<TokenStream>,
}

impl Parameter {
    fn take_from(typed: &mut PatType, name: Ident) -> Self {
        let attrs = typed.attrs.clone();
        typed.attrs.retain(|attr| attr.path().is_ident("cfg"));
        let conditions: Vec<_> =
            typed.attrs.iter().filter_map(|attr| attr.parse_args::<TokenStream>().ok()).collect();
        let absent = (!conditions.is_empty()).then(|| quote!(#[cfg(not(all(#(#conditions),*)))]));
        let pattern = mem::replace(&mut *typed.pat, parse_quote!(#name));
        Self { name, attrs, pattern, absent }
    }

    /// A unit to pass in place of an absent parameter.
    fn stand_in(&self) -> Option<TokenStream> {
        let name = &self.name;
        self.absent.as_ref().map(|absent| quote!(#absent let #name = ();))
    }

    fn in_closure(&self) -> TokenStream {
        let Self { attrs, pattern, absent, .. } = self;
        let otherwise = absent.as_ref().map(|absent| quote!(, #absent ()));
        quote!(#(#attrs)* #pattern #otherwise)
    }
}

/// Whether the guard would take a name or a pattern out of the signature.
pub fn renames_a_parameter(sig: &Signature) -> bool {
    sig.inputs
        .iter()
        .any(|input| matches!(input, FnArg::Typed(typed) if own_name(&typed.pat).is_none()))
}

/// The name to keep in the signature, for rustdoc and for attributes that read it.
fn own_name(pattern: &Pat) -> Option<&Ident> {
    match pattern {
        // A capital may name a unit struct, and clippy objects to a use of `_name`.
        Pat::Ident(PatIdent { ident, subpat: None, .. }) => {
            ident.to_string().starts_with(char::is_lowercase).then_some(ident)
        }
        _ => None,
    }
}

fn fresh_name(position: usize) -> Ident {
    format_ident!("__arg{position}", span = Span::mixed_site())
}

/// Without this the closure would take only the fields of `self` that it names.
fn capture_whole(receiver: Token![self], body: &mut Block) {
    let leading_items = body.stmts.iter().take_while(|stmt| matches!(stmt, Stmt::Item(_))).count();
    body.stmts.insert(leading_items, parse_quote!(let _ = &#receiver;));
}
