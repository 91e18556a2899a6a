from functools import cache, partial

import jax
import mujoco
import numpy as np
import pytest

from davis_core.depth import DepthGeometry
from davis_sim import mjcf
from davis_train import belief, landmarks, render
from davis_train.features import LEVEL, POLAR, flatten
from davis_train.memory import Tracks
from davis_train.physics import STEP, Motion
from davis_train.program import Program
from davis_train.recipe import load_recipe
from davis_train.skills import load_skill

SKILLS = ["shoot", "walk", "dribble", "power_shot", "obstacle_dribble"]


@cache
def program_of(skill):
    return Program(load_skill(skill), load_recipe(skill))


@cache
def starter(skill):
    program, knobs = program_of(skill), load_recipe(skill).knobs(0) | {"banked_starts": 0.0}
    return jax.jit(lambda seed: program.environment.reset(jax.random.key(seed), 1.0, program.empty_bank, knobs))


@cache
def poser(skill):
    return jax.jit(program_of(skill).environment.physics.pose)


def posed(skill, world, qpos, qvel):
    return world._replace(motion=Motion(qpos, qvel, qvel), pose=poser(skill)(qpos, world.draw, world.bumps))


def shaken(skill, seed):
    """A world in an asymmetric pose, with a perfectly mounted camera."""
    world, random = jax.device_get(starter(skill)(seed)), np.random.default_rng(seed)
    exact = dict.fromkeys(["camera_position", "camera_rotation", "camera_intrinsics"], np.zeros(3))
    qpos = world.motion.qpos.copy()
    qpos[7:-7] += random.uniform(-0.3, 0.3, 25)
    qpos[-8] = 0.3
    world = world._replace(push=world.push._replace(wait=np.float32(0.5)))
    if "dribble" in skill:
        marks = qpos[-7:-5] + random.normal(size=(2, 2))
        world = world._replace(task=world.task._replace(stick=world.task.stick._replace(steered=np.True_, marks=marks)))
    return posed(skill, world._replace(draw=world.draw._replace(**exact)), qpos, random.normal(size=37))


def mirrored(skill, world):
    joints, (qpos, qvel, _) = program_of(skill).policy.action_mirror, world.motion
    free, twist = np.array([1, -1, 1, 1, -1, 1, -1]), np.array([1, -1, 1, -1, 1, -1])
    task, errors, scenery = world.task, world.draw, world.scenery
    if skill == "walk":
        task = task._replace(velocity=task.velocity * [1, -1, -1])
    if "dribble" in skill:
        stick = task.stick
        stick = stick._replace(angle=-stick.angle, marks=LEVEL(stick.marks), coming=stick.coming * [-1, 1])
        task = task._replace(stick=stick)
    world = world._replace(
        task=task,
        target=joints(world.target),
        phase=world.phase + 0.5,
        push=world.push._replace(velocity=world.push.velocity * twist),
        draw=errors._replace(
            joint_offset=joints(errors.joint_offset), torso_com=POLAR(errors.torso_com), slope=errors.slope * [1, -1]
        ),
        scenery=scenery._replace(
            start=POLAR(scenery.start),
            end=POLAR(scenery.end),
            wall_position=scenery.wall_position[[0, 1, 3, 2]] * [1, 1, -1, -1],
            wall_height=scenery.wall_height[[0, 1, 3, 2]],
        ),
    )
    qpos = np.concatenate([qpos[:7] * free, joints(qpos[7:-7]), qpos[-7:] * free])
    return posed(skill, world, qpos, np.concatenate([qvel[:6] * twist, joints(qvel[6:-6]), qvel[-6:] * twist]))


@pytest.mark.slow
@pytest.mark.parametrize("skill", ["shoot", "walk", "obstacle_dribble"])
def test_the_critics_mirror_is_its_input_in_a_mirrored_world(skill):
    program = program_of(skill)
    privileged = jax.jit(lambda world: flatten(program.environment.privileged(world)))
    layout = program.policy.critic_layout
    even_eyed = ~np.char.endswith(layout.names, "_seen.0")  # the camera is off the centre line
    for seed in range(5):
        world = shaken(skill, seed)
        expected = layout.mirror(privileged(world))
        np.testing.assert_allclose(privileged(mirrored(skill, world))[even_eyed], expected[even_eyed], atol=2e-3)


@pytest.mark.slow
def test_the_beliefs_mirror_is_its_answers_in_a_mirrored_world():
    skill, answers = "obstacle_dribble", jax.jit(belief.answers)
    for seed in range(5):
        world = shaken(skill, seed)
        place, velocity = (
            world.local(vector)[None, :2] + 0.1 for vector in (world.ball - world.position, world.ball_velocity)
        )
        direct = answers(world, Tracks.empty(1)._replace(place=place, velocity=velocity))
        twin = answers(mirrored(skill, world), Tracks.empty(1)._replace(place=LEVEL(place), velocity=LEVEL(velocity)))
        np.testing.assert_allclose(twin, belief.LAYOUT.mirror(direct), atol=0.01)


@pytest.fixture(scope="module")
def expose():
    environment = program_of("shoot").environment
    return jax.jit(partial(render.expose, environment.physics, environment.pitch))


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(6))
def test_depth_agrees_with_mujocos_ray_caster(expose, seed):
    environment, world = program_of("shoot").environment, shaken("shoot", seed)
    spec = mjcf.build(environment.robot, environment.pitch, 0.005)
    if world.scenery.wall_height.min() > 0:
        mjcf.add_scenery(spec, world.scenery)
    spec.geom("ball").size[0] = world.draw.ball_radius
    model = spec.compile()
    data = mujoco.MjData(model)
    data.qpos = world.motion.qpos
    mujoco.mj_forward(model, data)
    camera, seen = data.site("camera"), np.eye(6, dtype=np.uint8)[mjcf.SEEN_GROUP]
    rays = DepthGeometry().rays().reshape(-1, 3) @ camera.xmat.reshape(3, 3).T
    truth = np.array([mujoco.mj_ray(model, data, camera.xpos, ray, seen, True, -1, None) for ray in rays])
    truth = np.where(truth < 0, np.inf, truth).clip(0.3, 5)
    assert np.mean(np.abs(np.clip(expose(world, 1.0).depth.ravel(), 0.3, 5) - truth) < 0.02) > 0.985


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(3))
def test_the_mirror_image_and_its_labels_are_those_of_a_mirrored_world(expose, seed):
    environment, world = program_of("shoot").environment, shaken("shoot", seed)
    twin = mirrored("shoot", world)
    difference = np.clip(expose(world, -1.0).depth, 0.3, 5) - np.clip(expose(twin, 1.0).depth, 0.3, 5)
    assert np.mean(np.abs(difference) < 0.01) > 0.995
    label = partial(landmarks.label, environment.robot, environment.pitch, ("ball", "goal"))
    np.testing.assert_allclose(label(twin).centres, POLAR(label(world).centres), atol=2e-3)


@pytest.mark.slow
def test_a_recipe_can_shove_more_often_than_the_field():
    world, knobs = starter("walk")(0), load_recipe("walk").knobs(0)
    step, key = jax.jit(program_of("walk").environment.step), jax.random.key(0)
    waits = [step(world, np.zeros(25), key, knobs | {"shoves": rate})[0].push.wait for rate in (1.0, 3.0)]
    np.testing.assert_allclose(world.push.wait - np.array(waits), [STEP, 3 * STEP], atol=1e-5)


@pytest.mark.parametrize("skill", SKILLS)
def test_a_recipe_weighs_terms_that_its_skill_gives(skill):
    program, recipe = program_of(skill), load_recipe(skill)
    environment, knobs, key = program.environment, recipe.knobs(0), jax.random.key(0)
    before = jax.eval_shape(environment.reset, key, np.float32(1), program.empty_bank, knobs)
    after, transition = jax.eval_shape(environment.step, before, np.zeros(25), key, knobs)
    assert recipe.rewards.keys() <= transition.terms.keys()
    assert jax.tree.map(lambda a, b: (a.shape, a.dtype) == (b.shape, b.dtype), before, after) == jax.tree.map(
        lambda _: True, before
    )
