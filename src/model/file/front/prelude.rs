//! The functions that every model can call. naga gets empty ones with their signatures, and lowering fills them in.

use EngineFunction::*;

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

/// Each with its name, its arguments, any result, and a line of help.
const SIGNATURES: [(EngineFunction, &str, &str, &str, &str); 20] = [
    (At, "at", "dx: i32, dy: i32", "Cell", "The cell at that offset. x grows eastwards, and y southwards"),
    (Around, "around", "direction: u32", "Cell", "The neighbour in a direction, from 0 to 7 clockwise from north"),
    (Offset, "offset", "direction: u32", "vec2i", "The way to that neighbour"),
    (Inside, "inside", "dx: i32, dy: i32", "bool", "False beyond a wall"),
    (Here, "here", "", "vec2i", "This site"),
    (Size, "size", "", "vec2i", "The world's size"),
    (Now, "now", "", "u32", "The ticks completed"),
    (Random, "random", "", "f32", "From 0 to below 1"),
    (RandomBelow, "random_below", "n: u32", "u32", "From 0 to below n"),
    (Chance, "chance", "p: f32", "bool", "True that often"),
    (Draw, "draw", "stream: u32, n: u32", "vec2u", "Two random words. Streams 32 to 127 are yours"),
    (
        DrawAt,
        "draw_at",
        "dx: i32, dy: i32, stream: u32, n: u32",
        "vec2u",
        "Another site's words, so that two can agree",
    ),
    (Send, "send", "dx: i32, dy: i32, priority: u32, cell: Cell", "", "In tick: offers a cell to another site"),
    (Arrivals, "arrivals", "", "u32", "In settle: how many cells were sent here"),
    (Arrival, "arrival", "i: u32", "Cell", "In settle: one of those, best first"),
    (Won, "won", "k: u32", "bool", "In settle: whether this site's send k came first"),
    (Inherit, "inherit", "", "", "In settle: a child of the first sender is born here"),
    (Mate, "mate", "i: u32", "", "As inherit, with half the genes of arrival i's sender"),
    (MoveIn, "move_in", "", "", "In settle: the first sender itself comes here"),
    (Gene, "gene", "i: u32", "u32", "A gene of the individual that is here"),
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

    /// Each one's signature and help.
    pub fn reference() -> impl Iterator<Item = (String, &'static str)> {
        SIGNATURES.into_iter().map(|(_, name, arguments, result, help)| {
            (format!("{name}({arguments}){}{result}", if result.is_empty() { "" } else { " -> " }), help)
        })
    }

    /// All of them, in WGSL.
    pub fn declarations() -> String {
        let declare = |(_, name, arguments, result, _)| match result {
            "" => format!("fn {name}({arguments}) {{}}\n"),
            _ => format!("fn {name}({arguments}) -> {result} {{ return {result}(); }}\n"),
        };
        SIGNATURES.map(declare).concat()
    }
}
