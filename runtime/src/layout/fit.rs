//! Places the fields of one variant: as much as possible in the tail, and the rest in the head.

use super::place::PIECES_PER_FIELD;
use super::shape::Slack;
use super::whole::set_aside;
use super::{Address, Place, Pointer, Shape, Spot, Stored, WORD};

/// The most words that a packed union has.
pub(super) const MAX_WORDS: usize = 32;
/// The most pieces that a packed variant has.
const MAX_PIECES: usize = 256;

/// The words that there are to fill.
#[derive(Clone, Copy)]
pub(super) struct Capacity {
    /// How many of the head's lowest bits there are to fill.
    pub head_bits: u32,
    pub words: usize,
    /// That of the union, which is the size of its head.
    pub alignment: usize,
}

/// What may be done to make a variant smaller. Each costs a little time.
#[derive(Clone, Copy)]
pub(super) struct Effort<'a> {
    /// Whether the low bits of addresses are left out, and if known, how many for each field.
    pub shifts: Option<&'a [u32]>,
    pub spills: bool,
    pub boxes_nans: bool,
}

/// What a variant asks of the head.
#[derive(Clone, Copy)]
pub(super) struct Need {
    pub bits: u32,
    /// A payload that it never has, if one is known.
    pub spare: Option<usize>,
    /// Whether it takes all of the head but the room among the NaNs. `bits` is then for a spill.
    pub is_nan_box: bool,
    /// Whether it has an integer that takes any more bits that it is given.
    pub grows: bool,
    /// Whether it needs no tag.
    pub is_host: bool,
}

impl Need {
    pub const NOTHING: Self =
        Self { bits: 0, spare: None, is_nan_box: false, grows: false, is_host: false };
}

#[derive(Clone, Copy)]
struct Piece {
    field: usize,
    /// Which piece of the field's bits it is. `None` for its pointer.
    part: Option<usize>,
    width: u32,
}

struct Filling<'a> {
    room: Capacity,
    used: [u32; MAX_WORDS],
    /// A word can carry the provenance of only one.
    has_pointer: [bool; MAX_WORDS],
    waiting: [Piece; MAX_PIECES],
    waiting_count: usize,
    places: &'a mut [Place],
    first_field: usize,
    need: Need,
}

/// Fills in the places of the fields from number `first_field` on, which have these `shapes`.
pub(super) const fn fit(
    shapes: &[Shape],
    first_field: usize,
    room: Capacity,
    effort: Effort,
    places: &mut [Place],
) -> Option<Need> {
    let Some(room) = set_aside(shapes, room, places.split_at_mut(first_field).1) else {
        return None;
    };
    // A wide pointer takes two adjacent words. That leaves the head free if the tail can hold them.
    match Filling::new(room, first_field, places).fill(shapes, effort, 1) {
        None => Filling::new(room, first_field, places).fill(shapes, effort, 0),
        need => need,
    }
}

impl<'a> Filling<'a> {
    const fn new(room: Capacity, first_field: usize, places: &'a mut [Place]) -> Self {
        Self {
            room,
            used: [0; MAX_WORDS],
            has_pointer: [false; MAX_WORDS],
            waiting: [Piece { field: 0, part: None, width: 0 }; MAX_PIECES],
            waiting_count: 0,
            places,
            first_field,
            need: Need::NOTHING,
        }
    }

    const fn fill(
        mut self,
        shapes: &[Shape],
        effort: Effort,
        mut next_wide: usize,
    ) -> Option<Need> {
        let mut field = 0;
        while field < shapes.len() {
            if self.waiting_count + PIECES_PER_FIELD >= MAX_PIECES {
                return None;
            }
            if !shapes[field].is_whole {
                self.cut(field, shapes[field], effort);
            }
            if self.place(field).is_wide {
                if next_wide + 1 >= self.room.words || self.used[next_wide] != 0 {
                    return None;
                }
                // Its address was cut last.
                self.waiting_count -= 1;
                self.put(self.waiting[self.waiting_count], next_wide);
                self.used[next_wide + 1] = WORD;
                next_wide += 2;
            }
            field += 1;
        }
        while let Some(piece) = self.take_widest() {
            let Some(word) = self.word_for(piece) else { return None };
            self.put(piece, word);
        }
        if !self.need.is_nan_box {
            self.need.bits = self.used[0];
        }
        // A word's spill goes to its top, and takes what is left.
        let mut field = 0;
        while field < shapes.len() {
            self.finish(field, shapes);
            field += 1;
        }
        let mut field = 0;
        while field < shapes.len() && self.need.spare.is_none() {
            self.need.spare = spare_in_head(self.place(field), shapes[field]);
            field += 1;
        }
        Some(self.need)
    }

    const fn place(&mut self, field: usize) -> &mut Place {
        &mut self.places[self.first_field + field]
    }

    const fn wait(&mut self, field: usize, part: Option<usize>, width: u32) {
        self.waiting[self.waiting_count] = Piece { field, part, width };
        self.waiting_count += 1;
    }

    /// Cuts a field into pieces of at most a word.
    const fn cut(&mut self, field: usize, shape: Shape, effort: Effort) {
        let cell = Address::without(align_of::<usize>().ilog2());
        *self.place(field) = Place { address: cell, ..Place::NOWHERE };
        let mut pieces = shape.bits.div_ceil(WORD) as usize;
        match shape.slack {
            Slack::Integer { is_signed } if effort.spills => {
                self.place(field).stored = Stored::Spilling { is_signed };
                return self.wait(field, None, cell.width() + 1);
            }
            Slack::Float { spills }
                if effort.boxes_nans && self.used[0] == 0 && self.room.head_bits == WORD =>
            {
                pieces -= 1;
                self.put(Piece { field, part: Some(pieces), width: WORD }, 0);
                self.place(field).stored = Stored::InNanBox { spills };
                self.need.is_nan_box = true;
                if spills && pieces == 0 {
                    self.place(field).pointer.width = cell.width();
                    self.need.bits = cell.width();
                }
            }
            _ => {}
        }
        let mut part = 0;
        let mut left = shape.bits;
        while part < pieces {
            let width = if left < WORD { left } else { WORD };
            self.wait(field, Some(part), width);
            (part, left) = (part + 1, left - width);
        }
        if shape.has_pointer() {
            let at = self.first_field + field;
            let address = Address::without(match effort.shifts {
                Some(known) if at < known.len() && known[at] > shape.zero_bits => known[at],
                Some(_) => shape.zero_bits,
                None => 0,
            });
            self.place(field).address = address;
            self.place(field).is_wide = matches!(shape.pointer, Pointer::Wide);
            self.wait(field, None, address.width());
        }
    }

    /// Of equally wide pieces, the one that was cut first.
    const fn take_widest(&mut self) -> Option<Piece> {
        let (mut widest, mut at) = (0, 0);
        while at < self.waiting_count {
            if self.waiting[at].width > self.waiting[widest].width {
                widest = at;
            }
            at += 1;
        }
        let piece = self.waiting[widest];
        self.waiting[widest].width = 0;
        if self.waiting_count > 0 && piece.width > 0 { Some(piece) } else { None }
    }

    const fn word_for(&self, piece: Piece) -> Option<usize> {
        let mut next = 1;
        while next <= self.room.words {
            let word = next % self.room.words;
            let capacity = if word == 0 { self.room.head_bits } else { WORD };
            let lacks_carrier = self.has_pointer[word] || self.room.alignment < size_of::<usize>();
            if self.used[word] + piece.width <= capacity && !(piece.part.is_none() && lacks_carrier)
            {
                return Some(word);
            }
            next += 1;
        }
        None
    }

    const fn put(&mut self, piece: Piece, word: usize) {
        let spot = Spot { word, offset: self.used[word], width: piece.width };
        self.used[word] += piece.width;
        self.has_pointer[word] |= piece.part.is_none();
        match piece.part {
            Some(part) => self.place(piece.field).pieces[part] = spot,
            None => self.place(piece.field).pointer = spot,
        }
    }

    const fn finish(&mut self, field: usize, shapes: &[Shape]) {
        let place = *self.place(field);
        match place.stored {
            // Where a float takes two words, the address of its cell replaces the low one.
            Stored::InNanBox { spills: true } if WORD < 64 => {
                self.place(field).pointer = place.pieces[0];
            }
            Stored::Spilling { .. } => {
                let spill = place.pointer;
                let mut part = 0;
                while part < shapes.len() * PIECES_PER_FIELD {
                    let other =
                        &mut self.place(part / PIECES_PER_FIELD).pieces[part % PIECES_PER_FIELD];
                    if other.word == spill.word && other.offset > spill.offset {
                        other.offset -= spill.width;
                    }
                    part += 1;
                }
                self.need.grows |= spill.word == 0;
                let offset = self.used[spill.word] - spill.width;
                let width = if spill.word == 0 { spill.width } else { WORD - offset };
                self.place(field).pointer = Spot { word: spill.word, offset, width };
            }
            Stored::Exactly => {
                let is_alone = self.used[place.pointer.word] == place.pointer.width;
                self.place(field).is_bare = is_alone && place.address.is_uncompressed();
            }
            Stored::InNanBox { .. } | Stored::Whole { .. } => {}
        }
    }
}

/// A payload that cannot occur, because of what this field never is.
const fn spare_in_head(place: &Place, shape: Shape) -> Option<usize> {
    let (pointer, piece) = (place.pointer, place.pieces[0]);
    let has_address = pointer.word == 0 && pointer.width > 0 && !shape.may_be_null;
    match (place.stored, shape.spare) {
        (Stored::Spilling { .. }, _) if has_address => Some(pointer.spread(1)),
        _ if has_address => Some(0),
        (Stored::Exactly, Some((first, _))) if piece.word == 0 && shape.bits <= WORD => {
            Some(piece.spread(first as usize))
        }
        _ => None,
    }
}
