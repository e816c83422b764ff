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
    Declaration { name: "U", variants, shapes, unpacked_bytes: 1_000, prefers_packed: false, limit }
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
    let shape = match rng.u8(..14) {
        0 => Shape::pointer::<u8>(),
        1 => Shape::pointer::<u8>().word_aligned(),
        2 => Shape::pointer::<str>(),
        3 => Shape::values(rng.u128(1..1 << 21)),
        4 => Shape::bits(rng.u32(..=127)),
        5 => return Shape { slack: Slack::Integer { is_signed: true }, ..Shape::bits(64) },
        6 => return Shape { slack: Slack::Float { spills: rng.bool() }, ..Shape::bits(64) },
        _ => Shape::bits(rng.u32(..14)),
    };
    if rng.u8(..5) == 0 { shape.optional() } else { shape }
}

/// The bits of each word that a field takes, apart from a NaN box's spill.
fn spots(place: &Place) -> Vec<Spot> {
    let pointer = (!matches!(place.stored, Stored::InNanBox { .. })).then_some(place.pointer);
    let metadata =
        place.is_wide.then_some(Spot { word: place.pointer.word + 1, offset: 0, width: WORD });
    place.pieces.into_iter().chain(pointer).chain(metadata).filter(|spot| spot.width > 0).collect()
}

fn check<const VARIANTS: usize, const FIELDS: usize>(rng: &mut fastrand::Rng) {
    let mut counts = [0; VARIANTS];
    (0..FIELDS).for_each(|_| counts[rng.usize(..VARIANTS)] += 1);
    let declaration =
        declare(counts, core::array::from_fn::<_, FIELDS, _>(|_| random_shape(rng)), None);
    let size = declaration.size();
    let plan = declaration.plan(size, &[0; FIELDS]);
    assert!(plan.is_complete && plan.size.has_niche == size.has_niche);

    let mut fields = plan.places.iter().zip(declaration.shapes);
    for (variant, count) in counts.into_iter().enumerate() {
        let (mut taken, mut carriers) = ([0_usize; 32], [0; 32]);
        let (mut is_nan_box, mut can_be_zero) = (false, plan.tag(variant) == 0);
        for (place, shape) in fields.by_ref().take(count) {
            for spot in spots(place) {
                assert!(
                    spot.word <= size.tail_words
                        && spot.offset + spot.width <= size.room().head_bits
                );
                assert_eq!(taken[spot.word] & spot.spread(!0), 0, "fields overlap");
                taken[spot.word] |= spot.spread(!0);
            }
            carriers[place.pointer.word] += u32::from(place.pointer.width > 0);
            if let Stored::Exactly = place.stored {
                assert_eq!(place.pieces.iter().map(|piece| piece.width).sum::<u32>(), shape.bits);
            }
            // A `Buffer` finds its address with no plan.
            assert!(!place.is_wide || place.has_address_lowest());
            is_nan_box |= matches!(place.stored, Stored::InNanBox { .. });
            can_be_zero &= place.pointer.word > 0 || place.pointer.width == 0 || shape.may_be_null;
        }
        assert!(carriers.iter().all(|&count| count <= 1), "a word has two pointers");
        assert!(!(size.has_niche && can_be_zero), "the niche is a value");

        let tag = plan.tag(variant);
        let heads = if is_nan_box {
            [tag, NAN_ROOM, !0]
        } else {
            [0, !0, rng.usize(..)].map(|bits| tag ^ (bits & taken[0]))
        };
        for head in heads {
            let rank = plan.rank(head);
            assert!(rank < VARIANTS || plan.is_open_ended());
            assert_eq!(plan.ranked(rank.min(VARIANTS - 1)), variant);
        }
    }
}

#[test]
fn fields_never_overlap_and_each_head_has_one_variant() {
    let mut rng = fastrand::Rng::with_seed(1);
    for _ in 0..if cfg!(miri) { 2 } else { 400 } {
        check::<1, 2>(&mut rng);
        check::<2, 2>(&mut rng);
        check::<3, 6>(&mut rng);
        check::<6, 5>(&mut rng);
        check::<40, 12>(&mut rng);
    }
}
