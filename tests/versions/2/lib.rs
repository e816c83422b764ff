//! Each function counts down to 4, and then calls its namesake in version 1.

use std::fmt;

use modcons::tailrec_mod_constr;
pub use old;

#[tailrec_mod_constr]
pub fn read(n: u32) -> u32 {
    match n {
        0 => 0,
        1..=4 => old::read(n - 1),
        _ => read(n - 1),
    }
}

pub struct Gauge(pub old::Gauge);

impl Gauge {
    #[tailrec_mod_constr]
    pub fn read(&self, n: u32) -> u32 {
        match n {
            0 => 0,
            1..=4 => self.0.read(n - 1),
            _ => self.read(n - 1),
        }
    }

    #[tailrec_mod_constr]
    pub fn calibrate(n: u32) -> u32 {
        use old::Gauge;

        match n {
            0 => 0,
            1..=4 => Gauge::calibrate(n - 1),
            _ => Self::calibrate(n - 1),
        }
    }
}

pub trait Measure {
    fn measure(&self, n: u32) -> u32;

    fn estimate(n: u32) -> u32
    where
        Self: Sized;
}

impl Measure for u8 {
    #[tailrec_mod_constr]
    fn measure(&self, n: u32) -> u32 {
        match n {
            0 => 0,
            1..=4 => old::Measure::measure(self, n - 1),
            _ => Measure::measure(self, n - 1),
        }
    }

    #[tailrec_mod_constr]
    fn estimate(n: u32) -> u32 {
        match n {
            0 => 0,
            1..=4 => <Self as old::Measure>::estimate(n - 1),
            _ => Self::estimate(n - 1),
        }
    }
}

impl fmt::Display for Gauge {
    #[tailrec_mod_constr]
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(&self.0, f)
    }
}
