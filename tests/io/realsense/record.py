"""Write the recordings in this folder with the installed RealSense SDK, which needs no camera for it.

Beside each goes what that SDK plays back from it, which `tests/io/test_realsense.py` expects of our reader.

    pip install pyrealsense2==2.56.5.9235 && python tests/io/realsense/record.py
"""

import json
import sys
import time
from importlib.metadata import version
from pathlib import Path

import numpy as np
import pyrealsense2 as rs

SDK = ".".join(version("pyrealsense2").split(".")[:3])
SUFFIX = ".bag" if SDK < "2.58" else ".db3"
WIDTH, HEIGHT, FPS = 16, 12, 10
METRES_PER_UNIT = 0.00025
START_MS = 1_773_525_600_000
PAUSED = range(3, 8)


def add_stream(sensor, kind, pixel_format, bytes_per_pixel, fx):
    lens = rs.intrinsics()
    lens.width, lens.height, lens.model = WIDTH, HEIGHT, rs.distortion.brown_conrady
    lens.fx, lens.fy, lens.ppx, lens.ppy = fx, 10.25, 8.125, 5.75
    lens.coeffs = [0.03, -0.02, 0.001, 0.002, 0.004]
    stream = rs.video_stream()
    stream.type, stream.index, stream.uid, stream.fps, stream.intrinsics = kind, 0, int(kind), FPS, lens
    stream.width, stream.height, stream.fmt, stream.bpp = WIDTH, HEIGHT, pixel_format, bytes_per_pixel
    return sensor.add_video_stream(stream).as_video_stream_profile()


def send(sensor, profile, pixels, number, stamp_ms, domain):
    frame = rs.software_video_frame()
    frame.bpp, frame.stride = pixels[0, 0].nbytes, pixels[0].nbytes
    frame.pixels, frame.profile, frame.depth_units = pixels, profile, METRES_PER_UNIT
    frame.frame_number, frame.timestamp, frame.domain = number, stamp_ms, domain
    sensor.set_metadata(rs.frame_metadata_value.time_of_arrival, START_MS + 1000 * number // FPS)
    sensor.on_video_frame(frame)


def record(path, compressed, domain):
    """Ten frames of depth and colour, with the recorder paused for five of them."""
    device = rs.software_device()
    device.register_info(rs.camera_info.serial_number, "012345678901")
    colour, depth = device.add_sensor("RGB Camera"), device.add_sensor("Stereo Module")
    depth.add_read_only_option(rs.option.depth_units, METRES_PER_UNIT)
    colour_profile = add_stream(colour, rs.stream.color, rs.format.rgb8, 3, 14)
    depth_profile = add_stream(depth, rs.stream.depth, rs.format.z16, 2, 10.5)
    recorder = rs.recorder(str(path), device, compressed)
    for sensor, profile in (colour, colour_profile), (depth, depth_profile):
        sensor.open(profile)
        sensor.start(lambda frame: None)
    for number in range(10):
        if number == PAUSED.start:
            recorder.pause()
        if number == PAUSED.stop:
            recorder.resume()
        stamp_ms = 1000 * number / FPS + (START_MS if domain == rs.timestamp_domain.global_time else 50_000)
        ramp = 8000 + number + 3 * np.arange(WIDTH * HEIGHT, dtype=np.uint16).reshape(HEIGHT, WIDTH)
        send(colour, colour_profile, np.zeros((HEIGHT, WIDTH, 3), np.uint8), number, stamp_ms, domain)
        send(depth, depth_profile, ramp, number, stamp_ms, domain)
        time.sleep(1 / FPS)
    for sensor in colour, depth:
        sensor.stop()
        sensor.close()


def play_back(path):
    device = rs.context().load_device(str(path))
    device.set_real_time(False)
    [(sensor, profile)] = [
        (sensor, profile)
        for sensor in device.query_sensors()
        for profile in sensor.profiles
        if profile.stream_type() == rs.stream.depth
    ]
    frames = []

    def keep(frame):
        depth = np.asarray(frame.get_data())
        frames.append(
            {
                "timestamp_ms": frame.timestamp,
                "metres_per_unit": frame.as_depth_frame().get_units(),
                "first_row": depth[0].tolist(),
                "sum": int(depth.sum()),
            }
        )

    sensor.open(profile)
    sensor.start(keep)
    time.sleep(2)
    lens = profile.as_video_stream_profile().intrinsics
    return {
        "serial": device.get_info(rs.camera_info.serial_number),
        "lens": [lens.width, lens.height, lens.fx, lens.fy, lens.ppx, lens.ppy, *lens.coeffs],
        "frames": frames,
    }


if __name__ == "__main__":
    folder = Path(sys.argv[1]) if sys.argv[1:] else Path(__file__).parent
    for name, compressed, domain in (
        ("plain", False, rs.timestamp_domain.global_time),
        ("compressed", True, rs.timestamp_domain.hardware_clock),
    ):
        path = folder / f"{SDK}-{name}{SUFFIX}"
        path.unlink(missing_ok=True)
        record(path, compressed, domain)
        path.with_suffix(".json").write_text(json.dumps(play_back(path)) + "\n")
