// A site's share of the digest, as in src/world/digest.rs. Needs common/tally.

fn absorb(state: vec2u, word: u32) -> vec2u {
    let a = rotate_left((state.x ^ word) * DIGEST_MULTIPLIER_A, 15u);
    return vec2u(rotate_left((state.y + a) * DIGEST_MULTIPLIER_B, 13u), a);
}

fn tally_digest(state: vec2u, site: vec2u) {
    let share = threefry(state, site);
    tally(0u, share.x);
    tally(1u, share.y);
}
