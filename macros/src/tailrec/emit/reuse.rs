//! The code that keeps emptied cells, and hands them to new pointers.

use proc_macro2::{Ident, TokenStream};
use quote::ToTokens;
use syn::spanned::Spanned;
use syn::{Expr, ExprCall, ExprMethodCall, Path};

use super::{Emitter, receiver};
use crate::body::code::{self, code, local, numbered, pairs};
use crate::body::syntax::{self, Node};
use crate::common::diagnostics::located;
use crate::tailrec::claim::{Claim, Inner, Question, Type};
use crate::tailrec::context::boxed::VariantGuess;
use crate::tailrec::context::pointer;
use crate::tailrec::flow::{Emptying, Filling, ValueId};
use crate::tailrec::frame::{self, Handling};
use crate::tailrec::plan::{Emptied, HAS_STOCK, Offer, Redirect, SpareId};

/// The spares as one value.
pub fn lend(spares: impl IntoIterator<Item = Ident>) -> TokenStream {
    pairs(&spares.into_iter().map(|spare| code!(&mut #spare)).collect::<Vec<_>>())
}

fn offer(Offer { given, lent }: &Offer) -> TokenStream {
    let lent = lend(lent.iter().map(|spare| spare.name()));
    let given = given.map(SpareId::name);
    given.map_or(lent.clone(), |given| code!((__rt::Given(&mut #given), #lent)))
}

/// The statement that passes the spares on to the stock.
pub fn release(spares: &[SpareId]) -> Option<TokenStream> {
    let lent = lend(spares.iter().map(|spare| spare.name()));
    (!spares.is_empty()).then(|| code!(__rt::Release::release(#lent);))
}

/// The verdict that the variable is opened, and the variable that then holds its box's value.
pub fn opened(variable: ValueId) -> (Ident, Ident) {
    (numbered("opens", variable), numbered("opened", variable))
}

/// The runtime's `Maker` for `Box::new` or its like.
fn maker(function: &Path) -> TokenStream {
    let (owners, load, copies) = (pointer::owners(function), frame::blank(), Handling::Moved);
    let span = function.segments[0].ident.span();
    let maker = code!(__rt::maker!(#function, [#(#owners),*], #load, #copies));
    quote::quote_spanned!(span=> (#maker))
}

/// `call`, whose arguments are variables, in one of `spares` if it makes a boxed variant.
fn make_variant(call: &ExprCall, path: &Path, spares: &TokenStream) -> TokenStream {
    let values: Vec<_> = call.args.iter().collect();
    let types: Vec<_> = (0..values.len()).map(|at| numbered("part_type", at)).collect();
    let VariantGuess { variant, claim, identity } =
        VariantGuess::new(path, &local("union"), &types, &local("gate"));
    let note = frame::note(&[(Handling::Moved, &types)]);
    code!({
        __rt::types!(__union #(, #types)*);
        __rt::never!(__union.of(#path(#(#types.any()),*)) #(, #types.of(#values))*);
        #note
        let (__gate, __spares) = (__rt::decide!(#claim), #spares);
        #[allow(unreachable_code)]
        if __rt::all_hold!([__gate]) && #identity {
            __gate.make_variant(#variant, (#(#types.of(#values),)* __gate.first_count(#variant)), __spares)
        } else {
            __union.of(#call)
        }
    })
}

/// `changed` if the claim holds, and else `as_written`.
fn choice(claim: &Claim, changed: &TokenStream, as_written: &dyn ToTokens) -> TokenStream {
    code!({
        let __gate = __rt::decide!(#claim);
        __rt::when!(__gate, #changed, #as_written)
    })
}

impl Emitter<'_> {
    /// Has `expr`, which may make a cell, take a spare if it can. Gives whether that changed it.
    pub(super) fn fill(&self, expr: &mut Expr, node: Node, filling: Filling) -> bool {
        let offered = self.plan().reuse.holding.offered.get(&node);
        let spares = offer(offered.unwrap_or(&Offer::default()));
        match (&mut *expr, filling) {
            _ if offered.is_none() && !HAS_STOCK => return false,
            (Expr::Call(call), Filling::New) => {
                let Some(maker) = syntax::as_path(&call.func).map(maker) else { return false };
                let made = code!(#maker.make(__fill, #spares));
                let paren_token = call.paren_token;
                *expr = code::fill(&made, std::mem::take(&mut call.args));
                // Errors about its type then point at what the user wrote.
                if let Expr::MethodCall(made) = expr {
                    made.paren_token = paren_token;
                }
            }
            (Expr::Call(call), Filling::Variant { has_variables: true }) if offered.is_some() => {
                let Some(path) = syntax::as_path(&call.func) else { return false };
                *expr = code::fill(&make_variant(call, path, &spares), []);
            }
            (Expr::MethodCall(call), Filling::Mapped) => {
                let maker = syntax::as_path(&call.args[0]).map(maker);
                call.args[0] = code::fill(&code!(#maker.function()), []);
            }
            (Expr::MethodCall(call), Filling::Into { is_variable: true }) => {
                let receiver = syntax::bare(&call.receiver);
                let (claim, note) = converted(receiver);
                let choice = choice(&claim, &into_cell(call, receiver, &spares), call);
                *expr = code::fill(&code!({ #note #choice }), []);
            }
            (Expr::MethodCall(call), Filling::Into { is_variable: false }) => {
                let value = local("value");
                let ((claim, note), made) = (converted(&value), into_cell(call, &value, &spares));
                let template = code!((match (__fill) {
                    __value => {
                        #note
                        let __gate = __rt::decide!(#claim);
                        #made
                    }
                }));
                *expr = code::fill(&template, [code::take(&mut call.receiver)]);
            }
            _ => return false,
        }
        true
    }

    /// Where the spare goes.
    pub(super) fn holder(&mut self, spare: SpareId) -> TokenStream {
        if !self.plan().reuse.holding.held.contains(&spare) {
            return code!(());
        }
        let name = spare.name();
        self.hoisted.undecided.insert(name.clone());
        code!(&mut #name)
    }

    /// Has `expr`, which may move a value out of its cell, leave that cell spare. Gives whether that changed it.
    pub(super) fn empty(
        &mut self,
        expr: &mut Expr,
        Emptied { emptying, spare, is_last_use, .. }: Emptied,
    ) -> bool {
        let is_held = self.plan().reuse.holding.held.contains(&spare);
        // A union passes its cell to the stock by itself.
        if !is_held && (matches!(emptying, Emptying::Unpack) || !HAS_STOCK) {
            return false;
        }
        let holder = self.holder(spare);
        // `#[as_written]` has left a place for the holder.
        if let (Expr::Call(call), Emptying::Unpack) = (&mut *expr, emptying) {
            call.args.last_mut().into_iter().for_each(|last| *last = code::fill(&holder, []));
            return true;
        }
        let taken = |method: TokenStream, pointer: &dyn ToTokens| {
            frame::moved(&code!(__gate.#method((#pointer), #holder)))
        };
        let emptied = match (syntax::bare(expr), emptying) {
            (Expr::Unary(unary), Emptying::Temporary) => {
                let followed = frame::moved(&code!(__rt::Temporary(__fill).__follow(#holder)));
                *expr = code::fill(&code!(#followed.0), [syntax::bare(&unary.expr).clone()]);
                return true;
            }
            (Expr::Unary(syn::ExprUnary { expr: pointer, op, .. }), _) => {
                let (load, copies) = (frame::blank(), Handling::Moved);
                let (pointer, again) = (syntax::bare(pointer), !is_last_use);
                located(code!(__rt::unbox!(#pointer, #again, #holder, #load, #copies)), op.span())
            }
            (Expr::MethodCall(call), Emptying::Receiver) => on_value(call, taken),
            (Expr::MethodCall(ExprMethodCall { receiver, .. }), Emptying::Unpack) => choice(
                &Type::of(receiver).ask(Question::IsUnion),
                &taken(code!(unpack), receiver),
                expr,
            ),
            (Expr::MethodCall(ExprMethodCall { receiver, .. }), _) => choice(
                &Type::of(receiver).ask(Question::IsDeepBox),
                &taken(code!(take), receiver),
                expr,
            ),
            (Expr::Call(ExprCall { func, args, .. }), _) => {
                let choice = choice(
                    &is_unwrap_or_clone(),
                    &taken(code!(take), &local("pointer")),
                    &code!(__unwrap(__pointer)),
                );
                let pointer = args.first();
                code!({ let __unwrap = #func; match (#pointer) { __pointer => #choice } })
            }
            _ => return false,
        };
        *expr = code::fill(&emptied, []);
        true
    }

    /// The place that stands for a field once its box is opened.
    pub(super) fn opened_field(redirect: &Redirect) -> Expr {
        code::fill(&syntax::project(&opened(redirect.value).1, &redirect.path), [])
    }

    /// Opens the box in `variable` before `expr`.
    pub(super) fn open_before(&mut self, expr: &mut Expr, variable: ValueId) {
        let (opening, (gate, opened)) = (&self.plan().reuse.openings[&variable], opened(variable));
        let (name, claim, holder) =
            (&opening.variable.ident, &opening.gate, self.holder(opening.spare));
        let value = frame::moved(&code!(#gate.open(#name, #holder)));
        let statement = if opening.always_moves {
            // rustc would call its `mut` unneeded.
            let keep_mut = opening.variable.is_mutable.then(|| code!(let _ = &mut #name;));
            code!(#keep_mut #opened = #value;)
        } else {
            code!(__rt::when!(#gate, #opened = #value, ());)
        };
        code::wrap(expr, &code!({ __rt::never!(__rt::settle(#gate, #claim)); #statement __fill }));
        self.hoisted.undecided.insert(gate);
    }
}

/// `call`, an `.into()`, on `value` and in one of `spares` if it makes a pointer.
fn into_cell(call: &ExprMethodCall, value: &impl ToTokens, spares: &TokenStream) -> TokenStream {
    let ExprMethodCall { method, paren_token, .. } = call;
    // A `#[track_caller]` conversion is told where these tokens are.
    let into = quote::quote_spanned!(paren_token.span=> #method());
    let convert = code!(|__converted| __converted.#into);
    code!(__gate.into_cell(#value, #spares, #convert, #convert))
}

/// That `value.into()` may make a pointer, and the note of the copies that our own takes.
fn converted(value: &impl ToTokens) -> (Claim, Option<TokenStream>) {
    (
        Claim::Asked(code!(__rt::is_converted!(#value))),
        frame::note(&[(Handling::Moved, &[Type::of(value)])]),
    )
}

/// `call`, which may take the value of a box as `self`. `taken` moves that out, by a method of the verdict.
fn on_value(
    call: &ExprMethodCall,
    taken: impl Fn(TokenStream, &dyn ToTokens) -> TokenStream,
) -> TokenStream {
    let ExprMethodCall { receiver, method, turbofish, args, .. } = call;
    let (types, arguments) = (code::argument_types(args.len()), args.iter());
    // Where the claim fails, the value has to have the type of the receiver.
    let (claim, value) = if let Expr::Unary(unary) = syntax::bare(receiver) {
        let (ty, value) = (Type::of(receiver), taken(code!(take), &unary.expr));
        (receiver::gives_self(&unary.expr, None, &types), code!(__rt::decide!(#ty).of(#value)))
    } else {
        (receiver::gives_self(receiver, Some(method), &types), taken(code!(open), receiver))
    };
    let as_written = code!(#receiver.#method #turbofish(#(#types.of(#arguments)),*));
    let choice = choice(&claim, &code!(#value.#method #turbofish(#args)), &as_written);
    code!({ __rt::types!(#(#types),*); #choice })
}

/// That `__unwrap` is the function of that name of `Rc` or `Arc`, for the type of `__pointer`.
fn is_unwrap_or_clone() -> Claim {
    let own = Type::of(&code!(__unwrap));
    let [rc, arc] = [code!(__own.0), code!(__own.1)].map(|function| own.is(&Type::of(&function)));
    let target = Type::of(&code!(__pointer)).inner(Inner::CloneableTarget);
    rc.or(arc).after(&code! {
        __unwrap(__pointer);
        let (__own, __target) = (
            (__rt::Rc::<_>::unwrap_or_clone, __rt::Arc::<_>::unwrap_or_clone), #target
        );
        (__target.of(__own.0(__rt::Ty::NEW.any())), __target.of(__own.1(__rt::Ty::NEW.any())));
    })
}
