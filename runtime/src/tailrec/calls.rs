//! Which of a function's calls loop. That decides whether its frame has a chain, and how large a room.

use crate::verdict::Verdict;

/// The recursive calls of a function: `()`, the verdict that one loops, in a tuple, or a pair of these.
pub trait Calls {
    /// If not, the loop never starts.
    const ANY_LOOPS: bool;
    /// If not, the function's frame is there for each level of a recursion, and has to be small.
    const ALL_LOOP: bool;
    /// Whether one that loops keeps a value.
    const ANY_KEEPS: bool;
}

impl Calls for () {
    const ANY_LOOPS: bool = false;
    const ALL_LOOP: bool = true;
    const ANY_KEEPS: bool = false;
}

impl<V: Verdict> Calls for (V,) {
    const ANY_LOOPS: bool = V::HOLDS;
    const ALL_LOOP: bool = V::HOLDS;
    const ANY_KEEPS: bool = V::HOLDS && V::KEEPS;
}

impl<A: Calls, B: Calls> Calls for (A, B) {
    const ANY_LOOPS: bool = A::ANY_LOOPS || B::ANY_LOOPS;
    const ALL_LOOP: bool = A::ALL_LOOP && B::ALL_LOOP;
    const ANY_KEEPS: bool = A::ANY_KEEPS || B::ANY_KEEPS;
}
