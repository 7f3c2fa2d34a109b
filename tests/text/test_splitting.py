import pytest

from gauss_uq.text import parse_answer, strip_thinking


def spanned(answer):
    return [answer[slice(*claim.span)] for claim in parse_answer(answer).claims]


@pytest.mark.parametrize(
    "sentences",
    [
        ["“The abbey stands in Melk.", "It was founded in 1720.", "It overlooks the Danube.”"],
        ['The guide says, "The abbey is old.', 'Monks still live there."', "It is open."],
        ["«La tour est haute.", "Elle est en fer.»"],
        ["「塔はパリにあります。", "それは鉄でできています。」"],
        ["It formed in 's-Gravenhage in the '80s.", "It has nine members.", "It sang 'Low Tide'."],
        ["Rock 'n roll grew in the ’50s.", "It was loud.", "The Beatles' songs came later."],
        ['She starred in "Oh! Baby" among others.', "It was a hit."],
        ['He made "Good Night. And Good Luck" in 2005.'],
        ["Okafor et al. [2011] measured it.", "Ruiz et al. (2003) did too."],
        ["It was found by Okafor et al.", "The study was long."],
        ["Panic! at the Disco formed in Las Vegas.", "Jeopardy! first aired in 1964."],
        ["Yahoo! Finance is a website.", "He was on Jeopardy!", "He won."],
        ["She was in I Want to Live! (1958).", "It is in Paris!", "Tourists love it."],
        ["The book was written by author\nJane Austen in 1813.", "It sold well."],
        ["The famous French engineer\nGustave Eiffel built it."],
        ["It is old.", "Its architect\nStephen Sauvestre drew the arches of the first floor."],
        ["She married\nPierre Curie.", "He had a friend named\nPaul."],
        ["It is in Paris, next to the river Seine, and its builder was Gustave\nEiffel."],
    ],
)
def test_sentences(sentences):
    assert spanned(" ".join(sentences)) == sentences


@pytest.mark.parametrize(
    "lines",
    [
        ["The tower is tall", "Paris is big."],
        ["The tower is tall", "Built in 1889."],
        ["The tower is tall", "City: Paris."],
    ],
)
def test_lines_that_stand_alone_are_not_joined(lines):
    assert spanned("\n".join(lines)) == lines


@pytest.mark.parametrize("tag", ["mm:think", "seed:think", "my-model.v2:thinking"])
def test_namespaced_thinking_is_hidden(tag):
    assert strip_thinking(f"<{tag}>Lyon?</{tag}>Paris is big.") == "Paris is big."


@pytest.mark.parametrize(
    "fence",
    [
        "```python\nprint(1)```\n\n",
        "```python\nprint(1)```\n",
        "```python\nprint(1)\n``\n\n",
        "```python\nprint(1)\n~~~\n",
        "```python\nprint(1)\n``` ",
        "```python\nprint(1)\n\n",
        "Run: ```python\nprint(1)\n```\n",
        "```python\nprint(1)\n```\n```\n",
    ],
)
@pytest.mark.parametrize("more", ["", "\n\n```sh\nls\n```"])
def test_prose_after_a_bad_fence_is_prose(fence, more):
    answer = f"It is in Paris.\n\n{fence}It was completed in 1925.{more}"
    assert spanned(answer) == ["It is in Paris.", "It was completed in 1925."]
    code = [(line.text, answer[slice(*line.span)]) for line in parse_answer(answer).code]
    assert code == [("print(1)", "print(1)"), *[("ls", "ls")] * bool(more)]


def test_prose_inside_a_closed_fence_is_code():
    assert spanned('```python\n"""Doc.\n\nIt is a long line.\n"""\n```') == []
