//! `#[reuse_cells]`: plans each function as the loop does, with no call looping, and then guards the item.

use std::collections::{HashMap, HashSet};
use std::mem;

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::spanned::Spanned;
use syn::{
    Attribute, Block, Error, ImplItem, ImplItemFn, Item, ItemFn, ItemImpl, ItemMod, Signature,
    TraitItemFn,
};

use super::group::signature::Receiver;
use super::group::{self, Group};
use super::markers::Stripper;
use super::{emit, loops, markers, shallow, wrappers};
use crate::body::syntax::{self, Node};
use crate::common::attributes::{self, has_named};
use crate::common::cfg;
use crate::common::diagnostics::Errors;
use crate::common::options::{self, Runtime};
use crate::common::visit_mut::{self, VisitMut};
use crate::stack_safe::{self, GuardOptions, renames_a_parameter};

pub const ATTRIBUTE: &str = "reuse_cells";

pub fn expand(args: &TokenStream, tokens: &TokenStream) -> syn::Result<TokenStream> {
    let mut runtime = Runtime::default();
    options::parse(args.clone(), &mut runtime, |_, option| Err(option.unknown("`crate = PATH`")))?;
    let mut item: Item = syn::parse2(tokens.clone())?;
    group::check_kind(&item, tokens, ATTRIBUTE, "this item has no code to change")?;
    let is_guarded = match &item {
        Item::Fn(function) => {
            check_function(function)?;
            has_named(&function.attrs, "stack_safe")
                || has_named(&function.attrs, markers::ATTRIBUTE)
        }
        Item::Impl(ItemImpl { attrs, .. }) | Item::Mod(ItemMod { attrs, .. }) => {
            has_named(attrs, "stack_safe")
        }
        _ => false,
    };
    if let Some(again) = cfg::settle(&mut item, &runtime, ATTRIBUTE, args) {
        return Ok(quote!(#again #tokens));
    }

    let mut functions = Functions {
        runtime: &runtime,
        methods: KnownMethods::default(),
        unguarded: HashSet::new(),
        errors: Errors::default(),
    };
    functions.visit_item_mut(&mut item);
    let Functions { unguarded, errors, .. } = functions;
    errors.finish()?;
    if is_guarded {
        return Ok(item.into_token_stream());
    }
    stack_safe::guard_item(&mut item, &GuardOptions::parse(args)?, &|body| {
        unguarded.contains(&Node::of(body))
    })
}

fn check_function(function: &ItemFn) -> syn::Result<()> {
    let (span, message) = if let Some(token) = function.sig.constness {
        (token.span, "a `const fn` has no cells; remove `const` or `#[reuse_cells]`")
    } else if let Some(attribute) = attributes::find(&function.attrs, "track_caller") {
        (
            attribute.path().span(),
            "the caller's location cannot follow a call to another stack; remove `#[track_caller]` or `#[reuse_cells]`",
        )
    } else {
        return Ok(());
    };
    Err(Error::new(span, message))
}

/// What is known of the current impl's methods, by name.
#[derive(Default)]
struct KnownMethods {
    taking_self: HashMap<String, Signature>,
    shallow: HashSet<String>,
}

/// Rewrites each function that it visits.
struct Functions<'a> {
    runtime: &'a Runtime,
    methods: KnownMethods,
    /// The bodies that need no guard.
    unguarded: HashSet<Node>,
    errors: Errors,
}

impl Functions<'_> {
    fn rewrite(&mut self, attrs: &mut Vec<Attribute>, sig: &mut Signature, body: &mut Block) {
        if is_marked(attrs) || attributes::find(attrs, markers::ATTRIBUTE).is_some() {
            return;
        }
        let methods = mem::take(&mut self.methods);
        self.visit_block_mut(body);
        self.methods = methods;
        // A macro that is still to run may read the parameters' names, as `instrument` does.
        let must_stay = attrs.iter().any(wrappers::is_foreign) && renames_a_parameter(sig);
        if must_stay || sig.asyncness.is_some() || !stack_safe::can_guard(attrs, sig) {
            return;
        }

        let mut markers = Stripper::default();
        markers.visit_block_mut(body);
        for &span in &markers.consents {
            self.errors.push(Error::new(span, "no call loops under `#[reuse_cells]`; put `#[tailrec_mod_constr]` on this function"));
        }
        if shallow::is_shallow(sig, body, &self.methods.shallow) {
            self.unguarded.insert(Node::of(body));
        }
        let mut names = syntax::all_names(body);
        names.remove(&syntax::name(&sig.ident));
        let called = names.iter().filter_map(|name| self.methods.taking_self.get(name));
        let block =
            Box::new(Block { brace_token: body.brace_token, stmts: mem::take(&mut body.stmts) });
        let (vis, modifiers) = (syn::Visibility::Inherited, <_>::default());
        let function = ItemFn { attrs: mem::take(attrs), vis, modifiers, sig: sig.clone(), block };
        let group = Group::for_reuse(function, called.cloned().collect());
        let mut plans = super::plans(&group, &mut self.errors);
        let loops = loops::form(&mut plans, &group);
        let function = emit::for_reuse(group, &plans, &loops[0], self.runtime);
        (*attrs, *sig, *body) = (function.attrs, function.sig, *function.block);
    }
}

/// Whether the item will expand by itself.
fn is_marked(attrs: &[Attribute]) -> bool {
    has_named(attrs, ATTRIBUTE)
}

impl VisitMut for Functions<'_> {
    fn visit_item_mod_mut(&mut self, module: &mut ItemMod) {
        if !is_marked(&module.attrs) {
            visit_mut::visit_item_mod_mut(self, module);
        }
    }

    fn visit_item_impl_mut(&mut self, block: &mut ItemImpl) {
        if is_marked(&block.attrs) {
            return;
        }
        let methods = block.items.iter().filter_map(|item| match item {
            ImplItem::Fn(ImplItemFn { sig, .. }) if Receiver::of(sig) == Some(Receiver::Owned) => {
                Some((syntax::name(&sig.ident), sig.clone()))
            }
            _ => None,
        });
        let taking_self = methods.collect();
        // An inherent method of the same name would come before a trait's.
        let shallow = if block.trait_.is_none() { shallow::methods(block) } else { HashSet::new() };
        let outer = mem::replace(&mut self.methods, KnownMethods { taking_self, shallow });
        visit_mut::visit_item_impl_mut(self, block);
        self.methods = outer;
    }

    fn visit_item_fn_mut(&mut self, function: &mut ItemFn) {
        self.rewrite(&mut function.attrs, &mut function.sig, &mut function.block);
    }

    fn visit_impl_item_fn_mut(&mut self, method: &mut ImplItemFn) {
        self.rewrite(&mut method.attrs, &mut method.sig, &mut method.block);
    }

    fn visit_trait_item_fn_mut(&mut self, method: &mut TraitItemFn) {
        if let Some(body) = &mut method.default {
            self.rewrite(&mut method.attrs, &mut method.sig, body);
        }
    }
}
