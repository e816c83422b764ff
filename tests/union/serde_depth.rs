//! Input that is too deep for a union gives the format's error.

#![cfg(not(miri))]

#[path = "../support/nesting.rs"]
mod nesting;

use modcons::{GROWS_STACK, with_stack_limit};

use self::nesting::{ABYSS, Nesting, deepest, read};
use crate::prelude::*;

#[inline_union]
#[derive(Deserialize)]
#[serde(tag = "t")]
enum Tagged {
    End,
    Number { value: u32 },
    More { next: Box<Tagged> },
}

/// It does not recurse, but its buffer does.
#[inline_union]
#[derive(Deserialize)]
#[serde(untagged)]
enum Flat {
    Number(u32),
    Other(Box<serde::de::IgnoredAny>),
}

#[inline_union]
#[derive(Serialize, Deserialize)]
enum List {
    Nil,
    #[boxed]
    Cons(u8, List),
}

#[test]
fn buffers_have_an_edge() {
    for kib in [64, 2048].into_iter().filter(|_| GROWS_STACK) {
        on_stack(kib, || {
            let tagged = Nesting(r#"{"t":"More","next":"#, r#"{"t":"End"}"#, "}");
            assert!(deepest::<Tagged>(|depth| tagged.to(depth)) >= 128);
            assert!(deepest::<Flat>(|depth| Nesting("[", "null", "]").to(depth)) >= 128);
        });
    }
}

#[test]
fn the_limit_is_an_error_both_ways() {
    if !GROWS_STACK {
        return;
    }
    on_stack(64, || {
        let list = (0..ABYSS).fold(List::Nil, |rest, _| List::Cons(1, rest));
        let text = serde_json::to_string(&list).unwrap();
        let errors = with_stack_limit(1 << 20, || {
            [
                serde_json::to_string(&list).unwrap_err().to_string(),
                read::<List>(&text).unwrap_err(),
            ]
        });
        assert_eq!(errors, ["recursion reached the stack limit"; 2]);
    });
}
