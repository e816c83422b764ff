//! Pages in a circle, linked through their headers.

use core::cell::Cell;

use super::page::Page;

const BEFORE: usize = 0;
const AFTER: usize = 1;

/// A page is in one at most, and stays allocated while it is.
pub struct Ring {
    first: Cell<Option<Page>>,
    len: Cell<usize>,
}

impl Ring {
    pub const fn new() -> Self {
        Self { first: Cell::new(None), len: Cell::new(0) }
    }

    pub fn first(&self) -> Option<Page> {
        self.first.get()
    }

    pub fn len(&self) -> usize {
        self.len.get()
    }

    pub fn push_back(&self, page: Page) {
        let (before, after) =
            self.first().map_or((page, page), |first| (first.neighbours[BEFORE].get(), first));
        join(before, page);
        join(page, after);
        self.first.set(Some(after));
        self.len.set(self.len() + 1);
    }

    pub fn push_front(&self, page: Page) {
        self.push_back(page);
        self.first.set(Some(page));
    }

    /// Makes the first page the last.
    pub fn turn(&self) {
        self.first.set(self.first().map(|first| first.neighbours[AFTER].get()));
    }

    /// `page` has to be in it.
    pub fn remove(&self, page: Page) {
        let [before, after] = page.neighbours.each_ref().map(Cell::get);
        join(before, after);
        if self.first() == Some(page) {
            self.first.set((after != page).then_some(after));
        }
        self.len.set(self.len() - 1);
    }

    pub fn pop(&self) -> Option<Page> {
        self.first().inspect(|&page| self.remove(page))
    }
}

fn join(before: Page, after: Page) {
    before.neighbours[AFTER].set(after);
    after.neighbours[BEFORE].set(before);
}
