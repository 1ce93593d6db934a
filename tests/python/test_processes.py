"""Signals, threads and other processes."""

import os
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import cellarium
from cellarium import World

INTERRUPT = """
    import os, signal, threading, time
    import cellarium

    # Whatever started the tests may have had it ignored.
    signal.signal(signal.SIGINT, signal.default_int_handler)

    def interrupted(call, when=lambda: True):
        def send():
            # The work that the call has done is counted, and not the clock, so a busy machine makes no difference.
            while time.process_time() - time.thread_time() < worked + 0.5 or not when():
                time.sleep(0.01)
            os.kill(os.getpid(), signal.SIGINT)

        # This thread can only run if the call lets go of the GIL.
        worked = time.process_time()
        threading.Thread(target=send).start()
        try:
            call()
        except KeyboardInterrupt:
            print("stopped")
"""


def test_ctrl_c_stops_at_a_tick_and_the_world_goes_on(script, backend):
    said = script(f"""{INTERRUPT}
    world = cellarium.World(size=32, seed=1, backend={backend!r})
    world.step()
    interrupted(lambda: world.step(10**15), lambda: world.tick > 1)
    world.step(5)
    again = cellarium.World(size=32, seed=1, backend="cpu")
    again.step(world.tick)
    print(world.tick > 6, again.digest() == world.digest())
    """)
    assert said == ["stopped", "True True"]


def test_ctrl_c_stops_every_long_call(script):
    said = script(f"""{INTERRUPT}
    import pandas, xarray
    world, endless = cellarium.World(size=16, backend="cpu"), dict(ticks=10**12, size=16, backend="cpu")
    interrupted(lambda: world.run(10**12, every=10**11))
    interrupted(lambda: world.record(10**12, every=10**11))
    interrupted(lambda: world.video("a.gif", 10**12, every=10**11))
    interrupted(lambda: cellarium.sweep(**endless))
    interrupted(lambda: cellarium.tournament(["threshold:6"], **endless))
    interrupted(lambda: cellarium.invade("threshold:6", "threshold:9", **endless))
    print(open("a.gif", "rb").read(3), len(cellarium.sweep(ticks=1, size=8)))
    """)
    assert said == ["stopped"] * 6 + ["b'GIF' 2"]


def test_the_rows_so_far_outlive_ctrl_c(script):
    said = script(f"""{INTERRUPT}
    import pandas, xarray
    world, endless = cellarium.World(size=16, seed=1, backend="cpu"), dict(ticks=10**12, size=16, backend="cpu")
    print(cellarium.interrupted())
    interrupted(lambda: world.run(10**12, every=50), lambda: world.tick > 200)
    rows = cellarium.interrupted()
    print(rows.equals(cellarium.World(size=16, seed=1, backend="cpu").run(int(rows.tick.iloc[-1]), every=50)))
    start = world.tick
    interrupted(lambda: world.record(10**12, every=10**11, fields="energy"))
    print(list(cellarium.interrupted().tick.values) == [start], cellarium.interrupted().energy.shape)
    interrupted(lambda: cellarium.sweep(ticks=2000, every=1000, size=16, replicates=10**6, backend="cpu"))
    print(list(cellarium.interrupted().tick[:4]))
    interrupted(lambda: cellarium.tournament(["threshold:6"], ticks=2000, size=16, seeds=10**4, backend="cpu"))
    print(0 < cellarium.interrupted().games[0] < 10**4)
    interrupted(lambda: cellarium.invade("threshold:6", "threshold:9", size=16, replicates=10**6, backend="cpu"))
    print(cellarium.interrupted().chance.between(0, 1).all(), len(cellarium.interrupted()) > 0)
    """)
    results = [line for line in said if line != "stopped"]
    assert results == ["None", "True", "True (1, 16, 16)", "[0, 1000, 2000, 0]", "True", "True True"]


def test_threads_take_turns_with_a_world():
    shared, alone = World(size=16, seed=1, backend="cpu"), World(size=16, seed=1, backend="cpu")
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(shared.step, [25] * 8))
    alone.step(200)
    assert shared.digest() == alone.digest()


@pytest.mark.parametrize(
    ("call", "unit"),
    [
        (lambda **options: World(size=16, backend="cpu").step(10**12, **options), "1,000,000,000,000 ticks"),
        (lambda **options: cellarium.sweep(ticks=10**12, size=16, replicates=3, backend="cpu", **options), "0/3 runs"),
    ],
)
def test_a_long_call_shows_progress(monkeypatch, call, unit):
    class Shown(Exception):
        pass

    class Terminal:
        def write(self, line):
            if line.strip():
                assert threading.current_thread() is threading.main_thread()
                raise Shown(line)

        def flush(self):
            pass

    monkeypatch.setattr(sys, "stdout", Terminal())
    monkeypatch.setattr(sys, "stderr", Terminal())
    with pytest.raises(Shown, match=unit):
        call(progress=True)


@pytest.mark.parametrize(("method", "backend"), [("spawn", "gpu"), ("spawn", "cpu"), ("fork", "cpu"), ("fork", "auto")])
def test_multiprocessing_after_the_parent_ran_a_world(script, method, backend):
    said = script(f"""
        import multiprocessing
        import cellarium

        def future(world):
            world.step(10)
            return world.digest()

        def work(world):
            sweep = cellarium.sweep(ticks=3, size=8, replicates=2, backend="reference")
            return future(world), future(cellarium.World("life", size=512, seed=1, threads=2)), sweep.to_csv()

        def drawn_seed(_):
            return cellarium.World(size=4, backend="cpu").seed

        if __name__ == "__main__":
            # Large enough for its threads to be used.
            world = cellarium.World(size=160, seed=1, backend={backend!r})
            world.step(2)
            expected = work(world.fork())
            drawn_seed(0)
            with multiprocessing.get_context({method!r}).Pool(2, maxtasksperchild=1) as pool:
                print(pool.map(work, [world] * 2, 1) == [expected] * 2, len(set(pool.map(drawn_seed, range(4), 1))))
    """)
    assert said == ["True 4"]


@pytest.mark.parametrize("threads", [None, 2])
def test_a_world_on_the_cpu_comes_through_a_fork(script, threads):
    said = script(f"""
        import os
        import cellarium

        world = cellarium.World(size=256, seed=1, backend="cpu", threads={threads})
        world.step(2)
        for generation in range(2):
            if os.fork():
                assert os.wait()[1] == 0
                break
            world.digest()
        world.step(5)
        print(world.digest(), world.array("energy").sum(), world.image().sum())
    """)
    assert len(said) == 3 and len(set(said)) == 1


def test_a_gpu_after_a_fork_is_an_error_and_no_hang(script):
    said = script("""
        import os, pickle, warnings
        import cellarium

        world = cellarium.World(size=32, seed=1, backend="gpu")
        world.step(2)
        pickled = pickle.dumps(world)
        if os.fork():
            assert os.wait()[1] == 0
        else:
            for call in world.step, lambda: cellarium.World(backend="gpu"), lambda: cellarium.sweep(ticks=1, backend="gpu"):
                try:
                    call()
                except RuntimeError as error:
                    print(error)
            with warnings.catch_warnings(record=True) as warned:
                world = pickle.loads(pickled)
            print(warned[0].message)
        world.step(2)
        print(world.digest())
    """)
    assert len(said) == 6 and said[4] == said[5]
    assert all("after a fork" in line and "spawn" in line for line in said[:4])


@pytest.mark.skipif(sys.platform != "linux", reason="it is about Mesa and glibc")
def test_a_forked_child_ends_without_waiting_for_the_drivers_threads(script):
    said = script("""
        import ctypes, os, signal, sys
        import cellarium

        cellarium.World(size=8, backend="gpu").step()
        if os.fork():
            print(os.waitstatus_to_exitcode(os.wait()[1]), repr(open("left-open").read()))
        else:
            # These take the places of the parent's threads and never end, as an allocator's do.
            libc = ctypes.CDLL(None)
            for _ in range(64):
                libc.pthread_create(ctypes.byref(ctypes.c_ulong()), None, libc.pause, None)
            libc.fopen.restype = ctypes.c_void_p
            libc.fputs(b"buffered", ctypes.c_void_p(libc.fopen(b"left-open", b"w")))
            signal.alarm(30)
            sys.exit(7)
    """)
    assert said == ["7 'buffered'"]


def test_a_gpu_works_after_a_fork_if_the_parent_used_none(script):
    said = script("""
        import os
        import cellarium

        cellarium.World(size=160, backend="cpu").step()
        is_parent = os.fork()
        assert not is_parent or os.wait()[1] == 0
        world = cellarium.World(size=16, seed=1, backend="cpu" if is_parent else "gpu")
        world.step(5)
        print(world.digest())
    """)
    assert len(said) == 2 and said[0] == said[1]


def test_python_can_end_while_a_thread_is_stepping(script):
    said = script("""
        import threading
        import cellarium

        world = cellarium.World(size=64, backend="cpu")
        threading.Thread(target=world.step, args=[10**12], daemon=True).start()
        while world.tick == 0:
            pass
        print("ended")
    """)
    assert said == ["ended"]


def test_only_numpy_is_needed(script):
    said = script("""
        import sys
        sys.modules.update(pandas=None, xarray=None)
        import cellarium

        world = cellarium.World(size=8)
        world.step()
        print(world.array("energy").shape)
    """)
    assert said == ["(8, 8)"]


@pytest.mark.parametrize("arguments", ["run --distribute", "sweep s.toml --out results"])
def test_the_command_has_no_mpi_and_says_so_under_mpirun(arguments):
    Path("s.toml").write_text("size = 24\nreplicates = 2\n")
    mpirun = "mpirun --allow-run-as-root --oversubscribe --mca btl self,vader --mca oob_tcp_if_include lo -n 2"
    words = [*mpirun.split(), sys.executable, "-m", "cellarium", *arguments.split()]
    ended = subprocess.run(words, check=False, capture_output=True, text=True, timeout=120)
    assert ended.returncode == 2 and "built without MPI" in ended.stderr and "--features mpi" in ended.stderr
    assert os.listdir() == ["s.toml"]
