//! The attribute in the wrong place, or with the wrong arguments.

use modcons::as_written;

#[as_written]
fn no_type() {}

#[as_written("Item")]
fn no_name() {}

#[as_written(Item)]
struct NoCode;

#[as_written(Item)]
mod outer {
    #[modcons::as_written]
    fn no_type_inside() {}
}

#[as_written(Item)]
#[path = "modules/empty.rs"]
mod in_another_file;

fn main() {}
