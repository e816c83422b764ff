//! A value without its type: in two words where it fits, and in a `Box` where it does not.

use alloc::boxed::Box;
use core::any::TypeId;
use core::cell::UnsafeCell;
use core::mem::{self, ManuallyDrop, MaybeUninit};
use core::ptr;

/// A `T` if `fits::<T>()`, and otherwise the `*mut T` of a `Box<T>`.
///
/// It is a cell because a `&T` into it may be written through. The alignment lets `u64` fit on
/// 32-bit targets.
#[repr(C, align(8))]
struct Payload(UnsafeCell<Pair>);

/// Any bytes, with their provenance. It has no padding, and is neither `Send` nor `Sync`.
#[repr(C)]
struct Pair(MaybeUninit<*mut ()>, MaybeUninit<*mut ()>);

const fn fits<T>() -> bool {
    size_of::<T>() <= size_of::<Payload>() && align_of::<T>() <= align_of::<Payload>()
}

impl Payload {
    #[inline]
    fn new<T>(value: T) -> Self {
        let payload = Self(UnsafeCell::new(Pair(MaybeUninit::uninit(), MaybeUninit::uninit())));
        let start = payload.0.get();
        if const { fits::<T>() } {
            // SAFETY: `fits` says that the words are large enough and aligned for a `T`.
            unsafe { start.cast::<T>().write(value) };
        } else {
            // SAFETY: `T` is sized, so its pointer has the layout of the first word.
            unsafe { start.cast::<*mut T>().write(Box::into_raw(Box::new(value))) };
        }
        payload
    }

    /// Changes nothing, but leads the optimiser to move the words one at a time. One wide load
    /// would stall behind the two narrow stores that filled them.
    #[inline(always)]
    fn split_copies(&mut self) {
        let Pair(first, second) = *self.0.get_mut();
        *self.0.get_mut() = Pair(first, second);
    }

    /// Where the value is. The pointer may be written through.
    ///
    /// # Safety
    ///
    /// `self` came from `new::<T>`.
    #[inline]
    unsafe fn value<T>(&self) -> *mut T {
        if const { fits::<T>() } {
            self.0.get().cast()
        } else {
            // SAFETY: `new` wrote this pointer here, and nothing has written since.
            unsafe { self.0.get().cast::<*mut T>().read() }
        }
    }

    /// # Safety
    ///
    /// `self` came from `new::<T>`, and is not used again.
    #[inline]
    unsafe fn take<T>(&mut self) -> T {
        // SAFETY: `value` points to the `T`, which came from `Box::into_raw` unless it fits. The
        // caller gives it up.
        unsafe {
            let value = self.value::<T>();
            if const { fits::<T>() } { value.read() } else { *Box::from_raw(value) }
        }
    }

    /// Unlike dropping what `take` returns, this copies no large value to the stack.
    ///
    /// # Safety
    ///
    /// As for `take`.
    unsafe fn destroy<T>(&mut self) {
        // SAFETY: as in `take`.
        unsafe {
            let value = self.value::<T>();
            if const { fits::<T>() } { value.drop_in_place() } else { drop(Box::from_raw(value)) }
        }
    }
}

/// What is remembered of a type.
struct TypeInfo {
    /// A function, because `TypeId::of` is not `const` on Rust 1.85.
    id: fn() -> TypeId,
    destroy: Option<unsafe fn(&mut Payload)>,
}

impl TypeInfo {
    #[inline]
    fn of<T: 'static>() -> &'static Self {
        const {
            let trivial = fits::<T>() && !mem::needs_drop::<T>();
            &Self {
                id: TypeId::of::<T>,
                destroy: if trivial { None } else { Some(Payload::destroy::<T>) },
            }
        }
    }

    /// Two at one address have one `id` function, and so one type. The converse does not hold:
    /// each unit of code generation may have its own copy.
    #[inline]
    fn is<T: 'static>(&self) -> bool {
        ptr::eq(self, Self::of::<T>()) || self.has_id_of::<T>()
    }

    #[cold]
    fn has_id_of<T: 'static>(&self) -> bool {
        (self.id)() == TypeId::of::<T>()
    }
}

/// Owns a value. For some `T`, `payload` is from `Payload::new::<T>` and `info` is `TypeInfo::of::<T>()`.
pub struct Erased {
    payload: Payload,
    info: &'static TypeInfo,
}

impl Erased {
    #[inline]
    pub fn new<T: 'static>(value: T) -> Self {
        Self { payload: Payload::new(value), info: TypeInfo::of::<T>() }
    }

    #[inline]
    pub fn get<T: 'static>(&self) -> Option<&T> {
        // SAFETY: `info` proves that the payload owns a `T`, and the result borrows it.
        self.info.is::<T>().then(|| unsafe { &*self.payload.value() })
    }

    #[inline]
    pub fn get_mut<T: 'static>(&mut self) -> Option<&mut T> {
        // SAFETY: `info` proves that the payload owns a `T`, and the result borrows it uniquely.
        self.info.is::<T>().then(|| unsafe { &mut *self.payload.value() })
    }

    #[inline]
    pub fn take<T: 'static>(self) -> Result<T, Self> {
        let mut this = ManuallyDrop::new(self);
        this.payload.split_copies();
        if this.info.is::<T>() {
            // SAFETY: `info` proves that the payload owns a `T`, and `this` is never dropped.
            Ok(unsafe { this.payload.take() })
        } else {
            Err(ManuallyDrop::into_inner(this))
        }
    }
}

impl Drop for Erased {
    #[inline]
    fn drop(&mut self) {
        if let Some(destroy) = self.info.destroy {
            // SAFETY: `destroy` is for the type that the payload owns, and this is its last use.
            unsafe { destroy(&mut self.payload) };
        }
    }
}
