"""Every settings file is checked once, on loading; a fault is named by file, key and reason."""

import pytest
import yaml

from davis_core.calibration import Calibration
from davis_core.config import CONFIG, MAX_BYTES, load
from davis_core.errors import DavisError
from davis_core.pitch import Pitch
from davis_core.robot import Description
from davis_core.safety import Safety, load_safety

CALIBRATION = "format: 1\nhead_signs: [1, -1]\nhead_zeros: [0.05, -0.1]\ncamera_roll: 0.01\nhead_lags: [0.06, 0.06]\n"
TEXTS = {
    Calibration: CALIBRATION,
    Safety: (CONFIG / "safety.yaml").read_text(),
    Pitch: (CONFIG / "pitch.yaml").read_text(),
    Description: (CONFIG / "robots/g1_comp.yaml").read_text(),
}


@pytest.fixture
def path(tmp_path):
    return tmp_path / "mine.yaml"


def refusal(path, kind, content):
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    with pytest.raises(DavisError) as error:
        load(path, kind)
    assert str(path) in str(error.value)
    return str(error.value)


def blocks(tree):
    """Yield every mapping in a file, and of a list only its first item's."""
    if isinstance(tree, dict):
        yield tree
    for branch in tree.values() if isinstance(tree, dict) else tree[:1] if isinstance(tree, list) else ():
        yield from blocks(branch)


@pytest.mark.parametrize("kind", [Calibration, Safety, Pitch])
def test_every_key_refuses_a_typo_a_wrong_type_and_nan(path, kind):
    tree = yaml.safe_load(TEXTS[kind])
    for block in blocks(tree):
        for key, value in list(block.items()):
            for wrong in ("fast", float("nan"), None):
                block[key] = wrong
                assert key in refusal(path, kind, yaml.dump(tree, Dumper=yaml.CSafeDumper))
            block[key], block[key + "z"] = value, 1
            assert f"`{key}z`" in refusal(path, kind, yaml.dump(tree, Dumper=yaml.CSafeDumper))
            del block[key + "z"]


@pytest.mark.parametrize(
    ("kind", "keys", "value", "reason"),
    [
        (Calibration, ["head_zeros"], [5, -10], "head_zeros[0]"),
        (Calibration, ["head_signs"], [0, 1], "head_signs[0]"),
        (Safety, ["body", "tilt"], 57, "body.tilt"),
        (Safety, ["timeouts", "state"], 0, "timeouts.state"),
        (Safety, ["heat", "winding", "hard_stop"], 200, "winding.hard_stop"),
        (Safety, ["heat", "casing", "warning"], 99, "must rise"),
        (Pitch, ["goal", "width"], 240, "goal.width"),
        (Pitch, ["penalty", "half_angle"], 100, "penalty.half_angle"),
        (Pitch, ["penalty", "distance"], [-2, 3], "penalty.distance[0]"),
        (Pitch, ["free_kick", "ahead"], [4, 0], "`free_kick.ahead` must give the nearest"),
        (Description, ["links", 2, "joint", "slot"], 0, "a slot of its own"),
        (Description, ["links", 1, "joint", "default"], 9, "outside its range"),
        (Description, ["motors", "ankle", "torque_limit"], -35, "torque_limit"),
    ],
)
def test_an_unsafe_value_is_refused(path, kind, keys, value, reason):
    block = tree = yaml.load(TEXTS[kind], yaml.CSafeLoader)
    for key in keys[:-1]:
        block = block[key]
    block[keys[-1]] = value
    assert reason in refusal(path, kind, yaml.dump(tree, Dumper=yaml.CSafeDumper))


def test_a_real_robot_refuses_a_long_timeout(path):
    tree = yaml.safe_load(TEXTS[Safety])
    tree["timeouts"]["command"] = 5
    path.write_text(yaml.safe_dump(tree))
    with pytest.raises(DavisError, match=r"mine\.yaml: `timeouts\.command` may be at most"):
        load_safety(str(path), hardware=True)


@pytest.mark.parametrize(
    ("content", "reason"),
    [
        (CALIBRATION + "camera_roll: 0.02\n", "line 6: `camera_roll` is set twice"),
        (CALIBRATION[:50], "line"),
        (CALIBRATION.replace("0.01", "2027-13-45"), "month"),
        (CALIBRATION.replace("camera", "\tcamera"), "in line 4, column 1"),
        ("", "Expected `object`"),
        ("[" * 1000, "nested"),
        ("#" * (MAX_BYTES + 1), "at most"),
        (b"\xff\x00\xfe", "invalid"),
    ],
    ids=["twice", "cut", "date", "tab", "empty", "deep", "huge", "binary"],
)
def test_a_broken_file_is_refused(path, content, reason):
    assert reason in refusal(path, Calibration, content)


@pytest.mark.parametrize(
    "content",
    [
        CALIBRATION.replace("\n", "\r\n").encode("utf-8-sig"),
        CALIBRATION.encode("utf-16"),
        CALIBRATION.replace("\n", "  \n\n").replace("0.01", "1e-2").encode(),
    ],
    ids=["windows", "utf-16", "loose"],
)
def test_a_file_as_editors_save_it_reads_the_same(path, content):
    path.write_bytes(content)
    assert load(path, Calibration) == Calibration(1, (1, -1), (0.05, -0.1), 0.01, (0.06, 0.06))
