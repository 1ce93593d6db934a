//! From a model file's text to all that the backends need of it.

use std::collections::VecDeque;
use std::ops::Range;
use std::sync::{Arc, Mutex, PoisonError};

use naga::{Function, Handle};

use super::constants::{Recipe, TableError};
use super::faults::FaultPlaces;
use super::folding;
use super::front::{self, Description, Parsed};
use super::functions::Functions;
use super::heading::Heading;
use super::ir::{Query, Routine};
use super::kernel::Kernel;
use super::lower::{Caller, Lowered, Lowering, ParameterSet};
use super::members::Member;
use super::mistake::{Checked, Mistake, mistake};
use super::names::Names;
use super::needs::Needs;
use super::optimize::Optimizer;
use super::overrides::{self, FileParameter};
use crate::model::individuals::colors::LabelColor;
use crate::model::individuals::mix::SHARES;
use crate::model::individuals::{RecordLayout, genomes};
use crate::text;
use crate::world::Size;

/// The most GPU instructions in one kernel. A driver may take half a minute to compile that many.
const LARGEST_KERNEL: u64 = 60_000;
/// Sorting this many arrivals at each of a thread's sites stays within the rounds that any driver allows.
const FEW_ROUTES: u32 = 400;
/// Events may go back and forth among a few settings, and each is checked before it runs.
const REMEMBERED_CONSTANTS: usize = 8;

/// One function that the engine calls, as the reference runs it and as the other backends do.
pub struct Code {
    pub routine: Routine,
    pub kernel: Kernel,
}

pub struct ColorMode {
    pub name: String,
    pub help: String,
    pub paint: Code,
    /// For a field, its position in `Cell`, and the code that finds its range.
    pub field: Option<(usize, Code)>,
    pub label: Option<LabelColor>,
}

/// Where the genes of individuals come from.
pub struct Genetics {
    pub founder_gene: Code,
    pub mutate: Code,
    /// Whether the file has a `mutate` that can be called.
    pub mutates: bool,
}

impl Genetics {
    pub fn kernels(&self) -> [&Kernel; 2] {
        [&self.founder_gene.kernel, &self.mutate.kernel]
    }
}

pub struct CellBrush {
    pub name: String,
    pub help: String,
    pub words: Vec<u32>,
}

/// A world's size and the words of its parameters.
type Settings = (Size, Vec<u32>);

pub struct Compiled {
    pub heading: Heading,
    pub parameters: Vec<FileParameter>,
    /// The parameters that the start depends on, and those that anything else does.
    pub used_by_start: ParameterSet,
    pub used_later: ParameterSet,
    pub fields: Vec<Member>,
    /// What is summed for the statistics.
    pub figures: Vec<Member>,
    pub brushes: Vec<CellBrush>,
    pub needs: Needs,
    /// `None` for a file with no individuals.
    pub genetics: Option<Genetics>,
    pub warnings: Vec<String>,
    pub start: Option<Code>,
    /// `tick`, and then any `settle`.
    pub passes: Vec<Code>,
    pub census: Code,
    pub modes: Vec<ColorMode>,
    pub faults: FaultPlaces,
    pub recipe: Recipe,
    constants: Mutex<VecDeque<(Settings, Arc<[u32]>)>>,
}

struct Compiler<'a> {
    lowering: Lowering<'a>,
    optimizer: Optimizer,
    used: ParameterSet,
}

impl Compiler<'_> {
    fn code(&mut self, (routine, uses): Lowered, span: Option<Range<usize>>) -> Checked<Code> {
        self.used.extend(uses);
        match self.optimizer.kernel(&routine, &mut self.lowering.recipe) {
            Some(kernel) if kernel.size() <= LARGEST_KERNEL => Ok(Code { routine, kernel }),
            _ => mistake!(
                span,
                "once its calls are expanded, this is more than {} instructions for a GPU. Put what repeats in a loop",
                text::grouped(LARGEST_KERNEL)
            ),
        }
    }

    fn span_of(&self, function: Handle<Function>) -> Option<Range<usize>> {
        let parsed = self.lowering.parsed;
        parsed.outline.span_of(parsed.unit.module.functions[function].name.as_deref()?)
    }

    fn rule(&mut self, caller: Caller, function: Handle<Function>, first: &Member) -> Checked<Code> {
        let lowered = self.lowering.rule(caller, function, first)?;
        self.code(lowered, self.span_of(function))
    }

    fn genetics(&mut self, functions: &Functions) -> Checked<Genetics> {
        let genes = self.lowering.needs.genes;
        let mut code = |function: Option<Handle<Function>>, most| {
            let lowered = self.lowering.genetics(function.filter(|_| genes != 0), most)?;
            self.code(lowered, function.and_then(|function| self.span_of(function)))
        };
        Ok(Genetics {
            founder_gene: code(functions.founder_gene, genes.saturating_sub(1))?,
            mutate: code(functions.mutate, u16::MAX.into())?,
            mutates: functions.mutate.is_some() && genes != 0,
        })
    }

    fn modes(&mut self, functions: &Functions, fields: &[Member]) -> Checked<Vec<ColorMode>> {
        let (mut modes, mut names) = (Vec::new(), Names::default());
        let labels =
            [LabelColor::Lineage, LabelColor::Founder].map(|it| self.lowering.needs.has_individuals.then_some(it));
        labels.iter().flatten().for_each(|label| names.take(label.named().name));
        fields.iter().try_for_each(|field| names.add("a field or a colour mode", &field.name, field.span.clone()))?;
        for color in &functions.colors {
            let (span, lowered) = (self.span_of(color.handle), self.lowering.color(color.handle)?);
            names.add("a field or a colour mode", &color.name, span.clone())?;
            let help = if color.help.is_empty() { "The file's own colours".to_owned() } else { color.help.clone() };
            modes.push(ColorMode {
                name: color.name.clone(),
                help,
                paint: self.code(lowered, span)?,
                field: None,
                label: None,
            });
        }
        for color in labels.into_iter().flatten() {
            let (named, lowered) = (color.named(), self.lowering.label_color(color)?);
            let (name, help, paint) = (named.name.to_owned(), named.help.to_owned(), self.code(lowered, None)?);
            modes.push(ColorMode { name, help, paint, field: None, label: Some(color) });
        }
        for (position, field) in fields.iter().enumerate() {
            let (paint, range) = (self.lowering.field_color(field)?, self.lowering.field_range(field)?);
            let (paint, range) = (self.code(paint, None)?, self.code(range, None)?);
            let plain = format!("The {}field {}", if field.is_single() { "" } else { "length of the " }, field.name);
            let help = if field.help.is_empty() { plain } else { field.help.clone() };
            modes.push(ColorMode {
                name: field.name.clone(),
                help,
                paint,
                field: Some((position, range)),
                label: None,
            });
        }
        Ok(modes)
    }

    fn brushes(&mut self) -> Checked<Vec<CellBrush>> {
        let (parsed, mut brushes) = (self.lowering.parsed, Vec::new());
        for declaration in parsed.outline.declarations.iter().filter(|it| it.keyword == "const") {
            let help = Description::read(parsed.outline.text, &declaration.comment, &[])?.help();
            let mut constants = parsed.unit.module.constants.iter().map(|(_, constant)| constant);
            let found = constants.find(|it| it.name.as_deref() == Some(declaration.name));
            if let Some(cell) =
                found.filter(|it| Some(it.ty) == parsed.unit.cell() && !declaration.comment.0.is_empty())
            {
                brushes.push(CellBrush {
                    name: declaration.name.to_owned(),
                    help,
                    words: self.lowering.constant(cell.init)?,
                });
            }
        }
        Ok(brushes)
    }
}

/// The members of `Cell`, and those of what `measure` returns.
fn fields_and_figures(parsed: &Parsed<'_>, functions: &Functions) -> Checked<[Vec<Member>; 2]> {
    let fields = parsed.unit.cell().map_or(Ok(Vec::new()), |cell| Member::all_of(parsed, cell))?;
    if let Some(first) = fields.first().filter(|first| !first.is_single()) {
        mistake!(
            first.span.clone(),
            "the first field must be one number, since a site is occupied where that is not 0"
        );
    }
    let measured = functions.measure.and_then(|measure| parsed.unit.module.functions[measure].result.as_ref());
    let figures = measured.map_or(Ok(fields.clone()), |result| Member::all_of(parsed, result.ty))?;
    let (mut of_fields, mut of_columns) = (Names::default(), Names::default());
    fields.iter().try_for_each(|field| of_fields.add("a field", &field.name, field.span.clone()))?;
    for figure in &figures {
        figure.column_names().try_for_each(|name| of_columns.add("a column", &name, figure.span.clone()))?;
    }
    Ok([fields, figures])
}

impl Compiled {
    pub fn new(text: &str) -> Checked<Self> {
        let outline = front::outline(text)?;
        let parsed = folding::parse(&outline)?;
        let (heading, functions, needs) = (Heading::read(&outline)?, Functions::find(&parsed)?, Needs::of(&parsed)?);
        let [fields, figures] = fields_and_figures(&parsed, &functions)?;
        let [parameters, computed] = overrides::split(&parsed)?;

        let mut lowering = Lowering::new(&parsed, &Vec::from_iter(parameters.iter().map(|(handle, _)| *handle)), needs);
        let mut names = Names::default();
        [genomes::MUTATION, SHARES.name()].into_iter().filter(|_| needs.has_individuals).for_each(|it| names.take(it));
        let parameters = parameters.into_iter().map(|it| FileParameter::read(&mut lowering, it, &mut names));
        let parameters = parameters.collect::<Checked<_>>()?;
        computed.into_iter().try_for_each(|(handle, value)| lowering.add_override(handle, value))?;
        functions.tables.iter().try_for_each(|(function, entries)| lowering.add_function_table(*function, *entries))?;

        let mut compiler = Compiler { lowering, optimizer: Optimizer::new(), used: ParameterSet::new() };
        let mut passes = vec![compiler.rule(Caller::Tick, functions.tick, &fields[0])?];
        passes.extend(functions.settle.map(|settle| compiler.rule(Caller::Settle, settle, &fields[0])).transpose()?);
        let census = compiler.lowering.census(&fields[0], functions.measure, &figures)?;
        let census = compiler.code(census, outline.span_of("measure"))?;
        let (modes, brushes) = (compiler.modes(&functions, &fields)?, compiler.brushes()?);
        // Founders may appear both at the start and later.
        let mut used_later = std::mem::take(&mut compiler.used);
        let genetics = needs.has_individuals.then(|| compiler.genetics(&functions)).transpose()?;
        used_later.extend(&compiler.used);
        let start = functions.start.map(|start| compiler.rule(Caller::Start, start, &fields[0])).transpose()?;
        let Compiler { lowering: Lowering { faults, recipe, .. }, used: used_by_start, .. } = compiler;
        let constants = Mutex::default();
        Ok(Self {
            heading,
            parameters,
            used_by_start,
            used_later,
            fields,
            figures,
            brushes,
            needs,
            genetics,
            warnings: needs.find_warnings(&parsed),
            start,
            passes,
            census,
            modes,
            faults,
            recipe,
            constants,
        })
    }

    /// The words in a `Cell`.
    pub fn words(&self) -> usize {
        self.fields.last().map_or(0, |last| last.words().end)
    }

    pub fn kernels(&self) -> impl Iterator<Item = &Kernel> {
        let of_modes = self.modes.iter().map(|mode| &mode.paint);
        self.start
            .iter()
            .chain(&self.passes)
            .chain([&self.census])
            .chain(of_modes)
            .map(|code| &code.kernel)
            .chain(self.genetics.iter().flat_map(Genetics::kernels))
    }

    /// The words of its records are those of this only if it has individuals.
    pub fn layout(&self) -> RecordLayout {
        let genes = if self.needs.has_individuals { self.needs.genes as usize } else { 0 };
        RecordLayout { cell_words: self.words(), genes, genome_has_cell: true }
    }

    pub fn record_words(&self) -> usize {
        if self.needs.has_individuals { self.layout().words() } else { self.words() }
    }

    /// Whether `settle` asks which of its sends have won.
    pub fn reads_wins(&self) -> bool {
        self.passes.iter().any(|pass| pass.kernel.asks(Query::Wins))
    }

    /// Whether a child may take over its parent's slot. A mate's genes, or a fault among the genes, need the old ones.
    pub fn breeds_in_place(&self) -> bool {
        let mut kernels = self.genetics.iter().flat_map(Genetics::kernels);
        !self.needs.mates && !kernels.any(|kernel| kernel.can_fault() || kernel.has_loops())
    }

    pub fn slots_per_site(&self) -> u32 {
        if self.breeds_in_place() { 1 } else { 2 }
    }

    /// How many rows and columns beyond its own a band keeps.
    pub fn halo(&self) -> u32 {
        self.needs.reach.max(1)
    }

    /// That of its costliest kernel, where those of the genes may run once for each.
    pub fn cost(&self) -> u64 {
        // Few sites take so much in any tick, and the built-in game's founders are not held against it either.
        const USUAL_FOR_GENES: u64 = 1 << 16;
        let for_all = |kernel: &Kernel| (kernel.cost * u64::from(self.needs.genes)).saturating_sub(USUAL_FOR_GENES);
        let of_genes = self.genetics.iter().flat_map(Genetics::kernels).map(for_all);
        self.kernels().map(|kernel| kernel.cost).chain(of_genes).max().unwrap_or(0)
    }

    /// Whether a software driver may end a loop of the engine's own too soon, which is then a fault.
    pub fn has_long_loops(&self) -> bool {
        let mut kernels = self.genetics.iter().flat_map(Genetics::kernels);
        self.needs.has_post && self.needs.routes() > FEW_ROUTES || kernels.any(Kernel::has_loops)
    }

    pub fn can_fault(&self) -> bool {
        self.kernels().any(Kernel::can_fault) || self.has_long_loops()
    }

    /// A world's constants. `parameters` has a word for each.
    pub fn constants(&self, size: Size, parameters: Vec<u32>) -> Checked<Arc<[u32]>> {
        let (settings, remembered) =
            ((size, parameters), || self.constants.lock().unwrap_or_else(PoisonError::into_inner));
        if let Some((_, constants)) = remembered().iter().find(|(known, _)| *known == settings) {
            return Ok(Arc::clone(constants));
        }
        let constants: Arc<[u32]> =
            self.recipe.evaluate(size, &settings.1).map_err(|error| self.explain(error))?.into();
        let mut remembered = remembered();
        remembered.truncate(REMEMBERED_CONSTANTS - 1);
        remembered.push_front((settings, Arc::clone(&constants)));
        Ok(constants)
    }

    fn explain(&self, error: TableError) -> Mistake {
        match error {
            TableError::Fault { code, entry: Some(entry) } => {
                self.faults.mistake(code, &format!("in entry {entry} of a table,"))
            }
            TableError::Fault { code, entry: None } => self.faults.mistake(code, "with these parameters,"),
            TableError::TooSlow { span } => Mistake::at(
                span,
                "the tables take too long to work out. Give them fewer entries, or shorter loops".to_owned(),
            ),
        }
    }
}
