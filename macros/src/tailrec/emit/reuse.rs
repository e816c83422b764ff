//! The code that keeps emptied cells, and hands them to new pointers.

use proc_macro2::{Ident, TokenStream};
use syn::{Expr, ExprCall, Path};

use super::Emitter;
use crate::tailrec::claim::{Claim, Question, Type};
use crate::tailrec::code::{self, code, local, numbered, pairs};
use crate::tailrec::context::boxed::VariantGuess;
use crate::tailrec::context::pointer::is_std_function;
use crate::tailrec::flow::{Emptying, ValueId};
use crate::tailrec::frame::{self, Use};
use crate::tailrec::plan::{Redirect, SpareId};
use crate::tailrec::syntax;

/// The spares as one value.
pub fn lend(spares: impl IntoIterator<Item = Ident>) -> TokenStream {
    pairs(&spares.into_iter().map(|spare| code!(&mut #spare)).collect::<Vec<_>>())
}

/// The verdict that the variable is opened, and the variable that then holds its box's value.
pub fn opened(variable: ValueId) -> (Ident, Ident) {
    (numbered("opens", variable), numbered("opened", variable))
}

/// Has `expr`, which makes a cell, take one of `spares` if it can.
pub fn fill(expr: &mut Expr, spares: &[SpareId]) {
    let spares = lend(spares.iter().map(|spare| spare.name()));
    let Expr::Call(call) = expr else { return };
    let Some(path) = syntax::as_path(&call.func) else { return };
    *expr = if syntax::may_be_union_variant(path) {
        code::fill(&make_variant(call, path, &spares), [])
    } else {
        let (is_own, note) =
            (is_std_function(path), frame::note(&[(Use::Moved, &[local("target")])]));
        let template = code!(
            ({
                let __new = #path;
                __rt::applied!(__rt::Ty::NEW, __new, __target);
                #note
                __rt::Maker::new(__rt::decide!(#is_own), __new)
            }).make(__fill, #spares)
        );
        code::fill(&template, std::mem::take(&mut call.args))
    };
}

/// `call`, whose arguments are variables, in one of `spares` if it makes a boxed variant.
fn make_variant(call: &ExprCall, path: &Path, spares: &TokenStream) -> TokenStream {
    let values: Vec<_> = call.args.iter().collect();
    let types: Vec<_> = (0..values.len()).map(|at| numbered("part_type", at)).collect();
    let VariantGuess { variant, claim, identity } =
        VariantGuess::new(path, &local("union"), &types, &local("gate"));
    let note = frame::note(&[(Use::Moved, &types)]);
    code!({
        __rt::types!(__union #(, #types)*);
        __rt::never!(__union.of(#path(#(#types.any()),*)) #(, #types.of(#values))*);
        #note
        let __gate = __rt::decide!(#claim);
        #[allow(unreachable_code)]
        if __rt::all_hold!([__gate]) && #identity {
            __gate.make_variant(#variant, (#(#types.of(#values),)*), #spares)
        } else {
            __union.of(#call)
        }
    })
}

impl Emitter<'_> {
    /// Has `expr`, which moves a value out of its cell, leave that cell in `spare`.
    pub(super) fn empty(&mut self, expr: &mut Expr, emptying: Emptying, spare: SpareId) {
        let spare = spare.name();
        let choice = |claim: Claim, taken: TokenStream, as_written: &dyn quote::ToTokens| {
            let taken = frame::moved(&code!(__gate.#taken));
            code!({
                let __gate = __rt::decide!(#claim);
                __rt::when!(__gate, #taken, #as_written)
            })
        };
        let emptied = match (&*expr, emptying) {
            (Expr::Unary(syn::ExprUnary { expr: pointer, .. }), _) => {
                let (load, copies) = (frame::blank(), Use::Moved);
                code!(__rt::unbox!(#pointer, #spare, #load, #copies))
            }
            (Expr::MethodCall(syn::ExprMethodCall { receiver, .. }), Emptying::Unpack) => choice(
                Type::of(receiver).ask(Question::IsUnion),
                code!(unpack(#receiver, &mut #spare)),
                expr,
            ),
            (Expr::MethodCall(syn::ExprMethodCall { receiver, .. }), _) => choice(
                Type::of(receiver).ask(Question::IsDeepBox),
                code!(take(#receiver, &mut #spare)),
                expr,
            ),
            (Expr::Call(ExprCall { func, args, .. }), _) => {
                let choice = choice(
                    is_unwrap_or_clone(),
                    code!(take(__pointer, &mut #spare)),
                    &code!(__unwrap(__pointer)),
                );
                let pointer = args.first();
                code!({ let __unwrap = #func; match (#pointer) { __pointer => #choice } })
            }
            _ => return,
        };
        *expr = code::fill(&emptied, []);
        self.hoisted.undecided.insert(spare);
    }

    /// Has `place`, a field of a box, read from the value that is moved out of that.
    pub(super) fn redirect(&mut self, place: &mut Expr, redirect: &Redirect) {
        let (opening, (gate, opened)) =
            (&self.plan().reuse.openings[&redirect.value], opened(redirect.value));
        let field = syntax::project(&opened, &redirect.path);
        if !redirect.opens {
            *place = code::fill(&code!(__rt::when!(#gate, #field, #place)), []);
            return;
        }
        let (name, claim, spare) = (&opening.name, &opening.gate, opening.spare.name());
        let value = frame::moved(&code!(#gate.open(#name, &mut #spare)));
        let template = code!({
            __rt::never!(__rt::settle(#gate, #claim));
            __rt::when!(#gate, { #opened = #value; #field }, #place)
        });
        *place = code::fill(&template, []);
        self.hoisted.undecided.extend([gate, spare]);
    }
}

/// That `__unwrap` is the function of that name of `Rc` or `Arc`, for the type of `__pointer`.
fn is_unwrap_or_clone() -> Claim {
    let own = Type::of(&code!(__unwrap));
    let [rc, arc] = [code!(__own.0), code!(__own.1)].map(|function| own.is(&Type::of(&function)));
    let target = Type::of(&code!(__pointer)).inner(crate::tailrec::claim::Inner::CloneableTarget);
    rc.or(arc).after(&code! {
        __unwrap(__pointer);
        let (__own, __target) = (
            (__rt::Rc::<_>::unwrap_or_clone, __rt::Arc::<_>::unwrap_or_clone), #target
        );
        (__target.of(__own.0(__rt::Ty::NEW.any())), __target.of(__own.1(__rt::Ty::NEW.any())));
    })
}
