//! One level, while the contexts put it together from the hole outwards.

use proc_macro2::{Ident, TokenStream};

use super::Layer;
use crate::body::code::code;

pub struct Level {
    /// What may run the user's code or panic, outermost last.
    preparations: Vec<TokenStream>,
    /// The nodes that go in cells and links, outermost last.
    nodes: Vec<TokenStream>,
    /// The value of the layers since the last cell. `None` at the hole itself.
    pub(super) value: Option<TokenStream>,
    pub path: TokenStream,
    /// The verdict that the level has the type of its own hole.
    stands_in: Ident,
    /// The spare cells, as one value.
    pub(super) spares: TokenStream,
    /// The `..base` of each layer that has one and reads it in place, by the layer's id.
    pub(super) bases: Vec<(usize, TokenStream)>,
}

impl Level {
    pub fn new(stands_in: Ident, spares: TokenStream, bases: Vec<(usize, TokenStream)>) -> Self {
        let (preparations, nodes, path) = (Vec::new(), Vec::new(), code!(__rt::END));
        Self { preparations, nodes, value: None, path, stands_in, spares, bases }
    }

    /// What goes in the field of a node that leads to the hole.
    pub(super) fn operand(&mut self) -> TokenStream {
        self.value.take().unwrap_or_else(|| {
            let stands_in = &self.stands_in;
            self.path = code!(__rt::IN_NODE);
            // SAFETY: the copy goes into a node of this level, and the path ends there.
            code!(#stands_in.convert(unsafe { __rt::Unfinished::placeholder(&__level) }))
        })
    }

    pub(super) fn prepare(&mut self, statement: TokenStream) {
        self.preparations.push(statement);
    }

    /// Ends a node of the type `ty`: what is built so far goes behind a cell or link of `layer`.
    pub(super) fn put_behind(&mut self, layer: &Layer, ty: &Ident) {
        if let Some(value) = self.value.take() {
            let (node, rest) = (layer.name("node"), &self.path);
            self.nodes.push(code!(let #node = __rt::Unfinished::new(#ty.of(#value));));
            self.path = code!(__rt::put(&#node, #rest));
        }
    }

    /// Puts what is built so far, of the type `ty`, in the cell that `obtain` gives.
    pub(super) fn enter_cell(&mut self, layer: &Layer, ty: &Ident, obtain: &TokenStream) {
        self.put_behind(layer, ty);
        let (cell, rest) = (layer.name("cell"), &self.path);
        self.preparations.push(code!(let #cell = #obtain;));
        // SAFETY: the pointer goes into a node of this level, and the path enters its cell there.
        self.value = Some(code!(unsafe { __rt::Unfilled::pointer(&#cell) }));
        self.path = code!(#cell.enter(#rest));
    }

    /// The statements that build the level, and link it into the chain under the number `shape`.
    pub fn link(self, shape: usize) -> TokenStream {
        let Self { preparations, nodes, value, path, .. } = self;
        let (preparations, nodes) = (preparations.iter().rev(), nodes.iter().rev());
        // SAFETY: each context made its piece of the path together with its node. The site's verdicts
        // prove the type of the hole, and `loops` gives one shape only to paths that are spelled alike.
        code! {
            #(#preparations)*
            let __level = __rt::Unfinished::new(#value);
            #(#nodes)*
            let __path = #path;
            unsafe { __rt::Builder::link(&__chain, #shape, __level, __path) };
        }
    }
}
