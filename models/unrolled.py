"""A permutation of Jiwoo's hands, and the match unrolled game by game from the rules.

`order[t]` is the hand that Jiwoo shows in his turn t. These variables are all different, and they
are the only decisions. A turn that the match does not reach holds a *filler*, a number above N that
belongs to that turn alone.

`games[g]` holds the state before game g, and that game's hands and winner; see `GameVariables`.
There is one for each game of the longest possible match, and one more for the final state. Each
rule of the match is one function below. Given `order`, they fix every game from the one before.

The rules alone are a correct model. `build` also calls the redundant constraints and the symmetry
breaking in rps_cp/redundant/unrolled.py, which only make it faster.
"""

from collections.abc import Callable, Iterable, Iterator
from itertools import combinations, pairwise
from typing import Literal, NamedTuple

from ortools.sat.python.cp_model import CHOOSE_FIRST, SELECT_MAX_VALUE, CpModel, Domain, IntVar

from rps_cp.engines.base import refuse_above
from rps_cp.engines.cpsat import CpSat
from rps_cp.game.instance import JIWOO, KYUNGHEE, MINHO, NAMES, PLAYERS, Instance
from rps_cp.game.judge import has_judge_size
from rps_cp.redundant.unrolled import (
    beaten_places,
    beaten_places_lie_on_a_path,
    bounds_on_place,
    equal_hands_come_in_order,
    the_score_fixes_the_places,
    try_the_least_wanted_hands_first,
    wins_need_distinct_hands,
)

ENGINE_DEFAULTS = {"preset": "tuned"}  # no presolve, probing or LP, which cost more than they save


class Choice(NamedTuple):
    """An integer variable, and for each of its values a Boolean: it takes that value."""

    value: IntVar
    is_: dict[int, IntVar]


class GameVariables(NamedTuple):
    """One game and the state before it. Each list has an entry for each player."""

    over: IntVar  # the match has ended, so this game is not played
    sits_out: list[IntVar]
    wins: list[IntVar]  # games won so far
    place: list[Choice]  # games played so far, which is the index of the script's next entry
    hand: list[Choice]  # the hand at that place; 0 past the end
    winner: list[IntVar]


def build(
    instance: Instance,
    *,
    redundant: bool = True,
    grid: Literal["auto", True, False] = "auto",
    alldifferent: Literal["whole", "pairs"] = "whole",
    symmetry: bool = False,
) -> CpSat:
    """State the match for CP-SAT.

    Args:
        redundant: Count the wins by their hands, tie the places to the score, and narrow domains.
        grid: With redundant, put the beaten places on a path. auto means above the judge's sizes.
        alldifferent: State "no hand twice" as one global constraint, or pair by pair.
        symmetry: Of two interchangeable hands, use the lower one first.
    """
    # Each of Jiwoo's losses is followed by one game without him.
    most_games = instance.most_turns + instance.most_losses
    # Most clauses tie Jiwoo's hand in a game to each turn that this game could be.
    turns_for_a_game = 2 * instance.most_losses + 1 if redundant else instance.most_turns
    clauses = 2 * most_games * min(turns_for_a_game, instance.most_turns) * instance.hand_count
    refuse_above(5_000_000, clauses, "clauses")

    # The variables.
    model = CpModel()
    order = _permutation(model, instance)
    games = [_game(model, instance, number, redundant) for number in range(most_games + 1)]

    # The rules.
    _no_hand_twice(model, order, alldifferent)
    _fillers_follow_the_last_game(model, instance, order, games[-1])
    _jiwoo_meets_kyunghee_first(model, games[0])
    for game in games:
        _players_follow_their_scripts(model, instance, game, order)
        _the_better_hand_wins(model, instance, game)
    for game, following in pairwise(games):
        _the_winner_stays(model, game, following)
    _jiwoo_is_first_to_k_wins(model, instance, games)

    # With search=fixed, the solver settles who wins each game before it asks with which hands.
    jiwoo_wins = [game.winner[JIWOO] for game in games]
    model.add_decision_strategy(jiwoo_wins, CHOOSE_FIRST, SELECT_MAX_VALUE)

    # The rest changes no answer.
    has_a_path = True
    if redundant:
        beaten = beaten_places(model, instance, games[:-1])
        winning = wins_need_distinct_hands(model, instance, beaten)
        the_score_fixes_the_places(model, games)
        # Pruning the grid settles many small instances, and there CP-SAT is meant to decide.
        if grid == "auto":
            grid = not has_judge_size(instance)
        if grid:
            has_a_path = beaten_places_lie_on_a_path(model, instance, beaten)
        try_the_least_wanted_hands_first(model, winning, order)
    if symmetry:
        equal_hands_come_in_order(model, instance, order)

    def plays(value: Callable[[IntVar], int]) -> Iterator[list[int]]:
        yield [value(hand.value) for hand in order[: value(games[-1].place[JIWOO].value)]]

    return CpSat(model, [hand.value for hand in order], plays, is_settled=not has_a_path)


def _permutation(model: CpModel, instance: Instance) -> list[Choice]:
    """Make a variable for each of Jiwoo's turns, which holds a hand or that turn's filler."""
    return [
        _choice(model, [*instance.hands, _filler(instance, turn)], f"order_{turn}")
        for turn in range(instance.most_turns)
    ]


def _game(model: CpModel, instance: Instance, number: int, redundant: bool) -> GameVariables:
    """Make the variables of one game. Exactly one player sits out."""
    game = GameVariables(model.new_bool_var(f"over_{number}"), [], [], [], [], [])
    for player in PLAYERS:
        name = f"{NAMES[player]}_{number}"
        earliest, latest = bounds_on_place(instance, player, number) if redundant else (0, number)
        last = instance.most_turns if player == JIWOO else instance.most_places
        places = range(min(earliest, last), min(latest, last) + 1)
        if player == JIWOO:
            hands = [0, *instance.hands]
        else:
            hands = _script(instance, player)[places.start : places.stop]
        game.sits_out.append(model.new_bool_var(f"sits_out_{name}"))
        game.wins.append(model.new_int_var(0, min(number, instance.wins_needed), f"wins_{name}"))
        game.place.append(_choice(model, places, f"place_{name}"))
        game.hand.append(_choice(model, hands, f"hand_{name}"))
        game.winner.append(model.new_bool_var(f"winner_{name}"))
    model.add_exactly_one(game.sits_out)
    return game


def _no_hand_twice(model: CpModel, order: list[Choice], form: str) -> None:
    """Jiwoo never repeats a hand."""
    hands = [hand.value for hand in order]
    if form == "whole":
        model.add_all_different(hands)
    else:
        for one, other in combinations(hands, 2):
            model.add(one != other)


def _fillers_follow_the_last_game(
    model: CpModel, instance: Instance, order: list[Choice], final: GameVariables
) -> None:
    """Exactly the turns after his last game hold fillers, so that each play is one solution."""
    for turn, hand in enumerate(order):
        unplayed = hand.is_[_filler(instance, turn)]
        model.add(final.place[JIWOO].value <= turn).only_enforce_if(unplayed)
        model.add(final.place[JIWOO].value > turn).only_enforce_if(~unplayed)


def _jiwoo_meets_kyunghee_first(model: CpModel, first: GameVariables) -> None:
    """Minho sits out the first game."""
    model.add(first.sits_out[MINHO] == 1)  # the domains already start wins and places at 0


def _players_follow_their_scripts(
    model: CpModel, instance: Instance, game: GameVariables, order: list[Choice]
) -> None:
    """Each player shows the hand at their place in their script."""
    for rival in (KYUNGHEE, MINHO):
        model.add_element(game.place[rival].value, _script(instance, rival), game.hand[rival].value)
    # The permutation is Jiwoo's script. This is the same element constraint, as clauses.
    shown = game.hand[JIWOO].is_
    for turn, now in game.place[JIWOO].is_.items():
        if turn == len(order):
            model.add_implication(now, shown[0])
            continue
        for hand, shows in shown.items():
            due = order[turn].is_[hand or _filler(instance, turn)]
            model.add_bool_or(~now, ~due, shows)
            model.add_bool_or(~now, due, ~shows)
    # He cannot play with no hand left.
    model.add_bool_or(game.over, game.sits_out[JIWOO], ~shown[0])


def _the_better_hand_wins(model: CpModel, instance: Instance, game: GameVariables) -> None:
    """The earlier player wins exactly if their hand beats the other's, so a draw is a loss."""
    model.add_exactly_one(*game.winner, game.over)
    for earlier, later in combinations(PLAYERS, 2):
        meet = [~game.over, game.sits_out[sum(PLAYERS) - earlier - later]]
        for against, faced in game.hand[later].is_.items():
            better, others = list[IntVar](), list[IntVar]()
            for hand, shown in game.hand[earlier].is_.items():
                if hand and against:
                    (better if instance.beats(hand, against) else others).append(shown)
            model.add_bool_or(better).only_enforce_if(*meet, faced, game.winner[earlier])
            model.add_bool_or(others).only_enforce_if(*meet, faced, game.winner[later])


def _the_winner_stays(model: CpModel, game: GameVariables, following: GameVariables) -> None:
    """The loser sits out the next game, and both move on in their scripts."""
    for player in PLAYERS:
        won = game.winner[player]
        sat_out, sits_out = game.sits_out[player], following.sits_out[player]
        place, next_place = game.place[player].value, following.place[player].value
        model.add(following.wins[player] == game.wins[player] + won)
        model.add_exactly_one(won, sat_out, sits_out).only_enforce_if(~game.over)
        model.add(next_place == place + 1 - sat_out).only_enforce_if(~game.over)
        model.add(next_place == place).only_enforce_if(game.over)
        model.add(sits_out == sat_out).only_enforce_if(game.over)


def _jiwoo_is_first_to_k_wins(
    model: CpModel, instance: Instance, games: list[GameVariables]
) -> None:
    """The match is over exactly when Jiwoo has K wins. It does end, and no rival gets to K."""
    target = instance.wins_needed
    for game in games:
        model.add(game.wins[JIWOO] == target).only_enforce_if(game.over)
        model.add(game.wins[JIWOO] < target).only_enforce_if(~game.over)
        model.add(game.wins[KYUNGHEE] < target)
        model.add(game.wins[MINHO] < target)
    model.add(games[-1].over == 1)


def _filler(instance: Instance, turn: int) -> int:
    return instance.hand_count + 1 + turn


def _script(instance: Instance, rival: int) -> list[int]:
    """Return the part of a script that a match can reach, and a 0 for the place after it."""
    return [*instance.script(rival)[: instance.most_places], 0]


def _choice(model: CpModel, values: Iterable[int], name: str) -> Choice:
    domain = sorted(set(values))
    variable = model.new_int_var_from_domain(Domain.from_values(domain), name)
    literals = {value: model.new_bool_var(f"{name}_is_{value}") for value in domain}
    for value, literal in literals.items():
        model.add(variable == value).only_enforce_if(literal)
        model.add(variable != value).only_enforce_if(~literal)
    return Choice(variable, literals)
