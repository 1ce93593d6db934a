// A whole tick of one tile: intents, battles, claims by atomic max, then moves and births. Who gets a site depends
// on rivals two sites away, and whether they live on attackers three away, so a workgroup works out that far.
//
// Reads: sites (with halo). Writes: next, each site by the one thread that has it. Barriers part the steps.

@group(0) @binding(0) var<uniform> rules: Rules;
@group(0) @binding(1) var<storage, read> sites: array<Record>;
@group(0) @binding(2) var<storage, read_write> next: array<Record>;

var<workgroup> intents: array<atomic<u32>, SPAN * SPAN>;

fn intent_at(spot: vec2i) -> u32 {
    return atomicLoad(&intents[index_in_span(spot)]);
}

fn fight(spot: vec2i) {
    let intent = intent_at(spot);
    let ahead = spot + step_towards(intent & 7u);
    if is_within(ahead, HALO) && attacks(intent, intent_at(ahead)) {
        let loser = select(spot, ahead, power_in(intent) > power_in(intent_at(ahead)));
        atomicOr(&intents[index_in_span(loser)], FALLEN);
    }
}

fn bid(corner: vec2i, spot: vec2i) {
    let intent = intent_at(spot);
    let ahead = spot + step_towards(intent & 7u);
    if is_within(spot, HALO - 1u) && moves(intent, intent_at(ahead)) {
        claim(ahead, power_in(intent), draw(ACT, site_at(corner + spot), 1u).x, intent & 7u);
    }
}

// The cell that began the tick on a spot, one tick older.
fn older(corner: vec2i, spot: vec2i) -> Plot {
    var plot = unpack(sites[stored(corner + spot)]);
    plot.age += 1u;
    plot.ticker -= min(plot.ticker, 1u);
    plot.sick = (intent_at(spot) & SICK) != 0u;
    return plot;
}

fn gives_birth(parent: Plot, ahead: u32) -> bool {
    return parent.ticker == 0u && !parent.water && (ahead & WATER) == 0u;
}

fn varied(value: u32, random: u32) -> u32 {
    let factor = rules.least_factor + random % rules.factors;
    return clamp((value * factor + UNIT_FACTOR / 2u) / UNIT_FACTOR, 1u, 0xFFFFu);
}

fn child_of(parent: Plot, site: vec2u) -> Plot {
    let luck = draw(ACT, site, 2u);
    var child = parent;
    child.age = 0u;
    child.sick = parent.sick && happens(rules.inherited_sickness, luck.x);
    if happens(rules.mutation_chance, luck.y) {
        let changes = draw(ACT, site, 3u);
        child.strength = varied(parent.strength, changes.x);
        child.period = varied(parent.period, changes.y);
    }
    child.ticker = child.period;
    return child;
}

fn arrival(corner: vec2i, spot: vec2i) -> Plot {
    let direction = winning_direction(spot);
    let water = (intent_at(spot) & WATER) != 0u;
    if direction == NOBODY {
        return vacant(water);
    }
    var mover = older(corner, spot - step_towards(direction));
    if gives_birth(mover, intent_at(spot)) {
        mover.ticker = mover.period;
    }
    mover.water = water;
    mover.heading = select(0u, direction, water);
    return mover;
}

// Writes a site, and returns its births, deaths and battles.
fn settle(corner: vec2i, spot: vec2i) -> vec3u {
    let index = stored(corner + spot);
    let intent = intent_at(spot);
    if faction_in(intent) == 0u {
        next[index] = pack(arrival(corner, spot));
        return vec3u(0u, u32(unpack(sites[index]).faction != 0u), 0u);
    }
    let ahead = spot + step_towards(intent & 7u);
    var plot = older(corner, spot);
    var events = vec3u(0u, u32((intent & FALLEN) != 0u), u32(attacks(intent, intent_at(ahead))));
    if moves(intent, intent_at(ahead)) && winning_direction(ahead) == (intent & 7u) {
        if gives_birth(plot, intent_at(ahead)) {
            plot = child_of(plot, site_at(corner + spot));
            events.x = 1u;
        } else {
            plot = vacant(plot.water);
        }
    } else if (intent & FALLEN) != 0u {
        plot = vacant(plot.water);
    } else if plot.water && ((intent_at(ahead) & WALL) != 0u || faction_in(intent_at(ahead)) == plot.faction) {
        plot.heading = draw(ACT, site_at(corner + spot), 1u).x & 7u;
    }
    next[index] = pack(plot);
    return events;
}

@compute @workgroup_size(THREADS)
fn tick_factions(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
    let corner = tile_corner(group);
    for (var index = thread; index < SPAN * SPAN; index += THREADS) {
        let place = corner + spot_in_span(index);
        var intent = WALL;
        if can_be_read(place) {
            intent = intent_of(unpack(sites[stored(place)]), site_at(place));
        }
        atomicStore(&intents[index], intent);
        atomicStore(&claims[index], 0u);
    }
    workgroupBarrier();
    for (var index = thread; index < SPAN * SPAN; index += THREADS) {
        fight(spot_in_span(index));
    }
    workgroupBarrier();
    for (var index = thread; index < SPAN * SPAN; index += THREADS) {
        bid(corner, spot_in_span(index));
    }
    workgroupBarrier();

    var events = vec3u(0u);
    for (var n = 0u; n < SITES_PER_THREAD; n++) {
        if in_band(corner + spot_in_tile(thread, n)) {
            events += settle(corner, spot_in_tile(thread, n));
        }
    }
    report_events(thread, events);
}
