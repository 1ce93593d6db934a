//! The formats that spell out each cell: plaintext, Life 1.05 and Life 1.06.

use super::{Reading, lines, on_line, pair};
use crate::error::refuse;
use crate::{Result, text};

const ALIVE: [char; 4] = ['O', 'o', '*', 'X'];

pub fn is_row(line: &str) -> bool {
    line.chars().all(|letter| letter == '.' || ALIVE.contains(&letter))
}

fn read_comment(line: &str, number: usize, reading: &mut Reading) -> Result<()> {
    match line.strip_prefix("#R ").or_else(|| line.strip_prefix("#r ")) {
        Some(rule) => reading.set_rule(rule, number),
        None => Ok(()),
    }
}

/// Plaintext, and Life 1.05, which is plaintext in blocks that `#P` places.
pub fn read_rows(text: &str, reading: &mut Reading) -> Result<()> {
    let [mut west, mut y] = [0, 0];
    for (line, number) in lines(text) {
        on_line(number, || {
            if let Some(position) = line.strip_prefix("#P") {
                [west, y] = if position.trim().is_empty() { [0, 0] } else { pair(position)? };
                reading.origin = Some([0, 0]);
                return Ok(());
            }
            if line.starts_with(['#', '!']) {
                return read_comment(line, number, reading);
            }
            for (letter, x) in line.chars().zip(west..) {
                match letter {
                    '.' => {}
                    _ if ALIVE.contains(&letter) => reading.add(x, y, 1)?,
                    _ => refuse!(
                        "{} is neither a dead cell (.) nor a living one (O or *)",
                        text::quoted(&letter.to_string())
                    ),
                }
            }
            y += 1;
            Ok(())
        })?;
    }
    Ok(())
}

/// Life 1.06: a line for each living cell.
pub fn read_coordinates(text: &str, reading: &mut Reading) -> Result<()> {
    reading.origin = Some([0, 0]);
    lines(text).filter(|(line, _)| !line.is_empty()).try_for_each(|(line, number)| {
        on_line(number, || match line.starts_with('#') {
            true => read_comment(line, number, reading),
            false => pair(line).and_then(|[x, y]| reading.add(x, y, 1)),
        })
    })
}
