//! Two versions of one crate print their paths alike. A call between them is not recursive.

use std::any::type_name;

use gauge::{Gauge, Measure, old};

#[test]
fn the_two_versions_print_alike() {
    assert_eq!(type_name::<Gauge>(), type_name::<old::Gauge>());
    assert_eq!(type_name::<dyn Measure>(), type_name::<dyn old::Measure>());
}

#[test]
fn a_function() {
    assert_eq!(gauge::read(9), 103);
}

#[test]
fn an_inherent_method() {
    assert_eq!(Gauge(old::Gauge).read(9), 203);
    assert_eq!(Gauge::calibrate(9), 303);
}

#[test]
fn a_method_of_each_trait_for_one_type() {
    assert_eq!(Measure::measure(&0_u8, 9), 403);
    assert_eq!(<u8 as Measure>::estimate(9), 503);
}

#[test]
fn a_method_of_one_trait_for_each_type() {
    assert_eq!(Gauge(old::Gauge).to_string(), "old");
}
