//! Questions about pointers.

use alloc::boxed::Box;
use alloc::rc::Rc;
#[cfg(target_has_atomic = "ptr")]
use alloc::sync::Arc;

use super::{Arena, Borrowed, Heap};
use crate::Deep;
use crate::verdict::Ty;
use crate::verdict::question::{questions, yes_or_no};

yes_or_no! {
    /// Is the first type a heap pointer to the second?
    Links<P, T> { for[T, P: Heap<Target = T>] P, T; }
    /// Is the first type a reference to the second?
    Refers<P, T> { for['a, T, P: Borrowed<'a, Target = T>] P, T; }
    /// Is the first type's `From` of the second known only to allocate?
    ///
    /// A user may write the impl for any other pair, such as `Deep<Rc<Own>>` and `Own`.
    Allocates<P, T> {
        for[T] Box<T>, T;
        for[T] Rc<T>, T;
        for[T] Deep<Box<T>>, T;
        #[cfg(target_has_atomic = "ptr")] for[T] Arc<T>, T;
    }
    /// Is it a reference to an arena?
    IsArena<A> { for[A: Arena + ?Sized] &A; }
}

questions! {
    /// The type of the cell that a link leads to.
    Target<P> else Ty<P> { for[P: Heap] P => Ty<P::Target>; }
    /// The type that `unwrap_or_clone` gives, or a type that it could give.
    CloneableTarget<P> else Ty<()> { for[P: Heap<Target: Clone>] P => Ty<P::Target>; }
}
