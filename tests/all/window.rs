//! The real window, under Xvfb, driven by xdotool. It says where its widgets are and when it has settled, and is judged
//! by its title and its screenshots.

#![cfg(all(feature = "viewer", target_os = "linux"))]

use std::cell::Cell;
use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};

use serde_json::Value;

use crate::support::{Folder, Outcome, Process, wait_until};

const SCREEN: (usize, usize) = (1000, 700);
const MIDDLE: [f64; 2] = [0.5, 0.5];
const WORLD: &str = "World";
const EMPTY: [u8; 3] = [10, 11, 16];

/// The program's window on a display of its own.
pub struct Desktop {
    // Dropped in this order.
    program: Process,
    _server: Process,
    pub folder: Folder,
    display: String,
    window: String,
    marks_sent: Cell<u64>,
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
            .env("CELLARIUM_AUTOMATION", folder.path("automation.json"))
            .env("WINIT_X11_SCALE_FACTOR", "1")
            .stderr(log)
            .spawn();
        let mut desktop = Self {
            program: Process(program.unwrap()),
            _server: server,
            folder,
            display,
            window: String::new(),
            marks_sent: Cell::new(0),
        };
        wait_until("the window", || {
            assert!(desktop.program.0.try_wait().unwrap().is_none(), "{}", desktop.folder.text("log"));
            desktop.window = desktop.xdotool("search --onlyvisible --name cellarium:").trim().to_owned();
            !desktop.window.is_empty()
        });
        desktop.xdotool("windowfocus --sync WINDOW");
        desktop.settle();
        desktop
    }

    /// `WINDOW` stands for the window's number.
    pub fn xdotool(&self, commands: &str) -> String {
        let commands = commands.replace("WINDOW", &self.window);
        Outcome::of(Command::new("xdotool").args(commands.split_whitespace()).env("DISPLAY", &self.display)).stdout
    }

    /// Waits until the program has seen all input so far, and has drawn what came of it. Returns what it then shows.
    fn settle(&self) -> Value {
        self.xdotool("key Insert");
        self.marks_sent.set(self.marks_sent.get() + 1);
        let mut shown = Value::Null;
        wait_until("the window to settle", || {
            // The file may be missing, or half written.
            let json = std::fs::read(self.folder.path("automation.json")).unwrap_or_default();
            shown = serde_json::from_slice(&json).unwrap_or_default();
            shown["marks"] == self.marks_sent.get() && shown["settled"] == true
        });
        shown
    }

    pub fn send(&self, commands: &str) {
        self.xdotool(commands);
        self.settle();
    }

    /// The pixel that lies so far across and down the widget of this name, as shares of its sides.
    fn point_in(&self, name: &str, shares: [f64; 2]) -> [usize; 2] {
        let shown = self.settle();
        let widget = shown["widgets"].as_array().unwrap().iter().find(|widget| widget[0] == name);
        let edges = &widget.unwrap_or_else(|| panic!("{name} is not in {shown}"))[1];
        let edge = |side: usize| edges[side].as_f64().unwrap();
        [0, 1].map(|axis| (edge(axis) + shares[axis] * (edge(axis + 2) - edge(axis))) as usize)
    }

    fn move_to(&self, name: &str, shares: [f64; 2]) {
        let [x, y] = self.point_in(name, shares);
        self.send(&format!("mousemove {x} {y}"));
    }

    fn click(&self, name: &str) {
        self.move_to(name, MIDDLE);
        self.send("click 1");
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

    /// A square in the middle of the part of the window that shows the world.
    fn middle_of_world(&self, side: usize) -> Vec<[u8; 3]> {
        let [x, y] = self.point_in(WORLD, MIDDLE);
        self.pixels(x - side / 2, y - side / 2, side)
    }

    pub fn scene(&self) -> Vec<[u8; 3]> {
        self.middle_of_world(300)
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
    const FLAGS: &str = "--size 200 --seed 1 --set density=0.6 --band-rows 64";
    let mut desktop = Desktop::open(&format!("view {FLAGS} --backend {backend} --speed 20 --color lineage"));
    let first = desktop.scene();
    wait_until("the world to move", || desktop.scene() != first);

    desktop.send("key space");
    let paused = desktop.scene();
    assert!(desktop.title().contains("paused at tick") && (0.1..0.7).contains(&share_empty(&paused)));
    let tick: u64 = desktop.title().rsplit(' ').next().unwrap().replace(',', "").parse().unwrap();
    desktop.send("key Right");
    let stepped = desktop.scene();
    assert!(stepped != paused);

    desktop.move_to(WORLD, MIDDLE);
    desktop.send("click --repeat 3 4");
    assert!(edges(&desktop.scene()) < edges(&stepped) * 3 / 4, "the cells are no larger");
    desktop.send("key f");
    assert!(desktop.scene() == stepped, "the whole world is not shown again");

    desktop.send("key p");
    let unwatched = desktop.folder.digest(&format!("run {FLAGS} --ticks {}", tick + 1));
    assert_eq!(desktop.folder.digest(&format!("run cellarium-competition-{}.png --ticks 0", tick + 1)), unwatched);

    desktop.send("key b b bracketright bracketright bracketright");
    desktop.move_to(WORLD, [0.35, 0.5]);
    desktop.send("mousedown 1");
    desktop.move_to(WORLD, [0.65, 0.5]);
    desktop.send("mouseup 1");
    assert!(desktop.title().contains("edited"));
    // The stripe covers about half of the scene, however full the world was at the tick where it paused.
    assert!(1.0 - share_empty(&desktop.scene()) < 0.65 * (1.0 - share_empty(&stepped)), "no stripe was erased");

    for size in ["1 1", "300 60"] {
        desktop.send(&format!("windowsize --sync WINDOW {size}"));
    }
    desktop.xdotool("windowunmap --sync WINDOW windowmap --sync WINDOW windowsize --sync WINDOW 640 480");
    desktop.send("windowfocus --sync WINDOW");
    assert!(share_empty(&desktop.middle_of_world(80)) > 0.1 && edges(&desktop.pixels(660, 300, 200)) == 0);

    desktop.xdotool("key ctrl+q");
    assert_eq!(desktop.exit_status(), Some(0));
}

#[test]
fn what_was_painted_before_a_signal_is_in_my_worlds_and_quitting_asks_only_if_it_cannot_be() {
    let mut first = Desktop::open("view life --size 64 --seed 1 --paused --backend cpu");
    first.click(WORLD);
    first.send("key Right key Right key p");
    let painted = first.folder.digest("run cellarium-life-2.png --ticks 0");
    Outcome::of(Command::new("kill").arg(first.program.0.id().to_string())).succeeded();
    assert_eq!(first.exit_status(), Some(143));

    let my_worlds = first.folder.path("my worlds");
    let mut second = Desktop::open_with("view --paused", |command| command.env("CELLARIUM_WORLDS", &my_worlds));
    second.click("Open Life");
    second.send("key p");
    assert_eq!(second.folder.digest("run cellarium-life-2.png --ticks 0"), painted);

    std::fs::remove_dir_all(&my_worlds).and_then(|()| std::fs::write(&my_worlds, "")).unwrap();
    second.send("key Right key ctrl+q");
    wait_until("the question", || second.settle()["widgets"].to_string().contains("Save first"));
    second.xdotool("key d");
    assert_eq!(second.exit_status(), Some(0));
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
    assert!(desktop.title().contains("paused at tick 0"));
    desktop.click("Design a creature");
    let [[name_x, name_y], [x, y]] = ["Name", "Release"].map(|name| desktop.point_in(name, MIDDLE));
    // With no pauses, so that all of it may fall in one frame.
    desktop.send(&format!("mousemove {name_x} {name_y} click 1 key M o s s 2 mousemove {x} {y} click 1"));
    assert!(desktop.title().contains("edited"));
    desktop.send("key Right key Right key p");
    desktop.folder.run("run cellarium-competition-2.png --ticks 0 --species species.csv").succeeded();
    assert!(desktop.folder.text("species.csv").contains("2,Moss2,"));

    desktop.send("key ctrl+z");
    assert!(desktop.title().ends_with("512x512, paused at tick 0"));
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
    // The middle of the site (12, 8), on a board of 24x16.
    let site = [12.5 / 24.0, 8.5 / 16.0];
    let [x, y] = desktop.point_in("Board", [site[0] - 0.007, site[1] - 0.01]);
    let is_blue = || desktop.pixels(x, y, 2)[0] == [70, 160, 255];
    desktop.move_to("Board", site);
    desktop.send("click 1");
    assert!(is_blue(), "no cell was placed");
    desktop.send("key Escape");
    assert!(!is_blue(), "the choice was not taken back");
    desktop.send("click 1");
    desktop.send("key f j g space");
    desktop.wait_for_title("Round 2 of 2, Blue to play");
    desktop.send("key space");
    desktop.wait_for_title("after the last round");
    desktop.click("Rematch");
    desktop.wait_for_title("Round 1 of 2, Blue to play");
    desktop.send("key Escape");
    assert!(desktop.title().contains("life 512x512"));
    desktop.send("key Escape");
    desktop.xdotool("key ctrl+q");
    assert_eq!(desktop.exit_status(), Some(0));
}
