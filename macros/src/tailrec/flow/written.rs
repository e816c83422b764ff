//! The code that `#[as_written]` has left in the body, of which the walk knows more than its spelling says.

use syn::{Expr, ExprCall, Macro, Path};

use super::walk::Walker;
use super::{Emptying, Event, How, Parsed};
use crate::as_written::{for_loop, is_runtime_path};
use crate::body::syntax::{self, Node};

impl Walker<'_, '_> {
    /// Whether `call` is that attribute's. Then it makes no cell, and calls none of the user's code.
    pub fn written_call(&mut self, node: Node, call: &ExprCall, path: &Path) -> bool {
        let holder = call.args.last().and_then(syntax::as_path);
        if holder.is_some_and(for_loop::is_holder) && !self.around.is_fixed {
            let emptying = Emptying::Unpack;
            self.event(Event::Empty { node, emptying, variable: None, is_captured: false });
        }
        is_runtime_path(path) || for_loop::is_request(path)
    }

    /// The same for a macro. Those only ask about types.
    pub fn written_macro(&mut self, node: Node, call: &Macro) -> bool {
        let arguments: Option<[Expr; 2]> = for_loop::emptied(call);
        if let Some([place, witness]) = arguments
            .map(|own| Parsed::hold(&mut self.parsed, own.into(), node))
            .and_then(<[_]>::first_chunk)
        {
            self.within(
                |around| around.is_fixed = true,
                |this| {
                    this.place(place, How::Move);
                    this.place(witness, How::Unknown);
                },
            );
        }
        is_runtime_path(&call.path)
    }
}
