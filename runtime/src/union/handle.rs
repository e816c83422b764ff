//! The stand-in for a reference to a pointer that is packed, and so is nowhere in memory.

use core::mem::MaybeUninit;
use core::ops::Deref;
use core::ptr::{self, NonNull};

use super::lent::like_the_pointer;
use super::pointer::Counted;
use super::{Lent, Raw};
use crate::layout::Pointer;

/// An `Rc` or `Arc` in a union's view. A `&Handle<P>` is used as a `&P` would be.
///
/// It dereferences to the target for as long as the union is borrowed, and
/// [`clone`](Self::clone) gives the pointer.
#[repr(C)]
pub struct Handle<P> {
    /// The pointer itself, or the union's words, which carry its provenance and its metadata.
    words: MaybeUninit<P>,
    /// Its length is the pointer's address, or zero if `words` is the pointer itself. So one type
    /// serves every layout.
    address: [()],
}

impl<P: Counted> Handle<P> {
    /// # Safety
    ///
    /// `raw` is a `P` that is packed from `word` on, and those words do not change during `'a`.
    #[inline]
    pub(super) unsafe fn packed<'a>(word: NonNull<u8>, raw: Raw) -> &'a Self {
        // SAFETY: the address of a `P` is not zero. It takes as many words as it has when packed,
        // which the assertion checks, and they are aligned.
        unsafe {
            const {
                assert!(
                    size_of::<P>() == size_of::<*const P::Target>()
                        && align_of::<P>() <= align_of::<usize>()
                );
            };
            core::hint::assert_unchecked(!raw.address.is_null());
            Self::new(word.cast(), raw.address.addr())
        }
    }

    /// # Safety
    ///
    /// `pointer` can be borrowed for `'a`.
    #[inline]
    pub(super) unsafe fn in_place<'a>(pointer: NonNull<P>) -> &'a Self {
        // SAFETY: the caller's promise, passed on.
        unsafe { Self::new(pointer.cast(), 0) }
    }

    /// # Safety
    ///
    /// The two are as the fields say, and the words of a `P` can be borrowed there for `'a`.
    #[inline]
    unsafe fn new<'a>(words: NonNull<()>, address: usize) -> &'a Self {
        // SAFETY: the slice has no size at any length, so this borrows only the words.
        unsafe { &*(ptr::slice_from_raw_parts(words.as_ptr(), address) as *const Self) }
    }

    /// The raw pointer if it is packed, and else the pointer.
    #[inline]
    fn unpack(&self) -> Result<Raw, &P> {
        let (words, address) = (self.words.as_ptr().cast::<*const ()>(), self.address.len());
        // SAFETY: `packed` or `in_place` made the handle, as the length tells.
        unsafe {
            if address == 0 {
                return Err(self.words.assume_init_ref());
            }
            let is_wide = matches!(P::SHAPE.pointer, Pointer::Wide);
            let metadata = if is_wide { words.add(1).read() } else { ptr::null() };
            Ok(Raw { bits: 0, address: words.read().with_addr(address), metadata })
        }
    }

    /// The pointer, for functions such as `Rc::ptr_eq` and `Rc::downgrade`: pass `&handle.pointer()`.
    #[inline]
    pub fn pointer(&self) -> Lent<'_, P> {
        match self.unpack() {
            // SAFETY: the union keeps the pointer for as long as the handle is borrowed.
            Ok(raw) => unsafe { Lent::copied(|copy| P::lend(raw, copy)) },
            Err(pointer) => Lent::in_place(pointer),
        }
    }

    /// Another owner of the target.
    #[inline]
    #[expect(clippy::should_implement_trait, reason = "it gives the pointer, as for a `&Rc`")]
    pub fn clone(&self) -> P {
        P::clone(&self.pointer())
    }
}

impl<P: Counted> Deref for Handle<P> {
    type Target = P::Target;

    #[inline]
    fn deref(&self) -> &P::Target {
        match self.unpack() {
            // SAFETY: as in `pointer`, and by `Points` the raw form can be followed.
            Ok(raw) => unsafe { raw.pointer().as_ref() },
            Err(pointer) => pointer,
        }
    }
}

impl<P: Counted> AsRef<P::Target> for Handle<P> {
    #[inline]
    fn as_ref(&self) -> &P::Target {
        self
    }
}

like_the_pointer!(Handle<P> where P: Counted, |handle| handle.pointer());
