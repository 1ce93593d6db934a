//! How a model file shows itself in the window, and its brushes.

use super::columns::Column;
use super::heredity::FileHeredity;
use crate::Result;
use crate::model::individuals::brushes;
use crate::model::individuals::colors::LabelColor;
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
    /// For each colour mode, any label that it shows.
    pub labels: Vec<Option<LabelColor>>,
}

impl Looks for FileLooks {
    /// The shades of a colour function are colours themselves.
    fn shading(&self, mode: u32, _: &Parameters, _: Option<&Statistics>) -> Shading {
        let plain = || Shading::plain(mode, vec![Rgb::EMPTY], Vec::new());
        self.labels[mode as usize].map_or_else(plain, |label| label.shading(mode))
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

pub struct FileTools {
    /// The file's own, each with the cell that it paints. Those that every model has come after them.
    pub brushes: Vec<(Brush, Vec<u32>)>,
    pub heredity: Option<&'static FileHeredity>,
}

impl Tools for FileTools {
    fn brushes(&self, parameters: &Parameters) -> Vec<Brush> {
        self.brushes.iter().map(|(brush, _)| brush.clone()).chain(PlainTools.brushes(parameters)).collect()
    }

    fn dab(&self, dab: &mut BrushContext<'_>, cells: &mut Cells) -> Result<()> {
        let role = self.brushes(dab.parameters)[dab.stroke.brush].role;
        match (self.brushes.get(dab.stroke.brush).map(|(_, cell)| bytemuck::cast_slice(cell)), self.heredity) {
            (Some(cell), Some(heredity)) => heredity.paint(cell, dab, cells)?,
            (Some(cell), None) => dab.fill(cells, Some(cell)),
            (None, Some(heredity)) if role == Role::Copy => brushes::paint_clones(heredity.layout, dab, cells)?,
            (None, _) => PlainTools::copy_or_erase(role, dab, cells)?,
        }
        Ok(())
    }

    fn inspect(&self, around: &Surroundings, scenario: &Scenario) -> Result<Vec<Fact>> {
        let Some(heredity) = self.heredity.filter(|_| !Cells::is_empty_record(&around.record)) else {
            return PlainTools.inspect(around, scenario);
        };
        Ok(heredity.fields.iter().map(|it| it.fact(&around.record)).chain(heredity.facts(&around.record)).collect())
    }
}
