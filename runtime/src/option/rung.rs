//! The ladder of reserved patterns, with one rung for each level of nesting.
//!
//! A rung is data and not a trait method, so that `const fn`s can use it.

use core::mem::transmute_copy;
use core::ptr;

type Word = *const ();

/// The pattern that stands for `NONE` at one level of nesting.
///
/// It *fits* a type whose bytes are all initialised and never change behind a shared reference, if
/// that is a `Copy` type of 1, 2, 4, 8 or 16 bytes without pointers for the rungs of scalars, or
/// one or two words for the rungs of pointers.
#[derive(Clone, Copy)]
pub struct Rung {
    ladder: Ladder,
    level: u8,
}

#[derive(Clone, Copy)]
enum Ladder {
    DownFrom(u128),
    UpFrom(u128),
    /// The bytes from 2 up.
    Bool,
    /// Null, then down from the top of memory; empty slices and `Box<()>` live at the bottom.
    /// A wide pointer has null in its first word and the pattern in its second, so that a constant
    /// is told from it by the first alone.
    Address,
    /// The same patterns, for a `&` of the `Sentinel`'s `Referent`. See [`Rung::refuses`].
    Reference,
}

impl Rung {
    pub(super) const BOOL: Self = Self { ladder: Ladder::Bool, level: 0 };
    pub(super) const NULL: Self = Self { ladder: Ladder::Address, level: 0 };

    /// These systems put nothing in the highest page.
    pub(super) const REFERENCE: Self = if cfg!(all(any(unix, windows), not(target_family = "wasm")))
    {
        Self { ladder: Ladder::Reference, level: 0 }
    } else {
        Self::NULL
    };

    pub(super) const fn down_from(bits: u128) -> Self {
        Self { ladder: Ladder::DownFrom(bits), level: 0 }
    }

    pub(super) const fn up_from(bits: u128) -> Self {
        Self { ladder: Ladder::UpFrom(bits), level: 0 }
    }

    /// The rung of the option around this one. Past the last, it fails the build.
    pub(super) const fn next(self) -> Self {
        assert!(
            !matches!(self, Self { ladder: Ladder::Bool, level: 253 }),
            "`InlineOption` nests at most 254 levels deep around a `bool`; use `Option` for the rest"
        );
        assert!(
            self.level < u8::MAX,
            "`InlineOption` nests at most 256 levels deep; use `Option` for the rest"
        );
        Self { level: self.level + 1, ..self }
    }

    /// The same pattern, for a type that does not know the referent.
    pub(super) const fn without_referent(self) -> Self {
        if let Ladder::Reference = self.ladder {
            Self { ladder: Ladder::Address, ..self }
        } else {
            self
        }
    }

    /// The pattern of a scalar, in the low bits. `None` for a pointer.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) const fn bits(self) -> Option<u128> {
        let level = self.level as u128;
        match self.ladder {
            Ladder::DownFrom(first) => Some(first - level),
            Ladder::UpFrom(first) => Some(first.wrapping_add(level)),
            Ladder::Bool => Some(2 + level),
            Ladder::Address | Ladder::Reference => None,
        }
    }

    /// The pattern, as an `S`.
    ///
    /// # Safety
    ///
    /// The rung fits `S`, and its pattern is a valid `S`.
    #[expect(clippy::cast_possible_truncation, reason = "the pattern is in the low bits")]
    pub(super) const unsafe fn pattern<S>(self) -> S {
        let word: Word = ptr::without_provenance((self.level as usize).wrapping_neg());
        // SAFETY: The rung fits, so each source is at least as large as `S`. The caller vouches
        // for the result.
        unsafe {
            match (self.bits(), size_of::<S>()) {
                (Some(bits), 1) => transmute_copy(&(bits as u8)),
                (Some(bits), 2) => transmute_copy(&(bits as u16)),
                (Some(bits), 4) => transmute_copy(&(bits as u32)),
                (Some(bits), 8) => transmute_copy(&(bits as u64)),
                (Some(bits), _) => transmute_copy(&bits),
                (None, size) if size == size_of::<Word>() => transmute_copy(&word),
                (None, _) => transmute_copy(&[ptr::null(), word]),
            }
        }
    }

    /// Whether `value` is the pattern. For a constant rung this folds to one comparison a word.
    ///
    /// # Safety
    ///
    /// The rung fits `S`.
    #[cfg_attr(not(debug_assertions), inline(always))]
    #[expect(clippy::cast_possible_truncation, reason = "the pattern is in the low bits")]
    pub(super) const unsafe fn matches<S>(self, value: &S) -> bool {
        // SAFETY: The rung fits, so each arm reads exactly the bytes of `value`. They are
        // initialised, which is all that an integer or a thin raw pointer asks.
        unsafe {
            match self.bits() {
                // With a constant, rustc instantiates only the arm that is taken.
                Some(bits) => match const { size_of::<S>() } {
                    1 => transmute_copy::<S, u8>(value) == bits as u8,
                    2 => transmute_copy::<S, u16>(value) == bits as u16,
                    4 => transmute_copy::<S, u32>(value) == bits as u32,
                    8 => transmute_copy::<S, u64>(value) == bits as u64,
                    _ => transmute_copy::<S, u128>(value) == bits,
                },
                None if const { size_of::<S>() == size_of::<Word>() } => {
                    self.is_at(transmute_copy(value))
                }
                None => {
                    let [first, second]: [Word; 2] = transmute_copy(value);
                    first.is_null() && self.is_at(second)
                }
            }
        }
    }

    /// Whether an option on this rung cannot hold `value`. It refuses all that `matches`.
    ///
    /// A constant cannot compare a reference with a pattern that is further from null than the
    /// referent is large. But only a referent of no size can lie at the top of memory. So the second
    /// level refuses those for all the levels, and nothing else is compared.
    ///
    /// # Safety
    ///
    /// This is the rung of `S`, whose referent is `Referent`.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) const unsafe fn refuses<S, Referent: ?Sized>(self, value: &S) -> bool {
        let is_thin_reference =
            matches!(self.ladder, Ladder::Reference) && size_of::<S>() == size_of::<Word>();
        // SAFETY: The rung fits `S`. At level 1 that is an option of a `&Referent`: one word, which is
        // null or that reference.
        unsafe {
            if !is_thin_reference || self.level == 0 {
                return self.matches(value);
            }
            self.level == 1
                && !transmute_copy::<S, Word>(value).is_null()
                && size_of_val(transmute_copy::<S, &Referent>(value)) == 0
                && transmute_copy::<S, usize>(value) > usize::MAX - u8::MAX as usize
        }
    }

    /// Constants cannot read an address, but they can ask whether it is null, within its allocation.
    #[cfg_attr(not(debug_assertions), inline(always))]
    const fn is_at(self, word: Word) -> bool {
        word.wrapping_byte_add(self.level as usize).is_null()
    }
}
