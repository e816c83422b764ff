//! Has each `#[as_written]` in an item carried out once, and before our other attributes.

use proc_macro2::{Ident, Span, TokenStream};
use quote::quote;
use syn::{Attribute, Error, Item, Meta, parse_quote};

use super::options::Options;
use super::{ATTRIBUTE, check_kind};
use crate::common::attributes::{self, is_named};
use crate::common::diagnostics::Errors;
use crate::common::spelling::mentions;
use crate::common::visit_mut::{self, VisitMut};

/// The argument of an attribute that has been carried out. It stays, for rustc to confirm its name.
const DONE: &str = "__done";
/// The argument of one that has no types, and only carries out those inside it.
pub const INSIDE: &str = "__inside";

pub fn is_done(args: &TokenStream) -> bool {
    args.to_string() == DONE
}

/// The types of the attributes among `attrs`, which are left with nothing more to do.
pub fn take_types(attrs: &mut [Attribute], errors: &mut Errors) -> Vec<Ident> {
    let (mut types, done) = (Vec::new(), Ident::new(DONE, Span::call_site()));
    for attr in attrs.iter_mut().filter(|attr| is_named(attr, ATTRIBUTE)) {
        let args = if let Meta::List(list) = &attr.meta { list.tokens.clone() } else { quote!() };
        if !is_done(&args) {
            match Options::parse(args) {
                Ok(options) => types.extend(options.types),
                Err(error) if matches!(attr.meta, Meta::List(_)) => errors.push(error),
                Err(error) => errors.push(Error::new_spanned(&*attr, error)),
            }
            let path = attr.path();
            attr.meta = parse_quote!(#path(#done));
        }
    }
    types
}

/// Our attribute called `name` on `item` again, after any `#[as_written]` in there that has yet to run.
///
/// That one has to see the code as it was written, and the others have to see plain Rust.
pub fn go_first(name: &str, args: &TokenStream, item: &TokenStream) -> Option<TokenStream> {
    let pending = find_pending(item.clone())?;
    let runtime = Options::parse(pending).map(|options| options.runtime).unwrap_or_default();
    let [name, inside] = [name, INSIDE].map(|word| Ident::new(word, Span::call_site()));
    let root = runtime.root();
    let is_code = syn::parse2(item.clone()).is_ok_and(|item| check_kind(&item).is_ok());
    is_code.then(
        || quote!(#[#runtime::as_written(#inside, crate = #root)] #[#runtime::#name(#args)] #item),
    )
}

/// The arguments of the first such attribute.
fn find_pending(tokens: TokenStream) -> Option<TokenStream> {
    struct Finder(Option<TokenStream>);

    impl VisitMut for Finder {
        fn visit_item_mut(&mut self, item: &mut Item) {
            self.look(attributes::of_item(item));
            visit_mut::visit_item_mut(self, item);
        }

        fn visit_impl_item_fn_mut(&mut self, method: &mut syn::ImplItemFn) {
            self.look(Some(&mut method.attrs));
            self.visit_block_mut(&mut method.block);
        }

        fn visit_trait_item_fn_mut(&mut self, method: &mut syn::TraitItemFn) {
            self.look(Some(&mut method.attrs));
            method.default.iter_mut().for_each(|body| self.visit_block_mut(body));
        }
    }

    impl Finder {
        fn look(&mut self, attrs: Option<&mut Vec<Attribute>>) {
            let ours = attrs.into_iter().flatten().filter(|attr| is_named(attr, ATTRIBUTE));
            let mut all =
                ours.filter_map(|attr| Some(attr.meta.require_list().ok()?.tokens.clone()));
            self.0 = self.0.take().or(all.find(|args| !is_done(args)));
        }
    }

    mentions(tokens.clone(), ATTRIBUTE).then_some(())?;
    let mut finder = Finder(None);
    finder.visit_item_mut(&mut syn::parse2(tokens).ok()?);
    finder.0
}
