"""Our definition of SAM 2.1 tiny against the one in transformers, with the published weights."""

import pytest
import torch
from torch.nn import functional

from srrt_core.bases.sam2.network import Prompt, Remember, Sam2, Search
from srrt_core.catalogue import MODELS

transformers = pytest.importorskip("transformers")
SIZE, SIDE = 224, 14  # theirs pads a smaller image's windows
NATIVE = 64  # cells


@pytest.fixture(scope="module", autouse=True)
def without_gradients():
    with torch.no_grad():
        yield


@pytest.fixture(scope="module")
def ours(sam2_weights):
    return Sam2.from_file(sam2_weights)


def middle(grid, scale=1):
    """Of batch x channels x rows x columns."""
    cells = slice((NATIVE - SIDE) * scale // 2, (NATIVE + SIDE) * scale // 2)
    return grid[..., cells, cells]


def places(model, channels):
    """tokens x 1 x channels: their sine code, from the middle of a full-size image."""
    owner = model.memory_encoder if channels == 64 else model.vision_encoder.neck
    whole = owner.position_encoding((1, channels, NATIVE, NATIVE), "cpu", torch.float32)
    return middle(whole).flatten(2).permute(2, 0, 1)


def take_positions_from_the_middle(model):
    backbone, prompts = model.vision_encoder.backbone, model.prompt_encoder
    whole = backbone._get_pos_embed((4 * NATIVE, 4 * NATIVE)).permute(0, 3, 1, 2)
    # The middle does not begin on a window's edge, so the window's own code stays where it is.
    windows = backbone.pos_embed_window.tile(NATIVE // 2, NATIVE // 2)
    patches = middle(whole - windows, 4) + windows[..., : 4 * SIDE, : 4 * SIDE]
    backbone._get_pos_embed = lambda _: patches.permute(0, 2, 3, 1)
    prompts.image_embedding_size, prompts.input_image_size = (NATIVE, NATIVE), 16 * NATIVE
    cells = middle(model.get_image_wide_positional_embeddings())
    model.get_image_wide_positional_embeddings = lambda: cells
    prompts.image_embedding_size = (SIDE, SIDE)


@pytest.fixture(scope="module")
def theirs():
    repository = MODELS["sam2"].weights.repository
    config = transformers.Sam2VideoConfig.from_pretrained(repository)
    config.image_size = config.prompt_encoder_config.image_size = SIZE
    config.vision_config.backbone_feature_sizes = [[SIDE * scale] * 2 for scale in (4, 2, 1)]
    config.memory_attention_rope_feat_sizes = [SIDE, SIDE]
    model = transformers.Sam2VideoModel.from_pretrained(repository, config=config).eval()
    model.memory_attention.position_ids = model.memory_attention.position_ids - (SIDE - 1) / 2
    take_positions_from_the_middle(model)
    return model


@pytest.fixture(scope="module")
def pixels(small_flyover):
    x, y = map(int, small_flyover.boxes[0].centre)
    return torch.tensor(small_flyover.frame(0)[y - 112 : y + 112, x - 112 : x + 112]).flip(2)[None]


def normalised(pixels):
    mean, deviation = torch.tensor([[0.485, 0.456, 0.406], [0.229, 0.224, 0.225]])
    return ((pixels / 255 - mean) / deviation).permute(0, 3, 1, 2)


def assert_close(actual, expected, tolerance=2e-3):
    torch.testing.assert_close(actual.flatten(), expected.flatten(), atol=tolerance, rtol=tolerance)


def assert_same_masks(outputs, expected):
    logits, quality, presence, pointers, _ = outputs
    assert presence > 0
    assert_close(presence, expected.object_score_logits)
    assert_close(quality, expected.iou_scores)
    assert_close(logits[0, quality.argmax()], expected.pred_masks)
    assert_close(pointers[0, quality.argmax()], expected.object_pointer)


@pytest.fixture(scope="module")
def prompted(ours, pixels):
    return Prompt(ours, SIZE)(pixels, torch.tensor([[[95.0, 100], [129, 124]]]) / SIZE)


def test_a_box_prompt_gives_the_same_masks(prompted, theirs, pixels):
    box = torch.tensor([[[95.0, 100, 129, 124]]]) - 0.5  # theirs counts from pixel centres
    box += (16 * NATIVE - SIZE) / 2
    assert_same_masks(prompted, theirs._single_frame_forward(normalised(pixels), input_boxes=box))


def test_a_view_is_remembered_the_same(prompted, ours, theirs):
    mask, coarse = prompted[0][:, 0], prompted[-1]
    full_size = functional.interpolate(mask[None], size=SIZE, mode="bilinear").sigmoid() * 20 - 10
    expected, _ = theirs.memory_encoder(coarse.permute(0, 3, 1, 2), full_size)
    assert_close(Remember(ours)(coarse, mask)[0], expected.permute(0, 2, 3, 1))


def test_a_search_gives_the_same_masks(prompted, ours, theirs, pixels):
    logits, _, _, pointers, coarse = prompted
    views = [Remember(ours)(coarse, logits[:, index])[0] for index in range(3)]
    memory = torch.cat([*views, pointers.reshape(1, -1, 64)], dim=1)
    moved = pixels.roll(9, dims=2)

    ages = theirs.memory_temporal_positional_encoding
    positions = [places(theirs, 64) + ages[age] for age in (-1, 0, 1)]
    each_pointer = list(pointers.transpose(0, 1))
    positions.append(
        theirs._process_object_pointers([15, 1, 2], each_pointer, 16, 1, 256, "cpu")[1]
    )
    image = theirs.get_image_features(normalised(moved), return_dict=True)
    fine, middle, cells = image.fpn_hidden_states
    recalled = theirs.memory_attention(
        cells, memory.transpose(0, 1), places(theirs, 256), torch.cat(positions), 12
    )
    grids = [
        tokens.reshape(1, SIDE * scale, SIDE * scale, -1).permute(0, 3, 1, 2)
        for tokens, scale in ((fine, 4), (middle, 2), (recalled, 1))
    ]
    expected = theirs._single_frame_forward(image_embeddings=grids)
    assert_same_masks(Search(ours, SIZE, views=3, pointers=3)(moved, memory), expected)
