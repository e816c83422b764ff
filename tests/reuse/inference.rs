//! Code whose meaning depends on what rustc knows, or sees, at the place that is rewritten.

#![deny(unused_parens)]
#![allow(clippy::explicit_auto_deref, reason = "the dereference is the point")]

use std::any::Any;
use std::panic::Location;

use crate::prelude::*;

pub struct Line(u32);

impl From<Tracked> for Line {
    #[track_caller]
    fn from(_: Tracked) -> Self {
        Self(Location::caller().line())
    }
}

#[derive(Clone, Copy)]
#[repr(Rust, packed)]
pub struct Packed {
    tag: u8,
    number: &'static u32,
}

pub struct Pair(u32, u32);

/// It has a first field, and so has its target.
pub struct Wrapper(Option<u32>, (Option<u32>, u8));

impl std::ops::Deref for Wrapper {
    type Target = (Option<u32>, u8);

    fn deref(&self) -> &Self::Target {
        &self.1
    }
}

fn push(list: &mut Vec<usize>, number: usize) {
    list.push(number);
}

fn length(list: &[usize]) -> String {
    list.len().to_string()
}

fn address<T>(place: &T) -> *const T {
    place
}

#[twice]
mod cases {
    #[reuse_cells]
    pub fn downcast(any: Box<dyn Any>) -> Option<Box<Tracked>> {
        let value: Tracked = any.downcast().ok().map(|boxed| *boxed)?;
        Some(Box::new(value))
    }

    #[reuse_cells]
    pub fn downcast_twice(any: Box<dyn Any>) -> u32 {
        let boxed = any.downcast().unwrap();
        let first: u32 = *boxed;
        first + *boxed
    }

    #[reuse_cells]
    pub fn unzipped(n: u32) -> (Vec<Tracked>, Vec<u32>) {
        let both = (0..n).map(|own| (Tracked::new(own), own)).unzip();
        (both.0, both.1)
    }

    #[reuse_cells]
    pub fn copied_again(n: u32) -> u32 {
        let [listed, guard, looped] = [n; 3].map(Box::new);
        let mut sum = *listed + vec![*listed].remove(0);
        for _ in 0..2 {
            sum += *looped;
        }
        match n {
            1 | 2 if effect(*guard) > 0 => sum,
            _ => Some(Box::new(n)).map_or(0, |own| *own + *own),
        }
    }

    #[reuse_cells]
    pub fn borrowed_through(mut lists: Vec<&mut Vec<usize>>) -> String {
        lists.iter_mut().for_each(|list| push(*list, list.len()));
        lists.iter().map(|list| length(*list as &[usize])).collect()
    }

    #[reuse_cells]
    pub fn unaligned(packed: Packed) -> Box<u32> {
        Box::new(*packed.number)
    }

    #[reuse_cells]
    pub fn behind(wrapper: Wrapper, other: Wrapper) -> (Option<u32>, Box<u8>) {
        ((*wrapper).0.map(effect), Box::new((*other).1))
    }

    #[reuse_cells]
    pub fn lines(named: Tracked) -> (u32, u32) {
        let lines: [Line; 2] = [named.into(), Tracked::new(9).into()];
        (lines[0].0, lines[1].0)
    }

    #[reuse_cells]
    pub fn parentheses(link: Option<Box<Tracked>>, pair: (Box<u32>, u8)) -> Option<[u64; 3]> {
        let (value, small) = (*(link?), pair.1);
        Some([(value.0.pow(2)).into(), (small).into(), u64::from(*(pair.0))])
    }

    #[reuse_cells]
    pub fn pointed_to(fields: Box<Pair>, pattern: Box<Pair>) -> u32 {
        let pointers = [address(&fields.1), address(&pattern.1)].map(|own| own.addr());
        let Pair(first, _) = *pattern;
        let new = [Box::new(Pair(fields.0, 0)), Box::new(Pair(first, 0))];
        let is_taken = |new: &Pair| pointers.contains(&address(&new.1).addr());
        // SAFETY: it is a reference.
        unsafe { *address(&new[0].0) + u32::from(is_taken(&new[0]) || is_taken(&new[1])) }
    }
}

#[test]
fn a_target_that_is_inferred_later() {
    allocates!(0, cases, |n| downcast(Box::new(Tracked::new(n))));
    agrees!(cases, elided = 1, |n| downcast_twice(Box::new(n)));
    agrees!(cases, |n| unzipped(n));
}

#[test]
fn a_dereference_that_moves_nothing() {
    agrees!(cases, elided = 4, |n| copied_again(n));
    agrees!(cases, |n| borrowed_through(vec![&mut vec![1; n as usize]]));
}

#[test]
fn a_field_behind_a_pointer_with_fields() {
    let wrapper = |n| Wrapper(Some(n), (Some(n + 10), 1));
    agrees!(cases, |n| behind(wrapper(n), wrapper(n)));
}

#[test]
fn a_closure_captures_by_its_own_edition() {
    let owners =
        [strict_2018::reuse::owners, strict_2021::reuse::owners, strict_2024::reuse::owners];
    assert_eq!(owners.map(|count| count(&Rc::new(0))), [1, 2, 2]);
}

#[test]
fn a_packed_struct() {
    agrees!(cases, |n| unaligned(Packed { tag: 0, number: [&1, &2][n as usize % 2] }));
}

#[test]
fn a_conversion_sees_its_caller() {
    agrees!(cases, |n| lines(Tracked::new(n)));
}

#[test]
fn no_new_warnings() {
    agrees!(cases, elided = 2, |n| parentheses(Some(Tracked::new(n).into()), (Box::new(n), 1)));
}

#[test]
fn unsafe_code_keeps_a_box_that_is_only_read() {
    agrees!(cases, elided = 4, |n| pointed_to(Pair(n, 1).into(), Pair(n, 2).into()));
}
