//! `#[stack_safe]` on futures and iterators.

use ::alloc::{boxed::Box, vec::Vec};
use ::core::cell::RefCell;
use ::core::clone::Clone;
use ::core::future::Future;
use ::core::iter::{DoubleEndedIterator, IntoIterator, Iterator};
use ::core::marker::Send;
use ::core::ops::Drop;
use ::core::option::Option::{self, Some};
use ::core::pin::Pin;
use ::renamed::stack_safe;

/// Has its body in a box.
#[stack_safe(crate = ::renamed)]
pub async fn depth(n: u32) -> u32 {
    if n == 0 { 0 } else { depth(n - 1).await + 1 }
}

/// Has its body in place, and returns nothing.
#[stack_safe(crate = ::renamed, frame = 1 << 20)]
pub async fn descend(n: u32, _: u8, (mut left, _right): (u8, u8), _unused: &str) {
    left += 1;
    if n > 0 {
        Box::pin(descend(n - 1, 0, (left, 0), "")).await;
    }
}

/// Never finishes.
#[stack_safe(crate = ::renamed)]
pub async fn forever() -> u8 {
    loop {
        let _depth = depth(1).await;
    }
}

/// An alias that only rustc sees through.
pub type Ids<'a> = Box<dyn Iterator<Item = u32> + 'a>;

/// A tree.
pub struct Node(u32, Vec<Self>);

#[stack_safe(crate = ::renamed)]
impl Node {
    /// Calls itself.
    pub async fn size(&self) -> u32 {
        let mut size = 1;
        for child in &self.1 {
            size += child.size().await;
        }
        size
    }

    /// Takes `self` by value.
    pub async fn renumbered(mut self) -> Self {
        self.0 = depth(self.0).await;
        self
    }

    /// Guarded in its box.
    #[must_use]
    pub fn pinned(&self) -> Pin<Box<dyn Future<Output = u32> + Send + '_>> {
        Box::pin(async move { self.1[0].pinned().await })
    }

    /// Guarded at its block.
    pub fn block(&self) -> impl Future<Output = u32> + Send + '_ {
        let child = &self.1[0];
        async move { child.block().await }
    }

    /// Guarded in its box.
    #[must_use]
    pub fn spelled(&self) -> Box<dyn DoubleEndedIterator<Item = u32> + '_> {
        Box::new(self.1.iter().flat_map(Self::spelled))
    }

    /// Boxed again, with as many parameters as clippy allows.
    #[must_use]
    pub fn aliased(&self, _: u8, _: u8, _: u8, _: u8, _: u8, _: u8) -> Ids<'_> {
        Box::new(self.spelled())
    }

    /// Wrapped.
    pub fn ids(&self) -> impl Iterator<Item = u32> + Clone + '_ {
        self.1.iter().map(|child| child.0)
    }

    /// Wrapped inside other types.
    #[must_use]
    pub fn nested(&self) -> Option<(u32, impl IntoIterator<Item = u32>)> {
        Some((self.1.first()?.0, [self.0]))
    }
}

/// Logs its number when it is dropped.
pub struct Logged<'a>(pub u8, pub &'a RefCell<Vec<u8>>);

impl Drop for Logged<'_> {
    fn drop(&mut self) {
        self.1.borrow_mut().push(self.0);
    }
}

/// Logs the drops of a local, the tail's temporary and a parameter, in the edition's order.
#[stack_safe(crate = ::renamed)]
pub async fn guarded_tail(log: &RefCell<Vec<u8>>, _: Logged<'_>) -> u8 {
    let _local = Logged(1, log);
    let _depth = depth(0).await;
    Logged(2, log).0
}

/// The same, with no attribute.
pub async fn plain_tail(log: &RefCell<Vec<u8>>, _: Logged<'_>) -> u8 {
    let _local = Logged(1, log);
    let _depth = depth(0).await;
    Logged(2, log).0
}
