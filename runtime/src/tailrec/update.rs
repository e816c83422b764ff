//! The context of a link that is assigned: an `Option` in a node that already exists.

use core::mem::MaybeUninit;
use core::ptr::NonNull;

use super::Path;
use super::part::Ranked;
use super::path::{Hole, recall};
use crate::verdict::{No, Ty, Yes};

/// See [`Yes::update`].
pub struct Update<Select, Rest>(Select, Rest);

// SAFETY: all methods use `Select`, which names fields and follows no pointer but `Box`.
unsafe impl<T, Link, Select, Rest> Path<T> for Update<Select, Rest>
where
    Select: Copy + Fn(&mut T) -> (&mut Option<Link>, usize),
    Rest: Path<Option<Link>>,
{
    type Remains = (Rest::Remains, Ranked<MaybeUninit<T>>);
    const HAS_PLACEHOLDER: bool = Rest::HAS_PLACEHOLDER;

    #[inline]
    unsafe fn descend(self, mut at: NonNull<T>, key: &mut u64) -> NonNull<u8> {
        // SAFETY: `at` holds a whole node. Its link is `None`, so overwriting it leaks nothing, and
        // lies in the node or in a box that the node owns, so it stays where it is.
        unsafe { self.1.descend(self.0(at.as_mut()).0.into(), key) }
    }

    /// No key lies beyond an update.
    #[inline]
    unsafe fn key(_at: NonNull<T>) -> u64 {
        0
    }

    #[inline]
    unsafe fn hole(mut at: NonNull<T>) -> NonNull<u8> {
        // SAFETY: as in `descend`. The closure only takes the link's address.
        unsafe { Rest::hole(recall::<Select>()(at.as_mut()).0.into()) }
    }

    unsafe fn dismantle(mut at: NonNull<T>) -> Self::Remains {
        // SAFETY: as in `hole`. Once the rest has given up the link and `None` is back, the node is
        // whole and ours.
        unsafe {
            let (link, rank) = recall::<Select>()(at.as_mut());
            let link = NonNull::from(link);
            let rest = Rest::dismantle(link);
            link.write(None);
            (rest, Ranked(rank, at.cast().read()))
        }
    }
}

impl Yes {
    /// Goes into a link of a node that already exists. `select` also gives the node's rank.
    ///
    /// If the level is abandoned the node is dropped whole, with `None` in the link.
    #[inline]
    pub fn update<T, Link, Select, Rest>(
        self,
        _node: Ty<T>,
        select: Select,
        rest: Rest,
    ) -> Update<Select, Rest>
    where
        Select: Fn(&mut T) -> (&mut Option<Link>, usize),
    {
        Update(select, rest)
    }
}

#[expect(missing_docs, reason = "see `Yes`")]
impl No {
    pub fn update<T, Link>(
        self,
        _node: Ty<T>,
        _select: impl Fn(&mut T) -> (&mut Link, usize),
        _rest: impl Sized,
    ) -> Hole<false> {
        self.unreachable()
    }
}
