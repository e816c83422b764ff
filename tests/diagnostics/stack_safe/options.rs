use modcons::stack_safe;

#[stack_safe(size = 8)]
fn unknown() {}

#[stack_safe(frame)]
fn no_value() {}

#[stack_safe(frame = 1, frame = 2)]
fn twice() {}

#[stack_safe(frame = "large")]
fn not_a_number() {}

#[stack_safe(no_drop)]
fn not_a_type() {}

#[stack_safe(leaf = Both(None), no_drop)]
#[derive(Clone)]
struct Both(Option<Box<Both>>);

#[stack_safe(leaf = Copied)]
#[derive(Clone, Copy)]
struct Copied;

#[stack_safe(leaf = 0)]
struct WrongLeaf(Box<WrongLeaf>);

fn main() {
    let _ = (unknown, no_value, twice, not_a_number, not_a_type, Both(None).clone(), Copied);
}
