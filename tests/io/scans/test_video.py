import cv2
import numpy as np
import pytest

from plaquecp.errors import InputError
from plaquecp.io.scans.pictures import count_frames, read_scan
from tests.io.forms import rgb, speckle


def loop(path, codec, frames):
    plain = path.with_stem("plain")
    writer = cv2.VideoWriter(str(plain), cv2.VideoWriter.fourcc(*codec), 25, (64, 48))
    for frame in frames:
        writer.write(rgb(frame))
    writer.release()
    return plain.rename(path)


@pytest.fixture(params=[("MJPG", "avi"), ("XVID", "avi"), ("mp4v", "mp4")], ids=str)
def moving_bar(request, tmp_path):
    """Thirty frames, in which a bright bar covers columns 2n and 2n + 1 of frame n."""
    frames = np.full((30, 48, 64), 40, np.uint8)
    for number, frame in enumerate(frames, 1):
        frame[:, 2 * number : 2 * number + 2] = 200
    codec, ending = request.param
    return loop(tmp_path / f"Müller 頸.{ending}", codec, frames)


def test_each_frame_is_the_one_asked_for(moving_bar, capfd):
    assert count_frames(moving_bar) == 30
    for number in (1, 2, 12, 13, 14, 30):
        scan = read_scan(moving_bar, number)
        assert np.flatnonzero(scan.gray().mean(axis=0) > 120).tolist() == [
            2 * number,
            2 * number + 1,
        ]
        assert scan.lossy
    assert capfd.readouterr() == ("", "")


def test_a_loop_cut_short_is_refused_at_any_frame(moving_bar):
    moving_bar.write_bytes(moving_bar.read_bytes()[:-600])
    with pytest.raises(InputError, match="is damaged or cut short"):
        read_scan(moving_bar, 1)


def test_a_lossless_loop_keeps_every_level(tmp_path):
    scan = read_scan(loop(tmp_path / "x.avi", "FFV1", [~speckle(), speckle()]), 2)
    assert np.array_equal(scan.gray(), speckle())
    assert (scan.format, scan.lossy) == ("AVI", False)


def test_a_jpeg_frame_has_the_luma_that_libjpeg_gives_it(tmp_path):
    data = loop(tmp_path / "x.avi", "MJPG", [speckle() // 2 + 30]).read_bytes()
    jpeg = np.frombuffer(data[data.index(b"\xff\xd8\xff") :], np.uint8)
    expected = cv2.imdecode(jpeg, cv2.IMREAD_GRAYSCALE).mean()
    assert read_scan(tmp_path / "x.avi").gray().mean() == pytest.approx(expected, abs=0.1)


def test_an_unknown_codec_is_unsupported(tmp_path, capfd):
    path = loop(tmp_path / "x.avi", "MJPG", [speckle()])
    path.write_bytes(path.read_bytes().replace(b"MJPG", b"QQQQ"))
    with pytest.raises(InputError, match="unknown codec, which is unsupported"):
        read_scan(path)
    assert capfd.readouterr() == ("", "")
