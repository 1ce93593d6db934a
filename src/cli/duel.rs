//! `cellarium duel`.

use std::process::ExitCode;

use super::flags::name_and_value;
use super::view;
use crate::life::duel::{Mode, Settings};
use crate::run::scenario_file::{parse_seed, whole_number};
use crate::world::Size;
use crate::{Result, text};

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Computer {
    None,
    First,
    Second,
    Both,
}

#[derive(clap::Args)]
pub struct Args {
    /// 1v1, or survivor for Survivor vs Entropy. With it the game starts at once, and without it the settings show first
    #[arg(long)]
    mode: Option<Mode>,
    /// The sides that the computer plays
    #[arg(long, value_name = "SIDE", default_value = "second")]
    computer: Computer,
    /// The board, up to 64x64 [default: 24x16]
    #[arg(long, value_name = "WxH")]
    size: Option<Size>,
    /// The seed of the first board [default: drawn at random]
    #[arg(long, value_name = "N", value_parser = parse_seed)]
    seed: Option<u64>,
    /// Old cells outlast the Life rule, and cost more to kill
    #[arg(long)]
    immunity: bool,
    /// Set one of the game's numbers, such as rounds=30; repeatable
    #[arg(long, value_name = "NAME=VALUE")]
    set: Vec<String>,
}

impl Args {
    fn settings(&self) -> Result<Settings> {
        let defaults = Settings { immunity: self.immunity, ..Settings::new(self.mode.unwrap_or(Mode::OneVsOne)) };
        let mut settings =
            self.size.map_or_else(|| defaults.clone(), |size| defaults.resized(size.width(), size.height()));
        for assignment in &self.set {
            let (name, value) = name_and_value(assignment, "rounds=30")?;
            let numbers = settings.numbers();
            let index = text::choose("setting", name, &numbers.each_ref().map(|(name, ..)| *name))?;
            *numbers[index].1 = whole_number(name, value)?.min(u32::MAX.into()) as u32;
        }
        settings.check().map(|()| settings)
    }
}

#[cfg(feature = "viewer")]
pub fn main(args: &Args) -> Result<ExitCode> {
    use crate::viewer::{DuelSetup, Launch, open};
    let computer =
        [Computer::First, Computer::Second].map(|side| args.computer == side || args.computer == Computer::Both);
    let duel =
        Some(DuelSetup { settings: args.settings()?, computer, seed: args.seed, starts_at_once: args.mode.is_some() });
    let source = crate::run::Source::built_in("life")?;
    open(Launch { source, options: crate::Options::default(), color_mode: 0, speed: None, paused: false, duel })?
        .map_err(view::no_window)
}

#[cfg(not(feature = "viewer"))]
pub fn main(args: &Args) -> Result<ExitCode> {
    args.settings().and(Err(view::no_window(view::NOT_BUILT.to_owned())))
}
