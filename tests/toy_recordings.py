"""A RealSense bag and an Azure Kinect file, small and written here, with `frames` frames 0.1 s apart."""

import json
import struct

import numpy as np
from rosbags.rosbag1 import Writer
from rosbags.typesys import Stores, get_typestore


def depth_mm(frame, height, width):
    """Its two bytes differ, so that the wrong byte order shows."""
    return np.full((height, width), 2000 + frame, np.uint16)


def write_bag(path, frames=6, compression=None, metres_per_unit=0.001):
    store = get_typestore(Stores.ROS1_NOETIC)
    kinds = {name.rpartition("/")[2]: kind for name, kind in store.types.items()}
    header = kinds["Header"](0, store.types["builtin_interfaces/msg/Time"](1_700_000_000, 0), "0")
    matrix = np.array([10.0, 0, 4, 0, 10, 3, 0, 0, 1])
    region = kinds["RegionOfInterest"](0, 0, 0, 0, False)
    lens = kinds["CameraInfo"](header, 6, 8, "None", np.zeros(5), matrix, matrix, np.zeros(12), 0, 0, region)
    pixels = (depth_mm(frame, 6, 8).view(np.uint8).ravel() for frame in range(frames))
    topics = {
        "option/Depth Units/value": [kinds["Float32"](metres_per_unit)],
        "Depth_0/info/camera_info": [lens],
        "Depth_0/image/data": [kinds["Image"](header, 6, 8, "mono16", 0, 16, data) for data in pixels],
    }
    writer = Writer(path)
    writer.chunk_threshold = 300
    if compression:
        writer.set_compression(Writer.CompressionFormat[compression])
    with writer:
        for topic, messages in topics.items():
            kind = messages[0].__msgtype__
            connection = writer.add_connection(f"/device_0/sensor_0/{topic}", kind, typestore=store)
            for number, message in enumerate(messages):
                writer.write(connection, (number + 1) * 10**8, store.serialize_ros1(message, kind))
    return path


def element(code, *content):
    """A Matroska element, from whole numbers, text and other elements."""
    body = b"".join(
        part.to_bytes(4, "big") if isinstance(part, int) else part.encode() if isinstance(part, str) else part
        for part in content
    )
    return bytes.fromhex(code) + (1 << 56 | len(body)).to_bytes(8, "big") + body


def cluster(time_ms, pixels):
    return element("1f43b675", element("e7", time_ms), element("a3", b"\x81\0\0\x80", pixels))


def depth_cluster(frame, time_ms=None):
    pixels = depth_mm(frame, 288, 320).astype(">u2").tobytes()
    return cluster(100 * frame if time_ms is None else time_ms, pixels)


def write_mkv(path, clusters, date_utc=None, lens_parameters=(0.5, 0.5, 0.49, 0.49, *[0.01] * 10)):
    lens = {
        "Purpose": "CALIBRATION_CameraPurposeDepth",
        "Intrinsics": {"ModelParameters": lens_parameters},
    }
    calibration = json.dumps({"CalibrationInformation": {"Cameras": [lens]}})
    track = element(
        "ae",
        *(element(code, 1) for code in ("d7", "73c5", "83")),
        element("536e", "DEPTH"),
        element("86", "V_MS/VFW/FOURCC"),
        element("63a2", struct.pack("<IIIHH4s20x", 40, 320, 288, 1, 16, b"b16g")),
        element("e0", element("b0", 320), element("ba", 288)),
    )
    attached = element("466e", "calibration.json"), element("4660", "application/octet-stream")
    since_2001_ns = round((date_utc.timestamp() - 978307200) * 1e9) if date_utc else 0
    serial = element("67c8", element("45a3", "K4A_DEVICE_SERIAL_NUMBER"), element("4487", "000123"))
    segment = element(
        "18538067",
        element("1549a966", element("2ad7b1", 10**6), element("4461", since_2001_ns.to_bytes(8, "big"))),
        element("1254c367", element("7373", element("63c0"), serial)),
        element("1654ae6b", track),
        element("1941a469", element("61a7", *attached, element("465c", calibration), element("46ae", 1))),
        *clusters,
    )
    path.write_bytes(element("1a45dfa3", element("4282", "matroska")) + segment)
    return path
