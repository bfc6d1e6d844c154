"""The Python functions that answer plain rock-paper-scissors rounds, each round by one lookup."""

from collections.abc import Sequence

from rps_cp.arguments import require_text
from rps_cp.formats.hands import hand_named
from rps_cp.formats.rounds import WINNERS_READER, Winners
from rps_cp.game.rounds import WINNER


def round_winner(first: str, second: str) -> str:
    """Decide one round of plain rock-paper-scissors.

    Args:
        first: The first player's hand: "Rock", "Scissors" or "Paper" in any letter case, the
            initial of one of these, or the Korean or Chinese word.
        second: The second player's hand.

    Returns:
        "Player1", "Player2" or "Tie".

    Raises:
        InputError: A word is not a hand.

    Example:
        >>> import rps_cp
        >>> rps_cp.round_winner("Rock", "paper")
        'Player2'
    """
    return WINNER[
        hand_named(require_text(first, "a hand")), hand_named(require_text(second, "a hand"))
    ]


def answer_rounds(text: str) -> list[str]:
    r"""Answer a whole input of the rounds problem.

    Args:
        text: A line with the number of rounds, which may be left out, and then a line with two
            hands for each round. Any text around them is passed over.

    Returns:
        "Player1", "Player2" or "Tie" for each round.

    Raises:
        InputError: The text is not such an input. The message names the line and the cause.

    Example:
        >>> import rps_cp
        >>> rps_cp.answer_rounds("2\nRock Scissors\nPaper Paper\n")
        ['Player1', 'Tie']
    """
    return WINNERS_READER.parse_one(require_text(text, "the rounds"))


def misstatement(stated: Winners | None, true: Sequence[str]) -> str:
    """Return a sentence on the first round whose stated answer is wrong, or an empty string."""
    if stated is None:
        return ""
    wrong = [index for index, winner in enumerate(true) if stated[index] != winner]
    if not wrong:
        return ""
    first = wrong[0]
    others = f" ({len(wrong):,} of the {len(true):,} are wrong)" if len(wrong) > 1 else ""
    claim = f"the stated answer of round {first + 1} is {stated[first]}"
    return f"{claim}, but the true one is {true[first]}{others}"
