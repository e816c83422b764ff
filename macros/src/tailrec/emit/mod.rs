//! Writes the code. Nothing here can fail: the plans hold every decision.
//!
//! [`rewrite`] goes through a body once, and replaces each [`site`]. The body then becomes a [`round`]:
//! of a loop of its own in [`single`], or else of a [`step`], which [`shared`] or [`relay`] runs.

mod declare;
mod identity;
mod jump;
mod parameters;
mod receiver;
mod relay;
mod reuse;
mod rewrite;
mod round;
mod shared;
mod single;
mod site;
mod split;
mod step;

use std::collections::{BTreeSet, HashMap};

use proc_macro2::{Ident, TokenStream};
use quote::ToTokens;
use syn::{Item, ItemFn, ReturnType, Signature, Stmt};

use super::awaits;
use super::frame::{self, Handling};
use super::group::callees::{Callees, Home};
use super::group::{Container, Group, Member};
use super::loops::{Loop, Sharing};
use super::plan::{HAS_STOCK, Identity, Needs, Plan, Scope};
use crate::body::code::{self, code};
use crate::body::syntax::Node;
use crate::common::attributes::has_named;
use crate::common::options::Runtime;
use crate::common::show;

/// What is known while one member is written.
struct Emitter<'a> {
    runtime: &'a Runtime,
    callees: &'a Callees,
    container: &'a Container,
    plans: &'a [Plan],
    member: usize,
    is_strict: bool,
    may_loop: bool,
    own_loop: &'a Loop,
    identities: Vec<&'a Identity>,
    /// Whether the guard is around each site's ordinary call, since it cannot be around the body.
    guards_its_sites: bool,
    /// Those of all its sites.
    needs: Needs,
    /// The position of each site among the function's.
    site_numbers: HashMap<Option<Node>, usize>,
    /// The rewritten code of the fields and statements that sites repeat.
    repeated: HashMap<Node, TokenStream>,
    hoisted: Hoists,
}

/// The variables that the edits so far need to have declared before the body.
#[derive(Default)]
struct Hoists {
    /// The types of temporaries.
    noted: BTreeSet<Ident>,
    /// The verdicts on whether methods move their receivers.
    probed: BTreeSet<Ident>,
    /// Spares and gates.
    undecided: BTreeSet<Ident>,
    /// References to scrutinees.
    peeks: BTreeSet<Ident>,
}

impl Hoists {
    /// Also declares some more `types` and `verdicts`.
    fn declarations(&self, types: &[Ident], verdicts: &[Ident]) -> TokenStream {
        let Self { noted, probed, undecided, peeks } = self;
        let note = frame::note(&[(Handling::Moved, &Vec::from_iter(noted))]);
        let types: Vec<_> = noted.iter().chain(types).collect();
        let undecided: Vec<_> = probed.iter().chain(verdicts).chain(undecided).collect();
        let types = (!types.is_empty()).then(|| code!(__rt::types!(#(#types),*);));
        let undecided = (!undecided.is_empty()).then(|| code!(__rt::undecided!(#(#undecided),*);));
        code!(#types #note #undecided #(let mut #peeks;)*)
    }
}

/// A member's function, and the items that go beside it.
type Finished = (ItemFn, Vec<Item>);

pub fn group(
    group: Group,
    plans: &[Plan],
    loops: &[Loop],
    warnings: &[TokenStream],
    runtime: &Runtime,
) -> syn::Result<TokenStream> {
    let Group { container, members, callees } = group;
    let loops: HashMap<_, _> =
        loops.iter().flat_map(|own| own.members.iter().map(move |&member| (member, own))).collect();
    let (mut nested, mut outermost) = (HashMap::new(), Vec::new());
    // A nested member is written first, since it goes back into another's body.
    for (id, member) in members.into_iter().enumerate().rev() {
        let emitter = Emitter::new((&callees, &container, runtime), plans, id, &member, loops[&id]);
        let (function, beside) = emitter.write(member.function, &nested, &warnings[id]);
        if show::is_wanted(&function.sig.ident) {
            show::if_wanted(&function.sig.ident, &code!(#function #(#beside)*))?;
        }
        match callees.all[id].home {
            Home::Block => drop(nested.insert(id, (function, beside))),
            _ => outermost.push((function, beside)),
        }
    }
    let (functions, beside): (Vec<_>, Vec<_>) = outermost.into_iter().rev().unzip();
    Ok(match container {
        Container::Function => code!(#(#functions)*),
        Container::Module(mut module) => {
            if let Some((_, items)) = &mut module.content {
                items.extend(functions.iter().cloned().map(Item::Fn).chain(beside.concat()));
            }
            module.into_token_stream()
        }
        Container::Impl(block) => shared::into_impl(block, functions, beside.concat()),
    })
}

/// The one function of a group that has no loop.
pub fn for_reuse(group: Group, plans: &[Plan], own_loop: &Loop, runtime: &Runtime) -> ItemFn {
    let Group { container, mut members, callees } = group;
    let member = members.remove(0);
    let emitter = Emitter::new((&callees, &container, runtime), plans, 0, &member, own_loop);
    emitter.write(member.function, &HashMap::new(), &TokenStream::new()).0
}

/// Clippy wants one after a macro that gives `()`.
fn semicolon(signature: &Signature) -> Option<TokenStream> {
    matches!(signature.output, ReturnType::Default).then(|| code!(;))
}

impl Loop {
    fn mode(&self) -> Ident {
        Ident::new(
            if self.is_failing { "Failing" } else { "Plain" },
            proc_macro2::Span::call_site(),
        )
    }

    fn trail(&self) -> TokenStream {
        match self.shape_count {
            0 | 1 => code!(OneShape),
            count => code!(ManyShapes<#count>),
        }
    }
}

impl<'a> Emitter<'a> {
    fn new(
        (callees, container, runtime): (&'a Callees, &'a Container, &'a Runtime),
        plans: &'a [Plan],
        id: usize,
        member: &Member,
        own_loop: &'a Loop,
    ) -> Self {
        let (calls, sites) = (&plans[id].calls, || plans[id].sites());
        let needs = Needs::of_all(sites().map(|(_, site)| &site.needs));
        Self {
            runtime,
            callees,
            container,
            plans,
            member: id,
            is_strict: member.is_strict,
            may_loop: member.may_loop,
            own_loop,
            identities: own_loop.identities(plans, id),
            guards_its_sites: callees.all[id].cannot_run_in_closure()
                && !calls.is_empty()
                && calls.iter().all(|call| call.outcome.is_ok()),
            site_numbers: sites().map(|(call, _)| call.node).zip(0..).collect(),
            repeated: HashMap::new(),
            hoisted: Hoists {
                noted: needs.noted.keys().copied().map(code::temporary).collect(),
                probed: needs.probes.keys().copied().map(code::consumes).collect(),
                ..Hoists::default()
            },
            needs,
        }
    }

    fn plan(&self) -> &'a Plan {
        &self.plans[self.member]
    }

    fn write(
        mut self,
        mut function: ItemFn,
        nested: &HashMap<usize, Finished>,
        warnings: &TokenStream,
    ) -> Finished {
        awaits::guard_later(&mut function, self.runtime);
        let bindings = self.bind_parameters(&function.sig);
        let reuses = rewrite::body(&mut self, &mut function.block, nested);
        let has_rounds = self.is_in_loop() || reuses || !self.hoisted.undecided.is_empty();
        let beside = match self.own_loop.sharing {
            _ if !has_rounds => Vec::new(),
            Sharing::Single => {
                self.single(&mut function, &bindings);
                Vec::new()
            }
            Sharing::Shared => self.shared(&mut function, &bindings),
            Sharing::Relayed => self.relayed(&mut function, &bindings),
        };
        let is_guarded = !self.may_loop || has_named(&function.attrs, "stack_safe");
        if !is_guarded && !self.guards_its_sites {
            crate::stack_safe::guard_function(&mut function, self.runtime);
        }
        if has_rounds || !is_guarded {
            self.make_room(&mut function, has_rounds, is_guarded);
        }
        // The warnings are outside the guard, whose closure rustc would name in the message.
        let scope = self.scope(&function.sig);
        let body = &mut function.block.stmts;
        let leading_items = body.iter().take_while(|stmt| matches!(stmt, Stmt::Item(_))).count();
        body.splice(leading_items..leading_items, code::statements(&code!(#warnings #scope)));
        (function, beside)
    }

    fn is_async(&self) -> bool {
        self.callees.all[self.member].is_async()
    }

    /// The statement that keeps the stock open during the call.
    fn scope(&self, signature: &Signature) -> Option<TokenStream> {
        let runtime = self.runtime;
        let is_wanted: Vec<_> = match self.plan().reuse.scope {
            Scope::Never => Vec::new(),
            Scope::Always => vec![code!(true)],
            Scope::IfGivenCells => {
                let owned = parameters::owned(signature);
                owned.map(|name| code!(#runtime::tailrec::has_drop(&#name))).collect()
            }
        };
        let unless =
            self.plan().reuse.is_only_of_unions.then(|| code!(&& !#runtime::tailrec::HAS_NURSERY));
        (HAS_STOCK && !is_wanted.is_empty()).then(
            || code!(let __scope = #runtime::tailrec::Scope::enter((#(#is_wanted)||*) #unless);),
        )
    }

    /// Whether a site leads from it or to it.
    fn is_in_loop(&self) -> bool {
        !self.site_numbers.is_empty() || self.own_loop.sharing != Sharing::Single
    }

    /// Gives the whole body its room, since the guard too holds copies of the arguments.
    fn make_room(&self, function: &mut ItemFn, has_rounds: bool, is_guarded_later: bool) {
        let (imports, statements) = (self.imports(), &function.block.stmts);
        // Rounds have noted the signature already.
        let types = if has_rounds { Vec::new() } else { parameters::types(&function.sig) };
        let note = frame::note(&[(Handling::Guarded, &types)]);
        // Without a guard in it, nothing else would tell the body what it returns.
        let returns = is_guarded_later.then(|| code!(__rt::never!(return __declared.any());));
        let declared = is_guarded_later.then(|| code!(__rt::types!(__declared); #returns));
        let run = if self.is_async() {
            frame::polled
        } else if self.guards_its_sites {
            frame::in_place
        } else {
            frame::with_room
        };
        let (run, semicolon) =
            (run(code!(#returns #note #(#statements)*)), semicolon(&function.sig));
        function.block.stmts = code::statements(&code!(#imports #declared #run #semicolon));
    }

    /// The runtime, and the traits whose methods generated code calls.
    fn imports(&self) -> TokenStream {
        let runtime = self.runtime;
        code!(use #runtime::tailrec::{self as __rt, methods::*};)
    }
}
