//! MP4, by way of the program ffmpeg.

use std::ffi::OsString;
use std::fs::{File, OpenOptions};
use std::io::{self, Read, Seek, Write};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::thread::JoinHandle;

use super::VideoPlan;
use crate::files::output::Replacement;
use crate::render::Picture;

/// The colour format that every player knows needs even sides. Players guess the colours of an untagged video from its
/// size, so they are converted and tagged.
const FILTERS: &str = "pad=ceil(iw/2)*2:ceil(ih/2)*2,scale=out_color_matrix=bt709:out_range=tv,format=yuv420p,\
                       setparams=colorspace=bt709:color_primaries=bt709:color_trc=bt709:range=tv";
const TAGS: &str = "-colorspace bt709 -color_primaries bt709 -color_trc bt709 -color_range tv";
/// Fragments that carry their own times and need no index, with frames in the order in which they are shown.
const FRAGMENTS: &str = "-bf 0 -avoid_negative_ts disabled -f mp4 \
                         -movflags +frag_keyframe+empty_moov+default_base_moof+frag_discont+skip_trailer";
const WHOLE: &str = "-movflags +faststart -f mp4";

/// Left to itself, an ffmpeg without this would write an older codec, which browsers do not play.
const CODEC: [&str; 2] = ["-c:v", "libx264"];

/// Whether there is one, and it does not say that it was built without the codec.
pub fn has_ffmpeg() -> bool {
    Command::new("ffmpeg").arg("-version").stdin(Stdio::null()).output().is_ok_and(|output| {
        let said = String::from_utf8_lossy(&output.stdout);
        output.status.success() && (said.contains("--enable-libx264") || !said.contains("configuration:"))
    })
}

/// With its protocol named, no file name can be taken for an option or an address.
fn as_argument(path: &Path) -> OsString {
    OsString::from_iter(["file:".as_ref(), path.as_os_str()])
}

fn command() -> Command {
    let mut command = Command::new("ffmpeg");
    command.args(["-v", "error", "-y"]).stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::piped());
    #[cfg(native)]
    crate::machine::signals::shelter(&mut command);
    command
}

/// Rewrites fragments as a plain MP4, which every editor takes.
pub fn defragment(from: &Path, to: &Replacement) -> io::Result<()> {
    let mut command = command();
    command.arg("-i").arg(as_argument(from)).args(["-c", "copy"]).args(WHOLE.split_whitespace());
    Ffmpeg::spawn(command.arg(as_argument(to.path())))?.wait()
}

/// Skips the boxes that come before the first fragment.
pub fn seek_fragments(file: &mut File) -> io::Result<()> {
    loop {
        let mut head = [0; 8];
        file.read_exact(&mut head)?;
        match head {
            [.., b'm', b'o', b'o', b'f'] => return file.seek_relative(-8),
            [a, b, c, d, ..] => file.seek_relative(i64::from(u32::from_be_bytes([a, b, c, d]).saturating_sub(8)))?,
        }
    }
}

pub struct Ffmpeg {
    child: Child,
    /// Read by a thread, so that a full pipe cannot stall ffmpeg.
    complaints: Option<JoinHandle<String>>,
}

impl Ffmpeg {
    pub fn encode(file: &Replacement, plan: &VideoPlan, first_frame: u64) -> io::Result<Self> {
        let mut command = command();
        command
            .args(["-f", "rawvideo", "-pixel_format", "rgb24"])
            .args(["-video_size", &format!("{}x{}", plan.size.width, plan.size.height)])
            .args(["-framerate", &plan.rate.to_string(), "-i", "pipe:0", "-vf", FILTERS])
            .args(CODEC)
            .args(TAGS.split_whitespace());
        if plan.in_stretches {
            let seconds = first_frame as f64 / f64::from(plan.rate);
            // Given the open file and not its name, an ffmpeg that outlives a killed run cannot touch the next run's.
            command
                .args(["-output_ts_offset", &format!("{seconds:.6}")])
                .args(FRAGMENTS.split_whitespace())
                .arg("pipe:1")
                .stdout(OpenOptions::new().write(true).open(file.path())?);
        } else {
            command.args(WHOLE.split_whitespace()).arg(as_argument(file.path()));
        }
        Self::spawn(&mut command)
    }

    fn spawn(command: &mut Command) -> io::Result<Self> {
        let mut child = command.spawn()?;
        let complaints = child.stderr.take().map(|mut pipe| {
            std::thread::spawn(move || {
                let mut said = String::new();
                let _ = pipe.by_ref().take(2000).read_to_string(&mut said);
                let _ = io::copy(&mut pipe, &mut io::sink());
                said
            })
        });
        Ok(Self { child, complaints })
    }

    pub fn add(&mut self, picture: &Picture) -> io::Result<()> {
        let written = self.child.stdin.as_mut().map_or(Ok(()), |pipe| pipe.write_all(&picture.rgb));
        // A broken pipe says less than ffmpeg's own last words.
        written.or_else(|broken| self.wait().and(Err(broken)))
    }

    pub fn wait(&mut self) -> io::Result<()> {
        self.child.stdin = None;
        let status = self.child.wait()?;
        let said = self.complaints.take().and_then(|thread| thread.join().ok()).unwrap_or_default();
        if status.success() {
            Ok(())
        } else {
            Err(io::Error::other(format!("ffmpeg failed ({status}) {}", said.trim())))
        }
    }
}

impl Drop for Ffmpeg {
    fn drop(&mut self) {
        let _ = self.wait();
    }
}
