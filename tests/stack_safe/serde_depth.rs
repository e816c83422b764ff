//! Input that is too deep gives the format's error, whichever way serde reads it.

#![expect(dead_code, reason = "the values are only read and dropped")]

#[path = "../support/nesting.rs"]
pub mod nesting;

use std::cell::Cell;
use std::collections::{BTreeMap, BTreeSet};
use std::panic::{AssertUnwindSafe, catch_unwind};

use modcons::{Deep, stack_safe, with_stack, with_stack_limit};
use serde::de::value::{Error, SeqDeserializer};
use serde::de::{DeserializeOwned, IgnoredAny, IntoDeserializer, Visitor};
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::Value;

use self::nesting::{ABYSS, Nesting, deepest, read};
use crate::on_small_stack;
use crate::support::{assert_no_leak, counting_allocations, on_stack};

const AT_THE_LIMIT: &str = "recursion reached the stack limit";

const ARRAYS: Nesting = Nesting("[", "null", "]");
const OBJECTS: Nesting = Nesting(r#"{"c":"#, "null", "}");
/// The tag comes last, so that adjacently tagged content is buffered too.
const TAGGED: Nesting = Nesting(r#"{"c":"#, r#"{"c":null,"t":"End"}"#, r#","t":"More"}"#);

#[stack_safe]
#[derive(Deserialize)]
#[serde(untagged)]
enum Untagged {
    Null,
    List(Vec<Untagged>),
}

#[stack_safe]
#[derive(Deserialize)]
enum PartlyUntagged {
    Named,
    #[serde(untagged)]
    List(Option<Vec<PartlyUntagged>>),
}

#[stack_safe]
#[derive(Deserialize)]
#[serde(tag = "t")]
enum Internal {
    End { c: () },
    More { c: Box<Internal> },
    Plain { c: Box<Plain> },
}

#[stack_safe]
#[derive(Deserialize)]
#[serde(tag = "t", content = "c")]
enum Adjacent {
    End(()),
    More(Box<Adjacent>),
}

#[stack_safe]
#[derive(Deserialize)]
struct Flattened {
    #[serde(flatten)]
    entries: BTreeMap<String, Option<Flattened>>,
}

#[stack_safe]
#[derive(Deserialize)]
struct Extras {
    next: Option<Box<Extras>>,
    #[serde(flatten)]
    rest: BTreeMap<String, Value>,
}

#[stack_safe]
#[derive(Deserialize)]
struct Document {
    next: Option<Box<Document>>,
    c: Option<Value>,
}

#[derive(Deserialize)]
struct Plain {
    c: Option<Box<Plain>>,
}

#[derive(Deserialize)]
#[serde(untagged)]
enum PlainUntagged {
    Null,
    List(Vec<PlainUntagged>),
}

#[derive(Deserialize)]
#[serde(tag = "t")]
enum PlainTagged {
    End { c: () },
    More { c: Box<PlainTagged> },
}

#[derive(Deserialize)]
#[serde(tag = "t")]
enum Wrapped {
    End { c: () },
    More { c: Deep<Box<Wrapped>> },
}

fn has_an_edge<T: DeserializeOwned>(threads: &[usize], text: impl Fn(usize) -> String + Sync) {
    for &kib in threads {
        on_stack(kib, || {
            assert_no_leak(|| {
                let depth = deepest::<T>(&text);
                assert!(depth >= 128, "{depth} levels on {kib} KiB");
            });
        });
    }
}

macro_rules! edges {
    ($($test:ident: $Type:ty, $threads:expr, $text:expr;)*) => {$(
        #[test]
        fn $test() {
            has_an_edge::<$Type>($threads, $text);
        }
    )*};
}

const ALL: &[usize] = &[64, 384, 8192];
/// For input that is slow to read.
const ONE: &[usize] = &[384];

/// An object of `depth` levels at the end of a list of `length`.
fn beneath(length: usize, depth: usize) -> String {
    r#"{"next":"#.repeat(length) + &OBJECTS.to(depth) + &"}".repeat(length)
}

edges! {
    untagged: Untagged, ONE, |depth| ARRAYS.to(depth);
    an_untagged_variant: PartlyUntagged, ONE, |depth| ARRAYS.to(depth);
    flattened: Flattened, ONE, |depth| OBJECTS.to(depth);
    internally_tagged: Internal, ALL, |depth| TAGGED.to(depth);
    content_before_its_tag: Adjacent, ALL, |depth| TAGGED.to(depth);
    a_buffered_field_that_is_never_used: Internal, ALL,
        |depth| format!(r#"{{"x":{},"c":null,"t":"End"}}"#, OBJECTS.to(depth));
    a_buffer_replayed_into_a_plain_type: Internal, ALL,
        |depth| format!(r#"{{"c":{},"t":"Plain"}}"#, OBJECTS.to(depth));
    a_value_field: Document, ALL, |depth| OBJECTS.to(depth);
    a_value_field_far_down: Document, ONE, |depth| beneath(3000, depth);
    flattened_values: Extras, ALL, |depth| OBJECTS.to(depth);
    flattened_values_far_down: Extras, ONE, |depth| beneath(3000, depth);
    a_plain_type_beneath_deep: Deep<Box<Plain>>, ALL, |depth| OBJECTS.to(depth);
    a_plain_untagged_type_beneath_deep: Deep<Box<PlainUntagged>>, ONE, |depth| ARRAYS.to(depth);
    a_tagged_type_with_deep_links: Deep<Box<Wrapped>>, ALL, |depth| TAGGED.to(depth);
}

/// Each level takes 16 KiB to replay.
#[stack_safe]
#[derive(Deserialize)]
struct Heavy {
    #[serde(default, deserialize_with = "with_padding")]
    next: Option<Box<Heavy>>,
    tail: Option<PlainTagged>,
}

fn with_padding<'de, D: Deserializer<'de>>(from: D) -> Result<Option<Box<Heavy>>, D::Error> {
    let padding = [0_u8; 16 << 10];
    let next = Deserialize::deserialize(from);
    std::hint::black_box(&padding);
    next
}

#[test]
fn a_buffer_has_room_wherever_it_is_replayed() {
    #[stack_safe]
    #[derive(Deserialize)]
    #[serde(tag = "t")]
    enum Envelope {
        End,
        Heavy(Heavy),
    }

    let text = |length, depth| {
        let (open, close) = (r#""next":{"#.repeat(length), "}".repeat(length));
        format!(r#"{{"t":"Heavy",{open}"tail":{}{close}}}"#, TAGGED.to(depth))
    };
    // The lists end at every part of the thread's stack.
    on_stack(8192, || {
        let depth = deepest::<Envelope>(|depth| text(0, depth));
        for length in (1..500).step_by(23) {
            assert_eq!(read::<Envelope>(&text(length, depth - length - 8)), Ok(()));
        }
    });
}

#[test]
fn a_refusal_is_not_taken_for_a_mismatch() {
    #[stack_safe]
    #[derive(Deserialize)]
    #[serde(untagged)]
    enum Lenient {
        Null,
        Exact(Heavy),
        Other(IgnoredAny),
    }

    on_small_stack(|| {
        let text = beneath(120, 1);
        let outcome = with_stack_limit(1 << 20, || read::<Lenient>(&text));
        assert_eq!(outcome.unwrap_err(), AT_THE_LIMIT);
        assert!(matches!(serde_json::from_str(&text), Ok(Lenient::Exact(_))));
    });
}

#[test]
fn a_reading_inside_another_has_its_own_verdict() {
    #[stack_safe]
    #[derive(Deserialize)]
    struct Quoted(#[serde(deserialize_with = "is_valid")] Vec<bool>);

    fn is_valid<'de, D: Deserializer<'de>>(from: D) -> Result<Vec<bool>, D::Error> {
        let texts = Vec::<String>::deserialize(from)?;
        Ok(texts.iter().map(|text| read::<Untagged>(text).is_ok()).collect())
    }

    on_small_stack(|| {
        let text = format!(r#"["{}","[]"]"#, ARRAYS.to(ABYSS));
        assert_eq!(serde_json::from_str::<Quoted>(&text).unwrap().0, [false, true]);
    });
}

/// A list in a list, to this depth, in a format that skips by recursion.
struct Lists(usize);

impl<'de> Deserializer<'de> for Lists {
    type Error = Error;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        visitor.visit_seq(SeqDeserializer::new(self.0.checked_sub(1).map(Lists).into_iter()))
    }

    serde::forward_to_deserialize_any! {
        bool i8 i16 i32 i64 u8 u16 u32 u64 f32 f64 char str string bytes byte_buf option unit
        unit_struct newtype_struct seq tuple tuple_struct map struct enum identifier ignored_any
    }
}

impl IntoDeserializer<'_> for Lists {
    type Deserializer = Self;

    fn into_deserializer(self) -> Self {
        self
    }
}

#[test]
fn skipped_input_may_reach_the_limit() {
    on_small_stack(|| {
        let skip = |depth| Deep::<Vec<IgnoredAny>>::deserialize(Lists(depth)).map(drop);
        assert_eq!(skip(20_000), Ok(()));
        let outcome = with_stack_limit(8 << 20, || skip(usize::MAX));
        assert_eq!(outcome.unwrap_err().to_string(), AT_THE_LIMIT);
    });
}

/// Reading it calls its guarded `cmp`, which would panic at the limit.
#[stack_safe]
#[derive(PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
struct Set(BTreeSet<Set>);

#[derive(Serialize, Deserialize)]
struct Rose(Deep<Vec<Rose>>);

#[test]
fn reading_stops_at_the_limit() {
    on_small_stack(|| {
        let text = Nesting("[[[]],[[],[[]]],", "[]", "]").to(ABYSS);
        for limit in (0..48).map(|step| step * 25_000) {
            with_stack_limit(limit, || {
                assert_eq!(read::<Set>(&text).unwrap_err(), AT_THE_LIMIT);
                assert_eq!(read::<Rose>(&text).unwrap_err(), AT_THE_LIMIT);
            });
        }
    });
}

#[test]
fn writing_stops_at_the_limit() {
    on_small_stack(|| {
        let set = (0..ABYSS).fold(Set([].into()), |inner, _| Set([inner].into()));
        let rose = (0..ABYSS).fold(Rose(Deep::default()), |inner, _| Rose(Deep::new(vec![inner])));
        for limit in [0, 100 << 10, 2 << 20] {
            with_stack_limit(limit, || {
                assert_eq!(serde_json::to_vec(&set).unwrap_err().to_string(), AT_THE_LIMIT);
                assert_eq!(serde_json::to_vec(&rose).unwrap_err().to_string(), AT_THE_LIMIT);
            });
        }
    });
}

#[test]
fn nothing_is_refused_while_a_panic_unwinds() {
    struct Saves<'a>(&'a Cell<u32>);

    impl Drop for Saves<'_> {
        fn drop(&mut self) {
            let text = serde_json::to_string(&Set([].into())).unwrap_or_default();
            self.0.set(self.0.get() + u32::from(read::<Set>(&text).is_err()));
        }
    }

    #[stack_safe]
    fn runaway(failures: &Cell<u32>) {
        let _saves = Saves(failures);
        runaway(failures);
    }

    let failures = Cell::new(0);
    let scope = || with_stack_limit(2 << 20, || runaway(&failures));
    assert!(catch_unwind(AssertUnwindSafe(scope)).is_err());
    assert_eq!(failures.get(), 0);
}

#[test]
fn a_flattened_variant_is_written_inside_with_stack() {
    #[stack_safe]
    #[derive(Serialize)]
    struct Expr {
        #[serde(flatten)]
        kind: Kind,
    }

    #[stack_safe]
    #[derive(Serialize)]
    enum Kind {
        End,
        Neg { of: Box<Expr> },
    }

    on_small_stack(|| {
        let negate = |of, _| Expr { kind: Kind::Neg { of: Box::new(of) } };
        let expr = (0..600).fold(Expr { kind: Kind::End }, negate);
        let text = with_stack(16 << 20, || serde_json::to_string(&expr)).unwrap();
        assert!(text == Nesting(r#"{"Neg":{"of":"#, r#"{"End":null}"#, "}}").to(600));
    });
}

#[test]
fn a_larger_stack_or_frame_allows_more() {
    #[stack_safe(frame = 16 << 20)]
    #[derive(Deserialize)]
    struct Roomy {
        c: Option<Value>,
    }

    on_small_stack(|| {
        let text = OBJECTS.to(10_000);
        assert!(read::<Document>(&text).is_err());
        assert_eq!(read::<Roomy>(&text), Ok(()));
        // Where addresses are scarce, no stack counts as more than 8 MiB.
        if cfg!(all(unix, target_pointer_width = "64")) {
            assert_eq!(with_stack(64 << 20, || read::<Document>(&text)), Ok(()));
        }
    });
}

#[test]
fn copied_buffers_are_bounded_by_the_frame_on_any_stack() {
    #[stack_safe(frame = 512 << 10)]
    #[derive(Deserialize)]
    struct RoomyExtras {
        #[serde(flatten)]
        rest: BTreeMap<String, Value>,
    }

    with_stack(64 << 20, || {
        assert_eq!(read::<Extras>(&OBJECTS.to(4096)), Ok(()));
        assert!(read::<Extras>(&OBJECTS.to(4098)).is_err());
        assert_eq!(read::<RoomyExtras>(&OBJECTS.to(4098)), Ok(()));
        assert_eq!(read::<Internal>(&TAGGED.to(5000)), Ok(()));
    });
}

#[test]
fn a_tagged_buffer_is_not_rebuilt_at_each_level() {
    let (text, per_level) = (TAGGED.to(120), 3);
    let (outcome, allocations) = counting_allocations(|| read::<Internal>(&text));
    assert_eq!(outcome, Ok(()));
    assert!(allocations <= 121 * per_level, "{allocations}");
}
