//! The code for a call that joins the loop.
//!
//! It evaluates the arguments once. If every verdict holds, it links a level and starts the next
//! round. If not, it makes the call as written. That branch is always compiled, so rustc checks the
//! call's lifetimes as it would have.

use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, quote};
use syn::{Expr, ExprMethodCall, parse_quote};

use super::step::Hoisted;
use super::{Expander, binding, block_around, call_around, names, operands};
use crate::common::attributes;
use crate::tailrec::members::Container;
use crate::tailrec::plan::{After, Call, Check, Constructor, Form, Reason, Site, StepKind, Update};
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

/// How the call is written.
enum Callee {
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

fn another_function() -> Obstacle {
    Obstacle::new(
        "it calls another function, or this one with other generic arguments",
        "call this function with its own generic arguments",
    )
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

    /// The first says whether the call is recursive at all.
    fn conditions(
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

    fn own_receiver(&self, callee: usize) -> TokenStream {
        let (rt, parameters) = (self.rt, names::parameters(callee));
        quote!(#rt::decide!(#rt::type_of(&#parameters.any().0)))
    }

    /// The statements that get the verdicts, and the test for taking the loop.
    fn test(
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
fn passed_receiver(call: &ExprMethodCall, kind: Receiver) -> TokenStream {
    let receiver = &call.receiver;
    match kind {
        Receiver::Shared => quote!(#receiver.modcons_lend()),
        Receiver::Unique => quote!(#receiver.modcons_lend_mut()),
        Receiver::Owned => quote!(#receiver),
    }
}
