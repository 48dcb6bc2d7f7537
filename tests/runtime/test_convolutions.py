import pytest
import torch
from torch import nn

from srrt_core.runtime.convolutions import as_products


@pytest.mark.parametrize(
    ("shape", "is_replaced"),
    [
        ({"kernel_size": 1}, True),
        ({"kernel_size": 7, "stride": 4, "padding": 3}, True),
        ({"kernel_size": (3, 2), "stride": (1, 2), "padding": (0, 1), "bias": False}, True),
        ({"kernel_size": 3, "groups": 4}, False),
        ({"kernel_size": 3, "dilation": 2}, False),
        ({"kernel_size": 3, "padding": "same"}, False),
        ({"kernel_size": 3, "padding": 1, "padding_mode": "reflect"}, False),
    ],
)
@torch.no_grad()
def test_a_network_answers_as_before(shape, is_replaced):
    torch.manual_seed(0)
    network = nn.Sequential(nn.Sequential(nn.Conv2d(4, 8, **shape)))
    grids = torch.randn(2, 4, 13, 18)
    expected = network(grids)
    torch.testing.assert_close(as_products(network)(grids), expected)
    assert isinstance(network[0][0], nn.Conv2d) != is_replaced
