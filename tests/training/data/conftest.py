import pytest

from firstlang.training.progress import Listener, listening


@pytest.fixture
def said():
    """Facts and warnings alike."""
    messages = []

    class Keeper(Listener):
        say = warn = staticmethod(messages.append)

    with listening(Keeper()):
        yield messages
