//! Guards a boxed trait object, by putting it in another box of the same type.

use alloc::boxed::Box;
use core::convert::identity;
use core::future::Future;
use core::iter::FusedIterator;
use core::pin::Pin;
use core::{mem, ptr};

#[cfg(feature = "stream")]
use futures_core::Stream;

use super::guarded::{FrameSize, Guarded};

/// A boxed iterator, future or stream, or an `Option` or `Result` of one.
pub trait Boxed {
    /// The same value, under the guard.
    #[must_use]
    fn guarded<R: FrameSize>(self, room: R) -> Self;
}

impl<T: Boxed> Boxed for Option<T> {
    #[inline]
    fn guarded<R: FrameSize>(self, room: R) -> Self {
        self.map(|boxed| boxed.guarded(room))
    }
}

impl<T: Boxed, E> Boxed for Result<T, E> {
    #[inline]
    fn guarded<R: FrameSize>(self, room: R) -> Self {
        self.map(|boxed| boxed.guarded(room))
    }
}

type Pinned<T> = Pin<Box<T>>;

/// A box whose target can be found with no `&T`, which would end a future's borrows of itself.
trait Target<T: ?Sized> {
    fn target(&mut self) -> *const T;
}

impl<T: ?Sized> Target<T> for Box<T> {
    fn target(&mut self) -> *const T {
        &raw const **self
    }
}

impl<T: ?Sized> Target<T> for Pinned<T> {
    fn target(&mut self) -> *const T {
        // SAFETY: the reference only becomes a `*const T`, of which the one caller compares the
        // vtable. So nothing is moved.
        unsafe { self.as_mut().get_unchecked_mut() }
    }
}

/// `$prepare` turns a `$Pointer` to the trait object into a `$Runnable`, which has the trait.
macro_rules! boxed {
    ($Pointer:ident as $Runnable:ident by $prepare:path: $([$($bounds:tt)*])*) => {$(
        boxed!(@ $Pointer, $Runnable, $prepare, $($bounds)*);
        boxed!(@ $Pointer, $Runnable, $prepare, $($bounds)* + Send);
        boxed!(@ $Pointer, $Runnable, $prepare, $($bounds)* + Sync);
        boxed!(@ $Pointer, $Runnable, $prepare, $($bounds)* + Send + Sync);
    )*};
    (@ $Pointer:ident, $Runnable:ident, $prepare:path, $($bounds:tt)*) => {
        impl<'a, T> Boxed for $Pointer<dyn $($bounds)* + 'a> {
            fn guarded<R: FrameSize>(mut self, room: R) -> Self {
                // A value that is handed up through many calls needs one guard, not one for each.
                // Equal vtables have equal methods, and unequal ones only cost a box.
                let wrapper: *const (dyn $($bounds)* + '_) =
                    ptr::null::<Guarded<$Runnable<dyn $($bounds)* + 'a>, R>>();
                if ptr::eq(wrapper, self.target().with_addr(0)) {
                    return self;
                }
                let outer: Box<dyn $($bounds)* + '_> =
                    Box::new(Guarded::__new($prepare(self), room));
                // SAFETY: only the object's lifetime changes. The object holds `self` and a
                // `'static` room, so it is valid wherever a `Self` is. rustc would ask for
                // `T: 'a`, which a `Self` does not need.
                unsafe { mem::transmute::<$Pointer<dyn $($bounds)* + '_>, Self>(outer.into()) }
            }
        }
    };
}

// `Lazy::of_object` in the macros accepts the same spellings.
boxed! { Box as Box by identity:
    [Iterator<Item = T>] [DoubleEndedIterator<Item = T>]
    [ExactSizeIterator<Item = T>] [FusedIterator<Item = T>]
}
boxed!(Pinned as Pinned by identity: [Future<Output = T>]);
boxed!(Box as Pinned by Box::into_pin: [Future<Output = T>] [Future<Output = T> + Unpin]);
#[cfg(feature = "stream")]
boxed!(Pinned as Pinned by identity: [Stream<Item = T>]);
#[cfg(feature = "stream")]
boxed!(Box as Pinned by Box::into_pin: [Stream<Item = T>] [Stream<Item = T> + Unpin]);
