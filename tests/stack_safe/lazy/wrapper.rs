//! `Deep` around futures, iterators and collections.

use std::collections::{BTreeMap, BTreeSet, BinaryHeap, HashMap, HashSet, LinkedList, VecDeque};
use std::marker::PhantomPinned;
use std::pin::{Pin, pin};
use std::task::{Context, Poll};

use futures_util::FutureExt;
use modcons::{Deep, Guarded};

use super::iterators::Ids;
use super::{DEPTH, pause, poll, survives};
use crate::on_small_stack;
use crate::support::{Event, effect, logged, on_stack};

#[test]
fn a_chain_of_futures() {
    let chain = || {
        (0..DEPTH).fold(pause().map(|()| 0).boxed(), |earlier, _| {
            Deep::new(earlier).map(|sum| sum + 1).boxed()
        })
    };
    survives(chain, DEPTH);
    on_small_stack(|| drop(chain()));
}

#[test]
fn a_pinned_future_is_dropped_where_it_was_polled() {
    struct Placed(usize, PhantomPinned);

    impl Future for Placed {
        type Output = ();

        fn poll(self: Pin<&mut Self>, _: &mut Context<'_>) -> Poll<()> {
            // SAFETY: nothing is moved.
            let this = unsafe { self.get_unchecked_mut() };
            this.0 = std::ptr::from_mut(this).addr();
            Poll::Pending
        }
    }

    impl Drop for Placed {
        fn drop(&mut self) {
            effect(u32::from(self.0 == std::ptr::from_mut(self).addr()));
        }
    }

    for kib in [2048, 128] {
        let cancel = || assert!(poll(pin!(Deep::new(Placed(0, PhantomPinned)))).is_pending());
        assert_eq!(on_stack(kib, || logged(cancel)), [Event::Effect(1)]);
    }
}

#[test]
fn a_chain_of_iterators() {
    let chain = || {
        (0..DEPTH).fold(Box::new(0..3_u32) as Ids, |earlier, _| {
            Box::new(Deep::new(earlier).into_iter().map(|n| n + 1))
        })
    };
    on_small_stack(|| {
        assert_eq!(Vec::from_iter(chain()), [DEPTH, DEPTH + 1, DEPTH + 2]);
        drop(chain());
    });
}

#[test]
fn what_an_iterator_has_left_is_dropped_under_the_guard() {
    struct Rest(#[expect(dead_code)] Option<Guarded<std::vec::IntoIter<Rest>>>);

    on_small_stack(|| {
        drop((0..DEPTH).fold(Rest(None), |rest, _| Rest(Some(Deep::new(vec![rest]).into_iter()))));
    });
}

#[test]
fn an_iterator_keeps_its_own_methods() {
    let mut items = Deep::new(vec![1, 2, 3]).into_iter();
    items.next();
    items.as_mut_slice()[0] = 7;
    assert_eq!(items.as_slice(), [7, 3]);
}

#[test]
fn collections_convert() {
    fn length<P: IntoIterator>(collection: P) -> usize
    where
        Deep<P>: From<P>,
    {
        Deep::<P>::from(collection).into_iter().count()
    }

    let lists = [length(vec![1]), length(VecDeque::from([1])), length(LinkedList::from([1]))];
    let sets =
        [length(BTreeSet::from([1])), length(HashSet::from([1])), length(BinaryHeap::from([1]))];
    let maps = [length(BTreeMap::from([(1, 2)])), length(HashMap::from([(1, 2)]))];
    assert_eq!((lists, sets, maps), ([1; 3], [1; 3], [1; 2]));
}
