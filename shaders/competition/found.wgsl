// Places the founders in an empty band. A founder's slot is its site's number; all other slots are free.
//
// Writes: sites, slots, genes and labels, for this tile's sites and slots only; and the free list, in a range
// that the workgroup reserves.

@group(0) @binding(0) var<uniform> settings: Settings;
@group(0) @binding(1) var<storage, read_write> sites: array<u32>;
@group(0) @binding(2) var<storage, read_write> slots: array<u32>;
@group(0) @binding(3) var<storage, read_write> genes: array<u32>;
@group(0) @binding(4) var<storage, read_write> labels: array<Labels>;
@group(0) @binding(6) var<storage, read> genomes: array<u32>;

const GENOME_SHIFT: u32 = 24u;

// Founders' slots fill it from the front, each below its genome, and free ones from the back.
var<workgroup> listed: array<u32, TILE * TILE>;
var<workgroup> founder_count: atomic<u32>;
var<workgroup> vacant_count: atomic<u32>;

fn end_of_share(genome: u32) -> u32 {
    return settings.mix.ends[genome / 4u][genome % 4u];
}

fn genome_at(site: vec2u) -> u32 {
    return genome_of(draw(PLACE, site, 0u).y, settings.mix.count, settings.mix.sharing);
}

fn found_site(place: vec2i) {
    let site = site_at(place);
    let slot = u32(place.y) * world_width() + site.x;
    if !happens(settings.density, draw(PLACE, site, 0u).x) {
        listed[TILE * TILE - 1u - atomicAdd(&vacant_count, 1u)] = slot;
        return;
    }
    var genome = 0u;
    sites[stored(place)] = settings.energy;
    slots[stored(place)] = slot;
    labels[slot].founder = site.y * world_width() + site.x + 1u;
    labels[slot].hue = draw(HUE, site, 0u).x >> 16u;
    if settings.mix.count != 0u {
        genome = genome_at(site);
        labels[slot].hue = (FIRST_GENOME_HUE + (genome << 16u) / settings.mix.count) & 0xFFFFu;
    }
    listed[atomicAdd(&founder_count, 1u)] = slot | (genome << GENOME_SHIFT);
}

fn founding_rule(site: vec2u, index: u32) -> u32 {
    let words = draw(GENOME, site, index);
    let threshold = settings.threshold_min + words.x % (settings.threshold_max - settings.threshold_min + 1u);
    let first = words.y & 7u;
    return make_rule(threshold, first, (first + 1u + (words.y >> 3u) % 7u) & 7u);
}

@compute @workgroup_size(THREADS)
fn found(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
    if thread == 0u {
        atomicStore(&founder_count, 0u);
        atomicStore(&vacant_count, 0u);
    }
    workgroupBarrier();

    for (var n = 0u; n < SITES_PER_THREAD; n++) {
        let place = tile_corner(group) + spot_in_tile(thread, n);
        if in_band(place) {
            found_site(place);
        }
    }
    workgroupBarrier();

    let vacant = atomicLoad(&vacant_count);
    let start = make_room_to_free(thread, vacant);
    for (var n = thread; n < vacant; n += THREADS) {
        free.slots[start + n] = listed[TILE * TILE - 1u - n];
    }

    const PAIRS = RULES / 2u;
    for (var n = thread; n < atomicLoad(&founder_count) * PAIRS; n += THREADS) {
        let slot = listed[n / PAIRS] % (1u << GENOME_SHIFT);
        let site = vec2u(slot % world_width(), slot / world_width() + band.first_row);
        let pair = n % PAIRS;
        if settings.mix.count == 0u {
            genes[slot * PAIRS + pair] = founding_rule(site, 2u * pair) | (founding_rule(site, 2u * pair + 1u) << 16u);
        } else {
            genes[slot * PAIRS + pair] = genomes[(listed[n / PAIRS] >> GENOME_SHIFT) * PAIRS + pair];
        }
    }
}
