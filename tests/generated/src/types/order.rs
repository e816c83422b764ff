//! Which types the manual lets drop a link before its sibling fields, where a stack ends.

use super::layer::{ARC, BOX, Cheap, Layer, OPTION, RC, REF_CELL};
use super::{Core, Field, Mark, Types, Variant};

impl Field {
    fn is_cheap(&self) -> bool {
        let decisive = self.layers.iter().find(|layer| layer.cheap != Cheap::IfInnerIs);
        decisive.map_or(self.core == Core::Number, |layer| layer.cheap == Cheap::Yes)
    }

    fn is_silent(&self) -> bool {
        self.core == Core::Number && self.layers.is_empty()
    }

    /// Whether it holds unshared children of the type `own`, in one of the ways that the manual lists.
    fn holds_children(&self, own: usize) -> bool {
        let is_array = |layer: &&Layer| layer.ty.starts_with('[');
        let layers: Vec<_> = self.layers.iter().skip_while(is_array).copied().collect();
        let is_listed = match layers[..] {
            [OPTION, BOX | RC | ARC] | [OPTION, RC | ARC, REF_CELL] => true,
            [outer] | [outer, BOX] => outer.ty == "Vec<$>",
            _ => false,
        };
        is_listed && self.target() == Some(own)
    }
}

impl Variant {
    fn is_cheap(&self) -> bool {
        let is_spelled_out = |field: &Field| !field.layers.iter().any(Layer::is_alias);
        self.fields.iter().all(|field| field.is_cheap() && is_spelled_out(field))
    }

    /// Whether the fields that can be emptied come first, or else last and hold children.
    fn keeps_order(&self, own: usize) -> bool {
        let fields = self.fields.iter().filter(|field| !field.is_silent());
        let rest = fields.skip_while(|field| field.is_cheap() && !field.is_flat);
        let mut last = rest.skip_while(|field| !field.is_cheap() || field.is_flat);
        last.all(|field| field.holds_children(own))
    }
}

impl Types {
    pub(super) fn may_reorder(&self) -> bool {
        self.types.iter().enumerate().any(|(number, ty)| {
            ty.mark == Mark::StackSafe
                && !ty.variants.iter().any(Variant::is_cheap)
                && !ty.variants.iter().all(|variant| variant.keeps_order(number))
        })
    }
}
