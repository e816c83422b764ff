//! The planner, run at run time on random shapes and checked against what a layout must be.

use alloc::vec::Vec;

use super::*;

const WORD_BYTES: usize = size_of::<usize>();

fn declare<const VARIANTS: usize, const FIELDS: usize>(
    counts: [usize; VARIANTS],
    shapes: [Shape; FIELDS],
    limit: Option<usize>,
) -> Declaration<VARIANTS, FIELDS> {
    let variants = counts.map(|count| DeclaredVariant {
        name: "V",
        fields: &["field"; 12][..count],
        remedy: "less",
    });
    let (can_pack, prefers_packed) = (true, false);
    Declaration {
        name: "U",
        variants,
        shapes,
        unpacked_bytes: 1_000,
        can_pack,
        prefers_packed,
        limit,
    }
}

fn single_fields<const VARIANTS: usize>(widths: [u32; VARIANTS]) -> (usize, bool) {
    let size = declare([1; VARIANTS], widths.map(Shape::bits), None).size();
    (size.bytes(), size.has_niche)
}

#[test]
fn a_wide_variant_gets_a_short_tag() {
    assert_eq!(single_fields([7, 6, 5, 4, 3, 2, 1, 0]), (1, true));
    assert_eq!(single_fields([0, 7, 6, 5, 4, 3, 2, 1, 0]), (1, false));
    assert_eq!(single_fields([0, 0, 7, 6, 5, 4, 3, 2, 1, 0]), (2, true));
    assert_eq!(single_fields([31, 30, 29]), (4, true));
    assert_eq!(single_fields([64]), (8, false));
    assert_eq!(single_fields([128, 0]), (16 + WORD_BYTES, true));
}

#[test]
fn a_size_is_refused_with_the_bits_that_are_missing() {
    let declaration = declare([1, 1, 1], [3, 9, 12].map(Shape::bits), Some(1));
    let plan = declaration.plan(declaration.size(), &[0; 3]);
    assert_eq!(
        declaration.refusal(&plan, &[0; 3]).unwrap().text(),
        "`U` does not fit in 1 byte\n  `V` lacks 3 bits; use less\n  `V` lacks 6 bits; use less\n  or ask for a larger `size`"
    );
}

fn random_shape(rng: &mut fastrand::Rng) -> Shape {
    let shape = match rng.u8(..18) {
        0 => Shape::pointer::<u8>(),
        1 => Shape::pointer::<u8>().word_aligned(),
        2 => Shape::pointer::<str>(),
        3 => Shape::values(rng.u128(1..1 << 21)),
        4 => Shape::bits(rng.u32(..=127)),
        5 => return Shape { slack: Slack::Integer { is_signed: true }, ..Shape::bits(64) },
        6 => return Shape { slack: Slack::Float { spills: rng.bool() }, ..Shape::bits(64) },
        7 => Shape { spare: Some((0, 0)), ..Shape::bits([8, 16, 32, 64][rng.usize(..4)]) },
        8 => Shape::bits([16, 32, 48, 64][rng.usize(..4)]),
        9 => {
            return [Shape::whole::<()>(), Shape::whole::<[u8; 3]>(), Shape::whole::<[usize; 2]>()]
                [rng.usize(..3)];
        }
        10 => return random_union(rng),
        _ => Shape::bits(rng.u32(..14)),
    };
    if rng.u8(..5) == 0 { shape.optional() } else { shape }
}

fn random_union(rng: &mut fastrand::Rng) -> Shape {
    let nested = declare([1, 1], [random_shape(rng), random_shape(rng)], None).size();
    let bits = 8 * u32::try_from(nested.bytes()).unwrap();
    Shape { nested, is_whole: true, alignment: nested.head_bytes, ..Shape::bits(bits) }
}

/// Any bits that a field of this shape may have.
fn random_bits(rng: &mut fastrand::Rng, shape: Shape) -> u128 {
    loop {
        let bits = [0, 1, u128::MAX, rng.u128(..)][rng.usize(..4)] & low_bits(shape.bits);
        if shape.spare.is_none_or(|(first, last)| !(first..=last).contains(&bits)) {
            return bits;
        }
    }
}

/// Any head that a union with this storage may have.
fn random_head(rng: &mut fastrand::Rng, size: Size) -> usize {
    loop {
        let (first, last) = size.vacancy.map_or((0, 0), |block| (block.start, block.last()));
        let near = [0, 1, u128::MAX, first.wrapping_sub(1), last + 1, rng.u128(..)];
        let head = usize::try_from(near[rng.usize(..6)] & low_bits(size.room().head_bits)).unwrap();
        if !(size.has_niche && head == 0 || size.vacancy.is_some_and(|block| block.contains(head)))
        {
            return head;
        }
    }
}

/// The bits of each word that a field takes, apart from a NaN box's spill.
fn spots(place: &Place) -> Vec<Spot> {
    let pointer = (!matches!(place.stored, Stored::InNanBox { .. })).then_some(place.pointer);
    let metadata =
        place.is_wide.then_some(Spot { word: place.pointer.word + 1, offset: 0, width: WORD });
    place.pieces.into_iter().chain(pointer).chain(metadata).filter(|spot| spot.width > 0).collect()
}

/// Checks that the fields of one variant lie apart, and gives the words of some value of it.
fn random_words(
    rng: &mut fastrand::Rng,
    size: Size,
    tag: usize,
    fields: &[(&Place, Shape)],
) -> [usize; 32] {
    let (mut taken, mut carriers, mut words) = ([0_usize; 32], [0; 32], [0; 32]);
    let mut take = |spot: Spot| {
        assert!(spot.word <= size.tail_words && spot.offset + spot.width <= size.room().head_bits);
        assert_eq!(taken[spot.word] & spot.spread(!0), 0, "fields overlap");
        taken[spot.word] |= spot.spread(!0);
    };
    words[0] = tag;
    for &(place, shape) in fields {
        spots(place).into_iter().for_each(&mut take);
        carriers[place.pointer.word] += u32::from(place.pointer.width > 0);
        // A `Buffer` finds its address with no plan.
        assert!(!place.is_wide || place.has_address_lowest());
        match place.stored {
            Stored::Whole { offset } => {
                assert_eq!(offset % shape.alignment, 0);
                for byte in offset..offset + shape.bytes() {
                    let offset = 8 * u32::try_from(byte % WORD_BYTES).unwrap();
                    take(Spot { word: byte / WORD_BYTES, offset, width: 8 });
                    words[byte / WORD_BYTES] = rng.usize(..);
                }
                if offset == 0 && shape.bytes() > 0 {
                    words[0] = random_head(rng, shape.nested);
                }
            }
            Stored::InNanBox { .. } => words[0] = [tag, NAN_ROOM, !0][rng.usize(..3)],
            Stored::Spilling { .. } => {
                let flagged = [0, 2, 3, !0][rng.usize(..4)];
                words[place.pointer.word] ^= place.pointer.spread(flagged);
            }
            Stored::Exactly => {
                assert_eq!(place.pieces.iter().map(|piece| piece.width).sum::<u32>(), shape.bits);
                let mut bits = random_bits(rng, shape);
                for piece in place.pieces {
                    words[piece.word] ^=
                        piece.spread(usize::try_from(bits & low_bits(WORD)).unwrap());
                    bits >>= WORD;
                }
                let address = [usize::from(!shape.may_be_null), !0][rng.usize(..2)];
                words[place.pointer.word] ^= place.pointer.spread(address);
            }
        }
    }
    assert!(carriers.iter().all(|&count| count <= 1), "a word has two pointers");
    for (place, _) in fields.iter().filter(|(place, _)| place.is_bare && place.pointer.width > 0) {
        assert_eq!(taken[place.pointer.word], place.pointer.spread(!0), "it is not alone");
    }
    words
}

/// Gives whether the plan has a host.
fn check<const VARIANTS: usize, const FIELDS: usize>(rng: &mut fastrand::Rng) -> bool {
    let mut counts = [0; VARIANTS];
    (0..FIELDS).for_each(|_| counts[rng.usize(..VARIANTS)] += 1);
    let declaration =
        declare(counts, core::array::from_fn::<_, FIELDS, _>(|_| random_shape(rng)), None);
    let size = declaration.size();
    let plan = declaration.plan(size, &[0; FIELDS]);
    assert!(plan.is_complete && plan.size.has_niche == size.has_niche);

    let mut fields = plan.places.iter().zip(declaration.shapes);
    for (variant, count) in counts.into_iter().enumerate() {
        let fields: Vec<_> = fields.by_ref().take(count).collect();
        for _ in 0..8 {
            let words = random_words(rng, size, plan.tag(variant), &fields);
            assert!(!size.has_niche || words[0] != 0, "the niche is a value");
            assert!(
                !size.vacancy.is_some_and(|block| block.contains(words[0])),
                "it is not vacant"
            );
            let rank = plan.rank(|index| words[index]);
            assert!(rank < VARIANTS || plan.is_open_ended());
            assert_eq!(plan.ranked(rank.min(VARIANTS - 1)), variant);
        }
    }
    plan.tags.host.is_some()
}

#[test]
fn fields_never_overlap_and_each_value_has_one_variant() {
    let (mut rng, mut hosts) = (fastrand::Rng::with_seed(1), 0);
    for _ in 0..if cfg!(miri) { 2 } else { 1_000 } {
        let checks = [
            check::<1, 2>,
            check::<2, 2>,
            check::<3, 3>,
            check::<3, 6>,
            check::<6, 5>,
            check::<40, 12>,
        ];
        hosts += checks.iter().filter(|check| check(&mut rng)).count();
    }
    assert!(cfg!(miri) || hosts > 200, "only {hosts} plans have a host");
}
