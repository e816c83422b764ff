//! Stands between a format and the types that it reads, and has each level of nesting checked.
//!
//! It passes every call on unchanged. Whatever can lead to another level is wrapped on its way
//! through: visitors and seeds going in, and accessors and deserializers coming out. What has few
//! callers is forced inline, which spares a debug build that frame at each level.

use alloc::string::String;
use alloc::vec::Vec;
use core::fmt;

use serde::de::{
    DeserializeSeed, Deserializer, EnumAccess, Error, MapAccess, SeqAccess, VariantAccess, Visitor,
};

use super::error::Watched;
use super::room::{self, Reading};
use super::{Needs, Unguarded};

/// Reads a marked type from a format that has no adapter yet.
#[inline]
pub fn read_outermost<'de, U: Unguarded<'de, T>, T, D: Deserializer<'de>>(
    format: D,
) -> Result<T, D::Error> {
    let _reading = Reading::start();
    room::checked(U::NEEDS, move || read_to_verdict::<U, T, D>(format))
}

/// Not inlined, since a small thread may have no room for this frame.
#[inline(never)]
fn read_to_verdict<'de, U: Unguarded<'de, T>, T, D: Deserializer<'de>>(
    format: D,
) -> Result<T, D::Error> {
    match (U::read(Adapter(format)), Reading::refusal()) {
        (Ok(value), None) => Ok(value),
        (Err(error), None) => Err(error.into_inner()),
        (_, Some(refusal)) => Err(Error::custom(refusal)),
    }
}

/// Reads a marked type from an adapter, or from a buffer that was filled through one.
#[inline]
pub fn read_within<'de, U: Unguarded<'de, T>, T, D: Deserializer<'de>>(
    format: D,
) -> Result<T, D::Error> {
    if room::is_checked::<T>(U::NEEDS) {
        U::read(format)
    } else {
        room::checked(U::NEEDS, move || U::read(format))
    }
}

/// A deserializer, an accessor or a seed.
struct Adapter<T>(T);

/// A visitor. `UNTYPED` is whether it was given to `deserialize_any`.
struct Visiting<V, const UNTYPED: bool = false>(V);

/// Passes on a request for a `$Value` that may have others inside it.
macro_rules! pass_on {
    ($Value:ty, $request:expr) => {
        // rustc gives the branch that is not taken no part of the frame.
        if const { room::is_bulky::<$Value>() } {
            room::bulky(move || $request.map_err(Watched::new))
        } else {
            $request.map_err(Watched::new)
        }
    };
}

/// Requests for a value that has nothing inside it.
macro_rules! leaves {
    ($($name:ident)*) => {$(
        #[inline]
        fn $name<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Self::Error> {
            self.0.$name(visitor).map_err(Watched::new)
        }
    )*};
}

/// Requests for a value that may have others inside it.
macro_rules! nodes {
    ($($name:ident($($argument:ident: $Type:ty),*);)*) => {$(
        #[inline]
        fn $name<V: Visitor<'de>>(
            self,
            $($argument: $Type,)*
            visitor: V,
        ) -> Result<V::Value, Self::Error> {
            pass_on!(V::Value, self.0.$name($($argument,)* Visiting::<V>(visitor)))
        }
    )*};
}

impl<'de, D: Deserializer<'de>> Deserializer<'de> for Adapter<D> {
    type Error = Watched<D::Error>;

    #[inline]
    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Self::Error> {
        pass_on!(V::Value, self.0.deserialize_any(Visiting::<V, true>(visitor)))
    }

    /// What is skipped leaves nothing to drop, so it may be as deep as a marked type.
    fn deserialize_ignored_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Self::Error> {
        let skip = move || self.0.deserialize_ignored_any(Visiting::<V>(visitor));
        let is_checked = room::is_checked::<V::Value>(&Needs::USUAL);
        if is_checked { skip() } else { room::checked(&Needs::USUAL, skip) }.map_err(Watched::new)
    }

    leaves! {
        deserialize_bool deserialize_char deserialize_f32 deserialize_f64
        deserialize_i8 deserialize_i16 deserialize_i32 deserialize_i64 deserialize_i128
        deserialize_u8 deserialize_u16 deserialize_u32 deserialize_u64 deserialize_u128
        deserialize_str deserialize_string deserialize_bytes deserialize_byte_buf
        deserialize_unit deserialize_identifier
    }

    nodes! {
        deserialize_option();
        deserialize_seq();
        deserialize_map();
        deserialize_tuple(len: usize);
        deserialize_unit_struct(name: &'static str);
        deserialize_newtype_struct(name: &'static str);
        deserialize_tuple_struct(name: &'static str, len: usize);
        deserialize_struct(name: &'static str, fields: &'static [&'static str]);
        deserialize_enum(name: &'static str, variants: &'static [&'static str]);
    }

    #[inline]
    fn is_human_readable(&self) -> bool {
        self.0.is_human_readable()
    }
}

macro_rules! visit_leaves {
    ($($name:ident($($value:ident: $Type:ty)?);)*) => {$(
        #[inline]
        fn $name<E: Error>(self, $($value: $Type)?) -> Result<V::Value, E> {
            self.0.$name($($value)?)
        }
    )*};
}

macro_rules! visit_nodes {
    ($($name:ident($Inside:ident);)*) => {$(
        #[inline(always)]
        fn $name<I: $Inside<'de>>(self, inside: I) -> Result<V::Value, I::Error> {
            // A `?` would double this frame in a debug build, where each level has several.
            if const { UNTYPED } {
                match room::untyped() {
                    Ok(_level) => self.0.$name(Adapter(inside)).map_err(Watched::into_inner),
                    Err(refusal) => Err(refusal),
                }
            } else if let Err(refusal) = room::typed() {
                Err(refusal)
            } else {
                self.0.$name(Adapter(inside)).map_err(Watched::into_inner)
            }
        }
    )*};
}

impl<'de, V: Visitor<'de>, const UNTYPED: bool> Visitor<'de> for Visiting<V, UNTYPED> {
    type Value = V::Value;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.expecting(f)
    }

    visit_leaves! {
        visit_none(); visit_unit(); visit_bool(value: bool); visit_char(value: char);
        visit_i8(value: i8); visit_i16(value: i16); visit_i32(value: i32); visit_i64(value: i64);
        visit_u8(value: u8); visit_u16(value: u16); visit_u32(value: u32); visit_u64(value: u64);
        visit_i128(value: i128); visit_u128(value: u128);
        visit_f32(value: f32); visit_f64(value: f64);
        visit_str(value: &str); visit_borrowed_str(value: &'de str); visit_string(value: String);
        visit_bytes(value: &[u8]); visit_borrowed_bytes(value: &'de [u8]);
        visit_byte_buf(value: Vec<u8>);
    }

    visit_nodes! {
        visit_some(Deserializer);
        visit_newtype_struct(Deserializer);
        visit_seq(SeqAccess);
        visit_map(MapAccess);
        visit_enum(EnumAccess);
    }

    /// serde hides this, but a flattened `Option` is read through nothing else.
    fn __private_visit_untagged_option<D: Deserializer<'de>>(
        self,
        inside: D,
    ) -> Result<V::Value, ()> {
        self.0.__private_visit_untagged_option(Adapter(inside))
    }
}

impl<'de, S: DeserializeSeed<'de>> DeserializeSeed<'de> for Adapter<S> {
    type Value = S::Value;

    #[inline(always)]
    fn deserialize<D: Deserializer<'de>>(self, format: D) -> Result<S::Value, D::Error> {
        self.0.deserialize(Adapter(format)).map_err(Watched::into_inner)
    }
}

macro_rules! seeded {
    ($name:ident($($borrow:tt)*) -> $Output:ty) => {
        #[inline(always)]
        fn $name<S: DeserializeSeed<'de>>(
            self: $($borrow)* Self,
            seed: S,
        ) -> Result<$Output, Self::Error> {
            pass_on!(S::Value, self.0.$name(Adapter(seed)))
        }
    };
}

impl<'de, A: SeqAccess<'de>> SeqAccess<'de> for Adapter<A> {
    type Error = Watched<A::Error>;

    seeded!(next_element_seed(&mut) -> Option<S::Value>);

    #[inline]
    fn size_hint(&self) -> Option<usize> {
        self.0.size_hint()
    }
}

impl<'de, A: MapAccess<'de>> MapAccess<'de> for Adapter<A> {
    type Error = Watched<A::Error>;

    seeded!(next_key_seed(&mut) -> Option<S::Value>);
    seeded!(next_value_seed(&mut) -> S::Value);

    #[inline]
    fn next_entry_seed<K: DeserializeSeed<'de>, V: DeserializeSeed<'de>>(
        &mut self,
        key: K,
        value: V,
    ) -> Result<Option<(K::Value, V::Value)>, Self::Error> {
        pass_on!((K::Value, V::Value), self.0.next_entry_seed(Adapter(key), Adapter(value)))
    }

    #[inline]
    fn size_hint(&self) -> Option<usize> {
        self.0.size_hint()
    }
}

impl<'de, A: EnumAccess<'de>> EnumAccess<'de> for Adapter<A> {
    type Error = Watched<A::Error>;
    type Variant = Adapter<A::Variant>;

    #[inline]
    fn variant_seed<S: DeserializeSeed<'de>>(
        self,
        seed: S,
    ) -> Result<(S::Value, Self::Variant), Self::Error> {
        let (name, variant) = self.0.variant_seed(Adapter(seed)).map_err(Watched::new)?;
        Ok((name, Adapter(variant)))
    }
}

impl<'de, A: VariantAccess<'de>> VariantAccess<'de> for Adapter<A> {
    type Error = Watched<A::Error>;

    #[inline]
    fn unit_variant(self) -> Result<(), Self::Error> {
        self.0.unit_variant().map_err(Watched::new)
    }

    seeded!(newtype_variant_seed() -> S::Value);

    nodes! {
        tuple_variant(len: usize);
        struct_variant(fields: &'static [&'static str]);
    }
}
