//! What has to hold of the receiver of a method call, before the loop can take it for `self`.

use proc_macro2::{Ident, TokenStream};
use quote::ToTokens;
use syn::{Expr, ExprCall, ExprMethodCall};

use crate::body::code::{self, code, local, numbered};
use crate::body::syntax::{self, Place};
use crate::tailrec::claim::{Claim, Inner, Question, Relation, Type};
use crate::tailrec::conditions::Conditions;
use crate::tailrec::context::option::follows_no_deref;
use crate::tailrec::group::signature::Receiver;
use crate::tailrec::known;
use crate::tailrec::obstacle::Obstacle;

/// The most references and pointers that the loop follows to a receiver.
const MAX_HOPS: usize = 4;

/// A receiver that is a place.
///
/// It is read after the arguments, which may then use it too. But a `Deref` impl of the user's has to
/// run before them, so there `__is_early` holds, and what it gave waits in `__followed`.
pub struct Taken {
    pub place: Expr,
    pub kind: Receiver,
    pub may_be_early: bool,
    /// The expression that made it, if that seems to lend a pinned `self`.
    pub repinning: Option<Expr>,
}

impl Taken {
    /// The place as a method of this kind would take it, before any pointer is followed.
    fn passed(&self) -> TokenStream {
        let place = self.repinning.as_ref().and_then(known::repinned).unwrap_or(&self.place);
        match self.kind {
            Receiver::Shared => code!(#place.__lend()),
            Receiver::Unique => code!(#place.__lend_mut()),
            Receiver::Owned => code!(#place),
        }
    }

    fn followed(&self, passed: &TokenStream) -> TokenStream {
        let follow = if self.kind == Receiver::Unique { code!(follow_mut) } else { code!(follow) };
        code!(__rt::#follow(__route, #passed))
    }

    fn early_or(&self, early: &TokenStream, late: TokenStream) -> TokenStream {
        if self.may_be_early { code!(__rt::when!(__is_early, #early, #late)) } else { late }
    }

    /// `rest`, which evaluates the arguments, after what has to run before them.
    pub fn before(&self, rest: Expr) -> Expr {
        let followed = self.followed(&self.passed());
        let early = code!(__followed = __is_early.convert_to(__borrowed, #followed));
        let early = self.early_or(&early, code!(()));
        code::fill(&code!({ let __followed; (#early, __fill).1 }), [rest])
    }

    /// The ordinary call, where `rest` is what follows the dot.
    pub fn call(&self, rest: &TokenStream) -> TokenStream {
        let place = &self.place;
        self.early_or(&code!((*__followed).#rest), code!(#place.#rest))
    }

    /// Declares `__self`, for the next round. `pin` keeps the meaning of the user's names.
    pub fn next_self(&self, pin: impl FnOnce(TokenStream) -> TokenStream) -> TokenStream {
        let passed = pin(self.passed());
        if self.kind == Receiver::Owned {
            return code!(let (__self, mut __receiver_cell) = __reaches.moved(#passed, __own_receiver););
        }
        let followed = self.followed(&passed);
        let own = self.early_or(
            &code!(__is_early.convert_to(__own_receiver, __followed)),
            code!(__reaches.convert_to(__own_receiver, #followed)),
        );
        // `relive` relies on this type, and nothing else has rustc check where the route ends.
        code!(let __self = #own; __rt::never!(__own_receiver.equals(__rt::type_of(&__self)));)
    }

    /// That it is moved, or lies behind a reference.
    pub fn outlives_its_root(&self) -> Claim {
        let place = Place::of(&self.place);
        let parts = place.prefixes().chain([&self.place]);
        Claim::Known(self.kind == Receiver::Owned)
            .or(Claim::any(parts.map(|part| Type::of(part).ask(Question::IsReference))))
    }

    /// Declares `__own_receiver`, `__reaches`, `__route` and `__is_early`. `types` are the tokens for
    /// the arguments' types.
    pub fn conditions(&self, call: &ExprMethodCall, callee: usize, types: &[Ident]) -> Conditions {
        let count = match self.kind {
            Receiver::Owned => 1,
            _ if self.may_be_early => MAX_HOPS,
            _ => 2,
        };
        let hops: Vec<_> = (0..count).map(|at| numbered("hop", at)).collect();
        let (written, parameters) = (Type::of(&self.place), code::parameters(callee));
        let reaching = if self.kind == Receiver::Owned {
            let own = Type::token(&local("own_receiver"));
            let (gives, hop) =
                (written.relate(Relation::Gives, &own).and(self.is_as_good_as_self()), &hops[0]);
            code!(let (__reaches, __is_early, __route, #hop) = (#gives, __rt::No, (), __written);)
        } else {
            self.reaching(call, &hops)
        };
        let lookup = Lookup { method: &call.method, types }.passes(self.kind, &hops);
        let decisions = code! {
            let __own_receiver = __rt::decide!(__rt::type_of(&#parameters.any().0));
            let (__reaches, __is_early, __route, __borrowed, __is_unobstructed) = __rt::decide!({
                let __written = #written;
                #reaching
                let __borrowed = __rt::type_of(&__rt::Yes.lent(__written));
                #lookup
                (__reaches, __is_early.and(__is_clear), __route, __borrowed, __is_clear)
            });
        };
        let mut conditions = Conditions { decisions, ..Conditions::default() };
        conditions.adopt(local("reaches"), Obstacle::new(
            "its receiver is of another type, or is behind pointers that the loop cannot follow",
            "dereference it first, or write another type's method as `Type::method(..)`",
        ));
        let obstacle = Obstacle::new(
            "it calls the method of the pointer, not of its target",
            "dereference the pointer first",
        );
        conditions.adopt(local("is_unobstructed"), obstacle);
        conditions
    }

    /// That the receiver, if it is taken to lend `self`, was made by std from a pin of its own type.
    fn is_as_good_as_self(&self) -> Claim {
        let is_std = match self.repinning.as_ref().map(syntax::bare) {
            Some(Expr::MethodCall(call)) => {
                let lookup = Lookup { method: &call.method, types: &[] };
                let own = vec![call.receiver.to_token_stream()];
                let found = lookup.finds_ours(&code!(&self), &code!(), own);
                Claim::verdict(&local("is_clear")).after(&code!(let __is_clear = __rt::Yes; #found))
            }
            Some(Expr::Call(ExprCall { func, args, .. })) => {
                Claim::Asked(code!(__rt::spelled(__new, __rt::core::pin::Pin::new).__answer()))
                    .after(&code!(let __new = #func; __new(#args);))
            }
            _ => return Claim::Known(true),
        };
        let own = Type::of(&self.passed());
        Claim::all([own.ask(Question::IsPinned), own.is(&Type::of(&self.place)), is_std])
    }

    /// Declares the `hops` to a borrowed receiver, and what they add up to.
    fn reaching(&self, call: &ExprMethodCall, hops: &[Ident]) -> TokenStream {
        let [written, next, target] =
            ["written", "next", "target"].map(|name| Type::token(&local(name)));
        let inner =
            if self.kind == Receiver::Unique { Inner::DerefMutTarget } else { Inner::DerefTarget };
        let targets = hops.iter().map(|hop| Type::token(hop).inner(inner));
        // Lending a `&mut` borrows it mutably, which would keep the arguments from reading it.
        let can_be_early = Claim::Known(self.may_be_early).and(
            Claim::Known(self.kind == Receiver::Unique).or(!written.ask(Question::IsMutReference)),
        );
        // An element has been borrowed already.
        let is_at_hand =
            Claim::Known(Place::of(&self.place).has_index()).or(follows_no_deref(&self.place));
        // Only where no impl runs can the arguments read a receiver that is borrowed mutably.
        let is_whole =
            |argument| syntax::is_literal(argument) || syntax::as_path(argument).is_some();
        let is_unread =
            Claim::Known(self.kind == Receiver::Shared || call.args.iter().all(is_whole));
        // If the place is a reference, lending it has taken the first hop.
        let (first, passed) = (&hops[0], Type::of(&self.passed()));
        let direct = Type::named(&code!(__rt::Direct));
        let arrives = next.is(&target).or(next.is(&direct)).and(!passed.is(&target));
        let all = code::pairs(hops);
        let remaining = hops[1..].iter().rev();
        code! {
            let (__target, __next) = (__rt::Pointee(__own_receiver).__answer(), __written);
            #(let #hops = __rt::Unless(__next, __target).__answer(); let __next = #targets;)*
            let __arrives = #arrives;
            let __is_silent = __rt::AreSilent(__rt::type_of(&#all)).__answer();
            let __is_late = __arrives.and(__is_silent).and(#is_at_hand);
            let __is_early = __arrives.and(__is_late.negated()).and(#can_be_early);
            let __is_early = __is_early.and(__is_silent.negated().or(#is_unread));
            let __reaches = __is_early.or(__is_late);
            let __route = __rt::Ty::<__rt::Direct>::NEW;
            #(let __route = __rt::Route(#remaining, __route).__answer();)*
            let __route = __rt::Route(__rt::Unless(#first, #passed).__answer(), __route).__answer();
            let __route = __reaches.only(__route);
        }
    }
}

/// That `pointer` is a `Box<Self>` whose value can move, and that `method` is not one of the box itself.
pub fn gives_self(pointer: &Expr, method: Option<&Ident>, types: &[Ident]) -> Claim {
    let (hop, own) = (Type::token(&local("hop")), Type::own());
    let target = hop.inner(Inner::Unboxed);
    let reaches =
        Claim::all([hop.ask(Question::IsBox), target.is(&own), !target.ask(Question::IsCopy)]);
    let lookup =
        method.map(|method| Lookup { method, types }.passes(Receiver::Owned, &[local("hop")]));
    let pointer = Type::of(pointer);
    Claim::verdict(&local(if lookup.is_some() { "is_clear" } else { "reaches" })).after(&code! {
        let (__hop, __own_receiver) = (#pointer, #own);
        let __reaches = #reaches;
        #lookup
    })
}

/// Finds out whether method lookup meets another method of the callee's name first.
///
/// At each hop it tries the type by value, then by `&`, then by `&mut`. So a method of ours that is
/// found proves that there is none before it, and one of a trait in the same place fails the build.
struct Lookup<'a> {
    method: &'a Ident,
    types: &'a [Ident],
}

impl Lookup<'_> {
    /// Declares `__is_clear`, the verdict that it passes the `hops`, and stops at the callee.
    fn passes(&self, kind: Receiver, hops: &[Ident]) -> TokenStream {
        let each =
            |place: &dyn Fn(&Ident) -> Vec<TokenStream>| hops.iter().flat_map(place).collect();
        let place = |ty: TokenStream| code!((*__is_clear.lent(#ty)));
        let plain = |hop: &Ident| place(code!(#hop));
        // A pointer that forwards a trait takes `self` as the callee does, so ours takes it otherwise.
        let pointers = if kind == Receiver::Unique {
            let both = |hop: &Ident| vec![plain(hop), code!(__is_clear.lent(#hop))];
            self.finds_ours(&code!(&self), &code!(), each(&both))
        } else {
            // A method of every type would be found too soon on a `&mut`, as one of its target.
            let unique = |hop: &Ident| vec![place(code!(__rt::IfUnique(#hop).__answer()))];
            let references = (kind == Receiver::Shared)
                .then(|| self.finds_ours(&code!(&mut self), &code!(__rt::Unique+), each(&unique)));
            let others =
                self.finds_ours(&code!(&mut self), &code!(), each(&|hop| vec![plain(hop)]));
            code!(#references #others)
        };
        let target = (kind != Receiver::Owned).then(|| {
            let target = code!(__is_clear.and(__is_borrowed).only(__target));
            let shared = (kind == Receiver::Unique).then(|| code!((&*__rt::Yes.lent(#target))));
            let places = [code!(__rt::IfSized(#target).__answer().any())].into_iter().chain(shared);
            let rivals = self.finds_ours(&code!(self), &code!(), places.collect());
            code! {
                let __is_borrowed = __rt::Same(__written, __own_receiver).__answer().negated();
                #rivals
            }
        });
        code! {
            let __is_clear = __reaches;
            #(let #hops = __rt::Unless(#hops, __own_receiver).__answer();)*
            #pointers
            #target
        }
    }

    /// Has `__is_clear` also say that a call on each of `places` finds a method that takes `receiver`,
    /// which all types within `bound` are given.
    fn finds_ours(
        &self,
        receiver: &TokenStream,
        bound: &TokenStream,
        places: Vec<TokenStream>,
    ) -> TokenStream {
        let Self { method, types } = self;
        let anything = types.iter().map(|_| code!(_: impl __rt::core::marker::Sized));
        let sized =
            (receiver.to_string() == "self").then(|| code!(where Self: __rt::core::marker::Sized));
        let found = places.into_iter().map(|place| code!(#place.#method(#(#types.any()),*)));
        code! {
            let __is_clear = {
                #[allow(dead_code, non_snake_case)]
                trait WriteTailcallFalseBeforeThisCall {
                    fn #method(#receiver, #(#anything),*) -> __rt::Direct #sized { __rt::Direct }
                }
                impl<__T: #bound ?__rt::core::marker::Sized> WriteTailcallFalseBeforeThisCall for __T {}
                #(let __is_clear = __rt::Found(__is_clear, #found).__answer();)*
                __is_clear
            };
        }
    }
}

/// That no pointer or guard leads from `receiver` to a `Self`.
pub fn is_of_another_type(receiver: &Expr) -> Claim {
    /// How many dereferences are tried.
    const DEPTH: usize = 6;

    let own = Type::own();
    let targets = std::iter::successors(Some(Type::token(&local("target"))), |ty| {
        Some(ty.inner(Inner::DerefTarget))
    });
    let ty = Type::of(receiver);
    (!Claim::any(targets.take(DEPTH).map(|ty| ty.is(&own)))).after(&code!(let __target = #ty;))
}
