"""Slices of falx's arrays, and copies between views, against NumPy."""

import random

import falx
import numpy as np
import pytest
from conftest import kernel


def random_key(chance, shape):
    key = []
    for extent in shape[: chance.randint(1, len(shape))]:
        ends = [chance.choice([None, chance.randint(-extent - 1, extent + 1)]) for _ in range(2)]
        part = slice(*ends, chance.choice([None, 1, 2, 3]))
        key.append(chance.randrange(-extent, extent) if chance.random() < 0.25 else part)
    if len(key) == len(shape) and chance.random() < 0.3:
        key[chance.randrange(len(key))] = ...
    if chance.random() < 0.2:
        key.insert(0, None)
    return tuple(key)


@pytest.mark.parametrize("dtype", ["u1", "f4", "f8", "c16"])
def test_slices_are_read_filled_and_copied_as_numpys_are(queue, dtype):
    chance, shape = random.Random(1), (4, 5, 6)
    for _ in range(25):
        model = np.arange(120).astype(dtype).reshape(shape)
        array, key = queue.array(model), random_key(chance, shape)
        part, expected = array[key], np.array(model[key])
        assert (part.shape, part.nbytes, part.base) == (expected.shape, expected.nbytes, array)
        np.testing.assert_array_equal(part.numpy(), expected)

        queue.fill(part, 200)
        model[key] = 200
        np.testing.assert_array_equal(array.numpy(), model)

        source = np.full(shape, 7, dtype)
        source[key] = expected
        queue.copy(part, source[key if ... in key else (*key, ...)])
        np.testing.assert_array_equal(array.numpy(), np.arange(120).astype(dtype).reshape(shape))


def test_a_halo_is_copied_within_one_array(queue):
    model = np.arange(30, dtype="f4").reshape(5, 6)
    array = queue.array(model)
    queue.copy(array[1:-1, 0], array[1:-1, -2])
    model[1:-1, 0] = model[1:-1, -2]
    np.testing.assert_array_equal(array.numpy(), model)
    with pytest.raises(falx.InvalidError, match="overlap"):
        queue.copy(array[:, :3], array[:, 2:5])


def test_other_libraries_views_are_copied(queue):
    model = np.arange(12, dtype="i4").reshape(3, 4)
    np.testing.assert_array_equal(queue.array(model.T).numpy(), model.T)
    target = np.zeros((3, 8), "i4")
    queue.copy(target[:, ::2], queue.array(model.ravel()))
    queue.wait()
    assert (target[:, ::2] == model).all()
    assert not target[:, 1::2].any()
    for source, reason in (model[::-1], "reverses"), (np.broadcast_to(model[0], (3, 4)), "broadc"):
        with pytest.raises(falx.ArgumentError, match=reason):
            queue.array(source)
    with pytest.raises(falx.ArgumentError, match="same shape"):
        queue.copy(queue.empty((4, 6), "i4")[:, ::2], target[:, ::2])


def test_a_kernel_takes_a_contiguous_slice(queue):
    array, store = queue.zeros((3, 32), "i4"), kernel(queue, "store")
    queue.launch(store, array[1], 5, global_size=32)
    assert array[1:][0].numpy().tolist() == [5] * 32
    assert array.numpy().sum() == 160
    with pytest.raises(falx.ArgumentError, match="not contiguous"):
        queue.launch(store, array[:, 0], 5, global_size=3)


def test_a_view_is_shared_with_its_strides(cpu):
    array = cpu.array(np.arange(12, dtype="f4").reshape(3, 4))
    part = array[::2, 1:3]
    assert part.strides == (32, 4)
    assert part.address == array.address + 4
    for shared in np.asarray(part), np.from_dlpack(part):
        assert shared.tolist() == [[1, 2], [9, 10]]
        assert np.shares_memory(shared, np.asarray(array))
    with pytest.raises(BufferError):
        np.frombuffer(part)


def test_records_are_filled_in_views(queue):
    kind = np.dtype([("a", "i4"), ("b", "i4"), ("c", "i4")])
    array = queue.zeros(4, kind)
    queue.fill(array[::2], (1, 2, 3))
    assert array.numpy().tolist() == [(1, 2, 3), (0, 0, 0)] * 2


@pytest.mark.parametrize("key", [3, -4, (0, 0, 0), (..., ...), slice(None, None, -1)])
def test_an_index_outside_is_refused(cpu, key):
    with pytest.raises(IndexError):
        cpu.empty((3, 2))[key]


@pytest.mark.parametrize("key", [1.0, True, [0], "a"])
def test_only_plain_indices_are_taken(cpu, key):
    with pytest.raises(TypeError):
        cpu.empty((3, 2))[key]
