//! Finches
//! Birds share small and large seeds with their neighbours, and each beak suits one size. They mate, and a choosy one
//! prefers a mate with a beak like its own. All start alike, with middling beaks, and take any mate.
//! Watch one grey species become choosy, and split into a blue one and an orange one.
//! Our own, after Dieckmann and Doebeli.
//! @size(128) @speed(120)

/// How far apart the two sizes of seed are, in steps of beak. Set it to 0 for the control. @range(0, 8)
override gap: f32 = 8;
/// How far from its best size a beak still cracks seeds well. @range(1, 8)
override breadth: f32 = 1.75;
/// Whether birds can tell each other's beaks. Without that, mating mixes every split away.
override sight = true;
/// The chance that a bird is replaced in a tick. @range(0, 1)
override death: f32 = 0.25;
/// The chance that one of a child's genes changes. @range(0, 0.1)
override mutation: f32 = 0.03;

// Eight genes, each a bit of `dna`, add up to the beak. Four more add up to the choosiness.
const BEAK_GENES = 0x0FFu;
const CHOICE_GENES = 0xF00u;

struct Cell { bird: bool, dna: u32, food: f32 }
struct Figures { small_beaks: bool, middling_beaks: bool, large_beaks: bool, choosiness: u32 }

/// The ancestor, with a middling beak and no choosiness
const ANCESTORS = Cell(true, 0x55, 0);

fn start() -> Cell {
    return ANCESTORS;
}

fn beak(cell: Cell) -> u32 {
    return min(countOneBits(cell.dna & BEAK_GENES), 8);
}

fn choosiness(cell: Cell) -> u32 {
    return countOneBits(cell.dna & CHOICE_GENES);
}

/// How well a beak of size i cracks the small seeds and the large ones, in thousandths. @table(9)
fn skills(i: u32) -> vec2u {
    let miss = (f32(i) - 4 + vec2(gap, -gap) / 2) / breadth;
    return 1 + vec2u(1000 * exp(-miss * miss / 2));
}

// Each size of seed is shared out among neighbours by their skill, so it pays to eat what others do not.
fn tick(me: Cell) -> Cell {
    if !me.bird { return me; }
    var demand = skills(beak(me));
    for (var d = 0u; d < 8; d++) {
        demand += skills(beak(around(d))) * u32(around(d).bird);
    }
    let shares = vec2f(skills(beak(me))) / vec2f(demand);
    return Cell(true, me.dna, shares.x + shares.y);
}

// The better fed of two neighbours lays an egg here. Its father is the other neighbour that she minds least.
fn settle(me: Cell) -> Cell {
    if !chance(death) { return me; }
    let rivals = vec2(random_below(8), random_below(8));
    let side = select(rivals.x, rivals.y, around(rivals.y).food > around(rivals.x).food);
    let mother = around(side);
    var father = Cell();
    var least = 0xFFFFFFFFu;
    for (var d = 0u; d < 8; d++) {
        let difference = u32(abs(i32(beak(mother)) - i32(beak(around(d)))));
        let distaste = 100 * u32(sight) * choosiness(mother) * difference + random_below(1000);
        if d != side && around(d).bird && distaste < least {
            father = around(d);
            least = distaste;
        }
    }
    if !mother.bird || !father.bird { return me; }
    let dna = mother.dna ^ ((mother.dna ^ father.dna) & random_below(0x1000));
    return Cell(true, dna ^ (u32(chance(mutation)) << random_below(12)), 0);
}

fn measure(me: Cell) -> Figures {
    if !me.bird { return Figures(); }
    return Figures(beak(me) <= 2, beak(me) > 2 && beak(me) < 6, beak(me) >= 6, choosiness(me));
}

/// Small beaks in blue, middling ones in grey, and large ones in orange
fn color(me: Cell) -> vec3f {
    if !me.bird { return vec3(0.04); }
    let lean = (f32(beak(me)) - 4) / 4;
    return mix(vec3(0.42), select(vec3(0.15, 0.5, 1), vec3(1, 0.6, 0.1), lean > 0), abs(lean));
}
