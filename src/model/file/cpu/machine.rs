//! Running a program for a thousand sites at once.
//!
//! A register holds a word for each lane, or one for all. So a loop's counter, and whatever follows from it, is worked
//! out once for the whole run, and an offset that all sites share needs no gathering.

use super::lanes::{self, Aligned, Binary, Lanes, Pair, Words};
use super::planes::{LANES, Run};
use super::program::{Program, Register, Source, Step};
use crate::machine::{Vectors, tasks};
use crate::model::FaultCode;
use crate::model::file::interpreter::Environment;
use crate::model::file::ir::{Input, Query};
use crate::model::file::op::Op;
use crate::world::{Site, threefry};

/// A page gives way to its input after this many rounds of loops.
const ROUNDS_BETWEEN_YIELDS: u32 = 256;

/// What a machine asks for all that is not in the planes.
pub trait Answers {
    /// Fills a word for each lane. A lane that is no site may get any answer that is in range.
    fn answer(&self, query: Query, run: Run, operand: Lanes<'_>, to: &mut Words);
}

struct Registers<'a> {
    /// Where each register's value is. For one that has words of its own, that is the register itself.
    contents: Vec<Source>,
    words: Vec<Box<Aligned>>,
    planes: &'a [u32],
    /// The position of the first lane.
    start: usize,
}

impl Registers<'_> {
    #[inline(always)]
    fn resolve(&self, source: Source) -> Source {
        if let Source::Register(register) = source { self.contents[register] } else { source }
    }

    #[inline(always)]
    fn get(&self, source: Source) -> Lanes<'_> {
        match self.resolve(source) {
            Source::Same(word) => Lanes::Same(word),
            Source::Register(register) => Lanes::Each(&self.words[register].0),
            // Only an offset that counts for no site can lead outside the planes.
            Source::Neighbour(distance) => {
                let rest = self.planes.get(self.start.wrapping_add_signed(distance)..);
                rest.and_then(<[u32]>::first_chunk).map_or(Lanes::Same(0), Lanes::Each)
            }
        }
    }

    /// Gives a register the words of `spare`, which takes its old ones.
    #[inline(always)]
    fn take(&mut self, register: Register, spare: &mut Box<Aligned>) {
        std::mem::swap(&mut self.words[register], spare);
        self.contents[register] = Source::Register(register);
    }

    #[inline(always)]
    fn copy(&mut self, register: Register, source: Source, spare: &mut Box<Aligned>) {
        match self.resolve(source) {
            Source::Register(other) if other != register => {
                spare.0 = self.words[other].0;
                self.take(register, spare);
            }
            plain => self.contents[register] = plain,
        }
    }
}

pub struct Machine<'a> {
    program: &'a Program,
    environment: Environment<'a>,
    vectors: Vectors,
    registers: Registers<'a>,
    /// Results are written here first, so that an instruction can replace one of its own operands.
    spares: [Box<Aligned>; 3],
    memory: Vec<Words>,
}

impl<'a> Machine<'a> {
    pub fn new(program: &'a Program, environment: Environment<'a>, planes: &'a [u32], vectors: Vectors) -> Self {
        let empty = || Box::new(Aligned([0; LANES]));
        let (contents, words) = (0..program.registers).map(|_| (Source::Same(0), empty())).unzip();
        let (registers, memory) = (Registers { contents, words, planes, start: 0 }, vec![[0; LANES]; program.memory]);
        Self { program, environment, vectors, registers, spares: [empty(), empty(), empty()], memory }
    }

    pub fn run(&mut self, run: Run, answers: &dyn Answers) {
        self.registers.start = run.start;
        self.vectors.run(
            #[inline(always)]
            || self.run_steps(run, answers),
        );
    }

    /// The results of the last run.
    #[inline(always)]
    pub fn outputs(&self) -> impl Iterator<Item = Lanes<'_>> {
        self.program.outputs.iter().map(|output| self.registers.get(*output))
    }

    /// Each site of the last run that has faulted.
    pub fn faults(&self, run: Run) -> impl Iterator<Item = (Site, FaultCode)> {
        let codes = self.registers.get(self.program.fault);
        let rows = codes.any(0..LANES).then(|| run.rows()).into_iter().flatten();
        let sites =
            rows.flat_map(|(lanes, first)| lanes.zip(first.x..).map(move |(lane, x)| (lane, Site::new(x, first.y))));
        sites.map(move |(lane, site)| (site, FaultCode(codes.get(lane)))).filter(|(_, code)| code.0 != 0)
    }

    #[inline(always)]
    fn run_steps(&mut self, run: Run, answers: &dyn Answers) {
        let (mut position, mut rounds) = (0, 0u32);
        while let Some(step) = self.program.steps.get(position) {
            position += 1;
            match *step {
                Step::Op(to, op, [a, b]) => self.operate(to, op, a, b),
                Step::Pair(to, pair, operands) => self.operate_twice(to, pair, operands),
                Step::Select(to, operands) => self.select(to, operands),
                Step::Input(to, input) => self.input(to, input, run),
                Step::Cell(to, word, offset) => self.cell(to, word, offset, run),
                Step::Lookup(to, address) => self.look_up(to, address),
                Step::Load(to, address) => self.load(to, address),
                Step::Ask(to, query, operand) => {
                    answers.answer(query, run, self.registers.get(operand), &mut self.spares[0].0);
                    self.registers.take(to, &mut self.spares[0]);
                }
                Step::Store(operands) => self.store(operands),
                Step::Draw(to, operands) => self.draw(to, operands),
                Step::Copy(to, source) => self.registers.copy(to, source, &mut self.spares[0]),
                Step::Move(to, from) if self.registers.contents[from] == Source::Register(from) => {
                    self.registers.words.swap(to, from);
                    self.registers.contents[to] = Source::Register(to);
                }
                Step::Move(to, from) => self.registers.contents[to] = self.registers.contents[from],
                Step::Skip(condition, ref zeroed, end) if !self.registers.get(condition).any(0..LANES) => {
                    zeroed.iter().for_each(|register| self.registers.contents[*register] = Source::Same(0));
                    position = end;
                }
                Step::Repeat(condition, start) if self.holds_at_a_site(condition, run) => {
                    (position, rounds) = (start, rounds + 1);
                    if rounds.is_multiple_of(ROUNDS_BETWEEN_YIELDS) {
                        tasks::yield_now();
                    }
                }
                Step::Skip(..) | Step::Repeat(..) => {}
            }
        }
    }

    #[inline(always)]
    fn holds_at_a_site(&self, condition: Source, run: Run) -> bool {
        match self.registers.get(condition) {
            Lanes::Same(word) => word != 0,
            each => run.rows().any(
                #[inline(always)]
                |(lanes, _)| each.any(lanes),
            ),
        }
    }

    #[inline(always)]
    fn operate(&mut self, to: Register, op: Op, first: Source, second: Source) {
        let (registers, spare) = (&mut self.registers, &mut self.spares[0]);
        match (op, registers.get(first), registers.get(second)) {
            (_, Lanes::Same(a), Lanes::Same(b)) => return registers.contents[to] = Source::Same(scalar(op, a, b)),
            (Op::And, Lanes::Same(0), _) | (Op::And, _, Lanes::Same(0)) => {
                return registers.contents[to] = Source::Same(0);
            }
            (Op::Divide | Op::Remainder, Lanes::Each(a), Lanes::Same(by @ 2..)) => {
                lanes::divide(&mut spare.0, a, by, op == Op::Remainder);
            }
            (_, a, b) => op.specialise(Binary(&mut spare.0, a, b)),
        }
        registers.take(to, spare);
    }

    #[inline(always)]
    fn operate_twice(&mut self, to: Register, pair: Pair, operands: [Source; 3]) {
        let ([spare, second, third], registers) = (&mut self.spares, &mut self.registers);
        match [registers.get(operands[0]), registers.get(operands[1]), registers.get(operands[2])] {
            [Lanes::Same(a), Lanes::Same(b), Lanes::Same(c)] => {
                return registers.contents[to] = Source::Same(scalar(pair.1, scalar(pair.0, a, b), c));
            }
            [a, b, c] => pair.apply(&mut spare.0, a.spread(&mut second.0), b, c.spread(&mut third.0)),
        }
        registers.take(to, spare);
    }

    #[inline(always)]
    fn select(&mut self, to: Register, [reject, accept, condition]: [Source; 3]) {
        let (registers, spare) = (&mut self.registers, &mut self.spares[0]);
        match registers.get(condition) {
            Lanes::Same(word) => registers.copy(to, if word != 0 { accept } else { reject }, spare),
            Lanes::Each(condition) => {
                lanes::select(&mut spare.0, registers.get(reject), registers.get(accept), condition);
                registers.take(to, spare);
            }
        }
    }

    #[inline(always)]
    fn input(&mut self, to: Register, input: Input, run: Run) {
        let spare = &mut self.spares[0];
        if !matches!(input, Input::Column | Input::Row) {
            return self.registers.contents[to] = Source::Same(self.environment.input(input, [0; 2]));
        }
        for (lanes, site) in run.rows() {
            let (first, step) = if input == Input::Row { (site.y, 0) } else { (site.x, 1) };
            if step == 0 && lanes.len() == run.lanes {
                return self.registers.contents[to] = Source::Same(first);
            }
            spare.0[lanes].iter_mut().enumerate().for_each(|(along, word)| *word = first + step * along as u32);
        }
        self.registers.take(to, spare);
    }

    #[inline(always)]
    fn cell(&mut self, to: Register, word: u32, [dx, dy]: [Source; 2], run: Run) {
        let (registers, spare) = (&mut self.registers, &mut self.spares[0]);
        match (registers.get(dx), registers.get(dy)) {
            (Lanes::Same(dx), Lanes::Same(dy)) => {
                registers.contents[to] = Source::Neighbour(run.shape.distance(word, dx, dy))
            }
            (dx, dy) => {
                let position = |lane: usize| {
                    (run.start + lane).wrapping_add_signed(run.shape.distance(word, dx.get(lane), dy.get(lane)))
                };
                lanes::fill(&mut spare.0, |lane| word_at(registers.planes, position(lane)));
                registers.take(to, spare);
            }
        }
    }

    #[inline(always)]
    fn look_up(&mut self, to: Register, address: Source) {
        let (registers, spare, constants) = (&mut self.registers, &mut self.spares[0], self.environment.constants);
        match registers.get(address) {
            Lanes::Same(address) => registers.contents[to] = Source::Same(word_at(constants, address as usize)),
            Lanes::Each(addresses) => {
                lanes::fill(&mut spare.0, |lane| word_at(constants, addresses[lane] as usize));
                registers.take(to, spare);
            }
        }
    }

    #[inline(always)]
    fn load(&mut self, to: Register, address: Source) {
        let (registers, spare, last) = (&mut self.registers, &mut self.spares[0], self.memory.len() - 1);
        match registers.get(address) {
            Lanes::Same(address) => spare.0 = self.memory[last.min(address as usize)],
            Lanes::Each(addresses) => {
                lanes::fill(&mut spare.0, |lane| self.memory[last.min(addresses[lane] as usize)][lane])
            }
        }
        registers.take(to, spare);
    }

    #[inline(always)]
    fn store(&mut self, [address, value, when]: [Source; 3]) {
        let (registers, last) = (&self.registers, self.memory.len() - 1);
        match (registers.get(address), registers.get(value), registers.get(when)) {
            (_, _, Lanes::Same(0)) => {}
            (Lanes::Same(address), value, Lanes::Same(_)) => {
                value.copy_to(&mut self.memory[last.min(address as usize)])
            }
            (Lanes::Same(address), value, Lanes::Each(when)) => {
                let (words, spare) = (&mut self.memory[last.min(address as usize)], &mut self.spares[0].0);
                lanes::select(spare, Lanes::Each(words), value, when);
                *words = *spare;
            }
            (Lanes::Each(addresses), value, when) => {
                for lane in (0..LANES).filter(|lane| when.get(*lane) != 0) {
                    self.memory[last.min(addresses[lane] as usize)][lane] = value.get(lane);
                }
            }
        }
    }

    #[inline(always)]
    fn draw(&mut self, to: [Option<Register>; 2], [stream, low, high]: [Source; 3]) {
        let ([firsts, seconds, _], registers) = (&mut self.spares, &mut self.registers);
        let counter = [registers.get(low), registers.get(high)];
        match registers.get(stream) {
            Lanes::Same(stream) => lanes::draw([&mut firsts.0, &mut seconds.0], self.environment.key(stream), counter),
            Lanes::Each(streams) => {
                for (lane, stream) in streams.iter().enumerate() {
                    [firsts.0[lane], seconds.0[lane]] =
                        draw_alone(&self.environment, *stream, counter.map(|it| it.get(lane)));
                }
            }
        }
        to.into_iter()
            .zip([firsts, seconds])
            .for_each(|(to, words)| to.into_iter().for_each(|to| registers.take(to, words)));
    }
}

/// Only an address that counts for no site can be out of range.
#[inline(always)]
fn word_at(words: &[u32], address: usize) -> u32 {
    words[address.min(words.len() - 1)]
}

// These two gain nothing from being compiled again for each set of vector instructions.

#[inline(never)]
fn scalar(op: Op, a: u32, b: u32) -> u32 {
    op.apply(a, b)
}

#[inline(never)]
fn draw_alone(environment: &Environment<'_>, stream: u32, counter: [u32; 2]) -> [u32; 2] {
    threefry(environment.key(stream), counter)
}
