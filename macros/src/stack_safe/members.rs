//! Finds the functions to guard inside an item.

use quote::{ToTokens, quote};
use syn::{
    Attribute, Block, Error, ImplItemFn, Item, ItemFn, ReturnType, Signature, Stmt, TraitItemFn,
    parse_quote,
};

use super::cycles::{Calls, Cycles};
use super::options::GuardOptions;
use super::returned::{self, LeftToGuard};
use super::shape::{Shape, Unguarded};
use super::{asynchronous, function};
use crate::common::attributes::{find, has_named};
use crate::common::diagnostics::warning;
use crate::common::options::times_again;
use crate::common::spelling::mentions;
use crate::common::visit_mut::{self, VisitMut};

/// Guards the functions of the item that the attribute is on.
pub fn guard(
    item: &mut Item,
    options: &GuardOptions,
    is_exempt: &dyn Fn(&Block) -> bool,
) -> syn::Result<()> {
    let mut members = Members { options, is_exempt, cycles: Cycles::of(item) };
    let Item::Fn(ItemFn { attrs, sig, block, .. }) = item else {
        members.container(item);
        return Ok(());
    };
    let calls_itself = mentions(block.to_token_stream(), &sig.ident.to_string());
    match members.guard(attrs, sig, block) {
        // Any other function may well not recurse through its result, and has to go on compiling.
        Err(Unguarded { span, message, is_whole: true }) if calls_itself => {
            return Err(Error::new(span, message));
        }
        Err(unguarded) => warn(block, &unguarded),
        Ok(()) => {}
    }
    Ok(())
}

/// Guards each function that it visits and that can take a guard.
struct Members<'a> {
    options: &'a GuardOptions,
    is_exempt: &'a dyn Fn(&Block) -> bool,
    cycles: Cycles,
}

impl Members<'_> {
    /// Fails if the result is lazy and cannot be guarded. The call is guarded all the same.
    fn guard(
        &mut self,
        attrs: &mut Vec<Attribute>,
        sig: &mut Signature,
        body: &mut Block,
    ) -> Result<(), Unguarded> {
        if (self.is_exempt)(body) {
            return Ok(());
        }
        if self.may_wait() && must_wait(attrs, sig) {
            self.come_back(attrs);
            return Ok(());
        }
        let options = self.options;
        let needs_box = self.cycles.need_box(&sig.ident, &Calls::of(body));
        self.visit_block_mut(body);
        let rest = returned::guard_exits(sig, body, needs_box, options);
        let mut shape = if let Ok(LeftToGuard::Result(shape)) = &rest { Some(shape) } else { None };
        if sig.asyncness.is_some() {
            let run = asynchronous::guard(sig, body, needs_box, options);
            let semicolon = matches!(sig.output, ReturnType::Default).then(|| quote!(;));
            body.stmts = parse_quote!(#run #semicolon);
        } else if !matches!(rest, Ok(LeftToGuard::NotEvenTheCall)) {
            let may_be_alias = shape.take_if(|shape| !shape.is_lazy()).is_some();
            function::guard(sig, body, function::Caller::Attribute { may_be_alias }, options);
        }
        if let (Some(shape), Some(result)) = (shape, body.stmts.last_mut()) {
            let guarded = returned::guard_as(&shape.to_type(&options.runtime), result, options);
            *result = Stmt::Expr(guarded, None);
        }
        rest.map(drop)
    }

    fn member(&mut self, attrs: &mut Vec<Attribute>, sig: &mut Signature, body: &mut Block) {
        if has_own_attribute(attrs) {
            return;
        }
        if function::check(attrs, sig).is_err() {
            self.visit_block_mut(body);
        } else if let Err(unguarded) = self.guard(attrs, sig, body) {
            warn(body, &unguarded);
        }
    }

    fn container(&mut self, item: &mut Item) {
        match container_attrs(item).filter(|_| self.may_wait()) {
            // It boxes the futures, and the guard can then share those boxes.
            Some(attrs) if find(attrs, "async_trait").is_some() => self.come_back(attrs),
            Some(attrs) if find(attrs, "reuse_cells").is_some() => self.come_back(attrs),
            _ => visit_mut::visit_item_mut(self, item),
        }
    }

    /// An attribute that rustc cannot find stays in the list, and its error comes only after we stop.
    fn may_wait(&self) -> bool {
        /// Each other attribute may move to the end of the list once.
        const MAX_WAITS: usize = 8;

        times_again(&self.options.written) < MAX_WAITS
    }

    /// Puts the attribute after the others.
    fn come_back(&self, attrs: &mut Vec<Attribute>) {
        let again = self.options.runtime.again("stack_safe", &self.options.written);
        attrs.push(parse_quote!(#again));
    }
}

/// Whether another attribute has to see the body as it was written.
fn must_wait(attrs: &[Attribute], sig: &Signature) -> bool {
    let returns_lazy = || {
        matches!(&sig.output, ReturnType::Type(_, output)
            if Shape::of(output).is_ok_and(|shape| !matches!(shape, Shape::AsIs)))
    };
    // Tracing's reads the parameters' names, and looks for an `async` block at the end of the body.
    let is_traced = find(attrs, "instrument").is_some()
        && (function::renames_a_parameter(sig) || sig.asyncness.is_none() && returns_lazy());
    is_traced
        || ["tailrec_mod_constr", "reuse_cells", "async_recursion"]
            .iter()
            .any(|name| find(attrs, name).is_some())
}

fn warn(body: &mut Block, unguarded: &Unguarded) {
    let warning = warning(unguarded.span, "unguarded_result", unguarded.message);
    body.stmts.insert(0, parse_quote!(#warning));
}

fn container_attrs(item: &mut Item) -> Option<&mut Vec<Attribute>> {
    match item {
        Item::Impl(block) => Some(&mut block.attrs),
        Item::Mod(module) => Some(&mut module.attrs),
        Item::Trait(definition) => Some(&mut definition.attrs),
        _ => None,
    }
}

impl VisitMut for Members<'_> {
    fn visit_item_mut(&mut self, item: &mut Item) {
        if !container_attrs(item).is_some_and(|attrs| has_own_attribute(attrs)) {
            self.container(item);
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
    has_named(attrs, "stack_safe")
}
