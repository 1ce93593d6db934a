//! Golly's macrocell format: a quadtree whose nodes are shared, so a short file can hold an enormous pattern.

use super::reading::{MOST_RUNS, too_many_runs};
use super::{Reading, generation, lines, on_line};
use crate::error::refuse;
use crate::{Result, text};

const LEAF_LEVEL: u32 = 3;
const HIGHEST_LEVEL: u32 = 60;
/// A row of nodes is listed at each level on the way down, which must not take much memory.
const MOST_ABREAST: usize = 1 << 20;

enum Content {
    /// Eight rows of eight cells, with the westmost in bit 0.
    Leaf([u8; 8]),
    /// North-west, north-east, south-west and south-east, numbered from 1. 0 is empty.
    Quarters([usize; 4]),
}

/// A square with a side of 2 to the power `level`.
struct Node {
    level: u32,
    content: Content,
    /// How many runs it expands to, known before it is expanded.
    runs: u64,
}

pub fn read(text: &str, reading: &mut Reading) -> Result<()> {
    let (mut nodes, mut last_line) = (Vec::new(), 1);
    for (line, number) in lines(text).filter(|(line, _)| !line.is_empty()).skip(1) {
        on_line(number, || {
            if let Some(rule) = line.strip_prefix("#R") {
                reading.set_rule(rule, number)?;
            } else if let Some(given) = line.strip_prefix("#G") {
                reading.generation = generation(given)?;
            } else if !line.starts_with('#') {
                nodes.push(if line.starts_with(['.', '*', '$']) { leaf(line)? } else { branch(line, &nodes)? });
                last_line = number;
            }
            Ok(())
        })?;
    }
    let Some(root) = nodes.last() else { return Ok(()) };
    // Golly centres the root, but its rows count from 1.
    let half = 1 << (root.level - 1);
    reading.origin = Some([-half, 1 - half]);
    on_line(last_line, || {
        if root.runs > MOST_RUNS { Err(too_many_runs()) } else { expand(&nodes, &[(root, 0)], 0, reading) }
    })
}

fn leaf(line: &str) -> Result<Node> {
    let (mut rows, mut x, mut y) = ([0u8; 8], 0, 0);
    for letter in line.chars() {
        match letter {
            '$' => (x, y) = (0, y + 1),
            '.' => x += 1,
            '*' if x < 8 && y < 8 => {
                rows[y] |= 1 << x;
                x += 1;
            }
            _ => refuse!("{} is not a leaf of 8x8 cells", text::quoted(line)),
        }
    }
    let runs = rows.iter().map(|row| u64::from((row & !(row << 1)).count_ones())).sum();
    Ok(Node { level: LEAF_LEVEL, content: Content::Leaf(rows), runs })
}

fn branch(line: &str, nodes: &[Node]) -> Result<Node> {
    let numbers: Option<Vec<usize>> = line.split_whitespace().map(|number| number.parse().ok()).collect();
    let Some(&[level, nw, ne, sw, se]) = numbers.as_deref() else {
        refuse!("{} is not a node: a level and four earlier nodes", text::quoted(line));
    };
    if level <= LEAF_LEVEL as usize {
        refuse!("this is a macrocell file with more than two states, which is not supported");
    }
    if level > HIGHEST_LEVEL as usize {
        refuse!("a node of level {level} is larger than any world");
    }
    let mut runs = 0u64;
    for number in [nw, ne, sw, se].into_iter().filter(|number| *number != 0) {
        match nodes.get(number - 1) {
            None => refuse!("it refers to node {number}, which has not been defined"),
            Some(node) if node.level as usize + 1 != level => refuse!("node {number} is not of level {}", level - 1),
            Some(node) => runs = runs.saturating_add(node.runs),
        }
    }
    Ok(Node { level: level as u32, content: Content::Quarters([nw, ne, sw, se]), runs })
}

/// Adds the cells of nodes of one level that stand side by side, each with its column, in row order.
fn expand(nodes: &[Node], abreast: &[(&Node, i64)], y: i64, reading: &mut Reading) -> Result<()> {
    let Some((Node { level, .. }, _)) = abreast.first() else { return Ok(()) };
    if abreast.len() > MOST_ABREAST {
        refuse!("the pattern has more than {} squares of cells side by side", text::grouped(MOST_ABREAST as u64));
    }
    if *level == LEAF_LEVEL {
        for (row, (node, x)) in (0..8).flat_map(|row| abreast.iter().map(move |placed| (row, placed))) {
            let Content::Leaf(rows) = node.content else { continue };
            let mut living = (0..8).filter(|column| rows[row] >> column & 1 != 0);
            living.try_for_each(|column| reading.add(x + column, y + row as i64, 1))?;
        }
        return Ok(());
    }
    let half = 1i64 << (level - 1);
    for (pair, y) in [(0, y), (2, y + half)] {
        let mut halves = Vec::new();
        for (node, x) in abreast {
            let Content::Quarters(quarters) = node.content else { continue };
            let placed = [(quarters[pair], *x), (quarters[pair + 1], x + half)].into_iter();
            let found = placed.filter_map(|(number, x)| Some((&nodes[number.checked_sub(1)?], x)));
            // Empty nodes can be shared as endlessly as full ones.
            halves.extend(found.filter(|(node, _)| node.runs > 0));
        }
        expand(nodes, &halves, y, reading)?;
    }
    Ok(())
}
