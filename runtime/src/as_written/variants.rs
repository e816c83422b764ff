//! What the attribute has to know of all the variants of a type.

use crate::verdict::Ty;

/// A number of variants or of fields.
pub struct Count<const N: usize>;

/// How many variants a type has, whether all their names are found under `use Type::*`, and whether there
/// are several.
pub struct Variants<const N: usize, const CAN_GLOB: bool, const ARE_SEVERAL: bool>;

/// Their number.
pub fn count<const N: usize, const G: bool, const S: bool>(_: &Variants<N, G, S>) -> Ty<Count<N>> {
    Ty::NEW
}

/// See [`Variants`].
#[diagnostic::on_unimplemented(
    message = "`#[as_written]` cannot find all the variants of this type under `use ..::*`; import them by name",
    label = "one of them is named like a variable or a constant, or is called `Some`, `None`, `Ok` or `Err`"
)]
pub trait CanGlob {}

#[diagnostic::do_not_recommend]
impl<const N: usize, const S: bool> CanGlob for Variants<N, true, S> {}

/// Compiles only if they are.
#[inline(always)]
pub fn can_glob(_: &impl CanGlob) {}

/// A closure captures an enum whole only if it has several variants.
#[diagnostic::on_unimplemented(
    message = "with `#[as_written]` this closure would capture all of the value, and not only these parts",
    label = "bind them before the closure"
)]
pub trait IsCapturedWhole {}

#[diagnostic::do_not_recommend]
impl<const N: usize, const G: bool> IsCapturedWhole for Variants<N, G, true> {}

/// Compiles only if it is.
#[inline(always)]
pub fn is_captured_whole(_: &impl IsCapturedWhole) {}

/// A list of tokens for `()`. It settles a type's parameters where an import gives none.
pub trait Units {}

impl Units for () {}
impl<Rest: Units> Units for (Ty<()>, Rest) {}

/// The type of what has a variant's name once its import is gone. No pattern or call takes it.
pub struct WriteThePathOfThisVariant;
