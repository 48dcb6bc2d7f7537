import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from mcap.writer import CompressionType, Writer

from srrt_core.datasets.bags.storage import read_records
from srrt_core.datasets.frames import open_frames
from srrt_core.datasets.layouts import find_sequences
from tests.datasets.bags.script import BagScript
from tests.datasets.samples import box, numbers, picture, write

ALL = list(range(20))


def flight(frames=ALL, **options):
    return BagScript().images(frames, **options).init(frames[0]).tracks(frames)


def cut(file, share, zero_filled=False, page=1):
    """As a power loss leaves it: shorter, or at full length with zeros for the unwritten pages."""
    data = file.read_bytes()
    kept = round(share * len(data))
    left = data[: kept - kept % page].ljust(len(data), b"\0") if zero_filled else data[:kept]
    return write(file.with_stem("cut"), left)


def write_bare_mcap(file, script, **options):
    """With the format's reference writer, and no message definitions."""
    with file.open("wb") as stream:
        writer, channels = Writer(stream, **options), {}
        writer.start("ros2")
        for received, topic, message in sorted(script.messages, key=lambda entry: entry[0]):
            if topic not in channels:
                schema = writer.register_schema(message.__msgtype__, "ros2msg", b"")
                channels[topic] = writer.register_channel(topic, "cdr", schema)
            data = bytes(script.store.serialize_cdr(message, message.__msgtype__))
            writer.add_message(channels[topic], received, data, received)
        writer.finish()
    return file


@pytest.mark.parametrize("encoding", ["bgr8", "mono8", "jpeg"])
@pytest.mark.parametrize("storage", ["mcap", "sqlite3"])
def test_raw_and_compressed_images_are_read_from_either_storage(tmp_path, storage, encoding):
    frames = open_frames(flight(encoding=encoding).write(tmp_path / "vol 1 d'été", storage))
    assert (frames.count, frames.rate) == (20, 25)
    assert numbers(frames) == ALL
    assert [(f.time, f.image.shape) for f in frames.read([3])] == [(0.12, (48, 64, 3))]


@pytest.mark.parametrize("compression", ["file", "message"])
@pytest.mark.parametrize("storage", ["mcap", "sqlite3"])
def test_a_compressed_bag_needs_no_metadata(tmp_path, storage, compression):
    bag = flight().write(tmp_path / "bag", storage, compression)
    (bag / "metadata.yaml").unlink()
    frames = open_frames(bag)
    assert numbers(frames) == ALL
    assert numbers(frames.read([7, 19])) == [7, 19]


def test_split_files_are_one_bag_and_loose_files_are_many(tmp_path):
    (tmp_path / "split").mkdir()
    for part in range(11):
        write_bare_mcap(tmp_path / f"split/take_{part}.mcap", BagScript().images([part]))
    write(tmp_path / "split/take_11.mcap", b"")
    assert numbers(open_frames(tmp_path / "split")) == list(range(11))
    shutil.rmtree(tmp_path / "split")
    for name in ("run_1", "run_2"):
        write_bare_mcap(tmp_path / f"{name}.mcap", flight())
    assert [sequence.name for sequence in find_sequences(tmp_path)[0]] == ["run_1", "run_2"]


def test_our_own_messages_are_read_without_definitions(tmp_path):
    humble = flight().write(tmp_path / "humble", "sqlite3")
    with closing(sqlite3.connect(humble / "humble.db3")) as database:
        database.execute("DROP TABLE message_definitions")
    write_bare_mcap(tmp_path / "bare.mcap", flight())
    sequences, _ = find_sequences(tmp_path)
    assert [(sequence.start, len(sequence.recorded)) for sequence in sequences] == [
        (box(0), 20)
    ] * 2


@pytest.fixture(
    scope="module",
    params=[
        {"use_chunking": False},
        {"compression": CompressionType.NONE},
        {"compression": CompressionType.NONE, "chunk_size": 1, "enable_crcs": False},
        {"compression": CompressionType.ZSTD, "chunk_size": 20_000},
        {"compression": CompressionType.LZ4, "chunk_size": 20_000},
    ],
    ids=["unchunked", "one chunk", "many chunks", "zstd", "lz4"],
)
def whole_mcap(request, tmp_path_factory):
    return write_bare_mcap(tmp_path_factory.mktemp("bag") / "a.mcap", flight(), **request.param)


def test_frames_of_an_mcap_file_are_read_without_those_before_them(whole_mcap, tmp_path):
    frames = open_frames(file := write(tmp_path / "a.mcap", whole_mcap.read_bytes()))
    with file.open("r+b") as stream:
        stream.seek(8)
        stream.write(bytes(9))  # No walk from the start gets past this.
    assert numbers(frames.read([11, 12, 19])) == [11, 12, 19]


def test_frames_of_an_sqlite_file_are_read_without_those_before_them(tmp_path):
    bag = flight().write(tmp_path / "bag", "sqlite3")
    frames = open_frames(bag)
    with closing(sqlite3.connect(bag / "bag.db3", isolation_level=None)) as database:
        database.execute("DELETE FROM messages WHERE id < 10")
    assert numbers(frames.read([11, 12, 19])) == [11, 12, 19]
    with pytest.raises(ValueError, match="frame 0: the bag changed"):
        list(frames)


@given(share=st.floats(0.3, 1), zero_filled=st.booleans())
def test_an_mcap_file_cut_anywhere_gives_its_whole_frames(whole_mcap, share, zero_filled):
    frames = list(open_frames(cut(whole_mcap, share, zero_filled)))
    assert len(frames) >= 20 * share - 3
    assert all((frame.image == picture(frame.index)).all() for frame in frames)


@pytest.fixture(scope="module")
def whole_sqlite(tmp_path_factory):
    return flight().write(tmp_path_factory.mktemp("sqlite") / "bag", "sqlite3") / "bag.db3"


@given(share=st.floats(0.4, 0.95), zero_filled=st.booleans())
@example(share=0.95, zero_filled=True)  # tears only the last image's last page
def test_an_sqlite_file_cut_anywhere_gives_its_whole_frames(whole_sqlite, share, zero_filled):
    frames = list(open_frames(cut(whole_sqlite, share, zero_filled, page=4096)))
    assert len(frames) >= 20 * share - 7
    assert all((frame.image == picture(frame.index)).all() for frame in frames)


def test_no_message_comes_half_written_from_a_torn_sqlite_page(whole_sqlite, tmp_path):
    def records(file):
        return list(read_records([file], lambda topic: True, lambda damage: None))

    whole, data = records(whole_sqlite), whole_sqlite.read_bytes()
    for kept in range(23 * 4096, 24 * 4096, 7):  # A page of rows, not of an image's overflow.
        left = records(write(tmp_path / "cut.db3", data[:kept]))
        assert left and left == whole[: len(left)]


def test_a_bag_cut_short_is_used_with_a_warning(whole_sqlite, caplog):
    [sequence], _ = find_sequences(cut(whole_sqlite, 0.7))
    assert sequence.start == box(0)
    assert "cut.db3: it is cut short" in caplog.text


def test_messages_still_in_the_write_ahead_log_are_read(tmp_path):
    bag = flight().write(tmp_path / "bag", "sqlite3")
    with closing(sqlite3.connect(bag / "bag.db3", isolation_level=None)) as database:
        database.execute("CREATE TEMP TABLE later AS SELECT * FROM messages WHERE id > 10")
        database.execute("DELETE FROM messages WHERE id > 10")
        database.execute("PRAGMA journal_mode = WAL")
        database.execute("INSERT INTO messages SELECT * FROM later")
        crashed = shutil.copytree(bag, tmp_path / "crashed", ignore=shutil.ignore_patterns("*-shm"))
    before = (crashed / "bag.db3").read_bytes()
    assert numbers(open_frames(crashed)) == ALL
    assert (crashed / "bag.db3").read_bytes() == before


@pytest.mark.parametrize("name", ["junk.mcap", "junk.db3", "junk.mcap.zstd", "junk.db3.zstd"])
def test_a_file_that_is_no_bag_is_refused_by_name(tmp_path, name):
    with pytest.raises(ValueError, match=f"{name}: .*nothing in it can be tracked"):
        open_frames(write(tmp_path / name, b"junk" * 1000))


def test_reading_a_bag_imports_nothing_of_ros(tmp_path):
    code = (
        "import sys; from srrt_core.datasets.layouts import find_sequences\n"
        "assert 'rosbags' not in sys.modules\n"
        "print(len(find_sequences(sys.argv[1])[0]), {'rclpy', 'srrt'} & set(sys.modules))"
    )
    command = [sys.executable, "-c", code, flight().write(tmp_path / "bag")]
    assert subprocess.check_output(command, text=True) == "1 set()\n"
