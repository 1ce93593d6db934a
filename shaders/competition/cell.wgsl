// The words that the competition's passes hand to one another.
//
// sites    A site's energy in the low half, and its ground in the top bits. `resolve` leaves its fate between them.
// slots    Where an occupied site's ruleset and labels lie in the band's pool.
// intents  A site's bid, with the first child's direction in it; and its ground and slot above the second's direction.
//
// ECOLOGY is 0 in the shaders of a tick with no costs, terrain or neutral control, which then cost nothing.

const RULES: u32 = 256u;
// A ruleset is moved as 32 parts of 16 bytes.
const PARTS: u32 = RULES / 8u;

// A parent's inheritance on its way across a seam.
struct Parcel {
    labels: Labels,
    rules: array<vec4u, PARTS>,
}

struct FreeSlots {
    count: atomic<u32>,
    slots: array<u32>,
}

// Fates. The first three are of the parent that stood on the site, the last of the child that won it.
const FIRST_CHILD_LIVES: u32 = 1u << 16u;
const SECOND_CHILD_LIVES: u32 = 1u << 17u;
const CHILD_EMIGRATES: u32 = 1u << 18u;
const WON_BY_IMMIGRANT: u32 = 1u << 19u;
// Where the direction in which an immigrant travelled is kept.
const IMMIGRANT_SHIFT: u32 = 20u;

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

const CHILD_FLAG: u32 = 1u << 15u;

fn intent_to_stay(energy: u32, slot: u32) -> vec2u {
    return vec2u(energy << 16u, slot << 3u);
}

// A key with no energy: the cell is there, but bids for nothing.
fn intent_to_die(slot: u32) -> vec2u {
    return vec2u(1u, slot << 3u);
}

fn intent_to_divide(child_energy: u32, lot: u32, rule: u32, slot: u32) -> vec2u {
    return vec2u((child_energy << 16u) | CHILD_FLAG | (lot << 3u) | first_of(rule), (slot << 3u) | second_of(rule));
}

fn is_child(key: u32) -> bool {
    return (key & CHILD_FLAG) != 0u;
}

fn energy_of(key: u32) -> u32 {
    return key >> 16u;
}

fn direction_of(key: u32) -> u32 {
    return key & 7u;
}

// The key of a staying cell, or of a first child.
fn first_key(intent: vec2u) -> u32 {
    return intent.x;
}

fn second_key(intent: vec2u) -> u32 {
    return (intent.x & ~7u) | (intent.y & 7u);
}

fn slot_of(intent: vec2u) -> u32 {
    return (intent.y & ~GROUND_BITS) >> 3u;
}

// A tile with the ring of sites around it: all that the tile's children can reach.
const REACH: u32 = TILE + 2u;

fn index_in_reach(spot: vec2i) -> u32 {
    return u32(spot.y + 1) * REACH + u32(spot.x + 1);
}

fn spot_in_reach(index: u32) -> vec2i {
    return vec2i(vec2u(index % REACH, index / REACH)) - 1;
}
