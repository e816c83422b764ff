//! Guards the future, stream or iterator that a function returns.
//!
//! Where the exits show how it is made, the guard goes there, and shares its box. Otherwise it goes
//! around the function's result.

use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, quote};
use syn::spanned::Spanned;
use syn::visit_mut::{self, VisitMut};
use syn::{Block, Expr, Item, Local, ReturnType, Signature, Stmt, parse_quote};

use super::cycles::Calls;
use super::exits::{self, Sight};
use super::function;
use super::options::GuardOptions;
use super::shape::{Lazy, Shape, Unguarded};
use crate::common::spelling::mentions;

/// What is left to do once the exits have been seen to.
pub enum Rest {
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
) -> Result<Rest, Unguarded> {
    let ReturnType::Type(_, output) = &sig.output else { return Ok(Rest::Nothing) };
    let shape = Shape::of(output)?;
    match *shape.innermost() {
        Shape::AsIs => return Ok(Rest::Nothing),
        // Until the body is checked, rustc could not tell whether such a type is lazy.
        Shape::Unknown if mentions(output.to_token_stream(), "impl") => return Ok(Rest::Nothing),
        Shape::Opaque(Lazy::Future) if guard_blocks(body, needs_box, options) => {
            return Ok(Rest::Nothing);
        }
        Shape::Unknown | Shape::Object(_) => {
            let is_inert = matches!(&body.stmts[..], [Stmt::Expr(only, None)]
                if matches!(boxed_value(only), Some(Expr::Async(_))));
            if guard_boxes(body, shape.innermost(), options) {
                let is_whole = is_inert && sig.asyncness.is_none();
                return Ok(if is_whole { Rest::NotEvenTheCall } else { Rest::Nothing });
            }
        }
        _ => {}
    }
    if !shape.changes_type() || !may_return_own_result(&sig.ident, body) {
        return Ok(Rest::Result(shape));
    }
    // The wrapper would have to hold itself. But with no box, the value cannot be deep either.
    let has = |word| mentions(body.to_token_stream(), word);
    if has("dyn") || has("boxed") || has("Box") && sig.asyncness.is_none() {
        let message = "the result is not guarded when it runs, since this function seems to return \
                       its own call's `impl Trait`; return a boxed `dyn` type instead";
        return Err(Unguarded { span: output.span(), message, is_whole: true });
    }
    Ok(Rest::Nothing)
}

/// An expression that guards `value`, if it has the runtime's shape `shape`.
pub fn guard_as(shape: &TokenStream, value: &impl ToTokens, options: &GuardOptions) -> Expr {
    let (runtime, room) = (&options.runtime, function::room(options));
    parse_quote!(#runtime::lazy::guard_as!(#shape, #room, #value))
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
    if sight == Sight::Partial || boxes == 0 || others > 0 {
        return false;
    }
    each_value(body, &mut |value| match boxed_block(value) {
        Some(block) => *block = guard_block(block, options),
        None => *value = guard_box(known.unwrap_or(Lazy::Future), value, options),
    });
    true
}

/// The `x` of `Box::new(x)` or `Box::pin(x)`.
fn boxed_value(expr: &Expr) -> Option<&Expr> {
    let Expr::Call(call) = expr else { return None };
    let Expr::Path(callee) = &*call.func else { return None };
    let mut segments = callee.path.segments.iter().rev();
    let (function, owner) = (segments.next()?, segments.next()?);
    let is_box = owner.ident == "Box" && (function.ident == "new" || function.ident == "pin");
    call.args.first().filter(|_| is_box)
}

/// The block of `async { .. }.boxed()`.
fn boxed_block(expr: &mut Expr) -> Option<&mut Expr> {
    let Expr::MethodCall(call) = expr else { return None };
    let is_box = call.method == "boxed" || call.method == "boxed_local";
    (is_box && matches!(*call.receiver, Expr::Async(_))).then_some(&mut *call.receiver)
}

/// As `exits::each`, but looks inside `Some` and `Ok`, and passes over `None` and `Err`.
fn each_value(body: &mut Block, visit: &mut dyn FnMut(&mut Expr)) -> Sight {
    exits::each(body, &mut |exit| values(exit, visit))
}

fn values(expr: &mut Expr, visit: &mut dyn FnMut(&mut Expr)) {
    match expr {
        Expr::Call(call) if is_named(&call.func, "Some") || is_named(&call.func, "Ok") => {
            for argument in &mut call.args {
                exits::tails(argument, &mut |tail| values(tail, visit));
            }
        }
        Expr::Call(call) if is_named(&call.func, "Err") => {}
        _ if is_named(expr, "None") => {}
        _ => visit(expr),
    }
}

fn is_named<Name: ?Sized>(expr: &Expr, name: &Name) -> bool
where
    Ident: PartialEq<Name>,
{
    matches!(expr, Expr::Path(path)
        if path.path.segments.last().is_some_and(|last| last.ident == *name))
}

/// Whether an exit seems to give what a call of the function itself did, by any way.
fn may_return_own_result(function: &Ident, body: &mut Block) -> bool {
    let (mut exits, mut is_direct, mut is_variable, mut is_hidden) = (0, false, false, false);
    each_value(body, &mut |value| {
        exits += 1;
        is_direct |= is_own_result(function, value);
        is_variable |= matches!(value, Expr::Path(_) | Expr::Tuple(_));
        is_hidden |= may_pass_on(function, value);
    });
    let mut held = Held { function, is_found: false };
    held.visit_block_mut(body);
    // A call at the only exit is of a namesake, as in `self.items.iter()`.
    is_direct && exits > 1 || is_variable && held.is_found || is_hidden
}

/// Whether a loop, a macro or a method that chooses a value names the function, and may give its result.
fn may_pass_on(function: &Ident, expr: &Expr) -> bool {
    #[rustfmt::skip]
    const CHOOSING: &[&str] = &[
        "and_then", "find_map", "map_or", "map_or_else", "or", "or_else", "unwrap_or", "unwrap_or_else",
    ];
    let is_choice = matches!(expr, Expr::MethodCall(call)
        if CHOOSING.iter().any(|method| call.method == method));
    (is_choice || matches!(expr, Expr::Loop(_) | Expr::Macro(_)))
        && mentions(expr.to_token_stream(), &function.to_string())
        && !Calls::of(expr).boxes(function)
}

fn is_own_result(function: &Ident, expr: &Expr) -> bool {
    match expr {
        Expr::Call(call) => is_named(&call.func, function),
        Expr::MethodCall(call) if call.method == *function => true,
        Expr::MethodCall(call) => {
            ["clone", "expect", "unwrap"].iter().any(|method| call.method == method)
                && is_own_result(function, &call.receiver)
        }
        Expr::Await(inner) => {
            is_own_result(function, boxed_value(&inner.base).unwrap_or(&inner.base))
        }
        Expr::Try(inner) => is_own_result(function, &inner.expr),
        _ => false,
    }
}

/// Looks for a variable or a pattern that takes the function's own result.
struct Held<'a> {
    function: &'a Ident,
    is_found: bool,
}

impl Held<'_> {
    fn takes(&mut self, value: &mut Expr) {
        let mut check = |value: &mut Expr| self.is_found |= is_own_result(self.function, value);
        exits::tails(value, &mut |tail| values(tail, &mut check));
    }
}

impl VisitMut for Held<'_> {
    fn visit_local_mut(&mut self, local: &mut Local) {
        local.init.iter_mut().for_each(|init| self.takes(&mut init.expr));
        visit_mut::visit_local_mut(self, local);
    }

    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        match expr {
            Expr::Assign(assign) => self.takes(&mut assign.right),
            Expr::Let(test) => self.takes(&mut test.expr),
            Expr::Match(choice) => self.takes(&mut choice.expr),
            _ => {}
        }
        visit_mut::visit_expr_mut(self, expr);
    }

    fn visit_item_mut(&mut self, _: &mut Item) {}
}
