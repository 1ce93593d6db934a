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
    Send,
    Arrivals,
    Arrival,
    Won,
    Inherit,
    Mate,
    MoveIn,
    Gene,
}

/// Each with its name, its arguments and any result.
const SIGNATURES: [(EngineFunction, &str, &str, &str); 20] = [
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
    (EngineFunction::Send, "send", "dx: i32, dy: i32, priority: u32, cell: Cell", ""),
    (EngineFunction::Arrivals, "arrivals", "", "u32"),
    (EngineFunction::Arrival, "arrival", "i: u32", "Cell"),
    (EngineFunction::Won, "won", "k: u32", "bool"),
    (EngineFunction::Inherit, "inherit", "", ""),
    (EngineFunction::Mate, "mate", "i: u32", ""),
    (EngineFunction::MoveIn, "move_in", "", ""),
    (EngineFunction::Gene, "gene", "i: u32", "u32"),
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
        let declare = |(_, name, arguments, result)| match result {
            "" => format!("fn {name}({arguments}) {{}}\n"),
            _ => format!("fn {name}({arguments}) -> {result} {{ return {result}(); }}\n"),
        };
        SIGNATURES.map(declare).concat()
    }
}
