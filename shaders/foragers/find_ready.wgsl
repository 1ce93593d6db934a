// Counts the living, marks those that would split, and counts the top bytes of their lots.
//
// Reads: sites (with halo). Writes: ready, each word by one thread, since a tile is a word wide; the histogram, by
// atomics; and the search, by the band's first thread.

@group(0) @binding(0) var<uniform> rules: Rules;
@group(0) @binding(1) var<storage, read> sites: array<Record>;
@group(0) @binding(2) var<storage, read_write> ready: array<u32>;
@group(0) @binding(3) var<storage, read_write> histogram: Histogram;
@group(0) @binding(4) var<storage, read_write> search: Search;

var<workgroup> ready_here: array<atomic<u32>, TILE>;
var<workgroup> living_here: atomic<u32>;

fn has_room(place: vec2i) -> bool {
    var found = false;
    for (var way = 0u; way < 8u; way += 2u) {
        let there = place + step_towards(way);
        found |= in_world(there) & (unpack(sites[stored(there)]).agent == 0u);
    }
    return found;
}

@compute @workgroup_size(THREADS)
fn find_ready(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
    let corner = tile_corner(group);
    if thread < TILE {
        atomicStore(&ready_here[thread], 0u);
        atomicStore(&living_here, 0u);
    }
    workgroupBarrier();
    for (var n = 0u; n < SITES_PER_THREAD; n++) {
        let spot = spot_in_tile(thread, n);
        if !in_band(corner + spot) {
            continue;
        }
        let plot = unpack(sites[stored_in_band(corner + spot)]);
        if plot.agent == ALIVE {
            atomicAdd(&living_here, 1u);
        }
        // Only the living have any health.
        if plot.physical > rules.split_level && has_room(corner + spot) {
            atomicOr(&ready_here[spot.y], 1u << u32(spot.x));
            atomicAdd(&histogram.lots[lot_of(corner + spot) >> TOP_BYTE], 1u);
        }
    }
    workgroupBarrier();
    let row = u32(corner.y) + thread;
    if (thread < TILE) & (row < band.rows) {
        ready[row * words_across() + u32(corner.x) / TILE] = atomicLoad(&ready_here[thread]);
    }
    if thread == 0u {
        atomicAdd(&histogram.living, atomicLoad(&living_here));
        if all(corner == vec2i(0)) {
            search = Search(0u, 0u, TOP_BYTE, 0u);
        }
    }
}
