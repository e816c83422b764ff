//! A tuple, an array, a tuple variant or struct, or a struct literal.

use proc_macro2::{Ident, TokenStream};
use quote::ToTokens;
use syn::{Expr, Index, Member, Path, parse_quote};

use super::{Context, Layer, Level, Nature, Preparation, Recognised};
use crate::body::code::{self, code, numbered, pairs};
use crate::body::syntax;
use crate::tailrec::claim::Question;
use crate::tailrec::conditions::Conditions;
use crate::tailrec::obstacle::Obstacle;

#[derive(Clone)]
pub enum Form {
    Tuple,
    Array,
    Call(Path),
    Struct(Path),
}

#[derive(Clone)]
pub struct Constructor {
    pub form: Form,
    pub fields: Vec<Member>,
    pub has_base: bool,
}

pub fn recognise(expr: &Expr) -> Option<Recognised<'_>> {
    let mut operands = syntax::constructor_fields(expr)?;
    let form = match expr {
        Expr::Tuple(_) => Form::Tuple,
        Expr::Array(_) => Form::Array,
        Expr::Call(call) => Form::Call(syntax::as_path(&call.func)?.clone()),
        Expr::Struct(literal) => {
            let fields = literal.fields.iter().map(|field| field.member.clone()).collect();
            let base = operands.split_off(literal.fields.len()).pop();
            let form = Form::Struct(literal.path.clone());
            let constructor = Constructor { form, fields, has_base: base.is_some() };
            return Some(Recognised { base, ..Recognised::new(constructor, operands) });
        }
        _ => return None,
    };
    Some(Recognised::new(Constructor::positional(form, operands.len()), operands))
}

impl Constructor {
    pub fn positional(form: Form, count: usize) -> Self {
        Self {
            form,
            fields: (0..count).map(|at| Index::from(at).into()).collect(),
            has_base: false,
        }
    }

    /// Its path, if it has one field and one of these names.
    pub fn as_wrapper(&self, names: &[&str]) -> Option<&Path> {
        match &self.form {
            Form::Call(path) if self.fields.len() == 1 && syntax::ends_in(path, names) => {
                Some(path)
            }
            _ => None,
        }
    }

    /// The constructor as an expression or pattern. `base` follows `..`, if it has one.
    pub fn written(&self, values: &[impl ToTokens], base: &impl ToTokens) -> TokenStream {
        let (fields, base) = (&self.fields, self.has_base.then(|| code!(..#base)));
        match &self.form {
            Form::Tuple => code!((#(#values,)*)),
            Form::Array => code!([#(#values),*]),
            Form::Call(path) => code!(#path(#(#values),*)),
            Form::Struct(path) => code!(#path { #(#fields: #values,)* #base }),
        }
    }

    /// The statement that settles `node` as its type, and `types` as those of its fields.
    pub fn sample(&self, node: &Ident, types: &[Ident]) -> TokenStream {
        if let Form::Call(path) = &self.form {
            return code!(__rt::applied!(#node, #path #(, #types)*););
        }
        let values: Vec<_> = types.iter().map(|ty| code!(#ty.any())).collect();
        let value = self.written(&values, &code!(#node.any()));
        code!(__rt::types!(#(#types),*); __rt::never!(#node.of(#value));)
    }

    pub(super) fn operand_types(&self, layer: &Layer) -> Vec<Ident> {
        (0..self.fields.len()).map(|at| layer.operand_type(at)).collect()
    }

    /// Adds a node of the type `ty`, with `operand` in the field that leads to the hole.
    pub(super) fn add_node(&self, layer: &Layer, level: &mut Level, ty: &Ident) {
        let count = self.fields.len();
        let mut values: Vec<_> =
            (0..count).map(|at| layer.operand_value(at).into_token_stream()).collect();
        let (inner, operand) = (layer.inner(), level.operand());
        values[layer.operand] = code!(#inner.of(#operand));
        let in_place = level.bases.iter().find(|(id, _)| *id == layer.id);
        let base = in_place.map_or_else(
            || layer.operand_value(count).into_token_stream(),
            |(_, base)| base.clone(),
        );
        level.value = Some(self.written(&values, &base));

        // Matching the constructor as a pattern also proves that it is one, and not a function.
        let names: Vec<_> = (0..count).map(|at| numbered("at", at)).collect();
        let (pattern, hole, rest) =
            (self.written(&names, &code!()), &names[layer.operand], &level.path);
        let parts = self.parts(layer, &names, ty);
        level.path = code!(__rt::field!(#ty, #pattern, #hole, #parts, #rest));
    }

    /// The finished fields, which `names` refer to, each with its rank.
    fn parts(&self, layer: &Layer, names: &[Ident], ty: &Ident) -> TokenStream {
        let part = |at: usize| {
            let (name, rank) = (names.get(at)?, layer.ranks.get(at).copied()??);
            let rank = Index::from(rank);
            Some(code!(__rt::part(#rank, #name)))
        };
        let others: Vec<_> = (0..names.len()).filter(|at| !layer.together.contains(at)).collect();
        let mut parts: Vec<_> = others.iter().copied().filter_map(part).collect();
        if let Some(rank) = layer.together.iter().filter_map(|&at| layer.ranks[at]).min() {
            let one_by_one: Vec<_> = layer.together.iter().copied().filter_map(part).collect();
            let fields = others.iter().map(|&at| self.fields[at].clone()).collect();
            let forgotten: Vec<_> = others.iter().map(|&at| &names[at]).collect();
            let pattern =
                Self { fields, has_base: true, ..self.clone() }.written(&forgotten, &code!());
            let (gate, one_by_one) = (layer.gate(), pairs(&one_by_one));
            parts.push(code! {
                #gate.together(#ty, #rank, #one_by_one, move |__unread, __younger| __rt::when!(#gate, {
                    let __whole = __unread.read();
                    let #pattern = __whole else { __rt::rematched() };
                    __rt::core::mem::forget((#(#forgotten,)*));
                    __younger();
                }, ()))
            });
        }
        pairs(&parts)
    }
}

impl Context for Constructor {
    fn nature(&self) -> Nature<'_> {
        Nature::Node(self)
    }

    fn spelling(&self, layer: &Layer) -> Option<String> {
        let written = self.written(&self.fields, &code!());
        Some(format!("{written} {}", layer.operand))
    }

    fn declare(&self, layer: &Layer, _: Option<&Layer>, _: Option<&Ident>) -> TokenStream {
        let mut declarations = self.sample(&layer.outer, &self.operand_types(layer));
        if self.has_base {
            let (base, outer) = (layer.operand_type(self.fields.len()), &layer.outer);
            declarations.extend(code!(let #base = #outer;));
        }
        declarations
    }

    fn require(&self, layer: &Layer, conditions: &mut Conditions) {
        if layer.together.is_empty() {
            return;
        }
        let can_split = !layer.outer_type().ask(Question::HasDropImpl);
        conditions.decisions.extend(can_split.decided(&layer.gate()));
        if self.has_base {
            let problem = "the struct with `..` around it has a `Drop` impl";
            conditions.adopt(layer.gate(), Obstacle::new(problem, "write out all the fields"));
        }
    }

    fn prepares(&self, layer: &Layer) -> bool {
        layer.operand > 0
    }

    /// The operand is named too, so that the earlier fields are not yet moved inside it.
    fn prepare(&self, layer: &Layer, mut expr: Expr, around: Preparation) -> Expr {
        let named = fields_mut(&mut expr, layer.operand + 1).into_iter().enumerate();
        let named = named.map(|(at, field)| {
            let (name, ty) = (layer.operand_value(at), layer.operand_type(at));
            let value = std::mem::replace(field, parse_quote!(#name));
            (name, code::fill(&code!(#ty.of(__fill)), [value]))
        });
        let named = named.collect();
        let declarations = around.declarations;
        match layer.tail {
            Some(tail) => code::fill(
                &code!({ #declarations __fill }),
                [code::tail_operands(tail, named, expr)],
            ),
            None => code::operands(&declarations, named, expr),
        }
    }

    fn add_to(&self, layer: &Layer, level: &mut Level) {
        self.add_node(layer, level, &layer.outer);
    }
}

/// Its first `count` fields, to be changed.
fn fields_mut(constructor: &mut Expr, count: usize) -> Vec<&mut Expr> {
    match constructor {
        Expr::Call(call) => call.args.iter_mut().take(count).collect(),
        Expr::Tuple(tuple) => tuple.elems.iter_mut().take(count).collect(),
        Expr::Array(array) => array.elems.iter_mut().take(count).collect(),
        Expr::Struct(literal) => {
            let fields = literal.fields.iter_mut().take(count);
            fields
                .map(|field| {
                    field.colon_token.get_or_insert_default();
                    &mut field.expr
                })
                .collect()
        }
        _ => Vec::new(),
    }
}
