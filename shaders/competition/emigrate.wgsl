// Copies out each parent in an edge row whose child won a site in the next band, before `inherit` can mutate
// the parent's slot or give it away.
//
// Reads: sites, intents, genes, labels. Writes: the outboxes, a thread to each part of each column's cell.

@group(0) @binding(0) var<storage, read> sites: array<u32>;
@group(0) @binding(1) var<storage, read> intents: array<vec2u>;
@group(0) @binding(2) var<storage, read> genes: array<vec4u>;
@group(0) @binding(3) var<storage, read> labels: array<Labels>;
@group(0) @binding(4) var<storage, read_write> northbound: array<Parcel>;
@group(0) @binding(5) var<storage, read_write> southbound: array<Parcel>;

// A workgroup has a tile's width of columns. The first row of them looks north, and the second south.
@compute @workgroup_size(THREADS)
fn emigrate(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
    let corner = vec2u(tile_corner(group));
    let southwards = corner.y != 0u;
    let part = thread % PARTS;
    let end = min(corner.x + TILE, world_width());
    for (var x = corner.x + thread / PARTS; x < end; x += THREADS / PARTS) {
        let index = stored(vec2i(vec2u(x, select(0u, band.rows - 1u, southwards))));
        if (sites[index] & CHILD_EMIGRATES) == 0u {
            continue;
        }
        let slot = slot_of(intents[index]);
        if southwards {
            southbound[x].rules[part] = genes[slot * PARTS + part];
            if part == 0u {
                southbound[x].labels = labels[slot];
            }
        } else {
            northbound[x].rules[part] = genes[slot * PARTS + part];
            if part == 0u {
                northbound[x].labels = labels[slot];
            }
        }
    }
}
