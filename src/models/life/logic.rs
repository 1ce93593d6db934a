//! Life on many cells at once: each bit of a word is a cell, and sums are kept one binary digit to a word.

use std::ops::{BitAnd, BitOr, BitXor, Not};

use super::rule::Counts;

/// An integer, or a vector of them.
pub trait Word:
    Copy + BitAnd<Output = Self> + BitOr<Output = Self> + BitXor<Output = Self> + Not<Output = Self>
{
}

impl<W: Copy + BitAnd<Output = W> + BitOr<Output = W> + BitXor<Output = W> + Not<Output = W>> Word for W {}

/// Three rows of three: each cell's neighbourhood, in reading order.
pub type Around<W = u64> = [[W; 3]; 3];

/// The low and high digits of the sum of three.
#[inline(always)]
pub fn add<W: Word>([a, b, c]: [W; 3]) -> [W; 2] {
    [a ^ b ^ c, a & b | c & (a ^ b)]
}

/// The sum of all nine, as its ones and two numbers of twos: one of a single digit, and one of two.
#[inline(always)]
fn total<W: Word>(around: Around<W>) -> (W, W, [W; 2]) {
    let [above, level, below] = [add(around[0]), add(around[1]), add(around[2])];
    let [ones, carry] = add([above[0], level[0], below[0]]);
    (ones, carry, add([above[1], level[1], below[1]]))
}

/// B3/S23: nine cells that sum to three, or to four with the middle one alive.
#[inline(always)]
pub fn conway<W: Word>(around: Around<W>) -> W {
    let (ones, carry, [twos, fours]) = total(around);
    let (twos, fours) = (twos ^ carry, fours ^ twos & carry);
    ones & twos & !fours | !ones & !twos & fours & around[1][1]
}

#[inline(always)]
fn pick<W: Word>(digit: W, if_clear: W, if_set: W) -> W {
    if_clear ^ digit & (if_clear ^ if_set)
}

/// Any rule that only counts, as a word of ones or of zeros for each sum of all nine.
#[derive(Clone, Copy)]
pub struct Outcomes<W> {
    if_dead: [W; 10],
    if_alive: [W; 10],
}

impl<W: Word> Outcomes<W> {
    #[inline(always)]
    pub fn new(counts: Counts, zeros: W) -> Self {
        let mut this = Self { if_dead: [zeros; 10], if_alive: [zeros; 10] };
        for (table, mask) in [(&mut this.if_dead, counts.birth), (&mut this.if_alive, counts.survival << 1)] {
            for (sum, outcome) in table.iter_mut().enumerate() {
                *outcome = if mask >> sum & 1 == 0 { zeros } else { !zeros };
            }
        }
        this
    }

    #[inline(always)]
    pub fn next(&self, around: Around<W>) -> W {
        #[inline(always)]
        fn look_up<W: Word>(table: &[W; 10], [ones, twos, fours, eights]: [W; 4]) -> W {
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

/// Any rule at all, as a binary decision diagram: each node chooses between two earlier values by one of the nine
/// cells. On a vector this is several times as fast as [`by_table`], and on one word it is slower.
#[derive(Clone)]
pub struct Diagram {
    nodes: Vec<Node>,
    /// The value that is the next generation.
    root: u8,
}

/// Values are numbered from 2, since 0 stands for dead and 1 for alive. No rule needs more than 141 nodes.
#[derive(Clone, Copy, PartialEq)]
struct Node {
    /// In reading order.
    cell: u8,
    if_dead: u8,
    if_alive: u8,
}

/// Room for a diagram's values, which any byte can index.
pub struct Values<W>([W; 256]);

impl<W: Word> Values<W> {
    #[inline(always)]
    pub fn new(zeros: W) -> Self {
        let mut values = [zeros; 256];
        values[1] = !zeros;
        Self(values)
    }
}

impl Diagram {
    pub fn new(table: &[bool; 512]) -> Self {
        let mut nodes = Vec::new();
        let mut layer = table.map(u8::from).to_vec();
        // Entries that stand side by side differ only in the last cell that has not been decided.
        for cell in (0..9).rev() {
            let decide = |&[if_dead, if_alive]: &[u8; 2]| {
                let node = Node { cell, if_dead, if_alive };
                if if_dead == if_alive {
                    return if_dead;
                }
                if !nodes.contains(&node) {
                    nodes.push(node);
                }
                2 + nodes.iter().take_while(|known| **known != node).count() as u8
            };
            layer = layer.as_chunks().0.iter().map(decide).collect();
        }
        Self { nodes, root: layer[0] }
    }

    #[inline(always)]
    pub fn next<W: Word>(&self, around: Around<W>, Values(values): &mut Values<W>) -> W {
        let cells = around.as_flattened();
        for (node, own) in self.nodes.iter().zip(2..=u8::MAX) {
            let [if_dead, if_alive] = [values[usize::from(node.if_dead)], values[usize::from(node.if_alive)]];
            values[usize::from(own)] = pick(cells[usize::from(node.cell)], if_dead, if_alive);
        }
        values[usize::from(self.root)]
    }
}
