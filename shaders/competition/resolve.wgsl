// Settles the conflicts of a tile and of the ring around it by atomic max, in workgroup memory. Working out the
// ring again, as the tile next door also does, tells each parent its children's fates without another pass, and
// tells the band its halo's next energies without another exchange.
//
// Reads: intents (with halo). Writes: sites, each by the one thread that has it or, in the halo, has the site
// beside it; and the free list, in a range that the workgroup reserves. Nothing takes a slot in this pass.

@group(0) @binding(0) var<uniform> settings: Settings;
@group(0) @binding(1) var<storage, read> intents: array<vec2u>;
@group(0) @binding(2) var<storage, read_write> sites: array<u32>;
@group(0) @binding(3) var<storage, read_write> free: FreeSlots;

var<workgroup> claims: array<atomic<u32>, REACH * REACH>;
// The contenders' energies added up, below their number, below the site's victory.
var<workgroup> crowds: array<atomic<u32>, REACH * REACH>;
var<workgroup> freed_count: atomic<u32>;
var<workgroup> freed_start: u32;

const ONE_CONTENDER: u32 = 1u << 24u;
const VICTORY_SHIFT: u32 = 30u;
// The victory on rock.
const NO_WINNER: u32 = 3u;
const NO_SLOT: u32 = 0xFFFFFFFFu;

fn in_reach(spot: vec2i) -> bool {
    return all(vec2u(spot + 1) < vec2u(REACH));
}

fn enter_ground(spot: vec2i, intent: vec2u) {
    let victory = select((settings.victories >> (2u * kind_in(intent.y))) & 3u, NO_WINNER, ground_in(intent.y) == ROCK);
    if victory != STANDARD && in_reach(spot) {
        atomicAdd(&crowds[index_in_reach(spot)], victory << VICTORY_SHIFT);
    }
}

fn contend(spot: vec2i, key: u32) {
    if !in_reach(spot) {
        return;
    }
    atomicMax(&claims[index_in_reach(spot)], key);
    if settings.victories != STANDARD || tick.counts_events != 0u {
        atomicAdd(&crowds[index_in_reach(spot)], ONE_CONTENDER + energy_of(key));
    }
}

// Enters the bids of the nth site that can reach the tile or its ring.
fn enter_bids(corner: vec2i, n: u32) {
    let spot = vec2i(vec2u(n % (REACH + 2u), n / (REACH + 2u))) - 2;
    let place = corner + spot;
    if any(place > vec2i(vec2u(world_width(), band.rows)) + 1) || !in_world(place) {
        return;
    }
    let intent = intents[stored(place)];
    if ECOLOGY != 0u {
        enter_ground(spot, intent);
    }
    if is_child(first_key(intent)) {
        contend(spot + step_towards(direction_of(first_key(intent))), first_key(intent));
        contend(spot + step_towards(direction_of(second_key(intent))), second_key(intent));
    } else if energy_of(first_key(intent)) != 0u {
        contend(spot, first_key(intent));
    }
}

fn winner(spot: vec2i) -> u32 {
    return atomicLoad(&claims[index_in_reach(spot)]);
}

fn energy_after_victory(spot: vec2i) -> u32 {
    let energy = energy_of(winner(spot));
    if ECOLOGY == 0u && settings.victories == STANDARD {
        return energy;
    }
    let crowd = atomicLoad(&crowds[index_in_reach(spot)]);
    let victory = select(settings.victories & 3u, crowd >> VICTORY_SHIFT, ECOLOGY != 0u);
    let losers = select(crowd % ONE_CONTENDER - energy, 0u, ECOLOGY != 0u && victory == STANDARD);
    let left = select(min(energy + losers, MAX_ENERGY), energy - min(losers, energy), victory == COSTLY);
    return select(left, 0u, ECOLOGY != 0u && victory == NO_WINNER);
}

// `lives` if the child wins a site of this band and lives, CHILD_EMIGRATES if one of another band, or else 0.
fn fate_of_child(corner: vec2i, parent: vec2i, key: u32, lives: u32) -> u32 {
    let spot = parent + step_towards(direction_of(key));
    if !in_world(corner + spot) || winner(spot) != key || energy_after_victory(spot) == 0u {
        return 0u;
    }
    return select(CHILD_EMIGRATES, lives, owns_row(corner.y + spot.y));
}

fn settle_halo(corner: vec2i, spot: vec2i) {
    let place = corner + spot;
    if u32(place.y) >= band.rows && in_world(place) && !owns_row(place.y) {
        sites[stored(place)] = energy_after_victory(spot);
    }
}

// Writes a site's energy and fate. Returns the slot of the cell that stood there if it has no heir in this band.
fn settle(corner: vec2i, spot: vec2i) -> u32 {
    let place = corner + spot;
    let intent = intents[stored(place)];
    let energy = energy_after_victory(spot);
    let key = winner(spot);

    var fate = 0u;
    var slot_lives_on = first_key(intent) == 0u || (key == first_key(intent) && energy != 0u);
    if is_child(first_key(intent)) {
        fate = fate_of_child(corner, spot, first_key(intent), FIRST_CHILD_LIVES);
        if second_key(intent) != first_key(intent) {
            fate |= fate_of_child(corner, spot, second_key(intent), SECOND_CHILD_LIVES);
        }
        slot_lives_on = (fate & (FIRST_CHILD_LIVES | SECOND_CHILD_LIVES)) != 0u;
    }
    if place.y == 0 || u32(place.y) + 1u == band.rows {
        if is_child(key) && energy != 0u && !owns_row(place.y - step_towards(direction_of(key)).y) {
            fate |= WON_BY_IMMIGRANT | (direction_of(key) << IMMIGRANT_SHIFT);
        }
        settle_halo(corner, spot - vec2i(0, 1));
        settle_halo(corner, spot + vec2i(0, 1));
    }
    sites[stored(place)] = energy | fate | (intent.y & GROUND_BITS);
    return select(slot_of(intent), NO_SLOT, slot_lives_on);
}

fn aims_at_a_cell(parent: vec2i, key: u32) -> u32 {
    let place = parent + step_towards(direction_of(key));
    return u32(in_world(place) && first_key(intents[stored(place)]) != 0u);
}

fn count_events(corner: vec2i, spot: vec2i) {
    let intent = intents[stored(corner + spot)];
    let lives = energy_after_victory(spot) != 0u;
    let born = lives && is_child(winner(spot));
    tally(BIRTHS, u32(born));
    tally(DEATHS, u32(first_key(intent) != 0u && (born || !lives)));
    let crowd = atomicLoad(&crowds[index_in_reach(spot)]) % (1u << VICTORY_SHIFT);
    tally(FIGHTS, u32(crowd >= 2u * ONE_CONTENDER && ground_in(intent.y) != ROCK));
    if is_child(first_key(intent)) {
        tally(DIVISIONS, 1u);
        tally(ATTACKS, aims_at_a_cell(corner + spot, first_key(intent)) + aims_at_a_cell(corner + spot, second_key(intent)));
    }
}

// Opening and closing the tally are barriers, which serve the other steps too.
@compute @workgroup_size(THREADS)
fn resolve(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
    let corner = tile_corner(group);
    for (var index = thread; index < REACH * REACH; index += THREADS) {
        atomicStore(&claims[index], 0u);
        atomicStore(&crowds[index], 0u);
    }
    if thread == 0u {
        atomicStore(&freed_count, 0u);
    }
    open_tally(thread);

    for (var n = thread; n < (REACH + 2u) * (REACH + 2u); n += THREADS) {
        enter_bids(corner, n);
    }
    workgroupBarrier();

    var freed = vec4u(NO_SLOT);
    for (var n = 0u; n < SITES_PER_THREAD; n++) {
        if in_band(corner + spot_in_tile(thread, n)) {
            freed[n] = settle(corner, spot_in_tile(thread, n));
        }
    }
    for (var n = 0u; n < SITES_PER_THREAD && tick.counts_events != 0u; n++) {
        if in_band(corner + spot_in_tile(thread, n)) {
            count_events(corner, spot_in_tile(thread, n));
        }
    }
    var position = atomicAdd(&freed_count, dot(vec4u(freed != vec4u(NO_SLOT)), vec4u(1u)));
    close_tally(thread);

    if thread == 0u {
        freed_start = atomicAdd(&free.count, atomicLoad(&freed_count));
    }
    position += workgroupUniformLoad(&freed_start);
    for (var n = 0u; n < SITES_PER_THREAD; n++) {
        if freed[n] != NO_SLOT {
            free.slots[position] = freed[n];
            position++;
        }
    }
}
