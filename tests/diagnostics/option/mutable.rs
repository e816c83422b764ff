use modcons::{InlineOption, Sentinel};

#[derive(Clone, Copy, Sentinel)]
struct Id(u32);

fn main() {
    InlineOption::some(1_u32).as_mut();
    InlineOption::some(1_f64).insert(2.0);
    InlineOption::some(Id(1)).iter_mut();
    InlineOption::some(InlineOption::some(&())).as_mut();
}
