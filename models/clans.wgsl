//! Clans
//! A helper pays to make food for the sites around it, and a cheat eats without paying. Only cells with the helper's
//! own tag can use its food. Both the tag and the helping are inherited, and mutate. Nobody helps at the start.
//! Watch bright clans of helpers spread, rot with dark cheats, and give way to new clans.
//! Our own, after Hamilton's kin selection.
//! @size(192) @speed(60)

/// Whether food is for the helper's own tag alone. Switch it off for the control.
override recognition = true;
/// What a cell gains if it and all its neighbours feed it. @range(0, 1)
override benefit: f32 = 0.8;
/// What helping costs. @range(0, 0.5)
override cost: f32 = 0.18;
/// The chance that a child helps where its parent did not, or the other way round. @range(0, 0.02)
override mutation: f32 = 0.005;
/// The chance that a child has a new tag. @range(0, 0.05)
override tag_mutation: f32 = 0.01;

const TAGS = 1000u;

// The tag is 0 for an empty site. `fed` counts the helpers whose food this cell has had.
struct Cell { tag: u32, helper: bool, fed: u32 }
struct Figures { helpers: bool, cheats: bool }

/// A clan of helpers
const HELPERS = Cell(500, true, 0);
/// Cheats with that clan's tag
const CHEATS = Cell(500, false, 0);

fn start() -> Cell {
    return Cell(1, false, 0);
}

fn tick(me: Cell) -> Cell {
    var fed = u32(me.helper);
    for (var d = 0u; d < 8; d++) {
        fed += u32(around(d).helper && (around(d).tag == me.tag || !recognition));
    }
    return Cell(me.tag, me.helper, fed);
}

fn payoff(cell: Cell) -> f32 {
    return benefit / 9 * f32(cell.fed) - select(0, cost, cell.helper);
}

// A random neighbour's child takes this site, with a chance that grows with that neighbour's lead.
fn settle(me: Cell) -> Cell {
    let rival = around(random_below(8));
    if rival.tag == 0 || !chance(0.25 + payoff(rival) - payoff(me)) { return me; }
    let tag = select(rival.tag, 1 + random_below(TAGS), chance(tag_mutation));
    return Cell(tag, rival.helper != chance(mutation), rival.fed);
}

// A cheat is a cell that has had food and makes none.
fn measure(me: Cell) -> Figures {
    return Figures(me.helper, !me.helper && me.fed > 0);
}

/// A hue for each tag. Helpers are bright, and the others dark
fn color(me: Cell) -> vec3f {
    if me.tag == 0 { return vec3(0); }
    let hue = saturate(abs(fract(0.618 * f32(me.tag) + vec3(0, 0.667, 0.333)) * 6 - 3) - 1);
    return mix(hue, vec3(1), 0.25) * select(0.2, 0.95, me.helper);
}
