"""The fusion rules against NumPy."""

import numpy as np
import pytest
from keras import ops

from hatekeras.layers import MaxFusion, MeanFusion, ProductFusion, StackingFusion, VoteFusion

RULES = [MeanFusion, MaxFusion, ProductFusion, VoteFusion, StackingFusion]


def members_of(count, classes):
    return np.random.default_rng(0).dirichlet(np.ones(classes), (count, 500)).astype("float32")


def fuse(layer, members):
    fused = layer([np.array(member, "float32") for member in members])
    return ops.convert_to_numpy(ops.cast(fused, "float32"))


def shares(scores):
    return scores / scores.sum(axis=-1, keepdims=True)


@pytest.mark.parametrize(
    ("layer", "oracle"),
    [
        (MeanFusion(), lambda p: p.mean(0)),
        (MeanFusion([1, 0, 3]), lambda p: np.average(p, 0, [1, 0, 3])),
        (MaxFusion(), lambda p: shares(p.max(0))),
        (MaxFusion(normalize=False), lambda p: p.max(0)),
        (ProductFusion(), lambda p: shares(p.prod(0))),
        (ProductFusion(normalize=False), lambda p: p.prod(0)),
        (VoteFusion(), lambda p: np.eye(4)[p.argmax(-1)].mean(0)),
        (StackingFusion(), lambda p: shares(np.exp(p.mean(0)))),
        (StackingFusion("decisions", "linear"), lambda p: np.eye(4)[p.argmax(-1)].mean(0)),
    ],
)
def test_each_rule_matches_its_formula(layer, oracle):
    members = members_of(3, 4)
    np.testing.assert_allclose(fuse(layer, members), oracle(members), atol=2e-6)


@pytest.mark.parametrize("dtype", ["float32", "mixed_float16", "mixed_bfloat16"])
def test_a_tied_vote_goes_to_the_highest_mean_and_then_to_the_first(dtype):
    members = members_of(4, 3)
    votes, means = np.eye(3)[members.argmax(-1)].sum(0), members.mean(0)
    expected = [
        max(range(3), key=lambda c: (v[c], m[c])) for v, m in zip(votes, means, strict=True)
    ]
    assert fuse(VoteFusion(dtype=dtype), members).argmax(-1).tolist() == expected
    assert (votes.argmax(-1) != expected).any()
    assert fuse(VoteFusion(dtype=dtype), [[[0, 0.25, 0.75]], [[0, 0.75, 0.25]]]).argmax() == 1


def test_two_members_and_two_classes_get_one_label_from_mean_max_and_product():
    mean, highest, product = (fuse(rule(), members_of(2, 2)).argmax(-1) for rule in RULES[:3])
    assert mean.tolist() == highest.tolist() == product.tolist()


@pytest.mark.parametrize("rule", RULES)
@pytest.mark.parametrize("members", [[[[1, 0]], [[0, 1]]], [[[0, 0]], [[0, 0]]], [[[0, 1]]]])
def test_zeros_and_a_single_member_give_no_nan(rule, members):
    fused = fuse(rule(), members)
    assert np.isfinite(fused).all()
    assert fused.argmax() == (len(members) == 1)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: MeanFusion()(np.ones((1, 2))), "takes a list"),
        (lambda: MaxFusion()([np.ones((1, 2)), np.ones((1, 3))]), "of one shape"),
        (lambda: MaxFusion()([np.ones(3), np.ones(3)]), "of one shape"),
        (lambda: MeanFusion([1])([np.ones((1, 2))] * 2), "each of the 2 members"),
        (lambda: MeanFusion([0, 0]), "not all 0"),
        (lambda: MeanFusion([2, -1]), "0 or more"),
        (lambda: StackingFusion(link="logit"), "'softmax', 'linear'"),
    ],
)
def test_a_mistake_is_explained(call, message):
    with pytest.raises(ValueError, match=message):
        call()


@pytest.mark.parametrize(
    ("layer", "expected"),
    [
        (MeanFusion(), [0.3, 0.7]),
        (MaxFusion(), [0.6 / 1.5, 0.9 / 1.5]),
        (MaxFusion(normalize=False), [0.6, 0.9]),
        (ProductFusion(), [0.012 / 0.3, 0.288 / 0.3]),
        (ProductFusion(normalize=False), [0.012, 0.288]),
        (VoteFusion(), [1 / 3, 2 / 3]),
        (StackingFusion(link="linear"), [0.3, 0.7]),
        (StackingFusion(), 1 / (1 + np.exp([0.4, -0.4]))),
    ],
)
def test_a_sigmoids_one_column_is_fused_as_two_classes(layer, expected):
    fused = fuse(layer, [[[0.1], [0.9]], [[0.2], [0.8]], [[0.6], [0.4]]])
    assert fused.shape == (2, 1)
    np.testing.assert_allclose(fused[:, 0], expected, atol=2e-6)
