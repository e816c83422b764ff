//! Shares out the values of the head among the variants.
//!
//! The *narrow* variants get slots of one size from zero upwards, so that one shift tells them
//! apart. A variant that is too wide for a slot gets a range of its own from the top downwards.

use super::WORD;
use super::fit::Need;

/// How many of the head's lowest values are free beside an `f64`.
///
/// They stand for the highest NaNs, from `0xFFF9_0000_0000_0000`. Arithmetic makes none of those, on
/// any target, unless it is given one.
pub(crate) const NAN_ROOM: usize = 7 << (WORD - 16);

const WIDTHS: usize = WORD as usize + 1;

/// Adjacent ranges of one size.
#[derive(Clone, Copy)]
pub(super) struct Level {
    start: usize,
    width: u32,
    /// Where its variants begin in `Tags::order`, and how many there are.
    first: usize,
    count: usize,
}

pub(super) struct Tags<const VARIANTS: usize> {
    /// For each variant, its head when all its fields are zero.
    pub heads: [usize; VARIANTS],
    /// For each variant, how many bits of the head its fields may use.
    pub widths: [u32; VARIANTS],
    pub has_niche: bool,
    pub nan_box: Option<usize>,
    /// The variants of each level, in the order of their ranges.
    order: [usize; VARIANTS],
    /// The wide levels, from the top down.
    levels: [Level; WIDTHS],
    level_count: usize,
    slots: Slots,
}

#[derive(Clone, Copy)]
struct Slots {
    width: u32,
    /// One if the lowest slot is left empty, so that the head is never zero.
    skipped: usize,
    /// Whether a variant's slot is its own number, even if that leaves gaps.
    is_direct: bool,
}

/// The variants, counted by the width of their payload.
struct Census {
    counts: [usize; WIDTHS],
    /// One more than the number of the last variant of each width.
    ends: [usize; WIDTHS],
    space: u128,
}

impl Census {
    /// Where the ranges of the variants that are wider than `width` begin.
    const fn floor(&self, width: u32) -> Option<u128> {
        let (mut floor, mut wide) = (self.space, WORD);
        while wide > width {
            if self.counts[wide as usize] > 0 {
                let Some(slots) = (floor >> wide).checked_sub(self.counts[wide as usize] as u128)
                else {
                    return None;
                };
                floor = slots << wide;
            }
            wide -= 1;
        }
        Some(floor)
    }

    /// How many slots the variants up to `width` take.
    const fn slot_count(&self, width: u32, is_direct: bool) -> usize {
        let (mut count, mut end, mut narrow) = (0, 0, 0);
        while narrow <= width as usize {
            count += self.counts[narrow];
            end = if self.ends[narrow] > end { self.ends[narrow] } else { end };
            narrow += 1;
        }
        if is_direct { end } else { count }
    }

    /// The widest slots that fit, with the cheapest way to find the variant.
    const fn slots(&self, needs: &[Need], head_bits: u32, wants_niche: bool) -> Option<Slots> {
        let mut attempt = 0;
        while attempt < 2 * (head_bits + 1) {
            let (is_direct, width) = (attempt <= head_bits, head_bits - attempt % (head_bits + 1));
            attempt += 1;
            let Some(floor) = self.floor(width) else { continue };
            let count = self.slot_count(width, is_direct);
            if (count as u128) << width > floor {
                continue;
            }
            let is_zero_taken = match lowest(needs, width, is_direct) {
                Some(variant) => spare(needs[variant], width).is_none(),
                None => floor == 0,
            };
            let skipped = (wants_niche && is_zero_taken) as usize;
            if ((count + skipped) as u128) << width <= floor {
                return Some(Slots { width, skipped, is_direct });
            }
        }
        None
    }
}

/// Whether the variant needs a range besides the NaN box.
const fn has_range(need: Need) -> bool {
    !need.is_nan_box || need.bits > 0 || WORD < 64
}

/// The variant in the lowest slot.
const fn lowest(needs: &[Need], width: u32, is_direct: bool) -> Option<usize> {
    let mut variant = 0;
    while variant < needs.len() && (variant == 0 || !is_direct) {
        if has_range(needs[variant]) && needs[variant].bits <= width {
            return Some(variant);
        }
        variant += 1;
    }
    None
}

/// A value of a slot that the variant in it never takes.
const fn spare(need: Need, width: u32) -> Option<usize> {
    match need.spare {
        None if need.bits < width => Some(1 << need.bits),
        known => known,
    }
}

impl<const VARIANTS: usize> Tags<VARIANTS> {
    pub const NONE: Self = Self {
        heads: [0; VARIANTS],
        widths: [0; VARIANTS],
        has_niche: false,
        nan_box: None,
        order: [0; VARIANTS],
        levels: [Level { start: 0, width: 0, first: 0, count: 0 }; WIDTHS],
        level_count: 0,
        slots: Slots { width: 0, skipped: 0, is_direct: true },
    };

    /// With `wants_niche`, succeeds only if the head is never zero.
    pub const fn assign(
        needs: &[Need; VARIANTS],
        head_bits: u32,
        wants_niche: bool,
    ) -> Option<Self> {
        let mut tags = Self { has_niche: wants_niche, ..Self::NONE };
        let mut census = Census { counts: [0; WIDTHS], ends: [0; WIDTHS], space: 1 << head_bits };
        let mut variant = 0;
        while variant < VARIANTS {
            let need = needs[variant];
            if need.is_nan_box {
                if tags.nan_box.is_some() {
                    return None;
                }
                (tags.nan_box, census.space) = (Some(variant), NAN_ROOM as u128);
            }
            if has_range(need) {
                census.counts[need.bits as usize] += 1;
                census.ends[need.bits as usize] = variant + 1;
            }
            variant += 1;
        }
        let Some(slots) = census.slots(needs, head_bits, wants_niche) else { return None };
        tags.slots = slots;
        tags.place(needs, &census);
        Some(tags)
    }

    #[expect(clippy::cast_possible_truncation, reason = "ranges lie within the head")]
    const fn place(&mut self, needs: &[Need; VARIANTS], census: &Census) {
        let Slots { width, skipped, is_direct } = self.slots;
        let mut level_of = [0; WIDTHS];
        let (mut first, mut wide) = (census.slot_count(width, false), WORD);
        while wide > width {
            if let (1.., Some(start)) = (census.counts[wide as usize], census.floor(wide - 1)) {
                self.levels[self.level_count] =
                    Level { start: start as usize, width: wide, first, count: 0 };
                level_of[wide as usize] = self.level_count;
                self.level_count += 1;
                first += census.counts[wide as usize];
            }
            wide -= 1;
        }
        let (mut variant, mut narrow_count) = (0, 0);
        while variant < VARIANTS {
            let need = needs[variant];
            if need.bits > width {
                let level = &mut self.levels[level_of[need.bits as usize]];
                self.heads[variant] = level.start + ((level.count as u128) << level.width) as usize;
                self.widths[variant] = level.width;
                self.order[level.first + level.count] = variant;
                level.count += 1;
            } else if has_range(need) {
                let slot = skipped + if is_direct { variant } else { narrow_count };
                self.heads[variant] = match spare(need, width) {
                    Some(spare) if slot == 0 && self.has_niche => spare,
                    _ => ((slot as u128) << width) as usize,
                };
                self.widths[variant] = width;
                self.order[narrow_count] = variant;
                narrow_count += 1;
            }
            variant += 1;
        }
    }

    /// The variant that `head` belongs to. With a constant `self` this is a few instructions.
    #[inline(always)]
    pub const fn variant(&self, head: usize) -> usize {
        if let (Some(variant), NAN_ROOM..) = (self.nan_box, head) {
            return variant;
        }
        let mut at = 0;
        while at < self.level_count {
            let Level { start, width, first, count } = self.levels[at];
            if head >= start {
                return self.order
                    [if count == 1 { first } else { first + ((head - start) >> width) }];
            }
            at += 1;
        }
        let slot = match head.checked_shr(self.slots.width) {
            Some(slot) => slot.wrapping_sub(self.slots.skipped),
            None => 0,
        };
        if self.slots.is_direct { slot } else { self.order[slot] }
    }
}
