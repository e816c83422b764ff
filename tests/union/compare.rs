//! Makes the same random values of a plain enum and of its union, and compares all that they do.

use std::fmt::Debug;
use std::hash::{DefaultHasher, Hash, Hasher};

use fastrand::Rng;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::support::{Event, assert_no_leak, logged, scaled};

const ROUNDS: usize = scaled(600, 6);

/// What `observe` makes of pairs of samples, and the events on the way. Nothing may leak.
pub fn observed<T>(
    sample: fn(&mut Rng) -> T,
    observe: impl Fn(T, T) -> String,
) -> (Vec<String>, Vec<Event>) {
    let (mut rng, mut seen) = (Rng::with_seed(7), Vec::new());
    let events = logged(|| {
        for _ in 0..ROUNDS {
            assert_no_leak(|| {
                // Equal pairs would otherwise be rare.
                let first = sample(&mut rng.clone());
                let mut again = if rng.u8(..4) == 0 { rng.clone() } else { rng.fork() };
                let text = observe(first, sample(&mut again));
                allocation_counter::opt_out(|| seen.push(text.clone()));
            });
        }
    });
    (seen, events)
}

pub fn prints<T: Clone + Debug + PartialOrd>(a: T, b: T) -> String {
    format!("{a:?} {:#?} {b:04x?} {} {:?}", a.clone(), a == b, a.partial_cmp(&b))
}

pub fn orders<T: Ord + Hash>(a: T, b: T) -> String {
    let mut hasher = DefaultHasher::new();
    a.hash(&mut hasher);
    format!("{:?} {}", a.cmp(&b), hasher.finish())
}

pub fn serialises<T: Serialize>(a: T, _: T) -> String {
    format!("{:?} {:?}", serde_json::to_string(&a), postcard::to_allocvec(&a))
}

pub fn deserialises<T: Serialize + DeserializeOwned>(a: T, _: T) -> String {
    let bytes = |value: T| postcard::to_allocvec(&value);
    let json = serde_json::to_string(&a).and_then(|text| serde_json::from_str(&text)).map(bytes);
    format!("{json:?} {:?}", bytes(a).and_then(|all| postcard::from_bytes(&all)).map(bytes))
}

/// Asserts that both copies in `$cases` give the same to each observer, also after a round trip.
macro_rules! agrees {
    ($cases:ident::$sample:ident, $($observer:ident),*) => {$({
        use $crate::compare::{$observer, observed};
        let (expected, events) = observed($cases::plain::$sample, $observer);
        let direct = observed($cases::marked::$sample, $observer);
        let repacked = observed(|rng| $cases::marked::$sample(rng).unpack().try_pack().ok().unwrap(), $observer);
        for (actual, actual_events) in [direct, repacked] {
            actual.iter().zip(&expected).for_each(|(actual, expected)| assert_eq!(actual, expected));
            assert!(actual_events == events, "other drops or effects");
        }
    })*};
}

/// Asserts the sizes of a type and of its `Option`, on x86-64. Elsewhere the type is no larger.
macro_rules! has_size {
    ($ty:ty, $bytes:expr) => {
        has_size!($ty, $bytes, $bytes)
    };
    ($ty:ty, $bytes:expr, $optional:expr) => {
        if cfg!(all(target_arch = "x86_64", target_pointer_width = "64")) {
            assert_eq!(
                (size_of::<$ty>(), size_of::<Option<$ty>>()),
                ($bytes, $optional),
                "{}",
                <$ty>::LAYOUT
            );
        } else {
            assert!(size_of::<$ty>() <= $bytes, "{}", <$ty>::LAYOUT);
        }
    };
}
