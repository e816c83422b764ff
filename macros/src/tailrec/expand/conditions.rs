//! What rustc has to confirm before a call joins the loop.

use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, quote};
use syn::ExprMethodCall;

use super::site::{Callee, passed_receiver};
use super::{Expander, names};
use crate::tailrec::members::Container;
use crate::tailrec::plan::{Call, Check, Constructor, Form, Reason, Site, StepKind, Update};
use crate::tailrec::report::{self, Obstacle};
use crate::tailrec::resolve::Receiver;
use crate::tailrec::syntax;

/// How many live values get a question, and so a message, of their own. The rest share one.
const MAX_NAMED: usize = 8;

/// Something that rustc has to confirm.
pub struct Condition {
    pub name: Ident,
    /// `None` if the verdict is declared already.
    pub question: Option<TokenStream>,
    /// Whether code after it compiles only if it holds.
    pub is_gate: bool,
    pub obstacle: Obstacle,
}

impl Condition {
    fn gate(name: &str, question: TokenStream, obstacle: Obstacle) -> Self {
        Self { name: names::local(name), question: Some(question), is_gate: true, obstacle }
    }
}

fn another_function() -> Obstacle {
    Obstacle::new(
        "it calls another function, or this one with other generic arguments",
        "call this function with its own generic arguments",
    )
}

impl Expander<'_> {
    /// The first says whether the call is recursive at all.
    pub(super) fn conditions(
        &self,
        call: &Call,
        site: &Site,
        callee: &Callee,
        types: &[Ident],
    ) -> Vec<Condition> {
        let (rt, returns, parameters) =
            (self.rt, names::returns(call.callee), names::parameters(call.callee));
        let (result, hole) = (names::local("result"), self.outer(&site.steps, site.steps.len()));
        let tried = site.is_tried.then(|| quote!(.success()));
        let mut conditions = Vec::new();
        let mut receiver = None;
        if let Callee::Method { call: written, receiver: kind } = callee {
            conditions.extend(self.receiver_conditions(written, *kind, call.callee, types));
            receiver = Some(quote!(#parameters.any().0,));
        }
        let identity = self.identity_question(call, callee).map(|question| quote!(.and(#question)));
        let same = quote! {
            #rt::type_of(&((#receiver #(#types.any(),)*), #result.any(), #hole.any()))
                .and(#rt::type_of(&(#parameters.any(), #returns.any(), #returns #tried.any())))
                .same() #identity
        };
        conditions.push(Condition::gate("same", same, another_function()));

        let gates =
            site.steps.iter().filter_map(|step| Some((names::gate(step.id), step.obstacle()?)));
        conditions.extend(gates.map(|(name, obstacle)| Condition {
            name,
            question: None,
            is_gate: true,
            obstacle,
        }));
        conditions.extend(self.variant_guesses(site).map(|(gate, guess)| Condition {
            name: gate,
            question: Some(guess.question),
            is_gate: true,
            obstacle: Reason::NoPointer.into(),
        }));
        conditions.extend(self.hole_conditions(call, site, &hole));
        let (mut values, mut checks) = (Vec::new(), Vec::new());
        for check in &site.checks {
            match check {
                Check::Harmless { value, consumer: None }
                    if values.len() + checks.len() >= MAX_NAMED =>
                {
                    values.push(self.sample(*value));
                }
                _ => checks.push(check),
            }
        }
        for check in checks {
            if let Some((question, is_gate)) = self.question(check) {
                let (name, obstacle) =
                    (names::numbered("check", conditions.len()), report::failed(check, self.plan));
                conditions.push(Condition { name, question: Some(question), is_gate, obstacle });
            }
        }
        if !values.is_empty() {
            conditions.push(Condition {
                name: names::local("others"),
                question: Some(quote!(#rt::type_of(&(#(#values,)*)).needs_no_drop())),
                is_gate: false,
                obstacle: report::still_alive("a value"),
            });
        }
        conditions
    }

    fn hole_conditions(&self, call: &Call, site: &Site, hole: &Ident) -> Vec<Condition> {
        let (rt, linked) = (self.rt, site.linked());
        let mut conditions = Vec::new();
        let first = site.steps.iter().position(|step| !matches!(step.kind, StepKind::AndThen));
        let level =
            self.outer(&site.steps, first.map_or(0, |first| first + usize::from(site.is_tried)));
        if let Some(StepKind::Constructor(Constructor { form: Form::Call(path), .. })) =
            first.filter(|_| site.is_tried).map(|first| &site.steps[first].kind)
        {
            let (function, returns) = (names::local("success"), names::returns(self.caller));
            let own = if syntax::ends_in(path, &["Ok"]) { quote!(Ok) } else { quote!(Some) };
            let question = quote! {
                let #function = (#path, #rt::#own);
                #returns.accept(#function.0(#level.any()));
                #returns.accept(#function.1(#level.any()));
                #rt::type_of(&#function.0).and(#rt::type_of(&#function.1)).same()
            };
            conditions.push(Condition::gate(
                "succeeds",
                question,
                Obstacle::new("`Ok` or `Some` is not std's", "use std's"),
            ));
        }
        if call.callee != self.caller && !linked.is_empty() {
            let obstacle = Obstacle::new(
                "its result has no size or no values",
                "make the call before the constructor",
            );
            conditions.push(Condition {
                is_gate: false,
                ..Condition::gate("fills_cell", quote!(#hole.fills_cell()), obstacle)
            });
            if linked
                .last()
                .is_some_and(|step| matches!(step.kind, StepKind::Constructor(_) | StepKind::Map))
            {
                let obstacle = Obstacle::new(
                    "its result is of another type and lies in the node itself",
                    "put a pointer directly around the call",
                );
                conditions.push(Condition::gate(
                    "stands_in",
                    quote!(#level.and(#hole).same()),
                    obstacle,
                ));
            }
        }
        conditions
    }

    /// The verdict that the callee is the function of the loop, where the types can tell.
    fn identity_question(&self, call: &Call, callee: &Callee) -> Option<TokenStream> {
        let (rt, own) = (self.rt, &self.callees.all[call.callee]);
        let written = match (callee, self.container) {
            (Callee::Path(_), _) if self.own_loop.is_shared() => {
                names::local("callee").into_token_stream()
            }
            // An inherent method would hide the trait's.
            (Callee::Method { .. }, Container::Impl(block))
                if self.own_loop.is_shared() && block.trait_.is_some() =>
            {
                let (name, generics) = (&own.signature.ident, own.named_generics());
                quote!(Self::#name::<#(#generics),*>)
            }
            _ => return None,
        };
        let function = names::function(call.callee);
        Some(quote!(#rt::type_of(&#written).and(#rt::type_of(&#function)).same()))
    }

    fn receiver_conditions(
        &self,
        call: &ExprMethodCall,
        kind: Receiver,
        callee: usize,
        types: &[Ident],
    ) -> [Condition; 2] {
        let (rt, method, reaches) = (self.rt, &call.method, names::local("reaches"));
        let (passed, own) = (passed_receiver(call, kind), self.own_receiver(callee));
        let passed = quote!(#rt::type_of(&#passed));
        let (question, route) = match kind {
            Receiver::Owned => (quote!(gives), quote!(moved_route)),
            _ => (quote!(lends), quote!(lent_route)),
        };
        let anything: Vec<_> =
            types.iter().map(|_| quote!(_: impl ::core::marker::Sized)).collect();
        // A trait's method that takes the target by value comes first, and is ambiguous with this.
        let rival = (kind != Receiver::Owned).then(|| {
            let (receiver, target) = (&call.receiver, names::local("target"));
            let call = quote!(#method(#(#types.any()),*));
            let shared = (kind == Receiver::Unique).then(|| quote!(#target.any_borrowed().#call;));
            quote!({
                #[allow(dead_code, non_snake_case)]
                trait WriteTailcallFalseBeforeThisCall: ::core::marker::Sized {
                    fn #method(self, #(#anything),*) {}
                }
                impl<T> WriteTailcallFalseBeforeThisCall for T {}
                let #target = #reaches.only(#rt::type_of(&#receiver).and(#own).passed_target());
                #target.sized().any().#call;
                #shared
            })
        });
        // If the pointer has a `&mut self` method of this name, rustc shows the trait's name.
        let unobstructed = quote! {
            #rival
            {
            #[allow(dead_code, non_snake_case)]
            trait WriteTailcallFalseBeforeThisCall {
                fn #method(&mut self, #(#anything),*) -> #rt::Yes { #rt::Yes }
            }
            impl<T: #rt::Detour + ?::core::marker::Sized> WriteTailcallFalseBeforeThisCall for T {}
            #rt::type_of(&#reaches.#route(#passed, #own).any().#method(#(#types.any()),*)).is_yes()
            }
        };
        [
            Condition::gate(
                "reaches",
                quote!(#passed.and(#own).#question()),
                Obstacle::new(
                    "its receiver is of another type, or is behind a guard or a pointer that the loop cannot follow",
                    "call it on a reference, `Box`, `Rc` or `Arc`, or write another type's method as `Type::method(..)`",
                ),
            ),
            Condition::gate(
                "unobstructed",
                unobstructed,
                Obstacle::new(
                    "it calls the method of the pointer, not of its target",
                    "dereference the pointer first",
                ),
            ),
        ]
    }

    pub(super) fn own_receiver(&self, callee: usize) -> TokenStream {
        let (rt, parameters) = (self.rt, names::parameters(callee));
        quote!(#rt::decide!(#rt::type_of(&#parameters.any().0)))
    }

    /// The statements that get the verdicts, and the test for taking the loop.
    pub(super) fn test(
        &self,
        call: &Call,
        site: &Site,
        callee: &Callee,
        conditions: &[Condition],
    ) -> (TokenStream, TokenStream) {
        let rt = self.rt;
        let mut verdicts = TokenStream::new();
        for Condition { name, question, .. } in conditions {
            verdicts.extend(
                question.as_ref().map(|question| quote!(let #name = #rt::decide!({ #question });)),
            );
        }
        if call.has_consent() || self.is_strict {
            // `strict` has nothing to say about a call that only looks recursive.
            let first = &conditions[0].name;
            let excuse = match callee {
                _ if call.has_consent() || call.is_certain => quote!(#rt::No),
                Callee::Method { call, .. } => self.is_on_another_type(&call.receiver),
                Callee::Path(_) => quote!(#rt::decide!(#first.negated())),
            };
            let demands: Vec<_> = conditions
                .iter()
                .map(|Condition { name, obstacle, .. }| (quote!(#name), obstacle.error(call)))
                .collect();
            let name = names::local("excuse");
            let closures = site.steps.iter().filter(|step| step.is_closure());
            let tokens = closures.map(|step| self.excuse_token(call, step));
            verdicts.extend(quote!(let #name = #excuse; #(#tokens.accept(#name);)*));
            verdicts.extend(self.require(call, &quote!(#name), &demands));
        }
        if site.is_tried && call.callee != self.caller {
            let [own, other] = [self.caller, call.callee].map(names::returns);
            let both = names::located(names::local("both"), call.span);
            verdicts.extend(
                quote!(#rt::never!({ let #both = #own.and(#other); #rt::same_failure(#both); });),
            );
        }

        let holding = conditions.iter().map(|Condition { name, .. }| quote!(#name.holds()));
        let passing = conditions
            .iter()
            .filter(|condition| condition.is_gate)
            .map(|Condition { name, .. }| quote!(#name.pass();));
        let [here, written] = ["here", "callee"].map(names::local);
        let is_self = match (callee, self.container) {
            // The outer function may be an associated one, which its bare name does not mean.
            (_, Container::Function) if self.own_loop.is_shared() && call.callee == 0 => {
                Some(quote!(#rt::is_declared_in(#rt::Ty::<__Here>::NEW, #written)))
            }
            _ if self.own_loop.is_shared() => None,
            (Callee::Method { .. }, _) => Some(names::local("is_self").into_token_stream()),
            (Callee::Path(_), _) => Some(quote!(#rt::is_written_in(#here, #written))),
        };
        // The old value of a link would be dropped after the call, unless there is none.
        let vacant =
            site.steps.iter().filter(|_| !call.has_consent()).filter_map(|step| match &step.kind {
                StepKind::Update(Update { variable, fields, is_moved_out: false }) => {
                    Some(names::gate(step.id))
                        .map(|gate| quote!(!#gate.is_some(&#variable #(.#fields)*) &&))
                }
                _ => None,
            });
        let holding = holding
            .chain(is_self)
            .chain(self.variant_guesses(site).map(|(_, guess)| guess.identity));
        (verdicts, quote!(#(#holding &&)* { #(#passing)* #(#vacant)* true }))
    }
}
