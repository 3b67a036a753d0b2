"""The Azure Kinect's native libraries, through the low-level calls of `pykinect_azure`.

Its classes are passed over: they exit the process on any failure, wait for ever, and reuse their frames.
"""

import contextlib
import ctypes
import io
import os
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from pykinect_azure import utils
from pykinect_azure.k4a import _k4a as k4a
from pykinect_azure.k4abt import _k4abt as k4abt
from pykinect_azure.k4arecord import _k4arecord as k4arecord

from ...core.errors import EightcountError
from ...core.vec import Array, length, unit

_WAIT_MS = 100
_JOINT = np.dtype([("position", "f4", 3), ("orientation", "f4", 4), ("level", "i4")])
_DISABLE_TELEMETRY = 6
"""The place of DisableTelemetryEvents in ONNX Runtime's table of functions."""


@dataclass(frozen=True, eq=False)
class Bodies:
    """In millimetres, X right, Y down and Z ahead of the depth camera."""

    seconds: float
    """By the device's clock."""
    ids: list[int]
    points: Array
    """`(bodies, 32, 3)`."""
    levels: Array
    up: Array | None


def load_libraries(sensor: str | None, tracker: str | None, recordings: bool) -> None:
    try:
        with contextlib.redirect_stdout(io.StringIO()):
            sensor, tracker = sensor or utils.get_k4a_module_path(), tracker or utils.get_k4abt_module_path()
    except SystemExit:
        raise EightcountError("the Azure Kinect SDK was not found; give its libraries (--k4a, --k4abt)") from None
    k4a.k4a_dll = _library(sensor, "--k4a")
    if recordings:
        folder, name = os.path.split(sensor)
        k4arecord.record_dll = _library(os.path.join(folder, name.replace("k4a", "k4arecord", 1)), "--k4a")  # noqa: PTH118
    k4abt.k4abt_dll = _library(tracker, "--k4abt")
    _silence_onnx_runtime(Path(tracker).with_name("onnxruntime.dll"))
    # This loads what the graphics card needs, and fails where the runtime is of another version than it expects.
    with contextlib.suppress(OSError):
        k4abt.setup_onnx_provider()


def _library(path: str, option: str) -> ctypes.CDLL:
    try:
        return ctypes.CDLL(path)
    except OSError as error:
        raise EightcountError(
            f"{path}: the library cannot be loaded ({str(error).removeprefix(path + ': ')}); "
            f"install the Azure Kinect SDKs, or give its path ({option})"
        ) from error


def _silence_onnx_runtime(path: Path) -> None:
    """Body tracking on Windows brings a build of ONNX Runtime that reports its use unless told not to."""
    if path.exists():
        table = ctypes.POINTER(ctypes.c_void_p)
        entry = _library(str(path), "--k4abt").OrtGetApiBase
        entry.restype = table
        functions = ctypes.CFUNCTYPE(table, ctypes.c_uint32)(entry()[0])(1)
        ctypes.CFUNCTYPE(ctypes.c_void_p, ctypes.c_void_p)(functions[_DISABLE_TELEMETRY])(None)


class _Captures:
    """Of a device or a recording. Whatever is opened is closed by `stack`."""

    def __init__(self) -> None:
        self.calibration, self._sample = k4a.k4a_calibration_t(), k4a.k4a_imu_sample_t()
        self._gravity: Array | None = None

    def take(self, capture: Any) -> bool:
        """Fill in the next capture; False if none came in time."""
        raise NotImplementedError

    def feel(self) -> bool:
        """Read the next sample of the accelerometer; False if there is none."""
        raise NotImplementedError

    def up(self, most: int) -> Array | None:
        felt = []
        while len(felt) < most and self.feel():
            felt.append(self._sample.acc_sample.v[:])
        if felt and abs(length(mean := np.mean(felt, 0)) - 9.81) < 1:
            self._gravity = mean if self._gravity is None else self._gravity + 0.2 * (mean - self._gravity)
        if self._gravity is None:
            return None
        turn = self.calibration.extrinsics[k4a.K4A_CALIBRATION_TYPE_ACCEL][k4a.K4A_CALIBRATION_TYPE_DEPTH].rotation
        # At rest an accelerometer feels the push of what it stands on.
        up = unit(np.reshape(turn[:], (3, 3)) @ self._gravity)
        # No tripod tilts so far: this is a stand-in library with other axes, and the body will have to tell.
        return up if up[1] < -0.7 else None


class Device(_Captures):
    def __init__(self, stack: contextlib.ExitStack) -> None:
        super().__init__()
        self._handle = handle = k4a.k4a_device_t()
        if not k4a.k4a_device_get_installed_count():
            raise EightcountError("No Kinect is connected")
        _check(k4a.k4a_device_open(0, handle), "The Kinect cannot be opened; another program may be using it")
        stack.callback(k4a.k4a_device_close, handle)
        # No colour: the learner is never filmed.
        setup = k4a.k4a_device_configuration_t(
            depth_mode=k4a.K4A_DEPTH_MODE_NFOV_UNBINNED, camera_fps=k4a.K4A_FRAMES_PER_SECOND_30
        )
        _check(k4a.k4a_device_start_cameras(handle, setup), "The Kinect does not start; check its power and USB 3 port")
        stack.callback(k4a.k4a_device_stop_cameras, handle)
        _check(
            k4a.k4a_device_get_calibration(handle, setup.depth_mode, setup.color_resolution, self.calibration),
            "The Kinect's calibration cannot be read",
        )
        if not k4a.k4a_device_start_imu(handle):
            stack.callback(k4a.k4a_device_stop_imu, handle)

    def take(self, capture: Any) -> bool:
        return _waited(k4a.k4a_device_get_capture(self._handle, capture, _WAIT_MS), "The Kinect was unplugged")

    def feel(self) -> bool:
        return not k4a.k4a_device_get_imu_sample(self._handle, self._sample, 0)


class Recording(_Captures):
    def __init__(self, stack: contextlib.ExitStack, path: Path) -> None:
        super().__init__()
        self._handle = handle = k4arecord.k4a_playback_t()
        _check(k4arecord.k4a_playback_open(os.fsencode(path), handle), "this is not an Azure Kinect recording")
        stack.callback(k4arecord.k4a_playback_close, handle)
        _check(k4arecord.k4a_playback_get_calibration(handle, self.calibration), "the recording has no calibration")

    def take(self, capture: Any) -> bool:
        result = k4arecord.k4a_playback_get_next_capture(self._handle, capture)
        if result == k4arecord.K4A_STREAM_RESULT_EOF:
            raise EOFError
        _check(result, "the recording is damaged or cut off")
        return True

    def feel(self) -> bool:
        return not k4arecord.k4a_playback_get_next_imu_sample(self._handle, self._sample)


def track(captures: _Captures, stack: contextlib.ExitStack) -> Iterator[Bodies | None]:
    """The bodies in each capture with depth; None now and then while there are none, so that it can be stopped."""
    tracker = k4abt.k4abt_tracker_t()
    modes = (k4abt.K4ABT_TRACKER_PROCESSING_MODE_GPU, k4abt.K4ABT_TRACKER_PROCESSING_MODE_CPU)
    setups = (k4abt.k4abt_tracker_configuration_t(processing_mode=mode) for mode in modes)
    if all(k4abt.k4abt_tracker_create(captures.calibration, setup, tracker) for setup in setups):
        raise EightcountError("Body tracking does not start; check the Body Tracking SDK and its model")
    stack.callback(k4abt.k4abt_tracker_destroy, tracker)
    stack.callback(k4abt.k4abt_tracker_shutdown, tracker)
    while True:
        capture, frame = k4a.k4a_capture_t(), k4abt.k4abt_frame_t()
        if not (captures.take(capture) and _enqueue(tracker, capture)):
            yield None
            continue
        while not _waited(k4abt.k4abt_tracker_pop_result(tracker, frame, _WAIT_MS), "Body tracking failed"):
            yield None
        # The accelerometer gives about 55 samples to a frame.
        yield _bodies(frame, captures.up(100))


def _enqueue(tracker: Any, capture: Any) -> bool:
    try:
        # A capture without depth is fatal to the tracker.
        if not (depth := k4a.k4a_capture_get_depth_image(capture)):
            return False
        k4a.k4a_image_release(depth)
        return _waited(k4abt.k4abt_tracker_enqueue_capture(tracker, capture, _WAIT_MS), "Body tracking failed")
    finally:
        k4a.k4a_capture_release(capture)


def _bodies(frame: Any, up: Array | None) -> Bodies:
    try:
        skeleton, found = k4abt.k4abt_skeleton_t(), {}
        for index in range(k4abt.k4abt_frame_get_num_bodies(frame)):
            if not k4abt.k4abt_frame_get_body_skeleton(frame, index, skeleton):
                found[k4abt.k4abt_frame_get_body_id(frame, index)] = bytes(skeleton)
        joints = np.frombuffer(b"".join(found.values()), _JOINT).reshape(len(found), k4abt.K4ABT_JOINT_COUNT)
        seconds = k4abt.k4abt_frame_get_device_timestamp_usec(frame) / 1e6
        return Bodies(seconds, list(found), joints["position"].astype(float), joints["level"], up)
    finally:
        k4abt.k4abt_frame_release(frame)


def _check(result: int, failure: str) -> None:
    if result:
        raise EightcountError(failure)


def _waited(result: int, failure: str) -> bool:
    _check(result == k4a.K4A_WAIT_RESULT_FAILED, failure)
    return result == k4a.K4A_WAIT_RESULT_SUCCEEDED
