// Settles the conflicts of a tile and of the ring around it by atomic max, in workgroup memory. Working out the
// ring again, as the tile next door also does, tells each parent its children's fates without another pass, and
// tells the band its halo's next energies without another exchange.
//
// Few cells divide in any one tick, so parents are listed first, and then get a thread each.
//
// Reads: intents (with halo). Writes: sites, each by the one thread that has it or, in the halo, has its column;
// and the free list, in a range that the workgroup reserves. Nothing takes a slot in this pass.

@group(0) @binding(0) var<uniform> settings: Settings;
@group(0) @binding(1) var<storage, read> intents: array<vec2u>;
@group(0) @binding(2) var<storage, read_write> sites: array<u32>;

// What is known of each site besides its best claim. From the lowest bit up: the sum of its contenders' energies, its
// fates, the number of contenders, whether a cell stood there, and its victory.
var<workgroup> crowds: array<atomic<u32>, SPAN * SPAN>;
const ENERGIES: u32 = FIRST_CHILD_LIVES - 1u;
const FATES: u32 = BOTH_CHILDREN_LIVE | CHILD_EMIGRATES | WON_BY_IMMIGRANT;
const ONE_CONTENDER: u32 = 1u << 24u;
const WAS_OCCUPIED: u32 = 1u << 29u;
const VICTORY_SHIFT: u32 = 30u;

// The claim of rock and of walls. It beats every bid, and has no energy.
const BARRED: u32 = 1u << 31u;

// First the parents, and once those are done with, the freed slots. There is no room for two lists.
var<workgroup> listed: array<u32, SPAN * SPAN>;
var<workgroup> parent_count: atomic<u32>;
var<workgroup> freed_count: atomic<u32>;

struct Parent {
    spot: vec2i,
    child_energy: u32,
    first: u32,
    second: u32,
}

const_assert SPAN * SPAN <= 1u << 11u;

fn list_parent(index: u32, bid: u32) {
    listed[atomicAdd(&parent_count, 1u)] = (energy_of(bid) << 17u) | (index << 6u) | (bid & DIRECTIONS);
}

fn listed_parent(n: u32) -> Parent {
    let entry = listed[n];
    return Parent(spot_in_span(extractBits(entry, 6u, 11u)), entry >> 17u, first_of(entry), second_of(entry));
}

// Enters a site's ground, and any cell that stays on it.
fn enter_site(corner: vec2i, index: u32) {
    let place = corner + spot_in_span(index);
    var best = BARRED;
    var crowd = STANDARD << VICTORY_SHIFT;
    if can_be_read(place) {
        let intent = intents[stored(place)];
        let bid = intent.x;
        if is_for_a_child(bid) {
            list_parent(index, bid);
        }
        if ground_in(intent.y) != ROCK {
            best = select(bid, 0u, is_for_a_child(bid));
            crowd = (settings.victories >> (2u * kind_in(intent.y))) << VICTORY_SHIFT;
            crowd |= select(0u, WAS_OCCUPIED, bid != 0u);
            crowd |= select(0u, ONE_CONTENDER, energy_of(best) != 0u) | energy_of(best);
        }
    }
    atomicStore(&claims[index], best);
    atomicStore(&crowds[index], crowd);
}

fn enter_child(parent: Parent, direction: u32, lot: u32) {
    let spot = parent.spot + step_towards(direction);
    if is_within(spot, 1u) {
        claim(spot, parent.child_energy, lot, direction);
        atomicAdd(&crowds[index_in_span(spot)], ONE_CONTENDER + parent.child_energy);
    }
}

fn enter_children(corner: vec2i, parent: Parent) {
    let lot = draw(LOTTERY, site_nearby(corner + parent.spot), 0u).x;
    enter_child(parent, parent.first, lot);
    enter_child(parent, parent.second, lot);
}

// How a site's conflict has ended.
struct Outcome {
    winner: u32,
    crowd: u32,
    energy: u32,
    is_birth: bool,
}

fn outcome_at(spot: vec2i) -> Outcome {
    let winner = atomicLoad(&claims[index_in_span(spot)]);
    let crowd = atomicLoad(&crowds[index_in_span(spot)]);
    let victory = crowd >> VICTORY_SHIFT;
    let own = energy_of(winner);
    let with_losers = crowd & ENERGIES;
    var energy = select(min(with_losers, MAX_ENERGY), own, victory == STANDARD);
    energy = select(energy, own - min(with_losers - own, own), victory == COSTLY);
    return Outcome(winner, crowd, energy, is_for_a_child(winner) & (energy != 0u));
}

// `lives` if the child wins a site of this band and lives, CHILD_EMIGRATES if one of another band, or else 0.
fn fate_of_child(corner: vec2i, parent: Parent, direction: u32, lives: u32) -> u32 {
    let spot = parent.spot + step_towards(direction);
    let outcome = outcome_at(spot);
    // Only one parent can send a child to a site in a given direction.
    let has_won = outcome.is_birth & (first_of(outcome.winner) == direction);
    return select(0u, select(CHILD_EMIGRATES, lives, owns_row(corner.y + spot.y)), has_won);
}

fn aims_at_a_cell(parent: Parent, direction: u32) -> u32 {
    return u32((outcome_at(parent.spot + step_towards(direction)).crowd & WAS_OCCUPIED) != 0u);
}

fn settle_parent(corner: vec2i, parent: Parent, is_counted: bool) {
    if !(is_within(parent.spot, 0u) & in_band(corner + parent.spot)) {
        return;
    }
    let first = fate_of_child(corner, parent, parent.first, FIRST_CHILD_LIVES);
    let if_apart = fate_of_child(corner, parent, parent.second, SECOND_CHILD_LIVES);
    let second = select(if_apart, 0u, parent.second == parent.first);
    atomicOr(&crowds[index_in_span(parent.spot)], first | second);
    if is_counted {
        tally(DIVISIONS, 1u);
        tally(ATTACKS, aims_at_a_cell(parent, parent.first) + aims_at_a_cell(parent, parent.second));
        tally(TWINS, u32((first != 0u) & (second != 0u)));
    }
}

// Where the tile meets another band: writes the halo's next energy in one column, and notes a child from there.
fn settle_seam(corner: vec2i, column: u32, southwards: bool) {
    let outwards = vec2i(0, select(-1, 1, southwards));
    let edge = vec2i(corner.x + i32(column), select(0, i32(band.rows) - 1, southwards));
    let beyond = edge + outwards;
    if !(is_within(edge - corner, 0u) & in_band(edge) & in_world(beyond)) | owns_row(beyond.y) {
        return;
    }
    sites[stored(beyond)] = outcome_at(beyond - corner).energy;
    let outcome = outcome_at(edge - corner);
    if outcome.is_birth & (step_towards(first_of(outcome.winner)).y == -outwards.y) {
        atomicOr(&crowds[index_in_span(edge - corner)], WON_BY_IMMIGRANT);
    }
}

// Writes a site's energy and fate, and frees the slot of a cell that is gone with no heir in this band. Returns
// its births, deaths and fights.
fn settle_site(corner: vec2i, spot: vec2i) -> vec3u {
    if !in_band(corner + spot) {
        return vec3u(0u);
    }
    let index = stored_in_band(corner + spot);
    let outcome = outcome_at(spot);
    let travelled = first_of(outcome.winner) << IMMIGRANT_SHIFT;
    sites[index] = outcome.energy | travelled | (outcome.crowd & FATES) | (intents[index].y & GROUND_BITS);

    let is_gone = ((outcome.crowd & WAS_OCCUPIED) != 0u) & (outcome.is_birth | (outcome.energy == 0u));
    if is_gone & ((outcome.crowd & BOTH_CHILDREN_LIVE) == 0u) {
        listed[atomicAdd(&freed_count, 1u)] = slot_of(intents[index]);
    }
    let is_fight = (outcome.crowd % WAS_OCCUPIED >= 2u * ONE_CONTENDER) & (outcome.winner != BARRED);
    return vec3u(vec3(outcome.is_birth, is_gone, is_fight));
}

// Opening and closing the tally are barriers, which serve the other steps too.
@compute @workgroup_size(THREADS)
fn resolve(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
    let corner = tile_corner(group);
    if thread == 0u {
        atomicStore(&parent_count, 0u);
        atomicStore(&freed_count, 0u);
    }
    open_tally(thread);

    for (var index = thread; index < SPAN * SPAN; index += THREADS) {
        enter_site(corner, index);
    }
    workgroupBarrier();

    let parents = atomicLoad(&parent_count);
    for (var n = thread; n < parents; n += THREADS) {
        enter_children(corner, listed_parent(n));
    }
    workgroupBarrier();

    for (var n = thread; n < parents; n += THREADS) {
        settle_parent(corner, listed_parent(n), counts_events(thread));
    }
    for (var n = thread; n < 2u * TILE; n += THREADS) {
        settle_seam(corner, n % TILE, n >= TILE);
    }
    workgroupBarrier();

    // A thread adds its own sites up first, since atomics on one word take turns.
    var events = vec3u(0u);
    for (var n = 0u; n < SITES_PER_THREAD; n++) {
        events += settle_site(corner, spot_in_tile(thread, n));
    }
    if counts_events(thread) {
        tally(BIRTHS, events.x);
        tally(DEATHS, events.y);
        tally(FIGHTS, events.z);
    }
    close_tally(thread);

    let freed = atomicLoad(&freed_count);
    let start = make_room_to_free(thread, freed);
    for (var n = thread; n < freed; n += THREADS) {
        free.slots[start + n] = listed[n];
    }
}
