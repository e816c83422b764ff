//! A union's `#[boxed]` variant. It is spelled as a constructor, but is a function with a cell.

use std::rc::Rc;

use proc_macro2::{Ident, TokenStream};
use syn::Path;

use super::constructor::{Constructor, Form};
use super::{Context, Layer, Level, Nature, Preparation};
use crate::as_written::for_loop;
use crate::body::code::code;
use crate::body::syntax;
use crate::common::spelling::name_hash;
use crate::tailrec::claim::Claim;
use crate::tailrec::conditions::Conditions;
use crate::tailrec::obstacle::Reason;

struct Boxed {
    written: Constructor,
    path: Path,
}

/// The context, if `constructor` could be a boxed variant. Only a lack of other cells suggests it.
pub fn recognise(constructor: &Constructor) -> Option<Rc<dyn Context>> {
    match &constructor.form {
        Form::Call(path) if syntax::may_be_union_variant(path) => {
            Some(Rc::new(Boxed { written: constructor.clone(), path: path.clone() }))
        }
        _ => None,
    }
}

/// A guess that a path is a boxed variant of a union.
pub struct VariantGuess {
    /// The union and the variant's name.
    pub variant: TokenStream,
    /// That it has a variant of that name, with these fields.
    pub claim: Claim,
    /// The test that the path is that variant's constructor, and not another function of its name.
    pub identity: TokenStream,
}

impl VariantGuess {
    /// `union` and `fields` are tokens for types, and `gate` will hold the verdict on the claim.
    pub fn new(path: &Path, union: &Ident, fields: &[Ident], gate: &Ident) -> Self {
        // The name of `#[as_written]`'s own constructor is reserved, and so needs no test.
        let hidden = for_loop::constructed(path);
        let hash = hidden.as_ref().or(syntax::segment(path, 0)).map(name_hash);
        let variant = code!(__rt::Variant(#union, __rt::Ty::<__rt::Named<#hash>>::NEW));
        let count = code!(__rt::CountOf(#union, __rt::Ty::<__rt::Named<#hash>>::NEW).__answer());
        let fields_type = code!(__rt::type_of(&(#(#fields.any(),)* #count.any())));
        Self {
            claim: Claim::Asked(code!(__rt::Same(#variant.__answer(), #fields_type).__answer())),
            identity: if hidden.is_some() {
                code!(true)
            } else {
                code!({
                    let __constructor = #path;
                    __rt::never!(#union.of(__constructor(#(#fields.any()),*)));
                    #gate.constructs(#variant, __constructor)
                })
            },
            variant,
        }
    }
}

impl Boxed {
    fn guess(&self, layer: &Layer) -> VariantGuess {
        let fields = self.written.operand_types(layer);
        VariantGuess::new(&self.path, &layer.outer, &fields, &layer.gate())
    }
}

impl Context for Boxed {
    fn nature(&self) -> Nature<'_> {
        self.written.nature()
    }

    fn spelling(&self, layer: &Layer) -> Option<String> {
        self.written.spelling(layer).map(|spelling| format!("boxed {spelling}"))
    }

    fn declare(
        &self,
        layer: &Layer,
        below: Option<&Layer>,
        operand: Option<&Ident>,
    ) -> TokenStream {
        self.written.declare(layer, below, operand)
    }

    fn require(&self, layer: &Layer, conditions: &mut Conditions) {
        let VariantGuess { claim, identity, .. } = self.guess(layer);
        conditions.name(layer.gate(), &claim, Reason::NoPointer);
        conditions.tests.push(identity);
    }

    fn prepares(&self, layer: &Layer) -> bool {
        self.written.prepares(layer)
    }

    fn prepare(&self, layer: &Layer, expr: syn::Expr, around: Preparation) -> syn::Expr {
        self.written.prepare(layer, expr, around)
    }

    /// The variant is a cell with a tuple of its fields and its count.
    fn add_to(&self, layer: &Layer, level: &mut Level) {
        let (gate, tuple, variant) = (layer.gate(), layer.name("tuple"), self.guess(layer).variant);
        let length = self.written.fields.len();
        Constructor::positional(Form::Tuple, length + 1).add_node(layer, level, &tuple);
        let spares = &level.spares;
        level.enter_cell(layer, &tuple, &code!(#gate.variant_cell(#variant, #spares)));
        let count = layer.operand_value(length);
        level.prepare(code!(__rt::types!(#tuple); let #count = #gate.first_count(#variant);));
        let (pointer, rest) = (&level.value, &level.path);
        (level.value, level.path) = (
            Some(code!(#gate.variant(#variant, #pointer))),
            code!(#gate.through_variant(#variant, #rest)),
        );
    }
}
