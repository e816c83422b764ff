//! Each function gives an answer that its namesake in version 2 could not.

use std::fmt;

pub fn read(n: u32) -> u32 {
    100 + n
}

pub struct Gauge;

impl Gauge {
    pub fn read(&self, n: u32) -> u32 {
        200 + n
    }

    pub fn calibrate(n: u32) -> u32 {
        300 + n
    }
}

pub trait Measure {
    fn measure(&self, n: u32) -> u32;

    fn estimate(n: u32) -> u32
    where
        Self: Sized;
}

impl Measure for u8 {
    fn measure(&self, n: u32) -> u32 {
        400 + n
    }

    fn estimate(n: u32) -> u32 {
        500 + n
    }
}

impl fmt::Display for Gauge {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("old")
    }
}
