//! JSON documents of the kinds that parsers are usually measured on.

use fastrand::Rng;
use serde_json::{Value, json};

/// The name and the text of each.
pub fn all() -> [(&'static str, String); 3] {
    let rng = &mut Rng::with_seed(1);
    [
        ("posts", list(rng, 200, post)),
        ("catalogue", list(rng, 200, event)),
        ("map", list(rng, 20, outline)),
    ]
    .map(|(name, document)| (name, document.to_string()))
}

fn list(rng: &mut Rng, most: usize, item: impl Fn(&mut Rng) -> Value) -> Value {
    (0..rng.usize(most / 2..=most)).map(|_| item(rng)).collect()
}

fn words(rng: &mut Rng, most: usize) -> Value {
    let word = |rng: &mut Rng| (0..rng.usize(2..9)).map(|_| rng.lowercase()).collect::<String>();
    (0..rng.usize(1..=most)).map(|_| word(rng)).collect::<Vec<_>>().join(" ").into()
}

/// Wide objects, mostly of strings, as a web service sends.
fn post(rng: &mut Rng) -> Value {
    json!({
        "id": rng.u64(..), "created": words(rng, 5), "text": words(rng, 25), "source": words(rng, 6),
        "language": words(rng, 1), "reply_to": null, "place": null, "likes": rng.u32(..500),
        "shares": rng.u32(..50), "is_truncated": rng.bool(), "is_pinned": rng.bool(),
        "author": {
            "id": rng.u32(..), "name": words(rng, 2), "handle": words(rng, 1), "about": words(rng, 15),
            "location": words(rng, 2), "url": null, "followers": rng.u32(..9_000),
            "following": rng.u32(..900), "is_verified": rng.bool(), "picture": words(rng, 8),
            "colour": words(rng, 1), "joined": words(rng, 5), "offset": rng.i32(-720..720),
        },
        "tags": list(rng, 3, |rng| json!({ "text": words(rng, 1), "span": [rng.u8(..), rng.u8(..)] })),
    })
}

/// Many small objects and arrays, mostly of integers. Each object costs the union a cell.
fn event(rng: &mut Rng) -> Value {
    let area = |rng: &mut Rng| json!({ "area": rng.u32(..), "blocks": [] });
    json!({
        "id": rng.u32(..), "name": words(rng, 4), "logo": null, "start": rng.u64(..1 << 41),
        "topics": list(rng, 6, |rng| rng.u32(..).into()),
        "prices": list(rng, 4, |rng| json!({ "amount": rng.u16(..), "audience": rng.u32(..), "seat": rng.u32(..) })),
        "seats": list(rng, 4, |rng| json!({ "id": rng.u32(..), "areas": list(rng, 8, area) })),
    })
}

/// Long arrays of pairs of floats.
fn outline(rng: &mut Rng) -> Value {
    let point = |rng: &mut Rng| json!([rng.f64() * 360.0 - 180.0, rng.f64() * 180.0 - 90.0]);
    json!({ "type": "Polygon", "points": list(rng, 1_000, point) })
}
