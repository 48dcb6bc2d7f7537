import pytest
import torch

from srrt_core.regulators.learned.backbones import make_backbone
from srrt_core.regulators.learned.network import RegulatorNetwork, _correlate
from srrt_core.regulators.learned.settings import BACKBONES, RegulatorSettings
from srrt_core.training.presets import PRESETS


@pytest.mark.parametrize("backbone", BACKBONES)
@torch.no_grad()
def test_each_backbone_gives_four_classes_that_depend_on_both_references(backbone):
    torch.manual_seed(0)
    network = RegulatorNetwork(RegulatorSettings(backbone, reference_size=32, width=16))
    candidate = network.encode(255 * torch.rand(2, 96, 96, 3))
    one, other = network.encode(255 * torch.rand(4, 32, 32, 3)).chunk(2)
    usual, *changed = (
        network(candidate, *two)[0] for two in [(one, one), (one, other), (other, one)]
    )
    assert usual.shape == (2, 4)
    assert not any(torch.allclose(usual, each) for each in changed)


def test_correlation_keeps_samples_and_channels_apart():
    candidate, reference = torch.rand(2, 3, 6, 6), torch.rand(2, 3, 2, 2)
    by_hand = (candidate[1, 2, 3:5, 1:3] * reference[1, 2]).sum() / 2
    assert _correlate(candidate, reference)[1, 2, 3, 1] == pytest.approx(by_hand.item())


@torch.no_grad()
def test_the_papers_preset_has_its_sizes_and_a_standard_resnet():
    from transformers import ResNetConfig, ResNetModel

    lesson = PRESETS["regulator"]["paper"]
    assert (lesson.settings.reference_size, lesson.settings.candidate_size) == (128, 384)
    theirs = ResNetModel(ResNetConfig(depths=[3, 4, 6], hidden_sizes=[256, 512, 1024])).eval()
    ours = make_backbone(lesson.settings.backbone).eval()
    # They list a block's shortcut first, and we list it last.
    weights = theirs.state_dict()
    stem = [name for name in weights if name.startswith("embedder")]
    blocks = sorted((name for name in weights if name not in stem), key=lambda n: n.split(".")[:6])
    ours.load_state_dict(
        dict(zip(ours.state_dict(), (weights[n] for n in stem + blocks), strict=True))
    )
    image = torch.randn(1, 3, 64, 64)
    assert torch.allclose(ours(image), theirs(image).last_hidden_state, rtol=1e-3, atol=1e-2)
