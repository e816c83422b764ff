//! `Box::new`, `Rc::new` or `Arc::new`, alone or in `Deep::new`, and `.into()`.

use proc_macro2::{Ident, TokenStream};
use syn::{Expr, Path};

use super::{Context, Layer, Level, Nature, Recognised};
use crate::body::code::{code, numbered};
use crate::body::syntax::{self, as_path, bare, is_associated};
use crate::tailrec::claim::{Claim, Inner, Relation, Type};
use crate::tailrec::conditions::Conditions;
use crate::tailrec::obstacle::Obstacle;

/// The `new` functions that are applied, innermost first. There are none for `.into()`.
pub struct Pointer(Vec<Path>);

pub fn recognise(expr: &Expr) -> Option<Recognised<'_>> {
    Pointer::of(expr).map(|(pointer, operand)| Recognised::new(pointer, vec![operand]))
}

const OWNERS: &[&str] = &["Box", "Rc", "Arc"];

/// Whether the path is spelled as `Box::new` or its like.
pub fn is_new(path: &Path) -> bool {
    is_associated(path, OWNERS, "new")
}

fn applied<'a>(expr: &'a Expr, owners: &[&str]) -> Option<(&'a Path, &'a Expr)> {
    let Expr::Call(call) = bare(expr) else { return None };
    let path = as_path(&call.func)?;
    (is_associated(path, owners, "new") && call.args.len() == 1).then(|| (path, &call.args[0]))
}

/// The types whose `new` the path may be.
pub fn owners(path: &Path) -> Vec<TokenStream> {
    match syntax::segment(path, 1).map(syntax::name).as_deref() {
        Some("Box") => vec![code!(Box)],
        Some("Deep") => vec![code!(Deep)],
        // Crates switch between these two with `use .. as`.
        _ => vec![code!(Rc), code!(Arc)],
    }
}

impl Pointer {
    /// The pointer that `expr` makes, and its operand.
    pub fn of(expr: &Expr) -> Option<(Self, &Expr)> {
        match expr {
            Expr::MethodCall(call) if call.method == "into" => {
                let is_plain = call.turbofish.is_none() && call.args.is_empty();
                let is_macro = matches!(syntax::Place::of(&call.receiver).root, Expr::Macro(_));
                (is_plain && !is_macro).then(|| (Self(Vec::new()), &*call.receiver))
            }
            Expr::Call(_) => {
                let deep = applied(expr, &["Deep"]);
                let (new, operand) = applied(deep.map_or(expr, |(_, inner)| inner), OWNERS)?;
                let functions = [new].into_iter().chain(deep.map(|(deep, _)| deep));
                Some((Self(functions.cloned().collect()), operand))
            }
            _ => None,
        }
    }

    pub fn is_into(&self) -> bool {
        self.0.is_empty()
    }

    /// That it makes a `pointer` of a `target` with std's own functions, which only allocate.
    pub fn is_plain(&self, pointer: &Type, target: &Type) -> Claim {
        if self.is_into() {
            // An inherent `into` would come first. Only `Into::into` can give the value's own type.
            let own = pointer.inner(Inner::Target);
            let converted = Type::of(&code!(#own.any().into()));
            return converted.is(&own).and(pointer.relate(Relation::Allocates, target));
        }
        let functions = self.0.iter().map(|path| {
            let owners = owners(path);
            code!((#path, #(#owners),*))
        });
        Claim::Asked(code!(__rt::is_pointer!(#pointer, #target, #(#functions),*)))
    }
}

impl Context for Pointer {
    fn nature(&self) -> Nature<'_> {
        Nature::Cell { needs_node: self.is_into(), place: None }
    }

    fn spelling(&self, _: &Layer) -> Option<String> {
        Some("pointer".to_owned())
    }

    fn declare(
        &self,
        layer: &Layer,
        below: Option<&Layer>,
        operand: Option<&Ident>,
    ) -> TokenStream {
        let (inner, gate) = (layer.inner(), layer.gate());
        if let (Some(operand), false) = (operand, self.is_into()) {
            let is_plain = self.is_plain(&layer.outer_type(), &Type::token(operand));
            return code!(let (#inner, #gate) = (#operand, __rt::decide!(#is_plain)););
        }
        let mut declarations = if let Some(operand) = operand {
            code!(let #inner = #operand;)
        } else {
            code!(__rt::types!(#inner);)
        };
        // Any type may have a `From` for the pointer, so the operand of `into` says its own.
        if let Some(node) = below.and_then(Layer::as_node).filter(|_| self.is_into()) {
            let types: Vec<_> = (0..node.fields.len()).map(|at| numbered("field", at)).collect();
            let sample = node.sample(&inner, &types);
            declarations.extend(code!({ #sample }));
        }
        let is_plain = self.is_plain(&layer.outer_type(), &layer.inner_type());
        declarations.extend(is_plain.decided(&gate));
        declarations
    }

    fn require(&self, layer: &Layer, conditions: &mut Conditions) {
        let problem = "the pointer around it is not std's `Box`, `Rc` or `Arc` of a sized type";
        conditions.adopt(layer.gate(), Obstacle::new(problem, "use one of those"));
    }

    fn add_to(&self, layer: &Layer, level: &mut Level) {
        let (gate, outer, spares) = (layer.gate(), &layer.outer, &level.spares);
        let obtain = code!(#gate.heap_cell(#outer, #spares));
        level.enter_cell(layer, &layer.inner(), &obtain);
    }
}
