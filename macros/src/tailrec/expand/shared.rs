//! Functions that share a loop. The runtime's `group` module says how that works.

use std::collections::BTreeSet;

use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, format_ident, quote};
use syn::ext::IdentExt;
use syn::{
    Attribute, Block, FnArg, ImplItem, ImplItemFn, Item, ItemFn, ItemImpl, PathArguments,
    ReturnType, Signature, Stmt, Type, Visibility, parse_quote,
};

use super::{Expander, balanced, names, parameters};
use crate::common::spelling;
use crate::tailrec::loops::Loop;
use crate::tailrec::members::{Container, name_impl_traits};
use crate::tailrec::syntax;

/// Turns the members of `own_loop` into calls of its driver. Gives the driver and the steps.
pub fn expand(own_loop: &Loop, expanders: &[Expander], functions: &mut [ItemFn]) -> Vec<ItemFn> {
    let first = &expanders[own_loop.members[0]];
    let mut signature = functions[first.caller].sig.clone();
    let unnamed = name_impl_traits(&mut signature);
    let shared = Shared { first, unnamed, driver: helper_name("loop", &signature.ident) };
    let mut helpers = vec![shared.driver(&signature)];
    for (number, &member) in own_loop.members.iter().enumerate() {
        helpers.push(shared.step(&expanders[member], &mut functions[member]));
        shared.entry(number, member, &mut functions[member]);
    }
    helpers
}

fn helper_name(kind: &str, function: &Ident) -> Ident {
    format_ident!("__{kind}_{}", function.unraw().to_string())
}

struct Shared<'a> {
    first: &'a Expander<'a>,
    /// The names that the `impl Trait` parameters have in the steps.
    unnamed: Vec<Ident>,
    driver: Ident,
}

impl Shared<'_> {
    fn signature(&self, member: usize) -> &Signature {
        &self.first.callees.all[member].signature
    }

    /// The path to a step or the driver. Where `impl Trait` has no name, it is left to inference.
    fn helper(&self, name: &Ident, is_named: bool) -> TokenStream {
        let named = self.first.callees.all[self.first.caller].named_generics();
        let unnamed =
            self.unnamed.iter().map(|name| if is_named { quote!(#name) } else { quote!(_) });
        let prefix = match self.first.container {
            Container::Impl(block) if block.trait_.is_some() => {
                let (_, generics, _) = block.generics.split_for_impl();
                quote!(<Self as __Steps #generics>::)
            }
            Container::Impl(_) => quote!(Self::),
            _ => quote!(),
        };
        quote!(#prefix #name::<#(#named,)* #(#unnamed),*>)
    }

    fn step_path(&self, member: usize, is_named: bool) -> TokenStream {
        self.helper(&helper_name("step", &self.signature(member).ident), is_named)
    }

    /// The type that carries the `impl Trait` parameters.
    fn unnamed_types(&self) -> TokenStream {
        let (rt, unnamed) = (self.first.runtime, &self.unnamed);
        quote!((#(#rt::Ty<#unnamed>,)*))
    }

    fn driver(&self, first: &Signature) -> ItemFn {
        let (rt, own_loop) = (self.first.runtime, self.first.own_loop);
        let (name, generics, unnamed) = (&self.driver, &first.generics, self.unnamed_types());
        let (mode, trail, where_clause) =
            (own_loop.mode(rt), own_loop.trail(rt), &generics.where_clause);
        let numbers: Vec<_> = (0..own_loop.members.len()).collect();
        let types = |name| -> Vec<_> {
            numbers.iter().map(|&at| names::numbered(name, at).into_token_stream()).collect()
        };
        let (inputs, holes) = (types("inputs"), types("hole"));
        let [room, scratch] = [&inputs, &holes]
            .map(|types| balanced(types, &|left, right| quote!(#left.and(#right).either())));
        let [start, call, next, turn, slot] =
            ["start", "call", "next", "turn", "slot"].map(names::local);
        let steps =
            own_loop.members.iter().zip(&inputs).zip(&holes).map(|((&member, inputs), hole)| {
                let arguments: Vec<_> = (0..self.signature(member).inputs.len())
                    .map(|at| names::numbered("argument", at))
                    .collect();
                let step = self.step_path(member, true);
                quote!({
                    let (#(#arguments,)*) = #rt::Slot::take(&#slot, #inputs);
                    #next = #step(#(#arguments,)* #rt::Turn::again(&#turn)).next::<#mode>(#hole);
                })
            });
        parse_quote! {
            #[inline]
            unsafe fn #name #generics(#start: ::core::primitive::usize, #call: #rt::Call<#unnamed>) #where_clause {
                #(let (#inputs, #holes) = (#rt::Ty::NEW, #rt::Ty::NEW);)*
                let #slot = #rt::Slot::empty(#room);
                unsafe {
                    match #start {
                        #(#numbers => #rt::Slot::receive(&#slot, #inputs, &#call),)*
                        _ => ::core::unreachable!(),
                    }
                    #rt::drive::<#trail, _, _, _>(&#call, #start, &#slot, #scratch, #[inline(always)] |mut #next, #turn| {
                        // Unlike a `match`, this lets a step go straight to itself or a later one.
                        #(while #next == #numbers #steps)*
                        #next
                    });
                }
            }
        }
    }

    /// Takes the body of `function`, and makes a step of it.
    fn step(&self, expander: &Expander, function: &mut ItemFn) -> ItemFn {
        let (rt, own_loop) = (expander.runtime, expander.own_loop);
        let mut signature = function.sig.clone();
        name_impl_traits(&mut signature);
        parameters::make_self_assignable(&mut signature);
        let parameters = parameters::take(&mut signature);
        let [turn, own_round, chain, returned, arguments] =
            ["turn", "own_round", "chain", "returned", "arguments"].map(names::local);
        let (mode, trail, unnamed) = (own_loop.mode(rt), own_loop.trail(rt), self.unnamed_types());
        let output = match &signature.output {
            ReturnType::Type(_, output) => output.to_token_stream(),
            ReturnType::Default => quote!(()),
        };
        (signature.ident, signature.abi) = (helper_name("step", &signature.ident), None);
        signature.inputs.push(parse_quote!(#turn: #rt::Turn<#trail, #unnamed>));
        signature.output = parse_quote!(-> #rt::Stepped<#output>);

        let callees: BTreeSet<_> = expander.plan.sites().map(|(call, _)| call.callee).collect();
        let described = callees.iter().map(|&callee| self.describe_callee(callee, expander.caller));
        let jumps = callees.iter().map(|&callee| {
            let (next, number) = (names::numbered("next", callee), own_loop.members.binary_search(&callee).unwrap_or_default());
            quote!(if let #rt::Some(#arguments) = #next { return unsafe { #own_round.jump(#number, #arguments) }; })
        });
        let bindings = parameters
            .iter()
            .enumerate()
            .map(|(at, parameter)| expander.bind_parameter(at, parameter, &parameter.name));
        // Without this the round would take only the fields of `self` that it names.
        let whole_self = signature
            .receiver()
            .map(|receiver| receiver.self_token)
            .map(|own| quote!(let _ = &#own;));
        let (imports, returns) = (expander.imports(), names::returns(expander.caller));
        let attributes = lint_attributes(&mut function.attrs);
        let round = expander.round(function, &bindings.collect(), |callee, next| {
            let (outlet, types) = (names::numbered("outlet", callee), names::parameters(callee));
            quote!(*#outlet = #rt::Some(unsafe { #rt::relive(#next, #rt::decide!(#types)) });)
        });
        let run = expander.with_room(quote! {
            #rt::run_round(#returns, async move {
                #rt::never!({ return #returns.any(); });
                #whole_self
                #round
                #[allow(unreachable_code)]
                return #rt::suspend().await;
            })
        });
        parse_quote! {
            #(#attributes)*
            #[inline(always)]
            #[allow(unused_unsafe, clippy::too_many_arguments)]
            #signature {
                #imports
                let #returns = #rt::Ty::NEW;
                #rt::never!({ return #returns.stepped(); });
                #(#described)*
                let #own_round = #turn.round(#returns);
                let #chain = #rt::Round::builder::<#mode>(&#own_round);
                let #returned = { #run };
                #(#jumps)*
                unsafe { #own_round.finish::<#mode>(#returned) }
            }
        }
    }

    /// Declares what the sites in `caller` need to know of `callee`, and where they leave its arguments.
    fn describe_callee(&self, callee: usize, caller: usize) -> TokenStream {
        let rt = self.first.rt;
        let (name, step) = (&self.signature(callee).ident, self.step_path(callee, true));
        let generics = self.first.callees.all[callee].named_generics();
        let prefix = match self.first.container {
            Container::Impl(ItemImpl { trait_: Some((path, _)), .. }) => quote!(<Self as #path>::),
            Container::Impl(_) => quote!(Self::),
            Container::Module(_) => quote!(self::),
            Container::Function => quote!(),
        };
        let types: Vec<_> = (0..self.signature(callee).inputs.len())
            .map(|at| names::numbered("type", at))
            .collect();
        let (function, parameters, returns) =
            (names::function(callee), names::parameters(callee), names::returns(callee));
        let (next, outlet, turn) = (
            names::numbered("next", callee),
            names::numbered("outlet", callee),
            names::local("turn"),
        );
        let declare_returns = (callee != caller).then(|| quote!(let #returns = #rt::Ty::NEW;));
        quote! {
            #declare_returns
            let (#function, #parameters) = (#prefix #name::<#(#generics),*>, #rt::Ty::NEW);
            #rt::never!({
                #(let #types = #rt::Ty::NEW;)*
                unsafe { #step(#(#types.any(),)* #turn).next::<#rt::Plain>(#returns) };
                unsafe { #function(#(#types.any()),*) };
                #parameters.accept((#(#types.any(),)*));
            });
            let mut #next = #rt::None;
            let #outlet = &mut #next;
        }
    }

    /// Gives `function` a body that calls the driver.
    fn entry(&self, number: usize, member: usize, function: &mut ItemFn) {
        let (rt, own_loop) = (self.first.runtime, self.first.own_loop);
        if let Some(FnArg::Receiver(receiver)) = function.sig.inputs.first_mut() {
            receiver.mutability = None;
        }
        let arguments: Vec<_> = parameters::take(&mut function.sig)
            .into_iter()
            .map(|parameter| parameter.name)
            .collect();
        let (step, driver) = (self.step_path(member, false), self.helper(&self.driver, false));
        let (mode, trail) = (own_loop.mode(rt), own_loop.trail(rt));
        let [generics, call, moved] = ["generics", "call", "arguments"].map(names::local);
        let [returns, taken] = ["returns", "taken"].map(names::local);
        let types: Vec<_> = (0..arguments.len()).map(|at| names::numbered("type", at)).collect();
        // No coercion may lie between the function's types and the step's.
        function.block.stmts = parse_quote! {
            let (#generics, #returns, #moved) = (#rt::Ty::NEW, #rt::Ty::NEW, (#(#arguments,)*));
            #rt::never!({ return #returns.any(); });
            #rt::never!({
                #(let #types = #rt::Ty::NEW;)*
                unsafe { #step(#(#types.any(),)* #rt::Ty::<#rt::Turn<#trail, _>>::NEW.any().generics(#generics)) }
                    .next::<#rt::Plain>(#returns);
                let #taken = (#(#types.any(),)*);
                #rt::type_of(&#moved).is(&#taken);
            });
            #[allow(unused_unsafe)]
            unsafe { #rt::enter_loop::<#mode, _, _, _>(#generics, #moved, |#call| #driver(#number, #call)) }
        };
    }
}

/// The lint levels of a function, for its step. What it expects may now happen in either.
fn lint_attributes(attributes: &mut [Attribute]) -> Vec<Attribute> {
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

/// Takes the items out of a body that becomes a step, so that the other steps see them too.
pub fn take_items(body: &mut Block) -> Vec<Item> {
    let mut items = Vec::new();
    body.stmts.retain_mut(|stmt| match stmt {
        // A macro may name the variables around it, so it also stays.
        Stmt::Item(Item::Macro(definition)) => {
            definition.attrs.push(parse_quote!(#[allow(unused_macros)]));
            items.push(Item::Macro(definition.clone()));
            true
        }
        Stmt::Item(item) => {
            items.push(item.clone());
            false
        }
        _ => true,
    });
    items
}

fn as_method(ItemFn { attrs, vis, modifiers, sig, block }: ItemFn) -> ImplItem {
    ImplItem::Fn(ImplItemFn { attrs, vis, modifiers, sig, block: *block })
}

/// Puts the functions back. A trait impl has no room for helpers, so they get a trait of their own.
pub fn into_impl(mut block: ItemImpl, functions: Vec<ItemFn>, helpers: Vec<ItemFn>) -> TokenStream {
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
    let sized = (!is_unsized).then(|| quote!(+ ::core::marker::Sized));
    let declarations = helpers.iter().map(|helper| {
        let mut signature = helper.sig.clone();
        if let Some(FnArg::Receiver(receiver)) = signature.inputs.first_mut() {
            receiver.mutability = None;
        }
        signature
    });
    let helpers =
        helpers.iter().map(|helper| ItemFn { vis: Visibility::Inherited, ..helper.clone() });
    let levels = lint_attributes(&mut block.attrs);
    let (generics, arguments, where_clause) = block.generics.split_for_impl();
    quote! {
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
