//! The walk over the item, which keeps track of what is in scope.

use std::mem;

use proc_macro2::TokenStream;
use quote::ToTokens;
use syn::spanned::Spanned;
use syn::{Attribute, Block, Expr, ExprAssign, Item, Pat, Stmt, UnOp};

use super::Writer;
use super::for_loop::Looping;
use super::loans::{Due, Loan};
use super::names::{Names, Usage};
use super::variables::Variables;
use crate::body::code::{self, code};
use crate::body::syntax::{self, Place, Projection};
use crate::common::attributes;
use crate::common::diagnostics::Errors;
use crate::common::visit_mut::{self, VisitMut};

#[expect(clippy::struct_excessive_bools, reason = "they are independent")]
pub struct Walker {
    pub writer: Writer,
    pub variables: Variables,
    pub errors: Errors,
    pub loans: Vec<Loan>,
    pub due: Due,
    /// Whether the code runs at compile time, where the hidden methods cannot.
    pub is_constant: bool,
    pub is_async: bool,
    /// Whether it is in a `let` that keeps a borrowed temporary.
    pub is_extending: bool,
    pub looping: Looping,
    /// Whether the item calls a macro that may have a pattern for a variant under `use Type::*`.
    pub may_hide_variant: bool,
}

impl Walker {
    pub fn new(writer: Writer, variables: Variables) -> Self {
        Self {
            writer,
            variables,
            errors: Errors::default(),
            loans: Vec::new(),
            due: Due::new(),
            is_constant: false,
            is_async: false,
            is_extending: false,
            looping: Looping::default(),
            may_hide_variant: false,
        }
    }

    /// Runs `walk`, and then forgets the variables and loans that it added.
    pub fn scoped<T>(&mut self, walk: impl FnOnce(&mut Self) -> T) -> T {
        let (variables, loans) = (self.variables.mark(), self.loans.len());
        let result = walk(self);
        self.variables.leave(variables);
        self.loans.truncate(loans);
        self.due.retain(|&loan, _| loan < loans);
        result
    }

    /// Walks code that captures the variables around it, by `move` or not, and has the rest to itself.
    pub fn enclosed(&mut self, is_move: bool, walk: impl FnOnce(&mut Self)) {
        let outer = (self.is_constant, self.is_async, self.variables.moved_below);
        self.variables.depth += 1;
        if is_move {
            self.variables.moved_below = self.variables.depth;
        }
        self.scoped(walk);
        self.variables.depth -= 1;
        (self.is_constant, self.is_async, self.variables.moved_below) = outer;
    }

    /// Walks an expression whose temporaries end with it. `before` is put in front.
    pub fn branch(&mut self, body: &mut Expr, before: &TokenStream) {
        let ending = self.ending_loans(|this| this.visit_expr_mut(body));
        if !before.is_empty() || !ending.is_empty() {
            code::wrap(body, &code!({ #before #ending match () { () => __fill } }));
        }
    }

    /// The same for a block.
    pub fn body(&mut self, block: &mut Block, before: &TokenStream) {
        self.visit_block_mut(block);
        if !before.is_empty() {
            let inner =
                Block { brace_token: block.brace_token, stmts: mem::take(&mut block.stmts) };
            let inner =
                Expr::Block(syn::ExprBlock { attrs: Vec::new(), label: None, block: inner });
            block.stmts = code::statements(before);
            block.stmts.push(Stmt::Expr(
                code::fill(
                    &code!(match () {
                        () => __fill,
                    }),
                    [inner],
                ),
                None,
            ));
        }
    }

    /// Walks the parts of a place that are not on the way to it.
    fn inside_place(&mut self, expr: &mut Expr) {
        match syntax::bare_mut(expr) {
            Expr::Field(field) => self.inside_place(&mut field.base),
            Expr::Unary(unary) if matches!(unary.op, UnOp::Deref(_)) => {
                self.inside_place(&mut unary.expr);
            }
            Expr::Index(index) => {
                self.inside_place(&mut index.expr);
                self.visit_expr_mut(&mut index.index);
            }
            _ => {}
        }
    }

    pub fn spell_out(&mut self, path: &mut syn::Path, usage: Usage) {
        if let Err(error) = self.writer.names.spell_out(path, usage) {
            self.errors.push_new(error);
        }
    }

    /// A loan ends after the new value is evaluated, and the old one's rests are dropped once it is stored.
    fn assignment(&mut self, expr: &mut Expr) {
        let Expr::Assign(ExprAssign { left, right, .. }) = expr else { return };
        self.visit_expr_mut(right);
        let (ending, rt) = (self.ending_loans(|this| this.visit_expr_mut(left)), &self.writer.rt);
        if !ending.is_empty() {
            code::wrap(right, &code!(#rt::first(__fill, { #ending })));
        }
        let place = Place::of(left);
        let is_whole = place.path().iter().all(|step| *step == Projection::Deref);
        match syntax::as_ident(place.root).and_then(|own| self.variables.find(own)) {
            Some(variable) if self.variables.is_captured(variable) => {}
            Some(variable) if is_whole => {
                let rests = self.variables.rests(variable.id);
                if !rests.is_empty() {
                    code::wrap(expr, &code!(#rt::first(__fill, { #(#rests = #rt::None;)* })));
                }
            }
            _ => syntax::words(left).iter().for_each(|word| self.variables.refuse_if_mutable(word)),
        }
    }

    /// Walks an item or a method, with the types that its own attributes add.
    fn item<T: ToTokens>(
        &mut self,
        item: &mut T,
        attrs: fn(&mut T) -> Option<&mut Vec<Attribute>>,
        walk: fn(&mut Self, &mut T),
    ) {
        let own = attrs(item).map_or(&mut [][..], |attrs| &mut attrs[..]);
        let has = |name| attributes::has_named(own, name);
        let (is_looped, reuses) = (has("tailrec_mod_constr"), has("reuse_cells"));
        let types = super::take_types(own, &mut self.errors);
        let outer = (self.writer.names.clone(), self.writer.is_for_loop, self.looping.clone());
        let (due, may_hide_variant) =
            (mem::take(&mut self.due), mem::take(&mut self.may_hide_variant));
        self.writer.names.add_types(&types);
        self.writer.is_for_loop |= is_looped || reuses;
        if is_looped {
            self.looping.add_functions(item);
        }
        self.enclosed(false, |this| {
            this.is_constant = true;
            walk(this, item);
        });
        (self.writer.names, self.writer.is_for_loop, self.looping) = outer;
        self.due = due;
        // With its import gone, that variant would be a variable, which matches anything.
        if mem::replace(&mut self.may_hide_variant, may_hide_variant) {
            if let Some(attrs) = attrs(item) {
                attrs.push(syn::parse_quote!(#[deny(non_snake_case)]));
            }
        }
    }

    /// Declares the variables of `pattern`, and gives the statements that go beside them.
    pub fn declare(&mut self, pattern: &Pat) -> TokenStream {
        let mark = self.variables.mark();
        self.variables.declare(pattern, None);
        self.variables.beside(mark, &self.writer.rt)
    }

    /// Declares them where no statement can follow.
    pub fn declare_without_rests(&mut self, pattern: &Pat) {
        let mark = self.variables.mark();
        self.variables.declare(pattern, None);
        self.variables.refuse_from(mark);
    }
}

impl VisitMut for Walker {
    fn visit_item_mut(&mut self, item: &mut Item) {
        self.item(item, attributes::of_item, |this, item| match item {
            Item::Fn(function) => this.function(&mut function.sig, &mut function.block),
            Item::Impl(block) => {
                this.writer.names.enter_impl(&block.self_ty);
                visit_mut::visit_item_impl_mut(this, block);
            }
            Item::Mod(syn::ItemMod { content: Some((_, items)), .. }) => {
                if let Err(error) = this.writer.names.enter_module(items) {
                    this.errors.push(error);
                }
                items.retain(|item| !Names::is_emptied(item));
                for item in &mut *items {
                    this.visit_item_mut(item);
                }
                items.extend(this.writer.names.leave(&this.writer.rt));
            }
            Item::Macro(own) => this.unknown_tokens(&own.mac.tokens),
            _ => visit_mut::visit_item_mut(this, item),
        });
    }

    fn visit_impl_item_fn_mut(&mut self, method: &mut syn::ImplItemFn) {
        self.item(
            method,
            |own| Some(&mut own.attrs),
            |this, own| this.function(&mut own.sig, &mut own.block),
        );
    }

    fn visit_trait_item_fn_mut(&mut self, method: &mut syn::TraitItemFn) {
        self.item(
            method,
            |own| Some(&mut own.attrs),
            |this, own| {
                own.default.iter_mut().for_each(|body| this.function(&mut own.sig, body));
            },
        );
    }

    fn visit_const_param_mut(&mut self, parameter: &mut syn::ConstParam) {
        self.writer.names.add_constant(&parameter.ident);
    }

    fn visit_attribute_mut(&mut self, _: &mut Attribute) {}

    fn visit_block_mut(&mut self, block: &mut Block) {
        let items = block
            .stmts
            .iter_mut()
            .filter_map(|own| if let Stmt::Item(item) = own { Some(item) } else { None });
        self.writer.names.enter(items);
        self.scoped(|this| {
            let mut remaining = mem::take(&mut block.stmts);
            while !remaining.is_empty() {
                let (mut stmt, mut statements) = (remaining.remove(0), Vec::new());
                let ending = this.ending_loans(|this| match stmt {
                    Stmt::Item(ref item) if Names::is_emptied(item) => {}
                    Stmt::Local(local) => statements = this.local(local, &mut remaining),
                    _ => {
                        this.visit_stmt_mut(&mut stmt);
                        statements.push(stmt);
                    }
                });
                block.stmts.extend(code::statements(&ending).into_iter().chain(statements));
            }
        });
        let checks = self.writer.names.leave(&self.writer.rt);
        block.stmts.splice(..0, checks.into_iter().map(Stmt::Item));
    }

    fn visit_stmt_macro_mut(&mut self, call: &mut syn::StmtMacro) {
        self.statement_macro(&mut call.mac);
    }

    fn visit_macro_mut(&mut self, call: &mut syn::Macro) {
        self.macro_call(call);
    }

    fn visit_pat_mut(&mut self, written: &mut Pat) {
        match written {
            Pat::Ident(own)
                if own.by_ref.is_none() && own.mutability.is_none() && own.subpat.is_none() =>
            {
                match self.writer.names.spell_out_alone(&own.ident) {
                    Ok(Some(variant)) => *written = variant,
                    Ok(None) => {}
                    Err(error) => self.errors.push_new(error),
                }
                return;
            }
            Pat::TupleStruct(own) => self.spell_out(&mut own.path, Usage::Other),
            Pat::Struct(own) => self.spell_out(&mut own.path, Usage::Braced),
            Pat::Macro(own) => return self.unknown_tokens(&own.mac.tokens),
            _ => {}
        }
        visit_mut::visit_pat_mut(self, written);
    }

    fn visit_field_value_mut(&mut self, field: &mut syn::FieldValue) {
        let written = field.colon_token.is_none().then(|| field.expr.to_token_stream().to_string());
        self.visit_expr_mut(&mut field.expr);
        if written.is_some_and(|written| written != field.expr.to_token_stream().to_string()) {
            field.colon_token = Some(<_>::default());
        }
    }

    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        if let Some(route) = self.route(expr) {
            self.note_use(&route, Place::of(expr).root.span());
            return self.inside_place(expr);
        }
        match expr {
            Expr::Path(own) if own.qself.is_none() => self.spell_out(&mut own.path, Usage::Other),
            Expr::Struct(literal) => {
                self.spell_out(&mut literal.path, Usage::Braced);
                let spelling = self.looping.spelling(literal);
                visit_mut::visit_expr_struct_mut(self, literal);
                if let Some(calls) = self.literal(literal, spelling.as_ref()) {
                    *expr = calls;
                }
            }
            Expr::Paren(own) if matches!(*own.expr, Expr::Struct(_)) && own.attrs.is_empty() => {
                self.visit_expr_mut(&mut own.expr);
                // A call does not need the parentheses, and rustc would warn of them.
                if !matches!(*own.expr, Expr::Struct(_)) {
                    *expr = code::take(&mut own.expr);
                }
            }
            Expr::Assign(_) => self.assignment(expr),
            Expr::Unsafe(own) => {
                self.visit_block_mut(&mut own.block);
                self.note_unsafe(own.unsafe_token.span);
            }
            Expr::Await(own) => {
                self.visit_expr_mut(&mut own.base);
                self.note_await(own.await_token.span);
            }
            Expr::Match(_) => self.match_expression(expr),
            Expr::If(own) => {
                self.conditional(&mut own.cond, &mut own.then_branch);
                own.else_branch.iter_mut().for_each(|(_, other)| self.branch(other, &code!()));
            }
            Expr::While(own) => self.conditional(&mut own.cond, &mut own.body),
            Expr::ForLoop(own) => {
                self.visit_expr_mut(&mut own.expr);
                self.visit_pat_mut(&mut own.pat);
                self.scoped(|this| {
                    let beside = this.declare(&own.pat);
                    this.body(&mut own.body, &beside);
                });
            }
            Expr::Closure(own) => self.closure(own),
            Expr::Async(own) => self.enclosed(own.capture.is_some(), |this| {
                (this.is_constant, this.is_async) = (false, true);
                this.visit_block_mut(&mut own.block);
            }),
            Expr::Const(own) => {
                let is_constant = mem::replace(&mut self.is_constant, true);
                self.visit_block_mut(&mut own.block);
                self.is_constant = is_constant;
            }
            _ => visit_mut::visit_expr_mut(self, expr),
        }
    }
}
