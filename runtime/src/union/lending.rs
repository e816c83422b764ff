//! Lets a packed owner be changed, though there can be no `&mut` to it.

use alloc::rc::Rc;
use alloc::string::String;
#[cfg(target_has_atomic = "ptr")]
use alloc::sync::Arc;
use alloc::vec::Vec;
use core::fmt;
use core::marker::PhantomData;
use core::mem::{self, ManuallyDrop};
use core::ops::{Deref, DerefMut};
use core::ptr;

use super::buffered::{Buffered, cell_of, spilled};
use super::lent::like_the_pointer;
use super::pointer::Counted;
use super::seat::Seat;
use super::update::without_unwinding;
use super::{Lent, Pack, Raw};

/// A field that is borrowed uniquely for `'a`.
enum Loan<'a, T> {
    InPlace(&'a mut T),
    /// The value of a packed field, and where it belongs. The seat keeps this on one thread, since the
    /// fields of a variant may share a word.
    Out(ManuallyDrop<T>, Seat, PhantomData<&'a mut T>),
}

impl<T> Loan<'_, T> {
    #[inline(always)]
    fn get(&self) -> &T {
        match self {
            Self::InPlace(value) => value,
            Self::Out(value, ..) => value,
        }
    }

    #[inline(always)]
    fn get_mut(&mut self) -> &mut T {
        match self {
            Self::InPlace(value) => value,
            Self::Out(value, ..) => value,
        }
    }
}

/// A string, a vector or a `Cow`, or an `Option` of one.
///
/// # Safety
///
/// Its raw form has no bits beside its pointer, whose address fits any place. `cell` is the value's own.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not the standard type of that name",
    note = "mark the field `#[whole]`"
)]
pub unsafe trait Lendable: Pack + Default {
    /// Where the value is, if it has spilled as it is.
    #[inline(always)]
    fn cell(_raw: Raw) -> Option<*mut Self> {
        None
    }
}

// SAFETY: its `into_raw` gives no bits, and spills a value whose address does not fit. Then the cell
// holds the `B` itself.
unsafe impl<B: Buffered> Lendable for B {
    #[inline(always)]
    fn cell(raw: Raw) -> Option<*mut Self> {
        cell_of(raw)
    }
}

// SAFETY: a `Some` has the raw form of its `B`, and `None` is a null address, which fits. A spill holds
// a `B` and no option, so there is never a `cell`.
unsafe impl<B: Buffered> Lendable for Option<B> {}

/// A `String`, `Vec` or `Cow` that a union lends, and takes back when this is dropped.
///
/// Bind it with `mut`, and use it as a `&mut B`. If it is forgotten, the field may be left empty.
pub struct BufferMut<'a, B: Lendable>(Loan<'a, B>);

impl<'a, B: Lendable> BufferMut<'a, B> {
    /// # Safety
    ///
    /// `raw` is the `B` at `seat`, which is borrowed uniquely for `'a`.
    #[inline(always)]
    pub(super) unsafe fn packed(raw: Raw, seat: Seat) -> Self {
        // SAFETY: the cell is the field's alone. Without one, the union owns an empty value from now on,
        // so it is whole whatever becomes of the loan.
        unsafe {
            if let Some(cell) = B::cell(raw) {
                return Self::in_place(&mut *cell);
            }
            seat.store(B::default().into_raw());
            Self(Loan::Out(ManuallyDrop::new(B::from_raw(raw)), seat, PhantomData))
        }
    }

    #[inline(always)]
    pub(super) fn in_place(field: &'a mut B) -> Self {
        Self(Loan::InPlace(field))
    }
}

impl<'a, B: Buffered> BufferMut<'a, B> {
    /// A plain `&mut` for as long as the union is borrowed, for a function that has to return one.
    ///
    /// The field spills to the heap for that and stays there, which allocates the first time.
    #[inline]
    #[must_use]
    pub fn into_mut(self) -> &'a mut B {
        // SAFETY: the loan is moved out of a guard that is not dropped. The union's empty value owns
        // nothing, and the cell that replaces it is borrowed as the field is.
        unsafe {
            match ptr::read(&raw const ManuallyDrop::new(self).deref().0) {
                Loan::InPlace(field) => field,
                Loan::Out(value, seat, _) => {
                    let raw = spilled(ManuallyDrop::into_inner(value));
                    seat.store(raw);
                    &mut *raw.address.cast_mut().cast()
                }
            }
        }
    }
}

impl<'a, T> BufferMut<'a, Vec<T>> {
    /// The items, for as long as the union is borrowed.
    #[inline]
    #[must_use]
    pub fn into_mut_slice(mut self) -> &'a mut [T] {
        let items = ptr::slice_from_raw_parts_mut(self.as_mut_ptr(), self.len());
        drop(self);
        // SAFETY: the union has the vector back, and the items have not moved or been borrowed since.
        unsafe { &mut *items }
    }
}

impl<B: Lendable> Drop for BufferMut<'_, B> {
    #[inline]
    fn drop(&mut self) {
        if let Loan::Out(value, seat, _) = &mut self.0 {
            // SAFETY: the value is not used again. It replaces the empty one, which owns nothing.
            unsafe { seat.store(ManuallyDrop::take(value).into_raw()) }
        }
    }
}

impl<B: Lendable> Deref for BufferMut<'_, B> {
    type Target = B;

    #[inline]
    fn deref(&self) -> &B {
        self.0.get()
    }
}

impl<B: Lendable> DerefMut for BufferMut<'_, B> {
    #[inline]
    fn deref_mut(&mut self) -> &mut B {
        self.0.get_mut()
    }
}

impl fmt::Write for BufferMut<'_, String> {
    #[inline]
    fn write_str(&mut self, text: &str) -> fmt::Result {
        String::write_str(self, text)
    }
}

/// An `Rc` or `Arc` in a union's `view_mut()`. It dereferences to the pointer.
///
/// Bind it with `mut` to change the target or the pointer. Each change is stored at once.
pub struct HandleMut<'a, P>(Loan<'a, P>);

impl<'a, P: Counted> HandleMut<'a, P> {
    /// # Safety
    ///
    /// `raw` is the `P` at `seat`, which is borrowed uniquely for `'a`.
    #[inline(always)]
    pub(super) unsafe fn packed(raw: Raw, seat: Seat) -> Self {
        // SAFETY: the copy is never dropped, and `change` keeps the union's the same as it.
        Self(Loan::Out(ManuallyDrop::new(unsafe { P::from_raw(raw) }), seat, PhantomData))
    }

    #[inline(always)]
    pub(super) fn in_place(field: &'a mut P) -> Self {
        Self(Loan::InPlace(field))
    }

    /// Runs `change` on the pointer, and stores the outcome even if it panics.
    #[inline(always)]
    fn change<R>(&mut self, change: impl FnOnce(&mut P) -> R) -> R {
        struct Storing<'l, 'a, P: Counted>(&'l mut Loan<'a, P>);

        impl<P: Counted> Drop for Storing<'_, '_, P> {
            #[inline(always)]
            fn drop(&mut self) {
                if let Loan::Out(pointer, seat, _) = self.0 {
                    // SAFETY: the union takes over the copy's count, which replaces the old one. That is
                    // gone already, so an address that does not fit must not unwind.
                    without_unwinding(&mut || unsafe {
                        seat.store_checked(ptr::read(&raw const **pointer).into_raw());
                    });
                }
            }
        }

        let storing = Storing(&mut self.0);
        change(storing.0.get_mut())
    }

    /// The pointer, as [`Handle::pointer`](crate::Handle::pointer) gives it.
    #[inline]
    #[must_use]
    pub fn pointer(&self) -> Lent<'_, P> {
        Lent::in_place(self)
    }

    /// Puts `pointer` in the field, and gives the one that was there.
    #[inline]
    pub fn replace(&mut self, pointer: P) -> P {
        self.change(|field| mem::replace(field, pointer))
    }

    /// The target, unless another pointer leads to it too. See [`Rc::get_mut`].
    #[inline]
    pub fn get_mut(&mut self) -> Option<&mut P::Target> {
        P::get_mut(self.0.get_mut())
    }
}

impl<'a, P: CopyOnWrite> HandleMut<'a, P> {
    /// The target, which is cloned first if it is shared. See [`Rc::make_mut`].
    #[inline]
    pub fn make_mut(&mut self) -> &mut P::Target {
        // SAFETY: the field keeps the target, and is borrowed through `self`.
        unsafe { &mut *self.unshare() }
    }

    /// As [`make_mut`](Self::make_mut), for as long as the union is borrowed.
    #[inline]
    #[must_use]
    pub fn into_mut(mut self) -> &'a mut P::Target {
        // SAFETY: the field keeps the target, and is borrowed for `'a` by nothing else.
        unsafe { &mut *self.unshare() }
    }

    #[inline(always)]
    fn unshare(&mut self) -> *mut P::Target {
        self.change(|pointer| ptr::from_mut(P::make_mut(pointer)))
    }
}

impl<P> Deref for HandleMut<'_, P> {
    type Target = P;

    #[inline]
    fn deref(&self) -> &P {
        self.0.get()
    }
}

/// A counted pointer that std has a `make_mut` for. Its bound cannot be named.
///
/// # Safety
///
/// The method is std's, whose result lies outside the pointer.
#[diagnostic::on_unimplemented(message = "the target of `{Self}` cannot be cloned")]
pub unsafe trait CopyOnWrite: Counted {
    fn make_mut(this: &mut Self) -> &mut Self::Target;
}

macro_rules! copy_on_write {
    ($Pointer:ident) => {
        copy_on_write!($Pointer: [T: Clone] T, [T: Clone] [T], [] str);
    };
    ($Pointer:ident: $([$($generics:tt)*] $target:ty),*) => {$(
        // SAFETY: it is std's.
        unsafe impl<$($generics)*> CopyOnWrite for $Pointer<$target> {
            #[inline]
            fn make_mut(this: &mut Self) -> &mut $target {
                $Pointer::make_mut(this)
            }
        }
    )*};
}

copy_on_write!(Rc);
#[cfg(target_has_atomic = "ptr")]
copy_on_write!(Arc);

like_the_pointer!(BufferMut<'_, P> where P: Lendable, |loan| &**loan);
like_the_pointer!(HandleMut<'_, P>, |loan| &**loan);
