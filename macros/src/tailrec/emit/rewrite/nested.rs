//! The way back into a body for the members that were nested in it.

use std::collections::HashMap;
use std::mem;

use syn::{Block, Item, Stmt};

use crate::common::visit_mut::{self, VisitMut};
use crate::tailrec::emit::Finished;
use crate::tailrec::group::items;

/// Puts nested members in place of their stand-ins.
pub struct PutBack<'e>(pub &'e HashMap<usize, Finished>);

impl PutBack<'_> {
    pub fn replace(&self, stmt: Stmt) -> Vec<Stmt> {
        let member = if let Stmt::Item(item) = &stmt { items::member_at(item) } else { None };
        let Some((function, beside)) = member.and_then(|member| self.0.get(&member)) else {
            return vec![stmt];
        };
        [Item::Fn(function.clone())]
            .into_iter()
            .chain(beside.iter().cloned())
            .map(Stmt::Item)
            .collect()
    }
}

impl VisitMut for PutBack<'_> {
    fn visit_item_mut(&mut self, _: &mut Item) {}

    fn visit_block_mut(&mut self, block: &mut Block) {
        visit_mut::visit_block_mut(self, block);
        block.stmts =
            mem::take(&mut block.stmts).into_iter().flat_map(|stmt| self.replace(stmt)).collect();
    }
}
