import pytest

from redraft.graphs.chat.checks import word_limit


@pytest.mark.parametrize(
    "request_",
    [
        "Why are answers under 20 words discarded?",
        "Answers under 20 words are discarded. Why?",
        "Our bot must reply in under 20 words. Is that wise?",
        "Don't keep your answers under 20 words.",
        "Replies must not be under 20 words.",
    ],
)
def test_talk_about_a_limit_sets_none(request_):
    assert word_limit([request_]) is None


@pytest.mark.parametrize(
    "request_",
    [
        "Why is the sky blue? Please answer in no more than 20 words.",
        "Could you keep it under 20 words?",
        "You are a tutor, and your replies must be at most 20 words.",
        "Rules:\n- Keep all your answers under 20 words",
    ],
)
def test_an_order_sets_a_limit(request_):
    assert word_limit([request_]) == 20
