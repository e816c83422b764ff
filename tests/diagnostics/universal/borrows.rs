use modcons::Embedding;

fn inject_a_borrow() {
    let local = 1;
    let _ = Embedding::shared().inject(&local);
}

fn outlive_the_value(embedding: Embedding<u8>) -> u8 {
    let value = embedding.inject(1);
    let borrowed = embedding.project_ref(&value).unwrap();
    drop(value);
    *borrowed
}

fn alias(embedding: Embedding<u8>) {
    let mut value = embedding.inject(1);
    let first = embedding.project_mut(&mut value).unwrap();
    let second = embedding.project_mut(&mut value).unwrap();
    *first = *second;
}

fn main() {}
