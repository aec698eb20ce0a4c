"""The names of features, as recipes and manifests write them. Each is parsed here, once."""

from typing import Annotated, NamedTuple

from pydantic import PlainSerializer, PlainValidator

from firstlang.models.sample import IVECTOR, TEXT_INPUTS
from firstlang.models.text.spaces import parse_space


class Block(NamedTuple):
    """One input's features in one space, as in `text:rchar6`; or `ivector`, which has no space."""

    input: str  # empty where a recipe leaves it to the track
    space: str = ""

    @classmethod
    def parse(cls, name: str) -> "Block":
        if name == IVECTOR:
            return VECTOR
        input, _, space = name.partition(":")
        block = cls(input, space) if input in TEXT_INPUTS else cls("", name)
        parse_space(block.space)
        return block

    def __str__(self) -> str:
        return ":".join(filter(None, self))


VECTOR = Block(IVECTOR)


class Voter(NamedTuple):
    """The blocks that one SVM reads side by side, as in `transcript:rchar6+ivector`."""

    blocks: tuple[Block, ...]

    @classmethod
    def parse(cls, name: str) -> "Voter":
        return cls(tuple(map(Block.parse, name.split("+"))))

    def of_input(self, input: str) -> "Voter":
        """A bare space becomes that of `input`."""
        return Voter(tuple(block._replace(input=block.input or input) for block in self.blocks))

    def __str__(self) -> str:
        return "+".join(map(str, self.blocks))


BlockName = Annotated[Block, PlainValidator(lambda name: Block.parse(str(name))), PlainSerializer(str)]
VoterName = Annotated[Voter, PlainValidator(lambda name: Voter.parse(str(name))), PlainSerializer(str)]
