// Which individuals a picture highlights. Needs common/paint and individuals/mix.

// A word of the family that is highlighted, as src/model/individuals/family.rs lays them out.
fn of_family(word: u32) -> u32 {
    return palette[painting.highlight + word];
}

fn end_of_share(genome: u32) -> u32 {
    return of_family(FAMILY_MIX + genome);
}

fn is_in_family(founder: u32) -> bool {
    for (var run = 0u; run < of_family(0u); run++) {
        if founder >= of_family(FAMILY_RUNS + 2u * run) && founder <= of_family(FAMILY_RUNS + 2u * run + 1u) {
            return true;
        }
    }
    let origin = vec2u((founder - 1u) % world_width(), (founder - 1u) / world_width());
    if (of_family(1u) | of_family(2u)) == 0u || origin.y >= world_height() {
        return false;
    }
    let word = threefry(vec2u(of_family(3u), of_family(4u)), origin).y;
    let genome = genome_of(word, of_family(FAMILY_MIX + MOST_GENOMES), of_family(FAMILY_MIX + MOST_GENOMES + 1u));
    return ((of_family(1u + genome / 32u) >> (genome % 32u)) & 1u) != 0u;
}
