//! Shares out the values of the head among the variants.
//!
//! The *narrow* variants get slots of one size from zero upwards, so that one shift tells them
//! apart. A variant that is too wide for a slot gets a range of its own from the top downwards.
//! Generated code matches on a variant's *rank* in that order. A host comes last.

use super::fit::Need;
use super::host::Host;
use super::{Block, WORD};

/// How many of the head's lowest values are free beside an `f64`.
///
/// They stand for the highest NaNs, from `0xFFF9_0000_0000_0000`. Arithmetic makes none of those, on
/// any target, unless it is given one.
pub(crate) const NAN_ROOM: usize = 7 << (WORD - 16);

const WIDTHS: usize = WORD as usize + 1;

/// Adjacent ranges of one size.
#[derive(Clone, Copy)]
struct Level {
    start: usize,
    width: u32,
    first_rank: usize,
    count: usize,
}

pub(super) struct Tags<const VARIANTS: usize> {
    /// For each variant, its head when all its fields are zero.
    pub heads: [usize; VARIANTS],
    /// For each variant, how many bits of the head its fields may use.
    pub widths: [u32; VARIANTS],
    /// The variant of each rank.
    pub ranked: [usize; VARIANTS],
    pub has_niche: bool,
    /// Heads that no variant has.
    pub vacancy: Option<Block>,
    pub host: Option<Host>,
    /// The rank of the variant that has the heads from `NAN_ROOM` on.
    nan_box: Option<usize>,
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
    /// The variant with the lowest rank.
    first: Option<usize>,
}

/// The variants, counted by the width of their payload.
struct Census {
    counts: [usize; WIDTHS],
    space: u128,
    /// The only variant with an address in its head. In the lowest slot it needs no decoding.
    pointer: Option<usize>,
}

impl Census {
    /// Where the ranges of the variants that are wider than `width` begin.
    const fn floor(&self, width: u32) -> Option<u128> {
        let (mut floor, mut wide) = (self.space, WORD);
        while wide > width {
            let count = self.counts[wide as usize] as u128;
            floor = match (floor >> wide).checked_sub(count) {
                _ if count == 0 => floor,
                Some(ranges) => ranges << wide,
                None => return None,
            };
            wide -= 1;
        }
        Some(floor)
    }

    const fn narrow_count(&self, width: u32) -> usize {
        let (mut count, mut narrow) = (0, 0);
        while narrow <= width as usize {
            (count, narrow) = (count + self.counts[narrow], narrow + 1);
        }
        count
    }

    const fn first(&self, needs: &[Need], width: u32) -> Option<usize> {
        let mut at = 0;
        while at <= needs.len() {
            match if at == 0 { self.pointer } else { Some(at - 1) } {
                Some(variant) if !needs[variant].is_nan_box && is_narrow(needs[variant], width) => {
                    return Some(variant);
                }
                _ => at += 1,
            }
        }
        None
    }

    /// The widest slots that fit.
    const fn slots(&self, needs: &[Need], head_bits: u32, wants_niche: bool) -> Option<Slots> {
        let mut width = head_bits + 1;
        while width > 0 {
            width -= 1;
            let (Some(floor), count) = (self.floor(width), self.narrow_count(width)) else {
                continue;
            };
            if (count as u128) << width > floor {
                continue;
            }
            let first = self.first(needs, width);
            let is_zero_taken = match first {
                Some(variant) => spare(needs[variant], width).is_none(),
                None => count > 0 || floor == 0,
            };
            let skipped = (wants_niche && is_zero_taken) as usize;
            if ((count + skipped) as u128) << width <= floor {
                return Some(Slots { width, skipped, first });
            }
        }
        None
    }
}

const fn is_narrow(need: Need, width: u32) -> bool {
    need.bits <= width && !need.is_host
}

/// A value of a slot that the variant in it never takes.
const fn spare(need: Need, width: u32) -> Option<usize> {
    match need.spare {
        None if need.bits < width => Some(1 << need.bits),
        known => known,
    }
}

impl<const VARIANTS: usize> Tags<VARIANTS> {
    /// Its heads are valid for any storage, so a size that is refused causes no second error.
    pub const NONE: Self = Self {
        heads: [1; VARIANTS],
        widths: [0; VARIANTS],
        ranked: [0; VARIANTS],
        has_niche: false,
        vacancy: None,
        host: None,
        nan_box: None,
        levels: [Level { start: 0, width: 0, first_rank: 0, count: 0 }; WIDTHS],
        level_count: 0,
        slots: Slots { width: 0, skipped: 0, first: None },
    };

    /// With `wants_niche`, succeeds only if the head is never zero.
    pub const fn assign(
        needs: &[Need; VARIANTS],
        head_bits: u32,
        wants_niche: bool,
    ) -> Option<Self> {
        let mut census = Census { counts: [0; WIDTHS], space: 1 << head_bits, pointer: None };
        let (mut variant, mut pointers, mut nan_box) = (0, 0, None);
        while variant < VARIANTS {
            let need = needs[variant];
            if need.is_nan_box && nan_box.is_some() {
                return None;
            } else if need.is_nan_box {
                (nan_box, census.space) = (Some(variant), NAN_ROOM as u128);
            } else if let (Some(0), 24..) = (need.spare, need.bits) {
                pointers += 1;
                census.pointer = if pointers == 1 { Some(variant) } else { None };
            }
            census.counts[need.bits as usize] += !need.is_host as usize;
            variant += 1;
        }
        let Some(slots) = census.slots(needs, head_bits, wants_niche) else { return None };
        let mut tags = Self { has_niche: wants_niche, slots, ..Self::NONE };
        tags.place(needs, &census, nan_box);
        tags.vacancy = tags.vacate(needs, &census);
        Some(tags)
    }

    /// Finds heads that no variant has: between the slots and the wide variants, or in a slot.
    const fn vacate(&mut self, needs: &[Need; VARIANTS], census: &Census) -> Option<Block> {
        let Slots { width, skipped, .. } = self.slots;
        let Some(floor) = census.floor(width) else { return None };
        let gap = Block::within(((skipped + census.narrow_count(width)) as u128) << width, floor);
        match gap {
            Some(gap) if gap.bits >= width => return Some(gap),
            _ if skipped == 1 => return Some(Block { start: 0, bits: width }),
            _ => {}
        }
        // The upper half of a slot. An integer that may spill gives up a bit for that if no other can.
        let mut at = 0;
        while at < 2 * VARIANTS && width > 1 {
            let variant = at % VARIANTS;
            if is_narrow(needs[variant], width - 2) && (at >= VARIANTS || !needs[variant].grows) {
                self.widths[variant] -= needs[variant].grows as u32;
                let slot = self.heads[variant] as u128 >> width << width;
                return Some(Block { start: slot | 1 << (width - 1), bits: width - 1 });
            }
            at += 1;
        }
        gap
    }

    /// Moves the heads, which were assigned in the room that `host` leaves, to its vacancy.
    pub const fn beside(mut self, host: Host) -> Self {
        let mut variant = 0;
        while variant < VARIANTS {
            self.heads[variant] |= host.vacancy.start as usize;
            variant += 1;
        }
        (self.heads[host.variant], self.widths[host.variant]) = (host.tag, host.width);
        self.has_niche = host.is_never_zero && (self.has_niche || host.vacancy.start > 0);
        self.vacancy = match self.vacancy {
            Some(Block { start, bits }) if host.word == 0 => {
                Some(Block { start: start | host.vacancy.start, bits })
            }
            _ => None,
        };
        Self { host: Some(host), ..self }
    }

    const fn place(&mut self, needs: &[Need; VARIANTS], census: &Census, nan_box: Option<usize>) {
        let Slots { width, skipped, first } = self.slots;
        let (mut level_of, narrow_count) = ([0; WIDTHS], census.narrow_count(width));
        let (mut first_rank, mut wide) = (narrow_count, WORD);
        while wide > width {
            if let (count @ 1.., Some(start)) =
                (census.counts[wide as usize], census.floor(wide - 1))
            {
                self.levels[self.level_count] =
                    Level { start: start as usize, width: wide, first_rank, count: 0 };
                level_of[wide as usize] = self.level_count;
                (self.level_count, first_rank) = (self.level_count + 1, first_rank + count);
            }
            wide -= 1;
        }
        let (mut variant, mut next_slot) = (0, first.is_some() as usize);
        while variant < VARIANTS {
            let (need, is_first) =
                (needs[variant], matches!(first, Some(first) if first == variant));
            let (rank, head, width) = if need.is_host {
                (VARIANTS - 1, 0, 0)
            } else if need.bits > width {
                let level = &mut self.levels[level_of[need.bits as usize]];
                level.count += 1;
                (
                    level.first_rank + level.count - 1,
                    level.start as u128 + ((level.count as u128 - 1) << level.width),
                    level.width,
                )
            } else {
                // A float's spill gets the last slot, next to the floats themselves.
                let rank = if is_first {
                    0
                } else if need.is_nan_box {
                    narrow_count - 1
                } else {
                    next_slot
                };
                next_slot += (!is_first && !need.is_nan_box) as usize;
                match spare(need, width) {
                    Some(spare) if is_first && self.has_niche => (rank, spare as u128, width),
                    _ => (rank, ((skipped + rank) as u128) << width, width),
                }
            };
            (self.ranked[rank], self.heads[variant], self.widths[variant]) =
                (variant, head as usize, width);
            if matches!(nan_box, Some(float) if float == variant) {
                self.nan_box = Some(rank);
            }
            variant += 1;
        }
    }

    /// Whether the last variant alone has all the heads above the slots, and so needs no test.
    #[inline(always)]
    pub const fn is_open_ended(&self) -> bool {
        match (self.host, self.nan_box, self.level_count) {
            (Some(Host { word: 0, .. }), _, 0) | (None, Some(_), 0) => true,
            (None, None, 1) => self.levels[0].count == 1,
            _ => false,
        }
    }

    /// The rank of the variant that `head` belongs to. If the last is open-ended, it may be higher.
    ///
    /// `gate` is the word that tells the host, if there is one. With a constant `self` this is mostly
    /// one shift.
    #[inline(always)]
    pub const fn rank(&self, mut head: usize, gate: usize) -> usize {
        let is_open_ended = self.is_open_ended();
        if let Some(Host { vacancy, .. }) = self.host {
            if !is_open_ended && !vacancy.contains(gate) {
                return VARIANTS - 1;
            }
            head = head.wrapping_sub(vacancy.start as usize);
        }
        if let (false, Some(rank), NAN_ROOM..) = (is_open_ended, self.nan_box, head) {
            return rank;
        }
        let mut at = 0;
        while at < self.level_count && !is_open_ended {
            let Level { start, width, first_rank, count } = self.levels[at];
            if head >= start {
                return if count == 1 {
                    first_rank
                } else {
                    first_rank + ((head - start) >> width)
                };
            }
            at += 1;
        }
        match head.checked_shr(self.slots.width) {
            Some(slot) => slot.wrapping_sub(self.slots.skipped),
            None => 0,
        }
    }
}
