use modcons::fork;

fn write_from_both_sides(count: &mut u8) {
    fork(|| *count += 1, || *count += 2);
}

fn return_a_borrow_of_the_side() {
    let owned = String::new();
    fork(|| (), move || owned.as_str());
}

fn main() {}
