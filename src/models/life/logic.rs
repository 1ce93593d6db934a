//! Life on 64 cells at once: each bit of a word is a cell, and sums are kept one binary digit to a word.

use super::rule::Counts;

/// Three rows of three: each cell's neighbourhood, in reading order.
pub type Around = [[u64; 3]; 3];

/// The low and high digits of the sum of three.
#[inline(always)]
pub fn add([a, b, c]: [u64; 3]) -> [u64; 2] {
    [a ^ b ^ c, a & b | c & (a ^ b)]
}

/// The sum of all nine, as its ones and two numbers of twos: one of a single digit, and one of two.
#[inline(always)]
fn total(around: Around) -> (u64, u64, [u64; 2]) {
    let [above, level, below] = [add(around[0]), add(around[1]), add(around[2])];
    let [ones, carry] = add([above[0], level[0], below[0]]);
    (ones, carry, add([above[1], level[1], below[1]]))
}

/// B3/S23: nine cells that sum to three, or to four with the middle one alive.
#[inline(always)]
pub fn conway(around: Around) -> u64 {
    let (ones, carry, [twos, fours]) = total(around);
    let (twos, fours) = (twos ^ carry, fours ^ twos & carry);
    ones & twos & !fours | !ones & !twos & fours & around[1][1]
}

/// Any rule that only counts, as a word of ones or of zeros for each sum of all nine.
#[derive(Clone, Copy)]
pub struct Outcomes {
    if_dead: [u64; 10],
    if_alive: [u64; 10],
}

impl Outcomes {
    pub fn new(counts: Counts) -> Self {
        let spread = |mask: u32| std::array::from_fn(|sum| u64::from(mask >> sum & 1).wrapping_neg());
        Self { if_dead: spread(counts.birth), if_alive: spread(counts.survival << 1) }
    }

    #[inline(always)]
    pub fn next(&self, around: Around) -> u64 {
        #[inline(always)]
        fn pick(digit: u64, if_clear: u64, if_set: u64) -> u64 {
            if_clear ^ digit & (if_clear ^ if_set)
        }
        #[inline(always)]
        fn look_up(table: &[u64; 10], [ones, twos, fours, eights]: [u64; 4]) -> u64 {
            let low = pick(twos, pick(ones, table[0], table[1]), pick(ones, table[2], table[3]));
            let high = pick(twos, pick(ones, table[4], table[5]), pick(ones, table[6], table[7]));
            pick(eights, pick(fours, low, high), pick(ones, table[8], table[9]))
        }
        let (ones, carry, [twos, fours]) = total(around);
        let digits = [ones, twos ^ carry, fours ^ twos & carry, fours & twos & carry];
        pick(around[1][1], look_up(&self.if_dead, digits), look_up(&self.if_alive, digits))
    }
}

/// Any rule at all, one cell at a time. Only cells with something alive nearby are looked up.
#[inline(always)]
pub fn by_table(table: &[bool; 512], around: Around) -> u64 {
    let cells = around.as_flattened();
    let mut near_life = cells.iter().fold(0, |any, word| any | word);
    let mut next = if table[0] { !near_life } else { 0 };
    while near_life != 0 {
        let bit = near_life.trailing_zeros();
        let index = cells.iter().fold(0, |index, word| index << 1 | (word >> bit & 1) as usize);
        next |= u64::from(table[index % 512]) << bit;
        near_life &= near_life - 1;
    }
    next
}
