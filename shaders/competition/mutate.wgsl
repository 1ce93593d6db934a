// What happens to a newborn's ruleset and labels. Part of `inherit`, which declares the buffers.

// Entry k is the chance that k + 1 rules in a row are left alone, as a share of 2^32. In workgroup memory,
// because threads that read different entries of a uniform take turns. There is room for one rate of mutation: that at
// the tile's corner.
var<workgroup> spared: array<u32, RULES>;

struct Rate {
    // Its position among the settings' tables.
    index: u32,
    is_loaded: bool,
}

fn rate_index(place: vec2i) -> u32 {
    let kind = kind_in(sites[stored(place)]);
    return (settings.rates[kind / 8u] >> (kind % 8u * 4u)) & 15u;
}

fn rate_at(place: vec2i, corner: vec2i) -> Rate {
    if ECOLOGY == 0u || all(settings.rates == vec2u(0u)) {
        return Rate(0u, true);
    }
    return Rate(rate_index(place), rate_index(place) == rate_index(corner));
}

fn load_spared(thread: u32, rate: Rate) {
    if thread < RULES / 4u {
        let four = settings.spared[rate.index * (RULES / 4u) + thread];
        spared[4u * thread] = four.x;
        spared[4u * thread + 1u] = four.y;
        spared[4u * thread + 2u] = four.z;
        spared[4u * thread + 3u] = four.w;
    }
}

fn spared_at(rate: Rate, entry: u32) -> u32 {
    if (ECOLOGY == 0u) | rate.is_loaded {
        return spared[entry];
    }
    return settings.spared[rate.index * (RULES / 4u) + entry / 4u][entry % 4u];
}

fn search_step(rate: Rate, word: u32, count: u32, stride: u32) -> u32 {
    return count | select(0u, stride, word < spared_at(rate, count + stride - 1u));
}

// How many entries of the table exceed `word`, given that the last does not. The binary search is written out, since
// wgpu gives every loop a counter that keeps compilers from unrolling it.
fn rules_spared(rate: Rate, word: u32) -> u32 {
    var count = search_step(rate, word, 0u, 128u);
    count = search_step(rate, word, count, 64u);
    count = search_step(rate, word, count, 32u);
    count = search_step(rate, word, count, 16u);
    count = search_step(rate, word, count, 8u);
    count = search_step(rate, word, count, 4u);
    count = search_step(rate, word, count, 2u);
    return search_step(rate, word, count, 1u);
}

// No branches, since the threads of a warp would take them all.
fn mutated(rule: u32, choices: u32) -> u32 {
    let change = 1 - i32(choices & 2u);
    let threshold = clamp(i32(threshold_of(rule)) + change, 1, i32(MAX_THRESHOLD));
    let with_threshold = (u32(threshold) << 6u) | (rule & DIRECTIONS);
    let shift = select(0u, 3u, (choices & 4u) != 0u);
    let direction = 7u << shift;
    let turned = ((rule + (u32(change) << shift)) & direction) | (rule & ~direction);
    return select(with_threshold, turned, (choices & 1u) != 0u);
}

fn mutate_rule(slot: u32, index: u32, choices: u32, copy: ptr<function, Copy>) {
    let sector = index / (RULES / SECTORS);
    let is_uncopied = is_left(*copy, sector);
    let part = index / 8u;
    let word = index / 2u % 4u;
    // This is read first, and so perhaps from the original, to save waiting for the copy.
    let pair = rules[select(slot, (*copy).original, is_uncopied) * PARTS + part][word];
    if is_uncopied {
        copy_sector(copy, sector);
    }
    let shift = index % 2u * 16u;
    let rule = (pair >> shift) & 0xFFFFu;
    rules[slot * PARTS + part][word] = pair ^ ((rule ^ mutated(rule, choices)) << shift);
}

// Makes the mutations of the child that has `slot`. Returns the drift of its hue.
fn mutate(slot: u32, site: vec2u, rate: Rate, copy: ptr<function, Copy>) -> u32 {
    var drift = 0u;
    var index = select(RULES, 0u, ((settings.mutating >> rate.index) & 1u) != 0u);
    for (var n = 0u; index < RULES; n++) {
        let words = draw(MUTATE, site, n);
        if words.x < spared_at(rate, RULES - 1u - index) {
            break;
        }
        index += rules_spared(rate, words.x);
        mutate_rule(slot, index, words.y, copy);
        index++;
        if n == 0u {
            drift = (words.y >> 8u) % (2u * HUE_DRIFT + 1u) - HUE_DRIFT;
        }
    }
    return drift;
}

fn labels_of_child(parent: Labels, drift: u32) -> Labels {
    let generation = parent.generation + u32(parent.generation != 0xFFFFFFFFu);
    return Labels(parent.founder, generation, (parent.hue + drift) & 0xFFFFu, parent.mark);
}
