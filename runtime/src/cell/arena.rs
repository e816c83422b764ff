//! Arenas that the loop can take unfilled cells from.

use core::alloc::Layout;
use core::ptr::NonNull;

/// An arena whose `arena.alloc(value)` can join a [`tailrec_mod_constr`](crate::tailrec_mod_constr)
/// loop.
///
/// The loop calls [`allocate`](Self::allocate) in place of the type's own `alloc` method, and
/// writes the value later. With the feature `bumpalo`, `bumpalo::Bump` implements this.
///
/// ```
/// use std::alloc::Layout;
/// use std::ptr::NonNull;
///
/// /// An arena that is never reset.
/// struct Forever;
///
/// impl Forever {
///     fn alloc<T>(&self, value: T) -> &mut T {
///         Box::leak(Box::new(value))
///     }
/// }
///
/// // SAFETY: the memory is fresh and is never freed, and `alloc` only moves its value into such
/// // memory.
/// unsafe impl modcons::Arena for Forever {
///     fn allocate(&self, layout: Layout) -> NonNull<u8> {
///         // SAFETY: `layout` is never of size zero.
///         NonNull::new(unsafe { std::alloc::alloc(layout) }).expect("out of memory")
///     }
/// }
/// ```
///
/// # Safety
///
/// - `allocate` returns memory that fits `layout`, which nothing else reads, writes or frees while
///   the arena stays borrowed. It may panic instead.
/// - The arena never reads that memory as a value, for instance to drop it: after an early exit it
///   holds none.
/// - `self.alloc(value)` does no more than move `value` into such memory and return a reference to
///   it that lives as long as the borrow of `self`.
pub unsafe trait Arena {
    /// Memory for one value, which need not be initialised. `layout` is never of size zero.
    fn allocate(&self, layout: Layout) -> NonNull<u8>;
}

// SAFETY: `alloc_layout` returns fresh memory that is valid until `reset` or drop, which both need
// the arena unborrowed. A `Bump` never reads its cells, and `alloc` is `alloc_layout` and a write.
#[cfg(feature = "bumpalo")]
unsafe impl<const MIN_ALIGN: usize> Arena for bumpalo::Bump<MIN_ALIGN> {
    #[inline]
    fn allocate(&self, layout: Layout) -> NonNull<u8> {
        self.alloc_layout(layout)
    }
}
