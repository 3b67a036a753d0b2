"""Simulated trackers: a phone that sends real VMC through python-osc, and a double of the Kinect's libraries."""

import shutil
import socket
import subprocess

import numpy as np
import pytest
from pythonosc.osc_bundle_builder import IMMEDIATELY, OscBundleBuilder
from pythonosc.osc_message_builder import build_msg
from pythonosc.udp_client import UDPClient

from eightcount.core import quat
from eightcount.core import skeleton as sk
from eightcount.core.orient import rotations_of
from support import ROOT, recording

UNITY = (
    "Hips Spine Chest Neck Head LeftShoulder LeftUpperArm LeftLowerArm LeftHand LeftUpperLeg LeftLowerLeg LeftFoot "
    "LeftToes RightShoulder RightUpperArm RightLowerArm RightHand RightUpperLeg RightLowerLeg RightFoot RightToes"
).split()
# Unity's X is a body's right, its Y up and its Z ahead.
TO_UNITY = np.array([[-1.0, 0, 0], [0, 0, 1], [0, -1, 0]])


def vmc_messages(body, lengths=True, leave_out=()):
    """For one frame."""
    p, turns = body.positions[0], rotations_of(body)[0]
    messages = [build_msg("/VMC/Ext/OK", [1]), build_msg("/VMC/Ext/Root/Pos", ["root", *[0.0] * 6, 1.0])]
    for joint, name in enumerate(UNITY):
        offset, turn, above = p[joint], turns[joint], sk.PARENTS[joint]
        if joint:
            offset, turn = quat.unrotate(turns[above], offset - p[above]) * lengths, quat.relative(turns[above], turn)
        w, x, y, z = quat.from_matrix(TO_UNITY @ quat.to_matrix(turn) @ TO_UNITY.T).tolist()
        if name not in leave_out:
            messages.append(build_msg("/VMC/Ext/Bone/Pos", [name, *(TO_UNITY @ offset).tolist(), x, y, z, w]))
    return [*messages, build_msg("/VMC/Ext/Blend/Apply", []), build_msg("/VMC/Ext/T", [1.0])]


class Phone:
    def __init__(self, port):
        self.client = UDPClient("127.0.0.1", port)

    def send(self, body, bundled=True, **options):
        messages = vmc_messages(body, **options)
        if bundled:
            bundle = OscBundleBuilder(IMMEDIATELY)
            for message in messages:
                bundle.add_content(message)
            messages = [bundle.build()]
        for message in messages:
            self.client.send(message)


def free_udp_port():
    with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def build_kinect_double(folder, frames):
    """Writes the real recording's first frames to `frames`, and returns the libraries' folder."""
    if not shutil.which("cc"):
        pytest.skip("the double needs a C compiler")
    # pykinect_azure would look for the recorder's library in a folder named k4arecord-sdk.
    (sdk := folder / "k4a-sdk").mkdir()
    source = ROOT / "tests/bridge/kinect_double.c"
    subprocess.run(["cc", "-shared", "-fPIC", "-o", sdk / "libk4a.so", source], check=True)
    for name in ("libk4arecord.so", "libk4abt.so", "onnxruntime.dll"):
        (sdk / name).symlink_to("libk4a.so")
    rows = np.loadtxt(recording("kinect/azure_positions.csv"), np.float32, delimiter=";", skiprows=1, max_rows=frames)
    rows[:, 2:].tofile(folder / "frames")
    return sdk
