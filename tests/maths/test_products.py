from contextvars import copy_context

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from eigenfaces.maths.products import matmul
from eigenfaces.parallel import blas_competes, map_each, thread_pools

SIDES = st.sampled_from([1, 2, 7, 64, 301, 1000])


@given(SIDES, SIDES, SIDES, st.sampled_from("CF"))
def test_tiles_give_the_plain_product(rows, depth, columns, order):
    rng = np.random.default_rng(0)
    left = rng.integers(9, size=(rows, depth)).astype(np.float32)
    right = rng.integers(9, size=(depth, columns)).astype(np.float32, order=order)
    (worker := copy_context()).run(blas_competes.set, True)
    np.testing.assert_array_equal(worker.run(matmul, left, right), left @ right, strict=True)


@pytest.mark.parametrize("threads", [1, 2])
def test_only_workers_beside_a_threaded_blas_use_tiles(threads):
    if not thread_pools().info():
        pytest.skip("this BLAS does not tell its threads")
    with thread_pools().limit(limits=threads):
        assert set(map_each(lambda _: blas_competes.get(), range(9))) == {threads > 1}
    assert not blas_competes.get()
