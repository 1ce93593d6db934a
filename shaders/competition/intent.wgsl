// Each cell looks up its rule, and bids for its own site or for two of its neighbours'.
//
// Reads: sites (with halo), slots, genes, ecology. Writes: intents, each by the one thread that has its site.

@group(0) @binding(3) var<storage, read_write> intents: array<vec2u>;

struct Choice {
    energy: u32,
    slot: u32,
    rule: u32,
    neighbourhood: u32,
}

// No branches, so that a thread's four trips to the pool overlap. Empty sites all read one cached word.
fn choose(place: vec2i, above: vec3u, level: vec3u, below: vec3u) -> Choice {
    let occupied = level.y != 0u;
    let slot = select(0u, slots[stored_in_band(place)], occupied);
    let neighbourhood = select(0u, neighbourhood_of(above, level, below), occupied);
    return Choice(level.y, slot, rule_in_slot(slot, neighbourhood), neighbourhood);
}

fn announce(place: vec2i, choice: Choice) {
    if !in_band(place) {
        return;
    }
    var rule = choice.rule;
    var ground = 0u;
    var dies = false;
    var gain = 1u;
    var to_share = choice.energy;
    if ECOLOGY != 0u {
        ground = sites[stored_in_band(place)] & GROUND_BITS;
        rule = acting_rule(rule, choice.neighbourhood);
        let words = draw(COSTS, site_nearby(place), 0u);
        let costs = ecology.by_crowd[9u * kind_in(ground) + countOneBits(choice.neighbourhood)];
        dies = happens(vec2u(costs.x, costs.z & 1u), words.x);
        gain = u32(happens(vec2u(costs.y, costs.z & 2u), words.y));
        to_share -= min(costs.z >> 2u, to_share);
    }
    let divides = choice.energy >= threshold_of(rule);
    let living = select(bid_to_stay(choice.energy + gain), bid_to_divide(to_share / 2u, rule), divides);
    let bid = select(select(living, BID_TO_DIE, dies), 0u, choice.energy == 0u);
    intents[stored_in_band(place)] = vec2u(bid, ground | choice.slot);
}

// The place some rows further down, but no further than the first row of the halo.
fn lower(place: vec2i, rows: i32) -> vec2i {
    return vec2i(place.x, min(place.y + rows, i32(band.rows)));
}

const_assert SITES_PER_THREAD == 4u;

@compute @workgroup_size(THREADS)
fn intent(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
    let top = tile_corner(group) + spot_in_tile(thread, 0u);
    if !in_band(top) {
        return;
    }
    let above = energies_across(lower(top, -1));
    let row0 = energies_across(top);
    let row1 = energies_across(lower(top, 1));
    let row2 = energies_across(lower(top, 2));
    let row3 = energies_across(lower(top, 3));
    let below = energies_across(lower(top, 4));
    let choice0 = choose(top, above, row0, row1);
    let choice1 = choose(lower(top, 1), row0, row1, row2);
    let choice2 = choose(lower(top, 2), row1, row2, row3);
    let choice3 = choose(lower(top, 3), row2, row3, below);
    announce(top, choice0);
    announce(top + vec2i(0, 1), choice1);
    announce(top + vec2i(0, 2), choice2);
    announce(top + vec2i(0, 3), choice3);
}
