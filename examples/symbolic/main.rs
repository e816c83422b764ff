//! Differentiates and simplifies an expression, as a union and as a plain enum.

mod packed;
mod plain;

const ORDER: u32 = 10;

fn measure(name: &str, value: impl FnOnce() -> f64) {
    let mut result = 0.0;
    let peak = allocation_counter::measure(|| result = value()).bytes_max;
    println!("{name:<6} gives {result:.3} at 0.5, with at most {peak} bytes on the heap");
}

fn main() {
    println!("{}\nDerivative number {ORDER} of (x + 3) * exp(x * x):", packed::Expr::LAYOUT);
    measure("union", || packed::derivative(ORDER).value_at(0.5));
    measure("plain", || plain::derivative(ORDER).value_at(0.5));
}
