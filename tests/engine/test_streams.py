import numpy as np
import pytest
from checks import assert_law

from heatbath.engine.jit import kernel
from heatbath.engine.lanes import WIDTH, store
from heatbath.engine.streams import philox, random_bits, start_streams, uniform


@kernel
def fill(stream, bits, uniforms):
    for row in range(len(bits)):
        store(bits, row, random_bits(stream))
    for row in range(len(uniforms)):
        store(uniforms, row, uniform(stream))


def outputs(stream, n_bits=0, n_uniforms=0):
    bits, uniforms = np.empty((n_bits, WIDTH), np.uint32), np.empty((n_uniforms, WIDTH), np.float32)
    fill(stream, bits, uniforms)
    return bits, uniforms


def in_every_lane(*words):
    return np.array(words, np.uint32)[:, None].repeat(WIDTH, axis=1)


def test_xoshiro_matches_its_reference_outputs():
    expected = [641, 1573767, 3222811527, 3517856514, 836907274, 4247214768, 3867114732, 1355841295]
    assert (expected == outputs(in_every_lane(1, 2, 3, 4), 8)[0].T).all()


@pytest.mark.parametrize(
    ("counter", "key", "expected"),
    [
        ((0, 0, 0, 0), (0, 0), (0x6627E8D5, 0xE169C58D, 0xBC57AC4C, 0x9B00DBD8)),
        ((2**32 - 1,) * 4, (2**32 - 1,) * 2, (0x408F276D, 0x41C83B0E, 0xA20BC7C6, 0x6D5451FD)),
        (
            (0x243F6A88, 0x85A308D3, 0x13198A2E, 0x03707344),
            (0xA4093822, 0x299F31D0),
            (0xD16CFE09, 0x94FDCCEB, 0x5001E420, 0x24126EA1),
        ),
    ],
)
def test_philox_matches_its_reference_outputs(counter, key, expected):
    assert philox(counter, key) == expected


def test_a_uniform_is_never_zero_or_one():
    # With a = 0 the output is d rotated, so these states give no bits and all bits.
    assert (outputs(in_every_lane(0, 1, 1, 0), 0, 1)[1] == 2.0**-24).all()
    assert (outputs(in_every_lane(0, 1, 1, 2**32 - 1), 0, 1)[1] == 1 - 2.0**-24).all()


def test_neighbouring_lanes_blocks_epochs_and_seeds_are_independent():
    def digits(seed, blocks, epoch):
        return np.array(
            [outputs(stream, 0, 1)[1][0] * 3 for stream in start_streams(seed, blocks, epoch)], int
        )

    even = np.arange(0, 8000, 2)
    base = digits(0, even, 0)
    others = [base[:, 1::2], digits(0, even + 1, 0), digits(0, even, 1), digits(1, even, 0)]
    joint = np.ravel_multi_index([base[:, ::2], others[0], *(other[:, ::2] for other in others[1:])], [3] * 5)
    assert_law(joint.ravel(), np.full(3**5, 3.0**-5))
