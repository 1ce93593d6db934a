//! Wireworld
//! An electron's head becomes its tail, and then wire again. Wire becomes a head beside one or two heads.
//! Watch two clocks feed a gate that passes a pulse from either, but not from both.
//! After Silverman.
//! @size(48x24) @edges(walls) @speed(12)

/// The straight side of the upper clock. Its ring has twice as many sites, and two more. @range(2, 16)
override upper: i32 = 5;
/// The same for the lower clock. @range(2, 16)
override lower: i32 = 8;

// The state is 0 where there is no wire.
struct Cell { state: u32 }
struct Figures { electrons: bool }

/// Wire. Draw it with the narrowest brush
const WIRE = Cell(1);
/// An electron's head
const HEAD = Cell(2);
/// An electron's tail, which keeps it from going back
const TAIL = Cell(3);

fn in_box(site: vec2i, north_west: vec2i, south_east: vec2i) -> bool {
    return all(site >= north_west) && all(site <= south_east);
}

fn start() -> Cell {
    let from_middle = here() - size() / 2;
    let side = select(lower, upper, from_middle.y < 0);
    // The circuit's two halves are mirror images, but for their clocks.
    let site = vec2(from_middle.x, abs(from_middle.y));
    if all(site == vec2(-5, 3)) { return HEAD; }
    if all(site == vec2(-6, 2)) { return TAIL; }

    let ring = abs(site.y - 3) == 1 && in_box(site, vec2(-5 - side, 2), vec2(-6, 4));
    let ring_end = all(site == vec2(-6 - side, 3));
    let lead = in_box(site, vec2(-4, 3), vec2(3, 3)) || all(site == vec2(4, 2));
    let gate = in_box(site, vec2(3, 0), vec2(6, 1)) && !in_box(site, vec2(4, 0), vec2(5, 0));
    let output = in_box(site, vec2(7, 0), vec2(21, 0));
    return Cell(u32(ring || ring_end || lead || gate || output));
}

fn tick(me: Cell) -> Cell {
    if me.state == HEAD.state { return TAIL; }
    if me.state == TAIL.state { return WIRE; }
    var heads = 0u;
    for (var d = 0u; d < 8; d++) {
        heads += u32(around(d).state == HEAD.state);
    }
    if me.state == WIRE.state && (heads == 1 || heads == 2) { return HEAD; }
    return me;
}

fn measure(me: Cell) -> Figures {
    return Figures(me.state == HEAD.state);
}

/// Copper wire, with white heads and blue tails
fn color(me: Cell) -> vec3f {
    let shades = array(vec3(0.04, 0.08, 0.07), vec3(0.72, 0.42, 0.16), vec3(1), vec3(0.25, 0.6, 1));
    return shades[min(me.state, 3)];
}
