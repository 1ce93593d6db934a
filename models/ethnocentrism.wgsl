//! Ethnocentrism
//! Each agent has one of four tags, a gene for helping its own tag, and one for helping the others. Help costs the
//! giver a little of its chance to breed, and gives three times as much.
//! Watch those who help only their own, in green, take three quarters of the world.
//! After Hammond and Axelrod.
//! @size(50) @speed(120)

/// The chance to breed in a tick, before any help. @range(0, 0.5)
override birth: f32 = 0.12;
/// What each gift takes from that. @range(0, 0.05)
override cost: f32 = 0.01;
/// What each gift that is received adds to it. @range(0, 0.1)
override benefit: f32 = 0.03;
/// The chance to die in a tick. @range(0, 0.5)
override death: f32 = 0.1;
/// The chance for a child's tag, and for each of its genes, to change. @range(0, 0.1)
override mutation: f32 = 0.005;
/// The random agents that land in a tick, if they find room. @range(0, 10)
override immigrants: f32 = 1;

// The tag is 0 for an empty site.
struct Cell { tag: u32, helps_own: bool, helps_others: bool }
struct Figures { ethnocentric: bool, altruist: bool, selfish: bool, traitor: bool }

/// Agents that help only their own tag
const LOYALISTS = Cell(1, true, false);
/// Agents that help everyone
const ALTRUISTS = Cell(1, true, true);
/// Agents that help nobody
const EGOISTS = Cell(1, false, false);

fn helps(giver: Cell, taker: Cell) -> bool {
    return giver.tag != 0 && taker.tag != 0 && select(giver.helps_others, giver.helps_own, giver.tag == taker.tag);
}

fn tick(me: Cell) -> Cell {
    if me.tag == 0 { return me; }
    var fertility = birth;
    var vacancies = 0u;
    var nest = vec2(0);
    for (var d = 0u; d < 8; d += 2) {
        fertility += benefit * f32(helps(around(d), me)) - cost * f32(helps(me, around(d)));
        if around(d).tag == 0 && inside(offset(d).x, offset(d).y) {
            // This leaves each vacancy the same chance of being the nest.
            vacancies++;
            if random_below(vacancies) == 0 { nest = offset(d); }
        }
    }
    if vacancies > 0 && chance(fertility) {
        let tag = select(me.tag, 1 + (me.tag + random_below(3)) % 4, chance(mutation));
        send(nest.x, nest.y, 0, Cell(tag, me.helps_own != chance(mutation), me.helps_others != chance(mutation)));
    }
    return me;
}

fn settle(me: Cell) -> Cell {
    if chance(death) { return Cell(); }
    if me.tag != 0 { return me; }
    if chance(immigrants / (f32(size().x) * f32(size().y))) {
        return Cell(1 + random_below(4), chance(0.5), chance(0.5));
    }
    return arrival(0);
}

fn measure(me: Cell) -> Figures {
    let own = me.helps_own;
    let others = me.helps_others;
    return Figures(own && !others, own && others, me.tag != 0 && !own && !others, !own && others);
}

/// Green helps its own tag, blue helps all, red helps none, and yellow helps only the other tags
fn color(me: Cell) -> vec3f {
    if me.tag == 0 { return vec3(0.06, 0.06, 0.08); }
    let shades = array(vec3(0.9, 0.25, 0.22), vec3(0.25, 0.75, 0.4), vec3(0.95, 0.85, 0.3), vec3(0.3, 0.55, 1));
    return shades[u32(me.helps_own) + 2 * u32(me.helps_others)] * (0.6 + 0.1 * f32(me.tag));
}
