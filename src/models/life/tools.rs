//! Brushes, stamps and the inspector's facts.

use std::rc::Rc;

use super::pattern::Pattern;
use super::{Life, pattern_names, plane, rule, settings};
use crate::model::{
    Brush, BrushContext, BrushIcon, Cells, Edit, Fact, Parameters, Role, Scenario, Stamps, Surroundings, Tools,
};
use crate::world::{Direction, Edges, Grid, Rect, Site};
use crate::{Result, text};

const DRAW: usize = 0;

impl Tools for Life {
    fn brushes(&self, _: &Parameters) -> Vec<Brush> {
        vec![Brush::new("Draw", "Make cells alive", Role::Paint, BrushIcon::Icon('✏')), Brush::eraser("Kill cells")]
    }

    fn first_brush(&self) -> Option<(usize, u32)> {
        Some((DRAW, 1))
    }

    fn dab(&self, dab: &mut BrushContext<'_>, cells: &mut Cells) -> Result<()> {
        dab.fill(cells, (dab.stroke.brush == DRAW).then_some(&[1]));
        Ok(())
    }

    fn inspect(&self, around: &Surroundings, scenario: &Scenario) -> Result<Vec<Fact>> {
        // In row order, with the north-western cell highest.
        let bit_of = |(dx, dy): (i32, i32)| 1u32 << (4 - 3 * dy - dx);
        let is_alive = |direction: &Direction| around.neighbours[*direction as usize].as_deref() == Some(&[1]);
        let neighbours: u32 = Direction::ALL.into_iter().filter(is_alive).map(|it| bit_of(it.offset())).sum();
        let itself = u32::from(around.record[0]) * rule::CENTRE;
        let state = |alive: bool| if alive { "alive" } else { "dead" }.to_owned();
        Ok(vec![
            ("Now", state(itself != 0)),
            ("Living neighbours", text::grouped(neighbours.count_ones())),
            ("Next tick", state(settings::rule(&scenario.parameters)?.table[(neighbours | itself) as usize])),
        ])
    }
}

impl Stamps for Life {
    fn names(&self) -> &'static [&'static str] {
        &pattern_names::NAMES
    }

    /// Adds the pattern's living cells. It wraps round a torus, is moved clear of a wall, and is refused past the end
    /// of the plane.
    fn edits(&self, given: &str, site: Site, grid: Grid) -> Result<Vec<Edit>> {
        if grid == Grid::PLANE {
            return plane::start::stamp(Pattern::read(given)?, site);
        }
        let pattern = Rc::new(Pattern::read(given)?);
        let Rect { width, height, .. } = pattern.frame.centred().place_in(grid.size)?;
        // Each piece is where it starts in the pattern, where it starts in the world, and its length.
        let pieces = |middle: u32, length: u32, side: u32| {
            let start = match grid.edges {
                Edges::Torus => (middle + side - length / 2) % side,
                Edges::Walls | Edges::Plane => middle.saturating_sub(length / 2).min(side - length),
            };
            let before_edge = length.min(side - start);
            [(0, start, before_edge), (before_edge, 0, length - before_edge)]
        };
        let mut edits = Vec::new();
        for (from_y, to_y, rows) in pieces(site.y, height, grid.size.height()) {
            for (from_x, to_x, columns) in pieces(site.x, width, grid.size.width()) {
                let pattern = Rc::clone(&pattern);
                let change = move |cells: &mut Cells| {
                    let chunk = cells.rect();
                    let part = Rect { x: chunk.x - to_x + from_x, y: chunk.y - to_y + from_y, ..chunk };
                    for site in pattern.sites_within(Rect::new(0, 0, width, height), part) {
                        cells.record_mut(Site::new(site.x - from_x + to_x, site.y - from_y + to_y))[0] = 1;
                    }
                };
                edits.push(Edit { rect: Rect::new(to_x, to_y, columns, rows), change: Box::new(change) });
            }
        }
        Ok(edits)
    }
}
