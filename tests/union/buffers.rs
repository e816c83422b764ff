//! Strings, vectors and `Cow`s.

use std::borrow::Cow;
use std::collections::{HashMap, HashSet};
use std::panic::{AssertUnwindSafe, catch_unwind};

use crate::prelude::*;

#[twice]
mod cases {
    #[inline_union(size = 16)]
    #[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
    pub enum Document<'a> {
        Null,
        Int(i32),
        Text(String),
        Flagged(bool, Option<String>),
        Name(Cow<'a, str>),
        Bytes(Cow<'a, [u8]>),
        Units(Vec<()>),
        List(Vec<Document<'a>>),
    }

    pub fn document(rng: &mut Rng) -> Document<'static> {
        match rng.u8(..10) {
            0 => Document::Null,
            1 => Document::Int(bits(rng) as i32),
            2 => Document::Text(text(rng).into()),
            3 => Document::Flagged(rng.bool(), maybe(rng, |rng| text(rng).into())),
            4 => Document::Name(text(rng).into()),
            5 => Document::Name(text(rng).to_owned().into()),
            6 => Document::Bytes(text(rng).as_bytes().into()),
            7 => Document::Bytes(text(rng).as_bytes().to_vec().into()),
            8 => Document::Units(vec![(); rng.usize(..3)]),
            _ => Document::List((0..rng.u8(..4)).map(|_| document(rng)).collect()),
        }
    }

    #[inline_union(size = 32)]
    #[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
    pub enum Lists<T> {
        One(Vec<T>),
        Two(Vec<T>, u8, Option<Vec<Tracked>>),
        Linked(Vec<T>, Box<Lists<T>>),
    }

    pub fn lists(rng: &mut Rng) -> Lists<Tracked> {
        let items = |rng: &mut Rng| (0..rng.u8(..3)).map(|_| Tracked::new(rng.u32(..3))).collect();
        match rng.u8(..3) {
            0 => Lists::One(items(rng)),
            1 => Lists::Two(items(rng), rng.u8(..), maybe(rng, items)),
            _ => Lists::Linked(items(rng), Box::new(lists(rng))),
        }
    }
}

use cases::marked::{Document, DocumentMut, DocumentOwned, DocumentRef};

#[test]
fn they_behave_as_in_the_plain_enum() {
    has_size!(Document, 16);
    agrees!(cases::document, prints, orders, serialises, deserialises);
    agrees!(cases::lists, prints, orders);
}

#[test]
fn the_buffer_and_its_capacity_are_kept() {
    let mut text = String::with_capacity(100);
    text.push_str("kept");
    let start = text.as_ptr();
    let (back, allocations) = counting_allocations(|| {
        let mut document = Document::Text(text);
        assert_eq!(document.as_text().map(|text| text.capacity()), Some(100));
        if let DocumentMut::Text(mut text) = document.view_mut() {
            text.push('!');
        }
        document.unpack()
    });
    let DocumentOwned::Text(text) = back else { panic!() };
    assert_eq!((&*text, text.as_ptr(), text.capacity(), allocations), ("kept!", start, 100, 0));
}

#[test]
fn a_borrowed_cow_stays_borrowed() {
    let (clones, allocations) = counting_allocations(|| {
        let name = Document::Name("short".into());
        (name.as_name().unwrap().clone(), name.clone().unpack())
    });
    assert!(matches!(
        clones,
        (Cow::Borrowed("short"), DocumentOwned::Name(Cow::Borrowed("short")))
    ));
    assert_eq!(allocations, 0);
}

#[test]
fn a_handle_is_used_as_a_reference_would_be() {
    fn first_text<'a>(document: &'a Document) -> Option<&'a str> {
        match document.view() {
            DocumentRef::Text(text) => Some(text),
            DocumentRef::Name(name) => Some(name),
            DocumentRef::List(items) => items.into_iter().find_map(first_text),
            _ => None,
        }
    }

    let (text, name) = (Document::Text("key".into()), Document::Name("key".into()));
    let list = Document::List(vec![Document::Null, text.clone()]);
    assert_eq!(first_text(&list), Some("key"));
    let (text, name, items) =
        (text.as_text().unwrap(), name.as_name().unwrap(), list.as_list().unwrap());
    let owned: [String; 4] = [text.clone(), text.to_owned(), text.to_string(), text.into()];
    assert!(owned.iter().all(|owned| owned == text));
    assert!(owned.iter().all(|owned| text == owned));
    assert!(text == "key" && *text == "key" && "key" == name && text <= text);
    assert_eq!(HashMap::from([("key".to_owned(), 1)]).get(text), Some(&1));
    assert!(HashSet::from([text]).contains(&text));
    assert_eq!(format!("{text:>4} {name:?} {items:?}"), r#" key "key" [Null, Text("key")]"#);
    assert_eq!(serde_json::to_string(items).unwrap(), r#"["Null",{"Text":"key"}]"#);
    assert_eq!((std::path::Path::new(text).to_str(), &text[1..]), (Some("key"), "ey"));
    assert!(items[0].is_null() && *items == items.clone() && Vec::len(&items.owner()) == 2);
}

#[test]
fn a_loan_is_the_owned_type() {
    assert_no_leak(|| {
        let mut documents = [
            Document::Text("a".into()),
            Document::Flagged(false, None),
            Document::Flagged(true, Some("b".into())),
            Document::Name("c".into()),
            Document::List(Vec::new()),
        ];
        for document in &mut documents {
            match document.view_mut() {
                DocumentMut::Text(mut text) => *text += &"!".repeat(3),
                DocumentMut::Flagged(mut flag, mut text) => {
                    *text = if *flag { None } else { Some("new".into()) };
                    *flag ^= true;
                    // The flag shares a word with the text, and is written while that is out.
                    if *flag {
                        drop(flag);
                    }
                }
                DocumentMut::Name(mut name) => name.to_mut().push('d'),
                DocumentMut::List(mut items) => items.push(Document::Null),
                _ => unreachable!(),
            }
        }
        let expected = r#"[Text("a!!!"), Flagged(true, Some("new")), Flagged(false, None), Name("cd"), List([Null])]"#;
        assert_eq!(format!("{documents:?}"), expected);
    });
}

#[test]
fn a_loan_is_returned_by_a_panic_and_may_be_forgotten() {
    let mut document = Document::Text("a".into());
    let outcome = catch_unwind(AssertUnwindSafe(|| {
        let DocumentMut::Text(mut text) = document.view_mut() else { return };
        text.push_str(" long enough to move");
        std::panic::resume_unwind(Box::new(()));
    }));
    assert!(outcome.is_err());
    assert_eq!(document, Document::Text("a long enough to move".into()));

    if let DocumentMut::Text(mut text) = document.view_mut() {
        *text = String::new();
        std::mem::forget(text);
    }
    assert_eq!(document, Document::Text(String::new()));
}

#[test]
#[cfg(target_arch = "x86_64")]
fn a_mutable_reference_can_be_returned() {
    fn items<'a, 'b>(document: &'a mut Document<'b>) -> &'a mut [Document<'b>] {
        let DocumentMut::List(items) = document.view_mut() else { panic!() };
        items.into_mut_slice()
    }

    fn vector<'a, 'b>(document: &'a mut Document<'b>) -> &'a mut Vec<Document<'b>> {
        let DocumentMut::List(items) = document.view_mut() else { panic!() };
        items.into_mut()
    }

    assert_no_leak(|| {
        let mut list = Document::List(Vec::with_capacity(4));
        let pushes = [1, 2, 3]
            .map(|int| counting_allocations(|| vector(&mut list).push(Document::Int(int))).1);
        assert_eq!(pushes, [1, 0, 0]);
        let mut copy = list.clone();
        for list in [&mut list, &mut copy] {
            assert_eq!(counting_allocations(|| items(list).reverse()).1, 0);
            assert_eq!(format!("{list:?}"), "List([Int(3), Int(2), Int(1)])");
        }
        assert!(matches!(list.unpack(), DocumentOwned::List(items) if items.capacity() == 4));
    });
}

#[test]
#[cfg(target_arch = "x86_64")]
fn one_that_is_too_large_spills() {
    const UNITS: [(); 1 << 33] = [(); 1 << 33];

    #[inline_union(size = 16)]
    #[derive(Clone)]
    enum Long {
        Owned(Vec<()>),
        Optional(Option<Cow<'static, [()]>>),
        Text(String),
    }

    let most = u32::MAX as usize - 1;
    for (length, cells) in [(most, 0), (most + 1, 1), (most + 2, 1), (UNITS.len(), 1)] {
        assert_no_leak(|| {
            let units = &UNITS[..length];
            let (mut pair, allocations) = counting_allocations(|| {
                [Long::Owned(units.to_vec()), Long::Optional(Some(units.into()))]
            });
            assert_eq!(allocations, 2 * cells);
            assert_eq!(pair[0].as_owned().map(|units| units.len()), Some(length));
            assert_eq!(pair[1].clone().as_optional().flatten().map(|to| to.len()), Some(length));
            for long in &mut pair {
                match long.view_mut() {
                    LongMut::Owned(mut units) => units.push(()),
                    LongMut::Optional(mut units) => *units = Some(UNITS[..length - 2].into()),
                    LongMut::Text(_) => unreachable!(),
                }
            }
            let [LongOwned::Owned(more), LongOwned::Optional(Some(Cow::Borrowed(fewer)))] =
                pair.map(Long::unpack)
            else {
                panic!()
            };
            assert_eq!((more.len(), fewer.len()), (length + 1, length - 2));
        });
    }

    // The memory is never touched, so most systems grant it.
    let mut text = String::from("short");
    if !cfg!(miri) && text.try_reserve_exact(1 << 32).is_ok() {
        let (start, capacity, long) = (text.as_ptr(), text.capacity(), Long::Text(text));
        let text = long.as_text().unwrap();
        assert_eq!((text.as_str(), text.as_ptr(), text.capacity()), ("short", start, capacity));
    }
}

#[test]
fn a_type_of_another_crate_with_such_a_name_is_left_whole() {
    #[inline_union(size = 48)]
    enum Pooled<'a> {
        Items(Vec<'a, u8>),
        Text(own::String),
    }

    struct Vec<'a, T>(&'a T);

    mod own {
        pub struct String(pub u8);
    }

    assert_eq!(Pooled::Items(Vec(&1)).as_items().map(|items| *items.0), Some(1));
    assert_eq!(Pooled::Text(own::String(2)).as_text().map(|text| text.0), Some(2));
}
