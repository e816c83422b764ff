//! `#[derive(Sentinel)]`.

#![deny(unused_lifetimes, single_use_lifetimes)]

use ::core::marker::PhantomData;

/// Names that generated code must not rely on.
#[allow(dead_code, non_camel_case_types)]
pub mod shadowed {
    struct Copy;
    struct Sentinel;
    struct PhantomData;
    struct value;
    struct field;
    mod core {}
    mod modcons {}

    #[derive(Clone, Copy, ::renamed::Sentinel)]
    #[sentinel(crate = ::renamed)]
    struct Private(u16);

    /// A public type whose field's type is private.
    #[derive(Clone, Copy, ::renamed::Sentinel)]
    #[sentinel(crate = ::renamed)]
    pub struct Public(Private);
}

/// A typed index, derived behind `cfg_attr` and with a field that is configured away.
#[derive(Clone, Copy)]
#[cfg_attr(all(), derive(::renamed::Sentinel), sentinel(crate = ::renamed))]
pub struct Index<T, const N: usize> {
    #[cfg(any())]
    absent: u64,
    /// What it indexes.
    pub target: PhantomData<T>,
    /// The position.
    pub position: u32,
}

macro_rules! newtypes {
    ($($name:ident $(<$lifetime:lifetime>)? ($($field:ty),*);)*) => {$(
        /// A newtype that a macro wrote.
        #[derive(Clone, Copy, ::renamed::Sentinel)]
        #[sentinel(crate = ::renamed)]
        pub struct $name $(<$lifetime>)? ($(pub $field),*);
    )*};
}

newtypes! {
    Flag(bool, PhantomData<u8>);
    Name<'a>(&'a str);
}

/// Stores `position` in an option and reads it back.
#[must_use]
pub fn stored(position: u32) -> ::core::option::Option<u32> {
    let index = Index::<(), 1> { target: PhantomData, position };
    ::renamed::InlineOption::try_some(index).ok().map(|option| option.unwrap().position)
}
