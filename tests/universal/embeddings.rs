//! Who can project what.

use std::collections::HashSet;
use std::rc::Rc;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use std::thread;

use modcons::{Embedding, SyncUniversal, Universal};

use crate::support::{counting_allocations, scaled};

#[test]
fn a_fresh_embedding_refuses_every_other_and_hands_the_value_back() {
    let owner = Embedding::<String>::fresh();
    let mut value = owner.inject("whole".into());
    for stranger in [Embedding::<String>::fresh(), Embedding::shared()] {
        assert_eq!(stranger.project_ref(&value), None);
        assert_eq!(stranger.project_mut(&mut value), None);
        value = stranger.project(value).unwrap_err();
        assert!(owner.project(stranger.inject(String::new())).is_err());
    }
    assert_eq!(owner.project(value).unwrap(), "whole");
}

#[test]
fn shared_embeddings_tell_types_of_one_layout_apart() {
    #[derive(Debug)]
    struct Marker;

    let mut value = Embedding::<u32>::shared().inject(7);
    assert_eq!(Embedding::<i32>::shared().project_ref(&value), None);
    assert_eq!(Embedding::<f32>::shared().project_mut(&mut value), None);
    let value = Embedding::<char>::shared().project(value).unwrap_err();
    assert_eq!(Embedding::<u32>::shared().project(value).unwrap(), 7);

    assert!(Embedding::<Marker>::shared().project(Embedding::shared().inject(())).is_err());
}

#[test]
fn a_subtype_is_another_type() {
    let only_static = Embedding::<fn(&'static str) -> usize>::shared().inject(str::len);
    assert!(Embedding::<fn(&str) -> usize>::shared().project(only_static).is_err());
}

#[test]
fn shared_embeddings_agree_across_threads() {
    const NAMES: Embedding<Vec<&str>> = Embedding::shared();
    let value = thread::spawn(|| Embedding::shared().inject_sync(vec!["far"])).join().unwrap();
    assert_eq!(NAMES.project(value).unwrap(), ["far"]);
}

#[test]
fn fresh_embeddings_differ_across_threads() {
    const EACH: usize = scaled(1_000, 20);

    let make = || (0..EACH).map(|_| Embedding::<Rc<u8>>::fresh()).collect::<Vec<_>>();
    let threads = [(); 4].map(|()| thread::spawn(make));
    let all: HashSet<_> = threads.into_iter().flat_map(|thread| thread.join().unwrap()).collect();
    assert_eq!(all.len(), 4 * EACH);
    assert!(!all.contains(&Embedding::shared()));
}

#[test]
fn making_an_embedding_allocates_nothing() {
    let make = || Embedding::<String>::fresh() == Embedding::shared();
    assert_eq!(counting_allocations(make), (false, 0));
}

#[test]
fn threads_share_an_inline_value() {
    let counter = Embedding::<AtomicU32>::fresh();
    let value: SyncUniversal = counter.inject_sync(AtomicU32::new(0));
    thread::scope(|scope| {
        for _ in 0..4 {
            scope.spawn(|| counter.project_ref(&value).unwrap().fetch_add(1, Relaxed));
        }
    });
    assert_eq!(counter.project(value).unwrap().into_inner(), 4);
}

#[test]
fn forgetting_the_bounds_keeps_the_embedding() {
    let owner = Embedding::<u8>::fresh();
    let value: Universal = owner.inject_sync(3).into();
    assert_eq!(Embedding::<u8>::shared().project_ref(&value), None);
    assert_eq!(owner.project(value).unwrap(), 3);
}

#[test]
fn debug_output_hides_the_value() {
    let shared = Embedding::<u8>::shared();
    assert_eq!(
        format!("{shared:?} {:?}", shared.inject(1)),
        "Embedding<u8>(shared) Universal { .. }"
    );
    assert!(format!("{:?}", Embedding::<u8>::fresh()).starts_with("Embedding<u8>(fresh "));
}

/// Names one impl, and so compiles, only while `Universal` is neither `Send` nor `Sync`.
const _: () = {
    trait Lacks<Which> {
        const PROOF: () = ();
    }
    impl<T> Lacks<()> for T {}
    impl<T: Send> Lacks<u8> for T {}
    impl<T: Sync> Lacks<u16> for T {}
    <Universal as Lacks<_>>::PROOF
};
