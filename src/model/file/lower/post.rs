//! Lowering the functions by which cells are sent, and individuals come to sites.

use super::builder::{Builder, Words};
use crate::model::file::fate::Fate;
use crate::model::file::faults::Cause;
use crate::model::file::ir::{Operand, Operator, Query, Statement};
use crate::model::file::mistake::{Checked, mistake};
use crate::model::file::op::Op;

impl Builder<'_, '_> {
    pub fn cell_words(&self) -> u32 {
        let unit = &self.file.parsed.unit;
        unit.cell().map_or(0, |cell| unit.words(cell))
    }

    /// Returns the offset as counted from the north-west corner of the square that is within reach.
    pub fn require_within_reach(&mut self, offset: [Operand; 2]) -> Checked<[Operand; 2]> {
        let needs = self.file.needs;
        let from_corner = offset.map(|step| self.beyond(step, needs.reach));
        for along in from_corner {
            self.require_below(along, needs.side(), Cause::Offset { reach: needs.reach })?;
        }
        Ok(from_corner)
    }

    /// Makes room for the sends of a `tick`.
    pub fn begin_sends(&mut self) -> Checked<()> {
        let count = if self.file.needs.has_post { self.file.needs.sends } else { 0 };
        self.sends = (0..count).map(|_| self.variable(2 + self.cell_words(), None)).collect::<Checked<_>>()?;
        Ok(())
    }

    /// The words of them all.
    pub fn end_sends(&mut self) -> Vec<Operand> {
        let sends = std::mem::take(&mut self.sends).into_iter();
        sends.flat_map(|send| self.load(send, Operand::ZERO, send.words).to_vec()).collect()
    }

    /// `contents` are the priority and the cell.
    pub fn send(&mut self, offset: [Operand; 2], contents: &[Operand]) -> Checked<Words> {
        let (needs, earlier) = (self.file.needs, self.count(Self::POST, 1));
        self.require_below(earlier, needs.sends, Cause::Sends { sends: needs.sends })?;
        let [column, row] = self.require_within_reach(offset)?;
        let above = self.op(Op::Multiply, row, Operand::Literal(needs.side()));
        let position = self.op(Op::Add, above, column);
        // An offset beyond the reach has faulted, and must not be taken for a place in memory.
        let position = self.op(Op::Min, position, Operand::Literal(needs.side().pow(2) - 1));
        let before = self.op(Op::Multiply, position, Operand::Literal(needs.sends));
        for (variable, k) in self.sends.clone().into_iter().zip(0..) {
            let condition = self.op(Op::Equal, earlier, Operand::Literal(k));
            let accept = self.collect(|this| {
                let route = this.beyond(before, k + 1);
                this.store(variable, Operand::ZERO, &[&[route], contents].concat());
                Ok(())
            })?;
            self.push(Statement::If { condition, accept, reject: Vec::new() });
        }
        Ok(Words::default())
    }

    fn ask_post(&mut self, query: Query, operand: Operand) -> Operand {
        if self.file.needs.has_post { self.ask(query, operand) } else { Operand::ZERO }
    }

    /// The `Min` tells the optimiser that a loop over them ends.
    pub fn arrivals(&mut self) -> Operand {
        let count = self.ask_post(Query::Arrivals, Operand::ZERO);
        self.op(Op::Min, count, Operand::Literal(self.file.needs.routes()))
    }

    pub fn arrival(&mut self, position: Operand) -> Words {
        let message = self.ask_post(Query::Arrival, position);
        (0..self.cell_words()).map(|word| self.ask_post(Query::Message(word), message)).collect()
    }

    pub fn won(&mut self, send: Operand) -> Operand {
        let wins = self.ask_post(Query::Wins, Operand::ZERO);
        // No site has 31 sends, and a longer shift would wrap.
        let send = self.op(Op::Min, send, Operand::Literal(31));
        let shifted = self.op(Op::ShiftRight, wins, send);
        self.op(Op::And, shifted, Operand::ONE)
    }

    /// The message at a position among the arrivals, which must be there and come from an individual.
    fn parent(&mut self, position: Operand) -> Checked<Operand> {
        let message = self.ask(Query::Arrival, position);
        let held = self.ask(Query::Message(self.cell_words()), message);
        for (needed, cause) in [(message, Cause::NoArrival), (held, Cause::NoIndividual)] {
            let is_missing = self.op(Op::Equal, needed, Operand::ZERO);
            self.fault_if(is_missing, cause)?;
        }
        Ok(message)
    }

    /// `inherit`, `move_in`, or `mate` with the position of the mate's arrival.
    pub fn take_in(&mut self, fate: Fate, mate: Option<Operand>) -> Checked<Words> {
        let earlier = self.load(Self::POST, Operand::ZERO, 1)[0];
        self.require_below(earlier, 1, Cause::Twice)?;
        let first = self.parent(Operand::ZERO)?;
        let message = mate.map_or(Ok(first), |position| self.parent(position))?;
        let high = self.op(Op::ShiftLeft, message, Operand::Literal(Fate::BITS));
        let word = self.beyond(high, fate as u32);
        self.store(Self::POST, Operand::ZERO, &[word]);
        Ok(Words::default())
    }

    /// The word of the site's fate, once its cell is known.
    pub fn fate(&mut self, is_occupied: Operand) -> Operand {
        let chosen = self.load(Self::POST, Operand::ZERO, 1)[0];
        let fate = self.op(Op::Max, chosen, Operand::Literal(Fate::Stays as u32));
        self.emit(Operator::Select, [Operand::Literal(Fate::Empty as u32), fate, is_occupied])
    }

    pub fn gene(&mut self, position: Operand) -> Checked<Operand> {
        let (length, has_individuals) = (self.file.needs.genes, self.file.needs.has_individuals);
        if length == 0 {
            mistake!(
                self.span.clone(),
                "there are no genes. Say how many an individual has, as in `const GENES = 16;`"
            );
        }
        self.require_below(position, length, Cause::Index { length })?;
        let position = self.op(Op::Min, position, Operand::Literal(length - 1));
        Ok(if has_individuals { self.ask(Query::Gene, position) } else { Operand::ZERO })
    }
}
