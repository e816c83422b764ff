//! The error for a size that cannot be met, with the bits that each variant lacks.

use super::fit::{Effort, Need};
use super::shape::{has_whole, total_bits};
use super::{Declaration, DeclaredVariant, NAN_ROOM, Place, Plan, Size, WORD};

/// An error message, put together at compile time.
pub struct Refusal {
    text: [u8; Self::CAPACITY],
    length: usize,
}

impl Refusal {
    const CAPACITY: usize = 4096;

    /// Adds whole pieces while there is room, so the text stays UTF-8.
    const fn push(&mut self, pieces: &[&str]) {
        let mut piece = 0;
        while piece < pieces.len() && self.length + pieces[piece].len() <= Self::CAPACITY {
            let (bytes, mut at) = (pieces[piece].as_bytes(), 0);
            while at < bytes.len() {
                self.text[self.length + at] = bytes[at];
                at += 1;
            }
            (self.length, piece) = (self.length + at, piece + 1);
        }
    }

    const fn push_count(&mut self, number: usize, unit: &str) {
        self.push_digits(number);
        self.push(&[" ", unit, if number == 1 { "" } else { "s" }]);
    }

    const fn push_digits(&mut self, number: usize) {
        if number >= 10 {
            self.push_digits(number / 10);
        }
        self.push(&[["0", "1", "2", "3", "4", "5", "6", "7", "8", "9"][number % 10]]);
    }

    /// The message.
    pub const fn text(&self) -> &str {
        match core::str::from_utf8(self.text.split_at(self.length).0) {
            Ok(text) => text,
            Err(_) => "",
        }
    }
}

impl<const VARIANTS: usize, const FIELDS: usize> Declaration<VARIANTS, FIELDS> {
    /// Why `plan` is not within the limit, if it is not.
    pub const fn refusal(
        &self,
        plan: &Plan<VARIANTS, FIELDS>,
        zero_bits: &[u32; FIELDS],
    ) -> Option<Refusal> {
        let Some(limit) = self.limit else { return None };
        if plan.is_complete || !plan.size.is_packed() && self.unpacked_bytes <= limit {
            return None;
        }
        let mut refusal = Refusal { text: [0; Refusal::CAPACITY], length: 0 };
        refusal.push(&["`", self.name, "` does not fit in "]);
        refusal.push_count(limit, "byte");
        if limit == 0 {
            return Some(refusal);
        }
        let (missing, mut variant, mut first) =
            (self.missing_bits(Size::at_most(limit), zero_bits), 0, 0);
        while variant < VARIANTS {
            let DeclaredVariant { name, remedy, fields } = self.variants[variant];
            let is_whole = has_whole(self.shapes_from(first, variant));
            if missing[variant] > 0 {
                refusal.push(&["\n  `", name, "` "]);
                if is_whole {
                    refusal.push(&["has a field that cannot be packed, and "]);
                }
                refusal.push(&["lacks "]);
                refusal.push_count(missing[variant] as usize, "bit");
                refusal.push(&["; use ", remedy]);
            }
            (variant, first) = (variant + 1, first + fields.len());
        }
        refusal.push(&["\n  or ask for a larger `size`"]);
        Some(refusal)
    }

    /// Admits variants from the narrowest up, for as long as the others could still have a tag each.
    /// Those that are left are short of an equal share of the rest.
    #[expect(clippy::cast_possible_truncation, reason = "there are few words")]
    const fn missing_bits(&self, size: Size, zero_bits: &[u32]) -> [u32; VARIANTS] {
        let (room, mut places) = (size.room(), [Place::NOWHERE; FIELDS]);
        let effort = Effort { shifts: Some(zero_bits), spills: true, boxes_nans: false };
        let (mut bits, mut space) = ([0; VARIANTS], 1_u128 << room.head_bits);
        let (mut variant, mut first) = (0, 0);
        while variant < VARIANTS {
            let shapes = self.shapes_from(first, variant);
            let in_head = total_bits(shapes).saturating_sub(WORD * size.tail_words as u32);
            bits[variant] = match self.need(variant, first, room, effort, &mut places) {
                Some(Need { is_nan_box: true, .. }) if space == NAN_ROOM as u128 => WORD,
                Some(need) => {
                    space = if need.is_nan_box { NAN_ROOM as u128 } else { space };
                    need.bits
                }
                None if in_head > room.head_bits => in_head,
                None => room.head_bits + 1,
            };
            (variant, first) = (variant + 1, first + shapes.len());
        }
        let (mut left, mut width) = (VARIANTS as u128, 0);
        while width <= room.head_bits {
            let (mut count, mut variant) = (0, 0);
            while variant < VARIANTS {
                count += (bits[variant] == width) as u128;
                variant += 1;
            }
            if (count << width) + (left - count) > space {
                break;
            }
            (space, left, width) = (space - (count << width), left - count, width + 1);
        }
        let mut variant = 0;
        while variant < VARIANTS {
            bits[variant] = match space.checked_div(left) {
                _ if bits[variant] < width => 0,
                Some(share @ 1..) => bits[variant].saturating_sub(share.ilog2()),
                _ => bits[variant] + 1,
            };
            variant += 1;
        }
        bits
    }
}
