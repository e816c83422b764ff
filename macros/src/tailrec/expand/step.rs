//! What a step needs before the call is reached: its types, its verdict, and its earlier fields.

use std::mem;

use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, format_ident, quote};
use syn::{Expr, ExprMethodCall, Pat, Path, parse_quote};

use super::{Expander, block_around, call_around, names, operands, operands_before};
use crate::tailrec::plan::{Call, Captures, Constructor, Form, Step, StepKind, Update};
use crate::tailrec::report::Obstacle;
use crate::tailrec::syntax::{self, Place};

impl Step {
    /// The token for the type of its operand.
    pub(super) fn inner(&self) -> Ident {
        match &self.kind {
            StepKind::Constructor(constructor) => names::field_type(self.id, constructor.hole),
            _ => names::numbered("inner", self.id),
        }
    }

    /// What it means if its verdict is no. `None` if it has no verdict.
    pub(super) fn obstacle(&self) -> Option<Obstacle> {
        let (problem, remedy) = match &self.kind {
            StepKind::Constructor(constructor) => {
                constructor.base?;
                ("the struct with `..` around it has a `Drop` impl", "write out all the fields")
            }
            StepKind::Pointer(_) => (
                "the pointer around it is not std's `Box`, `Rc` or `Arc` of a sized type",
                "use one of those",
            ),
            StepKind::Arena(_) => (
                "`alloc` is not called on a `modcons::Arena`",
                "implement that trait or turn on the feature `bumpalo`",
            ),
            StepKind::Map | StepKind::AndThen => (
                "its closure is not given to an `Option`, or that lies behind a `Deref`",
                "write the closure out as a `match`",
            ),
            StepKind::Update(_) => (
                "the field that it is assigned to is not an `Option` in a node or box that this function owns",
                "build a new node",
            ),
        };
        Some(Obstacle::new(problem, remedy))
    }
}

impl Constructor {
    /// The constructor as an expression or pattern.
    pub(super) fn written(
        &self,
        values: &[impl ToTokens],
        rest: Option<&TokenStream>,
    ) -> TokenStream {
        let fields = &self.fields;
        match &self.form {
            Form::Tuple => quote!((#(#values,)*)),
            Form::Array => quote!([#(#values),*]),
            Form::Call(path) => quote!(#path(#(#values),*)),
            Form::Struct(path) => quote!(#path { #(#fields: #values,)* #rest }),
        }
    }
}

impl Expander<'_> {
    /// The token for the type of step number `position`, or of the call if there is no such step.
    pub(super) fn outer(&self, steps: &[Step], position: usize) -> Ident {
        position
            .checked_sub(1)
            .map_or_else(|| names::returns(self.caller), |above| steps[above].inner())
    }

    /// Declares the steps that no step above has declared. `operand` is the type of the last one's.
    pub(super) fn declare(
        &self,
        steps: &[Step],
        above: &[Step],
        operand: Option<&Ident>,
    ) -> TokenStream {
        let first = above.iter().rposition(Step::prepares).map_or(0, |last| last + 1);
        let mut declarations = TokenStream::new();
        for (position, step) in steps.iter().enumerate().skip(first) {
            let (rt, inner) = (self.rt, step.inner());
            let mut known =
                operand.filter(|_| position + 1 == steps.len()).map(ToTokens::to_token_stream);
            // Any type may have a `From` for the pointer, so the operand of `into` says its own.
            if let (StepKind::Pointer(functions), Some(StepKind::Constructor(below))) =
                (&step.kind, steps.get(position + 1).map(|below| &below.kind))
            {
                let values = vec![quote!(#rt::Ty::NEW.any()); below.fields.len()];
                let node =
                    below.written(&values, below.base.map(|_| quote!(..#inner.any())).as_ref());
                known = functions.is_empty().then(|| {
                    quote!({
                        let #inner = #rt::Ty::NEW;
                        #rt::never!({ #inner.accept(#node); });
                        #inner
                    })
                });
            }
            declarations.extend(self.declare_step(step, &self.outer(steps, position), known));
        }
        declarations
    }

    fn declare_step(
        &self,
        step: &Step,
        outer: &Ident,
        operand: Option<TokenStream>,
    ) -> TokenStream {
        let (rt, gate, inner) = (self.rt, names::gate(step.id), step.inner());
        let known = operand.unwrap_or_else(|| quote!(#rt::Ty::NEW));
        match &step.kind {
            StepKind::Constructor(constructor) => {
                let types: Vec<_> = (0..constructor.fields.len())
                    .map(|at| names::field_type(step.id, at))
                    .collect();
                let values: Vec<_> = types.iter().map(|ty| quote!(#ty.any())).collect();
                let node = constructor
                    .written(&values, constructor.base.map(|_| quote!(..#outer.any())).as_ref());
                let base_type = names::field_type(step.id, types.len());
                let base = constructor.base.map(|_| quote! {
                    let (#base_type, #gate) = (#outer, #rt::decide!(#outer.has_drop_impl().negated()));
                });
                quote! {
                    #(let #types = #rt::Ty::NEW;)*
                    #rt::never!({ #outer.accept(#node); });
                    #base
                }
            }
            StepKind::Pointer(functions) => {
                let spelling = self.pointer_spelling(functions, outer, &inner);
                quote! {
                    let #inner = #known;
                    let #gate = #rt::decide!(#outer.and(#inner).links().and({ #spelling }));
                }
            }
            StepKind::Arena(place) => {
                let arena = names::numbered("arena", step.id);
                let place = place.as_ref().map_or_else(
                    || names::numbered("receiver", step.id).into_token_stream(),
                    |place| quote!((#place)),
                );
                let borrow = step.encloses_call.then(|| quote! {
                    #[allow(unreachable_code, unused_parens)]
                    let #arena = if #gate.holds() { #gate.pass(); #rt::Some(#place.modcons_lend()) } else { #rt::None };
                });
                quote! {
                    let #inner = #known;
                    let #gate = #rt::decide!(#outer.and(#inner).refers().and(#rt::type_of(&#place.modcons_lend()).is_arena()));
                    #borrow
                }
            }
            StepKind::Map | StepKind::AndThen => {
                let item = names::numbered("item", step.id);
                quote!(let (#inner, #item) = (#rt::Ty::NEW, #rt::Ty::NEW);)
            }
            StepKind::Update(update) => self.declare_update(step, update, outer),
        }
    }

    /// The verdict that a pointer is made by std's own function.
    fn pointer_spelling(&self, functions: &[Path], outer: &Ident, inner: &Ident) -> TokenStream {
        let (rt, operand, new) = (self.rt, names::local("operand"), names::local("new"));
        if functions.is_empty() {
            // Only `Into::into` can also give back the value's own type.
            return quote!(let #operand = #outer.target(); #operand.accept(#operand.any().into()); #rt::Yes);
        }
        let verdict = names::local("verdict");
        let applications = functions.iter().map(|path| {
            let is_own = self.is_std_function(&new, path);
            quote!(let #new = #path; let #operand = #operand.passed_to(#new); let #verdict = #verdict.and(#is_own);)
        });
        quote!(let (#operand, #verdict) = (#inner, #rt::Yes); #(#applications)* #verdict)
    }

    /// The verdict that `function`, written as `path`, is the one that its last two segments name.
    pub(super) fn is_std_function(&self, function: &Ident, path: &Path) -> TokenStream {
        let rt = self.rt;
        let name = syntax::segment(path, 0)
            .map(|name| Ident::new(&syntax::name(name), proc_macro2::Span::call_site()));
        let is = |owner| quote!(#rt::spelled(#function, #rt::#owner::#name).same());
        match syntax::segment(path, 1).map(syntax::name).as_deref() {
            Some("Box") => is(quote!(Box)),
            Some("Deep") => is(quote!(Deep)),
            // Crates switch between these two with `use .. as`.
            _ => {
                let (plain, atomic) = (is(quote!(Rc)), is(quote!(Arc)));
                quote!(#plain.or(#atomic))
            }
        }
    }

    fn declare_update(&self, step: &Step, update: &Update, outer: &Ident) -> TokenStream {
        let (rt, gate, inner, owner) =
            (self.rt, names::gate(step.id), step.inner(), names::numbered("owner", step.id));
        let Update { variable, fields, is_moved_out } = update;
        let prefixes = (0..fields.len()).map(|length| {
            let fields = &fields[..length];
            quote!(#rt::type_of(&#variable #(.#fields)*).unboxed().has_deref_impl().negated())
        });
        // A link that was only copied is still there for the node's `Drop` to see.
        let is_gone = is_moved_out.then(|| quote!(.and(#inner.is_copy().negated())));
        quote! {
            let (#owner, #inner) = (#rt::Ty::NEW, #rt::Ty::NEW);
            #rt::never!({ #owner.is(&#variable); #inner.is(&#variable #(.#fields)*); });
            let #gate = #rt::decide!(#outer.and(#owner).same().and(#inner.is_option()) #(.and(#prefixes))* #is_gone);
        }
    }

    /// Rewrites `expr`, the last of `steps`, so that a site inside it can reach what it evaluates.
    pub(super) fn prepare(&self, steps: &[Step], mut expr: Expr, closure: Option<&Expr>) -> Expr {
        let Some((step, above)) = steps.split_last() else { return expr };
        let declarations = self.declare(steps, above, None);
        match (&step.kind, &mut expr) {
            (StepKind::Constructor(constructor), _) => {
                // The operand is named too, so that the earlier fields are not yet moved inside it.
                let earlier: Vec<_> = fields_mut(&mut expr)
                    .into_iter()
                    .take(constructor.hole + 1)
                    .enumerate()
                    .map(|(at, field)| {
                        let (name, ty) =
                            (names::field_value(step.id, at), names::field_type(step.id, at));
                        let value = mem::replace(field, parse_quote!(#name));
                        (name, call_around(&quote!(#ty.of()), value))
                    })
                    .collect();
                block_around(&declarations, operands(earlier, expr))
            }
            (StepKind::Arena(_), _) => {
                let name = names::numbered("receiver", step.id);
                let allocation = match &mut expr {
                    Expr::Reference(reborrow) => syntax::root_mut(&mut reborrow.expr),
                    allocation => allocation,
                };
                let Expr::MethodCall(call) = allocation else { return expr };
                let arena = mem::replace(&mut *call.receiver, parse_quote!(#name));
                let is_place = !Place::of(&arena).projections.is_empty();
                let arena = if is_place { parse_quote!(#arena.modcons_lend()) } else { arena };
                operands_before(vec![(name, arena)], block_around(&declarations, expr))
            }
            (_, Expr::MethodCall(call)) => self.inline_closure(steps, &declarations, call, closure),
            _ => expr,
        }
    }

    /// The token for the verdict that `call`, inside `closure`, only looks recursive.
    pub(super) fn excuse_token(&self, call: &Call, closure: &Step) -> Ident {
        names::local(&format!("excuse{}_{}", closure.id, self.site_numbers[&call.node]))
    }

    /// Writes out `option.map(|item| body)`. All but a `Some` goes to the call as it was written.
    fn inline_closure(
        &self,
        steps: &[Step],
        declarations: &TokenStream,
        call: &mut ExprMethodCall,
        as_written: Option<&Expr>,
    ) -> Expr {
        let (rt, step) = (self.rt, &steps[steps.len() - 1]);
        let (gate, outer, inner) =
            (names::gate(step.id), self.outer(steps, steps.len() - 1), step.inner());
        let (item, value, method) =
            (names::numbered("item", step.id), names::local("item"), &call.method);
        let Some(Expr::Closure(closure)) = call.args.first().map(syntax::bare) else {
            return Expr::MethodCall(call.clone());
        };
        let (pattern, body) = (&closure.inputs[0], &closure.body);
        let is_map = matches!(step.kind, StepKind::Map);
        let body = if is_map {
            quote!(#gate.some(#outer, #inner.of(#body)))
        } else {
            quote!(#inner.of(#body))
        };
        let same_type = (!is_map).then(|| quote!(#outer.accept(#inner.any());));
        let hoisted =
            Hoisted::new(&mut call.receiver, &quote!(&), &names::numbered("receiver", step.id));
        let option = &call.receiver;
        // The option is read twice.
        let is_plain = self.follows_no_deref(option);
        let (is_clear, none) = (names::numbered("is_clear", step.id), Captures::default());
        let Captures { moved, unclear } = self.plan.captures.get(&step.id).unwrap_or(&none);
        let captures = moved.iter().rev().map(|&id| Self::declare_again(&self.plan.variables[id]));
        let unclear = unclear.iter().map(|&id| &self.plan.variables[id].ident);
        let takes_part = Obstacle::new(
            "its closure may move a part of a value that has a destructor",
            "write the closure out as a `match`",
        );
        // If the verdict is no, the sites inside are never compiled far enough to say so themselves.
        let demands = self.demanded.get(&step.id).into_iter().flatten().filter_map(|call| {
            let (token, message) = (self.excuse_token(call, step), step.obstacle()?.error(call));
            let demand = self.require(
                call,
                &quote!(#token.answer()),
                &[(quote!(#gate), message), (quote!(#is_clear), takes_part.error(call))],
            );
            Some(quote!(let #token = #rt::Ty::NEW; #demand))
        });
        let as_written = as_written.map(|closure| guarded_inside(closure, &gate));
        let inlined = parse_quote!({
            #declarations
            #rt::never!({
                #outer.accept(#option.#method(|#value| { #item.is(&#value); #inner.any() }));
                #same_type
            });
            let #gate = #rt::decide!(#rt::type_of(&#option).is_option() #(.and(#is_plain))*);
            let #is_clear = #rt::decide!(#rt::type_of(&(#(#unclear,)*)).needs_no_drop());
            #(#demands)*
            #[allow(unreachable_code)]
            if #gate.holds() && #is_clear.holds() && { #gate.pass(); #gate.is_some(&#option) } {
                let #value = #gate.item(#option, #item);
                #(#captures)*
                #[allow(unused_mut)]
                let mut #value = #value;
                let #pattern = #value;
                match () { () => #body }
            } else {
                #outer.of(#option.#method(#as_written))
            }
        });
        hoisted.around(inlined)
    }
}

/// `closure` with its body under the guard, unless `gate` says that it is never called.
///
/// A closure around the whole method call would move all of a `Box` to get at one field.
fn guarded_inside(closure: &Expr, gate: &Ident) -> Expr {
    let Expr::Closure(mut closure) = syntax::bare(closure).clone() else { return closure.clone() };
    let value = names::local("item");
    let pattern = match &mut closure.inputs[0] {
        Pat::Type(typed) => &mut *typed.pat,
        untyped => untyped,
    };
    let (pattern, body) = (mem::replace(pattern, parse_quote!(#value)), &closure.body);
    closure.body = parse_quote!({
        #gate.as_written(|| {
            #[allow(unused_mut)]
            let mut #value = #value;
            let #pattern = #value;
            match () { () => #body }
        })
    });
    Expr::Closure(closure)
}

/// The part of a method's receiver that is evaluated first, so that the rest can be written twice.
pub struct Hoisted(Vec<(Ident, Expr)>);

impl Hoisted {
    /// Leaves a simple place in `receiver`. An indexed one is borrowed with `borrow`.
    pub fn new(receiver: &mut Expr, borrow: &TokenStream, name: &Ident) -> Self {
        let mut bindings = Vec::new();
        if !matches!(Place::of(receiver).root, Expr::Path(_)) {
            let root = mem::replace(syntax::root_mut(receiver), parse_quote!(#name));
            bindings.push((name.clone(), root));
        }
        if Place::of(receiver).has_index() {
            let element = format_ident!("{name}_element", span = name.span());
            let place = mem::replace(receiver, parse_quote!((*#element)));
            bindings.push((element, parse_quote!(#borrow #place)));
        }
        if !matches!(receiver, Expr::Path(_) | Expr::Field(_) | Expr::Paren(_)) {
            *receiver = parse_quote!((#receiver));
        }
        Self(bindings)
    }

    pub fn around(self, body: Expr) -> Expr {
        operands_before(self.0, body)
    }
}

fn fields_mut(constructor: &mut Expr) -> Vec<&mut Expr> {
    match constructor {
        Expr::Call(call) => call.args.iter_mut().collect(),
        Expr::Tuple(tuple) => tuple.elems.iter_mut().collect(),
        Expr::Array(array) => array.elems.iter_mut().collect(),
        Expr::Struct(literal) => {
            literal.fields.iter_mut().for_each(|field| field.colon_token = Some(<_>::default()));
            literal.fields.iter_mut().map(|field| &mut field.expr).collect()
        }
        _ => Vec::new(),
    }
}
