//! Fields that can give up the child that they would drop last.
//!
//! A type with no cheap value can leave that child in its own place instead, and so keep the order
//! of its destructors.

use alloc::boxed::Box;
use alloc::rc::Rc;
use alloc::vec::Vec;

/// A field that owns values of `T`.
///
/// The macro picks such fields by their spelling, and this trait checks that guess.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not the standard type of that name, so dropping cannot take a `{T}` from it",
    label = "give `#[stack_safe]` a cheap value with `leaf = EXPR`"
)]
pub trait Links<T> {
    /// Removes the last child, unless there is none or something else can still reach it.
    fn take_last(&mut self) -> Option<T>;
}

impl<T> Links<T> for Option<Box<T>> {
    #[inline]
    fn take_last(&mut self) -> Option<T> {
        self.take().map(|child| *child)
    }
}

impl<T> Links<T> for Option<Rc<T>> {
    #[inline]
    fn take_last(&mut self) -> Option<T> {
        self.take_if(|child| Rc::get_mut(child).is_some()).and_then(Rc::into_inner)
    }
}

#[cfg(target_has_atomic = "ptr")]
impl<T> Links<T> for Option<alloc::sync::Arc<T>> {
    #[inline]
    fn take_last(&mut self) -> Option<T> {
        use alloc::sync::Arc;
        self.take_if(|child| Arc::get_mut(child).is_some()).and_then(Arc::into_inner)
    }
}

impl<T> Links<T> for Vec<T> {
    #[inline]
    fn take_last(&mut self) -> Option<T> {
        self.pop()
    }
}

impl<T> Links<T> for Vec<Box<T>> {
    #[inline]
    fn take_last(&mut self) -> Option<T> {
        self.pop().map(|child| *child)
    }
}

impl<T, L: Links<T>, const N: usize> Links<T> for [L; N] {
    #[inline]
    fn take_last(&mut self) -> Option<T> {
        self.iter_mut().rev().find_map(L::take_last)
    }
}
