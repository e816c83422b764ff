//! Links that can give up the child that they would drop last.

use alloc::boxed::Box;
use alloc::collections::VecDeque;
use alloc::rc::Rc;
#[cfg(target_has_atomic = "ptr")]
use alloc::sync::Arc;
use alloc::vec::Vec;
use core::cell::RefCell;
#[cfg(feature = "std")]
use std::sync::{Mutex, PoisonError, RwLock};

use super::Heir;
use crate::Deep;

/// What a field would drop last.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Last {
    /// Nothing of the user's.
    Nothing,
    /// Something that has to stay, such as a child that can be reached in another way.
    Stays,
    /// A child, which has now been moved out.
    Taken,
    /// Its only child, which it cannot do without. A type that answers so never answers `Nothing`.
    Whole,
}

/// A field that owns nodes, and drops nothing else of the user's.
///
/// # Safety
///
/// Each method does what it says, drops nothing of the user's, and does not panic.
pub unsafe trait Holds<T>: Sized {
    /// Moves the last child to `heir`, which has none, if the answer is [`Last::Taken`].
    fn take_last(&mut self, heir: &mut Heir<T>) -> Last;

    /// The child. It is called only after [`Last::Whole`].
    fn into_child(self) -> T {
        unreachable!()
    }
}

macro_rules! wrappers {
    ($($(#[$cfg:meta])* $Wrapper:ty: |$own:ident| $unique:expr, $into:expr;)*) => {$(
        $(#[$cfg])*
        // SAFETY: each method is that of the one `L` in it, which nothing else can reach.
        unsafe impl<T, L: Holds<T>> Holds<T> for $Wrapper {
            #[inline]
            fn take_last(&mut self, heir: &mut Heir<T>) -> Last {
                let $own = self;
                let unique: Option<&mut L> = $unique;
                unique.map_or(Last::Stays, |inner| inner.take_last(heir))
            }

            #[inline]
            fn into_child(self) -> T {
                let $own = self;
                L::into_child($into)
            }
        }
    )*};
}

wrappers! {
    Box<L>: |boxed| Some(boxed), *boxed;
    Deep<L>: |deep| Some(deep), Deep::into_inner(deep);
    Rc<L>: |rc| Rc::get_mut(rc), Rc::into_inner(rc).expect("it was unique");
    #[cfg(target_has_atomic = "ptr")]
    // The count spares a shared cell the lock that `get_mut` takes.
    Arc<L>: |arc| if Arc::strong_count(arc) == 1 { Arc::get_mut(arc) } else { None },
        Arc::into_inner(arc).expect("it was unique");
    RefCell<L>: |cell| Some(cell.get_mut()), cell.into_inner();
    #[cfg(feature = "std")]
    Mutex<L>: |lock| Some(lock.get_mut().unwrap_or_else(PoisonError::into_inner)),
        lock.into_inner().unwrap_or_else(PoisonError::into_inner);
    #[cfg(feature = "std")]
    RwLock<L>: |lock| Some(lock.get_mut().unwrap_or_else(PoisonError::into_inner)),
        lock.into_inner().unwrap_or_else(PoisonError::into_inner);
}

/// The answer of the last of `elements` that has one.
#[inline]
fn take_last_of<'a, T, L: Holds<T> + 'a>(
    elements: impl DoubleEndedIterator<Item = &'a mut L>,
    heir: &mut Heir<T>,
) -> Last {
    let mut answers = elements.rev().map(|element| element.take_last(heir));
    answers.find(|&last| last != Last::Nothing).unwrap_or(Last::Nothing)
}

macro_rules! sequences {
    ($($Sequence:ident: $remove_last:ident;)*) => {$(
        // SAFETY: it drops its elements from first to last, and never answers `Whole`. An element that
        // does is the last, as no value of its type answers `Nothing`.
        unsafe impl<T, L: Holds<T>> Holds<T> for $Sequence<L> {
            #[inline]
            fn take_last(&mut self, heir: &mut Heir<T>) -> Last {
                match take_last_of(self.iter_mut(), heir) {
                    // In a frame of its own, since other elements may be large.
                    Last::Whole => heir.fill(|| self.$remove_last().map(L::into_child)),
                    last => last,
                }
            }
        }
    )*};
}

sequences! {
    Option: take;
    Vec: pop;
    VecDeque: pop_back;
}

// SAFETY: as for the other sequences.
unsafe impl<T, L: Holds<T>, const N: usize> Holds<T> for [L; N] {
    #[inline]
    fn take_last(&mut self, heir: &mut Heir<T>) -> Last {
        match take_last_of(self.iter_mut(), heir) {
            Last::Whole => Last::Stays,
            last => last,
        }
    }
}
