//! Places the fields that cannot be packed. They lie as they are in the last words of the tail.

use super::fit::Capacity;
use super::{Place, Shape, Stored};

const WORD_BYTES: usize = size_of::<usize>();

/// Fills in the places of those of `shapes` that are whole, and gives the room that is left.
pub(super) const fn set_aside(
    shapes: &[Shape],
    room: Capacity,
    places: &mut [Place],
) -> Option<Capacity> {
    let (mut bytes, mut field) = (0, 0);
    while field < shapes.len() {
        if shapes[field].is_whole {
            if shapes[field].alignment > room.alignment {
                return None;
            }
            bytes += shapes[field].bytes();
        }
        field += 1;
    }
    let Some(words @ 1..) = room.words.checked_sub(bytes.div_ceil(WORD_BYTES)) else { return None };

    // From the most aligned down, which leaves no gap.
    let (mut next, mut alignment) = (words * WORD_BYTES, room.alignment);
    while alignment > 0 {
        let mut field = 0;
        while field < shapes.len() {
            let shape = shapes[field];
            if shape.is_whole && shape.alignment == alignment {
                let offset = if shape.bytes() == 0 { 0 } else { next };
                places[field] = Place { stored: Stored::Whole { offset }, ..Place::NOWHERE };
                next += shape.bytes();
            }
            field += 1;
        }
        alignment /= 2;
    }
    Some(Capacity { words, ..room })
}
