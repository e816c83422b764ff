use modcons::Embedding;

type General = for<'a> fn(&'a str) -> usize;
type Special = fn(&'static str) -> usize;

fn widen(embedding: Embedding<General>) -> Embedding<Special> {
    embedding
}

fn narrow(embedding: Embedding<Special>) -> Embedding<General> {
    embedding
}

fn main() {}
