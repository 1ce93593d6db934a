//! Open competition
//! The built-in game with no costs or terrain. It makes the same draws, and so has the same history.
//! Watch the competition game as one short file, and change any line of it.
//! After JBoggsy.
//! @size(256)

/// What the winner of a site keeps. @choices(standard, costly, conquest)
override victory: u32 = 0;
/// The chance for each site to hold a founder. @range(0, 1)
override density: f32 = 0.125;

const GENES = 256;
const SENDS = 2;

struct Cell { energy: u32 }

/// New cells with random rules
const FOUNDERS = Cell(1);

fn start() -> Cell {
    return Cell(u32(draw(0, 0).x >> 8 < u32(density * 0x1p24)));
}

// A gene is a rule: the energy at which to divide, and the directions of the two children.
fn founder_gene(i: u32) -> u32 {
    let words = draw(1, i);
    let first = words.y & 7;
    let second = (first + 1 + (words.y >> 3) % 7) & 7;
    return ((2 + words.x % 13) << 6) | (second << 3) | first;
}

fn mutate(rule: u32, word: u32) -> u32 {
    let change = 1 - i32(word & 2);
    if (word & 1) == 0 {
        return (u32(clamp(i32(rule >> 6) + change, 1, 1023)) << 6) | (rule & 63);
    }
    let shift = ((word >> 2) & 1) * 3;
    return insertBits(rule, (rule >> shift) + u32(change), shift, 3);
}

fn tick(me: Cell) -> Cell {
    if me.energy == 0 { return me; }
    var seen = 0u;
    for (var d = 0u; d < 8; d++) {
        seen |= u32(around(d).energy > 0) << d;
    }
    let rule = gene(seen);
    if me.energy < (rule >> 6) { return Cell(me.energy + 1); }

    let child = Cell(me.energy / 2);
    let lot = draw(2, 0).x >> 20;
    for (var k = 0u; k < 2; k++) {
        let way = (rule >> (3 * k)) & 7;
        send(offset(way).x, offset(way).y, (child.energy << 16) | (lot << 3) | way, child);
    }
    return Cell();
}

fn settle(me: Cell) -> Cell {
    var best = me.energy;
    var total = me.energy;
    for (var i = 0u; i < arrivals(); i++) {
        total += arrival(i).energy;
    }
    if arrivals() > 0 && arrival(0).energy >= me.energy {
        best = arrival(0).energy;
        inherit();
    }
    switch victory {
        case 1: { return Cell(best - min(best, total - best)); }
        case 2: { return Cell(min(total, 65535)); }
        default: { return Cell(best); }
    }
}
