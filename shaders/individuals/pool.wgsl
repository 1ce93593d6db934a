// Taking and freeing the slots in which a band keeps its individuals' labels and genes, as `PoolLayout` in
// src/model/individuals/passes.rs has them. No pass may do both, so a slot for each site is always enough.

struct FreeSlots {
    count: atomic<u32>,
    slots: array<u32>,
}

@group(0) @binding(20) var<storage, read_write> free: FreeSlots;

// Otherwise each site has slots of its own.
const HAS_FREE_LIST: bool = SLOTS_PER_SITE == 1u;

var<workgroup> reserved: u32;

// Each site brings its slots to the pool. This is the first of them.
fn own_slot(place: vec2i) -> u32 {
    return STAGED_ROWS * world_width() + SLOTS_PER_SITE * (u32(place.y) * world_width() + u32(place.x));
}

// For a site that holds none.
fn take_slot(place: vec2i) -> u32 {
    if !HAS_FREE_LIST {
        return own_slot(place);
    }
    return free.slots[atomicSub(&free.count, 1u) - 1u];
}

fn free_slot(slot: u32) {
    if HAS_FREE_LIST {
        free.slots[atomicAdd(&free.count, 1u)] = slot;
    }
}

// These two spare the atomics of a pass that runs in every tick. All threads of a workgroup call them, and get the
// first of `count` positions on the free list.

fn take_slots(thread: u32, count: u32) -> u32 {
    if thread == 0u {
        reserved = atomicSub(&free.count, count) - count;
    }
    return workgroupUniformLoad(&reserved);
}

fn make_room_to_free(thread: u32, count: u32) -> u32 {
    if thread == 0u {
        reserved = atomicAdd(&free.count, count);
    }
    return workgroupUniformLoad(&reserved);
}
