//! Random choices.

use fastrand::Rng;

pub trait Choose {
    fn one_in(&mut self, count: u32) -> bool;
    fn pick<T: Copy>(&mut self, options: &[T]) -> T;
    fn weighted<T: Copy>(&mut self, options: &[(u32, T)]) -> T;
}

impl Choose for Rng {
    fn one_in(&mut self, count: u32) -> bool {
        self.u32(..count) == 0
    }

    fn pick<T: Copy>(&mut self, options: &[T]) -> T {
        options[self.usize(..options.len())]
    }

    fn weighted<T: Copy>(&mut self, options: &[(u32, T)]) -> T {
        let tickets = options.iter().flat_map(|&(weight, option)| (0..weight).map(move |_| option));
        self.pick(&tickets.collect::<Vec<_>>())
    }
}
