// Advances any rule by one generation, looking each cell's neighbourhood up in a table.
//
// Reads: cells (with halo). Writes: next, each pair of words by the one thread whose strip has it.

// In workgroup memory, because threads that read different entries of a uniform take turns.
var<workgroup> outcomes: array<u32, 16>;

// A row's share of the neighbourhood of one cell in each of the window's words, with the western neighbour highest.
fn three_cells(window: vec3u, bit: u32) -> vec3u {
    let west = (west_neighbours(window) >> vec3u(bit)) & vec3u(1u);
    let east = (east_neighbours(window) >> vec3u(bit)) & vec3u(1u);
    return 4u * west + 2u * ((window >> vec3u(bit)) & vec3u(1u)) + east;
}

fn next_generation(above: vec3u, level: vec3u, below: vec3u) -> vec3u {
    var living = vec3u(0u);
    for (var bit = 0u; bit < 32u; bit++) {
        let around = 64u * three_cells(above, bit) + 8u * three_cells(level, bit) + three_cells(below, bit);
        let words = vec3u(outcomes[around.x / 32u], outcomes[around.y / 32u], outcomes[around.z / 32u]);
        living |= ((words >> (around % 32u)) & vec3u(1u)) << vec3u(bit);
    }
    return living;
}

@compute @workgroup_size(THREADS)
fn advance_by_table(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
    if thread < 16u {
        outcomes[thread] = settings.table[thread / 4u][thread % 4u];
    }
    workgroupBarrier();

    let strip = strip_of(thread_in_pass(group, thread));
    var events = vec2u(0u);
    var above = load_window(strip, strip.top - 1);
    var level = load_window(strip, strip.top);
    for (var row = strip.top; row < strip.bottom; row++) {
        let below = load_window(strip, row + 1);
        events += store_row(strip, row, level, next_generation(above, level, below));
        above = level;
        level = below;
    }
    report_events(thread, vec3u(events, 0u));
}
