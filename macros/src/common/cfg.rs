//! Resolves the `#[cfg]` and `#[cfg_attr]` inside an item, which rustc hands to a macro unevaluated.
//!
//! rustc does evaluate those *on* an item before it runs the item's attribute macro. So the macro
//! first emits itself again, with one `#[cfg_attr(predicate, answer)]` for each predicate.

use std::collections::HashSet;
use std::mem;

use proc_macro2::TokenStream;
use quote::quote;
use syn::punctuated::Punctuated;
use syn::{Attribute, FnArg, ImplItem, Item, LitInt, Meta, Token};

use super::attributes;
use super::options::{self, Runtime};
use super::spelling::is_punct;
use super::visit_mut::{self, VisitMut};

/// The attribute that says that the predicate of some number holds.
pub const ANSWER: &str = "__cfg_holds";

/// Resolves `item`, or else gives the attributes to emit before its tokens, so that the attribute
/// called `name` runs again with the answers.
pub fn settle(
    item: &mut Item,
    runtime: &Runtime,
    name: &str,
    args: &TokenStream,
) -> Option<TokenStream> {
    if options::is_again(args) {
        resolve(item);
        return None;
    }
    let (questions, again) = (questions(item)?, runtime.again(name, args));
    Some(quote!(#again #questions))
}

/// The attributes to put on `item` to learn what holds, or `None` if there is nothing to ask.
fn questions(item: &mut Item) -> Option<TokenStream> {
    let predicates = predicates(item);
    let answer = syn::Ident::new(ANSWER, proc_macro2::Span::call_site());
    let questions = predicates.iter().enumerate();
    let questions = questions.map(|(number, test)| quote!(#[cfg_attr(#test, #answer(#number))]));
    (!predicates.is_empty()).then(|| questions.collect())
}

/// Removes from `item` the answers, and the code that they rule out.
fn resolve(item: &mut Item) {
    let mut numbers = HashSet::new();
    let own = match item {
        Item::Enum(item) => Some(&mut item.attrs),
        _ => attributes::of_item(item),
    };
    let Some(own) = own else { return };
    own.retain(|attribute| {
        let is_answer = attribute.path().is_ident(ANSWER);
        if is_answer {
            numbers
                .extend(attribute.parse_args::<LitInt>().and_then(|n| n.base10_parse::<usize>()));
        }
        !is_answer
    });
    let predicates = predicates(item).into_iter().enumerate();
    let holding = predicates.filter(|(number, _)| numbers.contains(number));
    Resolver(holding.map(|(_, test)| test.to_string()).collect()).visit_item_mut(item);
}

/// The predicate of a `cfg` or `cfg_attr`, and the attributes that depend on it.
fn split(meta: &Meta) -> Option<(TokenStream, Option<Vec<Meta>>)> {
    let Meta::List(list) = meta else { return None };
    if list.path.is_ident("cfg") {
        return Some((list.tokens.clone(), None));
    } else if !list.path.is_ident("cfg_attr") {
        return None;
    }
    let mut tokens = list.tokens.clone().into_iter();
    let predicate = tokens.by_ref().take_while(|token| !is_punct(Some(token), ",")).collect();
    let parser = Punctuated::<Meta, Token![,]>::parse_terminated;
    let dependent = syn::parse::Parser::parse2(parser, tokens.collect()).ok()?;
    Some((predicate, Some(dependent.into_iter().collect())))
}

fn predicates(item: &mut Item) -> Vec<TokenStream> {
    #[derive(Default)]
    struct Collector(Vec<TokenStream>, HashSet<String>);

    impl VisitMut for Collector {
        fn visit_meta_mut(&mut self, meta: &mut Meta) {
            let Some((predicate, dependent)) = split(meta) else { return };
            if self.1.insert(predicate.to_string()) {
                self.0.push(predicate);
            }
            for mut meta in dependent.into_iter().flatten() {
                self.visit_meta_mut(&mut meta);
            }
        }
    }

    let mut collector = Collector::default();
    collector.visit_item_mut(item);
    collector.0
}

/// Holds the predicates that are true. A `cfg` that it leaves in place is false.
struct Resolver(HashSet<String>);

impl Resolver {
    fn expand(&self, attribute: Attribute, into: &mut Vec<Attribute>) {
        let Some((predicate, dependent)) = split(&attribute.meta) else {
            return into.push(attribute);
        };
        match (self.0.contains(&predicate.to_string()), dependent) {
            (false, None) => into.push(attribute),
            (true, Some(dependent)) => {
                for meta in dependent {
                    self.expand(Attribute { meta, ..attribute }, into);
                }
            }
            _ => {}
        }
    }
}

fn is_kept(attributes: &[Attribute]) -> bool {
    !attributes.iter().any(|attribute| attribute.path().is_ident("cfg"))
}

fn retain<T, P>(list: &mut Punctuated<T, P>, attributes: impl Fn(&T) -> &[Attribute]) {
    if !list.iter().all(|element| is_kept(attributes(element))) {
        let pairs = mem::take(list).into_pairs();
        *list = pairs.filter(|pair| is_kept(attributes(pair.value()))).collect();
    }
}

/// Visits a node, then prunes one of its lists.
macro_rules! prune {
    ($($visit:ident($node:ident: $ty:ident) => $prune:expr;)*) => {$(
        fn $visit(&mut self, $node: &mut syn::$ty) {
            visit_mut::$visit(self, $node);
            $prune;
        }
    )*};
}

impl VisitMut for Resolver {
    fn visit_attributes_mut(&mut self, attributes: &mut Vec<Attribute>) {
        for attribute in mem::take(attributes) {
            self.expand(attribute, attributes);
        }
    }

    prune! {
        visit_block_mut(node: Block) => node.stmts.retain(|stmt| is_kept(attributes::of_stmt(stmt)));
        visit_expr_match_mut(node: ExprMatch) => node.arms.retain(|arm| is_kept(&arm.attrs));
        visit_expr_struct_mut(node: ExprStruct) => retain(&mut node.fields, |field| &field.attrs);
        visit_pat_struct_mut(node: PatStruct) => retain(&mut node.fields, |field| &field.attrs);
        visit_expr_call_mut(node: ExprCall) => retain(&mut node.args, attributes::of_expr);
        visit_expr_method_call_mut(node: ExprMethodCall) => retain(&mut node.args, attributes::of_expr);
        visit_expr_tuple_mut(node: ExprTuple) => retain(&mut node.elems, attributes::of_expr);
        visit_expr_array_mut(node: ExprArray) => retain(&mut node.elems, attributes::of_expr);
        visit_item_enum_mut(node: ItemEnum) => retain(&mut node.variants, |variant| &variant.attrs);
        visit_fields_named_mut(node: FieldsNamed) => retain(&mut node.named, |field| &field.attrs);
        visit_fields_unnamed_mut(node: FieldsUnnamed) => retain(&mut node.unnamed, |field| &field.attrs);
        visit_signature_mut(node: Signature) => retain(&mut node.inputs, |input| match input {
            FnArg::Receiver(receiver) => &receiver.attrs,
            FnArg::Typed(typed) => &typed.attrs,
        });
        visit_item_impl_mut(node: ItemImpl) => node.items.retain(|item| {
            !matches!(item, ImplItem::Fn(function) if !is_kept(&function.attrs))
        });
        visit_item_mod_mut(node: ItemMod) => if let Some((_, items)) = &mut node.content {
            items.retain(|item| !matches!(item, Item::Fn(function) if !is_kept(&function.attrs)));
        };
    }
}
