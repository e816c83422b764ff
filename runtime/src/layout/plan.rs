//! Finds the smallest size for a union, and the layout at that size.
//!
//! These are two steps. The size may not depend on how a pointee is aligned, since the pointee may
//! hold the union. The layout may.

use super::fit::{Capacity, Effort, MAX_WORDS, Need, fit};
use super::host::{Candidate, Host};
use super::shape::total_bits;
use super::tags::Tags;
use super::{Block, Place, Shape, Stored, WORD};

/// One variant, as the macro describes it.
pub struct DeclaredVariant {
    pub name: &'static str,
    /// The names of its fields. A boxed variant has one, for its cell.
    pub fields: &'static [&'static str],
    /// The attributes that would make it smaller.
    pub remedy: &'static str,
}

/// One enum, as the macro describes it.
pub struct Declaration<const VARIANTS: usize, const FIELDS: usize> {
    pub name: &'static str,
    pub variants: [DeclaredVariant; VARIANTS],
    /// The fields of all variants, in order.
    pub shapes: [Shape; FIELDS],
    /// What rustc makes of the same fields.
    pub unpacked_bytes: usize,
    /// False if a field's size is not known.
    pub can_pack: bool,
    /// Whether to pack even if that is only as small.
    pub prefers_packed: bool,
    pub limit: Option<usize>,
}

/// The storage of a union.
#[derive(Clone, Copy)]
pub struct Size {
    /// Zero if it keeps rustc's layout.
    pub head_bytes: usize,
    pub tail_words: usize,
    /// Whether the head is never zero.
    pub has_niche: bool,
    /// Heads that it never has, which a union around it can use.
    pub(crate) vacancy: Option<Block>,
}

impl Size {
    pub const UNPACKED: Self =
        Self { head_bytes: 0, tail_words: 0, has_niche: false, vacancy: None };

    /// The largest that is at most `bytes`, which is not zero.
    pub(super) const fn at_most(bytes: usize) -> Self {
        let words = bytes / size_of::<usize>();
        let (head_bytes, tail_words) = match words {
            0 => (1 << bytes.ilog2(), 0),
            1..=MAX_WORDS => (size_of::<usize>(), words - 1),
            _ => (size_of::<usize>(), MAX_WORDS - 1),
        };
        Self { head_bytes, tail_words, has_niche: true, vacancy: None }
    }

    pub const fn is_packed(self) -> bool {
        self.head_bytes != 0
    }

    pub const fn bytes(self) -> usize {
        self.head_bytes + self.tail_words * size_of::<usize>()
    }

    #[expect(clippy::cast_possible_truncation, reason = "the head is at most a word")]
    pub(super) const fn room(self) -> Capacity {
        let (words, alignment) = (1 + self.tail_words, self.head_bytes);
        Capacity { head_bits: 8 * self.head_bytes as u32, words, alignment }
    }
}

/// Where everything is.
pub struct Plan<const VARIANTS: usize, const FIELDS: usize> {
    pub(super) size: Size,
    /// False if the union is not packed, or if the size that was asked for cannot be met.
    pub(super) is_complete: bool,
    pub(super) tags: Tags<VARIANTS>,
    pub places: [Place; FIELDS],
}

impl<const VARIANTS: usize, const FIELDS: usize> Plan<VARIANTS, FIELDS> {
    /// The head of a variant whose fields are all zero.
    pub const fn tag(&self, variant: usize) -> usize {
        self.tags.heads[variant]
    }

    /// The rank of the variant that has these words. If the last is open-ended, it may be higher.
    #[inline(always)]
    pub(crate) fn rank(&self, word: impl Fn(usize) -> usize) -> usize {
        self.tags.rank(word(0), word(if let Some(host) = self.tags.host { host.word } else { 0 }))
    }

    pub const fn is_open_ended(&self) -> bool {
        self.tags.is_open_ended()
    }

    /// The number of the variant that has `rank`.
    pub const fn ranked(&self, rank: usize) -> usize {
        self.tags.ranked[rank]
    }
}

impl<const VARIANTS: usize, const FIELDS: usize> Declaration<VARIANTS, FIELDS> {
    pub const fn size(&self) -> Size {
        let smallest = self.smallest();
        let bytes = if smallest.is_packed() { smallest.bytes() } else { self.unpacked_bytes };
        match self.limit {
            // Alignment may yet make it fit.
            Some(limit @ 1..) if bytes > limit && self.can_pack => Size::at_most(limit),
            _ => smallest,
        }
    }

    const fn smallest(&self) -> Size {
        // One that is as large can still share its first word with a union around it.
        let is_for_nesting = self.limit.is_some() && self.unpacked_bytes > size_of::<usize>();
        let mut bytes = 1;
        while bytes < self.unpacked_bytes + (self.prefers_packed || is_for_nesting) as usize
            && bytes <= MAX_WORDS * size_of::<usize>()
            && self.can_pack
        {
            let size = Size::at_most(bytes);
            if let Some(plan) = self.search(size, &[]) {
                return plan.size;
            }
            bytes += size.head_bytes;
        }
        Size::UNPACKED
    }

    /// The layout at `size`. `zero_bits` has, for each field, what its pointee's alignment adds.
    pub const fn plan(&self, size: Size, zero_bits: &[u32; FIELDS]) -> Plan<VARIANTS, FIELDS> {
        let mut attempt = 0;
        while attempt < 2 && size.is_packed() {
            match self.search(size, if attempt == 0 { &[] } else { zero_bits }) {
                Some(plan) if plan.size.has_niche || !size.has_niche => return plan,
                _ => attempt += 1,
            }
        }
        Plan { size, is_complete: false, tags: Tags::NONE, places: [Place::NOWHERE; FIELDS] }
    }

    /// The variant that keeps the union from being smaller: the first of the widest.
    pub const fn widest_variant(&self) -> usize {
        let (mut widest, mut most, mut variant, mut first) = (0, 0, 0, 0);
        while variant < VARIANTS {
            let shapes = self.shapes_from(first, variant);
            if total_bits(shapes) > most {
                (widest, most) = (variant, total_bits(shapes));
            }
            (variant, first) = (variant + 1, first + shapes.len());
        }
        widest
    }

    /// A layout of this size: with a tag for each variant if there is room, and else with a host.
    const fn search(&self, size: Size, zero_bits: &[u32]) -> Option<Plan<VARIANTS, FIELDS>> {
        let mut plan = self.search_with(None, size, zero_bits);
        let (widest, mut variant, mut first_field) = (self.widest_variant(), 0, 0);
        while variant < VARIANTS && VARIANTS > 1 && plan.is_none() {
            let (field_count, mut gate) = (self.variants[variant].fields.len(), first_field);
            while gate < first_field + field_count && plan.is_none() {
                let shape = &self.shapes[gate];
                if shape.nested.vacancy.is_some() || variant == widest && shape.spare.is_some() {
                    let candidate = Candidate { variant, first_field, field_count, gate };
                    plan = self.search_with(Some(candidate), size, zero_bits);
                }
                gate += 1;
            }
            (variant, first_field) = (variant + 1, first_field + field_count);
        }
        plan
    }

    /// The fastest layout of this size that has a niche, or else one without.
    const fn search_with(
        &self,
        candidate: Option<Candidate>,
        size: Size,
        zero_bits: &[u32],
    ) -> Option<Plan<VARIANTS, FIELDS>> {
        let (mut attempt, mut without_niche) = (0, None);
        while attempt < 3 {
            let shifts = if attempt == 0 { None } else { Some(zero_bits) };
            let effort = Effort { shifts, spills: attempt == 2, boxes_nans: false };
            attempt += 1;
            let (mut places, mut room, mut host) = ([Place::NOWHERE; FIELDS], size.room(), None);
            if let Some(candidate) = candidate {
                host = Host::fit(candidate, &self.shapes, room, effort, &mut places);
                let Some(host) = host else { continue };
                room = host.leaves(room);
            }
            let Some(needs) = self.needs(host, room, effort, &mut places) else { continue };
            let mut tags = None;
            if !matches!(host, Some(host) if host.vacancy.start > 0 || !host.is_never_zero) {
                tags = Tags::assign(&needs, room.head_bits, true);
            }
            if tags.is_none() {
                tags = Tags::assign(&needs, room.head_bits, false);
            }
            let tags = match (tags, host) {
                (Some(tags), Some(host)) => tags.beside(host),
                (Some(tags), None) => tags,
                (None, _) => continue,
            };
            if tags.has_niche {
                return Some(self.complete(size, tags, places));
            } else if without_niche.is_none() {
                without_niche = Some(self.complete(size, tags, places));
            }
        }
        without_niche
    }

    const fn needs(
        &self,
        host: Option<Host>,
        room: Capacity,
        effort: Effort,
        places: &mut [Place],
    ) -> Option<[Need; VARIANTS]> {
        let (mut needs, mut variant, mut first) = ([Need::NOTHING; VARIANTS], 0, 0);
        while variant < VARIANTS {
            if matches!(host, Some(host) if host.variant == variant) {
                needs[variant].is_host = true;
            } else if let Some(need) = self.need(variant, first, room, effort, places) {
                needs[variant] = need;
            } else {
                return None;
            }
            first += self.variants[variant].fields.len();
            variant += 1;
        }
        Some(needs)
    }

    /// Places one variant, whose fields begin at `first`, with no more effort than leaves it a tag.
    pub(super) const fn need(
        &self,
        variant: usize,
        first: usize,
        room: Capacity,
        mut effort: Effort,
        places: &mut [Place],
    ) -> Option<Need> {
        let shapes = self.shapes_from(first, variant);
        if shapes.is_empty() {
            return Some(Need::NOTHING);
        }
        loop {
            match fit(shapes, first, room, effort, places) {
                Some(need) if need.bits < room.head_bits || VARIANTS == 1 => return Some(need),
                _ if !effort.spills => effort.spills = true,
                _ if !effort.boxes_nans && room.head_bits == WORD => effort.boxes_nans = true,
                need => return need,
            }
        }
    }

    pub(super) const fn shapes_from(&self, first: usize, variant: usize) -> &[Shape] {
        self.shapes.split_at(first).1.split_at(self.variants[variant].fields.len()).0
    }

    const fn complete(
        &self,
        size: Size,
        tags: Tags<VARIANTS>,
        mut places: [Place; FIELDS],
    ) -> Plan<VARIANTS, FIELDS> {
        let (mut variant, mut field) = (0, 0);
        while variant < VARIANTS {
            let end = field + self.variants[variant].fields.len();
            while field < end {
                let place = &mut places[field];
                (place.tag, place.payload_bits) = (tags.heads[variant], tags.widths[variant]);
                if let (Stored::Spilling { .. }, 0) = (place.stored, place.pointer.word) {
                    place.pointer.width = tags.widths[variant] - place.pointer.offset;
                }
                field += 1;
            }
            variant += 1;
        }
        let size = Size { has_niche: tags.has_niche, vacancy: tags.vacancy, ..size };
        Plan { size, is_complete: true, tags, places }
    }
}
