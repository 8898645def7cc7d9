import numpy as np
import pytest
from numpy.testing import assert_allclose

from curvecast.fits import Shrinkage, local_linear
from curvecast.neighbors import EuclideanSpace, Sizes, find


@pytest.mark.parametrize("width", [3, 40])
@pytest.mark.parametrize("ridge", [1e-9, 1e-3, 1.0])
@pytest.mark.parametrize("spread", [0.0, 1.0])
def test_a_ridge_alone_gives_what_it_gives_among_others(width, ridge, spread):
    """Alone it is solved by Cholesky. The far queries have their penalty raised."""
    random = np.random.default_rng(0)
    space, responses = EuclideanSpace(spread * random.normal(size=(60, width))), random.normal(size=(60, 2))
    queries = random.normal(size=(8, width)) * np.geomspace(0.1, 300, 8)[:, None]
    sizes = Sizes(n_neighbors=[20])
    windows = sizes.windows(find(space, queries, sizes.reach))
    alone, among = (
        local_linear(windows, space, queries, np.ones(60), responses, Shrinkage.crossing(ridges=ridges))[
            :, :, 0
        ]
        for ridges in ([ridge], [ridge, 0.5])
    )
    assert_allclose(alone, among, rtol=1e-5, atol=1e-6)
