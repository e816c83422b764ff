//! The code for a call that may join the loop.
//!
//! It evaluates the arguments once. If every verdict holds, it [jumps](super::jump) to the next round.
//! If not, it makes the call. That branch is always compiled, so rustc checks the call's lifetimes as
//! it would have.

use std::collections::BTreeSet;

use proc_macro2::{Ident, TokenStream};
use quote::ToTokens;
use syn::{Expr, ExprMethodCall};

use super::Emitter;
use super::receiver::{self, Taken};
use crate::body::code::{self, argument_types, code, local, numbered};
use crate::body::syntax::{self, Place};
use crate::common::diagnostics::located;
use crate::tailrec::claim::{Claim, Inner, Type};
use crate::tailrec::conditions::Conditions;
use crate::tailrec::context::{self, Nature};
use crate::tailrec::frame::{self, Handling};
use crate::tailrec::group::callees::Spelling;
use crate::tailrec::group::signature::Receiver;
use crate::tailrec::obstacle::{Obstacle, Reason};
use crate::tailrec::plan::{self, Call, Site};

/// The statement that fails the build unless each verdict, or else the excuse, holds.
fn demand(call: &Call, excuse: &Claim, verdicts: &[(Ident, Obstacle)]) -> TokenStream {
    let demands = verdicts.iter().map(|(verdict, obstacle)| {
        let message = obstacle.error(call.has_consent());
        code!((#verdict, #message))
    });
    let excuse = if excuse.is_known(false) {
        excuse.to_token_stream()
    } else {
        code!(__rt::decide!(#excuse))
    };
    located(code!(__rt::require!(#excuse, #(#demands),*);), call.span)
}

/// The types of a site's receiver, if it has one, and then of its arguments.
fn passed_types(site: &Site, arguments: &[Ident]) -> Vec<Ident> {
    let receiver = site.has_receiver.then(|| local("own_receiver"));
    receiver.into_iter().chain(arguments.iter().cloned()).collect()
}

impl Emitter<'_> {
    pub(super) fn site(&self, call: &Call, site: &Site, expr: Expr) -> Expr {
        let attributes = crate::common::attributes::of_expr(&expr).to_vec();
        let mut expr = match (expr, self.callees.all[call.callee].receiver()) {
            (Expr::Call(written), _) => {
                let (path, types) = (&written.func, argument_types(written.args.len()));
                let declarations = self.declare_call(call, site, &code!(__callee), &types);
                let choice = self.choice(
                    call,
                    site,
                    &code!(__callee),
                    None,
                    written.args.into_iter().collect(),
                );
                code::fill(
                    &code!({
                        let (__callee, __result) = (#path, __rt::Ty::NEW);
                        #declarations
                        __fill
                    }),
                    [choice],
                )
            }
            (Expr::MethodCall(written), Some(kind)) => self.method_site(call, site, written, kind),
            (other, _) => other,
        };
        if let Expr::Block(own) = &mut expr {
            own.attrs = attributes;
        }
        expr
    }

    /// A call on any receiver that the loop cannot take stays as it is written.
    fn method_site(
        &self,
        call: &Call,
        site: &Site,
        mut written: ExprMethodCall,
        kind: Receiver,
    ) -> Expr {
        let repinning = site.repins_self.then(|| (*written.receiver).clone());
        let hoisted = code::hoist(&mut written.receiver, &local("receiver"));
        written.attrs.clear();
        let ExprMethodCall { receiver, method, turbofish, args, .. } = &written;
        let types = argument_types(args.len());
        let declarations =
            self.declare_call(call, site, &code!(#receiver.#method #turbofish), &types);
        let is_self = syntax::as_ident(receiver).is_some_and(|name| name == "self");
        let may_be_early = kind != Receiver::Owned && !is_self && !self.guards_its_sites;
        let mut taken = Taken { place: (**receiver).clone(), kind, may_be_early, repinning };
        let mut conditions = taken.conditions(&written, call.callee, &types);
        if !hoisted.is_empty() && !site.takes_whole_receiver {
            conditions.require(&taken.outlives_its_root(), Obstacle::borrows_from("a temporary"));
            // Its name ends with the call, where the temporary would end with the statement.
            conditions
                .require(&Type::of(&local("receiver")).is_harmless(), Reason::HiddenTemporary);
        }
        let Conditions { decisions, verdicts, .. } = conditions;
        let demand = self.is_demanded(call).then(|| {
            let is_certain = call.has_consent() || call.spelling.is_certain();
            demand(
                call,
                &Claim::Known(!is_certain).and(receiver::is_of_another_type(receiver)),
                &verdicts,
            )
        });

        // These are evaluated before the arguments.
        let early = match kind {
            Receiver::Owned => Some((syntax::bare(receiver).to_token_stream(), code!(__early))),
            _ if !Place::of(receiver).has_index() => None,
            Receiver::Unique => Some((code!(&mut #receiver), code!((*__early)))),
            Receiver::Shared => Some((code!(&#receiver), code!((*__early)))),
        };
        if let Some((_, place)) = &early {
            taken.place = code::fill(place, []);
        }
        let callee = code!(#method #turbofish);
        let mut choice =
            self.choice(call, site, &callee, Some(&taken), args.iter().cloned().collect());
        if may_be_early {
            choice = taken.before(code::as_tail(call.tail, choice));
        }
        if let Some((value, _)) = early {
            let choice_as_tail = code::as_tail(call.tail, choice);
            choice =
                code::fill(&code!({ let __early; (__early = #value, __fill).1 }), [choice_as_tail]);
        }

        if !hoisted.is_empty() {
            code::wrap(
                syntax::root_mut(&mut written.receiver),
                &code!(__rt::core::convert::identity(__fill)),
            );
        }
        // Each copy of a closure has a type of its own, so this copy gets other tokens.
        let words: BTreeSet<_> = syntax::words(&written).into_iter().collect();
        let [noted, probed] = [&self.hoisted.noted, &self.hoisted.probed]
            .map(|all| words.iter().filter(move |word| all.contains(word)));
        let is_own = Claim::all(verdicts.iter().map(|(verdict, _)| Claim::verdict(verdict)));
        // An `if` or a `match` would drop the arguments' temporaries before the end of the statement.
        let template = code!({
            let __result = __rt::Ty::NEW;
            #declarations
            #decisions
            #demand
            let __is_own_receiver = #is_own;
            #[allow(unreachable_code)]
            '__site: {
                ('__other: {
                    __rt::when!(__is_own_receiver, (), break '__other);
                    break '__site __fill
                }, {
                    __rt::types!(#(#noted),*);
                    __rt::undecided!(#(#probed),*);
                    __result.of(__fill)
                }).1
            }
        });
        let as_written = code::as_tail(call.tail, Expr::MethodCall(written));
        code::operands_before(hoisted, code::fill(&template, [choice, as_written]))
    }

    fn is_demanded(&self, call: &Call) -> bool {
        call.has_consent() || self.is_strict
    }

    /// Declares the tokens for the types of the call, and of the layers around it.
    fn declare_call(
        &self,
        call: &Call,
        site: &Site,
        callee: &TokenStream,
        types: &[Ident],
    ) -> TokenStream {
        let result = code::given(site.awaited.is_some());
        let awaited =
            site.awaited.as_ref().map(|_| code!(let #result = __rt::output_of(__result);));
        let (output, tried) = if site.is_tried {
            let success = Type::token(&result).inner(Inner::Success);
            (local("output"), Some(code!(let __output = __rt::decide!(#success);)))
        } else {
            (result, None)
        };
        let layers = context::declare(&site.layers, &site.layers, Some(&output));
        // Only its field may say whose `Trait::make()` this is, and has to before the member is tried.
        let field = site.layers.last().filter(|_| matches!(call.spelling, Spelling::Owned(_)));
        let inferred = field.map(|layer| {
            let fits = Type::token(&output).is(&Type::token(&layer.inner()));
            code!(let _ = __rt::decide!(#fits);)
        });
        let relayed = self.describe_at_site(call.callee, types);
        let sample = if site.has_receiver {
            code!(__rt::types!(#(#types),*); __rt::never!(__result.of(#callee(#(#types.any()),*)));)
        } else {
            code!(__rt::applied!(__result, #callee #(, #types)*);)
        };
        code! {
            #sample
            #relayed
            #awaited
            #tried
            #layers
            #inferred
        }
    }

    /// Evaluates the arguments, and then jumps or calls.
    fn choice(
        &self,
        call: &Call,
        site: &Site,
        callee: &TokenStream,
        receiver: Option<&Taken>,
        arguments: Vec<Expr>,
    ) -> Expr {
        let types = argument_types(arguments.len());
        let (mut packed_types, mut packed, mut values) = (Vec::new(), Vec::new(), Vec::new());
        for (position, (ty, argument)) in types.iter().zip(arguments).enumerate() {
            if site.deferred.contains(&position) {
                values.push(code!(#ty.of(#argument)));
            } else {
                let index = syn::Index::from(packed.len());
                values.push(code!(__packed.#index));
                packed_types.push(ty);
                packed.push(argument);
            }
        }
        let Conditions { decisions, verdicts, tests, .. } = self.conditions(call, site, &types);
        // `strict` has nothing to say about a call that only looks recursive.
        let is_certain = call.has_consent() || call.spelling.is_certain() || site.has_receiver;
        let excuse = Claim::Known(!is_certain).and(!Claim::verdict(&local("same")));
        let demand = self.is_demanded(call).then(|| demand(call, &excuse, &verdicts));
        let mut verdicts: Vec<_> = verdicts.into_iter().map(|(verdict, _)| verdict).collect();
        verdicts.extend(receiver.map(|_| local("is_own_receiver")));
        let (loops, verdicts) = (self.loops(call).into_iter(), code::pairs(&verdicts));
        let jump = self.jump(call, site, receiver, &values);
        let (runtime, mut ordinary) = (self.runtime, code!(#callee(#(#values),*)));
        if let Some(receiver) = receiver {
            ordinary = receiver.call(&ordinary);
        }
        if self.guards_its_sites {
            ordinary = code!(#runtime::guarded(|| #ordinary));
        }
        let note = self.note_site(site, &types);
        let choice = code!({
            #note
            #decisions
            #demand
            if __rt::all_hold!(#(#loops =)* [#verdicts]) #(&& #tests)* {
                #jump
            } else {
                __result.of(#ordinary)
            }
        });
        let Some(tail) = call.tail.filter(|_| site.is_interleaved) else {
            let fills = packed.iter().map(|_| code!(__fill));
            let template = code!(
                match (__rt::packer!(#(#packed_types),*))(#(#fills),*) { __packed => #choice }
            );
            return code::fill(&template, packed);
        };
        let names: Vec<_> = (0..packed.len()).map(|at| numbered("evaluated", at)).collect();
        let typed = packed_types
            .iter()
            .zip(packed)
            .map(|(ty, value)| code::fill(&code!(#ty.of(__fill)), [value]));
        let choice = code::fill(&code!(match (#(#names,)*) { __packed => #choice }), []);
        code::tail_operands(tail, names.into_iter().zip(typed).collect(), choice)
    }

    /// Counts the arguments, whose types are `types`, and the level towards the frame.
    fn note_site(&self, site: &Site, types: &[Ident]) -> Option<TokenStream> {
        let built: Vec<_> = site.layers.iter().flat_map(context::Layer::operand_types).collect();
        let passed = passed_types(site, types);
        // They leave the round in a tree with a leaf for each site.
        let in_tree = vec![&passed[..]; self.site_numbers.len().ilog(4) as usize].concat();
        frame::note(&[
            (Handling::Passed, &passed),
            (Handling::Local, &in_tree),
            (Handling::Moved, &[code::returns(self.member), local("result")]),
            (Handling::Built, &built),
        ])
    }

    /// All that has to hold, starting with whether the call is recursive at all.
    fn conditions(&self, call: &Call, site: &Site, types: &[Ident]) -> Conditions {
        let mut conditions = site.conditions.clone();
        let (on_values, count) =
            (std::mem::take(&mut conditions.decisions), conditions.verdicts.len());
        let (parameters, returns) =
            (code::parameters(call.callee), Type::token(&code::returns(call.callee)));
        let hole = site.layers.last().map_or(code::returns(self.member), context::Layer::inner);
        let value = if site.is_tried { returns.inner(Inner::Success) } else { returns.clone() };
        let (arguments, given) = (passed_types(site, types), code::given(site.awaited.is_some()));
        let has_own_types = Claim::Asked(code!(
            __rt::same_call!([#(#arguments),*], #given, #hole, #parameters, #returns, #value)
        ));
        let same = has_own_types.and(self.identity(call, site, &mut conditions));
        conditions.name(
            local("same"),
            &same,
            Obstacle::new(
                "it calls another function, or this one with other generic arguments",
                "call this function with its own generic arguments",
            ),
        );
        for layer in &site.layers {
            layer.context.require(layer, &mut conditions);
        }
        site.awaited.iter().for_each(|awaited| awaited.require(&mut conditions));
        if site.is_tried {
            self.require_std_success(call, site, &mut conditions);
        }
        if call.callee != self.member {
            require_other_hole(site, &hole, &mut conditions);
        }
        conditions.decisions.extend(on_values);
        conditions.verdicts.rotate_left(count);
        conditions
    }

    /// The loop leaves out the `?`, and the `Ok` or `Some` that undoes it.
    fn require_std_success(&self, call: &Call, site: &Site, conditions: &mut Conditions) {
        let [own, other] = [self.member, call.callee].map(code::returns);
        for layer in plan::linked(&site.layers, false).take(1).map(|first| &site.layers[first]) {
            let Some(path) = layer.as_node().and_then(|node| node.as_wrapper(&["Ok", "Some"]))
            else {
                continue;
            };
            let (std, value) = (
                if syntax::ends_in(path, &["Ok"]) { code!(Ok) } else { code!(Some) },
                layer.inner(),
            );
            let is_std =
                Type::of(&code!(__success.0)).is(&Type::of(&code!(__success.1))).after(&code! {
                    let __success = (#path, __rt::#std);
                    (#own.of(__success.0(#value.any())), #own.of(__success.1(#value.any())));
                });
            conditions.require(&is_std, Obstacle::new("`Ok` or `Some` is not std's", "use std's"));
        }
        if call.callee != self.member {
            let [own, other] =
                [own, other].map(|returns| Type::token(&returns).inner(Inner::Failure));
            let obstacle =
                Obstacle::new("its `?` converts the error", "give both functions one error type");
            conditions.require(&own.is(&other), obstacle);
        }
    }

    /// Under `strict`, an ordinary method call has to be one on another type.
    pub(super) fn prove_not_recursive(&self, call: &Call, expr: &mut Expr) {
        let (Expr::MethodCall(written), Err(reason)) = (&*expr, &call.outcome) else { return };
        let (imports, verdict) = (self.imports(), local("is_other"));
        let decision = receiver::is_of_another_type(&written.receiver).decided(&verdict);
        let demand = demand(call, &Claim::Known(false), &[(verdict, (*reason).into())]);
        let as_written = code::as_tail(call.tail, code::take(expr));
        *expr = code::fill(&code!({ { #imports #decision #demand } __fill }), [as_written]);
    }
}

/// Adds what has to hold of a hole whose type may not be that of its level.
fn require_other_hole(site: &Site, hole: &Ident, conditions: &mut Conditions) {
    let linked = site.linked();
    let (Some(first), Some(last)) = (linked.first(), linked.last()) else { return };
    let obstacle = Obstacle::new(
        "its result has no size or no values",
        "make the call before the constructor",
    );
    conditions.require(&Claim::Asked(code!(__rt::fills_cell(#hole))), obstacle);
    if matches!(last.context.nature(), Nature::Node(_) | Nature::Closure { .. }) {
        let obstacle = Obstacle::new(
            "its result is of another type and lies in the node itself",
            "put a pointer directly around the call",
        );
        conditions.name(
            local("stands_in"),
            &Type::token(&first.outer).is(&Type::token(hole)),
            obstacle,
        );
    }
}
