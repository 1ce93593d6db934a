// The words that the competition's passes hand to one another.
//
// sites    A site's energy in the low half, and its ground in the top bits. `resolve` leaves its fate between them.
// slots    Where an occupied site's ruleset and labels lie in the band's pool.
// intents  A site's bid: an energy, and for a parent the flag and both children's directions. Then its ground and slot.
//
// ECOLOGY is 0 in the shaders of a tick with no costs, terrain or neutral control, which then cost nothing.

const RULES: u32 = GENES;

// A parent's inheritance on its way across a seam.
struct Parcel {
    labels: Labels,
    rules: array<vec4u, PARTS>,
}

// Fates. The first three are of the parent that stood on the site, the last of the child that won it.
const FIRST_CHILD_LIVES: u32 = 1u << 20u;
const SECOND_CHILD_LIVES: u32 = 1u << 21u;
const CHILD_EMIGRATES: u32 = 1u << 22u;
const WON_BY_IMMIGRANT: u32 = 1u << 23u;
const BOTH_CHILDREN_LIVE: u32 = FIRST_CHILD_LIVES | SECOND_CHILD_LIVES;
// Where the direction in which an immigrant travelled is kept.
const IMMIGRANT_SHIFT: u32 = 16u;

const GROUND_SHIFT: u32 = 27u;
const ROCK: u32 = 31u;
const GROUND_BITS: u32 = (ECOLOGY * ROCK) << GROUND_SHIFT;

// Of a site's word, or of an intent's second.
fn ground_in(word: u32) -> u32 {
    return (word & GROUND_BITS) >> GROUND_SHIFT;
}

// Its position in the tables of settings. Rock holds no cell, so it may share one.
fn kind_in(word: u32) -> u32 {
    return ground_in(word) % KINDS_OF_GROUND;
}

fn energy_in(site_word: u32) -> u32 {
    return site_word & 0xFFFFu;
}

fn make_rule(threshold: u32, first: u32, second: u32) -> u32 {
    return (threshold << 6u) | (second << 3u) | first;
}

fn threshold_of(rule: u32) -> u32 {
    return rule >> 6u;
}

fn first_of(rule: u32) -> u32 {
    return rule & 7u;
}

fn second_of(rule: u32) -> u32 {
    return (rule >> 3u) & 7u;
}

// Set in the bid of a parent, and in the claims of its children.
const CHILD_FLAG: u32 = 1u << 15u;
// A rule's two directions. A bid has them in the same bits, so `first_of` and `second_of` read both.
const DIRECTIONS: u32 = 63u;
// The cell is there, but bids for nothing.
const BID_TO_DIE: u32 = 1u;

fn bid_to_stay(energy: u32) -> u32 {
    return energy << 16u;
}

fn bid_to_divide(child_energy: u32, rule: u32) -> u32 {
    return (child_energy << 16u) | CHILD_FLAG | (rule & DIRECTIONS);
}

// Of a bid or a claim. It has 15 bits, since a child gets half of 16, and a cell that stays is under its threshold.
fn energy_of(bid: u32) -> u32 {
    return (bid >> 16u) & 0x7FFFu;
}

fn is_for_a_child(bid: u32) -> bool {
    return (bid & CHILD_FLAG) != 0u;
}

fn slot_of(intent: vec2u) -> u32 {
    return intent.y & ~GROUND_BITS;
}
