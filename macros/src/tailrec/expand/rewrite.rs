//! The one pass that changes a body, by looking each node up in the plan.
//!
//! A node is known by its address, so it is looked up before it is moved, and its children are
//! changed first. Later siblings go before earlier ones, since a site repeats what follows it.

use std::collections::{HashMap, HashSet};
use std::mem;

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::visit_mut::{self, VisitMut};
use syn::{Block, Expr, ExprBlock, Item, Stmt, parse_quote};

use super::{Expander, block_around, call_around, names, statements};
use crate::tailrec::plan::{After, Call, Declared, OpenUse, Site, Source, Step, Take, Typed};
use crate::tailrec::syntax::{self, Node};

#[derive(Clone, Copy)]
pub enum ReuseEdit {
    Take(usize, Take),
    Use(usize, OpenUse),
    Make(usize),
}

struct Rewriter<'a, 'e> {
    expander: &'e mut Expander<'a>,
    sites: HashMap<Node, (&'a Call, &'a Site)>,
    /// The ordinary method calls that `strict` has to prove are not recursive.
    suspects: HashMap<Node, &'a Call>,
    /// For each step that evaluates something before its operand, the steps down to it.
    preparing: HashMap<Node, &'a [Step]>,
    repeated: HashSet<Node>,
    reuse: HashMap<Node, ReuseEdit>,
    /// The spares that are declared before a node.
    spares: HashMap<Node, Vec<usize>>,
    /// The places where something follows a declaration.
    declarations: HashSet<Node>,
    /// In a closure that stays one. It must not capture anything of ours.
    in_closure: bool,
}

impl Expander<'_> {
    pub(super) fn rewrite(&mut self, body: &mut Block) {
        let plan = self.plan;
        let suspects = plan.calls.iter().filter(|call| self.is_strict && call.outcome.is_err());
        let mut rewriter = Rewriter {
            suspects: suspects.filter_map(|call| Some((call.node?, call))).collect(),
            expander: self,
            sites: HashMap::new(),
            preparing: HashMap::new(),
            repeated: HashSet::new(),
            reuse: HashMap::new(),
            spares: HashMap::new(),
            declarations: HashSet::new(),
            in_closure: false,
        };
        for (call, site) in plan.sites() {
            rewriter.index_site(call, site);
        }
        rewriter.index_reuse();
        rewriter.visit_block_mut(body);
    }

    /// Declares the tokens that hold the types of temporaries and shadowed variables.
    pub(super) fn type_tokens(&self) -> TokenStream {
        let (rt, tokens) =
            (self.rt, (0..self.noted.len()).map(|number| names::numbered("noted", number)));
        quote!(#(let #tokens = #rt::Ty::NEW;)*)
    }
}

impl<'a> Rewriter<'a, '_> {
    fn index_site(&mut self, call: &'a Call, site: &'a Site) {
        self.sites.extend(call.node.map(|node| (node, (call, site))));
        self.repeated.extend(site.after.iter().map(After::node));
        for (position, step) in site.steps.iter().enumerate().filter(|(_, step)| step.prepares()) {
            self.preparing.insert(step.node, &site.steps[..=position]);
        }
        if call.has_consent() || self.expander.is_strict {
            for step in site.steps.iter().filter(|step| step.is_closure()) {
                self.expander.demanded.entry(step.id).or_default().push(call);
            }
        }
        for value in site.checks.iter().filter_map(|check| check.clone().value().copied()) {
            if let Typed::Shadowed(id) = value {
                self.index_declaration(id);
            }
            if !matches!(value, Typed::Variable(_) | Typed::Item(_)) {
                let number = self.expander.noted.len();
                self.expander.noted.entry(value).or_insert(number);
            }
        }
    }

    fn index_declaration(&mut self, variable: usize) {
        if let Declared::At(node) = self.expander.plan.variables[variable].declared {
            self.declarations.insert(node);
        }
    }

    fn index_reuse(&mut self) {
        let reuse = &self.expander.plan.reuse;
        self.reuse
            .extend(reuse.makers.iter().map(|&(node, anchor)| (node, ReuseEdit::Make(anchor))));
        for (number, spare) in reuse.spares.iter().enumerate() {
            self.spares.entry(spare.anchor).or_default().push(number);
            match &spare.source {
                Source::Take(node, take) => {
                    self.reuse.insert(*node, ReuseEdit::Take(number, *take));
                }
                Source::Open { variable, uses, .. } => {
                    self.index_declaration(*variable);
                    self.reuse.extend(
                        uses.iter().map(|&(node, used)| (node, ReuseEdit::Use(number, used))),
                    );
                }
            }
        }
    }

    fn before(&self, node: Node) -> TokenStream {
        let spares = self.spares.get(&node).filter(|_| !self.in_closure);
        spares.into_iter().flatten().map(|&spare| self.expander.declare_spare(spare)).collect()
    }

    fn after_declaration(&self, node: Node) -> Option<TokenStream> {
        (self.declarations.contains(&node) && !self.in_closure)
            .then(|| self.expander.after_declaration(Declared::At(node)))
    }

    fn visit_children(&mut self, expr: &mut Expr, node: Node) {
        match expr {
            Expr::Call(call) => {
                call.args.iter_mut().rev().for_each(|argument| self.visit_expr_mut(argument));
                self.visit_expr_mut(&mut call.func);
            }
            Expr::Tuple(tuple) => {
                tuple.elems.iter_mut().rev().for_each(|element| self.visit_expr_mut(element));
            }
            Expr::Array(array) => {
                array.elems.iter_mut().rev().for_each(|element| self.visit_expr_mut(element));
            }
            Expr::Struct(literal) => {
                literal.rest.iter_mut().for_each(|base| self.visit_expr_mut(base));
                for field in literal.fields.iter_mut().rev() {
                    self.visit_expr_mut(&mut field.expr);
                    if !matches!(field.expr, Expr::Path(_)) {
                        field.colon_token.get_or_insert_default();
                    }
                }
            }
            Expr::MethodCall(call) if self.is_inlined(node) => {
                self.visit_expr_mut(&mut call.receiver);
                if let Some(Expr::Closure(closure)) = call.args.first_mut().map(syntax::bare_mut) {
                    self.visit_expr_mut(&mut closure.body);
                }
            }
            Expr::Closure(_) | Expr::Async(_) => {
                let outer = mem::replace(&mut self.in_closure, true);
                visit_mut::visit_expr_mut(self, expr);
                self.in_closure = outer;
            }
            _ => visit_mut::visit_expr_mut(self, expr),
        }
    }

    fn is_inlined(&self, node: Node) -> bool {
        let step = self.preparing.get(&node).and_then(|steps| steps.last());
        step.is_some_and(Step::is_closure)
    }

    fn note_type(&self, expr: &mut Expr, node: Node) {
        let (rt, noted) = (self.expander.rt, &self.expander.noted);
        if let Some(&number) = noted.get(&Typed::Temporary(node)) {
            let token = names::numbered("noted", number);
            *expr = call_around(&quote!(#token.noted()), mem::replace(expr, Expr::PLACEHOLDER));
        }
        if let Some(&number) = noted.get(&Typed::Iterator(node)) {
            let token = names::numbered("noted", number);
            *expr = parse_quote!(#token.of(#rt::IntoIterator::into_iter(#expr)));
        }
    }
}

/// An arm drops its temporaries before the variables around it, which they may borrow.
fn in_arm(body: Expr) -> Expr {
    super::in_arm(parse_quote!(()), body)
}

impl VisitMut for Rewriter<'_, '_> {
    fn visit_item_mut(&mut self, _: &mut Item) {}

    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        let node = Node::of(expr);
        let as_written = match expr {
            Expr::MethodCall(call) if self.is_inlined(node) => call.args.first().cloned(),
            _ => None,
        };
        // Such a pointer is made only if the call does not loop.
        let wraps_site = matches!(expr, Expr::Call(call) if call.args.iter().any(|argument| self.sites.contains_key(&Node::of(argument))));
        self.visit_children(expr, node);

        if let Some(&steps) = self.preparing.get(&node) {
            *expr = self.expander.prepare(
                steps,
                mem::replace(expr, Expr::PLACEHOLDER),
                as_written.as_ref(),
            );
        } else if let Some((call, site)) = self.sites.get(&node) {
            *expr = self.expander.site(call, site, mem::replace(expr, Expr::PLACEHOLDER));
        } else if let Some(&edit) =
            self.reuse.get(&node).filter(|_| !self.in_closure && !wraps_site)
        {
            *expr = self.expander.reuse(edit, mem::replace(expr, Expr::PLACEHOLDER));
        } else if let Some(call) = self.suspects.get(&node) {
            *expr = self.expander.prove_not_recursive(call, expr);
        }
        self.note_type(expr, node);
        let before = self.before(node);
        if !before.is_empty() {
            *expr = block_around(&before, mem::replace(expr, Expr::PLACEHOLDER));
        }
        if let Some(declared) = self.after_declaration(node) {
            *expr = block_around(&declared, in_arm(mem::replace(expr, Expr::PLACEHOLDER)));
        }
        if self.repeated.contains(&node) {
            self.expander.repeated.insert(node, expr.to_token_stream());
        }
    }

    fn visit_block_mut(&mut self, body: &mut Block) {
        let node = Node::of(body);
        let mut additions = Vec::new();
        for stmt in body.stmts.iter_mut().rev() {
            let node = Node::of(stmt);
            self.visit_stmt_mut(stmt);
            let after = self.after_declaration(node);
            if self.repeated.contains(&node) {
                self.expander.repeated.insert(node, quote!(#stmt #after));
            }
            additions.push((self.before(node), after.unwrap_or_default()));
        }
        for (stmt, (before, after)) in
            mem::take(&mut body.stmts).into_iter().zip(additions.into_iter().rev())
        {
            body.stmts
                .extend(statements(&before).into_iter().chain([stmt]).chain(statements(&after)));
        }
        if let Some(declared) = self.after_declaration(node) {
            let inner = Block { brace_token: body.brace_token, stmts: mem::take(&mut body.stmts) };
            let inner = Expr::Block(ExprBlock { attrs: Vec::new(), label: None, block: inner });
            body.stmts = statements(&declared);
            body.stmts.push(Stmt::Expr(in_arm(inner), None));
        }
    }
}
