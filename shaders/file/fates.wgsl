// Who is on each site after `settle` or `start`, as in src/model/file/fate.rs. Needs file/inboxes.

// What STAYS becomes on a site that had no individual.
const FOUNDED: u32 = MATED + 1u;
// In place of a slot, until a site has been given one. A staged slot has this number, so no site's has.
const NEEDS_A_SLOT: u32 = 1u;

fn fate_at(at: vec2u) -> u32 {
    return inboxes[second_index(at)] % (1u << FATE_BITS);
}

fn spot_numbered(number: u32) -> vec2i {
    return vec2i(vec2u(number % TILE, number / TILE));
}

fn number_of_spot(spot: vec2i) -> u32 {
    return u32(spot.y) * TILE + u32(spot.x);
}
