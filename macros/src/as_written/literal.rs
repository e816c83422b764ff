//! Builds `Type::Variant { .. }`, which is no expression for a union, with the type's hidden methods.

use std::mem;

use proc_macro2::Ident;
use syn::{Expr, ExprStruct, Member};

use super::definition::{self, IN_ORDER, LITERAL};
use super::for_loop::Literal;
use super::walk::Walker;
use crate::body::code::{self, code};
use crate::body::extending::extends_temporary;
use crate::common::diagnostics::located;

impl Walker {
    /// The calls that take the place of `literal`, if it is such a variant.
    pub fn literal(&self, literal: &mut ExprStruct, spelling: Option<&Literal>) -> Option<Expr> {
        let head = self.writer.names.variant(&literal.path).filter(|_| !self.is_constant)?;
        // A call would not keep that temporary.
        (!(self.is_extending && literal.fields.iter().any(|field| extends_temporary(&field.expr))))
            .then_some(())?;
        let mut members: Vec<&Ident> = Vec::new();
        for field in &literal.fields {
            // rustc reports a name that is given twice.
            let Member::Named(name) = &field.member else { return None };
            members.push(Some(name).filter(|name| !members.contains(name))?);
        }
        (literal.dot2_token.is_none() && literal.qself.is_none()).then_some(())?;
        let (rt, count, fills) =
            (&self.writer.rt, members.len(), members.iter().map(|_| code!(__fill)));
        let template = match spelling {
            Some(Literal::Unchanged) => return None,
            Some(Literal::Positional) => {
                let (method, order) =
                    (head.hidden(IN_ORDER), definition::order(members.iter().copied()));
                let order = located(code!(#order), head.span());
                code!(#method::<#order>(#(#fills),*))
            }
            None => {
                let (method, count) =
                    (head.hidden(LITERAL), located(code!(#rt::Count::<#count>), head.span()));
                let values: Vec<_> = members.iter().map(|_| self.writer.fresh("value")).collect();
                let filling = code!(#(__fields.#members = #rt::Some(#values);)*);
                code!(#method(#count, |__fields, (#(#values,)*)| { #filling }).with((#(#fills,)*)))
            }
        };
        let mut calls = code::fill(
            &template,
            mem::take(&mut literal.fields).into_iter().map(|field| field.expr),
        );
        if let Expr::Call(syn::ExprCall { attrs, .. })
        | Expr::MethodCall(syn::ExprMethodCall { attrs, .. }) = &mut calls
        {
            *attrs = mem::take(&mut literal.attrs);
        }
        Some(calls)
    }
}
