use modcons::stack_safe;

#[stack_safe]
const fn constant() {}

#[stack_safe]
#[track_caller]
fn located() {}

trait Visitor {
    #[stack_safe]
    fn required(&self);
}

#[stack_safe]
static ANSWER: u8 = 42;

#[stack_safe]
union Either {
    byte: u8,
}

// Each item is still there, so nothing here is a second error.
fn main() {
    drop((constant(), located(), Either { byte: ANSWER }));
    let _ = |visitor: &dyn Visitor| visitor.required();
}
