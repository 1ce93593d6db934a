// Adds up the living cells for the statistics.
//
// Reads: sites, slots, genes, labels. Writes: the totals, and a bit for each founder seen, all by atomics.

@group(0) @binding(3) var<storage, read> labels: array<Labels>;
@group(0) @binding(4) var<storage, read_write> seen: array<atomic<u32>>;
@group(0) @binding(5) var<storage, read_write> seen_high: array<atomic<u32>>;

// True for exactly one cell of each founder. Looking first spares the atomics once few founders are left.
fn is_first_of(founder: u32) -> bool {
    let bit = 1u << (founder % 32u);
    let word = founder % SEEN_IN_A_BINDING / 32u;
    if founder >= SEEN_IN_A_BINDING {
        return (atomicLoad(&seen_high[word]) & bit) == 0u && (atomicOr(&seen_high[word], bit) & bit) == 0u;
    }
    return (atomicLoad(&seen[word]) & bit) == 0u && (atomicOr(&seen[word], bit) & bit) == 0u;
}

@compute @workgroup_size(THREADS)
fn census(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
    open_tally(thread);
    // Cells, energy, thresholds and new founders.
    var sums = vec4u(0u);
    var extremes = vec2u(0u);
    for (var n = 0u; n < SITES_PER_THREAD; n++) {
        let place = tile_corner(group) + spot_in_tile(thread, n);
        if !in_band(place) || energy_in(sites[stored(place)]) == 0u {
            continue;
        }
        let cell = labels[slots[stored(place)]];
        let energy = energy_in(sites[stored(place)]);
        sums += vec4u(1u, energy, threshold_of(current_rule(place)), u32(is_first_of(cell.founder)));
        extremes = max(extremes, vec2u(cell.generation, ~cell.generation));
        tally(GENERATIONS, cell.generation);
    }
    tally(POPULATION, sums.x);
    tally(ENERGY, sums.y);
    tally(THRESHOLDS, sums.z);
    tally(FOUNDERS, sums.w);
    tally_greatest(LATEST_GENERATION, extremes.x);
    tally_greatest(EARLIEST_GENERATION_INVERTED, extremes.y);
    close_tally(thread);
}
