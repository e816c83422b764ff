//! Writes the code. Nothing here can fail: the plans hold every decision.
//!
//! A function that is alone in its loop becomes [`single`], and several become [`shared`]. Either
//! way [`rewrite`] goes through the body once, and replaces each [`site`].

mod check;
mod conditions;
mod level;
mod names;
mod parameters;
mod reuse;
mod rewrite;
mod round;
mod shared;
mod single;
mod site;
mod step;
mod variant;

use std::collections::HashMap;

use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, quote};
use syn::{
    Block, Expr, ExprAssign, ExprBlock, ExprMatch, ExprMethodCall, ExprTuple, Item, ItemFn, Stmt,
    parse_quote,
};

use super::loops::Loop;
use super::members::{Container, Group};
use super::plan::{Call, Plan, Typed};
use super::resolve::Callees;
use super::syntax::Node;
use crate::common::attributes::is_named;
use crate::common::options::Runtime;
use crate::common::show;

/// What is known while one function's body is rewritten.
struct Expander<'a> {
    runtime: &'a Runtime,
    /// The short name that [`Self::imports`] gives the runtime.
    rt: &'a Ident,
    callees: &'a Callees,
    container: &'a Container,
    caller: usize,
    is_strict: bool,
    plan: &'a Plan,
    own_loop: &'a Loop,
    /// The position of each site among the function's.
    site_numbers: HashMap<Option<Node>, usize>,
    /// For each step that is a closure, the calls in it that have to loop.
    demanded: HashMap<usize, Vec<&'a Call>>,
    /// The values whose types are noted when they are made, each with the number of its token.
    noted: HashMap<Typed, usize>,
    /// The rewritten code of the fields and statements that sites repeat.
    repeated: HashMap<Node, TokenStream>,
}

impl Loop {
    fn is_shared(&self) -> bool {
        self.members.len() > 1
    }

    fn mode(&self, rt: &impl ToTokens) -> TokenStream {
        if self.is_failing { quote!(#rt::Failing) } else { quote!(#rt::Plain) }
    }

    fn trail(&self, rt: &impl ToTokens) -> TokenStream {
        match self.shape_count {
            0 | 1 => quote!(#rt::OneShape),
            count => quote!(#rt::ManyShapes<#count>),
        }
    }
}

pub fn group(
    group: Group,
    plans: &[Plan],
    loops: &[Loop],
    warnings: Vec<TokenStream>,
    runtime: &Runtime,
) -> syn::Result<TokenStream> {
    let Group { container, mut members, callees } = group;
    let rt = &Ident::new("__modcons", Span::call_site());
    let mut expanders: Vec<_> = loops
        .iter()
        .flat_map(|own_loop| own_loop.members.iter().map(move |&caller| (caller, own_loop)))
        .map(|(caller, own_loop)| {
            let (callees, container, is_strict, plan) =
                (&callees, &container, members[caller].is_strict, &plans[caller]);
            Expander {
                site_numbers: plan.sites().map(|(call, _)| call.node).zip(0..).collect(),
                runtime,
                rt,
                callees,
                container,
                caller,
                is_strict,
                plan,
                own_loop,
                demanded: HashMap::new(),
                noted: HashMap::new(),
                repeated: HashMap::new(),
            }
        })
        .collect();
    expanders.sort_by_key(|expander| expander.caller);
    // The plans point into the bodies, so those are rewritten before anything moves them.
    for (expander, member) in expanders.iter_mut().zip(&mut members) {
        expander.rewrite(&mut member.function.block);
    }
    let mut functions: Vec<_> = members.into_iter().map(|member| member.function).collect();

    let is_function = matches!(container, Container::Function);
    let mut helpers = Vec::new();
    let mut outer_items = Vec::new();
    if is_function && expanders[0].own_loop.is_shared() {
        outer_items = shared::take_items(&mut functions[0].block);
        outer_items.push(parse_quote!(
            #[allow(dead_code)]
            struct __Here;
        ));
    }
    for own_loop in loops.iter().filter(|own_loop| own_loop.is_shared()) {
        helpers.extend(shared::expand(own_loop, &expanders, &mut functions));
    }
    // For the first member of each loop, whether any of them makes an ordinary call.
    let mut is_guarded = vec![false; plans.len()];
    for Loop { members, .. } in loops {
        is_guarded[members[0]] = members.iter().any(|&member| plans[member].needs_guard());
    }
    // An outer function is finished last, since the others go back into its body.
    for (id, warnings) in warnings.into_iter().enumerate().rev() {
        let mut nested = Vec::new();
        if is_function && id == 0 {
            nested = functions.drain(1..).chain(helpers.drain(..)).map(Item::Fn).collect();
            nested.append(&mut outer_items);
        }
        let (expander, function) = (&expanders[id], &mut functions[id]);
        expander.finish(function, nested);
        if is_guarded[expander.own_loop.members[0]]
            && !function.attrs.iter().any(|attribute| is_named(attribute, "stack_safe"))
        {
            crate::stack_safe::guard_function(function, runtime);
        }
        // Outside the guard, whose closure rustc would name in the message.
        let body = &mut function.block.stmts;
        let leading_items = body.iter().take_while(|stmt| matches!(stmt, Stmt::Item(_))).count();
        body.splice(leading_items..leading_items, statements(&warnings));
        if show::is_wanted(&function.sig.ident) {
            show::if_wanted(&function.sig.ident, &quote!(#function #(#helpers)*))?;
        }
    }
    drop(expanders);
    Ok(reassemble(container, functions, helpers))
}

fn reassemble(container: Container, functions: Vec<ItemFn>, helpers: Vec<ItemFn>) -> TokenStream {
    match container {
        Container::Function => quote!(#(#functions)*),
        Container::Module(mut module) => {
            if let Some((_, items)) = &mut module.content {
                items.extend(functions.into_iter().chain(helpers).map(Item::Fn));
            }
            module.into_token_stream()
        }
        Container::Impl(block) => shared::into_impl(block, functions, helpers),
    }
}

impl Expander<'_> {
    /// Gives the function its loop, if it has one to itself, and its nested items.
    fn finish(&self, function: &mut ItemFn, nested: Vec<Item>) {
        let statements = &mut function.block.stmts;
        let after_items = statements
            .iter()
            .rposition(|stmt| matches!(stmt, Stmt::Item(_)))
            .map_or(0, |last| last + 1);
        statements.splice(after_items..after_items, nested.into_iter().map(Stmt::Item));
        if !self.own_loop.is_shared() && self.plan.sites().next().is_some() {
            self.single(function);
        }
    }

    /// The runtime, and the traits whose methods generated code calls.
    fn imports(&self) -> TokenStream {
        let (runtime, rt) = (self.runtime, self.rt);
        quote!(#[allow(unused_imports)] use #runtime::{self as #rt, Lend as _, LendMut as _, Verdict as _};)
    }
}

fn statements(tokens: &TokenStream) -> Vec<Stmt> {
    if tokens.is_empty() { Vec::new() } else { parse_quote!(#tokens) }
}

/// `statements`, and then `tail` with its temporaries living as long as they did.
fn block(statements: &TokenStream, tail: &impl ToTokens) -> Expr {
    parse_quote!({ #statements #tail })
}

/// As [`block`]. It does not print and parse `tail`, which for nested code would take quadratic time.
fn block_around(before: &TokenStream, tail: Expr) -> Expr {
    let mut stmts = statements(before);
    stmts.push(Stmt::Expr(tail, None));
    let block = Block { brace_token: <_>::default(), stmts };
    Expr::Block(ExprBlock { attrs: Vec::new(), label: None, block })
}

/// `body`, after each of `values` is given its name. See [`block_around`].
///
/// They behave as the operands of a call do: their temporaries live to the end of the user's statement,
/// and an early exit drops the values first. Nested [`binding`]s would drop those in an arm sooner.
fn operands(values: Vec<(Ident, Expr)>, body: Expr) -> Expr {
    let names = values.iter().map(|(name, _)| name);
    let declarations = quote!(#(#[allow(unused_mut)] let mut #names;)*);
    let mut assignments: ExprTuple = parse_quote!(());
    for (name, value) in values {
        let mut assignment: ExprAssign = parse_quote!(#name = ());
        *assignment.right = value;
        assignments.elems.push(Expr::Assign(assignment));
    }
    block_around(&declarations, in_arm(Expr::Tuple(assignments), body))
}

/// `match scrutinee { _ => body }`. See [`block_around`].
fn in_arm(scrutinee: Expr, body: Expr) -> Expr {
    let mut arms: ExprMatch = parse_quote!(match () {
        _ => (),
    });
    (*arms.expr, *arms.arms[0].body) = (scrutinee, body);
    Expr::Match(arms)
}

/// As [`operands`], for a `body` that has temporaries of the user's too.
fn operands_before(mut values: Vec<(Ident, Expr)>, body: Expr) -> Expr {
    if values.is_empty() {
        return body;
    }
    let outcome = names::local("outcome");
    values.push((outcome.clone(), body));
    operands(values, parse_quote!(#outcome))
}

/// `call`, a method call, with `value` as its argument. See [`block_around`].
fn call_around(call: &TokenStream, value: Expr) -> Expr {
    let mut call: ExprMethodCall = parse_quote!(#call);
    call.args.push(value);
    Expr::MethodCall(call)
}

/// `body`, with `value` bound to `pattern`. Unlike `let`, this keeps the value's temporaries alive.
fn binding(pattern: &impl ToTokens, value: &impl ToTokens, body: &impl ToTokens) -> TokenStream {
    quote!(match #value { #pattern => #body })
}

/// Nests `parts` in pairs, to a depth that rustc's recursion limit never meets.
fn balanced(
    parts: &[TokenStream],
    pair: &impl Fn(TokenStream, TokenStream) -> TokenStream,
) -> TokenStream {
    match parts {
        [] => quote!(()),
        [only] => only.clone(),
        _ => {
            let (left, right) = parts.split_at(parts.len() / 2);
            pair(balanced(left, pair), balanced(right, pair))
        }
    }
}

fn pairs(parts: &[TokenStream]) -> TokenStream {
    balanced(parts, &|left, right| quote!((#left, #right)))
}
