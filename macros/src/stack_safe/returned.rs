//! Guards the future, stream or iterator that a function returns.
//!
//! Where the exits show how it is made, the guard goes there, and shares its box. Otherwise it goes
//! around the function's result.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::spanned::Spanned;
use syn::{Block, Expr, ReturnType, Signature, Stmt, Type, parse_quote};

use super::exits::{Seen, boxed_value, each_value};
use super::options::GuardOptions;
use super::shape::{self, Lazy, Shape, Unguarded};
use super::{function, own_result};
use crate::common::spelling::mentions;

/// What is left to do once the exits have been seen to.
pub enum LeftToGuard {
    Nothing,
    /// The body only boxes an `async` block, so even the call needs no guard.
    NotEvenTheCall,
    /// Guard the result, if it has this shape.
    Result(Shape),
}

/// `needs_box` says that a returned `async` block may await a call of its own function.
pub fn guard_exits(
    sig: &Signature,
    body: &mut Block,
    needs_box: bool,
    options: &GuardOptions,
) -> Result<LeftToGuard, Unguarded> {
    let ReturnType::Type(_, output) = &sig.output else { return Ok(LeftToGuard::Nothing) };
    let shape = Shape::of(output)?;
    match *shape.innermost() {
        Shape::AsIs => return Ok(LeftToGuard::Nothing),
        // Until the body is checked, rustc could not tell whether such a type is lazy.
        Shape::Unknown if mentions(output.to_token_stream(), "impl") => {
            return Ok(LeftToGuard::Nothing);
        }
        Shape::Opaque(Lazy::Future) if guard_blocks(body, needs_box, options) => {
            return Ok(LeftToGuard::Nothing);
        }
        Shape::Unknown | Shape::Object(_) => {
            let is_inert = matches!(&body.stmts[..], [Stmt::Expr(only, None)]
                if matches!(boxed_value(only), Some(Expr::Async(_))));
            if guard_boxes(body, shape.innermost(), options) {
                if !is_inert || sig.asyncness.is_some() {
                    return Ok(LeftToGuard::Nothing);
                }
                guard_output(output, body, options)?;
                return Ok(LeftToGuard::NotEvenTheCall);
            }
        }
        _ => {}
    }
    if !shape.changes_type() || !own_result::is_returned(&sig.ident, body) {
        return Ok(LeftToGuard::Result(shape));
    }
    // The value is only deep through a box, and one that another function makes is guarded there.
    if own_result::makes_a_box(sig, body) {
        let message = "the result is not guarded when it runs, since this function seems to return \
                       its own call's `impl Trait`; return a boxed `dyn` type instead";
        return Err(Unguarded { span: output.span(), message, is_whole: true });
    }
    Ok(LeftToGuard::Nothing)
}

/// An expression that guards `value`, if it has the runtime's shape `shape`.
pub fn guard_as(shape: &TokenStream, value: &impl ToTokens, options: &GuardOptions) -> Expr {
    let (runtime, room) = (&options.runtime, function::room(options));
    parse_quote!(#runtime::lazy::guard_as!(#shape, #room, #value))
}

/// Guards what the future gives, if the body only boxes one, as after `async_trait`.
fn guard_output(future: &Type, body: &mut Block, options: &GuardOptions) -> Result<(), Unguarded> {
    let Some(output) = shape::output_of(future) else { return Ok(()) };
    if !matches!(Shape::of(output)?, Shape::AsIs) && !mentions(output.to_token_stream(), "impl") {
        let (runtime, room, boxed) = (&options.runtime, function::room(options), &body.stmts[0]);
        let guarded = parse_quote!(#runtime::lazy::guard_output!(#output, #room, #boxed));
        body.stmts[0] = Stmt::Expr(guarded, None);
    }
    Ok(())
}

/// Guards a returned `async` block. No other exit can have its type, except through a call.
fn guard_blocks(body: &mut Block, needs_box: bool, options: &GuardOptions) -> bool {
    let (runtime, mut is_found) = (&options.runtime, false);
    each_value(body, &mut |value| {
        if matches!(value, Expr::Async(block) if block.attrs.is_empty()) {
            is_found = true;
            *value = if needs_box {
                guard_box(Lazy::Future, &quote!(#runtime::lazy::Box::pin(#value)), options)
            } else {
                guard_block(value, options)
            };
        }
    });
    is_found
}

fn guard_block(block: &Expr, options: &GuardOptions) -> Expr {
    let (runtime, room) = (&options.runtime, function::room(options));
    parse_quote!(#runtime::lazy::Guarded::__new(#block, #room))
}

fn guard_box(lazy: Lazy, boxed: &impl ToTokens, options: &GuardOptions) -> Expr {
    let runtime = &options.runtime;
    let content = Shape::Opaque(lazy).to_type(runtime);
    guard_as(&quote!(#runtime::lazy::InBox<#content>), boxed, options)
}

/// Guards each returned value in the box that its exit makes, if every exit makes one.
fn guard_boxes(body: &mut Block, shape: &Shape, options: &GuardOptions) -> bool {
    let known = if let Shape::Object(lazy) = shape { Some(*lazy) } else { None };
    let makes_box = |value: &mut Expr| match boxed_value(value) {
        Some(content) => known.is_some() || matches!(content, Expr::Async(_)),
        None => boxed_block(value).is_some(),
    };
    let (mut boxes, mut others) = (0, 0);
    let sight = each_value(body, &mut |value| {
        *(if makes_box(value) { &mut boxes } else { &mut others }) += 1;
    });
    if sight == Seen::Partial || boxes == 0 || others > 0 {
        return false;
    }
    each_value(body, &mut |value| match boxed_block(value) {
        Some(block) => *block = guard_block(block, options),
        None => *value = guard_box(known.unwrap_or(Lazy::Future), value, options),
    });
    true
}

/// The block of `async { .. }.boxed()`.
fn boxed_block(expr: &mut Expr) -> Option<&mut Expr> {
    let Expr::MethodCall(call) = expr else { return None };
    let is_box = call.method == "boxed" || call.method == "boxed_local";
    (is_box && matches!(*call.receiver, Expr::Async(_))).then_some(&mut *call.receiver)
}
