// Which of a child's genes mutate, and what becomes of its labels, as in src/model/individuals/mutation.rs.
//
// The model supplies a type `Rate`, and `spared_at(rate, entry)`: the chance that entry + 1 genes in a row are left
// alone, as a share of 2^32. That is 0 from the entry GENES on.

fn search_step(rate: Rate, word: u32, last: u32, stride: u32) -> u32 {
    if stride >= SPARED_ENTRIES {
        return last;
    }
    return select(last, last + stride, word < spared_at(rate, last + stride));
}

// How many entries of the table exceed `word`, given that the final one does not. The binary search for the last of
// them starts at -1. It is written out, since wgpu gives every loop a counter that keeps compilers from unrolling it.
fn genes_spared(rate: Rate, word: u32) -> u32 {
    var last = search_step(rate, word, 0xFFFFFFFFu, 512u);
    last = search_step(rate, word, last, 256u);
    last = search_step(rate, word, last, 128u);
    last = search_step(rate, word, last, 64u);
    last = search_step(rate, word, last, 32u);
    last = search_step(rate, word, last, 16u);
    last = search_step(rate, word, last, 8u);
    last = search_step(rate, word, last, 4u);
    last = search_step(rate, word, last, 2u);
    return search_step(rate, word, last, 1u) + 1u;
}

// A child whose mutations are being made.
struct Newborn {
    slot: u32,
    site: vec2u,
    rate: Rate,
    draws: u32,
    // The first gene that may still mutate.
    next_gene: u32,
    // The word of its first mutation, which also moves its hue.
    first_word: u32,
}

const LEAVES_THE_HUE: u32 = HUE_DRIFT << 8u;

fn newborn(slot: u32, site: vec2u, rate: Rate, mutates: bool) -> Newborn {
    return Newborn(slot, site, rate, 0u, select(GENES, 0u, mutates), LEAVES_THE_HUE);
}

struct Mutation {
    // False once the child has no more.
    happens: bool,
    gene: u32,
    word: u32,
}

fn next_mutation(child: ptr<function, Newborn>) -> Mutation {
    let was = *child;
    if was.next_gene >= GENES {
        return Mutation();
    }
    let words = draw(MUTATE, was.site, was.draws);
    if words.x < spared_at(was.rate, GENES - was.next_gene - 1u) {
        return Mutation();
    }
    let gene = was.next_gene + genes_spared(was.rate, words.x);
    (*child).draws++;
    (*child).next_gene = gene + 1u;
    (*child).first_word = select(was.first_word, words.y, was.draws == 0u);
    return Mutation(true, gene, words.y);
}

fn labels_of_child(parent: Labels, first_word: u32) -> Labels {
    let drift = (first_word >> 8u) % (2u * HUE_DRIFT + 1u) - HUE_DRIFT;
    let generation = parent.generation + u32(parent.generation != 0xFFFFFFFFu);
    return Labels(parent.founder, generation, (parent.hue + drift) & 0xFFFFu, parent.mark);
}
