// Adds up, for each neighbourhood, the cells that are in it and the rules that they use there.
//
// Reads: sites, slots, genes. Writes: entries, by atomics, once the workgroup has summed among itself.

// Cells, thresholds, and children in each direction.
const SUMS: u32 = 10u;

// 64 bits to a sum, as its low and high words.
@group(0) @binding(3) var<storage, read_write> entries: array<atomic<u32>>;
var<workgroup> sums: array<atomic<u32>, RULES * SUMS>;

@compute @workgroup_size(THREADS)
fn atlas(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
    for (var index = thread; index < RULES * SUMS; index += THREADS) {
        atomicStore(&sums[index], 0u);
    }
    workgroupBarrier();
    for (var n = 0u; n < SITES_PER_THREAD; n++) {
        let place = tile_corner(group) + spot_in_tile(thread, n);
        if in_band(place) && energy_in(sites[stored(place)]) != 0u {
            let first = neighbourhood_at(place) * SUMS;
            let rule = current_rule(place);
            atomicAdd(&sums[first], 1u);
            atomicAdd(&sums[first + 1u], threshold_of(rule));
            atomicAdd(&sums[first + 2u + first_of(rule)], 1u);
            atomicAdd(&sums[first + 2u + second_of(rule)], 1u);
        }
    }
    workgroupBarrier();
    for (var index = thread; index < RULES * SUMS; index += THREADS) {
        let sum = atomicLoad(&sums[index]);
        if sum != 0u && atomicAdd(&entries[2u * index], sum) > ~sum {
            atomicAdd(&entries[2u * index + 1u], 1u);
        }
    }
}
