#![recursion_limit = "1024"]

use modcons::InlineOption;

type X2<T> = InlineOption<InlineOption<T>>;
type X8<T> = X2<X2<X2<X2<T>>>>;
type X32<T> = X8<X8<X8<X8<T>>>>;
type X128<T> = X32<X32<X32<X32<T>>>>;
type X254<T> = X128<X32<X32<X32<X8<X8<X8<X2<X2<X2<T>>>>>>>>>>;

// Newtypes keep the types in the messages short.
#[derive(Clone, Copy, modcons::Sentinel)]
struct Number(X254<u32>);
#[derive(Clone, Copy, modcons::Sentinel)]
struct Flag(X128<X32<X32<X32<X8<X8<X8<X2<X2<InlineOption<bool>>>>>>>>>>);

const _: X2<Number> = InlineOption::NONE;
const _: InlineOption<X2<Number>> = InlineOption::NONE;

const _: InlineOption<Flag> = InlineOption::NONE;
const _: X2<Flag> = InlineOption::NONE;

fn main() {}
