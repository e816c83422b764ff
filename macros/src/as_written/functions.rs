//! Walks a function or a closure, with its parameters in scope.

use std::mem;

use proc_macro2::Ident;
use quote::ToTokens;
use syn::{Block, Error, Expr, ExprClosure, FnArg, Pat, Signature, parse_quote};

use super::shape;
use super::variables::Declaration;
use super::walk::Walker;
use crate::body::code::{self, numbered};
use crate::body::pattern;
use crate::common::visit_mut::VisitMut;

impl Walker {
    pub fn function(&mut self, signature: &mut Signature, body: &mut Block) {
        let outer = mem::take(&mut self.errors);
        self.visit_generics_mut(&mut signature.generics);
        (self.is_constant, self.is_async) =
            (signature.constness.is_some(), signature.asyncness.is_some());
        self.looping.enter(&signature.output);
        let mark = self.variables.mark();
        for input in &mut signature.inputs {
            match input {
                FnArg::Typed(typed) => self.parameter(&mut typed.pat, Some(&typed.ty), mark),
                FnArg::Receiver(receiver) => {
                    let kind = match &receiver.kind {
                        syn::ReceiverKind::Reference(_, _, Some(_)) => Declaration::UniqueReference,
                        syn::ReceiverKind::Reference(..) => Declaration::SharedReference,
                        syn::ReceiverKind::Typed(_, ty) => Declaration::of(ty),
                        _ => Declaration::Unknown,
                    };
                    let name = Ident::new("self", receiver.self_token.span);
                    self.variables.declare_one(&name, receiver.mutability.is_some(), kind);
                }
            }
        }
        self.body(body, &self.variables.beside(mark, &self.writer.rt));
        // rustc then reports nothing that follows from what was refused.
        if let Err(errors) = mem::replace(&mut self.errors, outer).finish() {
            let errors = errors.into_iter().map(Error::into_compile_error);
            *body = parse_quote!({ #(#errors);* });
        }
    }

    pub fn closure(&mut self, own: &mut ExprClosure) {
        self.enclosed(own.capture.is_some(), |this| {
            (this.is_constant, this.is_async) = (false, own.asyncness.is_some());
            let mark = this.variables.mark();
            own.inputs.iter_mut().for_each(|input| this.parameter(input, None, mark));
            let beside = this.variables.beside(mark, &this.writer.rt);
            let was_block = matches!(*own.body, Expr::Block(_));
            this.branch(&mut own.body, &beside);
            // A closure captures by the edition of its first and last token.
            if !was_block || !beside.is_empty() {
                let braces = quote::quote_spanned!(own.inputs_begin.span=> { __fill });
                if let (Expr::Block(body), Expr::Block(user)) =
                    (&mut *own.body, code::fill(&braces, []))
                {
                    body.block.brace_token = user.block.brace_token;
                }
            }
        });
    }

    /// Declares a parameter. The first of its function is at `first`.
    fn parameter(&mut self, written: &mut Pat, ty: Option<&syn::Type>, first: usize) {
        if let Pat::Type(typed) = written {
            return self.parameter(&mut typed.pat, Some(&typed.ty), first);
        }
        self.visit_pat_mut(written);
        let mut named = written.clone();
        // It has to be declared again if there are rests before it.
        if matches!(written, Pat::Wild(_)) {
            named =
                shape::pattern(&numbered("parameter", self.variables.mark()).into_token_stream());
            if !self.variables.beside(first, &self.writer.rt).is_empty() {
                *written = named.clone();
            }
        } else if !pattern::leaves_nothing(written)
            && !ty.is_some_and(|ty| Declaration::of(ty).is_reference())
        {
            self.variables.refuse_from(first);
        }
        self.variables.declare(&named, ty);
    }
}
