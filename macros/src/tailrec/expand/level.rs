//! The code that builds one level and links it into the chain.

use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, quote};

use super::variant::VariantGuess;
use super::{Expander, names, pairs};
use crate::tailrec::plan::{Base, Constructor, Form, Site, Step, StepKind, Update};

/// A level while it is put together, from the hole outwards.
#[derive(Default)]
struct Level {
    /// What may run the user's code or panic, outermost last.
    preparations: Vec<TokenStream>,
    /// The nodes that go in cells and links, outermost last.
    nodes: Vec<TokenStream>,
    /// The value of the steps since the last cell. `None` at the hole itself.
    value: Option<TokenStream>,
    path: TokenStream,
}

impl Expander<'_> {
    /// `stands_in` is the verdict that the level has the type of its own hole.
    pub(super) fn link(
        &self,
        site: &Site,
        shape: usize,
        stands_in: &Ident,
        has_receiver_cell: bool,
    ) -> TokenStream {
        let (rt, chain, top, path) =
            (self.rt, names::local("chain"), names::local("node"), names::local("path"));
        let has_keys = self.own_loop.shape_count > 1;
        let mut spares = self.spares(site.anchor);
        if has_receiver_cell {
            let cell = names::local("receiver_cell");
            spares = quote!((#spares, &mut #cell));
        }
        let mut level = Level { path: quote!(#rt::End), ..Level::default() };
        for (depth, step) in site.linked().into_iter().enumerate().rev() {
            let position = site.steps.iter().position(|own| own.id == step.id).unwrap_or_default();
            let outer = self.outer(&site.steps, position);
            let placeholder =
                quote!(#stands_in.convert(unsafe { #rt::Unfinished::placeholder(&#top) }));
            match &step.kind {
                StepKind::Constructor(constructor) => {
                    let hole = level.value.take().unwrap_or(placeholder);
                    if let Some(guess) = self.step_guess(site, position) {
                        self.add_variant(&mut level, step, constructor, &hole, &guess, &spares);
                    } else {
                        level.value = Some(self.node(step, constructor, hole));
                        level.path = self.field_step(step, constructor, &outer, &level.path);
                    }
                }
                StepKind::Map | StepKind::AndThen => {
                    let (gate, rest, hole) = (
                        names::gate(step.id),
                        &level.path,
                        level.value.take().unwrap_or(placeholder),
                    );
                    let inner = step.inner();
                    level.value = Some(quote!(#gate.some(#outer, #inner.of(#hole))));
                    level.path = quote!(#gate.inside_some(#outer, #rest));
                }
                StepKind::Pointer(_) | StepKind::Arena(_) => {
                    self.add_cell(&mut level, step, &outer, &spares);
                }
                StepKind::Update(update) => self.add_update(&mut level, step, update, &outer),
            }
            if has_keys && self.own_loop.common_steps == Some(depth) {
                let rest = &level.path;
                level.path = quote!(#rt::key(#rest));
            }
        }
        let Level { preparations, nodes, value, path: mut steps } = level;
        if has_keys && self.own_loop.common_steps.is_none() {
            steps = quote!(#rt::no_key(#steps));
        }
        let (preparations, nodes) = (preparations.iter().rev(), nodes.iter().rev());
        let mut link = quote!(#rt::Builder::link(&#chain, #shape, #top, #path));
        let around_hole = site.linked().into_iter().rev().map_while(|step| match &step.kind {
            StepKind::Constructor(constructor) if !constructor.is_boxed => {
                Some(constructor.base.is_some())
            }
            StepKind::Map => Some(false),
            _ => None,
        });
        if { around_hole }.any(|has_base| has_base) {
            link = quote!(#rt::Builder::renew_placeholder(&#chain, #link));
        }
        quote! {
            #(#preparations)*
            let #top = #rt::Unfinished::new(#value);
            #(#nodes)*
            let #path = #steps;
            unsafe { #link };
        }
    }

    /// Ends a node: what is built so far goes behind the cell or link of `step`.
    fn put_behind(&self, level: &mut Level, step: &Step) {
        if let Some(value) = level.value.take() {
            let (rt, node, inner, rest) =
                (self.rt, names::numbered("node", step.id), step.inner(), &level.path);
            level.nodes.push(quote!(let #node = #rt::Unfinished::new(#inner.of(#value));));
            level.path = quote!(#rt::put(#node, #rest));
        }
    }

    fn add_cell(&self, level: &mut Level, step: &Step, outer: &Ident, spares: &TokenStream) {
        self.put_behind(level, step);
        let (gate, cell, rest) =
            (names::gate(step.id), names::numbered("cell", step.id), &level.path);
        let arena = names::numbered("arena", step.id);
        level.preparations.push(match &step.kind {
            StepKind::Arena(Some(place)) if !step.encloses_call => {
                quote!(let #cell = #gate.arena_cell(#outer, (#place).modcons_lend());)
            }
            StepKind::Arena(_) => quote!(let #cell = #gate.arena_cell(#outer, #arena.unwrap());),
            _ => quote!(let #cell = #gate.heap_cell(#outer, #spares);),
        });
        level.value = Some(quote!(unsafe { #cell.pointer() }));
        level.path = quote!(#cell.enter(#rest));
    }

    /// A boxed variant is a cell with a tuple in it.
    fn add_variant(
        &self,
        level: &mut Level,
        step: &Step,
        constructor: &Constructor,
        hole: &TokenStream,
        (gate, VariantGuess { variant, .. }): &(Ident, VariantGuess),
        spares: &TokenStream,
    ) {
        let (rt, tuple) = (self.rt, Constructor { form: Form::Tuple, ..constructor.clone() });
        let [cell, node, ty] = ["cell", "node", "tuple"].map(|name| names::numbered(name, step.id));
        let inner = step.inner();
        let (value, inside) = (
            self.node(step, &tuple, quote!(#inner.of(#hole))),
            self.field_step(step, &tuple, &ty, &level.path),
        );
        level.preparations.push(
            quote!(let (#cell, #ty) = (#gate.variant_cell(#variant, #spares), #rt::Ty::NEW);),
        );
        level.nodes.push(quote!(let #node = #rt::Unfinished::new(#ty.of(#value));));
        level.value = Some(quote!(#gate.variant(#variant, unsafe { #cell.pointer() })));
        level.path = quote!(#gate.through_variant(#variant, #cell.enter(#rt::put(#node, #inside))));
    }

    fn add_update(&self, level: &mut Level, step: &Step, update: &Update, outer: &Ident) {
        self.put_behind(level, step);
        let (gate, inner, owner) =
            (names::gate(step.id), step.inner(), names::numbered("owner", step.id));
        let (Update { variable, fields, .. }, node, rest) =
            (update, names::local("node"), &level.path);
        level.preparations.push(quote!(#variable #(.#fields)* = #gate.none(#inner);));
        level.value = Some(quote!(#outer.of(#gate.convert(#variable))));
        level.path = quote!(#gate.update(#owner, |#node| &mut #node #(.#fields)*, #rest));
    }

    fn node(&self, step: &Step, constructor: &Constructor, hole: TokenStream) -> TokenStream {
        let mut values: Vec<_> = (0..constructor.fields.len())
            .map(|at| names::field_value(step.id, at).into_token_stream())
            .collect();
        let base = constructor.base.map(|base| match base {
            Base { is_place: true, node } => self.repeated[&node].clone(),
            Base { is_place: false, .. } => {
                names::field_value(step.id, values.len()).into_token_stream()
            }
        });
        values[constructor.hole] = hole;
        constructor.written(&values, base.map(|base| quote!(..#base)).as_ref())
    }

    /// Matching the constructor as a pattern also proves that it is one, and not a function.
    fn field_step(
        &self,
        step: &Step,
        constructor: &Constructor,
        outer: &Ident,
        rest: &TokenStream,
    ) -> TokenStream {
        let (rt, node, hole) = (self.rt, names::local("node"), names::local("hole"));
        let select = |pattern, others| quote!(|#node| match #node { #pattern => #rt::Some((#hole, #others)), _ => #rt::None });
        if constructor.base.is_some() {
            let only_hole = Constructor {
                fields: vec![constructor.fields[constructor.hole].clone()],
                ..constructor.clone()
            };
            let pattern = only_hole.written(&[&hole], Some(&quote!(..)));
            let (gate, then, select) =
                (names::gate(step.id), names::local("then"), select(&pattern, quote!(())));
            let take =
                quote!(move |#node, #then| { #gate.pass(); let #pattern = #node; #then(#hole); });
            return quote!(#gate.field_beside_base(#outer, #select, #take, #rest));
        }
        let mut names: Vec<_> =
            (0..constructor.fields.len()).map(|at| names::numbered("field", at)).collect();
        names[constructor.hole] = hole.clone();
        let others: Vec<_> = names
            .iter()
            .filter(|name| **name != hole)
            .map(|name| quote!(#rt::finished(#name)))
            .collect();
        let select = select(&constructor.written(&names, None), pairs(&others));
        quote!(#rt::field(#outer, #select, #rest))
    }
}
