//! Functions of one loop that are nested in one another. The runtime's `relay` module says how that works.

use proc_macro2::{Ident, TokenStream};
use syn::{Item, ItemFn};

use super::{Emitter, identity, parameters};
use crate::body::code::{self, argument_types, code};
use crate::tailrec::group::callees::Home;
use crate::tailrec::loops::Sharing;

impl Emitter<'_> {
    /// Whether `member` is the outermost function, beside which no step can stand.
    pub(super) fn is_host(&self, member: usize) -> bool {
        matches!(self.callees.all[member].home, Home::Unseen(_))
    }

    /// Makes `function` start the loop. Gives its step, unless it is the host.
    pub(super) fn relayed(&self, function: &mut ItemFn, bindings: &TokenStream) -> Vec<Item> {
        // SAFETY: the site has proved its hole's type, and the round has ended.
        let pass = |callee, _: &_| {
            if self.is_host(callee) {
                code!(unsafe { __rt::Round::hand_back(__current, __jump) })
            } else {
                code!(unsafe { __rt::Round::hand_over(__current, __jump) })
            }
        };
        let go_on = code!(if let __rt::None = __returned {
            return __round.go_on();
        });
        let (mode, trail) = (self.own_loop.mode(), self.own_loop.trail());
        let relay = code!(__rt::relay::<__rt::#mode, __rt::#trail, _, _>);
        if self.is_host(self.member) {
            let names = parameters::take_names(&mut function.sig);
            let (prologue, identities, returns) =
                (self.prologue(&names), self.own_identities(), code::returns(self.member));
            let run = self.run_step(function, &code!(__arguments), bindings, pass, &go_on);
            let (own, is_own) = identity::own_names(0);
            // SAFETY: `__host` is this function, if it is any, and the closure runs its body.
            function.block.stmts = code::statements(&code! {
                #prologue
                #identities
                let __host = __rt::core::primitive::bool::then_some(#is_own, __rt::function_id(#own));
                let __arguments = (#(#names,)*);
                let __first = __rt::first_step::<__rt::#trail, _, _, _>(
                    #returns, &__arguments, move |__arguments, __turn| { #run }
                );
                unsafe { #relay(#returns, __host, __arguments, __first) }
            });
            return Vec::new();
        }
        let beside = self.step(function, |function, names| {
            self.run_step(function, &parameters::without_self(names), bindings, pass, &go_on)
        });
        let (step, returns) =
            (self.helper_path("step", self.member, false), code::returns(self.member));
        let arguments = argument_types(function.sig.inputs.len());
        // SAFETY: the entry proves that the step has this function's types.
        self.entry(
            function,
            &code! {
                #relay(
                    #returns,
                    __rt::None,
                    __arguments,
                    |(#(#arguments,)*), __turn| #step(#(#arguments,)* __turn)
                )
            },
        );
        beside
    }

    /// Declares the types of a site's callee, which may have no name outside the site's block.
    pub(super) fn describe_at_site(
        &self,
        callee: usize,
        arguments: &[Ident],
    ) -> Option<TokenStream> {
        let (parameters, returns) = (code::parameters(callee), code::returns(callee));
        match self.own_loop.sharing {
            Sharing::Relayed if !self.is_host(callee) => Some(self.describe(callee)),
            // The test that it is the host compares all its types.
            Sharing::Relayed if callee != self.member => Some(code!(
                let (#parameters, #returns) = (
                    __rt::decide!(__rt::type_of(&(#(#arguments.any(),)*))), __result
                );
            )),
            _ => None,
        }
    }

    /// What a site takes out of the round, given the tuple of its arguments.
    pub(super) fn handed_over(&self, callee: usize, arguments: TokenStream) -> TokenStream {
        if self.own_loop.sharing != Sharing::Relayed || self.is_host(callee) {
            return arguments;
        }
        let (step, returns) = (self.helper_path("step", callee, false), code::returns(callee));
        let names = argument_types(self.callees.all[callee].signature.inputs.len());
        // SAFETY: it is only `unsafe` if the callee is, and then the user has vouched for the call.
        code!({
            let __all = #arguments;
            __rt::next_step(move |__turn| {
                let (#(#names,)*) = { __all };
                unsafe { #step(#(#names,)* __turn) }.next(__rt::decide!(#returns))
            })
        })
    }
}
