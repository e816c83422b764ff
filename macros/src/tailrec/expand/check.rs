//! Turns the plan's checks into questions for rustc, and demands into errors at compile time.

use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::{Expr, Pat, parse_quote};

use super::{Expander, block, names};
use crate::tailrec::analyse::{bare_pattern, quiet_operand};
use crate::tailrec::plan::{Borrow, Call, Check, Consumer, Typed, Variant};
use crate::tailrec::report::Obstacle;
use crate::tailrec::syntax::{self, Place, Projection, bare};

/// The inherent methods of `Option` and `Result` that take `self`.
#[rustfmt::skip]
const OF_OPTION_AND_RESULT: &[&str] = &[
    "and", "and_then", "expect", "inspect", "map", "map_or", "map_or_else", "or", "or_else",
    "transpose", "unwrap", "unwrap_or", "unwrap_or_default", "unwrap_or_else",
];
const OF_OPTION: &[&str] =
    &["filter", "flatten", "is_none_or", "is_some_and", "ok_or", "ok_or_else", "xor", "zip"];
const OF_RESULT: &[&str] =
    &["err", "expect_err", "inspect_err", "is_err_and", "is_ok_and", "map_err", "ok", "unwrap_err"];
/// The methods of `Iterator` that take `self`.
#[rustfmt::skip]
const OF_ITERATOR: &[&str] = &[
    "chain", "cloned", "collect", "copied", "count", "enumerate", "filter", "filter_map",
    "flat_map", "flatten", "fold", "for_each", "fuse", "inspect", "last", "map", "map_while", "max",
    "max_by", "max_by_key", "min", "min_by", "min_by_key", "partition", "peekable", "product",
    "reduce", "rev", "scan", "skip", "skip_while", "step_by", "sum", "take", "take_while", "unzip",
    "zip",
];

/// The questions whose yes proves that `consumer` moves a value.
fn moving_types(consumer: &Consumer) -> Vec<TokenStream> {
    let Consumer::Method(method) = consumer else { return vec![quote!(is_box)] };
    let method = method.as_str();
    let of_both = OF_OPTION_AND_RESULT.contains(&method);
    let questions = [
        (of_both || OF_OPTION.contains(&method), quote!(is_option)),
        (of_both || OF_RESULT.contains(&method), quote!(is_result)),
        (OF_ITERATOR.contains(&method), quote!(is_iterator)),
        (method == "into_iter", quote!(is_iterable)),
        (method == "unpack", quote!(is_union)),
        (method == "into_value", quote!(is_deep_box)),
        (method.starts_with("into_"), quote!(is_buffer)),
    ];
    questions.into_iter().filter_map(|(applies, question)| applies.then_some(question)).collect()
}

fn has_no_deref(ty: &TokenStream) -> TokenStream {
    quote!(#ty.pointee().pointee().pointee().has_deref_impl().negated())
}

fn all(verdicts: impl IntoIterator<Item = TokenStream>) -> Option<TokenStream> {
    verdicts.into_iter().reduce(|earlier, next| quote!(#earlier.and(#next)))
}

fn any(verdicts: impl IntoIterator<Item = TokenStream>) -> Option<TokenStream> {
    verdicts.into_iter().reduce(|earlier, next| quote!(#earlier.or(#next)))
}

/// What a pattern leaves of a value, found by matching it one level at a time.
#[derive(Default)]
struct Leftovers {
    statements: TokenStream,
    /// The parts that were taken apart, and so leave only what their own `Drop` impl would do.
    emptied: Vec<TokenStream>,
    left: Vec<TokenStream>,
    count: usize,
}

impl Leftovers {
    fn name(&mut self) -> TokenStream {
        self.count += 1;
        names::numbered("part", self.count).into_token_stream()
    }

    fn add(&mut self, pattern: &Pat, value: TokenStream) {
        let mut shallow = bare_pattern(pattern).clone();
        let children: Vec<&mut Pat> = match &mut shallow {
            Pat::Ident(name)
                if name.by_ref.is_none()
                    && name.subpat.is_none()
                    && syntax::is_capitalised(&name.ident) =>
            {
                // This compiles only if the name is not a variable.
                let name = &name.ident;
                self.statements.extend(quote!(let (#name | _) = #value;));
                return self.emptied.push(value);
            }
            Pat::Ident(name) if name.by_ref.is_none() => return,
            Pat::Lit(_) | Pat::Range(_) | Pat::Reference(_) => return,
            Pat::Path(_) => Vec::new(),
            Pat::Tuple(tuple) => tuple.elems.iter_mut().collect(),
            Pat::TupleStruct(tuple) => tuple.elems.iter_mut().collect(),
            Pat::Struct(fields) if fields.rest.is_none() => {
                fields.fields.iter_mut().for_each(|field| field.colon_token = Some(<_>::default()));
                fields.fields.iter_mut().map(|field| &mut *field.pat).collect()
            }
            _ => return self.left.push(value),
        };
        if children.iter().any(|child| matches!(child, Pat::Rest(_))) {
            return self.left.push(value);
        }
        let children: Vec<_> = children
            .into_iter()
            .map(|child| {
                let name = self.name();
                (std::mem::replace(child, parse_quote!(#name)), name)
            })
            .collect();
        self.statements.extend(quote!(let #shallow = #value else { loop {} };));
        self.emptied.push(value);
        for (child, name) in children {
            self.add(&child, name);
        }
    }
}

impl Expander<'_> {
    /// An expression of the value's type, for code that never runs.
    pub(super) fn sample(&self, value: Typed) -> TokenStream {
        let token = match value {
            Typed::Variable(id) => return self.plan.variables[id].ident.to_token_stream(),
            Typed::Item(step) => names::numbered("item", step),
            _ => names::numbered("noted", self.noted[&value]),
        };
        quote!(#token.any())
    }

    fn type_of(&self, place: &impl ToTokens) -> TokenStream {
        let rt = self.rt;
        quote!(#rt::type_of(&#place))
    }

    /// The question, unless the answer is plainly yes, and whether borrow checking depends on it.
    pub(super) fn question(&self, check: &Check) -> Option<(TokenStream, bool)> {
        let question = match check {
            Check::Harmless { consumer: Some(Consumer::Method(method)), .. }
                if method == "into" =>
            {
                None
            }
            Check::Harmless { value, consumer } => {
                let ty = self.type_of(&self.sample(*value));
                let moved =
                    consumer.iter().flat_map(moving_types).map(|question| quote!(#ty.#question()));
                any(moved.chain([quote!(#ty.needs_no_drop())]))
            }
            Check::NoLeftover { value, pattern } => self.no_leftover(*value, pattern),
            Check::NoOtherVariant { value, variant } => {
                let ty = self.type_of(&self.sample(*value));
                Some(match variant {
                    Variant::Some => quote!(#ty.is_option().or(#ty.needs_no_drop())),
                    Variant::Ok => quote!(#ty.failure().needs_no_drop()),
                    Variant::Err => quote!(#ty.unless_error().needs_no_drop()),
                })
            }
            Check::Outlives(Borrow { root, path, .. }) => {
                let mut place = self.sample(*root);
                let mut prefixes = vec![place.clone()];
                for step in path {
                    place = step
                        .as_ref()
                        .map_or_else(|| quote!((*#place)), |field| quote!(#place.#field));
                    prefixes.push(place.clone());
                }
                any(prefixes
                    .iter()
                    .map(|prefix| self.type_of(prefix))
                    .map(|ty| quote!(#ty.is_reference())))
            }
            Check::NoGuardBehind { value, is_direct } => {
                let ty = self.type_of(&self.sample(*value));
                Some(if *is_direct {
                    quote!(#ty.pointee().has_drop_impl().negated())
                } else {
                    quote!(#ty.is_reference().negated())
                })
            }
            Check::Frozen(expr) => {
                let place = Place::of(expr);
                let types = place.prefixes().map(|prefix| self.type_of(prefix));
                all(types.map(|ty| quote!(#ty.is_mut_reference().negated())))
            }
            Check::Quiet { step, position, expr } => {
                all(self.quiet(expr, &names::field_type(*step, *position).into_token_stream()))
            }
        };
        question.map(|question| {
            (
                question,
                matches!(
                    check,
                    Check::Outlives(_) | Check::Frozen(_) | Check::NoGuardBehind { .. }
                ),
            )
        })
    }

    fn no_leftover(&self, value: Typed, pattern: &Pat) -> Option<TokenStream> {
        let (mut found, sample) = (Leftovers::default(), self.sample(value));
        let whole = found.name();
        found.add(pattern, whole.clone());
        let Leftovers { statements, emptied, left, .. } = found;
        let emptied = emptied
            .iter()
            .map(|part| self.type_of(part))
            .map(|ty| quote!(#ty.has_drop_impl().negated()));
        let left = (!left.is_empty())
            .then(|| self.type_of(&quote!((#(#left,)*))))
            .map(|ty| quote!(#ty.needs_no_drop()));
        all(emptied.chain(left)).map(|verdict| quote!(let #whole = #sample; #statements #verdict))
    }

    /// The verdicts that making `expr`, of type `ty`, early and perhaps in vain cannot be noticed.
    fn quiet(&self, expr: &Expr, ty: &TokenStream) -> Vec<TokenStream> {
        if let Some(operand) = quiet_operand(expr) {
            let (own, inner) = match bare(expr) {
                Expr::Call(call)
                    if syntax::as_path(&call.func).is_some_and(syntax::is_constructor) =>
                {
                    (quote!(#ty.is_option()), quote!(#ty.success()))
                }
                Expr::Call(_) => (quote!(#ty.is_heap_link()), quote!(#ty.target())),
                _ => (
                    Some(self.type_of(operand))
                        .map(|from| quote!(#ty.and(#from).links()))
                        .unwrap_or_default(),
                    quote!(#ty.target()),
                ),
            };
            return [vec![own], self.quiet(operand, &inner)].concat();
        }
        let mut verdicts = self.follows_no_deref(expr);
        if syntax::as_path(Place::of(expr).root).is_some_and(|root| !syntax::is_constructor(root)) {
            let own = self.type_of(expr);
            let has_no_deref = has_no_deref(&own);
            // A reference may be coerced to the field's type.
            verdicts.push(quote!(#own.and(#ty).same().or(#has_no_deref)));
        }
        verdicts.extend(match syntax::as_path(expr) {
            Some(path) if syntax::is_constant(path) => Some(quote!(#ty.needs_no_drop())),
            Some(path) if syntax::is_constructor(path) => {
                Some(quote!(#ty.has_drop_impl().negated().or(#ty.has_generated_drop())))
            }
            _ => None,
        });
        verdicts
    }

    /// The verdicts that reaching the place `expr` runs no `Deref` impl but std's.
    pub(super) fn follows_no_deref(&self, expr: &Expr) -> Vec<TokenStream> {
        let place = Place::of(expr);
        let verdict = |(prefix, (projection, _)): (&Expr, &(Projection, _))| {
            let ty = self.type_of(prefix);
            if *projection == Projection::Deref {
                quote!(#ty.and(#ty.pointee()).same().negated())
            } else {
                has_no_deref(&ty)
            }
        };
        place.prefixes().zip(&place.projections).map(verdict).collect()
    }

    /// A statement that fails the build, at the call, in each instance where a verdict is no and
    /// `excuse` is too. Only the first such message is shown.
    pub(super) fn require(
        &self,
        call: &Call,
        excuse: &TokenStream,
        demands: &[(TokenStream, String)],
    ) -> TokenStream {
        let (rt, span) = (self.rt, Span::mixed_site().located_at(call.span));
        let (verdicts, messages): (Vec<_>, Vec<_>) = demands.iter().cloned().unzip();
        let types: Vec<_> = (0..demands.len()).map(|at| format_ident!("V{at}")).collect();
        quote_spanned!(span=> {
            fn __require<E: #rt::Verdict, #(#types: #rt::Verdict),*>(_: (E, #(#types),*)) {
                const { #(::core::assert!(E::HOLDS || #types::HOLDS, "{}", #messages);)* }
            }
            __require((#excuse, #(#verdicts),*));
        })
    }

    /// The verdict that no pointer or guard leads from `receiver` to a `Self`.
    pub(super) fn is_on_another_type(&self, receiver: &Expr) -> TokenStream {
        let (rt, ty) = (self.rt, names::local("receiver_type"));
        let targets =
            std::iter::successors(Some(quote!(#ty)), |ty| Some(quote!(#ty.deref_target())));
        let is_own = any(targets.take(6).map(|ty| quote!(#ty.and(#rt::Ty::<Self>::NEW).same())));
        quote!(#rt::decide!({ let #ty = #rt::type_of(&#receiver); #is_own.negated() }))
    }

    /// Under `strict`, an ordinary method call has to be one on another type.
    pub(super) fn prove_not_recursive(&self, call: &Call, expr: &Expr) -> Expr {
        let (Expr::MethodCall(written), Err(reason)) = (expr, &call.outcome) else {
            return expr.clone();
        };
        let verdict = self.is_on_another_type(&written.receiver);
        let (rt, demand) = (self.rt, (verdict, Obstacle::from(*reason).error(call)));
        let (imports, requirement) =
            (self.imports(), self.require(call, &quote!(#rt::No), &[demand]));
        block(&quote!({ #imports #requirement }), expr)
    }
}
