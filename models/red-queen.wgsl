//! Red Queen
//! A parasite spreads among hosts with the same lock, and nearly sterilises them. Some hosts clone themselves. Others
//! mate, which costs half of their offspring but gives each a new mix of two locks. All start as one clone.
//! Watch epidemics eat every clone that gets common, so that costly mating wins.
//! Our own, after Van Valen and Hamilton.
//! @size(128) @speed(120)

/// The chance that a parasite passes to a neighbour with the same lock. Set it to 0 for the control. @range(0, 1)
override infection: f32 = 0.6;
/// The share of its offspring that mating costs a host. @range(0, 1)
override cost: f32 = 0.5;
/// The share of its offspring that an infection costs a host. @range(0, 1)
override sterility: f32 = 0.9;
/// The chance that an infected host dies in a tick. @range(0, 1)
override virulence: f32 = 0.1;
/// The chance that a healthy one does. @range(0, 0.2)
override death: f32 = 0.03;
/// The chance that one gene of a child's lock changes, and again that its way of breeding does. @range(0, 0.05)
override mutation: f32 = 0.002;
/// How well a parasite gets past a lock that differs by one gene, as a share of `infection`. @range(0, 0.2)
override adaptation: f32 = 0.02;

// The genes of a lock, each of which is a bit.
const LOCI = 5u;
const REACH = 2;

// An infected host's parasite has the key to that host's lock.
struct Cell { host: bool, lock: u32, mates: bool, infected: bool }
// `diversity` counts the hosts whose eastern neighbour has another lock, and `allele` those with each gene.
struct Figures { mating: bool, infected: bool, diversity: bool, allele: array<bool, LOCI> }

/// A clone, which parasites will soon find
const CLONE = Cell(true, 0, false, false);
/// Infected hosts of that clone
const PLAGUE = Cell(true, 0, false, true);

fn start() -> Cell {
    return CLONE;
}

// An empty site takes the child of a random neighbour, if that has one. Its father lives within two sites.
fn child() -> Cell {
    let mother = around(random_below(8));
    if !mother.host || (mother.infected && chance(sterility)) || (mother.mates && chance(cost)) { return Cell(); }
    var lock = mother.lock;
    let father = at(i32(random_below(5)) - 2, i32(random_below(5)) - 2);
    if mother.mates && father.host {
        lock ^= (lock ^ father.lock) & random_below(1 << LOCI);
    }
    lock ^= u32(chance(mutation)) << random_below(LOCI);
    return Cell(true, lock, mother.mates != chance(mutation), false);
}

fn tick(me: Cell) -> Cell {
    if !me.host { return child(); }
    if chance(select(death, virulence, me.infected)) { return Cell(); }

    // A few spores are always in the air, so the parasite never dies out.
    var exposure = 0.0001;
    for (var d = 0u; d < 8; d++) {
        let differences = countOneBits(around(d).lock ^ me.lock);
        if around(d).infected && differences <= 1 { exposure += select(adaptation, 1, differences == 0); }
    }
    return Cell(true, me.lock, me.mates, me.infected || chance(infection * exposure));
}

fn measure(me: Cell) -> Figures {
    let differs = me.host && at(1, 0).host && at(1, 0).lock != me.lock;
    var figures = Figures(me.mates, me.infected, differs, array<bool, LOCI>());
    for (var locus = 0u; locus < LOCI; locus++) {
        figures.allele[locus] = ((me.lock >> locus) & 1) == 1;
    }
    return figures;
}

/// Clones in blues, hosts that mate in golds, with a shade for each lock, and the infected in red
fn color(me: Cell) -> vec3f {
    if !me.host { return vec3(0.04, 0.04, 0.06); }
    if me.infected { return vec3(0.85, 0.1, 0.2); }
    let shade = fract(0.618 * f32(me.lock));
    if me.mates { return mix(vec3(0.75, 0.55, 0.1), vec3(1, 0.95, 0.55), shade); }
    return mix(vec3(0.12, 0.25, 0.7), vec3(0.3, 0.8, 0.9), shade);
}
