//! The snapshot of a shared world, which all its workers write or read at once.
//!
//! The file is the same, byte for byte, as one process writes. Each worker has the blocks that lie within its
//! partition, and the leader the few that straddle a seam. Where some worker cannot see the file, the leader has them
//! all.

use std::fs::{File, Metadata, OpenOptions};
use std::io::{self, BufReader, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use serde::{Deserialize, Serialize};

use super::{
    Annex, BLOCK_HEAD, Block, END_MARK, Reader, as_damage, failed_read, read_block, read_word, unpack, write_block,
    write_rest, write_start,
};
use crate::exec::distributed::DistributedExecutor;
use crate::exec::requests::Job;
use crate::files::output::{Output, Replacement};
use crate::io::Recorded;
use crate::model::{Cells, Executor, Model};
use crate::sim::{Simulation, packing};
use crate::world::{Partition, Rect};
use crate::{Error, Result};

pub const JOB: Job = run_job;

/// What tells the leader's file from another at the same path, on a node's own disk.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
struct FileStamp(u64, SystemTime);

impl FileStamp {
    fn of(metadata: io::Result<Metadata>) -> Option<Self> {
        metadata.and_then(|found| Ok(Self(found.len(), found.modified()?))).ok()
    }
}

#[derive(Clone, Serialize, Deserialize)]
enum SnapshotJob {
    /// Answers with a byte if the file is there.
    Find(PathBuf, FileStamp),
    /// Answers with the length of each block's frame.
    Measure,
    Write(PathBuf),
    Load(PathBuf),
}

fn framed(cells: &Cells) -> Vec<u8> {
    let mut frame = Vec::new();
    // Memory takes any write.
    let _ = write_block(&mut frame, cells);
    frame
}

fn write_at(file: &mut (impl Write + Seek), at: u64, bytes: &[u8]) -> io::Result<()> {
    file.seek(SeekFrom::Start(at)).and_then(|_| file.write_all(bytes))
}

fn read_at(file: &mut (impl Read + Seek), model: &'static dyn Model, block: Block) -> Result<Cells> {
    file.seek(SeekFrom::Start(block.at)).map_err(failed_read)?;
    let cells = unpack(model, block.rect, &read_block(file)?)?;
    cells.check().map_err(as_damage).map(|()| cells)
}

fn run_job(executor: &mut dyn Executor, model: &'static dyn Model, instructions: &[u8]) -> Result<Vec<u8>> {
    let (job, blocks): (SnapshotJob, Vec<Block>) = serde_json::from_slice(instructions).map_err(Error::input)?;
    let mut frame_of = |rect: Rect| {
        let mut cells = Cells::empty(model, rect);
        packing::read(executor, model.about().packing, &mut cells).map(|()| framed(&cells))
    };
    let mut answer = Vec::new();
    match job {
        // Opening it makes a network file system look afresh.
        SnapshotJob::Find(path, stamp) => {
            answer
                .extend((FileStamp::of(File::open(path).and_then(|file| file.metadata())) == Some(stamp)).then_some(1));
        }
        SnapshotJob::Measure => {
            for block in blocks {
                answer.extend((frame_of(block.rect)?.len() as u64).to_le_bytes());
            }
        }
        SnapshotJob::Write(path) => {
            let mut options = OpenOptions::new();
            // NFS would otherwise round a write up to whole pages, over the end of another node's.
            #[cfg(unix)]
            std::os::unix::fs::OpenOptionsExt::custom_flags(&mut options, libc::O_DSYNC);
            let mut file = options.write(true).open(&path).map_err(Error::writing(&path))?;
            for block in blocks {
                write_at(&mut file, block.at, &frame_of(block.rect)?).map_err(Error::writing(&path))?;
            }
            file.sync_all().map_err(Error::writing(&path))?;
        }
        SnapshotJob::Load(path) => {
            let mut file = File::open(path).map_err(Error::input)?;
            for block in blocks {
                packing::write(executor, model.about().packing, &read_at(&mut file, model, block)?)?;
            }
        }
    }
    Ok(answer)
}

fn holds(partition: Partition, block: &Block) -> bool {
    partition.clip(block.rect) == block.rect
}

/// Has each worker do `job` for those of `blocks` that it holds.
fn hand_out(world: &mut Simulation, job: &SnapshotJob, blocks: &[Block]) -> Result<Vec<u8>> {
    let instructions = |partition| {
        let own: Vec<&Block> = blocks.iter().filter(|block| holds(partition, block)).collect();
        serde_json::to_vec(&(job, own)).unwrap_or_default()
    };
    world.distributed().map_or(Ok(Vec::new()), |distributed| Ok(distributed.run_job(JOB, instructions)?.concat()))
}

fn partitions(distributed: &mut DistributedExecutor) -> Vec<Partition> {
    distributed.shares.iter().map(|share| share.partition).collect()
}

/// The workers' partitions, and a path by which they all find the file that `stamp` is of, if there is one.
fn found_by_all(
    world: &mut Simulation,
    path: &Path,
    stamp: Option<FileStamp>,
) -> Result<Option<(Vec<Partition>, PathBuf)>> {
    let path = std::path::absolute(path).ok().filter(|path| path.to_str().is_some());
    let (Some(partitions), Some(path), Some(stamp)) = (world.distributed().map(partitions), path, stamp) else {
        return Ok(None);
    };
    let finders = hand_out(world, &SnapshotJob::Find(path.clone(), stamp), &[])?.len();
    Ok((finders == partitions.len()).then_some((partitions, path)))
}

/// Replaces `output` with a snapshot of any world, shared or not, once every part of it is on the disk.
pub fn save(world: &mut Simulation, annexes: &[Annex], output: &Output) -> Result<()> {
    let (mut file, named) = (output.replacement()?, output.path());
    write_start(world, annexes, &mut file, named)?;
    let mut found = None;
    if world.distributed().is_some() && output.destination().is_some() {
        file.sync().map_err(Error::writing(named))?;
        found = found_by_all(world, file.path(), FileStamp::of(file.path().metadata()))?;
    }
    match found {
        Some((partitions, partial)) => {
            write_together(world, &partitions, &mut file, partial).map_err(|error| match error {
                Error::Write { cause, .. } => Error::writing(named)(cause),
                other => other,
            })
        }
        None => write_rest(world, &mut file, named),
    }?;
    file.commit()
}

/// A block's place depends on the lengths of all before it. Packing each twice spares the memory to keep them.
fn write_together(
    world: &mut Simulation,
    partitions: &[Partition],
    file: &mut Replacement,
    partial: PathBuf,
) -> Result<()> {
    let chunks = Cells::chunks(world.scenario().model, world.scenario().size().rect());
    let mut blocks: Vec<Block> = chunks.map(|rect| Block { rect, at: 0 }).collect();
    let lengths = hand_out(world, &SnapshotJob::Measure, &blocks)?;
    let mut lengths = lengths.as_chunks().0.iter().copied().map(u64::from_le_bytes);
    let mut end = file.stream_position().map_err(Error::writing(&partial))?;
    for block in &mut blocks {
        block.at = end;
        end += if partitions.iter().any(|partition| holds(*partition, block)) {
            lengths.next().unwrap_or_default()
        } else {
            let frame = framed(&world.read_chunk(block.rect)?);
            write_at(file, block.at, &frame).map_err(Error::writing(&partial))?;
            frame.len() as u64
        };
    }
    write_at(file, end, END_MARK).and_then(|()| file.sync()).map_err(Error::writing(&partial))?;
    hand_out(world, &SnapshotJob::Write(partial), &blocks).map(drop)
}

/// Reads only as much of a block's frame as says where it lies in the world.
fn skim_block(file: &mut BufReader<File>) -> Result<Vec<u8>> {
    let (length, mut head) = (read_word(file)?, vec![0; BLOCK_HEAD]);
    let rest = i64::from(length) - BLOCK_HEAD as i64 + size_of::<u32>() as i64;
    file.read_exact(&mut head).and_then(|()| file.seek_relative(rest)).map_err(failed_read)?;
    Ok(head)
}

impl Reader<File> {
    /// As [`Self::fill`], for any world, shared or not, and a file that was opened at `path`.
    pub fn load(&mut self, world: &mut Simulation, recorded: &Recorded, path: &Path) -> Result<()> {
        let Some((partitions, path)) = found_by_all(world, path, FileStamp::of(self.file.get_ref().metadata()))? else {
            return self.fill(world, recorded);
        };
        let (scenario, mut blocks) = (&recorded.scenario, Vec::new());
        self.for_each_block(recorded, skim_block, |block, _| {
            blocks.push(block);
            Ok(())
        })?;
        for block in blocks.iter().filter(|block| !partitions.iter().any(|partition| holds(*partition, block))) {
            world.restore_chunk(&read_at(&mut self.file, scenario.model, *block)?)?;
        }
        hand_out(world, &SnapshotJob::Load(path), &blocks).map(drop)
    }
}
