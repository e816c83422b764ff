//! Functions that stand side by side in one loop. The runtime's `shared` module says how that works.

use std::collections::BTreeSet;

use proc_macro2::TokenStream;
use quote::ToTokens;
use syn::{FnArg, ImplItem, ImplItemFn, Item, ItemFn, ItemImpl, PathArguments, Type, parse_quote};

use super::step::lint_attributes;
use super::{Emitter, parameters};
use crate::body::code::{self, argument_types, code, numbered};
use crate::body::syntax;
use crate::common::spelling;
use crate::tailrec::frame::{self, Handling};
use crate::tailrec::group::signature::name_impl_traits;

impl Emitter<'_> {
    /// Makes `function` a call of the loop's driver. Gives its step, and the driver if it is the first.
    pub(super) fn shared(&self, function: &mut ItemFn, bindings: &TokenStream) -> Vec<Item> {
        let number = |member| self.own_loop.members.binary_search(&member).unwrap_or_default();
        let callees: BTreeSet<_> = self.plan().sites().map(|(call, _)| call.callee).collect();
        let (mut declarations, mut jumps) = (TokenStream::new(), TokenStream::new());
        for &callee in &callees {
            let (waiting, outlet, number) =
                (numbered("waiting", callee), numbered("outlet", callee), number(callee));
            declarations.extend(self.describe(callee));
            declarations.extend(code!(let mut #waiting = __rt::None; let #outlet = &mut #waiting;));
            // SAFETY: the site has proved that these are the arguments of that step, and its hole's type.
            jumps.extend(code!(
                if let __rt::Some(__next) = #waiting {
                    return unsafe { __round.jump(#number, __next) };
                }
            ));
        }
        let pass = |callee, _: &_| {
            let (outlet, parameters) = (numbered("outlet", callee), code::parameters(callee));
            // SAFETY: the site's verdicts prove the callee and the types, and its ordinary call proves the lifetimes.
            code!(
                *#outlet = __rt::Some(unsafe { __rt::relive(__jump, __rt::decide!(#parameters)) })
            )
        };
        let mut beside = self.step(function, |function, names| {
            let run =
                self.run_step(function, &parameters::without_self(names), bindings, pass, &jumps);
            code!(#declarations #run)
        });

        let (first, own) = (self.own_loop.members[0], number(self.member));
        let (driver, mode, returns) = (
            self.helper_path("loop", first, false),
            self.own_loop.mode(),
            code::returns(self.member),
        );
        // SAFETY: the entry proves that step number `own` has this function's types.
        self.entry(
            function,
            &code! {
                __rt::enter_loop::<__rt::#mode, _, _, _>(
                    #returns, __generics, __arguments, |__entry| #driver(#own, __entry)
                )
            },
        );
        beside.extend((self.member == first).then(|| self.driver()));
        beside
    }

    fn driver(&self) -> Item {
        let mut signature = self.callees.all[self.member].signature.clone();
        name_impl_traits(&mut signature);
        let (name, generics, where_clause) = (
            self.helper_name("loop", self.member),
            &signature.generics,
            &signature.generics.where_clause,
        );
        let (runtime, imports, carried, trail) =
            (self.runtime, self.imports(), self.carried_generics(), self.own_loop.trail());
        let numbers: Vec<_> = (0..self.own_loop.members.len()).collect();
        let [inputs, outputs] = ["inputs", "output"]
            .map(|name| numbers.iter().map(|&at| numbered(name, at)).collect::<Vec<_>>());
        let room = code::balanced(&inputs, &|left, right| code!(__rt::one_of(#left, #right)));
        let steps = self.own_loop.members.iter().enumerate().map(|(at, &member)| {
            let (inputs, output) = (&inputs[at], &outputs[at]);
            let (step, arguments) = (
                self.helper_path("step", member, true),
                argument_types(self.callees.all[member].signature.inputs.len()),
            );
            code!({
                let (#(#arguments,)*) = __rt::Inbox::take(&__inbox, #inputs);
                __next = #step(#(#arguments,)* __rt::Turn::again(&__turn)).next(#output);
            })
        });
        let others = self.other_calls();
        // SAFETY: each number stands for one step, and the inbox has room for the arguments of each.
        let run = code! {
            let __inbox = __rt::Inbox::empty(#room);
            unsafe {
                match __start {
                    #(#numbers => __rt::Inbox::receive(&__inbox, #inputs, &__entry),)*
                    _ => __rt::core::unreachable!(),
                }
                __rt::drive::<__rt::#trail, _, _, _>(#others, &__entry, __start, &__inbox, #[inline(always)] |mut __next, __turn| {
                    // Unlike a `match`, this lets a step go straight to itself or a later one.
                    #(while __next == #numbers #steps)*
                    __next
                });
            }
        };
        // All of a step but its round is inlined here.
        let note = frame::note(&[(Handling::Passed, &inputs), (Handling::Passed, &outputs)]);
        let run = frame::with_room(code!(__rt::types!(#(#inputs, #outputs),*); #note #run));
        let driver = code! {
            #[inline]
            unsafe fn #name #generics(
                __start: #runtime::core::primitive::usize,
                __entry: #runtime::tailrec::Entry<#carried>
            ) #where_clause {
                #imports
                #run;
            }
        };
        parse_quote!(#driver)
    }
}

fn as_method(ItemFn { attrs, vis, modifiers, sig, block }: ItemFn) -> ImplItem {
    ImplItem::Fn(ImplItemFn { attrs, vis, modifiers, sig, block: *block })
}

/// Puts the functions back. A trait impl has no room for helpers, so they get a trait of their own.
pub fn into_impl(mut block: ItemImpl, functions: Vec<ItemFn>, helpers: Vec<Item>) -> TokenStream {
    let helpers = helpers
        .into_iter()
        .filter_map(|item| if let Item::Fn(helper) = item { Some(helper) } else { None });
    let helpers: Vec<_> = helpers.collect();
    block.items.extend(functions.into_iter().map(as_method));
    let Some((trait_path, _)) = block.trait_.as_ref().filter(|_| !helpers.is_empty()) else {
        block.items.extend(helpers.into_iter().map(as_method));
        return block.into_token_stream();
    };
    let mut import = trait_path.clone();
    import.segments.iter_mut().for_each(|segment| segment.arguments = PathArguments::None);
    let self_type = &block.self_ty;
    let is_unsized = match spelling::bare(self_type) {
        Type::Path(ty) => syntax::ends_in(&ty.path, &["str"]),
        ty => matches!(ty, Type::Slice(_) | Type::TraitObject(_)),
    };
    let sized = (!is_unsized).then(|| code!(+ ::core::marker::Sized));
    let declarations = helpers.iter().map(|helper| {
        let mut signature = helper.sig.clone();
        if let Some(FnArg::Receiver(receiver)) = signature.inputs.first_mut() {
            receiver.mutability = None;
        }
        signature
    });
    let levels = lint_attributes(&mut block.attrs);
    let (generics, arguments, where_clause) = block.generics.split_for_impl();
    code! {
        const _: () = {
            #[allow(unused_imports)]
            use #import as _;
            #(#levels)*
            #[allow(clippy::too_many_arguments, clippy::needless_arbitrary_self_type)]
            trait __Steps #generics: #trait_path #sized #where_clause { #(#declarations;)* }
            #(#levels)*
            impl #generics __Steps #arguments for #self_type #where_clause { #(#helpers)* }
            #block
        };
    }
}
