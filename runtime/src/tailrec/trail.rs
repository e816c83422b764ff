//! Remembers the shape of each level, so that it can be taken apart.
//!
//! A *shape* is one type of [`Path`]. Sites that build the same nodes around the same hole share
//! one.

use alloc::vec::Vec;
use core::mem::MaybeUninit;
use core::ptr::NonNull;

use super::frame::with_room_to_drop;
use super::kept::Kept;
use super::{Path, part};

/// What a [`Path`] can do without its value, with the types erased. Each takes a level's address.
pub struct Shape {
    /// Gives the address of the next level.
    pub(super) hole: unsafe fn(NonNull<u8>) -> NonNull<u8>,
    /// Drops the parts of the level of this number, whose hole holds nothing, with what it kept.
    pub(super) abandon: unsafe fn(NonNull<u8>, usize, NonNull<Kept>),
    /// Drops the level as a finished value, with all that follow it.
    pub(super) drop: unsafe fn(NonNull<u8>),
    key: unsafe fn(NonNull<u8>) -> u64,
}

impl Shape {
    #[inline]
    pub(super) const fn of<T, P: Path<T>>() -> &'static Self {
        const {
            &Self {
                // SAFETY: callers give a level of this shape.
                hole: |level| unsafe { P::hole(level.cast()) },
                abandon: |level, number, kept| {
                    // SAFETY: callers give up a level of this shape. A hole that lies in a node has
                    // the level's own type, and gets its placeholder back so that the node is valid.
                    with_room_to_drop::<(T, P::Remains), _>(|| unsafe {
                        if P::HAS_PLACEHOLDER {
                            let placeholder = level.cast::<MaybeUninit<T>>().read();
                            P::hole(level.cast()).cast().write(placeholder);
                        }
                        part::drop_in_order(&P::dismantle(level.cast()), number, kept);
                    });
                },
                drop: drop_level::<T>,
                // SAFETY: callers give a level whose path is this one's up to the key.
                key: |level| unsafe { P::key(level.cast()) },
            }
        }
    }
}

/// # Safety
///
/// The caller gives up a whole `T` at `level`.
unsafe fn drop_level<T>(level: NonNull<u8>) {
    // SAFETY: the caller's promise.
    with_room_to_drop::<T, _>(|| drop(unsafe { level.cast::<T>().read() }));
}

/// The shapes of the levels of one chain.
///
/// # Safety
///
/// `shape` returns what was pushed for that level, or another shape with the same `id`.
pub unsafe trait Trail: Default {
    /// Adds a level of the shape number `id`, whose key is `key`.
    fn push(&mut self, id: usize, shape: &'static Shape, key: u64);

    /// The shape of level number `level`, counted from the root.
    ///
    /// # Safety
    ///
    /// That level was pushed, and is at `node`.
    unsafe fn shape(&self, level: usize, node: NonNull<u8>) -> &'static Shape;
}

/// The trail of a loop with one shape. It costs nothing.
pub struct OneShape(MaybeUninit<&'static Shape>);

impl Default for OneShape {
    #[inline]
    fn default() -> Self {
        Self(MaybeUninit::uninit())
    }
}

// SAFETY: there is one `id`.
unsafe impl Trail for OneShape {
    #[inline]
    fn push(&mut self, id: usize, shape: &'static Shape, _key: u64) {
        assert!(id == 0);
        self.0.write(shape);
    }

    unsafe fn shape(&self, _level: usize, _node: NonNull<u8>) -> &'static Shape {
        // SAFETY: a level was pushed.
        unsafe { self.0.assume_init() }
    }
}

/// The trail of a loop with `N` shapes, at least two.
///
/// It records a few bits for each level in one word. A full word is thrown away if the keys alone
/// tell apart all shapes so far, as they do when each is another variant. Only a deep chain of
/// shapes with equal keys, such as the left and right of a tree, allocates.
pub struct ManyShapes<const N: usize> {
    /// The shape and key of each `id` that was pushed.
    shapes: [MaybeUninit<(&'static Shape, u64)>; N],
    /// The ids in words that were thrown away. Their keys differ.
    keyed: [bool; N],
    /// How many levels those words held. They are the first.
    keyed_levels: usize,
    full_words: Vec<u64>,
    /// A one, then the ids of the last levels, oldest first.
    word: u64,
}

impl<const N: usize> Default for ManyShapes<N> {
    #[inline]
    fn default() -> Self {
        Self {
            shapes: [MaybeUninit::uninit(); N],
            keyed: [false; N],
            keyed_levels: 0,
            full_words: Vec::new(),
            word: 1,
        }
    }
}

impl<const N: usize> ManyShapes<N> {
    const ID_BITS: usize = (N - 1).ilog2() as usize + 1;
    const IDS_PER_WORD: usize = 63 / Self::ID_BITS;

    #[expect(clippy::cast_possible_truncation, reason = "only the low bits are kept")]
    fn id(word: u64, position: usize) -> usize {
        let shift = word.ilog2() as usize - (position + 1) * Self::ID_BITS;
        (word >> shift) as usize & ((1 << Self::ID_BITS) - 1)
    }

    fn keyed_shapes(&self) -> impl Iterator<Item = (&'static Shape, u64)> + '_ {
        // SAFETY: an id is marked as keyed only after it was pushed.
        (0..N).filter(|&id| self.keyed[id]).map(|id| unsafe { self.shapes[id].assume_init() })
    }

    /// Marks the ids in the full word as keyed, until one has the key of another.
    fn keys_suffice(&mut self) -> bool {
        self.keyed == [true; N]
            || (0..Self::IDS_PER_WORD).all(|position| {
                let id = Self::id(self.word, position);
                if !self.keyed[id] {
                    // SAFETY: every id in the word was pushed.
                    let (_, key) = unsafe { self.shapes[id].assume_init() };
                    let is_distinct = self.keyed_shapes().all(|(_, other)| other != key);
                    self.keyed[id] = is_distinct;
                }
                self.keyed[id]
            })
    }

    #[cold]
    #[inline(never)]
    fn retire_word(&mut self) {
        if self.full_words.is_empty() && self.keys_suffice() {
            self.keyed_levels += Self::IDS_PER_WORD;
        } else {
            self.full_words.push(self.word);
        }
        self.word = 1;
    }
}

// SAFETY: a level's id is either in a word, or is the only keyed one that has the level's key.
unsafe impl<const N: usize> Trail for ManyShapes<N> {
    #[inline]
    fn push(&mut self, id: usize, shape: &'static Shape, key: u64) {
        self.shapes[id].write((shape, key));
        self.word = self.word << Self::ID_BITS | id as u64;
        if self.word >> (Self::IDS_PER_WORD * Self::ID_BITS) != 0 {
            self.retire_word();
        }
    }

    unsafe fn shape(&self, level: usize, node: NonNull<u8>) -> &'static Shape {
        let Some(recorded) = level.checked_sub(self.keyed_levels) else {
            // SAFETY: any shape of a loop can read the key of any of its levels.
            let found =
                self.keyed_shapes().find(|(shape, key)| unsafe { (shape.key)(node) } == *key);
            return found.expect("the level's id was marked as keyed").0;
        };
        let word = self.full_words.get(recorded / Self::IDS_PER_WORD).unwrap_or(&self.word);
        // SAFETY: the level was pushed, and with it the shape of its id.
        unsafe { self.shapes[Self::id(*word, recorded % Self::IDS_PER_WORD)].assume_init().0 }
    }
}
