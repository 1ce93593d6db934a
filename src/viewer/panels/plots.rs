//! Live plots of the statistics.

use egui::{Color32, RichText, Ui};
use egui_plot::{GridMark, Line, Plot, PlotPoint, PlotUi, VLine};

use crate::model::{Chart, Statistics};
use crate::text;
use crate::viewer::action::ViewState;
use crate::viewer::messages::{Cause, Mark, PaneStatus};
use crate::viewer::widgets::{ACCENT, color, spoken, swatch};

/// What a plot's title and key take.
const TRIMMINGS: f32 = 48.0;
const LOWEST: f32 = 90.0;

/// Shows the plots. As many as fit in `room` share it, and the rest are scrolled to.
pub fn show(state: &ViewState<'_>, ui: &mut Ui, room: f32) {
    let Some(shown @ PaneStatus { statistics: Some(statistics), scenario, .. }) = state.shown() else { return };
    let charts = scenario.about().looks.charts(&scenario.parameters);
    let sharing = ((room / (LOWEST + TRIMMINGS)) as usize).clamp(1, charts.len().max(1));
    let height = (room / sharing as f32 - TRIMMINGS).clamp(LOWEST, 0.75 * ui.available_width().max(2.0 * LOWEST));
    for chart in &charts {
        let header = egui::CollapsingHeader::new(RichText::new(spoken(chart.title)).strong()).default_open(true);
        header.show_unindented(ui, |ui| plot(ui, chart, shown, statistics, height));
    }
}

fn plot(ui: &mut Ui, chart: &Chart, shown: &PaneStatus, now: &Statistics, height: f32) {
    let across = ((ui.available_width() / 125.0) as usize).max(1);
    for lines in chart.lines.chunks(across) {
        ui.horizontal(|ui| {
            for (column, shade) in lines {
                let figure = now.count(column).map(text::grouped).or_else(|| now.value(column).map(text::rate));
                swatch(ui, color(*shade));
                let words = RichText::new(format!("{}: {}", spoken(column), figure.as_deref().unwrap_or("-")));
                ui.add(egui::Label::new(words.size(11.5)).truncate());
            }
        });
    }
    let jumps = jumps(shown);
    with_marks(frame(chart.title, shown, height), ui, shown, |plot| {
        for (column, shade) in &chart.lines {
            // As a band, two samples in one column of pixels would widen the line into a wedge.
            let line = Line::new(spoken(column), shown.series.line(column, None, &jumps)).allow_band(false);
            plot.line(line.color(color(*shade)).width(1.5));
        }
    });
}

/// The ticks at which something other than the model's rules changed the world.
pub fn jumps(shown: &PaneStatus) -> Vec<u64> {
    let mut ticks = Vec::from_iter(shown.marks.iter().map(|mark| mark.tick));
    ticks.sort_unstable();
    ticks
}

pub fn frame<'a>(name: &str, shown: &PaneStatus, height: f32) -> Plot<'a> {
    Plot::new(name)
        .height(height)
        .allow_zoom(false)
        .allow_scroll(false)
        .allow_drag(false)
        .allow_boxed_zoom(false)
        .allow_axis_zoom_drag(false)
        // With no width of its own, a plot of one sample would borrow one from its height.
        .include_x(shown.tick as f64)
        .include_x(shown.tick as f64 + 1.0)
        .include_y(0.0)
        .y_axis_min_width(34.0)
        .x_grid_spacer(|range| round_marks(range.bounds, 1.0))
        .y_grid_spacer(|range| round_marks(range.bounds, 0.001))
        .x_axis_formatter(|mark, _| short(mark.value))
        .y_axis_formatter(|mark, _| short(mark.value))
}

pub fn ink_of(cause: Cause) -> Color32 {
    match cause {
        Cause::Paint => Color32::from_gray(150),
        Cause::Rule => ACCENT,
        Cause::Event => Color32::from_rgb(255, 96, 96),
    }
}

/// A line for each of the first few that are close to the pointer. `distance` is in points.
pub fn nearby_marks(marks: &[Mark], distance: impl Fn(u64) -> f32) -> String {
    let near = marks.iter().filter(|mark| distance(mark.tick) < 4.0).take(6);
    near.map(|mark| format!("Tick {}: {}", text::grouped(mark.tick), mark.what)).collect::<Vec<_>>().join("\n")
}

/// With a line at each edit and event, and one at the present if that is not the end.
pub fn with_marks(plot: Plot<'_>, ui: &mut Ui, shown: &PaneStatus, contents: impl FnOnce(&mut PlotUi<'_>)) {
    let drawn = plot.show(ui, |plot| {
        contents(plot);
        for mark in shown.marks.iter() {
            let width = if mark.cause == Cause::Paint { 0.5 } else { 1.0 };
            plot.vline(VLine::new("", mark.tick as f64).color(ink_of(mark.cause)).width(width).allow_hover(false));
        }
        if shown.span.as_ref().is_some_and(|span| shown.tick < *span.end()) {
            plot.vline(VLine::new("", shown.tick as f64).color(Color32::WHITE).width(1.5).allow_hover(false));
        }
    });
    let x_of = |tick: u64| drawn.transform.position_from_point(&PlotPoint::new(tick as f64, 0.0)).x;
    let near =
        drawn.response.hover_pos().map(|pointer| nearby_marks(&shown.marks, |tick| (x_of(tick) - pointer.x).abs()));
    if let Some(near) = near.filter(|near| !near.is_empty()) {
        drawn.response.on_hover_text(near);
    }
}

/// An axis has room for about four letters.
fn short(value: f64) -> String {
    match value {
        ..0.0 => format!("-{}", short(-value)),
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
