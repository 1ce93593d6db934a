// Which of the starting genomes a founder has, as in src/model/individuals/mix.rs. The pass supplies `end_of_share`.

fn genome_of(word: u32, count: u32, sharing: u32) -> u32 {
    if sharing == 0u {
        return word % count;
    }
    var genome = 0u;
    while genome + 1u < sharing && word >= end_of_share(genome) {
        genome++;
    }
    return genome;
}
