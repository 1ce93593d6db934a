//! What models add to the command line: a command of their own, and flags for their outputs.

use std::num::NonZeroU64;
use std::path::PathBuf;
use std::process::ExitCode;

use clap::builder::PossibleValue;
use clap::parser::ValueSource;
use clap::{Arg, ArgAction, ArgGroup, ArgMatches, Command, ValueHint, value_parser};

use super::flags::positive;
use crate::error::refuse;
use crate::experiment::outputs::{OptionValue, OutputOption, OutputRequest, OutputSpec, OutputTable};
use crate::experiment::{OutputWriter, evolution, output_table};
use crate::model::{About, Registry};
use crate::{Error, Result};

/// A model's part in the [`Registry`].
pub struct ModelCommand {
    pub interface: fn() -> Command,
    pub run: fn(&ArgMatches, &Registry) -> Result<ExitCode>,
}

/// The flags that clap has already accepted, as a struct.
pub fn parsed<Args: clap::FromArgMatches>(given: &ArgMatches) -> Result<Args> {
    Args::from_arg_matches(given).map_err(Error::input)
}

fn flag(name: &'static str) -> Arg {
    Arg::new(name).long(name.trim_start_matches('-'))
}

fn option_flag(option: &OutputOption) -> Arg {
    let flag = flag(option.flag).help(option.help);
    match option.value {
        OptionValue::Switch => flag.action(ArgAction::SetTrue),
        OptionValue::Positive(name) => flag.value_name(name).value_parser(positive),
        OptionValue::Choice(kinds) => {
            let values = Vec::from_iter(kinds.iter().map(|kind| PossibleValue::new(kind.name).help(kind.help)));
            flag.value_name("KIND").value_parser(values).default_value(kinds[0].name).ignore_case(true)
        }
    }
}

/// Each output that has a flag, and each option, once, under the name of the models that have it.
fn tables(registry: &Registry) -> Vec<(&'static str, Vec<&'static OutputSpec>, Vec<&'static OutputOption>)> {
    let shared = &evolution::outputs::OUTPUTS;
    let flagged = |table: &'static OutputTable| table.files.iter().filter(|spec| spec.flag.is_some());
    let own = |(about, table): (&About, &'static OutputTable)| {
        let options = table.options.iter().filter(|option| shared.options.iter().all(|it| it.flag != option.flag));
        (about.name, flagged(table).filter(|spec| !shared.files.contains(spec)).collect(), options.collect())
    };
    let first = ("models with individuals", flagged(shared).collect(), shared.options.iter().collect());
    [first].into_iter().chain(registry.parts::<OutputTable>().map(own)).collect()
}

/// Gives `run` a flag for each of the models' outputs and options.
pub fn add_output_flags(mut run: Command, registry: &Registry) -> Command {
    for (models, files, options) in tables(registry) {
        run = run.next_help_heading(format!("Outputs of {models}"));
        for it in files.iter().filter_map(|spec| spec.flag.as_ref()) {
            let (action, suffix) =
                if it.is_repeatable { (ArgAction::Append, "; repeatable") } else { (ArgAction::Set, "") };
            let path = flag(it.name)
                .value_name(it.value_name)
                .value_hint(ValueHint::FilePath)
                .value_parser(value_parser!(PathBuf));
            run = run.arg(path.action(action).help(format!("{}{suffix}", it.help)));
        }
        for option in options {
            let group = format!("for {}", option.flag);
            run = run
                .group(ArgGroup::new(&group).multiple(true).args(option.goes_with))
                .arg(option_flag(option).requires(group));
        }
    }
    run
}

/// What writes the outputs that those flags ask of a world of `model`. `every` is the run's ticks between rows.
pub fn writers(given: &ArgMatches, registry: &Registry, model: &About, every: NonZeroU64) -> Result<Vec<OutputWriter>> {
    let (table, mut files) = (output_table(registry, model), Vec::new());
    for spec in tables(registry).into_iter().flat_map(|(_, files, _)| files) {
        for path in given.get_many::<PathBuf>(spec.label()).into_iter().flatten() {
            if !table.files.contains(spec) {
                let is_of_individuals = evolution::outputs::OUTPUTS.files.contains(spec);
                let why = if is_of_individuals { ", whose cells are not individuals with founders" } else { "" };
                refuse!("{} does not go with the model {}{why}", spec.label(), model.name);
            }
            files.push((spec, path.clone()));
        }
    }
    let chosen =
        table.options.iter().filter(|option| given.value_source(option.flag) == Some(ValueSource::CommandLine));
    let with_value =
        |option: &OutputOption| Some((option.flag, given.get_raw(option.flag)?.next()?.to_str()?.to_owned()));
    (table.writers)(&OutputRequest { files, options: chosen.filter_map(with_value).collect(), every })
}
