//! `cellarium duel`.

use std::process::ExitCode;

use clap::{Args, Command};

use crate::command_line::flags::name_and_value;
use crate::command_line::model_flags::{ModelCommand, parsed};
use crate::command_line::view;
use crate::model::Registry;
use crate::model::scenario_file::{parse_seed, whole_number};
use crate::models::life::Life;
use crate::models::life::duel::{Level, Mode, Settings};
use crate::world::Size;
use crate::{Result, text};

pub static COMMAND: ModelCommand = ModelCommand {
    interface: || {
        DuelFlags::augment_args(Command::new("duel"))
            .about("Play the two-player game of Life, against a person or the computer")
    },
    run: |given, registry| duel(&parsed(given)?, registry),
};

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Computer {
    None,
    First,
    Second,
    Both,
}

#[derive(clap::Args)]
struct DuelFlags {
    /// 1v1; or siege or survivor, for a long or a sudden Survivor vs Entropy. With it the game starts at once, and
    /// without it the settings show first
    #[arg(long, value_parser = defaults_of)]
    mode: Option<Settings>,
    /// How well the computer plays: easy, normal or hard [default: hard with --mode, and otherwise normal]
    #[arg(long)]
    level: Option<Level>,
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

fn defaults_of(mode: &str) -> Result<Settings> {
    let all = [Settings::new(Mode::OneVsOne), Settings::new(Mode::SurvivorVsEntropy), Settings::siege()];
    Ok(all[text::choose("mode", mode, &["1v1", "survivor", "siege"])?].clone())
}

impl DuelFlags {
    fn settings(&self) -> Result<Settings> {
        let defaults =
            Settings { immunity: self.immunity, ..self.mode.clone().unwrap_or(Settings::new(Mode::OneVsOne)) };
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

#[cfg(window)]
fn duel(flags: &DuelFlags, registry: &Registry) -> Result<ExitCode> {
    use crate::viewer::models::life::{Duel, DuelSetup};
    let setup = DuelSetup {
        settings: flags.settings()?,
        computer: [Computer::First, Computer::Second].map(|side| [side, Computer::Both].contains(&flags.computer)),
        level: flags.level.unwrap_or(if flags.mode.is_some() { Level::Hard } else { Level::Normal }),
        seed: flags.seed,
        starts_at_once: flags.mode.is_some(),
    };
    let launch = crate::viewer::Launch {
        game: Some(Box::new(Duel::new(setup))),
        ..crate::viewer::Launch::new(registry.clone(), crate::Scenario::of(&Life)?.into())
    };
    crate::viewer::open(launch)?.map_err(view::no_window)
}

#[cfg(not(window))]
fn duel(flags: &DuelFlags, _: &Registry) -> Result<ExitCode> {
    flags.settings().and(Err(view::no_window(view::NOT_BUILT.to_owned())))
}
