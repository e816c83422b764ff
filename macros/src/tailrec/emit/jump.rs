//! What a site does in place of its call: it keeps what is alive, links a level and ends the round.

use proc_macro2::TokenStream;
use quote::ToTokens;

use super::receiver::Taken;
use super::{Emitter, reuse};
use crate::body::code::{self, code, local, numbered, pairs};
use crate::body::syntax::{Projection, project};
use crate::tailrec::context::Level;
use crate::tailrec::frame::{self, Handling};
use crate::tailrec::group::signature::Receiver;
use crate::tailrec::plan::{Call, Keep, Later, Site};

impl Emitter<'_> {
    pub(super) fn jump(
        &self,
        call: &Call,
        site: &Site,
        receiver: Option<&Taken>,
        arguments: &[TokenStream],
    ) -> TokenStream {
        let mut pinned = Pinned::default();
        let has_statements = site.later.iter().any(|later| matches!(later, Later::Statement(_)));
        let mut pin = |code: TokenStream| if has_statements { pinned.add(code) } else { code };
        let arguments: Vec<_> = arguments.iter().cloned().map(&mut pin).collect();
        let receiving = receiver.map(|receiver| receiver.next_self(pin));
        let (own, parameters) = (receiver.map(|_| code!(__self,)), code::parameters(call.callee));
        let next = self.handed_over(
            call.callee,
            code!(__same.convert_to(#parameters, (#own #(#arguments,)*))),
        );
        let collect = code!(#receiving let __next = #next;);
        // With the arguments collected first, rustc checks that the call cannot change the later
        // fields. With consent they come last, so that they do not conflict with those.
        let (first, last) =
            if site.has_consent { (None, Some(collect)) } else { (Some(collect), None) };

        let owner = if self.is_async() { code!(Keeper) } else { code!(Builder) };
        let keeps: Vec<_> = site.kept.iter().flat_map(|kept| keep(kept, &owner)).collect();
        let types: Vec<_> = (0..keeps.len()).map(|at| numbered("kept", at)).collect();
        let link = self.link(call, site, receiver.is_some_and(|own| own.kind == Receiver::Owned));
        let leave = self.leave_round(call, site, &pairs(&types));
        let note = frame::note(&[(Handling::Moved, &types)]);
        let end = code!(#last #(let #types = #keeps;)* #note #link #leave);
        let rest = site.later.iter().rfold(end, |rest, later| {
            let code = &self.repeated[&later.node()];
            match *later {
                Later::Statement(_) => code!(#code #rest),
                Later::Field { is_place_base: true, .. } => rest,
                Later::Field { layer, position, .. } => {
                    let (ty, name) = (
                        site.layers[layer].operand_type(position),
                        site.layers[layer].operand_value(position),
                    );
                    code!(match #ty.of(#code) { #name => { #rest } })
                }
            }
        });
        code!(#pinned #first #rest)
    }

    fn link(&self, call: &Call, site: &Site, has_receiver_cell: bool) -> Option<TokenStream> {
        let shape = *self.own_loop.shapes.get(&call.node?)?;
        let spares = site.spares.iter().map(|spare| spare.name());
        let spares = reuse::lend(spares.chain(has_receiver_cell.then(|| local("receiver_cell"))));
        let bases = site.later.iter().filter_map(|later| match *later {
            Later::Field { layer, node, is_place_base: true, .. } => {
                Some((site.layers[layer].id, self.repeated[&node].clone()))
            }
            _ => None,
        });
        let stands_in = local(if call.callee == self.member { "same" } else { "stands_in" });
        let mut level = Level::new(stands_in, spares, bases.collect());
        let (has_keys, key_depth) = (self.own_loop.shape_count > 1, self.own_loop.common_layers);
        for (depth, layer) in site.linked().into_iter().enumerate().rev() {
            layer.context.add_to(layer, &mut level);
            if has_keys && key_depth.unwrap_or(0) == depth {
                let (key, rest) =
                    (if key_depth.is_some() { code!(key) } else { code!(no_key) }, &level.path);
                level.path = code!(__rt::#key(#rest));
            }
        }
        Some(level.link(shape))
    }
}

/// The expressions that keep a value if its fate says so. Each gives the type of what it would keep.
fn keep(kept: &Keep, owner: &TokenStream) -> Vec<TokenStream> {
    let Keep { fate, rank, .. } = kept;
    let keep_at = |place: &TokenStream, is_opened: bool| {
        let refills = kept.refills.iter().map(|(path, gate)| {
            let inside = path.strip_prefix(&[Projection::Deref]).filter(|_| is_opened);
            let field = project(place, inside.unwrap_or(path));
            code!(__rt::when!(#gate, #field = __rt::Refills::none(#gate), ());)
        });
        // SAFETY: the chain is being built, and the round takes the type out with it.
        code!(__rt::if_kept!(
            #fate, { #(#refills)* unsafe { __rt::#owner::keep(&__chain, #rank, #place) } }
        ))
    };
    let closed = keep_at(&kept.place, false);
    let Some((gate, value)) = kept.opened.map(reuse::opened) else { return vec![closed] };
    let opened = keep_at(&value.to_token_stream(), true);
    vec![
        code!(__rt::when!(#gate, #opened, __rt::Ty::NEW)),
        code!(__rt::when!(#gate, __rt::Ty::NEW, #closed)),
    ]
}

/// Expressions that are evaluated after some statements, with the variables that they had before.
///
/// A statement could shadow one with a value that does not live as long, and the ordinary call, which
/// proves the lifetimes, would not see it. In a `macro_rules!`, names mean what they did where it stands.
#[derive(Default)]
struct Pinned(Vec<TokenStream>);

impl Pinned {
    fn add(&mut self, code: TokenStream) -> TokenStream {
        let number = self.0.len();
        self.0.push(code);
        code!(__pinned!(#number))
    }
}

impl ToTokens for Pinned {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        if !self.0.is_empty() {
            let (numbers, code) = (0..self.0.len(), &self.0);
            tokens.extend(code!(
                macro_rules! __pinned { #((#numbers) => { #code };)* }
            ));
        }
    }
}
