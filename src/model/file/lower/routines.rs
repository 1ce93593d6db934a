//! The routines that the engine runs: the author's functions, with what goes before and after each.

use naga::{Expression, Function, Handle, Override, ScalarKind};

use super::builder::{Builder, Caller, Lowering, ParameterSet, Uniforms, Words};
use super::frame::{Frame, Value};
use crate::model::NumberKind;
use crate::model::file::interpreter::{Environment, Interpreter, Neighbourhood};
use crate::model::file::ir::{Input, Operand, Operator, Query, Routine};
use crate::model::file::members::Member;
use crate::model::file::mistake::Checked;
use crate::model::file::op::Op;
use crate::model::individuals::colors::LabelColor;
use crate::model::individuals::labels::FOUNDER_SCRAMBLE;

/// A routine, with the parameters that it depends on.
pub type Lowered = (Routine, ParameterSet);

fn scalar_kind(kind: NumberKind) -> ScalarKind {
    match kind {
        NumberKind::Unsigned => ScalarKind::Uint,
        NumberKind::Signed => ScalarKind::Sint,
        NumberKind::Float => ScalarKind::Float,
        NumberKind::Bool => ScalarKind::Bool,
    }
}

impl Builder<'_, '_> {
    fn me(&mut self) -> Checked<Words> {
        self.at([Operand::ZERO; 2])
    }

    /// Calls one of the author's functions from outside, with every `var<private>` that it needs started afresh.
    fn enter(&mut self, function: Handle<Function>, arguments: &[Words]) -> Checked<Words> {
        let parsed = self.file.parsed;
        let (unit, globals) = (&parsed.unit, &parsed.unit.module.global_variables);
        for (handle, global) in globals.iter().filter(|(handle, _)| !unit.info[function][*handle].is_empty()) {
            self.span = parsed.span(globals.get_span(handle));
            let initial = global.init.map(|init| self.words(&Frame::global(unit), init)).transpose()?;
            let variable = self.variable(unit.words(global.ty), initial.as_deref())?;
            self.privates.extend((self.caller != Caller::Table).then_some((handle, variable)));
        }
        self.span = parsed.span(unit.module.functions.get_span(function));
        self.expand(unit, function, arguments.iter().cloned().map(Value::Words).collect())
    }

    /// The one number by which a field is coloured. For several, that is their length as a vector.
    fn shown(&mut self, field: &Member) -> Checked<(Words, ScalarKind)> {
        let (me, kind) = (self.me()?, scalar_kind(field.kind));
        if field.is_single() {
            return Ok((me[field.words()].into(), kind));
        }
        let as_float = |word: &Operand| self.convert_word(*word, kind, ScalarKind::Float);
        let floats = me[field.words()].iter().map(as_float).collect::<Checked<Vec<_>>>()?;
        let square = self.dot(ScalarKind::Float, &floats, &floats);
        Ok(([self.op(Op::SquareRoot, square, Operand::ZERO)].into(), ScalarKind::Float))
    }
}

impl<'a> Lowering<'a> {
    fn routine(
        &mut self,
        caller: Caller,
        make: impl FnOnce(&mut Builder<'a, '_>) -> Checked<Words>,
    ) -> Checked<Lowered> {
        let mut builder = Builder::new(self, caller);
        let outputs = make(&mut builder)?;
        builder.finish(&outputs)
    }

    fn of_expression(&mut self, expression: Handle<Expression>) -> Checked<Lowered> {
        let parsed = self.parsed;
        self.routine(Caller::Table, |builder| {
            builder.span = parsed.span(parsed.unit.module.global_expressions.get_span(expression));
            builder.words(&Frame::global(&parsed.unit), expression)
        })
    }

    /// The words of an expression that is in no function, and depends on no parameter.
    pub fn constant(&mut self, expression: Handle<Expression>) -> Checked<Vec<u32>> {
        let (routine, _) = self.of_expression(expression)?;
        let constants = &self.recipe.known_words();
        let mut interpreter = Interpreter::new(&routine, Environment { constants, ..Environment::default() });
        match interpreter.call([0; 2], Neighbourhood::EMPTY) {
            Ok(words) => Ok(words.collect()),
            Err(code) => Err(self.faults.mistake(code, "as the file loads,")),
        }
    }

    fn add_table(&mut self, (routine, uses): Lowered, entries: u32, name: Option<&str>) -> Checked<Uniforms> {
        let span = self.parsed.outline.span_of(name.unwrap_or_default());
        Ok(Uniforms { first: self.recipe.add_table(routine, entries, span)?, entries, uses })
    }

    /// For an override that is computed from others, all of which have been added.
    pub fn add_override(&mut self, handle: Handle<Override>, value: Handle<Expression>) -> Checked<()> {
        let lowered = self.of_expression(value)?;
        let uniforms = self.add_table(lowered, 1, self.parsed.unit.module.overrides[handle].name.as_deref())?;
        self.overrides.insert(handle, uniforms);
        Ok(())
    }

    /// For a function marked `@table`, once any that it calls has been added.
    pub fn add_function_table(&mut self, function: Handle<Function>, entries: u32) -> Checked<()> {
        let lowered = self.routine(Caller::Table, |builder| {
            let index = builder.input(Input::Column);
            builder.enter(function, &[[index].into()])
        })?;
        let uniforms = self.add_table(lowered, entries, self.parsed.unit.module.functions[function].name.as_deref())?;
        self.tables.insert(function, uniforms);
        Ok(())
    }

    /// Gives a cell, by `start`, `tick` or `settle`. After it come the sends of a `tick`, or else any fate.
    pub fn rule(&mut self, caller: Caller, function: Handle<Function>, first: &Member) -> Checked<Lowered> {
        self.routine(caller, |builder| {
            let me = (caller != Caller::Start).then(|| builder.me()).transpose()?;
            if caller == Caller::Tick {
                builder.begin_sends()?;
            }
            let mut outputs = builder.enter(function, me.as_slice())?.to_vec();
            outputs.extend(builder.end_sends());
            if caller != Caller::Tick && builder.file.needs.has_individuals {
                let is_occupied = builder.convert_word(outputs[0], scalar_kind(first.kind), ScalarKind::Bool)?;
                outputs.push(builder.fate(is_occupied));
            }
            Ok(outputs.into())
        })
    }

    /// Gives a gene of 16 bits, by `founder_gene` or `mutate`, or else 0. The first argument is at most `most`.
    pub fn genetics(&mut self, function: Option<Handle<Function>>, most: u32) -> Checked<Lowered> {
        self.routine(Caller::Genetics, |builder| {
            let Some(function) = function else { return Ok([Operand::ZERO].into()) };
            let [first, second] = [2, 3].map(|position| builder.ask(Query::Argument(position), Operand::ZERO));
            let first = builder.op(Op::Min, first, Operand::Literal(most));
            let gene = builder.enter(function, &[[first].into(), [second].into()])?[0];
            Ok([builder.op(Op::And, gene, Operand::Literal(u16::MAX.into()))].into())
        })
    }

    /// Gives what a site adds to each sum of the census: the population's, and then those of each column.
    pub fn census(
        &mut self,
        first: &Member,
        measure: Option<Handle<Function>>,
        figures: &[Member],
    ) -> Checked<Lowered> {
        self.routine(Caller::Measure, |builder| {
            let me = builder.me()?;
            let mut amounts = vec![builder.convert_word(me[0], scalar_kind(first.kind), ScalarKind::Bool)?];
            let measured = measure.map_or(Ok(me.clone()), |measure| builder.enter(measure, &[me]))?;
            for (figure, word) in figures.iter().flat_map(|it| measured[it.words()].iter().map(move |word| (it, *word)))
            {
                match figure.kind {
                    NumberKind::Unsigned | NumberKind::Bool => amounts.push(word),
                    NumberKind::Signed => {
                        amounts.extend([word, builder.op(Op::ShiftRight, word, Operand::Literal(31))])
                    }
                    NumberKind::Float => amounts.extend(&*builder.library("amounts", &[word])?),
                }
            }
            Ok(amounts.into())
        })
    }

    /// Gives a shade, by one of the author's colour functions.
    pub fn color(&mut self, function: Handle<Function>) -> Checked<Lowered> {
        self.routine(Caller::Color, |builder| {
            let me = builder.me()?;
            let color = builder.enter(function, &[me])?;
            builder.library("direct_shade", &color)
        })
    }

    /// Gives a shade, as [`LabelColor::step`] does after that of a site with no individual.
    pub fn label_color(&mut self, color: LabelColor) -> Checked<Lowered> {
        self.routine(Caller::Color, |builder| {
            let founder = builder.ask(Query::Founder, Operand::ZERO);
            let (word, shift) = match color {
                LabelColor::Lineage => (builder.ask(Query::Hue, Operand::ZERO), 8),
                LabelColor::Founder => (builder.op(Op::Multiply, founder, Operand::Literal(FOUNDER_SCRAMBLE)), 24),
            };
            let step = builder.op(Op::ShiftRight, word, Operand::Literal(shift));
            let shade = builder.beyond(step, 1);
            Ok([builder.emit(Operator::Select, [Operand::ZERO, shade, founder])].into())
        })
    }

    /// Gives a shade, by where a field lies on a ramp.
    pub fn field_color(&mut self, field: &Member) -> Checked<Lowered> {
        self.routine(Caller::Color, |builder| {
            let (value, kind) = builder.shown(field)?;
            let [low, high] = [Input::Low, Input::High].map(|end| Words::from([builder.input(end)]));
            builder.built_in("shade", kind, &[value, low, high])
        })
    }

    /// Gives two words, whose greatest values over the world say where a field's ramp should end.
    pub fn field_range(&mut self, field: &Member) -> Checked<Lowered> {
        self.routine(Caller::Color, |builder| {
            let (value, kind) = builder.shown(field)?;
            builder.built_in("extremes", kind, &[value])
        })
    }
}
