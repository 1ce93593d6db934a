//! Lenia
//! Life with smooth states, space and time. A site grows when the matter in a ring around it is close to `mu`.
//! Watch each blob become an Orbium, a soft glider that keeps its shape.
//! After Chan.
//! @size(128) @speed(30)

/// The density in the ring at which a site grows fastest. @range(0.05, 0.4)
override mu: f32 = 0.15;
/// How far from that it may be. @range(0.005, 0.06)
override sigma: f32 = 0.015;
/// The share of the growth that a tick adds. @range(0.01, 0.5)
override rate: f32 = 0.1;
/// How much the creatures' headings differ. With any, they will collide. @range(0, 1)
override scatter: f32 = 0;

const REACH = 13;
// Matter and weights are whole numbers, since a GPU adds those far faster than exact floats.
const FULL = 4096.0;

struct Cell { matter: u32 }
struct Figures { mass: f32 }

/// Thin matter, from which something may grow
const MATTER = Cell(1200);

fn dome(way: vec2f, radius: f32) -> f32 {
    return max(0, 1 - dot(way, way) / (radius * radius));
}

// Each square of 64 sites starts with a wide dome, and a knot off its middle that leads the way.
fn start() -> Cell {
    let way = here() % 64 - 32;
    if any(here() - way + 10 >= size()) { return Cell(); }
    // All sites take one draw from the world's corner, and one from the middle of their square.
    let of_all = f32(draw_at(-here().x, -here().y, 32, 0).x) * 0x1p-32;
    let own = f32(draw_at(-way.x, -way.y, 32, 0).x) * 0x1p-32;
    let heading = 6.2832 * (of_all + scatter * own);
    let knot = vec2f(way) - 2 * vec2(cos(heading), sin(heading));
    return Cell(u32(FULL * saturate(0.75 * dome(vec2f(way), 9.5) + 0.7 * dome(knot, 4.25))));
}

/// The ring, (4r(1 - r))⁴, at the offset (i % 14, i / 14). @table(196)
fn weight(i: u32) -> u32 {
    let r = min(length(vec2f(vec2(i % 14, i / 14))) / REACH, 1);
    return u32(round(2048 * pow(4 * r * (1 - r), 4)));
}

fn tick(me: Cell) -> Cell {
    var sum = 0u;
    var weights = 0u;
    // Each round takes an offset with its three quarter turns, which have the same weight.
    for (var y = 0; y < REACH; y++) {
        for (var x = 1; x < REACH; x++) {
            let w = weight(u32(14 * y + x));
            sum += w * (at(x, y).matter + at(-y, x).matter + at(-x, -y).matter + at(y, -x).matter);
            weights += 4 * w;
        }
    }
    let miss = (f32(sum) / (f32(weights) * FULL) - mu) / (3 * sigma);
    let bump = max(0, 1 - miss * miss);
    let growth = 2 * (bump * bump) * (bump * bump) - 1;
    return Cell(u32(clamp(round(f32(me.matter) + FULL * rate * growth), 0, FULL)));
}

fn measure(me: Cell) -> Figures {
    return Figures(f32(me.matter) / FULL);
}

/// Matter, from deep blue through green to yellow
fn color(me: Cell) -> vec3f {
    let level = f32(me.matter) / FULL;
    let thin = mix(vec3(0.02, 0.03, 0.12), vec3(0.1, 0.65, 0.75), saturate(3 * level));
    return mix(thin, vec3(1, 0.95, 0.4), saturate(1.5 * level - 0.5));
}
