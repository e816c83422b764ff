//! Moves a boxed value to the stack, so that it can be taken apart while its cell is kept.
//!
//! The macro cannot see whether a variable is a `Box`, so every other type is "opened" too, into
//! something on which the same expressions mean what they meant. Where the user wrote `b.field`,
//! the opened value takes the place of `b`. Where they wrote `*b`, that becomes `opened.target`.

use alloc::boxed::Box;
use core::ops::{Deref, DerefMut};
use core::ptr;

use super::{Cell, Spare, Spares, Whole};
use crate::guess::{Otherwise, Ty};

/// Makes a dereferenced value a field, which can be moved from in parts.
#[repr(transparent)]
pub struct Target<T: ?Sized> {
    /// `*b`.
    pub target: T,
}

impl<T: ?Sized> Target<T> {
    #[inline]
    fn from_ref(target: &T) -> &Self {
        // SAFETY: `Target<T>` is a transparent wrapper of `T`.
        unsafe { &*(ptr::from_ref(target) as *const Self) }
    }

    #[inline]
    fn from_mut(target: &mut T) -> &mut Self {
        // SAFETY: `Target<T>` is a transparent wrapper of `T`.
        unsafe { &mut *(ptr::from_mut(target) as *mut Self) }
    }
}

/// A smart pointer whose target is reached as `.target`.
pub struct Through<P>(P);

impl<P: Deref> Deref for Through<P> {
    type Target = Target<P::Target>;

    #[inline]
    fn deref(&self) -> &Self::Target {
        Target::from_ref(&self.0)
    }
}

impl<P: DerefMut> DerefMut for Through<P> {
    #[inline]
    fn deref_mut(&mut self) -> &mut Self::Target {
        Target::from_mut(&mut self.0)
    }
}

/// A way to open a `P`.
pub trait Opener<P>: Copy + Default {
    /// What stands in for the variable.
    type Opened;
    /// The cell, if there is one to keep.
    type Spare: Spares;

    /// Opens `value`.
    fn open(self, value: P) -> (Self::Opened, Self::Spare);

    /// The value as it was, for code that moves it whole after all.
    fn close(self, opened: Self::Opened, spare: &mut Self::Spare) -> P;
}

macro_rules! openers {
    ($(
        $name:ident: $asked:ident[$($generics:tt)*]::$question:ident on $from:ty => $to:ty, $spare:ty,
        |$value:pat_param| $open:expr, |$opened:pat_param, $cell:pat_param| $close:expr;
    )*) => {$(
        #[derive(Clone, Copy, Default)]
        pub struct $name;

        impl<$($generics)*> $asked<$from> {
            /// The way to open this type.
            pub fn $question(&self) -> $name {
                $name
            }
        }

        impl<$($generics)*> Opener<$from> for $name {
            type Opened = $to;
            type Spare = $spare;

            #[inline]
            fn open(self, $value: $from) -> ($to, $spare) {
                $open
            }

            #[inline]
            fn close(self, $opened: $to, $cell: &mut $spare) -> $from {
                $close
            }
        }
    )*};
}

openers! {
    BoxFields: Ty[T]::for_fields on Box<T> => T, Spare<Box<T>>,
        |boxed| boxed.take_value(), |value, spare| Cell::obtain(spare).fill(value);
    OtherFields: Otherwise[T]::for_fields on T => T, (),
        |value| (value, ()), |value, ()| value;
    BoxTarget: Ty[T]::for_target on Box<T> => Target<T>, Spare<Box<T>>,
        |boxed| { let (target, spare) = boxed.take_value(); (Target { target }, spare) },
        |opened, spare| Cell::obtain(spare).fill(opened.target);
    SharedTarget: Ty['a, T: ?Sized]::for_target on &'a T => &'a Target<T>, (),
        |target| (Target::from_ref(target), ()), |opened, ()| &opened.target;
    UniqueTarget: Ty['a, T: ?Sized]::for_target on &'a mut T => &'a mut Target<T>, (),
        |target| (Target::from_mut(target), ()), |opened, ()| &mut opened.target;
    OtherTarget: Otherwise[P]::for_target on P => Through<P>, (),
        |pointer| (Through(pointer), ()), |opened, ()| opened.0;
}
