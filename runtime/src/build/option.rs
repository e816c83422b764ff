//! The two contexts that are about an `Option`: a link that is assigned, and `link.map(|n| ..)`.

use core::mem::MaybeUninit;
use core::ptr::NonNull;

use super::path::recall;
use super::{End, Path, field};
use crate::guess::{No, Ty, Yes};

/// See [`Yes::update`].
pub struct Update<Select, Rest>(Select, Rest);

// SAFETY: both methods use `Select`, which names fields and follows no pointer but `Box`.
unsafe impl<T, Link, Select, Rest> Path<T> for Update<Select, Rest>
where
    Select: Copy + Fn(&mut T) -> &mut Option<Link>,
    Rest: Path<Option<Link>>,
{
    type Remains = (T, Rest::Remains);

    #[inline]
    unsafe fn descend(self, mut at: NonNull<T>, key: &mut u64) -> NonNull<u8> {
        // SAFETY: `at` holds a whole node. Its link is `None`, so overwriting it leaks nothing, and
        // lies in the node or in a box that the node owns, so it stays where it is.
        unsafe { self.1.descend(self.0(at.as_mut()).into(), key) }
    }

    /// No key lies beyond an update.
    #[inline]
    unsafe fn key(_at: NonNull<T>) -> u64 {
        0
    }

    #[inline]
    unsafe fn dismantle(mut node: MaybeUninit<T>, next: NonNull<u8>) -> Self::Remains {
        // SAFETY: the link holds a valid value: `None`, or what the rest or the next level put
        // there. Once that is moved out and `None` is back, the node is whole and ours.
        unsafe {
            let link = NonNull::from(recall::<Select>()(node.assume_init_mut()));
            let inner = link.cast().read();
            link.write(None);
            (node.assume_init(), Rest::dismantle(inner, next))
        }
    }
}

impl Yes {
    /// Whether `option` is `Some`.
    #[inline]
    pub fn is_some<T>(self, option: &Option<T>) -> bool {
        option.is_some()
    }

    /// The value of an option that is `Some`.
    #[inline]
    pub fn item<T>(self, option: Option<T>, _item: Ty<T>) -> T {
        option.unwrap()
    }

    /// `Some(value)`.
    #[inline]
    pub fn some<T>(self, _option: Ty<Option<T>>, value: T) -> Option<T> {
        Some(value)
    }

    /// `None`.
    #[inline]
    pub fn none<T>(self, _option: Ty<Option<T>>) -> Option<T> {
        None
    }

    /// A step into the value of [`some`](Self::some).
    #[inline]
    pub fn inside_some<T, Rest: Path<T>>(
        self,
        option: Ty<Option<T>>,
        rest: Rest,
    ) -> impl Path<Option<T>> {
        field(option, |option| Some((option.as_mut()?, ())), rest)
    }

    /// A step into a link of a node that already exists.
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
        Select: Fn(&mut T) -> &mut Option<Link>,
    {
        Update(select, rest)
    }

    /// Runs the body of `link.map(|n| ..)` as it was written. Only a `None` gets that far.
    #[inline]
    pub fn as_written<R>(self, call: impl FnOnce() -> R) -> R {
        call()
    }
}

#[expect(missing_docs, reason = "see `Yes`")]
impl No {
    pub fn is_some<T: ?Sized>(self, _option: &T) -> bool {
        self.pass()
    }

    pub fn item<T>(self, _option: impl Sized, _item: Ty<T>) -> T {
        self.pass()
    }

    pub fn some<T>(self, _option: Ty<T>, _value: impl Sized) -> T {
        self.pass()
    }

    pub fn none<T>(self, _option: Ty<T>) -> T {
        self.pass()
    }

    pub fn inside_some(self, _option: impl Sized, _rest: impl Sized) -> End {
        self.pass()
    }

    pub fn update<T, Link>(self, _: Ty<T>, _: impl Fn(&mut T) -> &mut Link, _: impl Sized) -> End {
        self.pass()
    }

    #[inline]
    pub fn as_written<R>(self, call: impl FnOnce() -> R) -> R {
        crate::stack::private::guarded(call)
    }
}
