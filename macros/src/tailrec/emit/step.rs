//! One round of a function that shares its loop. The runtime's `step` module says how that works.

use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, format_ident};
use syn::{Attribute, Item, ItemFn, ReturnType, parse_quote};

use super::{Emitter, identity, parameters};
use crate::body::code::{self, argument_types, code, local, numbered};
use crate::body::syntax;
use crate::tailrec::frame::{self, Handling};
use crate::tailrec::group::Container;
use crate::tailrec::group::callees::Home;
use crate::tailrec::group::signature::name_impl_traits;
use crate::tailrec::loops::Sharing;
use crate::tailrec::plan::Site;

/// The lint levels of an item, for what is written beside it. What it expects may now happen in either.
pub fn lint_attributes(attributes: &mut [Attribute]) -> Vec<Attribute> {
    let mut levels = Vec::new();
    for attribute in attributes {
        let syn::Meta::List(list) = &mut attribute.meta else { continue };
        if list.path.is_ident("expect") {
            list.path = parse_quote!(allow);
        }
        if ["allow", "warn", "deny", "forbid"].iter().any(|level| list.path.is_ident(level)) {
            levels.push(Attribute { style: syn::AttrStyle::Outer, ..attribute.clone() });
        }
    }
    levels
}

impl Emitter<'_> {
    /// The name of the step or the driver that stands beside `member`.
    pub(super) fn helper_name(&self, kind: &str, member: usize) -> Ident {
        let callee = &self.callees.all[member];
        let number =
            if matches!(callee.home, Home::Block) { member.to_string() } else { String::new() };
        format_ident!("__{kind}{number}_{}", syntax::name(&callee.signature.ident))
    }

    /// The names that the `impl Trait` parameters have in steps.
    pub(super) fn unnamed(&self) -> Vec<Ident> {
        name_impl_traits(&mut self.callees.all[self.member].signature.clone())
    }

    /// The path to a helper. Unless `is_named`, each `impl Trait` is left to inference.
    pub(super) fn helper_path(&self, kind: &str, member: usize, is_named: bool) -> TokenStream {
        let (name, named) =
            (self.helper_name(kind, member), self.callees.all[self.member].named_generics());
        let unnamed =
            self.unnamed().into_iter().map(|name| if is_named { code!(#name) } else { code!(_) });
        let prefix = match (&self.callees.all[member].home, self.container) {
            (Home::Impl(_), Container::Impl(block)) if block.trait_.is_some() => {
                let (_, generics, _) = block.generics.split_for_impl();
                code!(<Self as __Steps #generics>::)
            }
            (Home::Impl(_), _) => code!(Self::),
            _ => code!(),
        };
        code!(#prefix #name::<#(#named,)* #(#unnamed),*>)
    }

    /// The type that carries the `impl Trait` parameters from step to step.
    pub(super) fn carried_generics(&self) -> TokenStream {
        let runtime = self.runtime;
        let unnamed =
            self.unnamed().into_iter().filter(|_| self.own_loop.sharing == Sharing::Shared);
        code!((#(#runtime::tailrec::Ty<#unnamed>,)*))
    }

    /// Takes the body of `function`, and gives its step. `run` is given the parameters' names.
    pub(super) fn step(
        &self,
        function: &mut ItemFn,
        run: impl FnOnce(&mut ItemFn, &[Ident]) -> TokenStream,
    ) -> Vec<Item> {
        let (runtime, trail, generics) =
            (self.runtime, self.own_loop.trail(), self.carried_generics());
        let mut signature = function.sig.clone();
        name_impl_traits(&mut signature);
        parameters::make_self_assignable(&mut signature);
        let names = parameters::take_names(&mut signature);
        let output = match &signature.output {
            ReturnType::Type(_, output) => output.to_token_stream(),
            ReturnType::Default => code!(()),
        };
        let turn = local("turn");
        (signature.ident, signature.abi) = (self.helper_name("step", self.member), None);
        signature.inputs.push(
            parse_quote!(#turn: #runtime::tailrec::Turn<#runtime::tailrec::#trail, #generics>),
        );
        signature.output = parse_quote!(-> #runtime::tailrec::Stepped<#output>);

        let (levels, imports, returns) =
            (lint_attributes(&mut function.attrs), self.imports(), code::returns(self.member));
        let note = frame::note(&[(Handling::Passed, &[&local("inputs"), &returns])]);
        let run = run(function, &names);
        let run = frame::with_room(code!(#note #run));
        let (name, alias) = (&function.sig.ident, identity::alias(self.member));
        let alias = matches!(self.callees.all[self.member].home, Home::Block)
            .then(|| code!(#[allow(unused_imports)] use #name as #alias;));
        let items = code! {
            #(#levels)*
            #[cfg_attr(not(debug_assertions), inline(always))]
            #[allow(unused_unsafe, clippy::too_many_arguments)]
            #signature {
                #imports
                __rt::types!(#returns, __inputs);
                __rt::never!(__inputs.of((#(#names,)*)), return __rt::Stepped::any(#returns));
                #run
            }
        };
        [items].into_iter().chain(alias).map(|item| parse_quote!(#item)).collect()
    }

    /// Runs one round on `arguments` under `__turn`, and then `afterwards`, which leaves the step if the
    /// round has ended at a site.
    pub(super) fn run_step(
        &self,
        function: &mut ItemFn,
        arguments: &TokenStream,
        bindings: &TokenStream,
        pass: impl Fn(usize, &Site) -> TokenStream,
        afterwards: &TokenStream,
    ) -> TokenStream {
        let (mode, returns, round) = (
            self.own_loop.mode(),
            code::returns(self.member),
            self.round(function, bindings, pass),
        );
        let run = code! {
            __rt::run_round(#returns, async move {
                __rt::never!(return #returns.any());
                // What is alive at the `.await` would keep the round out of registers.
                {
                    let __arguments = #arguments;
                    #round
                }
                #[allow(unreachable_code)]
                return __rt::suspend().await;
            })
        };
        // SAFETY: each site has proved that its hole has the type of the callee's value, and that a
        // failure of the callee is one of the caller.
        code! {
            let __round = __turn.round(#returns);
            let (__current, __chain) = (&__round, __rt::Round::builder::<__rt::#mode>(&__round));
            let __returned = #run;
            #afterwards
            let __rt::Some(__returned) = __returned else { __rt::stray_await() };
            unsafe { __round.finish::<__rt::#mode>(__returned) }
        }
    }

    /// Declares the types of `callee` for the sites, and proves that they are those of its step.
    pub(super) fn describe(&self, callee: usize) -> TokenStream {
        let step = self.helper_path("step", callee, self.own_loop.sharing == Sharing::Shared);
        let (path, types) = (
            self.member_path(callee),
            argument_types(self.callees.all[callee].signature.inputs.len()),
        );
        let (function, parameters, returns) =
            (numbered("function", callee), code::parameters(callee), code::returns(callee));
        let other_returns = (callee != self.member).then_some(&returns).into_iter();
        code! {
            __rt::types!(#parameters #(, #other_returns)*);
            let #function = #path;
            __rt::never!({
                __rt::types!(#(#types),*);
                unsafe { #step(#(#types.any(),)* __rt::Turn::any(__rt::Ty::NEW)).next(#returns) };
                unsafe { #function(#(#types.any()),*) };
                #parameters.of((#(#types.any(),)*));
            });
        }
    }

    /// Makes `function` run `enter`, which starts a loop with `__arguments`, after the proof that its
    /// step has exactly its types.
    pub(super) fn entry(&self, function: &mut ItemFn, enter: &TokenStream) {
        if let Some(syn::FnArg::Receiver(receiver)) = function.sig.inputs.first_mut() {
            receiver.mutability = None;
        }
        let names = parameters::take_names(&mut function.sig);
        let (step, types) =
            (self.helper_path("step", self.member, false), argument_types(names.len()));
        let (prologue, returns) = (self.prologue(&names), code::returns(self.member));
        function.block.stmts = code::statements(&code! {
            #prologue
            __rt::types!(__generics #(, #types)*);
            let __arguments = (#(#names,)*);
            __rt::never!(
                unsafe { #step(#(#types.any(),)* __rt::Turn::any(__generics)) }.next(#returns),
                __rt::type_of(&__arguments).equals(__rt::type_of(&(#(#types.any(),)*)))
            );
            #[allow(unused_unsafe)]
            unsafe { #enter }
        });
    }
}
