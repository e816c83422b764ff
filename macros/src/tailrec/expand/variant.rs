//! The constructor of a union's `#[boxed]` variant, which the loop replaces with a cell of its own.

use proc_macro2::{Ident, TokenStream};
use quote::quote;
use syn::{Expr, ExprCall, Path, parse_quote};

use super::{Expander, names};
use crate::common::spelling::name_hash;
use crate::tailrec::plan::Site;
use crate::tailrec::syntax;

/// A guess that `path` is a boxed variant of the type that `union` stands for.
pub struct VariantGuess {
    /// The token for the union and the variant's name.
    pub variant: TokenStream,
    /// The verdict that it has a variant of that name, with these fields.
    pub question: TokenStream,
    /// The test that `path` is that variant's constructor, and not another function of its name.
    pub identity: TokenStream,
}

impl Expander<'_> {
    /// `fields` has a token for the type of each field.
    fn guess_variant(
        &self,
        path: &Path,
        union: &Ident,
        fields: &[Ident],
        gate: &Ident,
    ) -> VariantGuess {
        let (rt, function) = (self.rt, names::local("constructor"));
        let hash = syntax::segment(path, 0).map(name_hash);
        let variant = quote!(#union.and(#rt::Ty::<#rt::union::Named<#hash>>::NEW));
        VariantGuess {
            question: quote!(#variant.and(#rt::type_of(&(#(#fields.any(),)*))).is_boxed_variant().same()),
            identity: quote!({
                let #function = #path;
                #rt::never!({ #union.accept(#function(#(#fields.any()),*)); });
                #gate.constructs(#variant, #function)
            }),
            variant,
        }
    }

    /// The guess for the step at `position`, if it is taken for a boxed variant, and the name of its verdict.
    pub(super) fn step_guess(&self, site: &Site, position: usize) -> Option<(Ident, VariantGuess)> {
        let step = &site.steps[position];
        let ((path, count), gate) = (step.as_boxed()?, names::numbered("is_boxed", step.id));
        let fields: Vec<_> = (0..count).map(|at| names::field_type(step.id, at)).collect();
        let guess = self.guess_variant(path, &self.outer(&site.steps, position), &fields, &gate);
        Some((gate, guess))
    }

    pub(super) fn variant_guesses<'s>(
        &'s self,
        site: &'s Site,
    ) -> impl Iterator<Item = (Ident, VariantGuess)> + 's {
        (0..site.steps.len()).filter_map(|position| self.step_guess(site, position))
    }

    /// `call`, whose arguments are variables, in one of `spares` if it makes a boxed variant.
    pub(super) fn make_variant(&self, call: &ExprCall, path: &Path, spares: &TokenStream) -> Expr {
        let (rt, union, gate) = (self.rt, names::local("union"), names::local("gate"));
        let values: Vec<_> = call.args.iter().collect();
        let types: Vec<_> = (0..values.len()).map(|at| names::numbered("part_type", at)).collect();
        let VariantGuess { variant, question, identity } =
            self.guess_variant(path, &union, &types, &gate);
        parse_quote!({
            let #union = #rt::Ty::NEW;
            #(let #types = #rt::Ty::NEW;)*
            #rt::never!({ #union.accept(#path(#(#types.any()),*)); #(#types.accept(#values);)* });
            let #gate = #rt::decide!(#question);
            #[allow(unreachable_code)]
            if #gate.holds() && #identity {
                #gate.pass();
                #gate.make_variant(#variant, (#(#types.of(#values),)*), #spares)
            } else {
                #union.of(#call)
            }
        })
    }
}
