//! What goes around the user's expressions to ask rustc about them.

use std::collections::HashMap;

use proc_macro2::TokenStream;
use syn::{Expr, ExprMacro, Stmt};

use super::Rewriter;
use crate::body::code::{self, code, local};
use crate::body::syntax::Node;
use crate::tailrec::flow::Trust;
use crate::tailrec::frame::{self, Handling};
use crate::tailrec::plan::{Needs, Noted};

/// The templates that ask about the type of each expression, innermost first.
pub fn around(needs: &Needs, is_async: bool) -> HashMap<Node, Vec<TokenStream>> {
    let mut questions = HashMap::<_, Vec<_>>::new();
    // A wrapper that is left behind would count against `Send`, even when it is empty.
    let noted = if is_async { code!(take()) } else { code!(0) };
    for probe in needs.probes.values() {
        let (statements, note) =
            (&probe.statements, frame::note(&[(Handling::Moved, &[local("probed")])]));
        questions.entry(probe.node).or_default().push(code!({
            __rt::types!(__probed);
            #note
            match __probed.noted(__fill) {
                __value => {
                    __rt::never!({ #statements });
                    __value
                }
            }
            .#noted
        }));
    }
    for (&value, (node, how)) in &needs.noted {
        let token = code::temporary(value);
        questions.entry(*node).or_default().push(match how {
            Noted::Value => code!(#token.noted(__fill).#noted),
            Noted::Iterator => code!(#token.of(__rt::core::iter::IntoIterator::into_iter(__fill))),
            Noted::Inside(inner) => code!({
                __rt::never!(#token.is(&(#inner)));
                __fill
            }),
        });
    }
    questions
}

impl Rewriter<'_, '_> {
    /// Has rustc confirm what the analysis took the macro call at `node` for.
    pub(super) fn confirm(&self, call: &mut Expr, node: Node) {
        let path = if let Expr::Macro(written) = call { Some(&written.mac.path) } else { None };
        let templates = [
            (
                Trust::Polls,
                code!({
                    __rt::only_polls!(#path);
                    __fill
                }),
            ),
            (
                Trust::IsStd,
                code!({
                    #[allow(unused_imports)]
                    use __rt::std_macros::*;
                    __fill
                }),
            ),
            (Trust::DeclaresNothing, code!((__fill))),
            (
                Trust::Diverges,
                code!({
                    (__fill);
                    __rt::unreached!();
                }),
            ),
        ];
        for (_, template) in
            templates.iter().filter(|(trust, _)| self.trusted.contains(&(node, *trust)))
        {
            code::wrap(call, template);
        }
    }

    pub(super) fn confirm_statement(&self, stmt: &mut Stmt, node: Node) {
        let Stmt::Macro(written) = stmt else { return };
        let mut call =
            Expr::Macro(ExprMacro { attrs: written.attrs.clone(), mac: written.mac.clone() });
        self.confirm(&mut call, node);
        if !matches!(call, Expr::Macro(_)) {
            let needs_semicolon = self.trusted.contains(&(node, Trust::DeclaresNothing));
            *stmt = Stmt::Expr(call, written.semi_token.or(needs_semicolon.then(<_>::default)));
        }
    }
}
