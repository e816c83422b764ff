//! Compiles the examples in the README and the manual as tests. `examples/guide` has those of the guide.

macro_rules! pages {
    ($($module:ident: $path:literal,)*) => {$(
        #[doc = include_str!($path)]
        mod $module {}
    )*};
}

pages! {
    as_written: "../docs/as-written.md",
    inline_option: "../docs/inline-option.md",
    inline_union: "../docs/inline-union.md",
    fork: "../docs/fork.md",
    futures_and_iterators: "../docs/futures-and-iterators.md",
    readme: "../README.md",
    reuse_cells: "../docs/reuse-cells.md",
    serde: "../docs/serde.md",
    shared: "../docs/shared.md",
    stack_safe: "../docs/stack-safe.md",
    stacks: "../docs/stacks.md",
    switching: "../docs/switching.md",
    tailrec: "../docs/tailrec.md",
    tailrec_calls: "../docs/tailrec-calls.md",
    universal: "../docs/universal.md",
}
