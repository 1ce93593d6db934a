//! The functions that every model can call. naga gets empty ones with their signatures, and lowering fills them in.

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum EngineFunction {
    At,
    Around,
    Offset,
    Inside,
    Here,
    Size,
    Now,
    Random,
    RandomBelow,
    Chance,
    Draw,
    DrawAt,
}

/// Each with its name, its arguments and its result.
const SIGNATURES: [(EngineFunction, &str, &str, &str); 12] = [
    (EngineFunction::At, "at", "dx: i32, dy: i32", "Cell"),
    (EngineFunction::Around, "around", "direction: u32", "Cell"),
    (EngineFunction::Offset, "offset", "direction: u32", "vec2i"),
    (EngineFunction::Inside, "inside", "dx: i32, dy: i32", "bool"),
    (EngineFunction::Here, "here", "", "vec2i"),
    (EngineFunction::Size, "size", "", "vec2i"),
    (EngineFunction::Now, "now", "", "u32"),
    (EngineFunction::Random, "random", "", "f32"),
    (EngineFunction::RandomBelow, "random_below", "n: u32", "u32"),
    (EngineFunction::Chance, "chance", "p: f32", "bool"),
    (EngineFunction::Draw, "draw", "stream: u32, n: u32", "vec2u"),
    (EngineFunction::DrawAt, "draw_at", "dx: i32, dy: i32, stream: u32, n: u32", "vec2u"),
];

impl EngineFunction {
    pub fn named(name: &str) -> Option<Self> {
        SIGNATURES.iter().find(|(_, known, ..)| *known == name).map(|(function, ..)| *function)
    }

    pub fn name(self) -> &'static str {
        SIGNATURES[self as usize].1
    }

    pub fn names() -> impl Iterator<Item = &'static str> {
        SIGNATURES.iter().map(|(_, name, ..)| *name)
    }

    /// All of them, in WGSL.
    pub fn declarations() -> String {
        let declare =
            |(_, name, arguments, result)| format!("fn {name}({arguments}) -> {result} {{ return {result}(); }}\n");
        SIGNATURES.map(declare).concat()
    }
}
