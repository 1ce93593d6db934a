// The agents' part of a tick, for one tile: intents, claims by atomic max, then what came of them. Who gets a site
// depends on rivals two sites away, and their choices on sites three away, so a workgroup looks that far.
//
// Reads: sites (with halo), search. Writes: next, each site by the one thread that has it. Barriers part the steps.

@group(0) @binding(0) var<uniform> rules: Rules;
@group(0) @binding(1) var<storage, read> sites: array<Record>;
@group(0) @binding(2) var<storage, read_write> next: array<Record>;
@group(0) @binding(3) var<storage, read> search: Search;

// What is on a site, and then its agent's action above the action's direction.
var<workgroup> field: array<atomic<u32>, SPAN * SPAN>;

const BLOCKED: u32 = 1u << 8u;
const HAS_FOOD: u32 = 1u << 9u;
const HAS_AGENT: u32 = 1u << 10u;

const SPLIT: u32 = 1u << 3u;
const EAT: u32 = 2u << 3u;
const MOVE: u32 = 3u << 3u;
const PACE: u32 = 4u << 3u;
const DIE: u32 = 5u << 3u;

fn field_at(spot: vec2i) -> u32 {
    return atomicLoad(&field[index_in_span(spot)]);
}

fn action_at(spot: vec2i) -> u32 {
    return field_at(spot) & (7u << 3u);
}

// One of the four ways, north first, whose element of `open` is 1.
fn any_of(open: vec4u, random: u32) -> u32 {
    let chosen = random % dot(open, vec4u(1u));
    let before = vec3u(open.x, open.x + open.y, open.x + open.y + open.z);
    return 2u * dot(vec3u(before <= vec3u(chosen)), vec3u(1u));
}

fn intend(corner: vec2i, spot: vec2i) {
    if !is_within(spot, HALO - 1u) || (field_at(spot) & HAS_AGENT) == 0u {
        return;
    }
    let plot = unpack(sites[stored(corner + spot)]);
    let around = vec4u(field_at(spot - vec2i(0, 1)), field_at(spot + vec2i(1, 0)), field_at(spot + vec2i(0, 1)), field_at(spot - vec2i(1, 0)));
    var open = vec4u((around & vec4u(BLOCKED)) == vec4u(0u));
    let fed = open * vec4u((around & vec4u(HAS_FOOD)) != vec4u(0u));
    let has_room = any(open != vec4u(0u));

    var action = select(PACE, MOVE, has_room);
    var splits = (plot.physical > rules.split_level) & has_room;
    if splits & (rules.max_agents != 0u) {
        splits = lot_of(corner + spot) < search.cutoff;
    }
    if splits {
        action = SPLIT;
    } else if plot.food != 0u && plot.physical < rules.max_physical {
        action = EAT;
    } else if plot.mental < rules.move_cost {
        action = DIE;
    } else if any(fed != vec4u(0u)) {
        open = fed;
    }
    var direction = 0u;
    if action == SPLIT || action == MOVE {
        let random = draw(ACT, site_at(corner + spot), 0u);
        direction = any_of(open, random.x);
        claim(spot + step_towards(direction), plot.physical, random.y, direction);
    }
    atomicOr(&field[index_in_span(spot)], action | direction);
}

fn arrival(corner: vec2i, spot: vec2i, food: u32) -> Plot {
    let origin = spot - step_towards(winning_direction(spot));
    if action_at(origin) == SPLIT {
        return Plot(ALIVE, 0u, food, rules.child_physical, rules.max_mental);
    }
    let mover = unpack(sites[stored(corner + origin)]);
    return Plot(ALIVE, 0u, food, mover.physical, mover.mental - rules.move_cost);
}

// A dead agent, or nobody once it has lain long enough.
fn corpse(food: u32, lingers: u32) -> Plot {
    return Plot(select(0u, DEAD, lingers != 0u), lingers, food, 0u, 0u);
}

// Writes a site, and returns its births, deaths and food eaten.
fn settle(corner: vec2i, spot: vec2i) -> vec3u {
    var plot = unpack(sites[stored(corner + spot)]);
    let action = action_at(spot);
    let direction = field_at(spot) & 7u;
    let won = winning_direction(spot + step_towards(direction)) == direction;
    if plot.agent == DEAD {
        plot = corpse(plot.food, plot.lingers - 1u);
    } else if winning_direction(spot) != NOBODY {
        plot = arrival(corner, spot, plot.food);
    } else if action == SPLIT && won {
        plot.physical -= rules.split_level;
    } else if action == MOVE && won {
        plot = corpse(plot.food, 0u);
    } else if action == EAT {
        plot.food -= 1u;
        plot.physical += 1u;
    } else if action == PACE {
        plot.mental -= rules.move_cost;
    } else if action == DIE {
        plot = corpse(plot.food, rules.dead_ticks);
    }
    next[stored(corner + spot)] = pack(plot);
    return vec3u(vec3(action == SPLIT && won, action == DIE, action == EAT));
}

@compute @workgroup_size(THREADS)
fn forage(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
    let corner = tile_corner(group);
    for (var index = thread; index < SPAN * SPAN; index += THREADS) {
        let place = corner + spot_in_span(index);
        var contents = BLOCKED;
        if can_be_read(place) {
            let plot = unpack(sites[stored(place)]);
            contents = select(0u, BLOCKED, plot.agent != 0u) | select(0u, HAS_FOOD, plot.food != 0u) | select(0u, HAS_AGENT, plot.agent == ALIVE);
        }
        atomicStore(&field[index], contents);
        atomicStore(&claims[index], 0u);
    }
    workgroupBarrier();
    for (var index = thread; index < SPAN * SPAN; index += THREADS) {
        intend(corner, spot_in_span(index));
    }
    workgroupBarrier();

    var counts = vec3u(0u);
    for (var n = 0u; n < SITES_PER_THREAD; n++) {
        if in_band(corner + spot_in_tile(thread, n)) {
            counts += settle(corner, spot_in_tile(thread, n));
        }
    }
    report_events(thread, counts);
}
