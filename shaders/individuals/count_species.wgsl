// Counts the cells of each species, as in src/model/individuals/species.rs.
//
// Reads: the sites and the labels. Writes: entries, by atomics; the first ones once the workgroup has summed them.

struct Question {
    roll: SpeciesQuery,
    runs: array<vec4u>,
}

@group(0) @binding(12) var<storage, read> question: Question;
// 64 bits to a sum, of which no world needs the high word.
@group(0) @binding(13) var<storage, read_write> entries: array<atomic<u32>>;
// The last is for the wild, whatever their entry.
var<workgroup> sums: array<atomic<u32>, THREADS>;

fn end_of_share(genome: u32) -> u32 {
    return question.roll.mix.ends[genome / 4u][genome % 4u];
}

fn entry_of(founder: u32) -> u32 {
    var low = 0u;
    var high = question.roll.run_count;
    while low < high {
        let middle = (low + high) / 2u;
        if question.runs[middle].y < founder {
            low = middle + 1u;
        } else {
            high = middle;
        }
    }
    if low < question.roll.run_count && question.runs[low].x <= founder {
        return question.runs[low].z;
    }
    let origin = vec2u((founder - 1u) % world_width(), (founder - 1u) / world_width());
    if question.roll.mix.count == 0u || origin.y >= world_height() {
        return question.roll.wild;
    }
    return genome_of(threefry(question.roll.key, origin).y, question.roll.mix.count, question.roll.mix.sharing);
}

@compute @workgroup_size(THREADS)
fn count_species(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
    const WILD = THREADS - 1u;
    atomicStore(&sums[thread], 0u);
    workgroupBarrier();
    for (var n = 0u; n < SITES_PER_THREAD; n++) {
        let place = tile_corner(group) + spot_in_tile(thread, n);
        if !in_band(place) || !holds_an_individual(place) {
            continue;
        }
        let entry = entry_of(labels[slot_at(place)].founder);
        if entry < WILD || entry == question.roll.wild {
            atomicAdd(&sums[select(entry, WILD, entry == question.roll.wild)], 1u);
        } else {
            atomicAdd(&entries[2u * entry], 1u);
        }
    }
    workgroupBarrier();
    let sum = atomicLoad(&sums[thread]);
    if sum != 0u {
        atomicAdd(&entries[2u * select(thread, question.roll.wild, thread == WILD)], sum);
    }
}
