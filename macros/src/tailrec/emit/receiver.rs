//! What has to hold of the receiver of a method call, before the loop can take it for `self`.

use proc_macro2::{Ident, TokenStream};
use syn::{Expr, ExprMethodCall};

use crate::tailrec::claim::{Claim, Inner, Question, Relation, Type};
use crate::tailrec::code::{self, code, local};
use crate::tailrec::conditions::Conditions;
use crate::tailrec::context::option::follows_no_deref;
use crate::tailrec::group::signature::Receiver;
use crate::tailrec::obstacle::Obstacle;
use crate::tailrec::syntax::{self, Place};

/// The receiver as a method of this kind would take it, before any pointer is followed.
pub fn passed(receiver: &Expr, kind: Receiver) -> TokenStream {
    match kind {
        Receiver::Shared => code!(#receiver.__lend()),
        Receiver::Unique => code!(#receiver.__lend_mut()),
        Receiver::Owned => code!(#receiver),
    }
}

/// That no pointer or guard leads from `receiver` to a `Self`.
pub fn is_of_another_type(receiver: &Expr) -> Claim {
    /// How many dereferences are tried.
    const DEPTH: usize = 6;

    let own = Type::written(code!(__rt::Ty::<Self>::NEW));
    let targets = std::iter::successors(Some(Type::token(&local("target"))), |ty| {
        Some(ty.inner(Inner::DerefTarget))
    });
    let ty = Type::of(receiver);
    (!Claim::any(targets.take(DEPTH).map(|ty| ty.is(&own)))).after(&code!(let __target = #ty;))
}

/// Declares `__own_receiver` and `__reaches`. `types` are the tokens for the arguments' types.
pub fn conditions(
    call: &ExprMethodCall,
    kind: Receiver,
    callee: usize,
    types: &[Ident],
) -> Conditions {
    let (receiver, method, parameters) = (&call.receiver, &call.method, code::parameters(callee));
    let (passed, own) = (Type::of(&passed(receiver, kind)), Type::token(&local("own_receiver")));
    let (relation, route) = match kind {
        Receiver::Owned => (Relation::Gives, code!(moved_route)),
        _ => (Relation::Lends, code!(lent_route)),
    };
    let mut reaches = passed.relate(relation, &own);
    // A borrowed receiver is read after the arguments, so a `Deref` on the way to it would run late.
    let is_quiet = |argument| {
        syntax::is_literal(argument)
            || Place::of(argument).projections.is_empty() && Place::of(argument).is_simple()
    };
    if kind != Receiver::Owned
        && !Place::of(receiver).has_index()
        && !call.args.iter().all(is_quiet)
    {
        reaches = reaches.and(follows_no_deref(receiver));
    }

    let anything: Vec<_> = types.iter().map(|_| code!(_: impl __rt::core::marker::Sized)).collect();
    let call = code!(#method(#(#types.any()),*));
    // A trait's method that takes the target by value comes first, and is ambiguous with this.
    let rival = (kind != Receiver::Owned).then(|| {
        let shared = (kind == Receiver::Unique).then(|| code!(__rt::any_borrowed(__target).#call;));
        code!({
            #[allow(dead_code, non_snake_case)]
            trait WriteTailcallFalseBeforeThisCall: __rt::core::marker::Sized {
                fn #method(self, #(#anything),*) {}
            }
            impl<__T> WriteTailcallFalseBeforeThisCall for __T {}
            let __target = __reaches.only(
                __rt::PassedTarget(__rt::type_of(&#receiver), #own).__answer()
            );
            __rt::IfSized(__target).__answer().any().#call;
            #shared
        })
    });
    // If the pointer has a `&mut self` method of this name, rustc shows the trait's name.
    let found = Type::of(&code!(__reaches.#route(#passed, #own).any().#call)).ask(Question::IsYes);
    let is_unobstructed = Claim::Asked(code!({
        #rival
        {
            #[allow(dead_code, non_snake_case)]
            trait WriteTailcallFalseBeforeThisCall {
                fn #method(&mut self, #(#anything),*) -> __rt::Yes { __rt::Yes }
            }
            impl<__T: __rt::Detour + ?__rt::core::marker::Sized> WriteTailcallFalseBeforeThisCall for __T {}
            #found
        }
    }));

    let decisions = code!(let #own = __rt::decide!(__rt::type_of(&#parameters.any().0)););
    let mut conditions = Conditions { decisions, ..Conditions::default() };
    conditions.name(local("reaches"), &reaches, Obstacle::new(
        "its receiver is of another type, or is behind a guard or a pointer that the loop cannot follow",
        "call it on a reference, `Box`, `Rc` or `Arc`, or write another type's method as `Type::method(..)`",
    ));
    let obstacle = Obstacle::new(
        "it calls the method of the pointer, not of its target",
        "dereference the pointer first",
    );
    conditions.name(local("is_unobstructed"), &is_unobstructed, obstacle);
    conditions
}
