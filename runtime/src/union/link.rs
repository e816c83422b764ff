//! A `#[boxed]` or `#[shared]` variant as a pointer that the loop of `#[tailrec_mod_constr]` can leave unfilled.

use core::any::TypeId;
use core::ptr::NonNull;

use super::boxed::{Boxed, EmptyCell};
use super::shared::CountIn;
use super::update::{Union, Unpack};
use super::{Pack, Raw};
use crate::cell::{Cell, Header, Heap, Link, NoCell, Spare, Spares};
use crate::tailrec::{Hole, Path, function_id};
use crate::verdict::question::{questions, yes_or_no};
use crate::verdict::{No, Ty, Yes};

/// The name of a variant, as a hash.
pub struct Named<const NAME: u64>;

/// Leads to [`BoxedVariant::Fields`] without naming their types, which may be private.
pub trait FieldsOf<Name> {
    /// The fields.
    type Tuple;
}

/// Binds a type parameter to a type, in a `where` clause.
pub trait Itself {
    /// `Self`.
    type Is;
}

impl<T> Itself for T {
    type Is = T;
}

/// A union that has a boxed variant of this name.
///
/// # Safety
///
/// Each method does what it says and does not panic. None follows the cell's pointer.
pub unsafe trait BoxedVariant<Name>: Union {
    /// A tuple of the variant's fields, and its count.
    type Fields;

    /// That count.
    type Count: CountIn<Self::Fields>;

    /// The [`function_id`] of the variant's constructor.
    fn constructor_id() -> TypeId;

    /// The union of this variant.
    fn from_cell(cell: Boxed<Self::Fields, Self::Count>) -> Self;

    /// The cell, if the union is of this variant. If not, it is leaked.
    fn into_cell(self) -> Option<Boxed<Self::Fields, Self::Count>>;
}

/// A union that is known to be of one boxed variant.
#[repr(transparent)]
pub struct BoxedLink<U, Name>(U, Ty<Name>);

// SAFETY: the cell is a `Boxed`'s, which keeps it as a raw pointer and only drops it when dropped.
unsafe impl<U: BoxedVariant<Name>, Name> Link for BoxedLink<U, Name> {
    type Target = U::Fields;

    #[inline]
    unsafe fn from_cell(cell: NonNull<U::Fields>) -> Self {
        // SAFETY: a cell of this link is one that `Boxed` allocated.
        Self(U::from_cell(unsafe { Boxed::from_raw(Raw::from_pointer(cell)) }), Ty::NEW)
    }

    /// Does nothing: the pointer is raw inside, so writes through `cell` leave it valid.
    #[inline]
    unsafe fn repoint(_link: NonNull<Self>, _cell: NonNull<U::Fields>) {}

    #[inline]
    unsafe fn cell(link: NonNull<Self>) -> NonNull<U::Fields> {
        // SAFETY: the copy of the link is of this variant, and is taken apart without being dropped.
        unsafe { link.cast::<U>().read().into_cell().unwrap_unchecked().into_raw().pointer() }
    }

    #[inline]
    unsafe fn free(cell: NonNull<U::Fields>) {
        // SAFETY: as in `from_cell`, and the caller gives it up.
        drop(unsafe { EmptyCell::new(cell) });
    }
}

// SAFETY: a `Boxed`'s layout depends only on the size and alignment of its target.
unsafe impl<U: BoxedVariant<Name>, Name> Heap for BoxedLink<U, Name> {
    const HEADER: Header = Header::WordAligned;

    #[inline]
    fn allocate() -> NonNull<U::Fields> {
        Boxed::<_, U::Count>::allocate()
    }
}

/// See [`Yes::through_variant`].
pub struct AsLink<Name, Rest>(Ty<Name>, Rest);

// SAFETY: the link is the union, and the way is that of the rest.
unsafe impl<U, Name, Rest: Path<BoxedLink<U, Name>>> Path<U> for AsLink<Name, Rest> {
    type Remains = Rest::Remains;
    const HAS_PLACEHOLDER: bool = Rest::HAS_PLACEHOLDER;

    #[inline]
    unsafe fn descend(self, at: NonNull<U>, key: &mut u64) -> NonNull<u8> {
        // SAFETY: `at` holds the link that the rest was made for.
        unsafe { self.1.descend(at.cast(), key) }
    }

    #[inline]
    unsafe fn key(at: NonNull<U>) -> u64 {
        // SAFETY: as in `descend`.
        unsafe { Rest::key(at.cast()) }
    }

    #[inline]
    unsafe fn hole(at: NonNull<U>) -> NonNull<u8> {
        // SAFETY: as in `descend`.
        unsafe { Rest::hole(at.cast()) }
    }

    unsafe fn dismantle(at: NonNull<U>) -> Self::Remains {
        // SAFETY: as in `descend`.
        unsafe { Rest::dismantle(at.cast()) }
    }
}

questions! {
    /// The fields of a union's boxed variant of this name.
    Variant<U, Name> else Ty<No> { for[U: BoxedVariant<Name>, Name] U, Name => Ty<U::Fields>; }

    /// The count that ends them.
    CountOf<U, Name> else Ty<()> { for[U: BoxedVariant<Name>, Name] U, Name => Ty<U::Count>; }
}

yes_or_no! {
    /// Is it an `#[inline_union]` that can be unpacked?
    IsUnion<U> { for[U: Unpack] U; }
}

impl Yes {
    /// Whether `function` is the constructor of the variant, and not another function of its name.
    #[inline]
    pub fn constructs<U: BoxedVariant<Name>, Name, F>(
        self,
        _: Variant<U, Name>,
        function: F,
    ) -> bool {
        function_id(function) == U::constructor_id()
    }

    /// The count of a new cell of the variant.
    #[inline(always)]
    pub fn first_count<U: BoxedVariant<Name>, Name>(self, _: Variant<U, Name>) -> U::Count {
        U::Count::default()
    }

    /// A cell for the variant, reused if one of `spares` fits.
    #[inline(always)]
    pub fn variant_cell<U: BoxedVariant<Name>, Name>(
        self,
        _: Variant<U, Name>,
        spares: impl Spares,
    ) -> Cell<BoxedLink<U, Name>> {
        Cell::obtain(spares)
    }

    /// The union that a link is.
    #[inline]
    pub fn variant<U, Name>(self, _: Variant<U, Name>, link: BoxedLink<U, Name>) -> U {
        link.0
    }

    /// Stays in place, and takes the union for a link.
    #[inline]
    pub fn through_variant<U, Name, Rest>(
        self,
        _: Variant<U, Name>,
        rest: Rest,
    ) -> AsLink<Name, Rest> {
        AsLink(Ty::NEW, rest)
    }

    /// The variant with these fields, in a cell that is reused if one of `spares` fits.
    #[inline(always)]
    pub fn make_variant<U: BoxedVariant<Name>, Name>(
        self,
        variant: Variant<U, Name>,
        fields: U::Fields,
        spares: impl Spares,
    ) -> U {
        self.variant_cell(variant, spares).fill(fields).0
    }

    /// Unpacks `union`, and leaves its cell in `spare`.
    #[inline]
    pub fn unpack<U: Unpack>(self, union: U, spare: &mut Spare) -> U::Owned {
        union.unpack_keeping(spare)
    }
}

#[expect(missing_docs, reason = "see `Yes`")]
impl No {
    pub fn constructs(self, _variant: impl Sized, _function: impl Sized) -> bool {
        false
    }

    pub fn first_count(self, _variant: impl Sized) {}

    pub fn variant_cell<U, Name>(self, _: Variant<U, Name>, _spares: impl Spares) -> NoCell<U> {
        self.unreachable()
    }

    pub fn variant<U, Name>(self, _: Variant<U, Name>, _link: U) -> U {
        self.unreachable()
    }

    pub fn through_variant(self, _variant: impl Sized, _rest: impl Sized) -> Hole<false> {
        self.unreachable()
    }

    pub fn make_variant<U, Name>(self, _: Variant<U, Name>, _: impl Sized, _: impl Spares) -> U {
        self.unreachable()
    }

    pub fn unpack<T>(self, _union: impl Sized, _spare: &mut ()) -> T {
        self.unreachable()
    }
}
