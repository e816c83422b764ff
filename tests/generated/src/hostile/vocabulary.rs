//! The names that expansions mention.

use std::collections::BTreeSet;

use crate::text::{Word, without_prose, words};

const KEYWORDS: &str = "_ as async await box break const continue crate dyn else enum extern false \
    fn for gen if impl in let loop macro match mod move mut pub ref return self Self static struct \
    super trait true try type unsafe use where while yield";

#[derive(Default)]
pub struct Vocabulary {
    pub(super) names: BTreeSet<String>,
    /// Those that follow a dot or a path, and so may be looked up in traits.
    pub(super) members: BTreeSet<String>,
}

fn may_be_taken(name: &&str) -> bool {
    let stem = name.trim_end_matches(|last: char| last.is_ascii_digit());
    // The sample's own variables and variants, and the companions that the manual names.
    let is_of_sample = stem != *name && stem.ends_with(['v', 'V'])
        || ["Union", "T0", "T1", "T2"].iter().any(|own| name.starts_with(own));
    let is_keyword = KEYWORDS.split(' ').any(|keyword| keyword == *name);
    !is_of_sample && !is_keyword && !name.starts_with("__")
}

fn collect(source: &str, is_wanted: impl Fn(&Word) -> bool) -> BTreeSet<String> {
    let found: BTreeSet<_> = words(source).filter(is_wanted).map(|word| word.text).collect();
    found.into_iter().filter(may_be_taken).map(str::to_owned).collect()
}

impl Vocabulary {
    pub fn harvest(expansion: &str) -> Self {
        let code = without_prose(expansion);
        let members = collect(&code, |word| {
            // A trait can capture these unstable methods from std's own derive.
            !word.text.starts_with("debug_") && (word.follows(".") || word.follows("::"))
        });
        Self { names: collect(&code, |_| true), members }
    }
}
