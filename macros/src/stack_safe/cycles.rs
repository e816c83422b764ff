//! Which futures go in a box.
//!
//! A future cannot hold itself, so each cycle of calls needs a box. It goes around a function's
//! body and not around a call, so a wrong guess from a name costs an allocation and changes nothing.
//! A long chain of calls gets boxes too, since rustc lays out only so many futures inside each other.

use std::collections::{BTreeMap, BTreeSet};
use std::mem;

use proc_macro2::{Delimiter, Ident, TokenStream, TokenTree};
use quote::ToTokens;
use syn::ext::IdentExt;
use syn::{Attribute, Block, ImplItemFn, Item, ItemFn, Signature, TraitItemFn};

use crate::common::attributes;
use crate::common::spelling::{is_punct, is_word, mentions};
use crate::common::visit_mut::{self, VisitMut};

/// The most futures that lie inside each other with no box. Each takes 9 of the 128 steps that
/// `recursion_limit` allows a layout, where a plain one takes 4.
const LONGEST_CHAIN: usize = 7;

/// What a body seems to call.
#[derive(Default)]
pub struct Calls {
    bare: BTreeSet<String>,
    /// Those that the user has boxed.
    boxed: BTreeSet<String>,
    awaits_a_box: bool,
    /// It has an `.await`, or a macro such as `join!`.
    may_await: bool,
}

impl Calls {
    pub fn of(body: &impl ToTokens) -> Self {
        let mut calls = Self::default();
        calls.scan(body.to_token_stream(), false);
        calls
    }

    pub fn boxes(&self, function: &Ident) -> bool {
        self.boxed.contains(&key(function))
    }

    /// Reads tokens, so as to see into macros.
    fn scan(&mut self, tokens: TokenStream, is_boxed: bool) {
        let tokens: Vec<_> = tokens.into_iter().collect();
        let is_method = |at: usize, names: &[&str]| {
            is_punct(tokens.get(at), ".") && is_word(tokens.get(at + 1), names)
        };
        let is_boxed_by_method = |at| is_method(at, &["boxed", "boxed_local"]);
        for (at, token) in tokens.iter().enumerate() {
            let before = |distance| at.checked_sub(distance).map(|at| &tokens[at]);
            match token {
                // Here a loop names its own function, and does not call it.
                TokenTree::Group(_)
                    if is_word(before(5), &["__rt"])
                        && is_word(before(2), &["own", "instance"]) => {}
                TokenTree::Group(group) => {
                    let is_argument = is_word(before(1), &["pin"]) && is_word(before(4), &["Box"]);
                    let is_block = group.delimiter() == Delimiter::Brace;
                    let is_awaited = is_method(at + 1, &["await"]);
                    self.awaits_a_box |= is_argument && is_awaited;
                    self.may_await |= is_punct(before(1), "!");
                    let boxes = is_argument && (is_awaited || !awaits_at_once(group.stream()))
                        || is_block && is_boxed_by_method(at + 1);
                    self.scan(group.stream(), is_boxed || boxes);
                }
                TokenTree::Ident(word) if word == "await" => self.may_await = true,
                TokenTree::Ident(name) if !is_word(before(1), &["fn"]) => {
                    let is_called = matches!(tokens.get(at + 1), Some(TokenTree::Group(_)))
                        || is_punct(tokens.get(at + 1), ":") && is_punct(tokens.get(at + 3), "<")
                        || is_punct(before(1), ":") && is_punct(before(2), ":");
                    if is_called && (is_boxed || is_boxed_by_method(at + 2)) {
                        self.boxed.insert(key(name));
                    } else if is_called {
                        self.bare.insert(key(name));
                    }
                }
                _ => {}
            }
        }
    }
}

/// Whether this awaits outside any `async` block, so that a box around it holds only a result.
fn awaits_at_once(tokens: TokenStream) -> bool {
    let mut is_deferred = false;
    tokens.into_iter().any(|token| match token {
        TokenTree::Ident(word) => {
            is_deferred |= word == "async";
            word == "await"
        }
        // A macro such as `stream!` may make such a block.
        TokenTree::Punct(mark) => {
            is_deferred |= mark.as_char() == '!';
            false
        }
        TokenTree::Group(group) => !mem::take(&mut is_deferred) && awaits_at_once(group.stream()),
        TokenTree::Literal(_) => false,
    })
}

fn key(name: &Ident) -> String {
    name.unraw().to_string()
}

/// The names of the functions that close a cycle within an item, or end too long a chain.
pub struct Cycles(BTreeSet<String>);

impl Cycles {
    pub fn of(item: &mut Item) -> Self {
        let mut graph = Graph::default();
        graph.visit_item_mut(item);
        let mut closing = graph.closing();
        // A function that is marked by itself is taken to be in a cycle with others, out of sight.
        if let Item::Fn(function) = item {
            let (name, calls) = (&function.sig.ident, Calls::of(&function.block));
            if !calls.awaits_a_box && !calls.boxes(name) {
                closing.insert(key(name));
            }
        }
        Self(closing)
    }

    pub fn need_box(&self, function: &Ident, calls: &Calls) -> bool {
        calls.may_await && self.0.contains(&key(function))
    }
}

/// For each function whose future holds those that it awaits, the names that it calls.
#[derive(Default)]
struct Graph(BTreeMap<String, BTreeSet<String>>);

impl Graph {
    fn add(&mut self, attrs: &[Attribute], sig: &Signature, body: &Block) {
        let output = || sig.output.to_token_stream();
        let is_future = sig.asyncness.is_some()
            || mentions(output(), "impl") && mentions(body.to_token_stream(), "async");
        if is_future && attributes::find(attrs, "async_recursion").is_none() {
            self.0.entry(key(&sig.ident)).or_default().extend(Calls::of(body).bare);
        }
    }

    /// In a depth-first search, every cycle has a call of a function that is still being searched.
    fn closing(&self) -> BTreeSet<String> {
        // How many futures each function's own is deep, or `None` while it is being searched.
        let (mut closing, mut heights) = (BTreeSet::new(), BTreeMap::new());
        for (root, callees) in &self.0 {
            let mut path = Vec::new();
            heights.entry(root).or_insert_with(|| {
                path.push((root, callees.iter()));
                None
            });
            while let Some((caller, callees)) = path.last_mut() {
                let Some(callee) = callees.next() else {
                    let below = self.0[*caller].iter().filter_map(|callee| *heights.get(callee)?);
                    let height = 1 + below.max().unwrap_or(0);
                    if height > LONGEST_CHAIN {
                        closing.insert(caller.clone());
                    }
                    heights
                        .insert(caller, Some(if closing.contains(*caller) { 1 } else { height }));
                    path.pop();
                    continue;
                };
                match (heights.get(callee), self.0.get(callee)) {
                    (Some(None), _) => drop(closing.insert(caller.clone())),
                    (None, Some(callees)) => {
                        heights.insert(callee, None);
                        path.push((callee, callees.iter()));
                    }
                    _ => {}
                }
            }
        }
        closing
    }
}

impl VisitMut for Graph {
    fn visit_item_fn_mut(&mut self, function: &mut ItemFn) {
        self.add(&function.attrs, &function.sig, &function.block);
        visit_mut::visit_item_fn_mut(self, function);
    }

    fn visit_impl_item_fn_mut(&mut self, method: &mut ImplItemFn) {
        self.add(&method.attrs, &method.sig, &method.block);
        visit_mut::visit_impl_item_fn_mut(self, method);
    }

    fn visit_trait_item_fn_mut(&mut self, method: &mut TraitItemFn) {
        if let Some(body) = &method.default {
            self.add(&method.attrs, &method.sig, body);
        }
        visit_mut::visit_trait_item_fn_mut(self, method);
    }
}
