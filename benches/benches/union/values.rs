//! One script value in each representation, behind one trait.

use std::mem::ManuallyDrop;
use std::ptr;
use std::rc::Rc;

/// Inlined, so that the interpreter is the `match` that one would write for each.
pub trait Value: Clone {
    const NAME: &str;

    fn int(int: i32) -> Self;
    fn number(number: f64) -> Self;
    fn text(text: Rc<String>) -> Self;
    fn peek(&self) -> Peek<'_>;
}

pub enum Peek<'a> {
    Int(i32),
    Number(f64),
    Text(&'a str),
    Other,
}

macro_rules! value {
    ($ty:ident, $name:literal, $int:expr, $number:expr, $text:expr, |$this:ident| $peek:expr) => {
        impl Value for $ty {
            const NAME: &str = $name;

            #[inline(always)]
            fn int(int: i32) -> Self {
                $int(int)
            }

            #[inline(always)]
            fn number(number: f64) -> Self {
                $number(number)
            }

            #[inline(always)]
            fn text(text: Rc<String>) -> Self {
                $text(text)
            }

            #[inline(always)]
            fn peek(&self) -> Peek<'_> {
                let $this = self;
                $peek
            }
        }
    };
}

macro_rules! enums {
    ($($(#[$attribute:meta])? $name:ident $(#[$nan:meta])?: $label:literal, $view:ident $(by $method:ident)?;)*) => {$(
        $(#[$attribute])?
        #[derive(Clone)]
        #[allow(dead_code)]
        pub enum $name { Nil, Bool(bool), Int(i32), Number($(#[$nan])? f64), Text(Rc<String>), List(Rc<Vec<$name>>) }

        value!($name, $label, $name::Int, $name::Number, $name::Text, |this| match this$(.$method())? {
            $view::Int(int) => Peek::Int(int.to_owned()),
            $view::Number(number) => Peek::Number(number.to_owned()),
            $view::Text(text) => Peek::Text(text),
            _ => Peek::Other,
        });
    )*};
}

enums! {
    #[modcons::inline_union(size = 8)] Union #[canonical_nan]: "modcons", UnionRef by view;
    #[modcons::inline_union(size = 8)] Spilling #[spill]: "spilling", SpillingRef by view;
    Plain: "plain", Plain;
}

/// A NaN box as interpreters write it by hand. It makes every NaN the quiet one.
pub struct NanBox(*const ());

impl NanBox {
    const INT: usize = 0xFFF9;
    const TEXT: usize = 0xFFFE;
    const LIST: usize = 0xFFFF;

    fn tag(&self) -> usize {
        self.0.addr() >> 48
    }

    fn pointer<T>(&self) -> *const T {
        self.0.map_addr(|bits| bits & ((1 << 48) - 1)).cast()
    }
}

impl Clone for NanBox {
    #[inline]
    fn clone(&self) -> Self {
        // SAFETY: the tag says what the pointer is.
        unsafe {
            match self.tag() {
                Self::TEXT => Rc::<String>::increment_strong_count(self.pointer()),
                Self::LIST => Rc::<Vec<Self>>::increment_strong_count(self.pointer()),
                _ => {}
            }
        }
        Self(self.0)
    }
}

impl Drop for NanBox {
    #[inline]
    fn drop(&mut self) {
        #[inline(never)]
        fn release(value: ManuallyDrop<NanBox>) {
            // SAFETY: the tag says what the pointer is.
            unsafe {
                match value.tag() {
                    NanBox::TEXT => Rc::<String>::decrement_strong_count(value.pointer()),
                    _ => Rc::<Vec<NanBox>>::decrement_strong_count(value.pointer()),
                }
            }
        }

        if self.tag() >= Self::TEXT {
            release(ManuallyDrop::new(Self(self.0)));
        }
    }
}

value!(
    NanBox,
    "by_hand",
    |int| NanBox(ptr::without_provenance(NanBox::INT << 48 | int as u32 as usize)),
    |number: f64| NanBox(ptr::without_provenance(
        if number.is_nan() { f64::NAN } else { number }.to_bits() as usize
    )),
    |text: Rc<String>| NanBox(
        Rc::into_raw(text).cast::<()>().map_addr(|bits| bits | NanBox::TEXT << 48)
    ),
    |this| match this.tag() {
        ..NanBox::INT => Peek::Number(f64::from_bits(this.0.addr() as u64)),
        NanBox::INT => Peek::Int(this.0.addr() as i32),
        // SAFETY: the tag says what the pointer is.
        NanBox::TEXT => Peek::Text(unsafe { &*this.pointer::<String>() }),
        _ => Peek::Other,
    }
);
