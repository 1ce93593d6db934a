//! `cellarium models`.

use std::process::ExitCode;

use serde_json::{Value, json};

use super::console::{columns, print};
use crate::Result;
use crate::model::library::Group;
use crate::model::{Field, NumberKind, Parameter, Registry, Scenario, file};

#[derive(clap::Args)]
pub struct Args {
    /// Show only this model, with its parameters. It may be one of the library, or a model file
    #[arg(value_hint = clap::ValueHint::FilePath)]
    model: Option<String>,
    /// Print the list as one JSON object
    #[arg(long)]
    json: bool,
}

pub fn main(args: &Args, registry: &Registry) -> Result<ExitCode> {
    let models = match &args.model {
        Some(name) if file::is_named_so(name) => vec![file::open(name.as_ref())?],
        Some(name) => vec![registry.find(name)?],
        None => registry.all(),
    };
    let scenarios = models.into_iter().map(Scenario::of).collect::<Result<Vec<_>>>()?;
    let library = if args.model.is_none() { registry.library } else { &[] };
    if args.json {
        let models = scenarios.iter().map(as_json).collect::<Result<Vec<_>>>()?;
        print(json!({ "models": models, "library": Vec::from_iter(library.iter().flat_map(group_as_json)) }))?;
    } else {
        print(Vec::from_iter(scenarios.iter().map(as_text).chain(library.iter().map(group_as_text))).join("\n\n"))?;
    }
    Ok(ExitCode::SUCCESS)
}

fn group_as_json(group: &Group) -> impl Iterator<Item = Value> {
    group.models.iter().map(|it| {
        let (title, watch, credit) = (it.title(), it.what_to_watch(), it.credit());
        json!({ "name": it.name, "group": group.title, "title": title, "watch": watch, "credit": credit })
    })
}

fn group_as_text(group: &Group) -> String {
    let rows =
        Vec::from_iter(group.models.iter().map(|it| vec![format!("    {}", it.name), it.what_to_watch().into()]));
    format!("The library: {}\n{}", group.title.to_lowercase(), columns(&rows))
}

/// As WGSL spells a number's type, with a count for several.
fn type_of(field: &Field) -> String {
    let number = match field.kind {
        NumberKind::Unsigned => format!("u{}", 8 * field.bytes),
        NumberKind::Signed => "i32".to_owned(),
        NumberKind::Float => "f32".to_owned(),
        NumberKind::Bool => "bool".to_owned(),
    };
    if field.is_list { format!("{} × {number}", field.count) } else { number }
}

/// `scenario` has a model's defaults.
pub fn as_json(scenario: &Scenario) -> Result<Value> {
    let about = scenario.about();
    let parameter = |it: &Parameter| {
        let default = Value::from(&it.default_value()?);
        Ok(
            json!({ "name": it.name, "help": it.help, "default": default, "allowed": it.kind.to_string(), "live": it.live, "zoned": it.is_zoned }),
        )
    };
    Ok(json!({
        "name": about.name,
        "help": about.help,
        "width": about.size.width(),
        "height": about.size.height(),
        "edges": about.edges.to_string(),
        "parameters": about.parameters.iter().map(parameter).collect::<Result<Vec<_>>>()?,
        "fields": Vec::from_iter(about.fields.iter().map(|it| json!({ "name": it.name, "type": type_of(it) }))),
        "colors": about.colors.iter().map(|it| json!({ "name": it.name, "help": it.help })).collect::<Vec<_>>(),
        "statistics": scenario.columns(),
        "presets": about.presets.iter().map(|it| json!({ "name": it.name, "help": it.help() })).collect::<Vec<_>>(),
    }))
}

pub fn as_text(scenario: &Scenario) -> String {
    let about = scenario.about();
    // Parameters are not in columns, since a default can be as long as a line.
    let parameter = |it: &Parameter| {
        let live = if it.live { "; can change during a run" } else { "" };
        let zoned = if it.is_zoned { format!("; a zone's own is zoneN.{}", it.name) } else { String::new() };
        let help = if it.help.is_empty() { String::new() } else { format!("\n        {}", it.help) };
        format!("    {} = {}{help}\n        ({}{live}{zoned})", it.name, it.default, it.kind)
    };
    let row = |name: &str, help: &str| vec![format!("    {name}"), help.to_owned()];
    let (statistics, brushes) = (scenario.columns(), scenario.brushes());
    let sections = [
        ("Parameters (--set)", about.parameters.iter().map(parameter).collect::<Vec<_>>().join("\n")),
        ("Fields (--export)", columns(&Vec::from_iter(about.fields.iter().map(|it| row(it.name, &type_of(it)))))),
        ("Colours (--color)", columns(&about.colors.iter().map(|it| row(it.name, it.help)).collect::<Vec<_>>())),
        (
            "Statistics (--stats)",
            Vec::from_iter(statistics.chunks(6).map(|names| format!("    {}", names.join(", ")))).join(",\n"),
        ),
        ("Brushes", columns(&brushes.iter().map(|it| row(&it.name, it.help)).collect::<Vec<_>>())),
        ("Presets", columns(&about.presets.iter().map(|it| row(it.name, it.help())).collect::<Vec<_>>())),
    ];
    let head =
        format!("{}: {}\n  The default world is {} with edges {}.", about.name, about.help, about.size, about.edges);
    let sections = sections.iter().filter(|(_, lines)| !lines.is_empty());
    sections.fold(head, |text, (title, lines)| format!("{text}\n  {title}\n{lines}"))
}
