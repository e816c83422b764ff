//! Rewrites each `match`, `if let`, `while let` and `let` that has a variant in a pattern.

use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, quote_spanned};
use syn::spanned::Spanned;
use syn::visit_mut::VisitMut;
use syn::{Arm, BinOp, Block, Error, Expr, ExprLet, Local, Pat, Stmt, parse_quote};

use super::bind::Slots;
use super::case::{Access, Case, Subject};
use super::shape;
use super::variables::Kind;
use super::walk::{Loan, Route, Walker};
use crate::tailrec::code::{self, code};
use crate::tailrec::pattern;
use crate::tailrec::syntax::{self, Place, Projection, bare};

/// An expression that patterns are matched against.
struct Scrutinee {
    subject: Subject,
    /// The places that a reference in it may borrow.
    places: Vec<Route>,
    /// The variable, if all that it drops is the matched value.
    owner: Option<usize>,
    /// For a temporary: a tuple beside it for what each pattern leaves over, and the length of that.
    rests: (Ident, usize),
}

impl Scrutinee {
    /// The expression, with its rests if it has any. They are dropped just before it.
    fn template(&self, rt: &TokenStream) -> TokenStream {
        let empty = (0..self.rests.1).map(|_| code!(#rt::None));
        if self.rests.1 == 0 { code!(__fill) } else { code!(((#(#empty,)*), __fill)) }
    }

    /// A pattern for that.
    fn around(&self, pattern: &dyn ToTokens, has_rest: bool) -> TokenStream {
        match &self.rests {
            (_, 0) => code!(#pattern),
            (rests, _) if has_rest => code!((ref mut #rests, #pattern)),
            _ => code!((_, #pattern)),
        }
    }
}

impl Case {
    /// The pattern and the value that declare its slots.
    fn slots(&self, rt: &TokenStream) -> (TokenStream, TokenStream) {
        let Slots { copies, lent } = &self.slots;
        let empty = copies.iter().chain(lent).map(|_| code!(#rt::None));
        (code!((#(mut #copies,)* #(mut #lent,)*)), code!((#(#empty,)*)))
    }

    /// The statements that bind the user's variables.
    fn binding(&self, attrs: &dyn ToTokens, rt: &TokenStream) -> TokenStream {
        let (Some(values), (slots, empty)) = (&self.values, self.slots(rt)) else { return code!() };
        let (names, allowances) = (&self.names, allowances());
        code!(let #slots = #empty; #attrs #allowances let #names = #values;)
    }
}

/// For code that repeats the user's patterns.
fn allowances() -> TokenStream {
    code!(#[allow(irrefutable_let_patterns, unreachable_code, unused_assignments, unused_parens)])
}

impl Walker {
    /// Declares the variables of `pattern`, and gives the statements that go beside them.
    pub fn declare(&mut self, pattern: &Pat) -> TokenStream {
        let mark = self.variables.mark();
        self.variables.declare(pattern, None);
        self.variables.beside(mark, &self.writer.rt)
    }

    fn needs_rewriting(&self, pattern: &Pat) -> bool {
        !self.is_constant && !matches!(pattern, Pat::Type(_)) && self.writer.has_variant(pattern)
    }

    fn scrutinee(&self, expr: &Expr) -> Scrutinee {
        let place = Place::of(expr);
        let variable =
            syntax::as_ident(place.root).and_then(|name| Some((name, self.variables.find(name)?)));
        let is_whole = place.projections.is_empty();
        let access = match variable {
            Some((_, own)) if is_whole && own.kind.is_reference() => Access::Reference,
            Some((_, own))
                if own.kind != Kind::SharedReference
                    && !self.variables.is_captured(own)
                    && place.is_simple() =>
            {
                Access::Place(expr.to_token_stream())
            }
            None if is_whole && !matches!(place.root, Expr::Path(_)) => Access::Temporary,
            _ => Access::Borrowed,
        };
        let is_owner = place.path().iter().all(|step| *step == Projection::Deref);
        let mut places = Vec::new();
        self.borrowed_places(expr, &mut places);
        Scrutinee {
            subject: Subject {
                access,
                variable: variable.filter(|_| is_whole).map(|(name, _)| name.clone()),
                // Nothing can be moved from behind a reference.
                only_borrows: self.is_references(expr)
                    || variable.is_some_and(|(_, own)| own.kind.is_reference()),
            },
            places,
            owner: variable.filter(|_| is_owner).map(|(_, own)| own.id),
            rests: (self.writer.fresh("rests"), 0),
        }
    }

    fn is_references(&self, expr: &Expr) -> bool {
        match bare(expr) {
            Expr::Reference(_) => true,
            Expr::Tuple(tuple) => tuple.elems.iter().all(|own| self.is_references(own)),
            other => syntax::as_ident(other)
                .and_then(|name| self.variables.find(name))
                .is_some_and(|own| own.kind.is_reference()),
        }
    }

    fn borrowed_places(&self, expr: &Expr, places: &mut Vec<Route>) {
        places.extend(self.route(expr));
        match Place::of(expr).root {
            Expr::Reference(own) if own.mutability.is_some() => {
                self.borrowed_places(&own.expr, places)
            }
            Expr::Try(own) => self.borrowed_places(&own.expr, places),
            Expr::MethodCall(call) => self.borrowed_places(&call.receiver, places),
            Expr::Tuple(tuple) => {
                tuple.elems.iter().for_each(|own| self.borrowed_places(own, places))
            }
            Expr::Call(call) => {
                let lent = call.args.iter().filter(|own| self.is_references(own));
                lent.for_each(|own| self.borrowed_places(own, places));
            }
            _ => {}
        }
    }

    /// The case, and whether it uses the scrutinee's rests. `None` after an error.
    fn case(
        &mut self,
        pattern: &Pat,
        guard: Option<&Expr>,
        scrutinee: &mut Scrutinee,
    ) -> Option<(Case, bool)> {
        let Scrutinee { subject, owner, rests: (rests, count), .. } = scrutinee;
        let (variables, before) = (&mut self.variables, *count);
        let case = self.writer.case(pattern, guard, subject, &mut || {
            if !matches!(subject.access, Access::Temporary) {
                return variables.new_rest((*owner)?).map(ToTokens::into_token_stream);
            }
            let position = syn::Index::from(*count);
            *count += 1;
            Some(code!(#rests.#position))
        });
        case.map_err(|error| self.errors.push(error)).ok().map(|case| (case, *count > before))
    }

    fn lend(&mut self, case: &Case, scrutinee: &Scrutinee) {
        let (places, slots) = (scrutinee.places.clone(), case.slots.lent.clone());
        self.loans.push(Loan { places, slots, depth: self.variables.depth });
    }

    pub fn match_expression(&mut self, expr: &mut Expr) {
        let Expr::Match(written) = expr else { return };
        let (span, mut scrutinee) = (written.expr.span(), self.scrutinee(&written.expr));
        self.visit_expr_mut(&mut written.expr);
        if let Access::Temporary = scrutinee.subject.access {
            scrutinee.rests.1 = 0;
        }
        let (mut before, mut unguarded, mut arms) = (TokenStream::new(), Vec::new(), Vec::new());
        let mut is_rewritten = false;
        for mut arm in std::mem::take(&mut written.arms) {
            let (mut pattern, mut guard) = match arm.pat {
                Pat::Guard(guarded) => (*guarded.pat, Some(*guarded.guard)),
                pattern => (pattern, None),
            };
            self.visit_pat_mut(&mut pattern);
            unguarded.extend(guard.is_none().then(|| pattern.clone()));
            let mut head = (pattern.to_token_stream(), false);
            self.scoped(|this| {
                let mark = this.variables.mark();
                this.variables.declare(&pattern, None);
                let mut statements = this.variables.beside(mark, &this.writer.rt);
                if let Some(guard) = &mut guard {
                    // A guard can move nothing, as if it were a closure's.
                    statements.extend(this.guard(&pattern, guard));
                }
                if this.needs_rewriting(&pattern) {
                    is_rewritten = true;
                    let Some((case, has_rest)) =
                        this.case(&pattern, guard.as_ref(), &mut scrutinee)
                    else {
                        return;
                    };
                    let attrs = guard.is_some().then(|| code!(#[allow(unused_variables)]));
                    statements = case
                        .binding(&attrs, &this.writer.rt)
                        .into_iter()
                        .chain(statements)
                        .collect();
                    this.lend(&case, &scrutinee);
                    before.extend(case.before);
                    (head, guard) = ((case.pattern, has_rest), Some(code::fill(&case.guard, [])));
                }
                this.branch(&mut arm.body, &statements);
            });
            arms.push((arm.attrs, head, guard, arm.body));
        }

        if is_rewritten && !unguarded.iter().any(pattern::is_irrefutable) {
            match self.writer.uncovered(&unguarded.iter().collect::<Vec<_>>(), span) {
                Ok((all, body)) => {
                    arms.push((Vec::new(), (code!(#all), false), None, parse_quote!(#body)))
                }
                Err(error) => self.errors.push(error),
            }
        }
        for (attrs, (pattern, has_rest), guard, body) in arms {
            let mut pat = shape::pattern(&scrutinee.around(&pattern, has_rest));
            if let Some(guard) = guard {
                let (if_token, guard) = (syn::Token![if](guard.span()), Box::new(guard));
                pat = Pat::Guard(syn::PatGuard {
                    attrs: Vec::new(),
                    pat: Box::new(pat),
                    if_token,
                    guard,
                });
            }
            written.arms.push(Arm {
                attrs,
                pat,
                fat_arrow_token: <_>::default(),
                body,
                comma: Some(<_>::default()),
            });
        }
        code::wrap(&mut written.expr, &scrutinee.template(&self.writer.rt));
        if !before.is_empty() {
            code::wrap(expr, &code!({ #before __fill }));
        }
    }

    /// Walks the guard of an arm, and gives the statements that go beside the variables of its `let`s.
    fn guard(&mut self, pattern: &Pat, guard: &mut Expr) -> TokenStream {
        if !has_let(guard) {
            // The guard has its own view of the arm's variables, with no rests beside them.
            self.scoped(|this| {
                let mark = this.variables.mark();
                this.variables.declare(pattern, None);
                this.variables.refuse_from(mark);
                this.visit_expr_mut(guard);
            });
            return code!();
        } else if self.needs_rewriting(pattern) {
            let message = "`#[as_written]` cannot bind in the guard of such an arm; move this `let` into the arm";
            self.errors.push(Error::new_spanned(&*guard, message));
        }
        self.chain(guard);
        code!()
    }

    /// Walks the condition and the block of an `if` or a `while`.
    pub fn conditional(&mut self, condition: &mut Expr, block: &mut Block) {
        self.scoped(|this| {
            let mut statements = TokenStream::new();
            if let Expr::Let(test) = condition {
                let (case, pattern) = this.test(test);
                statements.extend(case.map(|case| case.binding(&code!(), &this.writer.rt)));
                statements.extend(this.declare(&pattern));
            } else {
                this.chain(condition);
            }
            this.body(block, &statements);
        });
    }

    /// Walks a condition whose `let`s are seen by the tests after them, so that no statement can follow one.
    fn chain(&mut self, condition: &mut Expr) {
        match condition {
            Expr::Binary(both) if matches!(both.op, BinOp::And(_)) => {
                self.chain(&mut both.left);
                self.chain(&mut both.right);
            }
            Expr::Let(test) => {
                let ((case, pattern), mark, span) =
                    (self.test(test), self.variables.mark(), test.let_token.span);
                self.variables.declare(&pattern, None);
                self.variables.refuse_from(mark);
                if let Some(case @ Case { values: Some(values), names, .. }) = &case {
                    let ((slots, empty), allowances) = (case.slots(&self.writer.rt), allowances());
                    let values = code!({ #allowances let __values = #values; __values });
                    *condition = parse_condition(
                        &quote_spanned!(span=> #test && let #slots = #empty && let #names = #values),
                    );
                }
            }
            _ => self.visit_expr_mut(condition),
        }
    }

    /// Has the `let` of a condition only choose. Gives what binds after that, and the user's pattern.
    fn test(&mut self, test: &mut ExprLet) -> (Option<Case>, Pat) {
        let mut scrutinee = self.scrutinee(&test.expr);
        self.visit_expr_mut(&mut test.expr);
        self.visit_pat_mut(&mut test.pat);
        let pattern = (*test.pat).clone();
        let case =
            self.needs_rewriting(&pattern).then(|| self.case(&pattern, None, &mut scrutinee));
        let Some((case, has_rest)) = case.flatten() else { return (None, pattern) };
        let (rt, rests) = (&self.writer.rt, has_rest.then_some(&scrutinee.rests.0));
        let (carried, otherwise) = (case.carried.iter().chain(rests), code!(_ => #rt::None));
        let carried = code!((#(#carried,)*));
        *test.pat = shape::pattern(&code!(#rt::Some(#carried)));
        code::wrap(&mut test.expr, &self.choice(&case, &scrutinee, &carried, &otherwise));
        self.lend(&case, &scrutinee);
        (Some(case), pattern)
    }

    /// The template of an expression that is `Some(value)` if the case matches.
    fn choice(
        &self,
        case: &Case,
        scrutinee: &Scrutinee,
        value: &TokenStream,
        otherwise: &TokenStream,
    ) -> TokenStream {
        let (Case { before, pattern, guard, .. }, rt) = (case, &self.writer.rt);
        let (template, pattern) = (scrutinee.template(rt), scrutinee.around(pattern, true));
        code!(({ #before match #template { #pattern if #guard => #rt::Some(#value), #otherwise } }))
    }

    pub fn local(&mut self, mut local: Local) -> Vec<Stmt> {
        self.visit_pat_mut(&mut local.pat);
        let pattern = local.pat.clone();
        let mut statements = if self.needs_rewriting(&pattern) && local.init.is_some() {
            self.rewritten_local(local)
        } else {
            local.init.iter_mut().for_each(|init| self.visit_local_init_mut(init));
            let is_empty = local.init.is_none();
            let (statements, mark) = (vec![Stmt::Local(local)], self.variables.mark());
            if is_empty && syntax::as_binding(&pattern).is_none() {
                // They cannot be declared again.
                self.variables.declare(&pattern, None);
                self.variables.refuse_from(mark);
                return statements;
            }
            statements
        };
        statements.extend(code::statements(&self.declare(&pattern)));
        statements
    }

    fn rewritten_local(&mut self, mut local: Local) -> Vec<Stmt> {
        let (rt, written, attrs) = (self.writer.rt.clone(), local.pat.clone(), local.attrs.clone());
        let Some(init) = &mut local.init else { return Vec::new() };
        let (span, mut scrutinee) = (init.expr.span(), self.scrutinee(&init.expr));
        self.visit_expr_mut(&mut init.expr);
        let mut statements = Vec::new();
        let is_reference = matches!(bare(&init.expr), Expr::Reference(_));
        if matches!(scrutinee.subject.access, Access::Temporary)
            && (is_reference || pattern::has_ref(&written))
        {
            // The plain `let` keeps this temporary to the end of the block.
            let (kept, value) = (self.writer.fresh("kept"), code::take(&mut init.expr));
            statements.push(parse_quote!(#[allow(unused_mut)] let mut #kept = #value;));
            *init.expr = parse_quote!(#kept);
            scrutinee.subject.access =
                if is_reference { Access::Reference } else { Access::Borrowed };
            scrutinee.subject.variable = Some(kept);
        }
        let Some((case, _)) = self.case(&written, None, &mut scrutinee) else {
            return vec![Stmt::Local(local)];
        };
        let mut otherwise = code!(_ => #rt::None);
        if init.diverge.is_none() {
            match self.writer.uncovered(&[&written], span) {
                Ok((all, body)) => {
                    let all = scrutinee.around(&all, false);
                    otherwise = code!(#all => #body);
                }
                Err(error) => self.errors.push(error),
            }
        }

        // Temporaries end with the statement, so then the binding has to be a part of it.
        let binds_at_once = !Place::of(&init.expr).is_simple();
        let (carried, binding) = (&case.carried, case.binding(&code!(#(#attrs)*), &rt));
        let (pattern, value) = match &case.values {
            Some(values) if binds_at_once => {
                let (slots, empty) = case.slots(&rt);
                statements.extend(code::statements(&code!(let #slots = #empty;)));
                local.attrs.extend(
                    syn::parse::Parser::parse2(syn::Attribute::parse_outer, allowances())
                        .into_iter()
                        .flatten(),
                );
                (case.names.clone(), values.clone())
            }
            Some(_) => (code!((#(#carried,)*)), code!((#(#carried,)*))),
            None => (code!(()), code!(())),
        };
        code::wrap(&mut init.expr, &self.choice(&case, &scrutinee, &value, &otherwise));
        let (_, diverge) =
            init.diverge.get_or_insert_with(|| (<_>::default(), parse_quote!({ #rt::mismatch() })));
        if binds_at_once {
            self.lend(&case, &scrutinee);
        }
        self.visit_expr_mut(diverge);
        local.pat = shape::pattern(&code!(#rt::Some(#pattern)));
        statements.push(Stmt::Local(local));
        if !binds_at_once {
            statements.extend(code::statements(&binding));
            self.lend(&case, &scrutinee);
        }
        statements
    }
}

fn has_let(condition: &Expr) -> bool {
    match condition {
        Expr::Binary(both) => has_let(&both.left) || has_let(&both.right),
        other => matches!(other, Expr::Let(_)),
    }
}

fn parse_condition(tokens: &TokenStream) -> Expr {
    parse_quote!(#tokens)
}
