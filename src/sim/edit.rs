//! Changes that a program makes to cells. Each becomes a command that holds the records which it wrote.

use super::command::{Command, Numbering, Records};
use super::history::History;
use super::simulation::Simulation;
use crate::Result;
use crate::error::refuse;
use crate::model::{Cells, ImportContext};
use crate::world::{Fingerprint, Rect};

impl Simulation {
    /// As [`Self::read`], but shows every site even on the plane, and keeps what `change` does to each piece.
    ///
    /// # Errors
    /// Also for a cell that the model cannot hold.
    pub fn edit(&mut self, rect: Rect, change: impl FnMut(&mut Cells) -> Result<()>) -> Result<()> {
        self.change_cells(rect, change, |history, before, after| {
            if history.timeline.is_some() {
                history.record_now(Command::Write(Records::new(after.rect(), &after.changes_since(before))));
            }
        })
    }

    /// Lets `change` at the record of each site that `mask` marks. It has a byte for each site of the extent, in row
    /// order.
    pub(crate) fn edit_where(&mut self, mask: &[u8], mut change: impl FnMut(&mut [u8])) -> Result<()> {
        let (extent, mut rest) = (self.extent(), mask);
        if mask.len() as u64 != extent.area() {
            refuse!("the mask has {} sites, and the world now has {}", mask.len(), extent.area());
        }
        for chunk in Cells::chunks(self.scenario().model, extent) {
            let marks;
            (marks, rest) = rest.split_at(chunk.area() as usize);
            if !Cells::is_empty_record(marks) {
                self.edit(chunk, |cells| {
                    cells.records_mut().zip(marks).filter(|(_, mark)| **mark != 0).for_each(|(it, _)| change(it));
                    Ok(())
                })?;
            }
        }
        Ok(())
    }

    /// Arrays cover only a part of the plane, so whoever plays the timeline has to remove the scenario's own start.
    pub(crate) fn begin_import(&mut self) {
        if self.scenario.is_endless() {
            self.history.record_now(Command::Clear);
        }
    }

    /// Fills one chunk of a new, empty world from the arrays that `fingerprint` stands for.
    pub(crate) fn import_chunk(&mut self, cells: &Cells, fingerprint: Fingerprint) -> Result<()> {
        self.restore_chunk(cells)?;
        if self.history.timeline.is_some() {
            self.history
                .record_now(Command::Import { records: Records::new(cells.rect(), &cells.sparse()), fingerprint });
        }
        Ok(())
    }

    /// Takes on the numbers that cells from arrays have used, and returns what the user should hear of them.
    pub(crate) fn admit(&mut self, import: ImportContext<'_>) -> Result<Vec<String>> {
        let ignores_start = import.species.ignores_start;
        if (import.added, ignores_start) != (self.history.added, self.history.species.ignores_start) {
            self.apply(Command::Number(Numbering { added: import.added, ignores_start, named: None }))?;
        }
        Ok(import.warnings)
    }

    /// Calls `change` on each chunk of `rect`, and writes back the chunks that it changed. `written` is then given each
    /// of those, before and after.
    pub(super) fn change_cells(
        &mut self,
        rect: Rect,
        mut change: impl FnMut(&mut Cells) -> Result<()>,
        written: fn(&mut History, &Cells, &Cells),
    ) -> Result<()> {
        self.check_can_cover(rect)?;
        for chunk in Cells::chunks(self.scenario.model, rect) {
            let before = self.read_chunk(chunk)?;
            let mut after = before.clone();
            change(&mut after)?;
            if (after.rect(), after.bytes.len()) != (chunk, before.bytes.len()) {
                refuse!("an edit of the rectangle {chunk} was replaced by other cells");
            }
            if after.bytes != before.bytes {
                self.restore_chunk(&after)?;
                self.history.branch = self.history.branch.edited(self.history.tick, &after);
                written(&mut self.history, &before, &after);
            }
        }
        Ok(())
    }
}
