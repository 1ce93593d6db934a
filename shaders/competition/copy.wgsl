// Copying a ruleset for a twin. Part of `inherit`, which declares the buffers.

// Memory moves in sectors of 32 bytes, which are two parts.
const SECTORS: u32 = PARTS / 2u;
const ALL_SECTORS: u32 = (1u << SECTORS) - 1u;

// Before a family's thread mutates a sector in either child, it copies that sector itself. So those that are left for
// other threads are the same in both children, and nobody else touches them.
struct Copy {
    original: u32,
    slot: u32,
    // A bit for each sector that is still to be copied.
    left: u32,
}

fn is_left(copy: Copy, sector: u32) -> bool {
    return ((copy.left >> sector) & 1u) != 0u;
}

fn copy_sector(copy: ptr<function, Copy>, sector: u32) {
    let original = (*copy).original * PARTS + 2u * sector;
    let copied = (*copy).slot * PARTS + 2u * sector;
    let first = genes[original];
    let second = genes[original + 1u];
    genes[copied] = first;
    genes[copied + 1u] = second;
    (*copy).left ^= 1u << sector;
}

// So many threads finish a copy, and between them move a whole line of the cache at a time.
const COPIERS: u32 = 8u;
const_assert PARTS == 4u * COPIERS;

fn load_if(is_wanted: bool, part: u32) -> vec4u {
    if is_wanted {
        return genes[part];
    }
    return vec4u(0u);
}

fn store_if(is_wanted: bool, part: u32, loaded: vec4u) {
    if is_wanted {
        genes[part] = loaded;
    }
}

// All four loads are in flight before the first store.
fn finish_copy(copy: Copy, copier: u32) {
    let steps = vec4u(0u, 1u, 2u, 3u) * COPIERS;
    let are_left = (vec4u(copy.left >> (copier / 2u)) & (vec4u(1u) << (steps / 2u))) != vec4u(0u);
    let originals = copy.original * PARTS + copier + steps;
    let copied = copy.slot * PARTS + copier + steps;
    let a = load_if(are_left.x, originals.x);
    let b = load_if(are_left.y, originals.y);
    let c = load_if(are_left.z, originals.z);
    let d = load_if(are_left.w, originals.w);
    store_if(are_left.x, copied.x, a);
    store_if(are_left.y, copied.y, b);
    store_if(are_left.z, copied.z, c);
    store_if(are_left.w, copied.w, d);
}
