//! Live plots of the statistics.

use egui::{RichText, Ui};
use egui_plot::{GridMark, Line, Plot};

use crate::model::{Chart, Statistics};
use crate::text;
use crate::viewer::action::Sight;
use crate::viewer::messages::Shown;
use crate::viewer::widgets::{color, spoken};

const OPEN_AT_FIRST: usize = 3;

pub fn show(sight: &Sight<'_>, ui: &mut Ui) {
    let Some(shown @ Shown { statistics: Some(statistics), scenario, .. }) = sight.shown() else { return };
    ui.add_space(6.0);
    for (position, chart) in scenario.about().looks.charts(&scenario.parameters).iter().enumerate() {
        let header =
            egui::CollapsingHeader::new(RichText::new(chart.title).strong()).default_open(position < OPEN_AT_FIRST);
        header.show_unindented(ui, |ui| plot(ui, chart, shown, statistics));
    }
}

fn plot(ui: &mut Ui, chart: &Chart, shown: &Shown, now: &Statistics) {
    ui.horizontal_wrapped(|ui| {
        for (column, shade) in &chart.lines {
            let figure = now.count(column).map(text::grouped).or_else(|| now.value(column).map(text::rate));
            let words = RichText::new(format!("{}: {}", spoken(column), figure.as_deref().unwrap_or("-")));
            ui.add(egui::Label::new(words.color(color(*shade))).extend());
        }
    });
    Plot::new(chart.title)
        .height(92.0)
        .allow_zoom(false)
        .allow_scroll(false)
        .allow_drag(false)
        .allow_boxed_zoom(false)
        .allow_axis_zoom_drag(false)
        // With no width of its own, a plot of one sample would borrow one from its height.
        .include_x(shown.tick as f64 + 1.0)
        .include_y(0.0)
        .y_axis_min_width(34.0)
        .x_grid_spacer(|range| round_marks(range.bounds, 1.0))
        .y_grid_spacer(|range| round_marks(range.bounds, 0.001))
        .x_axis_formatter(|mark, _| short(mark.value))
        .y_axis_formatter(|mark, _| short(mark.value))
        .show(ui, |plot| {
            for (column, shade) in &chart.lines {
                // As a band, two samples in one column of pixels would widen the line into a wedge.
                let line = Line::new(spoken(column), shown.series.line(column)).allow_band(false);
                plot.line(line.color(color(*shade)).width(1.5));
            }
        });
}

/// An axis has room for about four letters.
fn short(value: f64) -> String {
    match value {
        ..0.0 => String::new(),
        1e9.. => format!("{}G", (value / 1e9) as f32),
        1e6.. => format!("{}M", (value / 1e6) as f32),
        1e3.. => format!("{}k", (value / 1e3) as f32),
        _ => format!("{}", value as f32),
    }
}

/// Two or three marks at round numbers. egui_plot's own are powers of ten, of which a narrow plot often shows only 0.
fn round_marks((low, high): (f64, f64), finest: f64) -> Vec<GridMark> {
    let step_size = text::round_step(((high - low) / 3.0).max(finest));
    (0..4)
        .map(|mark| GridMark { value: ((low / step_size).ceil() + f64::from(mark)) * step_size, step_size })
        .filter(|mark| mark.value <= high)
        .collect()
}
