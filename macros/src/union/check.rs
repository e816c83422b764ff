//! Refuses an enum that cannot be a union.

use std::collections::HashMap;

use syn::{Error, Type};

use super::kind::Kind;
use super::model::{Slot, Union};
use crate::common::diagnostics::Errors;
use crate::common::spelling::{self, bare, is_one_of};
use crate::derives;

impl Union {
    pub fn check(&self, errors: &mut Errors) {
        let name = &self.input.ident;
        if self.variants.is_empty() {
            errors.push(Error::new(
                name.span(),
                "an enum with no variants takes no room already; remove `#[inline_union]`",
            ));
        }
        if let Some(path) =
            self.derives.iter().find(|path| derives::is_serde(path) && !cfg!(feature = "serde"))
        {
            errors.push(Error::new_spanned(
                path,
                "this derive needs the `serde` feature of modcons; enable it",
            ));
        }
        if let Some(align) = derives::reprs(&self.input.attrs).find(|repr| repr == "align") {
            errors.push(Error::new(
                align.span(),
                "a union chooses its own alignment; put this on a struct around it",
            ));
        }
        if let Some(error) = self.lacks_clone() {
            errors.push(error);
        }
        let mut accessors = HashMap::new();
        for variant in &self.variants {
            let own = &variant.written.ident;
            if let Some(other) =
                variant.has_accessors.then(|| accessors.insert(variant.snake_name(), own)).flatten()
            {
                let message = format!(
                    "`{other}` and `{own}` would both have a method `is_{}`; rename one, or mark one `#[no_accessors]`",
                    variant.snake_name()
                );
                errors.push(Error::new(own.span(), message));
            }
            for (_, syn::Field { ty, .. }) in variant.fields() {
                if matches!(bare(ty), Type::TraitObject(_) | Type::ImplTrait(_)) {
                    errors
                        .push(Error::new_spanned(ty, "this field has no size; put it in a `Box`"));
                }
            }
            for Slot { ty, kind, .. } in &variant.slots {
                let is_whole = matches!(kind, Kind::Whole);
                let problem = if self.is_held_directly(ty) {
                    format!(
                        "`{name}` holds itself with no pointer, so it would be infinitely large; make the variant `#[boxed]`"
                    )
                } else if self.derives("Copy") && kind.owns() && !is_whole {
                    format!(
                        "`{own}` may own memory, so the union cannot be `Copy`; use `#[bits]` or `#[canonical_nan]`, or remove `Copy`"
                    )
                } else if self.options.size.is_some() && is_whole && self.mentions_parameter(ty) {
                    "this field's size depends on a type parameter, so `size` cannot be met; make the variant `#[boxed]`".to_owned()
                } else {
                    continue;
                };
                errors.push(if variant.is_boxed {
                    Error::new(own.span(), problem)
                } else {
                    Error::new_spanned(ty, problem)
                });
            }
        }
    }

    fn is_held_directly(&self, ty: &Type) -> bool {
        let is_in_place = matches!(bare(ty), Type::Tuple(_) | Type::Array(_))
            || is_one_of(ty, &["Option", "Cell", "RefCell"]);
        let is_own = matches!(bare(ty), Type::Path(ty) if ty.path.segments.len() == 1 && ty.path.segments[0].ident == self.input.ident);
        is_own
            || is_in_place
                && spelling::parts(ty).into_iter().any(|part| self.is_held_directly(part))
    }
}
