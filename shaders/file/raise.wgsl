// Mutates each child and makes it a generation later, and gives each founder a slot with its labels and genes.
//
// They are listed first, and then get a thread each.
//
// Reads: inboxes. Writes: each one's slot and its site's word for that, by its thread. Nothing frees a slot in this
// pass.

// For the generated `founder_gene` and `mutate`: a site and their own arguments, and their result.
var<private> arguments: vec4u;
var<private> new_gene: u32;

// The numbers of their sites in the tile. Children fill it from the front, and founders from the back.
var<workgroup> listed: array<u32, TILE * TILE>;
var<workgroup> child_count: atomic<u32>;
var<workgroup> founder_count: atomic<u32>;
var<workgroup> spared: array<u32, SPARED_ENTRIES>;

// A file has only one.
alias Rate = u32;

fn spared_at(rate: Rate, entry: u32) -> u32 {
    return spared[entry];
}

// These two return the code of any fault.

fn raise_child(place: vec2i) -> u32 {
    let slot = written_word(slot_index(within(place), SITE_WORDS));
    var child = newborn(slot, site_nearby(place), 0u, constants[FIRST_SPARED + SPARED_ENTRIES] != 0u);
    var fault = 0u;
    while fault == 0u {
        let mutation = next_mutation(&child);
        if !mutation.happens {
            break;
        }
        let part = slot * PARTS + mutation.gene / 8u;
        let word = mutation.gene / 2u % 4u;
        let shift = mutation.gene % 2u * 16u;
        let pair = genes[part][word];
        arguments = vec4u(child.site, (pair >> shift) & 0xFFFFu, mutation.word);
        fault = mutate(place);
        genes[part][word] = pair ^ ((arguments.z ^ new_gene) << shift);
    }
    labels[slot] = labels_of_child(labels[slot], child.first_word);
    return fault;
}

fn found(place: vec2i, slot: u32) -> u32 {
    let site = site_nearby(place);
    write_word(slot_index(within(place), SITE_WORDS), slot);
    labels[slot] = Labels(site.y * world_width() + site.x + 1u, 0u, draw(HUE, site, 0u).x >> 16u, 0u);
    var fault = 0u;
    // Each gene comes in at the top of its part, and moves those before it down.
    var part = vec4u(0u);
    for (var gene = 0u; (gene < 8u * PARTS) & (fault == 0u); gene++) {
        new_gene = 0u;
        if gene < GENES {
            arguments = vec4u(site, gene, 0u);
            fault = founder_gene(place);
        }
        part = (part >> vec4u(16u)) | (vec4u(part.yzw, new_gene) << vec4u(16u));
        if gene % 8u == 7u {
            genes[slot * PARTS + gene / 8u] = part;
        }
    }
    return fault;
}

fn raise_tile(group: vec3u, thread: u32) {
    let corner = tile_corner(group);
    if thread == 0u {
        atomicStore(&child_count, 0u);
        atomicStore(&founder_count, 0u);
    }
    for (var entry = thread; entry < SPARED_ENTRIES; entry += THREADS) {
        spared[entry] = constants[FIRST_SPARED + entry];
    }
    workgroupBarrier();

    // With a free list, no band may have faulted. Without one, this pass may fault itself.
    let is_sound = !select(follows_a_faulty_tick(), has_faulted(), HAS_FREE_LIST);
    for (var n = 0u; n < SITES_PER_THREAD; n++) {
        let spot = spot_in_tile(thread, n);
        if (is_sound & in_band(corner + spot)) && (HAS_FREE_LIST || !follows_a_fault(corner + spot)) {
            let fate = fate_at(within(corner + spot));
            if (fate == CHILD) | (fate == MATED) {
                listed[atomicAdd(&child_count, 1u)] = number_of_spot(spot);
            } else if fate == FOUNDED {
                listed[TILE * TILE - 1u - atomicAdd(&founder_count, 1u)] = number_of_spot(spot);
            }
        }
    }
    workgroupBarrier();

    let founders = atomicLoad(&founder_count);
    let taken = take_slots(thread, founders);
    let children = atomicLoad(&child_count);
    for (var n = thread; n < children; n += THREADS) {
        let place = corner + spot_numbered(listed[n]);
        note_fault(place, raise_child(place));
        if is_threads_last(n, children) {
            break;
        }
    }
    for (var n = thread; n < founders; n += THREADS) {
        let place = corner + spot_numbered(listed[TILE * TILE - 1u - n]);
        var slot = own_slot(place);
        if HAS_FREE_LIST {
            slot = free.slots[taken + n];
        }
        note_fault(place, found(place, slot));
    }
    if CUT_SHORT != 0u && thread < max(children, founders) && has_cut_loops_short(2u | (children >> 31u)) {
        note_fault(corner, CUT_SHORT);
    }
}
