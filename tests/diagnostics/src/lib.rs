//! A union for `union/other_crate.rs`, which tries to build the variants that may gain fields.

#[modcons::inline_union]
pub enum Request {
    Get(u8),
    #[non_exhaustive]
    Ping,
    #[non_exhaustive]
    Put {
        key: u8,
    },
    #[non_exhaustive]
    #[boxed]
    Batch(u8, Request),
}
