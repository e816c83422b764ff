//! The code that keeps emptied cells, and hands them to new pointers.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::{Expr, parse_quote};

use super::rewrite::ReuseEdit;
use super::{Expander, balanced, binding, names, pairs};
use crate::tailrec::plan::{AnchorId, Declared, OpenUse, Source, Take, Typed, Variable};
use crate::tailrec::syntax;

impl Expander<'_> {
    /// The spares in scope at `anchor`, as one value.
    pub(super) fn spares(&self, anchor: AnchorId) -> TokenStream {
        let spares =
            self.plan.reuse.in_scope[anchor].iter().map(|&spare| names::numbered("spare", spare));
        pairs(&spares.map(|spare| quote!(&mut #spare)).collect::<Vec<_>>())
    }

    pub(super) fn declare_spare(&self, number: usize) -> TokenStream {
        let (rt, spare) = (self.rt, names::numbered("spare", number));
        let Source::Open { variable, by_target, .. } = &self.plan.reuse.spares[number].source
        else {
            return quote!(let mut #spare = #rt::Default::default(););
        };
        let [opener, opened, room] =
            ["opener", "opened", "room"].map(|name| names::numbered(name, number));
        let (variable, question) = (
            &self.plan.variables[*variable],
            if *by_target { quote!(for_target) } else { quote!(for_fields) },
        );
        let (name, keep_mut) =
            (&variable.ident, variable.is_mutable.then(|| Self::keep_mut(&variable.ident)));
        quote! {
            #keep_mut
            let #opener = #rt::decide!(#rt::type_of(&#name).#question());
            #[allow(unused_mut)]
            let mut #spare;
            (#opened, #spare) = #rt::Opener::open(#opener, #name);
            #rt::never!({ #room.is(&#opened); });
        }
    }

    /// Runs `rounds` with enough stack for the values that they open.
    pub(super) fn with_room(&self, rounds: TokenStream) -> TokenStream {
        let spares = self.plan.reuse.spares.iter().enumerate();
        let rooms: Vec<_> = spares
            .filter(|(_, spare)| matches!(spare.source, Source::Open { .. }))
            .map(|(number, _)| names::numbered("room", number).into_token_stream())
            .collect();
        if rooms.is_empty() {
            return rounds;
        }
        let (rt, all) = (self.rt, balanced(&rooms, &|left, right| quote!(#left.beside(#right))));
        let result = self.own_loop.is_shared().then(|| quote!(#rt::Ty::NEW));
        let result = result.unwrap_or_else(|| names::returns(self.caller).into_token_stream());
        quote! {
            #(let #rooms = #rt::Ty::NEW;)*
            #rt::with_room_for(#all, #result, #[inline(always)] move || { #rounds })
        }
    }

    /// Keeps rustc from calling a `mut` unneeded when the changes are now made to a successor.
    fn keep_mut(name: &proc_macro2::Ident) -> TokenStream {
        quote!(let _ = &mut #name;)
    }

    /// Moves a variable to a new one of its name, which drops sooner.
    pub(super) fn declare_again(variable: &Variable) -> TokenStream {
        let name = &variable.ident;
        let (keep_mut, mutability) =
            variable.is_mutable.then(|| (Self::keep_mut(name), quote!(mut))).unzip();
        quote! {
            #keep_mut
            #[allow(clippy::redundant_locals, clippy::used_underscore_binding, clippy::no_effect_underscore_binding)]
            let #mutability #name = #name;
        }
    }

    /// What follows a declaration: the types of shadowed variables, and room for opened values.
    ///
    /// An opened value is declared here, and the variables after it anew, so that all drop in the
    /// order that they did.
    pub(super) fn after_declaration(&self, declared: Declared) -> TokenStream {
        let (rt, mut statements, mut follows_opened) = (self.rt, TokenStream::new(), false);
        for &id in self.plan.declared.get(&declared).into_iter().flatten() {
            let (variable, name) = (&self.plan.variables[id], &self.plan.variables[id].ident);
            if let Some(&number) = self.noted.get(&Typed::Shadowed(id)) {
                let token = names::numbered("noted", number);
                statements.extend(quote!(#rt::never!({ #token.is(&#name); });));
            }
            if follows_opened {
                statements.extend(Self::declare_again(variable));
            }
            for &number in &variable.openings {
                let opened = names::numbered("opened", number);
                statements.extend(quote!(#[allow(unused_mut)] let mut #opened;));
                follows_opened = true;
            }
        }
        statements
    }

    pub(super) fn reuse(&self, edit: ReuseEdit, expr: Expr) -> Expr {
        let rt = self.rt;
        match (edit, expr) {
            (ReuseEdit::Use(number, used), expr) => {
                let [opener, opened, spare] =
                    ["opener", "opened", "spare"].map(|name| names::numbered(name, number));
                match (used, expr) {
                    (OpenUse::Whole, _) => {
                        parse_quote!(#rt::Opener::close(#opener, #opened, &mut #spare))
                    }
                    (OpenUse::Inside, Expr::Unary(_)) => parse_quote!(#opened.target),
                    (OpenUse::Inside, _) => parse_quote!(#opened),
                }
            }
            (ReuseEdit::Make(anchor), Expr::Call(call)) => {
                let Some(path) = syntax::as_path(&call.func) else { return Expr::Call(call) };
                if syntax::may_be_union_variant(path) {
                    return self.make_variant(&call, path, &self.spares(anchor));
                }
                let (new, spares) = (names::local("new"), self.spares(anchor));
                let is_own = self.is_std_function(&new, path);
                let mut make: syn::ExprMethodCall = parse_quote! {
                    ({ let #new = #path; #rt::Maker::new(#rt::decide!(#is_own), #new) }).make(#spares)
                };
                call.args.into_iter().for_each(|value| make.args.insert(0, value));
                Expr::MethodCall(make)
            }
            (ReuseEdit::Take(number, take), expr) => self.take(number, take, &expr),
            (_, expr) => expr,
        }
    }

    fn take(&self, number: usize, take: Take, expr: &Expr) -> Expr {
        let (rt, spare, gate) = (self.rt, names::numbered("spare", number), names::local("gate"));
        let [target, own, written] = ["target", "own", "written"].map(names::local);
        let method = if matches!(take, Take::Unpack) { quote!(unpack) } else { quote!(take) };
        let choice = |pointer: &dyn ToTokens, question: TokenStream, as_written: &dyn ToTokens| {
            quote!({
                let #gate = #rt::decide!({ #question });
                #[allow(unreachable_code)]
                if #gate.holds() { #gate.pass(); #gate.#method(#pointer, &mut #spare) } else { #as_written }
            })
        };
        let taken = match (take, expr) {
            (Take::Dereference, Expr::Unary(syn::ExprUnary { expr: pointer, .. })) => {
                // A box of a `Copy` value or a reference may be used again.
                let question = quote! {
                    let #target = #rt::type_of(&#pointer).unboxed();
                    #rt::type_of(&#pointer).is_box().and(#target.is_copy().or(#target.is_reference()).negated())
                };
                choice(pointer, question, expr)
            }
            (Take::IntoValue, Expr::MethodCall(syn::ExprMethodCall { receiver, .. })) => {
                choice(receiver, quote!(#rt::type_of(&#receiver).is_deep_box()), expr)
            }
            (Take::Unpack, Expr::MethodCall(syn::ExprMethodCall { receiver, .. })) => {
                choice(receiver, quote!(#rt::type_of(&#receiver).is_union()), expr)
            }
            (Take::UnwrapOrClone, Expr::Call(call)) => {
                let (Some(path), function, pointer) =
                    (syntax::as_path(&call.func), names::local("unwrap"), names::local("pointer"))
                else {
                    return expr.clone();
                };
                let is_own = quote! {
                    #function(#pointer);
                    let #own = (#rt::Rc::<_>::unwrap_or_clone, #rt::Arc::<_>::unwrap_or_clone);
                    let #target = #rt::type_of(&#pointer).cloneable_target();
                    (#target.accept(#own.0(#rt::Ty::NEW.any())), #target.accept(#own.1(#rt::Ty::NEW.any())));
                    let #written = #rt::type_of(&#function);
                    #written.and(#rt::type_of(&#own.0)).same().or(#written.and(#rt::type_of(&#own.1)).same())
                };
                let (argument, choice) =
                    (&call.args[0], choice(&pointer, is_own, &quote!(#function(#pointer))));
                let bound = binding(&pointer, &quote!((#argument)), &choice);
                quote!({ let #function = #path; #bound })
            }
            _ => return expr.clone(),
        };
        parse_quote!(#taken)
    }
}
