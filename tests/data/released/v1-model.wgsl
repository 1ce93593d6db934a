//! A bit of everything
//! It has each kind of field and parameter, both passes, tables, loops that no optimiser can follow, and a long reach.
//! @size(44x36) @multiple(2) @speed(30)

/// How much of the way heat moves to the mean. @range(0, 1)
override diffusion: f32 = 0.25;
/// @choices(calm, stormy, north-wind)
override weather: u32 = 1;
/// @range(-5, 5)
override shift: i32 = -2;
override σ: f32 = 2.5;
override seeded = true;
override falloff = 1 / (σ * σ);

const REACH = 5;
const DECAY = exp(-0.1);

struct Cell {
    /// How hot it is
    heat: f32,
    charge: i32,
    lit: bool,
    wind: vec2f,
    seen: array<u32, 3>,
}

struct Figures { heat: f32, charge: i32, lit: bool, wind: vec2f, powers: array<f32, 4>, noise: u32 }

/// A hot spot
const HOT_SPOT = Cell(9, -3, true, vec2(1, 0), array(1, 2, 3));

/// @table(11)
fn weight(i: u32) -> f32 {
    let d = f32(i) - 5;
    return exp(-d * d * falloff);
}

fn start() -> Cell {
    return Cell(random() * f32(seeded), i32(random_below(7)) - 3, chance(0.3), vec2(), array<u32, 3>());
}

fn tick(me: Cell) -> Cell {
    var next = me;
    var sum = vec2f();
    for (var d = -5; d <= 5; d++) {
        sum += weight(u32(d + 5)) * vec2(at(d, -d).heat, 1);
    }
    next.heat = DECAY * mix(me.heat, sum.x / sum.y, diffusion) + 0.2 * random();
    var run = 0;
    while run < 5 && at(shift, run).lit { run++; }
    next.seen[now() % 3] += u32(run);
    next.charge += at(0, shift).charge % 3 - i32(weather);
    return next;
}

fn settle(me: Cell) -> Cell {
    var next = me;
    next.wind = vec2(at(1, 0).heat - at(-1, 0).heat, sin(f32(me.charge)));
    next.lit = chance(around(random_below(8)).heat / 3) != (draw_at(7, -9, 40, 1).x % 5 == 0 && !inside(0, 3));
    return next;
}

fn measure(me: Cell) -> Figures {
    let powers = array(me.heat * 1e-9, me.heat * 1e9, -me.heat * 1e30, at(0, 5).heat * diffusion);
    return Figures(me.heat, me.charge, me.lit, me.wind, powers, draw(33, now()).y);
}

fn color(me: Cell) -> vec3f {
    return vec3(me.heat / 2, abs(at(2, 0).wind.y), f32(draw(34, 0).x >> 31) * f32(now() % 2));
}

/// Where it is lit
fn color_light(me: Cell) -> vec3f {
    return vec3(f32(me.lit));
}
