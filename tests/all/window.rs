//! The real window, under Xvfb, driven by xdotool and judged by its screenshots.

#![cfg(all(feature = "viewer", target_os = "linux"))]

use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};

use crate::support::{Folder, Outcome, Process, wait_until};

const SCREEN: (usize, usize) = (1000, 700);
const EMPTY: [u8; 3] = [10, 11, 16];

/// The program's window on a display of its own.
pub struct Desktop {
    // Dropped in this order.
    program: Process,
    _server: Process,
    pub folder: Folder,
    display: String,
    window: String,
}

impl Desktop {
    pub fn open(arguments: &str) -> Self {
        Self::open_with(arguments, |command| command)
    }

    pub fn open_with(arguments: &str, prepare: impl FnOnce(&mut Command) -> &mut Command) -> Self {
        Self::open_in(Folder::new(), arguments, prepare)
    }

    pub fn open_in(folder: Folder, arguments: &str, prepare: impl FnOnce(&mut Command) -> &mut Command) -> Self {
        let screen = format!("{}x{}x24", SCREEN.0, SCREEN.1);
        let server = Command::new("Xvfb")
            .args(["-displayfd", "1", "-noreset", "-screen", "0", &screen])
            .stdout(Stdio::piped())
            .spawn();
        let (mut server, mut number) = (Process(server.expect("Xvfb is installed")), String::new());
        BufReader::new(server.0.stdout.as_mut().unwrap()).read_line(&mut number).unwrap();
        let display = format!(":{}", number.trim());
        let log = std::fs::File::create(folder.path("log")).unwrap();
        let program = prepare(&mut folder.command(arguments))
            .env("DISPLAY", &display)
            .env("WINIT_X11_SCALE_FACTOR", "1")
            .stderr(log)
            .spawn();
        let mut desktop =
            Self { program: Process(program.unwrap()), _server: server, folder, display, window: String::new() };
        wait_until("the window", || {
            assert!(desktop.program.0.try_wait().unwrap().is_none(), "{}", desktop.folder.text("log"));
            desktop.window = desktop.xdotool("search --onlyvisible --name cellarium:").trim().to_owned();
            !desktop.window.is_empty()
        });
        desktop.xdotool("windowfocus WINDOW");
        desktop
    }

    /// `WINDOW` stands for the window's number.
    pub fn xdotool(&self, commands: &str) -> String {
        let commands = commands.replace("WINDOW", &self.window);
        Outcome::of(Command::new("xdotool").args(commands.split_whitespace()).env("DISPLAY", &self.display)).stdout
    }

    pub fn title(&self) -> String {
        self.xdotool("getwindowname WINDOW").trim().to_owned()
    }

    pub fn wait_for_title(&self, words: &str) {
        wait_until(&format!("{words:?} in the title"), || self.title().contains(words));
    }

    /// The pixels of a square of the screen.
    pub fn pixels(&self, x: usize, y: usize, side: usize) -> Vec<[u8; 3]> {
        let flags = format!("-v error -f x11grab -draw_mouse 0 -video_size {side}x{side} -i {}+{x},{y}", self.display);
        let output = "-frames:v 1 -f rawvideo -pix_fmt rgb24 -";
        let bytes = Command::new("ffmpeg")
            .args(flags.split(' ').chain(output.split(' ')))
            .stdin(Stdio::null())
            .output()
            .unwrap()
            .stdout;
        assert_eq!(bytes.len(), 3 * side * side);
        bytes.as_chunks().0.to_vec()
    }

    /// The middle of the part of the window that shows the world.
    fn scene(&self) -> Vec<[u8; 3]> {
        self.pixels(480, 200, 300)
    }

    /// The scene once it meets `condition` and has stopped changing.
    pub fn scene_when(&self, what: &str, condition: impl Fn(&[[u8; 3]]) -> bool) -> Vec<[u8; 3]> {
        let mut last = Vec::new();
        wait_until(what, || std::mem::replace(&mut last, self.scene()) == last && condition(&last));
        last
    }

    pub fn exit_status(&mut self) -> Option<i32> {
        wait_until("the program to end", || self.program.0.try_wait().unwrap().is_some());
        assert!(!self.folder.text("log").contains("panicked"), "{}", self.folder.text("log"));
        self.program.0.wait().unwrap().code()
    }
}

/// How often a pixel differs from the one before it, which falls as cells grow larger.
fn edges(pixels: &[[u8; 3]]) -> usize {
    pixels.windows(2).filter(|pair| pair[0] != pair[1]).count()
}

fn share_empty(pixels: &[[u8; 3]]) -> f64 {
    pixels.iter().filter(|pixel| **pixel == EMPTY).count() as f64 / pixels.len() as f64
}

fn pause_step_zoom_paint_resize_and_close(backend: &str) {
    const WORLD: &str = "--size 200 --seed 1 --set density=0.6 --band-rows 64";
    let mut desktop = Desktop::open(&format!("view {WORLD} --backend {backend} --speed 20 --color lineage"));
    let first = desktop.scene();
    wait_until("the world to move", || share_empty(&desktop.scene()) > 0.1 && desktop.scene() != first);

    desktop.xdotool("key space");
    desktop.wait_for_title("paused at tick");
    let paused = desktop.scene_when("a still world", |pixels| (0.1..0.7).contains(&share_empty(pixels)));
    let tick: u64 = desktop.title().rsplit(' ').next().unwrap().replace(',', "").parse().unwrap();
    desktop.xdotool("key Right");
    let stepped = desktop.scene_when("the next tick", |pixels| pixels != paused);

    desktop.xdotool("mousemove 630 350 click --repeat 3 4");
    desktop.scene_when("larger cells", |pixels| edges(pixels) < edges(&stepped) * 3 / 4);
    desktop.xdotool("key f");
    desktop.scene_when("the whole world again", |pixels| pixels == stepped);

    desktop.xdotool("key p");
    let shot = format!("cellarium-competition-{}.png", tick + 1);
    wait_until("the screenshot", || desktop.folder.path(&shot).exists());
    let unwatched = desktop.folder.digest(&format!("run {WORLD} --ticks {}", tick + 1));
    assert_eq!(desktop.folder.digest(&format!("run {shot} --ticks 0")), unwatched);

    desktop.xdotool("key b b bracketright bracketright bracketright sleep 0.3 mousemove 520 350 mousedown 1 sleep 0.2 mousemove 740 350 sleep 0.2 mouseup 1");
    desktop.wait_for_title("edited");
    // It covers about half of the scene, however full the world was at the tick where it paused.
    desktop.scene_when("an erased stripe", |pixels| 1.0 - share_empty(pixels) < 0.65 * (1.0 - share_empty(&stepped)));

    desktop.xdotool("windowsize WINDOW 1 1 sleep 0.2 windowsize WINDOW 300 60 sleep 0.2 windowunmap WINDOW sleep 0.2 windowmap WINDOW");
    desktop.xdotool("windowsize WINDOW 640 480 windowfocus WINDOW");
    wait_until("the smaller window", || {
        share_empty(&desktop.pixels(400, 120, 80)) > 0.1 && edges(&desktop.pixels(660, 300, 200)) == 0
    });

    desktop.xdotool("key ctrl+q");
    wait_until("the question", || share_empty(&desktop.pixels(400, 120, 80)) == 0.0);
    desktop.xdotool("key d");
    assert_eq!(desktop.exit_status(), Some(0));
}

#[test]
fn the_window_works_drawing_straight_from_the_gpu() {
    pause_step_zoom_paint_resize_and_close("gpu");
}

#[test]
fn the_window_works_uploading_from_the_cpu() {
    pause_step_zoom_paint_resize_and_close("cpu");
}

#[test]
fn from_launch_three_clicks_release_a_named_creature_whose_picture_replays_and_undo_takes_it_back() {
    let mut desktop = Desktop::open("view --paused");
    desktop.wait_for_title("paused at tick 0");
    let wait_for_accent =
        |what: &str, x: usize, y: usize| wait_until(what, || desktop.pixels(x, y, 2)[0] == [255, 176, 64]);
    wait_for_accent("the welcome", 170, 157);
    desktop.xdotool("mousemove 170 157 click 1");
    wait_for_accent("the editor", 200, 599);
    // With no pauses, so that all of it may fall in one frame.
    desktop.xdotool("mousemove 360 150 click 1 key M o s s 2 mousemove 200 599 click 1");
    desktop.wait_for_title("edited");
    desktop.xdotool("key Right key Right key p");
    wait_until("the screenshot", || desktop.folder.path("cellarium-competition-2.png").exists());
    desktop.folder.run("run cellarium-competition-2.png --ticks 0 --species species.csv").succeeded();
    assert!(desktop.folder.text("species.csv").contains("2,Moss2,"));

    desktop.xdotool("key ctrl+z");
    wait_until("the release to be undone", || desktop.title().ends_with("512x512, paused at tick 0"));
    desktop.xdotool("key ctrl+q");
    assert_eq!(desktop.exit_status(), Some(0));
}

#[test]
fn a_window_destroyed_under_the_program_ends_it_without_a_panic() {
    let mut desktop = Desktop::open("view --size 64 --backend gpu");
    desktop.xdotool("windowclose WINDOW");
    assert!(matches!(desktop.exit_status(), Some(0 | 1)));
}

#[test]
fn with_no_display_view_names_run() {
    Folder::new().run("view").failed_with(1, &["no display", "cellarium run"]);
}

#[test]
fn a_game_against_the_computer_is_played_to_its_end_and_a_rematch_begins() {
    use cellarium::life::duel::{Game, Mode, Settings};
    let is_open = |seed: &u64| {
        Game::new(&Settings::new(Mode::OneVsOne), *seed).unwrap().board().owner(cellarium::Site::new(12, 8)).is_none()
    };
    let mut desktop =
        Desktop::open(&format!("duel --mode 1v1 --seed {} --set rounds=2", (0..99).find(is_open).unwrap()));
    desktop.wait_for_title("Round 1 of 2, Blue to play");
    // Just south-east of the middle of the board.
    let is_blue = || desktop.pixels(512, 366, 2)[0] == [70, 160, 255];
    desktop.xdotool("mousemove 518 372 sleep 0.2 click 1");
    wait_until("the placed cell", is_blue);
    desktop.xdotool("key Escape");
    wait_until("the choice to be taken back", || !is_blue());
    desktop.xdotool("click 1 sleep 0.2 key f j g space");
    desktop.wait_for_title("Round 2 of 2, Blue to play");
    desktop.xdotool("key space");
    desktop.wait_for_title("after the last round");
    desktop.xdotool("mousemove 40 683 sleep 0.2 click 1");
    desktop.wait_for_title("Round 1 of 2, Blue to play");
    desktop.xdotool("key Escape");
    desktop.wait_for_title("life 512x512");
    desktop.xdotool("key Escape sleep 0.3 key ctrl+q");
    assert_eq!(desktop.exit_status(), Some(0));
}
