from functools import partial

import jax
import numpy as np
import pytest

from davis_train import belief
from davis_train.learner import descend, new_adam, orthogonalised

GUESSES = len(belief.LAYOUT.names)


@pytest.mark.parametrize("shape", [(40, 16), (16, 40), (24, 24)])
def test_an_orthogonal_step_keeps_its_length_and_goes_downhill_in_every_direction(shape):
    random = np.random.default_rng(0)
    left, values, right = np.linalg.svd(random.normal(size=shape), full_matrices=False)
    step = (left * np.geomspace(1, 0.02, len(values))) @ right
    even = orthogonalised(step.astype(np.float32))
    assert np.linalg.norm(even) == pytest.approx(np.linalg.norm(step), rel=1e-4)
    along = np.diag(left.T @ even @ right.T)
    assert along.min() > along.max() / 2


def test_no_gradient_gives_no_orthogonal_step():
    assert not orthogonalised(np.zeros((4, 9), np.float32)).any()


def test_an_episodes_end_wipes_what_the_belief_knew():
    random = np.random.default_rng(0)
    layers, inputs = belief.new_belief(random, 3), random.normal(size=(6, 1, 3))
    wanted, done = np.zeros((6, 1, GUESSES)), np.arange(6)[:, None] == 2
    loss = partial(belief.loss, layers, np.zeros((1, belief.SIZE)))
    halves = [loss(inputs[part], wanted[part], done[part])[0] for part in (slice(3), slice(3, None))]
    assert loss(inputs, wanted, done)[0] == pytest.approx(np.mean(halves), rel=1e-5)


def test_the_belief_learns_a_constant_that_no_single_beat_shows():
    random = np.random.default_rng(0)
    layers, cells, done = belief.new_belief(random, 1), np.zeros((32, belief.SIZE)), np.zeros((12, 32), bool)
    state = new_adam(layers)

    @jax.jit
    def lesson(layers, state, hidden, noise):
        wanted = hidden * np.ones((12, 32, GUESSES))
        (loss, _), gradients = jax.value_and_grad(belief.loss, has_aux=True)(
            layers, cells, hidden + noise, wanted, done
        )
        layers, state = jax.vmap(lambda _: descend(layers, gradients, state, 3e-3), axis_name="devices")(np.zeros(1))
        return *jax.tree.map(lambda leaf: leaf[0], (layers, state)), loss

    losses = []
    for _ in range(150):
        layers, state, loss = lesson(layers, state, random.normal(size=(32, 1)), random.normal(size=(12, 32, 1)))
        losses.append(loss)
    assert np.mean(losses[-30:]) < 0.13  # the best guess from one beat loses 0.23, and from all so far 0.09
