#[modcons::stack_safe]
#[derive(Debug)]
#[oracle::shouting]
#[derive(serde::Serialize)]
enum Path {
    End,
    Step(Box<Path>),
}

fn main() {}
