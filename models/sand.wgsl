//! Falling sand
//! The world is cut into blocks of 2×2, which shift by one site at each tick. Within a block, grains only swap places.
//! Watch sand heap up and sink through water, and water find its level. Paint more.
//! After Toffoli and Margolus.
//! @size(192) @edges(walls) @multiple(2) @speed(120)

/// The chance that a grain of sand slides off another. @range(0, 1)
override sliding: f32 = 0.6;
/// The chance that water steps aside. @range(0, 1)
override flowing: f32 = 0.9;

const REACH = 2;

// The matter is 0 for air, and the heavier sinks.
struct Cell { matter: u32 }
struct Figures { sand: bool, water: bool }

/// Water, which finds its level
const WATER = Cell(1);
/// Sand, which heaps up
const SAND = Cell(2);
/// Stone, which never moves
const STONE = Cell(3);

fn start() -> Cell {
    // In hundredths of the world, east from its middle and down from its top.
    let x = 100 * here().x / size().x - 50;
    let y = 100 * here().y / size().y;
    let funnel = abs(x) >= 3 && abs(y - 52 + abs(x)) <= 1 && y > 8;
    let ledge = abs(y - 70) <= 1 && abs(x + 3) < 12;
    if funnel || ledge { return STONE; }
    if y < 50 - abs(x) && y > 8 && chance(0.9) { return SAND; }
    if y > 82 || (y < 30 && abs(x) > 46) { return WATER; }
    return Cell();
}

fn matter_at(way: vec2i) -> u32 {
    return select(STONE.matter, at(way.x, way.y).matter, inside(way.x, way.y));
}

fn sinks(upper: u32, lower: u32) -> bool {
    return upper > lower && upper != STONE.matter;
}

// All four sites of a block work out the same result from the same draw, so nothing is gained or lost.
fn tick(me: Cell) -> Cell {
    // Now and then the blocks skip a shift sideways, or each grain could slide only one way.
    let place = (here() + vec2i(vec2(now() + now() / 7, now()))) & vec2(1);
    var top = vec2(matter_at(-place), matter_at(vec2(1, 0) - place));
    var bottom = vec2(matter_at(vec2(0, 1) - place), matter_at(1 - place));
    let lots = draw_at(-place.x, -place.y, 32, 0) >> vec2(16);
    let slides = lots.x < u32(sliding * 65536);
    let flows = lots.y < u32(flowing * 65536);

    for (var side = 0; side < 2; side++) {
        let upper = top[side];
        let is_free = top[1 - side] != STONE.matter && (slides || upper == WATER.matter);
        if sinks(upper, bottom[side]) {
            top[side] = bottom[side];
            bottom[side] = upper;
        } else if is_free && sinks(upper, bottom[1 - side]) && top[1 - side] < upper {
            top[side] = bottom[1 - side];
            bottom[1 - side] = upper;
        }
    }
    // Water beside air steps aside, if it has something to stand on.
    let ground = vec2(matter_at(vec2(0, 2) - place), matter_at(vec2(1, 2) - place));
    if flows && top.x + top.y == WATER.matter && any(bottom > vec2(0)) { top = top.yx; }
    if flows && bottom.x + bottom.y == WATER.matter && any(ground > vec2(0)) { bottom = bottom.yx; }
    return Cell(select(top, bottom, place.y == 1)[place.x]);
}

fn measure(me: Cell) -> Figures {
    return Figures(me.matter == SAND.matter, me.matter == WATER.matter);
}

/// Each matter in its own colour
fn color(me: Cell) -> vec3f {
    let shades = array(vec3(0.06, 0.07, 0.1), vec3(0.2, 0.5, 0.95), vec3(0.93, 0.76, 0.4), vec3(0.5, 0.5, 0.53));
    return shades[min(me.matter, 3)];
}
