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
    let first = rules[original];
    let second = rules[original + 1u];
    rules[copied] = first;
    rules[copied + 1u] = second;
    (*copy).left ^= 1u << sector;
}

// So many threads finish a copy, and between them move a whole line of the cache at a time.
const COPIERS: u32 = 8u;
const_assert PARTS == 4u * COPIERS;

fn load_if_left(copy: Copy, part: u32) -> vec4u {
    if is_left(copy, part / 2u) {
        return rules[copy.original * PARTS + part];
    }
    return vec4u(0u);
}

fn store_if_left(copy: Copy, part: u32, loaded: vec4u) {
    if is_left(copy, part / 2u) {
        rules[copy.slot * PARTS + part] = loaded;
    }
}

// All four loads are in flight before the first store.
fn finish_copy(copy: Copy, copier: u32) {
    let a = load_if_left(copy, copier);
    let b = load_if_left(copy, copier + COPIERS);
    let c = load_if_left(copy, copier + 2u * COPIERS);
    let d = load_if_left(copy, copier + 3u * COPIERS);
    store_if_left(copy, copier, a);
    store_if_left(copy, copier + COPIERS, b);
    store_if_left(copy, copier + 2u * COPIERS, c);
    store_if_left(copy, copier + 3u * COPIERS, d);
}
