//! What an impl that wraps serde's own derive has to know about it.
//!
//! [`twin`] has serde's macro do the work, [`attrs`] reads its options, and [`bounds`] repeats the
//! bounds that it infers.

pub mod attrs;
mod bounds;
pub mod twin;
