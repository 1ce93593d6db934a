//! How a model file shows itself in the window, and its brushes.

use super::columns::Column;
use crate::Result;
use crate::model::tools::PlainTools;
use crate::model::{
    Brush, BrushContext, Cells, Chart, Fact, Looks, Opening, Parameters, Scenario, Statistics, Surroundings, Tools,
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
        let Some((_, words)) = self.0.get(dab.stroke.brush) else {
            return PlainTools::copy_or_erase(self.brushes(dab.parameters)[dab.stroke.brush].role, dab, cells);
        };
        dab.fill(cells, Some(bytemuck::cast_slice(words)));
        Ok(())
    }

    fn inspect(&self, around: &Surroundings, scenario: &Scenario) -> Result<Vec<Fact>> {
        PlainTools.inspect(around, scenario)
    }
}
