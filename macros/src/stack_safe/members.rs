//! Finds the functions to guard inside an item.

use syn::visit_mut::{self, VisitMut};
use syn::{Attribute, Block, ImplItemFn, Item, ItemFn, Meta, Signature, TraitItemFn, parse_quote};

use super::function;
use super::options::GuardOptions;
use crate::common::spelling::mentions;

/// Guards each function that it visits and that can take a guard.
pub struct Members<'a>(pub &'a GuardOptions);

impl Members<'_> {
    pub fn guard(&mut self, attrs: &mut Vec<Attribute>, sig: &mut Signature, body: &mut Block) {
        if find(attrs, "tailrec_mod_constr").is_some() {
            // That attribute has to see the body as it was written, so come back after it.
            let GuardOptions { runtime, written, .. } = self.0;
            attrs.push(parse_quote!(#[#runtime::stack_safe(#written)]));
        } else {
            self.visit_block_mut(body);
            function::guard(sig, body, self.0);
        }
    }

    fn member(&mut self, attrs: &mut Vec<Attribute>, sig: &mut Signature, body: &mut Block) {
        if has_own_attribute(attrs) {
            return;
        }
        if function::check(attrs, sig).is_ok() {
            self.guard(attrs, sig, body);
        } else {
            self.visit_block_mut(body);
        }
    }
}

impl VisitMut for Members<'_> {
    fn visit_item_mut(&mut self, item: &mut Item) {
        let attrs = match item {
            Item::Impl(block) => &block.attrs[..],
            Item::Mod(module) => &module.attrs,
            Item::Trait(definition) => &definition.attrs,
            _ => &[],
        };
        if !has_own_attribute(attrs) {
            visit_mut::visit_item_mut(self, item);
        }
    }

    fn visit_item_fn_mut(&mut self, function: &mut ItemFn) {
        self.member(&mut function.attrs, &mut function.sig, &mut function.block);
    }

    fn visit_impl_item_fn_mut(&mut self, method: &mut ImplItemFn) {
        self.member(&mut method.attrs, &mut method.sig, &mut method.block);
    }

    fn visit_trait_item_fn_mut(&mut self, method: &mut TraitItemFn) {
        if let Some(body) = &mut method.default {
            self.member(&mut method.attrs, &mut method.sig, body);
        }
    }
}

/// One behind `cfg_attr` does not count: it may be off, and a second guard does no harm.
fn has_own_attribute(attrs: &[Attribute]) -> bool {
    attrs.iter().any(|attr| is_called(attr, "stack_safe"))
}

/// The attribute called `name`, or a `cfg_attr` that may turn into it.
pub fn find<'a>(attrs: &'a [Attribute], name: &str) -> Option<&'a Attribute> {
    attrs.iter().find(|attr| match &attr.meta {
        Meta::List(list) if list.path.is_ident("cfg_attr") => mentions(list.tokens.clone(), name),
        _ => is_called(attr, name),
    })
}

fn is_called(attr: &Attribute, name: &str) -> bool {
    attr.path().segments.last().is_some_and(|segment| segment.ident == name)
}
