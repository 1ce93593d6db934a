//! Lowering calls: of the author's functions, of tables, and of the functions that every model can call.

use naga::{Function, Handle};

use super::builder::{Builder, Caller, Words};
use super::frame::{Frame, Value};
use crate::model::file::constants::Recipe;
use crate::model::file::fate::Fate;
use crate::model::file::faults::{Cause, DRAWS};
use crate::model::file::front::EngineFunction;
use crate::model::file::ir::{Input, Operand, Operator, Query};
use crate::model::file::mistake::{Checked, mistake};
use crate::model::file::op::Op;

const STREAMS: u32 = 256;
const DIRECTIONS: u32 = 8;

impl Caller {
    /// The stream of its random words.
    fn stream(self) -> Option<u32> {
        match self {
            Self::Start => Some(128),
            Self::Tick => Some(129),
            Self::Settle => Some(130),
            Self::Measure | Self::Color | Self::Genetics | Self::Table => None,
        }
    }

    /// Why it cannot call a function.
    fn refusal(self, function: EngineFunction) -> Option<&'static str> {
        use EngineFunction::{
            Around, Arrival, Arrivals, At, Chance, Gene, Inherit, Mate, MoveIn, Offset, Random, RandomBelow, Send, Won,
        };
        match (self, function) {
            (_, Offset) => None,
            (Self::Table, _) => Some("a table, which depends only on its index and the parameters"),
            (Self::Tick, Send) | (Self::Settle, Arrivals | Arrival | Won | Inherit | Mate | MoveIn) => None,
            (_, Send) => Some("anywhere but `tick`"),
            (_, Arrivals | Arrival | Won | Inherit | Mate | MoveIn) => Some("anywhere but `settle`"),
            (Self::Genetics, At | Around | Gene) => Some("`founder_gene` or `mutate`, which see no cells"),
            (Self::Genetics, Random | RandomBelow | Chance) => Some("`founder_gene` or `mutate`. Use `draw` there"),
            (Self::Start, At | Around | Gene) => Some("`start`, since there are no cells yet. `here()` gives the site"),
            (Self::Measure, Random | RandomBelow | Chance) => Some("`measure`. Use `draw` there"),
            (Self::Color, Random | RandomBelow | Chance) => Some("`color`. Use `draw` there"),
            _ => None,
        }
    }
}

impl<'a> Builder<'a, '_> {
    pub fn call(&mut self, frame: &Frame<'a>, handle: Handle<Function>, arguments: Vec<Value>) -> Checked<Words> {
        let function = &frame.unit.module.functions[handle];
        let name = function.name.as_deref().unwrap_or_default();
        let word = |value: &Value| if let Value::Words(words) = value { words[0] } else { Operand::ZERO };
        let words = Vec::from_iter(arguments.iter().map(word));
        if frame.is_in_library() {
            if name == "high_product" {
                return Ok([self.op(Op::HighProduct, words[0], words[1])].into());
            }
        } else if let Some(function) = EngineFunction::named(name) {
            let all = |value: &Value| if let Value::Words(words) = value { words.to_vec() } else { Vec::new() };
            return self.call_engine(function, &Vec::from_iter(arguments.iter().flat_map(all)));
        } else if let Some(table) = self.file.tables.get(&handle).cloned() {
            self.uses.extend(table.uses);
            self.require_below(words[0], table.entries, Cause::Index { length: table.entries })?;
            let each = function.result.as_ref().map_or(0, |result| frame.unit.words(result.ty));
            return Ok(self.look_up(table.first, words[0], each));
        }
        self.expand(frame.unit, handle, arguments)
    }

    fn call_engine(&mut self, function: EngineFunction, given: &[Operand]) -> Checked<Words> {
        if let Some(caller) = self.caller.refusal(function) {
            mistake!(self.span.clone(), "`{}` cannot be called from {caller}", function.name());
        }
        let size = Recipe::SIZE.map(Operand::Uniform);
        match function {
            EngineFunction::At => self.at([given[0], given[1]]),
            EngineFunction::Around => {
                let step = self.call_engine(EngineFunction::Offset, given)?;
                self.at([step[0], step[1]])
            }
            EngineFunction::Offset => {
                self.require_below(given[0], DIRECTIONS, Cause::Direction)?;
                self.library("step_towards", given)
            }
            EngineFunction::Inside => {
                let arguments = [&self.site()[..], given, &size, &[self.input(Input::IsTorus)]].concat();
                self.library("is_inside", &arguments)
            }
            EngineFunction::Here => Ok(self.site().into()),
            EngineFunction::Size => Ok(size.into()),
            EngineFunction::Now => Ok([self.input(Input::Now)].into()),
            EngineFunction::Random | EngineFunction::RandomBelow | EngineFunction::Chance => {
                let arguments = [&[self.next_word()?], given].concat();
                self.library(function.name(), &arguments)
            }
            EngineFunction::Draw => {
                let site = self.site();
                self.checked_draw(&site, given[0], given[1])
            }
            EngineFunction::DrawAt => {
                let arguments = [&self.site()[..], &given[..2], &size].concat();
                let site = self.library("wrapped", &arguments)?;
                self.checked_draw(&site, given[2], given[3])
            }
            EngineFunction::Send => self.send([given[0], given[1]], &given[2..]),
            EngineFunction::Arrivals => Ok([self.arrivals()].into()),
            EngineFunction::Arrival => Ok(self.arrival(given[0])),
            EngineFunction::Won => Ok([self.won(given[0])].into()),
            EngineFunction::Inherit => self.take_in(Fate::Child, None),
            EngineFunction::Mate => self.take_in(Fate::Mated, Some(given[0])),
            EngineFunction::MoveIn => self.take_in(Fate::Moved, None),
            EngineFunction::Gene => Ok([self.gene(given[0])?].into()),
        }
    }

    fn site(&mut self) -> [Operand; 2] {
        match self.caller {
            Caller::Genetics => [0, 1].map(|position| self.ask(Query::Argument(position), Operand::ZERO)),
            _ => [Input::Column, Input::Row].map(|input| self.input(input)),
        }
    }

    pub fn at(&mut self, offset: [Operand; 2]) -> Checked<Words> {
        let reach = self.file.needs.reach;
        self.require_within_reach(offset)?;
        // A literal beyond the reach has faulted, and must not be taken for a place in memory.
        let is_beyond = |step: &Operand| step.literal().is_some_and(|step| (step as i32).unsigned_abs() > reach);
        let offset = if offset.iter().any(is_beyond) { [Operand::ZERO; 2] } else { offset };
        Ok((0..self.cell_words()).map(|word| self.emit(Operator::Cell(word), offset)).collect())
    }

    fn checked_draw(&mut self, site: &[Operand], stream: Operand, n: Operand) -> Checked<Words> {
        self.require_below(stream, STREAMS, Cause::Stream)?;
        self.require_below(n, DRAWS, Cause::Draws)?;
        Ok(self.draw(site, stream, n).into())
    }

    /// As `Key::draw`.
    fn draw(&mut self, site: &[Operand], stream: Operand, n: Operand) -> [Operand; 2] {
        let high = self.op(Op::ShiftLeft, n, Operand::Literal(20));
        let counter = self.op(Op::Or, site[0], high);
        [0, 1].map(|word| self.emit(Operator::Draw(word), [stream, counter, site[1]]))
    }

    fn next_word(&mut self) -> Checked<Operand> {
        let taken = self.count(Self::WORDS, 1);
        self.require_below(taken, 2 * DRAWS, Cause::Words)?;
        let (n, lane) = (self.op(Op::ShiftRight, taken, Operand::ONE), self.op(Op::And, taken, Operand::ONE));
        let (site, stream) = (self.site(), Operand::Literal(self.caller.stream().unwrap_or(0)));
        let [first, second] = self.draw(&site, stream, n);
        Ok(self.emit(Operator::Select, [first, second, lane]))
    }
}
