//! A shared world against a whole one, also on device groups that no option makes: several CPUs, and faulty members.

use std::sync::Arc;

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use super::Devices;
use crate::exec::gpu::Gpu;
use crate::exec::gpu::tests::gpu;
use crate::exec::group::{Connection, DeviceGroup, GroupMember};
use crate::exec::requests::{Envelope, Reply, Request};
use crate::exec::{Options, Processor};
use crate::io::snapshot;
use crate::model::{Registry, SizeTier};
use crate::world::{Edges, Rect, Size, View};
use crate::{Error, Result, Scenario, Simulation};

fn group(each: &Processor, count: usize) -> Processor {
    Processor::Group(Arc::new(Devices::new(vec![each.clone(); count])))
}

fn build(scenario: &Scenario, processor: Processor, band_rows: Option<u32>) -> Simulation {
    Simulation::build(scenario, &Options { band_rows, ..Options::default() }, processor, None).unwrap()
}

/// All that can be seen of a world, as it runs, is edited across its seams, reseeded and cleared.
fn seen_on_the_way(mut world: Simulation) -> Vec<String> {
    let (size, about) = (world.scenario().size(), world.scenario().about());
    let patch = Rect::new(1, 2, size.width() / 2, size.height() - 3);
    let earlier = world.read_chunk(patch).unwrap();
    type Step<'a> = &'a dyn Fn(&mut Simulation) -> Result<()>;
    let steps: [Step<'_>; 8] = [
        &|_| Ok(()),
        &|world| world.advance(23),
        &|world| world.restore_chunk(&earlier),
        &|world| world.reseed(5).and_then(|()| world.advance(1)),
        &|world| world.advance(30),
        &|world| world.apply(crate::sim::Command::Clear).and_then(|()| world.advance(1)),
        &|world| world.restore_chunk(&earlier),
        &|world| world.advance(6),
    ];
    let mut seen = Vec::new();
    for (position, step) in steps.into_iter().enumerate() {
        step(&mut world).unwrap();
        let views = [
            View { arrows: true, ..View::covering(patch, 1, 1) },
            View::covering(size.rect(), 3, 3),
            View::covering(Rect { y: size.height() / 2, height: 2, ..patch }, 5, 2),
            View::covering(size.rect(), 50, 17),
        ];
        let pictures = views.map(|view| world.texels(view, position % about.colors.len()).unwrap());
        let array = world.array(about.fields[0].name, patch).unwrap();
        let checksum = crc32fast::hash(format!("{pictures:?} {array:?}").as_bytes());
        seen.push(format!("{:?} {:?} {checksum}", world.digest().unwrap(), world.statistics().unwrap()));
    }
    seen
}

#[test]
fn every_trial_is_the_same_when_shared() {
    for model in Registry::models_for_tests() {
        for trial in model.about().trials {
            let scenario = trial.scenario(model, SizeTier::SMALLEST).unwrap();
            let expected = seen_on_the_way(build(&scenario, Processor::Cpu(None), None));
            for (each, count, band_rows) in [(Processor::Cpu(None), 5, 3), (Processor::Gpu(gpu()), 2, 11)] {
                let options = Options { band_rows: Some(band_rows * trial.scale), ..Options::default() };
                let shared = Simulation::build(&scenario, &options, group(&each, count), None);
                if model.about().name == "rps" && matches!(each, Processor::Cpu(_)) {
                    assert!(shared.unwrap_err().to_string().contains("only the backend gpu can share it"));
                    continue;
                }
                assert_eq!(seen_on_the_way(shared.unwrap()), expected, "{model:?}, {}, on {each:?}", trial.name);
            }
        }
    }
}

proptest! {
    #![proptest_config(Config { cases: 60, rng_seed: RngSeed::Fixed(16), failure_persistence: None, ..Config::default() })]

    #[test]
    fn any_small_world_is_the_same_on_any_number_of_cpu_engines(
        name in prop::sample::select(&["life", "factions", "foragers", "competition", "competition"][..]),
        (width, height) in (4..70u32, 6..45u32),
        edges in prop::sample::select(&[Edges::Torus, Edges::Walls][..]),
        count in 2..7usize,
        band_rows in prop::option::of(1..9u32),
        has_terrain in any::<bool>(),
    ) {
        let mut scenario = Scenario::new(name).unwrap().with_size(Size::fixed(width, height)).with_edges(edges).with_seed(3);
        if name == "competition" {
            scenario = scenario.with("density", 0.4).unwrap().with("energy", 9).unwrap();
        }
        if name == "competition" && has_terrain {
            let events = [
                "at = 3, set = { terrain = 'islands,zones=3', zone1.death = 0.05, zone2.victory = 'costly' }",
                "at = 5, every = 6, kill = 0.3, release = 'threshold:3', density = 0.4, rect = [0, 3, 30, 6]",
            ];
            scenario = events.into_iter().try_fold(scenario, Scenario::with_event).unwrap();
        }
        let [found, expected] = [group(&Processor::Cpu(None), count), Processor::Reference]
            .map(|processor| seen_on_the_way(build(&scenario, processor, band_rows)));
        prop_assert_eq!(found, expected);
    }
}

#[test]
fn a_snapshot_is_the_same_file_however_many_wrote_it_and_opens_on_any_number() {
    let (folder, registry) = (tempfile::tempdir().unwrap(), Registry::for_tests());
    let scenario = Scenario::new("competition").unwrap().with_size(Size::fixed(400, 250)).with_seed(2);
    let mut whole = build(&scenario, Processor::Cpu(None), None);
    let (mut expected, path) = (Vec::new(), folder.path().join("w.cells"));
    whole.advance(9).and_then(|()| whole.write_snapshot(&mut expected)).unwrap();
    let mut shared = build(&scenario, group(&Processor::Cpu(None), 2), None);
    shared.advance(9).and_then(|()| shared.save(&path)).unwrap();
    assert!(std::fs::read(&path).unwrap() == expected);

    let load = |found_at: &std::path::Path| {
        let (mut reader, provenance) = snapshot::Reader::new(std::fs::File::open(&path).unwrap())?;
        let recorded = provenance.recorded(&registry)?;
        let on_three = group(&Processor::Cpu(None), 3);
        let mut world =
            Simulation::build(&recorded.scenario, &Options::default(), on_three, Some(recorded.history.clone()))?;
        reader.load(&mut world, &recorded, found_at)?;
        snapshot::check_digest(&mut world, &recorded.digest)?;
        world.advance(4).and_then(|()| world.digest())
    };
    whole.advance(4).unwrap();
    // The second is as on a node that does not see the leader's disk.
    for found_at in [path.clone(), folder.path().join("elsewhere")] {
        assert_eq!(load(&found_at).unwrap(), whole.digest().unwrap());
    }
    let near_the_end = expected.len() - 100;
    expected[near_the_end] ^= 1;
    std::fs::write(&path, expected).unwrap();
    assert!(load(&path).unwrap_err().to_string().contains("the checksum of a block is wrong"));
}

/// What a member answers in place of its reply, if anything.
type Fault = fn(usize, &Envelope) -> Option<Error>;

#[derive(Debug)]
struct Faulty(Devices, Fault);

impl DeviceGroup for Faulty {
    fn members(&self) -> &[GroupMember] {
        self.0.members()
    }

    fn are_ranks(&self) -> bool {
        false
    }

    fn gpus(&self) -> Vec<Gpu> {
        Vec::new()
    }

    fn connect(&self, count: usize) -> Result<Box<dyn Connection>> {
        Ok(Box::new((self.0.connect(count)?, self.1)))
    }
}

impl Connection for (Box<dyn Connection>, Fault) {
    fn ask(&mut self, envelopes: Vec<(usize, Envelope)>) -> Vec<Result<Reply>> {
        let faults: Vec<_> = envelopes.iter().map(|(member, envelope)| self.1(*member, envelope)).collect();
        self.0.ask(envelopes).into_iter().zip(faults).map(|(reply, fault)| fault.map_or(reply, Err)).collect()
    }
}

fn on_three_with(fault: Fault) -> Result<Simulation> {
    let scenario = Scenario::new("competition")?.with_size(Size::fixed(20, 120)).with_seed(1);
    let group = Faulty(Devices::new(vec![Processor::Cpu(None); 3]), fault);
    Simulation::build(&scenario, &Options::default(), Processor::Group(Arc::new(group)), None)
}

fn out_of_memory(envelope: &Envelope, most_rows: u32) -> Option<Error> {
    matches!(envelope.request, Request::Start { partition, .. } if partition.rows > most_rows)
        .then(|| Error::too_large("it is full"))
}

#[test]
fn a_device_with_too_little_memory_gets_fewer_rows() {
    let mut world = on_three_with(|member, envelope| out_of_memory(envelope, [120, 20, 120][member])).unwrap();
    let rows: Vec<u32> = world.distributed().unwrap().shares.iter().map(|share| share.partition.rows).collect();
    assert_eq!(rows, [51, 19, 50]);
    assert_eq!(seen_on_the_way(world), seen_on_the_way(on_three_with(|_, _| None).unwrap()));
    let refusal = on_three_with(|_, envelope| out_of_memory(envelope, 39)).unwrap_err();
    assert!(matches!(&refusal, Error::TooLarge(said) if said.to_string().contains("it is full")), "{refusal}");
}

#[test]
fn a_device_that_is_lost_in_a_tick_gives_its_error_and_no_hang() {
    let lost = crate::exec::gpu::Gpu::open(&crate::exec::shared_adapters().list[0], true);
    let devices = [gpu(), gpu(), lost.unwrap()];
    let scenario = Scenario::new("competition").unwrap().with_size(Size::fixed(20, 30));
    let group = Devices::new(devices.iter().cloned().map(Processor::Gpu).collect());
    let mut world = build(&scenario, Processor::Group(Arc::new(group)), None);
    world.advance(2).unwrap();
    devices[2].device.destroy();
    let error = world.advance(50).unwrap_err();
    assert!(matches!(&error, Error::Device(said) if said.contains("was lost")), "{error}");
    assert!(matches!(world.digest(), Err(Error::Device(_))));
}
