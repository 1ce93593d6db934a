// For a kernel that reads genes.

@group(0) @binding(10) var<storage, read> genes: array<u32>;

// There is no branch, so that a thread's trips to the pool overlap. Sites with no individual all read cached words.
fn gene_at(place: vec2i, gene: u32) -> u32 {
    let slot = slot_before(place);
    return select(0u, (genes[slot * 4u * PARTS + gene / 2u] >> (gene % 2u * 16u)) & 0xFFFFu, slot != 0u);
}
