//! Generations
//! Life in which a cell that dies takes some ticks to fade, and blocks its site until it has. With B2, two living
//! neighbours give birth, and with S3, a cell survives beside three. This rule is Star Wars.
//! Watch ships stream from the fortresses that the soup leaves behind.
//! After Wójtowicz.
//! @size(256) @speed(30)

/// All states, with the empty and the living one. Life has 2. @range(2, 64)
override states: u32 = 4;
/// The share of cells that start alive. @range(0, 1)
override density: f32 = 0.3;

override b1 = false; override b2 = true; override b3 = false; override b4 = false;
override b5 = false; override b6 = false; override b7 = false; override b8 = false;
override s0 = false; override s1 = false; override s2 = false; override s3 = true; override s4 = true;
override s5 = true; override s6 = false; override s7 = false; override s8 = false;

// The state is 0 for an empty site and 1 for a living cell, and counts on while that fades.
struct Cell { state: u32 }
struct Figures { living: bool }

/// Living cells
const LIVING = Cell(1);

fn start() -> Cell {
    return Cell(u32(chance(density)));
}

fn tick(me: Cell) -> Cell {
    var living = 0u;
    for (var d = 0u; d < 8; d++) {
        living += u32(around(d).state == 1);
    }
    if me.state == 0 { return Cell(u32(array(false, b1, b2, b3, b4, b5, b6, b7, b8)[living])); }
    if me.state == 1 && array(s0, s1, s2, s3, s4, s5, s6, s7, s8)[living] { return me; }
    return Cell(select(0, me.state + 1, me.state + 1 < states));
}

fn measure(me: Cell) -> Figures {
    return Figures(me.state == 1);
}

/// Living cells in yellow, which fade through red
fn color(me: Cell) -> vec3f {
    if me.state == 0 { return vec3(0.03, 0.03, 0.08); }
    if me.state == 1 { return vec3(1, 0.92, 0.55); }
    return mix(vec3(0.95, 0.35, 0.15), vec3(0.2, 0.05, 0.35), f32(me.state - 2) / f32(states - 2));
}
