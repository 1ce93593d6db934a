//! How a model file shows itself in the window, and its brushes.

use super::columns::Column;
use crate::Result;
use crate::error::refuse;
use crate::model::tools::PlainTools;
use crate::model::{
    Brush, BrushContext, Cells, Chart, Fact, Looks, Opening, Parameters, Role, Scenario, Statistics, Surroundings,
    Tools,
};
use crate::world::{Rgb, Shading};

/// More lines in one plot could not be told apart.
const MOST_LINES: usize = 8;

pub struct FileLooks {
    /// The name of each figure, with its columns.
    pub figures: Vec<(&'static str, Vec<Column>)>,
    pub ticks_per_second: f64,
}

impl Looks for FileLooks {
    /// For a colour function, whose shades are colours themselves.
    fn shading(&self, mode: u32, _: &Parameters, _: Option<&Statistics>) -> Shading {
        Shading::plain(mode, vec![Rgb::EMPTY], Vec::new())
    }

    fn charts(&self, _: &Parameters) -> Vec<Chart> {
        let chart = |(name, columns): &(&'static str, Vec<Column>)| {
            let hues = (0..MOST_LINES).map(|line| Rgb::on_wheel(0.64 + 0.38 * line as f32));
            Chart::new(name, columns.iter().map(|column| column.name).zip(hues))
        };
        std::iter::once(Chart::of("Population", &["population"])).chain(self.figures.iter().map(chart)).collect()
    }

    fn opening(&self, scenario: &Scenario) -> Opening {
        Opening { sites: scenario.size().rect(), ticks_per_second: self.ticks_per_second }
    }
}

/// The file's own brushes, each with the record that it paints. Those that every model has come after them.
pub struct FileTools(pub Vec<(Brush, Vec<u32>)>);

impl Tools for FileTools {
    fn brushes(&self, parameters: &Parameters) -> Vec<Brush> {
        self.0.iter().map(|(brush, _)| brush.clone()).chain(PlainTools.brushes(parameters)).collect()
    }

    fn dab(&self, dab: &mut BrushContext<'_>, cells: &mut Cells) -> Result<()> {
        let stroke = dab.stroke;
        let record = match (self.brushes(dab.parameters)[stroke.brush].role, &stroke.sample) {
            (Role::Paint, _) => Some(bytemuck::cast_slice(&self.0[stroke.brush].1)),
            (Role::Copy, Some(sample)) => Some(&sample.record[..]),
            (Role::Copy, None) => refuse!("pick a cell before painting copies of it"),
            _ => None,
        };
        dab.fill(cells, record);
        Ok(())
    }

    fn inspect(&self, around: &Surroundings, scenario: &Scenario) -> Result<Vec<Fact>> {
        PlainTools.inspect(around, scenario)
    }
}
