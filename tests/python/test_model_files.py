"""Models of one's own."""

import pickle
from pathlib import Path

import numpy
import pytest

from cellarium import Model, World, sweep

ROOT = Path(__file__).parents[2]
BUSY = ROOT / "tests/data/model-files/busy.wgsl"


def test_floats_have_the_bits_that_numpy_gives(backend):
    world = World(ROOT / "models/gray-scott.wgsl", size=(30, 20), seed=1, backend=backend)
    v, u = world.array("v"), world.array("u")
    feed, kill, single = numpy.float32(0.035), numpy.float32(0.064), numpy.float32

    def spread(it):
        return numpy.roll(it, 1, 0) + numpy.roll(it, -1, 1) + numpy.roll(it, -1, 0) + numpy.roll(it, 1, 1) - 4 * it

    for _ in range(60):
        reaction = u * v * v
        v, u = (
            v + (single(0.08) * spread(v) + reaction - (feed + kill) * v),
            u + (single(0.16) * spread(u) - reaction + feed * (1 - u)),
        )
    world.step(60)
    assert world.array("v").tobytes() == v.tobytes() and world.array("u").tobytes() == u.tobytes()


def test_a_text_a_path_a_pickle_and_the_command_line_agree(command):
    model = Model(BUSY.read_text(), "mine")
    worlds = [World(source, seed=3, weather="calm", σ=4) for source in (model, BUSY, str(BUSY))]
    worlds.append(pickle.loads(pickle.dumps(worlds[0])).fork())
    tables = [world.run(6, every=3) for world in worlds]
    expected = command(f"run {BUSY} --seed 3 --set weather=calm --set σ=4 --ticks 6")
    assert {world.digest() for world in worlds} == {expected["digest"]} and worlds[3].model == "mine.wgsl"
    assert tables[0].equals(tables[3]) and tables[0].charge.iloc[-1] == expected["statistics"]["charge"]
    assert worlds[0].parameters == {"diffusion": 0.25, "weather": "calm", "shift": -2, "σ": 4, "seeded": "on"}


def test_fields_are_read_written_and_recorded_in_their_types():
    world = World(BUSY, size=(6, 4), seed=1)
    world.write(
        heat=numpy.full((4, 6), 0.1),
        charge=numpy.full((4, 6), -7),
        lit=numpy.eye(4, 6, dtype=bool),
        wind=numpy.ones((4, 6, 2)),
    )
    kinds = {name: (world.array(name).dtype.name, world.array(name).shape[2:]) for name in world.fields}
    assert list(kinds.values()) == [("float32", ()), ("int32", ()), ("bool", ()), ("float32", (2,)), ("uint32", (3,))]
    assert [world.statistics()[name] for name in ("charge", "lit", "wind_y")] == [-7 * 24, 4, 24]
    assert world.record(2, every=1, fields=["wind", "seen"]).seen.shape == (3, 4, 6, 3)


def test_a_sweep_of_a_text():
    model = Model("struct Cell { a: u32 } override by = 1u; fn tick(me: Cell) -> Cell { return Cell(me.a + by); }")
    table = sweep(model, size=4, ticks=3, every=3, vary={"by": [2, 5]})
    assert table[table.tick == 3].a.tolist() == [16 * 6, 16 * 15]


def test_mistakes_and_faults_name_their_lines():
    with pytest.raises(ValueError, match=r"line 2, column 44.*did you mean `age`"):
        Model("struct Cell { age: u32 }\nfn tick(me: Cell) -> Cell { return Cell(me.aeg); }")
    with pytest.raises(ValueError, match="give its path"):
        Model("brain.wgsl")
    world = World(Model("struct Cell { a: u32 }\nfn tick(me: Cell) -> Cell { return Cell(vec2(1u)[now()]); }"), size=4)
    with pytest.raises(ValueError, match=r"line 2.*at tick 2, site \(0, 0\)"):
        world.step(9)
    assert world.tick == 2
