//! A bit of everything that moves and breeds
//! It sends far and to itself, looks at later arrivals and at its wins, mates, and has founders in every tick.
//! @size(44x36) @speed(30)

/// The chance that an empty site gets a founder. @range(0, 1)
override spring: f32 = 0.01;
override lowest: u32 = 3;

const REACH = 4;
const SENDS = 3;
const GENES = 77;

struct Cell { mass: f32, mood: i32, trail: vec2u }
struct Figures { mass: f32, first_gene: u32 }

/// New founders
const SEEDLING = Cell(1, 0, vec2());

fn start() -> Cell {
    return Cell(f32(chance(0.3)), 0, vec2(random_below(9)));
}

fn founder_gene(i: u32) -> u32 {
    return draw(40, i).x + lowest + now();
}

fn mutate(gene: u32, word: u32) -> u32 {
    return gene * 3 + word + u32(here().x);
}

fn tick(me: Cell) -> Cell {
    if me.mass == 0 { return me; }
    let own = gene(me.trail.x % GENES);
    for (var k = 0u; k < own % 4; k++) {
        let way = vec2i(vec2(random_below(9), random_below(9))) - 4;
        send(way.x * i32(k) / 2, way.y, own >> (14 + k), Cell(me.mass + 0.5, way.x, vec2(own, k)));
    }
    return Cell(me.mass, me.mood + at(0, -3).mood % 3, me.trail + 1);
}

fn settle(me: Cell) -> Cell {
    var next = me;
    for (var i = 0u; i < arrivals(); i++) {
        next.trail.y = next.trail.y * 5 + arrival(i).trail.x;
    }
    if arrivals() > 0 && chance(0.8) {
        next.mass = arrival(0).mass;
        next.mood = arrival(0).mood;
        if arrivals() > 1 { mate(random_below(arrivals())); } else if chance(0.5) { inherit(); } else { move_in(); }
    } else if won(1) || gene(76) % 5 == 1 {
        // A negative zero is not occupied, and is no record of zeros either.
        next.mass = -0.0 * me.mass;
    } else if me.mass == 0 && chance(spring) {
        next.mass = 1;
    }
    return next;
}

fn measure(me: Cell) -> Figures {
    return Figures(me.mass, gene(0));
}

fn color(me: Cell) -> vec3f {
    return vec3(f32(gene(1) >> 8) / 255, f32(me.mass > 0), 0.2);
}
