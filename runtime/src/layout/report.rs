//! A layout in words, and the reasons why a size cannot be met.

use core::fmt::{self, Display, Formatter};

use super::fit::{Effort, Need};
use super::shape::has_whole;
use super::{
    Address, Declaration, DeclaredVariant, NAN_ROOM, Place, Plan, Pointer, Shape, Size, Spot,
    Stored, WORD,
};

/// Which bits of an [`inline_union`](crate::inline_union) hold what. Print it with `{}`.
///
/// It describes this build only: the bits change with the target and the version.
#[derive(Clone, Copy)]
pub struct Layout {
    name: &'static str,
    variants: &'static [DeclaredVariant],
    tags: &'static [usize],
    places: &'static [Place],
    /// The variant that has no tag.
    host: Option<usize>,
    size: Size,
    bytes: usize,
    plain_bytes: usize,
}

impl Layout {
    /// The layout of a union of `bytes`, whose enum as written has `plain_bytes`.
    #[doc(hidden)]
    pub const fn new<const VARIANTS: usize, const FIELDS: usize>(
        declaration: &'static Declaration<VARIANTS, FIELDS>,
        plan: &'static Plan<VARIANTS, FIELDS>,
        bytes: usize,
        plain_bytes: usize,
    ) -> Self {
        let Declaration { name, variants, .. } = declaration;
        let (tags, places) = (&plan.tags.heads, &plan.places);
        let host = if let Some(host) = plan.tags.host { Some(host.variant) } else { None };
        Self { name, variants, tags, places, host, size: plan.size, bytes, plain_bytes }
    }

    /// The size of the union in bytes.
    #[must_use]
    pub const fn size(&self) -> usize {
        self.bytes
    }

    /// The size in bytes of the enum as it was written.
    #[must_use]
    pub const fn plain_size(&self) -> usize {
        self.plain_bytes
    }

    /// False if the union keeps rustc's layout.
    #[must_use]
    pub const fn is_packed(&self) -> bool {
        self.size.is_packed()
    }
}

impl Display for Layout {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let Self { name, bytes, plain_bytes, .. } = self;
        write!(f, "{name}: {bytes} bytes, where the plain enum has {plain_bytes}")?;
        if !self.is_packed() {
            return f.write_str("; it keeps rustc's layout");
        }
        let column = self.variants.iter().map(|variant| variant.name.chars().count()).max();
        let (column, digits) = (column.unwrap_or(0), 2 + 2 * self.size.head_bytes);
        let mut places = self.places.iter();
        for (number, (variant, tag)) in self.variants.iter().zip(self.tags).enumerate() {
            write!(f, "\n  {:column$}  ", variant.name)?;
            if self.host == Some(number) {
                f.write_str("no tag, as the others have values that it never has")?;
            } else {
                write!(f, "tag {tag:#0digits$x}")?;
            }
            for (field, place) in variant.fields.iter().zip(&mut places) {
                write!(f, "; {field}: {}", Described(place))?;
            }
        }
        Ok(())
    }
}

impl fmt::Debug for Layout {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        Display::fmt(self, f)
    }
}

struct Described<'a>(&'a Place);

impl Display for Described<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let Place { stored, pointer, is_wide, pieces, .. } = *self.0;
        let mut separator = "";
        match stored {
            Stored::Spilling { .. } => {
                return write!(f, "{pointer}, on the heap beyond {} bits", pointer.width - 1);
            }
            Stored::InNanBox { .. } => {
                return write!(f, "a float, whenever the first word is {NAN_ROOM:#x} or more");
            }
            Stored::Whole { offset } => return write!(f, "as it is, from byte {offset}"),
            Stored::Exactly if pointer.width > 0 => {
                write!(f, "address in {pointer}")?;
                if is_wide {
                    write!(f, ", length or vtable in word {}", pointer.word + 1)?;
                }
                separator = ", ";
            }
            Stored::Exactly if pieces[0].width == 0 => return f.write_str("no bits"),
            Stored::Exactly => {}
        }
        for piece in pieces.iter().filter(|piece| piece.width > 0) {
            write!(f, "{separator}{piece}")?;
            separator = ", ";
        }
        Ok(())
    }
}

impl Display for Spot {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "bits {}..{}", self.offset, self.offset + self.width)?;
        if self.word > 0 { write!(f, " of word {}", self.word) } else { Ok(()) }
    }
}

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

/// All the bits of these fields, with nothing left out.
const fn total_bits(shapes: &[Shape]) -> u32 {
    let (mut bits, mut field) = (0, 0);
    while field < shapes.len() {
        let shape = shapes[field];
        let address = Address::without(shape.zero_bits).width();
        bits += shape.bits
            + match shape.pointer {
                Pointer::None => 0,
                Pointer::Thin => address,
                Pointer::Wide => address + WORD,
            };
        field += 1;
    }
    bits
}

impl<const VARIANTS: usize, const FIELDS: usize> Declaration<VARIANTS, FIELDS> {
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
