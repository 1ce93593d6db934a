//! The formats that spell out each cell: plaintext, dblife, Life 1.05 and Life 1.06.

use super::{LONGEST_RUN, Reading, lines, on_line, pair};
use crate::error::refuse;
use crate::{Result, text};

const ALIVE: [char; 4] = ['O', 'o', '*', 'X'];

pub fn is_row(line: &str) -> bool {
    line.chars().all(|letter| matches!(letter, '.' | ' ') || ALIVE.contains(&letter))
}

/// Such as `5k10h@!`, by which dblife moves its cursor before the rows.
pub fn is_command(line: &str) -> bool {
    let is_move = |letter: char| letter.is_ascii_digit() || "hjkl".contains(letter);
    line.strip_suffix('!').unwrap_or(line).strip_suffix('@').is_some_and(|moves| moves.chars().all(is_move))
}

fn is_remark(line: &str) -> bool {
    line.starts_with(['#', '!']) || is_command(line)
}

fn read_comment(line: &str, number: usize, reading: &mut Reading) -> Result<()> {
    match line.strip_prefix("#R ").or_else(|| line.strip_prefix("#r ")) {
        Some(rule) => reading.set_rule(rule, number),
        None => Ok(()),
    }
}

/// Plaintext; Life 1.05, which is plaintext in blocks that `#P` places; and dblife, whose letters may have counts.
pub fn read_rows(text: &str, reading: &mut Reading) -> Result<()> {
    let rows = text.lines().filter(|line| !line.trim().is_empty() && !is_remark(line.trim()));
    let spaces_are_cells = !rows.clone().any(|row| row.contains('.'));
    let indent = |row: &str| row.len() - row.trim_start().len();
    // A paste often loses the first row's indent.
    let mut indents = rows.clone().map(indent).enumerate().filter(|found| *found != (0, 0)).map(|(_, indent)| indent);
    let is_ragged = indents.clone().next().is_some_and(|first| indents.any(|indent| indent != first));
    if is_ragged && !spaces_are_cells {
        reading.warn("its rows are indented unevenly. Since it has dots for dead cells, the indents are ignored");
    }
    let margin = rows.clone().map(indent).min().unwrap_or(0);
    let [mut west, mut y] = [0, 0];
    for (whole, number) in text.lines().zip(1..) {
        let line = whole.trim();
        on_line(number, || {
            if let Some(position) = line.strip_prefix("#P") {
                [west, y] = if position.trim().is_empty() { [0, 0] } else { pair(position)? };
                reading.origin = Some([0, 0]);
                return Ok(());
            }
            if is_remark(line) {
                return read_comment(line, number, reading);
            }
            let row = if spaces_are_cells { whole.trim_end().get(margin..).unwrap_or(line) } else { line };
            y += 1;
            read_row(row, [west, y - 1], spaces_are_cells, reading)
        })?;
    }
    Ok(())
}

fn read_row(row: &str, [mut x, y]: [i64; 2], spaces_are_cells: bool, reading: &mut Reading) -> Result<()> {
    let mut count = None;
    let is_spaced_out = row.chars().skip(1).step_by(2).all(|letter| letter == ' ');
    for letter in row.chars() {
        if let Some(digit) = letter.to_digit(10) {
            if *count.insert(count.unwrap_or(0) * 10 + i64::from(digit)) > LONGEST_RUN {
                refuse!("a run is longer than any world");
            }
            continue;
        }
        let length = count.take().unwrap_or(1).max(1);
        match letter {
            '.' => {}
            ' ' if spaces_are_cells => {}
            ' ' if is_spaced_out => continue,
            ' ' => refuse!("it has both dots and spaces, so it is not clear which are dead cells"),
            _ if ALIVE.contains(&letter) => reading.add(x, y, length)?,
            _ => refuse!("{} is neither a dead cell (.) nor a living one (O or *)", text::quoted(&letter.to_string())),
        }
        x += length;
    }
    count.map_or(Ok(()), |count| refuse!("`{count}` is neither a dead cell (.) nor a living one (O or *)"))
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
