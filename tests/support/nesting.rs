//! JSON of any depth, and the search for the deepest that a type accepts.

use serde::de::DeserializeOwned;

/// More levels than an ordinary stack has room for.
pub const ABYSS: usize = 50_000;

/// What opens a level, what stands innermost, and what closes a level.
#[derive(Clone, Copy)]
pub struct Nesting(pub &'static str, pub &'static str, pub &'static str);

impl Nesting {
    pub fn to(self, depth: usize) -> String {
        self.0.repeat(depth) + self.1 + &self.2.repeat(depth)
    }
}

/// Reads and drops a `T`, with the format's own limit off.
pub fn read<T: DeserializeOwned>(text: &str) -> Result<(), String> {
    let mut parser = serde_json::Deserializer::from_str(text);
    parser.disable_recursion_limit();
    T::deserialize(&mut parser).map(drop).map_err(|error| error.to_string())
}

/// The greatest depth at which `text` is a `T`. One level more has to be refused for its depth.
///
/// The depths on both sides of that edge are where a crash would be. So each is also tried cut short,
/// and with an innermost `true` for its `null`.
pub fn deepest<T: DeserializeOwned>(text: impl Fn(usize) -> String) -> usize {
    let is_read = |depth| {
        let outcome = read::<T>(&text(depth));
        outcome.inspect_err(|error| assert_eq!(error, "the input is nested too deeply")).is_ok()
    };
    let (mut good, mut bad) = (0, 512);
    while is_read(bad) {
        (good, bad) = (bad, bad * 2);
    }
    while bad - good > 1 {
        let middle = good.midpoint(bad);
        *(if is_read(middle) { &mut good } else { &mut bad }) = middle;
    }
    for text in [good, bad, ABYSS].map(&text) {
        assert!(read::<T>(&text[..text.len() - 1]).is_err());
        let _ = read::<T>(&text.replacen("null", "true", 1));
    }
    good
}
