//! Lets rustc refute a guess about a field's type with one error.
//!
//! A codec that does not exist would be reported at each of its uses. So a single constant asks for
//! it, and the uses name it through [`Confirmed`]. If the constant is an error, so is that type, and
//! rustc says nothing more about it.

use super::Pack;
use super::codec::Codec;

/// `T`, if the constant builds.
pub type Confirmed<T, const HOLDS: bool> = <Gate<HOLDS> as Passes>::Type<T>;

/// See [`Confirmed`].
pub struct Gate<const HOLDS: bool>;

/// See [`Confirmed`].
pub trait Passes {
    /// `T` itself.
    type Type<T>;
}

impl Passes for Gate<true> {
    type Type<T> = T;
}

/// Builds only if `C` is a codec.
pub const fn is_codec<C: Codec>() -> bool {
    true
}

/// A type that a view can hold in place of a packed field.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be packed as a value, which needs `Pack` and `Copy`",
    label = "this field",
    note = "to store it as it is, mark the field `#[whole]` in place of any `#[pack]`",
    note = "for a type of your own, derive both; for an owning pointer, write `#[pack(pointer)]`"
)]
pub trait PackedValue<const IS_UNION: bool = false> {}

#[diagnostic::do_not_recommend]
impl<T: Pack + Copy> PackedValue for T {}

#[diagnostic::do_not_recommend]
impl<T> PackedValue<true> for T {}

/// Builds only for such a type, or where it is known to be a union instead. Says which.
pub const fn is_packed_unless<T: PackedValue<IS_UNION>, const IS_UNION: bool>() -> bool {
    !IS_UNION
}

/// Builds only for such a type.
pub const fn is_packed_value<T: PackedValue>() -> bool {
    true
}
