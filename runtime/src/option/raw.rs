//! The representation of `InlineOption`, and every conversion between it and its value.

use core::marker::PhantomData;
use core::mem::{ManuallyDrop, MaybeUninit, transmute_copy};
use core::panic::{RefUnwindSafe, UnwindSafe};
use core::ptr;

use super::{Sentinel, SpareSentinel};

/// An option the size of `T`: `some(x)` is `x` itself, and [`NONE`](Self::NONE) is a bit pattern
/// that `T` reserves. [`Sentinel`] lists the types and their patterns.
///
/// It compares, hashes, prints and serialises as `Option<T>` does. A value never turns into
/// `NONE`: whatever would store the reserved one panics, and [`try_some`](Self::try_some) hands it
/// back.
///
/// ```
/// use modcons::InlineOption;
///
/// let mut age = InlineOption::some(41_u32);
/// age.update(|years| *years += 1);
/// assert_eq!(age.into_option(), Some(42));
/// assert_eq!(size_of_val(&age), 4);
/// assert_eq!(InlineOption::try_some(u32::MAX), Err(u32::MAX));
/// ```
#[repr(transparent)]
pub struct InlineOption<T: Sentinel> {
    /// The pattern of `T::RUNG`, or else a valid `T` that the option owns. By `Sentinel`'s
    /// contract it has the layout of `T`, so the rung fits it, and it drops the `T` if it has one.
    slot: T::Slot<T>,
    /// Last, so that rustc knows that the struct is sized without asking `T`, which may hold it.
    value: PhantomData<T>,
}

impl<T: Sentinel> InlineOption<T> {
    /// No value.
    // SAFETY: The rung fits the option, and its pattern is one of the slot's two states.
    pub const NONE: Self = unsafe { T::RUNG.pattern() };

    /// Whether `value` is the one that stands for `NONE`, and so cannot be stored.
    #[inline]
    #[must_use]
    pub const fn is_reserved(value: &T) -> bool {
        // SAFETY: By `Sentinel`'s contract the rung and the referent are those of `T`.
        unsafe { T::RUNG.refuses::<T, T::Referent>(value) }
    }

    /// Whether there is no value.
    #[inline]
    #[must_use]
    pub const fn is_none(&self) -> bool {
        // SAFETY: The rung fits the option.
        unsafe { T::RUNG.matches(self) }
    }

    /// Holds `value`, without the check of [`some`](Self::some).
    ///
    /// # Safety
    ///
    /// `value` is not [reserved](Self::is_reserved).
    #[inline]
    pub const unsafe fn some_unchecked(value: T) -> Self {
        // Naming the rung makes rustc run its checks of layout and depth.
        let _ = T::RUNG;
        debug_assert!(!Self::is_reserved(&value));
        // SAFETY: The slot has the size of `T` and takes any `T`. The original is forgotten.
        unsafe { transmute_copy(&ManuallyDrop::new(value)) }
    }

    /// Holds `value`.
    ///
    /// # Panics
    ///
    /// If `value` is [reserved](Self::is_reserved).
    #[inline]
    #[track_caller]
    pub const fn some(value: T) -> Self {
        if Self::is_reserved(&value) {
            refuse_reserved();
        }
        // SAFETY: It was just checked.
        unsafe { Self::some_unchecked(value) }
    }

    /// Holds `value` if it can.
    ///
    /// # Errors
    ///
    /// Hands `value` back if it is [reserved](Self::is_reserved).
    #[inline]
    pub const fn try_some(value: T) -> Result<Self, T> {
        if Self::is_reserved(&value) {
            return Err(value);
        }
        // SAFETY: It was just checked.
        Ok(unsafe { Self::some_unchecked(value) })
    }

    /// The value, without checking that there is one.
    ///
    /// # Safety
    ///
    /// The option is not `NONE`.
    #[inline]
    pub const unsafe fn unwrap_unchecked(self) -> T {
        debug_assert!(!self.is_none());
        // SAFETY: What is not the pattern is a `T`. The option is forgotten, so it has one owner.
        unsafe { transmute_copy(&ManuallyDrop::new(self)) }
    }

    /// The same as an `Option`, which can be matched and used with `?`.
    #[inline]
    pub const fn into_option(self) -> Option<T> {
        if self.is_none() {
            // A `const fn` cannot drop, and there is nothing to drop.
            core::mem::forget(self);
            return None;
        }
        // SAFETY: It was just checked.
        Some(unsafe { self.unwrap_unchecked() })
    }

    /// The value, or a panic that says `message`.
    ///
    /// # Panics
    ///
    /// If there is no value.
    #[inline]
    #[track_caller]
    pub const fn expect(self, message: &str) -> T {
        if self.is_none() {
            refuse_none(message);
        }
        // SAFETY: It was just checked.
        unsafe { self.unwrap_unchecked() }
    }

    /// Borrows the value.
    #[inline]
    pub const fn as_ref(&self) -> Option<&T> {
        if self.is_none() {
            return None;
        }
        // SAFETY: What is not the pattern is a `T`, and is aligned as one.
        Some(unsafe { &*ptr::from_ref(self).cast() })
    }

    /// Borrows the value mutably. For numbers, use [`update`](Self::update).
    #[inline]
    pub const fn as_mut(&mut self) -> Option<&mut T>
    where
        T: SpareSentinel,
    {
        if self.is_none() {
            return None;
        }
        // SAFETY: As in `as_ref`. Whatever is written is a valid `T`, and so is not the pattern.
        Some(unsafe { &mut *ptr::from_mut(self).cast() })
    }

    /// The value, which a scalar's option keeps as well. A pointer's option becomes `NONE`.
    #[inline]
    pub(super) fn copy_or_take(&mut self) -> Option<T> {
        if T::RUNG.bits().is_none() {
            return self.take().into_option();
        }
        // SAFETY: The rung of a scalar fits only `Copy` types.
        self.as_ref().map(|value| unsafe { ptr::read(value) })
    }
}

#[cold]
#[inline(never)]
#[track_caller]
pub(super) const fn refuse_reserved() -> ! {
    panic!("this value stands for `InlineOption::NONE`, and cannot be stored; use `try_some`")
}

#[cold]
#[inline(never)]
#[track_caller]
const fn refuse_none(message: &str) -> ! {
    panic!("{}", message)
}

impl<T: Sentinel<Slot<T>: Copy> + Copy> Copy for InlineOption<T> {}

// The auto traits are spelled out because generic code knows nothing about the slot.

// SAFETY: The option owns a `T` or nothing.
unsafe impl<T: Sentinel + Send> Send for InlineOption<T> {}
// SAFETY: A shared option gives out only `&T`.
unsafe impl<T: Sentinel + Sync> Sync for InlineOption<T> {}
impl<T: Sentinel + Unpin> Unpin for InlineOption<T> {}
impl<T: Sentinel + UnwindSafe> UnwindSafe for InlineOption<T> {}
impl<T: Sentinel + RefUnwindSafe> RefUnwindSafe for InlineOption<T> {}

/// The slot of an `InlineOption<Held>` whose innermost value is an owning `Pointer`.
///
/// `Drop` is here because an option that had it could never be `Copy`. Nothing makes one of these
/// except as the inside of that option.
#[repr(transparent)]
pub struct OwnerSlot<Pointer, Held: Sentinel>(MaybeUninit<Pointer>, PhantomData<Held>);

impl<Pointer, Held: Sentinel> Drop for OwnerSlot<Pointer, Held> {
    #[inline]
    fn drop(&mut self) {
        // SAFETY: This is all of an `InlineOption<Held>`, so the rung fits it, and what is not the
        // pattern is a `Held` that it owns. The `MaybeUninit` will not drop that again.
        unsafe {
            if !Held::RUNG.matches(self) {
                ptr::from_mut(self).cast::<Held>().drop_in_place();
            }
        }
    }
}
