//! An element whose every trait is an effect, and the checks that compare two lists of them.

use std::cell::Cell;
use std::cmp::Ordering;
use std::fmt::{self, Debug};
use std::hash::{DefaultHasher, Hash, Hasher};

use crate::support::{
    Event, Tracked, assert_no_leak, effect, failing_at, failing_in_drop, logged, on_stack, scaled,
};

pub struct Item(Tracked);

thread_local! {
    /// The lowest and the highest place on the stack at which an item was used.
    static EXTENT: Cell<(usize, usize)> = const { Cell::new((usize::MAX, 0)) };
}

impl Item {
    pub fn new(id: u32) -> Self {
        Self(Tracked::new(id))
    }

    #[inline(never)]
    fn id(&self) -> u32 {
        let (id, (low, high)) = (self.0.id(), EXTENT.get());
        let here = std::ptr::from_ref(std::hint::black_box(&id)).addr();
        EXTENT.set((low.min(here), high.max(here)));
        id
    }
}

impl Clone for Item {
    fn clone(&self) -> Self {
        Self::new(self.id())
    }
}

impl Drop for Item {
    fn drop(&mut self) {
        self.id();
    }
}

impl PartialEq for Item {
    fn eq(&self, other: &Self) -> bool {
        effect(self.id()) == other.id()
    }
}

impl Eq for Item {}

impl PartialOrd for Item {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Ord for Item {
    fn cmp(&self, other: &Self) -> Ordering {
        effect(self.id()).cmp(&other.id())
    }
}

impl Hash for Item {
    fn hash<H: Hasher>(&self, state: &mut H) {
        effect(self.id()).hash(state);
    }
}

impl Debug for Item {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        effect(self.id()).fmt(f)
    }
}

pub trait List: Clone + Ord + Hash + Debug {}

impl<T: Clone + Ord + Hash + Debug> List for T {}

/// Makes a list of that many links, with that number at its far end.
type Build<T> = fn(u32, u32) -> T;

fn hashed(list: &impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    list.hash(&mut hasher);
    hasher.finish()
}

fn compared<T: List>(a: &T, b: &T) -> impl Debug + use<T> {
    (a == b, a.cmp(b), b.partial_cmp(a), hashed(a))
}

/// Takes that many bytes, and then fails.
struct Cramped(usize);

impl fmt::Write for Cramped {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        self.0 = self.0.checked_sub(text.len()).ok_or(fmt::Error)?;
        Ok(())
    }
}

/// All that can be seen of short lists, with a panic at each effect and in each destructor.
pub fn when_short<T: List>(build: Build<T>) -> Vec<(String, Vec<Event>)> {
    let mut seen = Vec::new();
    let mut see = |action: &mut dyn FnMut() -> String| {
        let mut outcome = String::new();
        let events = logged(|| outcome = action());
        seen.push((outcome, events));
    };
    for links in scaled(&[0, 1, 2, 3, 7][..], &[3]).iter().copied() {
        let list = build(links, 1);
        for other in [build(links, 0), build(links, 1), build(links + 1, 1)] {
            see(&mut || format!("{:?}", compared(&list, &other)));
        }
        see(&mut || format!("{list:?} {list:#?} {list:03x?}"));
        for room in (0..=format!("{list:?}").len()).step_by(scaled(1, 30)) {
            see(&mut || format!("{:?}", fmt::write(&mut Cramped(room), format_args!("{list:?}"))));
        }
        see(&mut || format!("{:?}", list.clone()));
        for position in 0..3 * links as usize + 2 {
            see(&mut || without_leak(|| failing_at(position, || list.clone()).is_some()));
            see(&mut || {
                without_leak(|| {
                    let list = build(links, 1);
                    failing_in_drop(position, || drop(list)).is_some()
                })
            });
        }
    }
    seen
}

fn without_leak(body: impl FnOnce() -> bool) -> String {
    let mut has_finished = false;
    assert_no_leak(|| has_finished = body());
    has_finished.to_string()
}

const LINKS: u32 = 20_000;

/// What a long list does, and the stack that its derives and its drop take.
pub fn when_long<T: List>(build: Build<T>, kib: usize) -> ((String, Vec<Event>), [usize; 2]) {
    on_stack(kib, || {
        let extent = || EXTENT.replace((usize::MAX, 0));
        let (mut results, mut extents) = (String::new(), [(0, 0); 2]);
        let events = logged(|| {
            let (list, other) = (build(LINKS, 1), build(LINKS, 0));
            extent();
            let copy = list.clone();
            results = format!("{:?} {:?}", compared(&copy, &list), compared(&list, &other));
            extents[0] = extent();
            drop((list, other));
            extents[1] = extent();
            results = format!("{results} {copy:?}");
            failing_at(LINKS as usize / 2, || copy.clone());
        });
        ((results, events), extents.map(|(low, high)| high - low))
    })
}
