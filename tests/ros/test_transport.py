from rclpy.qos import qos_profile_sensor_data
from sensor_msgs.msg import Image

from srrt_core.datasets.flyover import Flyover
from srrt_core.rendering import VideoWriter
from srrt_ros.transport import large_image_environment


def test_a_users_profile_is_left_alone(monkeypatch):
    monkeypatch.delenv("FASTDDS_DEFAULT_PROFILES_FILE", raising=False)
    monkeypatch.setenv("FASTRTPS_DEFAULT_PROFILES_FILE", "/etc/robot/dds.xml")
    assert large_image_environment() == {}


def test_the_players_own_profile_carries_large_frames_best_effort(
    probe, start_process, monkeypatch, tmp_path
):
    with VideoWriter(tmp_path / "large.mp4", 30) as video:
        video.write(Flyover((1920, 1080)).frame(0))
    images = probe.collect(Image, "image", qos_profile_sensor_data)
    monkeypatch.delenv("FASTDDS_DEFAULT_PROFILES_FILE", raising=False)
    monkeypatch.delenv("FASTRTPS_DEFAULT_PROFILES_FILE", raising=False)
    player = start_process("player", tmp_path / "large.mp4", "--paused", "--best-effort")
    probe.until(lambda: len(images) >= 10)
    player.terminate()
    assert (images[-1].width, images[-1].height) == (1920, 1080)
    assert (player.communicate()[0], player.returncode) == ("", 0)
