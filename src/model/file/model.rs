//! A model file as a [`Model`].

use std::sync::OnceLock;

use super::columns::Column;
use super::compile::{CellBrush, Compiled};
use super::cpu::Cpu;
use super::event_actions::FileEvents;
use super::heredity::{self, FileHeredity};
use super::interpreter::{Environment, Interpreter, Neighbourhood};
use super::kernel::Kernel;
use super::looks::{FileLooks, FileTools};
use super::members::Member;
use super::overrides::{Allowed, FileParameter};
use super::reference::Reference;
use super::source::Source;
use super::{op, ramps};
use crate::error::refuse;
use crate::model::individuals::labels;
use crate::model::library::{Group, LIBRARY};
use crate::model::{
    About, Answer, Brush, BrushIcon, Executor, Fault, FaultCode, Field, HostBackend, Kind, Model, Named, NumberKind,
    Parameter, Parameters, Probe, Program, Role, Scenario, Setup, Statistic, Statistics, Tally, UserCode,
};
use crate::world::{Rgb, Shading, Size, View};
use crate::{Error, Result, text};

/// The sums of a census have 64 bits, and each site adds up to 32.
const MOST_SITES: u64 = 1 << 32;
/// The most instructions for the samples of one texel. With loops, those must stay within lavapipe's rounds.
const TEXEL_COST: u64 = 1 << 22;
const TEXEL_COST_WITH_LOOPS: u64 = 50_000;

/// A model's description must outlive every world and error that names it, so it is never freed.
fn kept<T>(value: T) -> &'static T {
    Box::leak(Box::new(value))
}

fn kept_text(text: &str) -> &'static str {
    text.to_owned().leak()
}

/// What has to be known of a colour mode without compiling the file again.
struct Mode {
    /// For a field, the kind of number that it is coloured by.
    ramp: Option<NumberKind>,
    most_samples: u32,
}

pub struct FileModel {
    source: &'static Source,
    /// It refers to this model, and so is set last.
    about: OnceLock<&'static About>,
    looks: FileLooks,
    heredity: Option<&'static FileHeredity>,
    modes: Vec<Mode>,
    can_fault: bool,
    has_tables: bool,
    is_slow_to_compile: bool,
    cost: u64,
}

fn parameter(declared: &FileParameter, position: usize, compiled: &Compiled) -> Parameter {
    let kind = match &declared.allowed {
        Allowed::Choices(names) => Kind::Choice(Vec::from_iter(names.iter().map(|name| kept_text(name))).leak()),
        Allowed::Other(kind) => *kind,
    };
    let shapes_start = compiled.used_by_start.contains(&position);
    let live = compiled.used_later.contains(&position) || !shapes_start;
    let [name, default, help] = [&declared.name, &declared.default, &declared.help].map(|text| kept_text(text));
    Parameter { live, shapes_start: live && shapes_start, ..Parameter::new(name, kind, default, help) }
}

fn field(member: &Member) -> Field {
    let (count, is_list) = (member.words().len(), !member.is_single());
    Field { count, is_list, kind: member.kind, ..Field::single(kept_text(&member.name), 4 * member.first, 4) }
}

/// The colour that a brush's cell has among empty sites, in the first mode.
fn color_of(brush: &CellBrush, compiled: &Compiled, constants: &[u32]) -> Rgb {
    let mode = &compiled.modes[0];
    let mut interpreter = Interpreter::new(&mode.paint.routine, Environment { constants, ..Environment::default() });
    let cells = &|offset, word: u32| if offset == [0; 2] { brush.words[word as usize] } else { 0 };
    let shades = interpreter.call([0; 2], Neighbourhood { cells, ..Neighbourhood::EMPTY }).ok();
    match shades.filter(|_| mode.field.is_none() && mode.label.is_none()).and_then(|mut shades| shades.next()) {
        Some(shade) => Rgb::of_direct_shade(shade),
        None => ramps::color_of_state((brush.words[0] as i32).into()),
    }
}

/// `WIRE_HEAD` becomes `Wire head`.
fn spoken(name: &str) -> String {
    let mut letters = name.chars().map(|letter| if letter == '_' { ' ' } else { letter });
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters.flat_map(char::to_lowercase)).collect()
}

impl FileModel {
    pub fn new(name: &str, text: &str) -> Result<&'static Self> {
        let compiled = super::source::compile(text)?;
        let described = compiled.parameters.iter().enumerate();
        let mut parameters =
            Vec::from_iter(described.map(|(position, declared)| parameter(declared, position, &compiled)));
        parameters.extend(compiled.genetics.iter().flat_map(|genetics| heredity::parameters(genetics.mutates)));
        let defaults = Vec::from_iter(compiled.parameters.iter().map(|declared| declared.word));
        let constants = compiled.constants(compiled.heading.size, defaults).map_err(|it| it.into_error(text))?;

        let columns = |figure: &Member| {
            let columns = figure.column_names().map(|name| Column { name: kept_text(&name), kind: figure.kind });
            (kept_text(&figure.name), columns.collect())
        };
        let modes = compiled.modes.iter().map(|mode| {
            let (field, kernel) =
                (mode.field.as_ref().map(|(position, _)| &compiled.fields[*position]), &mode.paint.kernel);
            let budget = if kernel.has_loops() { TEXEL_COST_WITH_LOOPS } else { TEXEL_COST };
            Mode {
                ramp: field.map(|field| if field.is_single() { field.kind } else { NumberKind::Float }),
                most_samples: (budget / kernel.cost.max(1)).isqrt().clamp(1, View::MOST_SAMPLES.into()) as u32,
            }
        });
        let source = kept(Source::new(kept_text(name), kept_text(text), &compiled));
        let (layout, fields) = (compiled.layout(), &*Vec::from_iter(compiled.fields.iter().map(field)).leak());
        let this = kept(Self {
            source,
            heredity: compiled.needs.has_individuals.then(|| kept(FileHeredity { source, layout, fields })),
            about: OnceLock::new(),
            looks: FileLooks {
                figures: compiled.figures.iter().map(columns).collect(),
                ticks_per_second: compiled.heading.ticks_per_second,
                labels: compiled.modes.iter().map(|mode| mode.label).collect(),
            },
            modes: modes.collect(),
            can_fault: compiled.can_fault(),
            has_tables: compiled.recipe.has_tables(),
            is_slow_to_compile: compiled.kernels().any(Kernel::is_slow_to_compile),
            cost: compiled.cost(),
        });
        this.about.get_or_init(|| kept(this.describe(&compiled, fields, parameters.leak(), &constants)));
        Ok(this)
    }

    fn describe(
        &'static self,
        compiled: &Compiled,
        fields: &[Field],
        parameters: &'static [Parameter],
        constants: &[u32],
    ) -> About {
        let brush = |brush: &CellBrush| {
            let icon = BrushIcon::Swatch(color_of(brush, compiled, constants));
            (Brush::new(spoken(&brush.name), kept_text(&brush.help), Role::Paint, icon), brush.words.clone())
        };
        let colors = compiled.modes.iter().map(|mode| Named::new(kept_text(&mode.name), kept_text(&mode.help)));
        let (heredity, heading) = (self.heredity, &compiled.heading);
        let fields =
            Vec::from_iter(fields.iter().copied().chain(heredity.into_iter().flat_map(FileHeredity::more_fields)))
                .leak();
        let events = FileEvents { has_individuals: heredity.is_some(), warnings: compiled.warnings.clone() };
        About {
            size: heading.size,
            edges: heading.edges,
            parameters,
            most_sites: if heredity.is_some() { labels::MOST_SITES } else { MOST_SITES },
            record_bytes: 4 * compiled.record_words(),
            streams: Vec::from_iter(compiled.streams().into_iter().map(|stream| ("", stream))).leak(),
            census: vec![Tally::Sum; compiled.census.kernel.outputs.len()].leak(),
            reach: compiled.needs.reach,
            multiple: heading.multiple,
            tools: kept(FileTools { brushes: compiled.brushes.iter().map(brush).collect(), heredity }),
            heredity: heredity.map(|it| it as _),
            cell_files: heredity.map(|it| it as _),
            importer: heredity.map(|it| it as _),
            event_actions: Some(kept(events)),
            code: Some(self),
            targets: Group::models_of(&LIBRARY).find(|it| it.text == self.source.text).map_or(&[], |it| it.targets),
            ..About::new(self.source.name, kept_text(&heading.help), fields, Vec::from_iter(colors).leak(), &self.looks)
        }
    }

    fn columns(&self) -> impl Iterator<Item = Column> {
        self.looks.figures.iter().flat_map(|(_, columns)| columns).copied()
    }
}

impl Model for FileModel {
    fn about(&self) -> &'static About {
        self.about.wait()
    }

    /// Tables are not worked out here, since this is asked for each round of each event before a run.
    fn check(&self, size: Size, parameters: &Parameters) -> Result<()> {
        let (multiple, name) = (self.about().multiple, self.source.name);
        if size.rounded_up_to(multiple) != size {
            refuse!(
                "{name} needs sides that are multiples of {multiple}, such as {}, not {size}",
                size.rounded_up_to(multiple)
            );
        }
        self.heredity.map_or(Ok(()), |heredity| heredity.check_parameters(parameters))
    }

    fn check_record(&self, record: &[u8]) -> Result<(), &'static str> {
        for field in self.about().fields {
            let mut words = field.values(record);
            match field.kind {
                NumberKind::Bool if words.any(|word| word > 1) => {
                    return Err("has a `bool` that is neither true nor false");
                }
                NumberKind::Float if words.any(|word| op::bits_of(f32::from_bits(word)) != word) => {
                    return Err("has a NaN with other bits than NaN always has");
                }
                _ => {}
            }
        }
        self.heredity.map_or(Ok(()), |heredity| heredity.check_record(record))
    }

    fn program(&self, size: Size, parameters: &Parameters) -> Result<Program> {
        let file = self.source.loaded()?;
        let (constants, spared) = (file.constants(size, parameters)?, file.spared(parameters));
        Ok(file.compiled.program(self.source, self.about().colors, size, (&constants, spared.as_ref())))
    }

    fn host_engine(&self, setup: &Setup<'_>, backend: HostBackend) -> Result<Box<dyn Executor>> {
        Ok(match backend {
            HostBackend::Reference => Box::new(Reference::new(self.source.loaded()?, setup)?),
            HostBackend::Cpu => Box::new(Cpu::new(self.source.loaded()?, setup)?),
        })
    }

    fn host_bytes(&self, size: Size, backend: HostBackend) -> u64 {
        let most_bytes = if backend == HostBackend::Cpu { Cpu::most_bytes } else { Reference::most_bytes };
        self.source.loaded().map_or(0, |file| most_bytes(&file.compiled, size))
    }

    /// Genes need not move, so only the cells count.
    fn traffic(&self, scenario: &Scenario, _: u64, _: &[u64]) -> f64 {
        let bytes = self.heredity.map_or(self.about().record_bytes, |heredity| heredity.layout.cell_span().len());
        2.0 * scenario.size().area() as f64 * bytes as f64
    }

    fn statistics(&self, _: &Scenario, census: &[u64], _: &[u64]) -> Statistics {
        let mut rest = &census[1..];
        let total = |column: Column| Some((column.name, column.total(rest.split_off(..column.sums())?)));
        Statistics::new(
            [("population", Statistic::Count(census[0]))].into_iter().chain(self.columns().filter_map(total)),
        )
    }
}

impl UserCode for FileModel {
    fn text(&self) -> &'static str {
        self.source.text
    }

    fn can_fault(&self) -> bool {
        self.can_fault
    }

    fn has_tables(&self) -> bool {
        self.has_tables
    }

    fn check_tables(&self, size: Size, parameters: &Parameters) -> Result<()> {
        self.source.loaded()?.constants(size, parameters).map(drop)
    }

    fn cost(&self) -> u64 {
        self.cost
    }

    fn is_slow_to_compile(&self) -> bool {
        self.is_slow_to_compile
    }

    fn explain(&self, fault: Fault) -> Error {
        let when = format!("at tick {}, site ({}, {}),", text::grouped(fault.tick), fault.column, fault.row);
        if fault.code == FaultCode::CUT_SHORT {
            return Error::input(format!(
                "{when} the driver ended the loops of {} too soon. The backend cpu runs them whole",
                self.source.name
            ));
        }
        match self.source.loaded() {
            Ok(file) => {
                file.compiled.faults.mistake(fault.code, &when).into_error(file.text).of_file(file.name.as_ref())
            }
            Err(error) => error,
        }
    }

    fn range(&self, mode: usize) -> Option<Probe> {
        self.modes[mode].ramp.map(|_| Probe { name: self.about.wait().colors[mode].name, answer: Answer::Greatest(2) })
    }

    fn ramp(&self, mode: usize, extremes: &[u64]) -> Shading {
        let kind = self.modes[mode].ramp.unwrap_or(NumberKind::Unsigned);
        ramps::shading(mode as u32, kind, [extremes[0] as u32, extremes[1] as u32])
    }

    fn most_samples(&self, mode: usize) -> u32 {
        self.modes[mode].most_samples
    }
}
