//! The sites that one thread visits: a short column of them, whose neighbours it reads once and before any rule runs.

use std::collections::BTreeSet;

use crate::model::file::ir::{Expression, Operator};
use crate::model::file::kernel::{Instruction, Kernel};

const ROWS: u32 = 4;
/// Beside a rule with more instructions, finding the neighbours is too little work to be worth sharing.
const LARGEST_KERNEL: u64 = 400;
/// Each word that is read ahead takes a register.
const MOST_READS: usize = 48;

/// One word of the cell at an offset that is the same for all sites.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Read {
    dy: i32,
    dx: i32,
    word: u32,
}

impl Read {
    pub fn of(&Expression { operator, operands: [dx, dy, _] }: &Expression) -> Option<Self> {
        let Operator::Cell(word) = operator else { return None };
        Some(Self { dy: dy.literal()? as i32, dx: dx.literal()? as i32, word })
    }

    fn below(self, rows: u32) -> Self {
        Self { dy: self.dy.wrapping_add_unsigned(rows), ..self }
    }

    pub fn name(self) -> String {
        format!("cell_{}_{}_{}", self.dx, self.dy, self.word).replace('-', "m")
    }
}

pub struct Strip {
    pub rows: u32,
    /// What `rule` is handed, after its place.
    pub arguments: BTreeSet<Read>,
}

impl Strip {
    pub const ONE_SITE: Self = Self { rows: 1, arguments: BTreeSet::new() };

    pub fn of(kernel: &Kernel) -> Self {
        let read = |instruction: &Instruction| match instruction {
            Instruction::Let(_, value) => Read::of(value),
            _ => None,
        };
        let strip = Self { rows: ROWS, arguments: kernel.code.iter().filter_map(read).collect() };
        let is_small = !kernel.has_loops() && kernel.size() <= LARGEST_KERNEL && strip.reads().len() <= MOST_READS;
        if is_small { strip } else { Self::ONE_SITE }
    }

    /// Counted from the first site.
    fn reads(&self) -> BTreeSet<Read> {
        (0..self.rows).flat_map(|row| self.arguments.iter().map(move |read| read.below(row))).collect()
    }

    /// `fn visit_sites(strip: u32)`. What it reads for sites beyond the band's end is never used.
    pub fn wgsl(&self, has_loops: bool) -> String {
        let guard = if has_loops { " & !follows_a_fault(place)" } else { "" };
        let mut source = format!("fn visit_sites(strip: u32) {{\nlet first = first_of_strip(strip, {}u);\n", self.rows);
        for read @ Read { dx, dy, word } in self.reads() {
            source += &format!("let {} = cell_word(first, {}u, {}u, {word}u);\n", read.name(), dx as u32, dy as u32);
        }
        for row in 0..self.rows {
            let arguments = String::from_iter(self.arguments.iter().map(|it| format!(", {}", it.below(row).name())));
            source += &format!(
                "{{ let place = first + vec2(0, {row});\n\
                 if in_band(place){guard} {{ note_fault(place, rule(place{arguments})); }} }}\n"
            );
        }
        source + "}\n"
    }
}
