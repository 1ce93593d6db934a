// What happens to the rules that individuals/mutate picks. Part of `inherit`, which declares the buffers.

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
    let pair = genes[select(slot, (*copy).original, is_uncopied) * PARTS + part][word];
    if is_uncopied {
        copy_sector(copy, sector);
    }
    let shift = index % 2u * 16u;
    let rule = (pair >> shift) & 0xFFFFu;
    genes[slot * PARTS + part][word] = pair ^ ((rule ^ mutated(rule, choices)) << shift);
}

fn newborn_of(slot: u32, site: vec2u, rate: Rate) -> Newborn {
    return newborn(slot, site, rate, ((settings.mutating >> rate.index) & 1u) != 0u);
}

// Makes a child's next mutation. False if it has no more.
fn mutate_once(child: ptr<function, Newborn>, copy: ptr<function, Copy>) -> bool {
    let mutation = next_mutation(child);
    if !mutation.happens {
        return false;
    }
    mutate_rule((*child).slot, mutation.gene, mutation.word, copy);
    return true;
}

// Mutates `first`, and then `last` unless that is the same child. Returns the first word of each. One loop serves
// both, since a warp stays in a loop for as long as its unluckiest thread does.
fn mutate_in_turn(first: Newborn, last: Newborn, copy: ptr<function, Copy>) -> vec2u {
    var child = first;
    var of_first = LEAVES_THE_HUE;
    loop {
        if !mutate_once(&child, copy) {
            if child.slot == last.slot {
                break;
            }
            of_first = child.first_word;
            child = last;
        }
    }
    return vec2u(of_first, child.first_word);
}
