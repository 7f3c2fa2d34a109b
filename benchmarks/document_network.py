"""The document head in torch, for fitting. `gauss_uq.models.document_head` runs it in NumPy."""

import random
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import torch
from document_examples import UNKNOWN, Answer
from torch import nn
from torch.nn.functional import binary_cross_entropy_with_logits, dropout, relu

from gauss_uq.models.local.classifier import STATE_LAYERS


@dataclass(frozen=True)
class Recipe:
    projected: int = 24
    hidden: int = 48
    epochs: int = 3
    rate: float = 4e-3
    projection_rate: float = 3e-4
    decay: float = 0.05
    state_dropout: float = 0.1
    blind_share: float = 0.2  # of statements, which get no states, so the rest is learnt too
    word_weight: float = 8.0
    answer_weight: float = 1.0
    # For each set: the weight of its answers, and how much more a wrong one counts.
    sets: tuple = (
        ("ragtruth", 1.0, 1.0),
        ("summedits", 1.0, 1.0),
        ("wice", 1.5, 0.7),
        ("chat", 1.5, 2.5),
        ("cases", 1.0, 1.0),
    )
    # The same for the blend, which sets the line.
    blend_sets: tuple = (
        ("ragtruth", 1.0, 1.3),
        ("summedits", 1.5, 0.9),
        ("wice", 1.0, 0.6),
        ("chat", 1.0, 4.0),
        ("cases", 0.7, 1.0),
    )


class Batch:
    """Some answers' statements and words, each laid end to end."""

    def __init__(self, answers: list[Answer], recipe: Recipe, with_states: bool) -> None:
        examples = [example for answer in answers for example in answer.examples]

        def joined(arrays) -> torch.Tensor:
            return torch.from_numpy(np.concatenate(list(arrays))).float()

        def owners(sizes: list[int]) -> torch.Tensor:
            return torch.repeat_interleave(torch.tensor(sizes))

        self.words = joined(e.words for e in examples)
        self.whole = joined(e.whole[None] for e in examples)
        self.states = joined(e.states[1:] for e in examples) if with_states else None
        self.first_states = joined(e.states[:1] for e in examples) if with_states else None
        if not with_states:
            self.words[:, -STATE_LAYERS:] = 0  # likeness, too, is on the default reader's scale
        self.statement = owners([len(e.words) for e in examples])
        self.answer = owners([len(answer.examples) for answer in answers])
        self.word_labels = joined(e.word_labels for e in examples)
        self.labels = torch.tensor([float(e.label) for e in examples])
        self.kinds = torch.tensor([float(e.is_contradicted) for e in examples])
        self.answer_labels = torch.tensor([float(bool(a.row.wrong)) for a in answers])
        weights = {name: pair for name, *pair in recipe.sets}
        self.weights, self.wrong_weights = torch.tensor(
            [weights.get(answer.source, (1.0, 1.0)) for answer in answers]
        ).T

    def summed_loss(self, logits, labels, owner, wrong_weights=None) -> torch.Tensor:
        each = binary_cross_entropy_with_logits(logits, labels.clamp(min=0), reduction="none")
        more = self.wrong_weights[owner] if wrong_weights is None else wrong_weights
        return (each * (labels != UNKNOWN) * self.weights[owner] * more**labels).sum()


def _pooled(values: torch.Tensor, owner: torch.Tensor, how: str) -> torch.Tensor:
    empty = values.new_zeros(int(owner[-1]) + 1, values.shape[1])
    return empty.scatter_reduce(
        0, owner[:, None].expand_as(values), values, how, include_self=False
    )


class Network(nn.Module):
    def __init__(self, sample: Batch, recipe: Recipe) -> None:
        super().__init__()
        self.recipe, hidden = recipe, recipe.hidden
        projected = recipe.projected * (sample.states is not None)
        if projected:
            self.mean, self.deviation = sample.states.mean(0), sample.states[::8].std(0)
            self.projection = nn.Parameter(torch.randn(len(self.mean), projected) * 0.003)
        words, whole = sample.words.shape[1] + projected, sample.whole.shape[1]
        self.word = nn.Linear(3 * words, hidden)
        self.context = nn.Linear(whole + projected + words, hidden)
        self.word_out = nn.Linear(hidden, 1)
        self.statement = nn.Linear(2 * hidden + whole, hidden)
        self.out = nn.Linear(hidden + whole + 1, 2)

    def project(self, states: torch.Tensor, kept: torch.Tensor) -> torch.Tensor:
        scaled = self.projection / self.deviation[:, None]
        projected = states @ scaled - self.mean @ scaled
        return dropout(projected, self.recipe.state_dropout, self.training) * kept[:, None]

    def forward(self, batch: Batch) -> tuple[torch.Tensor, torch.Tensor]:
        """Each word's logit, and each statement's two: of being wrong, and of contradiction."""
        owner, words, first = batch.statement, batch.words, batch.whole[:, :0]
        if batch.states is not None:
            kept = (torch.rand(len(batch.whole)) >= self.recipe.blind_share * self.training).float()
            words = torch.cat([words, self.project(batch.states, kept[owner])], 1)
            first = self.project(batch.first_states, kept)
        before, after = (words.roll(s, 0) * (owner.roll(s) == owner)[:, None] for s in (1, -1))
        context = self.context(torch.cat([batch.whole, first, _pooled(words, owner, "mean")], 1))
        hidden = relu(self.word(torch.cat([before, words, after], 1)) + context[owner])
        hidden = dropout(hidden, 0.1, self.training)
        logits = self.word_out(hidden)
        is_own = batch.words[:, :1]
        pools = [_pooled(hidden * is_own, owner, how) for how in ("amax", "mean")]
        worst = _pooled(logits - 20 * (1 - is_own), owner, "amax")
        summary = relu(self.statement(torch.cat([*pools, batch.whole], 1)))
        return logits[:, 0], self.out(torch.cat([summary, batch.whole, worst], 1))

    def loss(self, batch: Batch) -> torch.Tensor:
        summed = batch.summed_loss
        words, statements = self(batch)
        worst = _pooled(statements[:, :1], batch.answer, "amax")[:, 0]
        recipe, answers = self.recipe, torch.arange(len(worst))
        return (
            recipe.word_weight
            * summed(words, batch.word_labels, batch.answer[batch.statement])
            / 20
            + summed(statements[:, 0], batch.labels, batch.answer)
            + recipe.answer_weight * summed(worst, batch.answer_labels, answers)
            + 0.5 * summed(statements[:, 1], batch.kinds, batch.answer, 1.0)
        ) / len(worst)


def train(answers: list[Answer], recipe: Recipe, with_states: bool, seed: int) -> Network:
    torch.manual_seed(seed)
    order = random.Random(seed)
    answers = order.sample(answers, len(answers))
    network = Network(Batch(answers[:300], recipe, with_states), recipe)
    groups = [
        {"params": [p], "lr": recipe.projection_rate if name == "projection" else recipe.rate}
        for name, p in network.named_parameters()
    ]
    optimizer = torch.optim.AdamW(groups, weight_decay=recipe.decay, fused=True)
    starts = range(0, len(answers), 16)
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimizer, [g["lr"] for g in groups], recipe.epochs * len(starts), pct_start=0.15
    )
    for _ in range(recipe.epochs):
        order.shuffle(answers)
        for start in starts:
            optimizer.zero_grad()
            network.loss(Batch(answers[start : start + 16], recipe, with_states)).backward()
            optimizer.step()
            schedule.step()
    return network.eval()


class Prediction(NamedTuple):
    """The logits of each statement's words, and of the statements."""

    words: list[np.ndarray]
    statements: np.ndarray


def predict(network: Network, answer: Answer) -> Prediction:
    batch = Batch([answer], network.recipe, hasattr(network, "projection"))
    with torch.no_grad():
        words, statements = network(batch)
    parts = words.split([len(example.words) for example in answer.examples])
    return Prediction([part.numpy() for part in parts], statements.numpy())


def fit_blend(answers: list[Answer], features: list[np.ndarray], recipe: Recipe) -> np.ndarray:
    """A logistic model of the statements, and of each answer's worst one."""
    batch = Batch(answers, replace(recipe, sets=recipe.blend_sets), with_states=False)
    inputs = torch.from_numpy(np.concatenate(features)).float()
    blend = torch.zeros(inputs.shape[1], requires_grad=True)
    optimizer = torch.optim.LBFGS([blend], max_iter=100, line_search_fn="strong_wolfe")

    def loss() -> torch.Tensor:
        optimizer.zero_grad()
        logits = inputs @ blend
        worst = _pooled(logits[:, None], batch.answer, "amax")[:, 0]
        total = (
            0.5 * batch.summed_loss(logits, batch.labels, batch.answer)
            + batch.summed_loss(worst, batch.answer_labels, torch.arange(len(worst)))
            + 2 * blend[1:].square().sum()
        ) / len(worst)
        total.backward()
        return total

    optimizer.step(loss)
    return blend.detach().numpy()
