//! The colours of a field, which follow the range that it has in the world.

use crate::model::NumberKind;
use crate::text;
use crate::world::{Rgb, Shading};

const SIGN: u32 = 1 << 31;
/// Where whole numbers span no more than this, they are taken for states, and each has a colour of its own.
const STATES: i64 = 12;

/// A state keeps its colour whatever others there are.
pub fn color_of_state(state: i64) -> Rgb {
    const HUES: [f32; STATES as usize] = [0.47, 0.27, 0.70, 0.07, 0.42, 0.88, 0.55, 0.17, 0.79, 0.98, 0.34, 0.66];
    if state == 0 { Rgb::EMPTY } else { Rgb::on_wheel(HUES[state.rem_euclid(STATES) as usize]) }
}

/// Round ends change seldom, so that a video does not flicker.
fn rounded_outwards(low: f64, high: f64) -> [f64; 2] {
    let step = text::round_step(if high > low { high - low } else { high.abs().max(1.0) } / 5.0);
    let low = (low / step).floor() * step;
    [low, ((high / step).ceil() * step).max(low + step)]
}

/// `extremes` are the greatest of what the library's `extremes` gave for each site.
pub fn shading(mode: u32, kind: NumberKind, extremes: [u32; 2]) -> Shading {
    let ranks = [!extremes[0], extremes[1]];
    if kind == NumberKind::Float {
        let number = |rank: u32| f64::from(f32::from_bits(if rank >= SIGN { rank ^ SIGN } else { !rank }));
        let [low, high] = if extremes == [0; 2] { [0.0; 2] } else { ranks.map(number) };
        let ends = rounded_outwards(low, high).map(|end| (end as f32 + 0.0).clamp(f32::MIN, f32::MAX).to_bits());
        return Shading::strip(mode, ends, ends.map(|end| kind.spell(end)), Rgb::on_ramp);
    }
    let zero = if kind == NumberKind::Signed { i64::from(SIGN) } else { 0 };
    let rank = |number: i64| (number + zero).clamp(0, u32::MAX.into()) as u32;
    let [low, high] = ranks.map(|rank| i64::from(rank) - zero);
    if high - low > STATES || high.max(-low) > 4 * STATES {
        let ends = rounded_outwards(low as f64, high as f64).map(|end| rank(end.round() as i64));
        let words = ends.map(|end| (i64::from(end) - zero).to_string());
        let mut shading = Shading::strip(mode, ends, words, Rgb::on_ramp);
        // Where 0 has a step to itself, it looks empty.
        if ends[0] == rank(0) && ends[1] - ends[0] < Shading::STEPS {
            shading.palette[1] = Rgb::EMPTY;
        }
        return shading;
    }
    let name = |state: i64| kind.spell(state as u32);
    let swatches = (low..=high).map(|state| (color_of_state(state), name(state))).collect();
    let palette = vec![Rgb::EMPTY; 1 + Shading::STEPS as usize];
    let mut shading = Shading { low: rank(low), high: rank(high), ..Shading::plain(mode, palette, swatches) };
    for state in low..=high {
        let step = shading.ramp_step(rank(state));
        shading.palette[1 + step as usize] = color_of_state(state);
    }
    shading
}
