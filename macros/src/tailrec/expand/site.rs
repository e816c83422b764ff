//! The code for a call that joins the loop.
//!
//! It evaluates the arguments once. If every verdict holds, it links a level and starts the next
//! round. If not, it makes the call as written. That branch is always compiled, so rustc checks the
//! call's lifetimes as it would have.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::{Expr, ExprMethodCall, parse_quote};

use super::conditions::Condition;
use super::step::Hoisted;
use super::{Expander, binding, block_around, call_around, names, operands};
use crate::common::attributes;
use crate::tailrec::plan::{After, Call, Site};
use crate::tailrec::resolve::Receiver;

/// How the call is written.
pub enum Callee {
    Path(Expr),
    Method { call: ExprMethodCall, receiver: Receiver },
}

impl Callee {
    fn applied(&self, arguments: &[impl ToTokens]) -> TokenStream {
        match self {
            Self::Path(_) => {
                let callee = names::local("callee");
                quote!(#callee(#(#arguments),*))
            }
            Self::Method { call: ExprMethodCall { receiver, method, turbofish, .. }, .. } => {
                quote!(#receiver.#method #turbofish(#(#arguments),*))
            }
        }
    }
}

impl Expander<'_> {
    pub(super) fn site(&self, call: &Call, site: &Site, expr: Expr) -> Expr {
        let (rt, attributes) = (self.rt, attributes::of_expr(&expr).to_vec());
        let (mut callee, written): (_, Vec<_>) =
            match (expr, Receiver::of(&self.callees.all[call.callee].signature)) {
                (Expr::Call(call), _) => {
                    (Callee::Path(*call.func), call.args.into_iter().collect())
                }
                (Expr::MethodCall(mut call), Some(receiver)) => {
                    let arguments = std::mem::take(&mut call.args).into_iter().collect();
                    (Callee::Method { call, receiver }, arguments)
                }
                (other, _) => return other,
            };
        let hoisted = match &mut callee {
            Callee::Method { call, receiver } => {
                let borrow = if *receiver == Receiver::Unique { quote!(&mut) } else { quote!(&) };
                Some(Hoisted::new(&mut call.receiver, &borrow, &names::local("receiver")))
            }
            Callee::Path(_) => None,
        };
        let types: Vec<_> =
            (0..written.len()).map(|at| names::numbered("argument_type", at)).collect();
        let (mut early, mut values) = (Vec::new(), Vec::new());
        for (at, (ty, value)) in types.iter().zip(written).enumerate() {
            let value = call_around(&quote!(#ty.of()), value);
            if site.deferred.contains(&at) {
                values.push(value.into_token_stream());
            } else {
                let name = names::numbered("argument", at);
                values.push(name.to_token_stream());
                early.push((name, value));
            }
        }

        let (result, output) = (names::local("result"), names::local("output"));
        let mut conditions = self.conditions(call, site, &callee, &types);
        let moving = self.move_receiver(&callee, &mut conditions);
        let (verdicts, test) = self.test(call, site, &callee, &conditions);
        let (jump, ordinary) =
            (self.jump(call, site, &callee, &values), self.ordinary(&callee, &values));
        let choice = parse_quote!({
            #verdicts
            #[allow(unreachable_code, unreachable_patterns, unused_unsafe, unused_mut)]
            if #test { #jump } else { #result.of(#ordinary) }
        });

        let path = match &callee {
            Callee::Path(path) => {
                Some(names::local("callee")).map(|name| quote!(let #name = #path;))
            }
            Callee::Method { .. } => None,
        };
        let sample = callee.applied(&types.iter().map(|ty| quote!(#ty.any())).collect::<Vec<_>>());
        let tried = site.is_tried.then(|| quote!(.success()));
        let steps = self.declare(&site.steps, &site.steps, Some(&output));
        let declarations = quote! {
            #path
            let (#result, #output) = (#rt::Ty::NEW, #rt::Ty::NEW);
            #(let #types = #rt::Ty::NEW;)*
            #rt::never!({ #result.accept(#sample); #output.accept(#result #tried.any()); });
            #steps
            #moving
        };
        let mut expr = block_around(&declarations, operands(early, choice));
        if let Some(hoisted) = hoisted {
            expr = hoisted.around(expr);
        }
        if let Expr::Block(own) = &mut expr {
            own.attrs = attributes;
        }
        expr
    }

    /// The statements that move a receiver before the arguments, as the original does, if the method
    /// takes it by value. They answer the first two `conditions`, which are the receiver's.
    fn move_receiver(&self, callee: &Callee, conditions: &mut [Condition]) -> Option<TokenStream> {
        let Callee::Method { call, receiver: Receiver::Owned } = callee else { return None };
        let (rt, receiver) = (self.rt, &call.receiver);
        let [is_moved, moved] = ["is_moved", "moved"].map(names::local);
        let (names, questions): (Vec<_>, Vec<_>) =
            conditions[..2].iter_mut().map(|own| (&own.name, own.question.take())).unzip();
        Some(quote! {
            #(let #names = #rt::decide!({ #questions });)*
            let #is_moved = #rt::decide!(#rt::Yes #(.and(#names))*);
            let #moved;
            #[allow(unreachable_code)]
            if #is_moved.holds() { #is_moved.pass(); #moved = #receiver; } else { #is_moved.negated().pass(); }
        })
    }

    /// The call as written, under the guard.
    fn ordinary(&self, callee: &Callee, arguments: &[TokenStream]) -> TokenStream {
        let (rt, written) = (self.rt, callee.applied(arguments));
        let guarded = quote!(#rt::guarded(|| #written));
        let Callee::Method { call, receiver: Receiver::Owned } = callee else { return guarded };
        let ExprMethodCall { method, turbofish, .. } = call;
        let [is_moved, moved] = ["is_moved", "moved"].map(names::local);
        quote! {
            if #is_moved.holds() {
                #is_moved.pass();
                #rt::guarded(|| #moved.#method #turbofish(#(#arguments),*))
            } else {
                #is_moved.negated().pass();
                #guarded
            }
        }
    }

    /// Links the level, if there is one, and starts the next round.
    fn jump(
        &self,
        call: &Call,
        site: &Site,
        callee: &Callee,
        arguments: &[TokenStream],
    ) -> TokenStream {
        let [next, same] = ["next", "same"].map(names::local);
        let mut pinned = Pinned::default();
        let is_late = site.after.iter().any(|after| matches!(after, After::Statement(_)));
        let mut pin = |code: TokenStream| if is_late { pinned.add(code) } else { code };
        let arguments: Vec<_> = arguments.iter().cloned().map(&mut pin).collect();
        let (receiver, receiving) = match callee {
            Callee::Method { call: written, receiver: kind } => {
                let (name, reaches, spare) =
                    (names::local("self"), names::local("reaches"), names::local("receiver_cell"));
                let (moved, own) = (names::local("moved"), self.own_receiver(call.callee));
                let receiving = if kind == &Receiver::Owned {
                    quote!(let (#name, mut #spare) = #reaches.moved(#moved, #own);)
                } else {
                    let passed = pin(passed_receiver(written, *kind));
                    quote!(let #name = #reaches.lent(#passed, #own);)
                };
                (Some(quote!(#name,)), Some(receiving))
            }
            Callee::Path(_) => (None, None),
        };
        let has_receiver_cell = matches!(callee, Callee::Method { receiver: Receiver::Owned, .. });
        let collect = quote!(#receiving let #next = #same.convert((#receiver #(#arguments,)*)););
        // With the arguments collected first, rustc checks that the call cannot change the later
        // fields. With consent they come last, so that they do not conflict with those.
        let (first, last) =
            if call.has_consent() { (None, Some(collect)) } else { (Some(collect), None) };
        let stands_in = if call.callee == self.caller { &same } else { &names::local("stands_in") };
        let shape = call.node.and_then(|node| self.own_loop.shapes.get(&node));
        let link = shape.map(|&shape| self.link(site, shape, stands_in, has_receiver_cell));
        let leave = self.leave_round(call, &next);
        let after = site.after.iter().rfold(quote!({ #last #link #leave }), |body, after| {
            let code = &self.repeated[&after.node()];
            match *after {
                After::Statement(_) => quote!({ #code #body }),
                After::Field { step, position, .. } if site.is_place_base(step, position) => body,
                After::Field { step, position, .. } => {
                    let ty = names::field_type(step, position);
                    binding(&names::field_value(step, position), &quote!(#ty.of(#code)), &body)
                }
            }
        });
        quote!(#pinned #first #after)
    }
}

/// Expressions that are evaluated after some statements, with the variables that they had before.
///
/// A statement could shadow one with a value that does not live as long, and the ordinary call, which
/// proves the lifetimes, would not see it. In a `macro_rules!`, names mean what they did where it stands.
#[derive(Default)]
struct Pinned(Vec<TokenStream>);

impl Pinned {
    fn add(&mut self, code: TokenStream) -> TokenStream {
        let number = self.0.len();
        self.0.push(code);
        quote!(__pinned!(#number))
    }
}

impl ToTokens for Pinned {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        if !self.0.is_empty() {
            let (numbers, code) = (0..self.0.len(), &self.0);
            tokens.extend(quote!(
                macro_rules! __pinned { #((#numbers) => { #code };)* }
            ));
        }
    }
}

/// The receiver as a method of this kind would take it, before any pointer is followed.
pub fn passed_receiver(call: &ExprMethodCall, kind: Receiver) -> TokenStream {
    let receiver = &call.receiver;
    match kind {
        Receiver::Shared => quote!(#receiver.modcons_lend()),
        Receiver::Unique => quote!(#receiver.modcons_lend_mut()),
        Receiver::Owned => quote!(#receiver),
    }
}
