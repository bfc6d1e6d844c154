"""A permutation of Jiwoo's hands, and the match unrolled game by game from the rules.

`order[t]` is the hand that Jiwoo shows in his turn t. These variables are all different, and they
are the only decisions. A turn that the match does not reach holds a *filler*, a number above N that
belongs to that turn alone.

`games[g]` holds the state before game g, and that game's hands and winner; see `GameVariables`.
There is one for each game of the longest possible match, and one more for the final state. Each
rule of the match is one function below. Given `order`, they fix every game from the one before.

The redundant constraints add `beaten[p]`, which says that Jiwoo beats place p of a rival's script.
The beaten places enter a tree of demands, which sees early when their beaters are too few.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from itertools import combinations, pairwise
from typing import Literal, NamedTuple

from ortools.sat.python.cp_model import CHOOSE_FIRST, SELECT_MAX_VALUE, CpModel, Domain, IntVar

from rps_cp.engines.base import refuse_above
from rps_cp.engines.cpsat import CpSat
from rps_cp.engines.cpsat_demand_tree import TreeVariables, add_demand_tree
from rps_cp.game.instance import JIWOO, KYUNGHEE, MINHO, NAMES, PLAYERS, Instance
from rps_cp.game.judge import has_judge_size
from rps_cp.lattice.grid import GOAL, START, Grid
from rps_cp.lattice.hands import HandSet, beaters, interchangeable
from rps_cp.lattice.places import Fates, Place, fates
from rps_cp.lattice.reach import short_of_hands

ENGINE_DEFAULTS = {"preset": "tuned"}


class Choice(NamedTuple):
    """An integer variable, and for each of its values a Boolean: it takes that value."""

    value: IntVar
    is_: dict[int, IntVar]


class GameVariables(NamedTuple):
    """One game and the state before it. Each list has an entry for each player."""

    over: IntVar  # the match has ended, so this game is not played
    sits_out: list[IntVar]
    wins: list[IntVar]  # games won so far
    place: list[Choice]  # games played so far, which is the place in the player's script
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
        redundant: Add the tree of demands, and tie the places in the scripts to the score.
        grid: With redundant, also require a path in the grid. auto means above the judge's sizes.
        alldifferent: State "no hand twice" as one global constraint, or pair by pair.
        symmetry: Of two interchangeable hands, use the lower one first.
    """
    # Each of Jiwoo's losses is followed by one game without him.
    most_games = instance.most_turns + _most_losses(instance)
    turns_for_a_game = 2 * _most_losses(instance) + 1 if redundant else instance.most_turns
    clauses = 2 * most_games * min(turns_for_a_game, instance.most_turns) * instance.hand_count
    refuse_above(5_000_000, clauses, "clauses")
    model = CpModel()
    order = [
        _choice(model, [*instance.hands, _filler(instance, turn)], f"order_{turn}")
        for turn in range(instance.most_turns)
    ]
    games = [_game(model, instance, number, redundant) for number in range(most_games + 1)]

    _no_hand_twice(model, order, alldifferent)
    _fillers_follow_the_last_game(model, instance, order, games[-1])
    _jiwoo_meets_kyunghee_first(model, games[0])
    for game in games:
        _players_follow_their_scripts(model, instance, game, order)
        _the_better_hand_wins(model, instance, game)
    for game, following in pairwise(games):
        _the_winner_stays(model, game, following)
    _jiwoo_is_first_to_k_wins(model, instance, games)
    if redundant:
        beaten = _beaten_places(model, instance, games[:-1])
        winning = _wins_need_distinct_hands(model, instance, beaten)
        _the_tree_has_the_hands_that_he_shows(model, instance, winning, games[:-1])
        _the_score_fixes_the_places(model, games)
        # At the judge's sizes, pruning the grid would settle many instances before CP-SAT began.
        if grid == "auto":
            grid = not has_judge_size(instance)
        if grid:
            _beaten_places_lie_on_a_path(model, Grid(instance), beaten)
    if symmetry:
        _equal_hands_come_in_order(model, instance, order)
    # With search=fixed, the solver settles who wins each game before it asks with which hands.
    jiwoo_wins = [game.winner[JIWOO] for game in games]
    model.add_decision_strategy(jiwoo_wins, CHOOSE_FIRST, SELECT_MAX_VALUE)
    if redundant:
        # In each turn it then tries the least wanted hand first, and so keeps the others for later.
        hands = sorted(winning.used, key=winning.tree.wanted.__getitem__)
        choices = [turn.is_[hand] for turn in order for hand in hands]
        model.add_decision_strategy(choices, CHOOSE_FIRST, SELECT_MAX_VALUE)

    def plays(value: Callable[[IntVar], int]) -> Iterator[list[int]]:
        yield [value(hand.value) for hand in order[: value(games[-1].place[JIWOO].value)]]

    return CpSat(model, [hand.value for hand in order], plays)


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


def _beaten_places(
    model: CpModel, instance: Instance, games: list[GameVariables]
) -> dict[Place, IntVar]:
    """Return a Boolean for each place, which says that Jiwoo beats it in some game."""
    beaten = {}
    for game in games:
        for rival in (KYUNGHEE, MINHO):
            for played, is_next in game.place[rival].is_.items():
                if played == instance.most_places:  # the script has run out
                    continue
                if (place := Place(rival, played)) not in beaten:
                    beaten[place] = model.new_bool_var(f"beats {place}")
                not_here = game.over, game.sits_out[rival], ~is_next
                model.add_bool_or(*not_here, ~game.winner[JIWOO], beaten[place])
                model.add_bool_or(*not_here, game.winner[JIWOO], ~beaten[place])
    return beaten


def _wins_need_distinct_hands(
    model: CpModel, instance: Instance, beaten: dict[Place, IntVar]
) -> TreeVariables:
    """Redundant: K places are beaten, by K different hands.

    Without this, the solver tries every order of the same hands.
    """
    demand_of, target = beaters(instance), instance.wins_needed
    places_with: dict[HandSet, list[IntVar]] = defaultdict(list)
    for place, is_beaten in beaten.items():
        places_with[demand_of[place.hand(instance)]].append(is_beaten)
    counts = {}
    for demand, places in places_with.items():
        counts[demand] = model.new_int_var(0, demand.bit_count(), f"wins_with_{demand}")
        model.add(counts[demand] == sum(places))
    model.add(sum(counts.values()) == target)
    winning = add_demand_tree(model, counts)
    model.add(sum(winning.used.values()) == target)
    return winning


def _the_tree_has_the_hands_that_he_shows(
    model: CpModel, instance: Instance, winning: TreeVariables, games: list[GameVariables]
) -> None:
    """Redundant: the hands that serve in the tree are those with which he wins, and no others."""
    tree = winning.tree
    routes = {
        against: list(tree.route(demand))
        for against, demand in beaters(instance).items()
        if demand in tree.entry
    }
    for game in games:
        wins, shown = game.winner[JIWOO], game.hand[JIWOO].is_
        for hand, is_used in winning.used.items():
            model.add_bool_or(game.over, game.sits_out[JIWOO], wins, ~shown[hand], ~is_used)
        for rival in (KYUNGHEE, MINHO):
            for against, faced in game.hand[rival].is_.items():
                for index in routes.get(against, ()):
                    this_win = wins, ~game.sits_out[rival], faced, shown[tree.nodes[index].hand]
                    model.add_bool_or(winning.serves[index]).only_enforce_if(this_win)


def _beaten_places_lie_on_a_path(model: CpModel, grid: Grid, beaten: dict[Place, IntVar]) -> None:
    """Redundant: the beaten places are those of one path in the grid.

    This rules out places that lie far ahead of the game that the search is deciding.
    """
    taken = [model.new_bool_var(grid.name(edge)) for edge in grid.edges]
    for node, (entering, leaving) in grid.incidence(taken).items():
        model.add(sum(leaving) - sum(entering) == (node == START) - (node == GOAL))
    model.add_bool_and(~literal for literal in short_of_hands(grid, taken, grid.wins_needed))
    places = fates(grid, taken)
    for place, is_beaten in beaten.items():
        edges = places.get(place, Fates())
        model.add_exactly_one(~is_beaten, *edges.won)
        model.add_at_most_one(is_beaten, *edges.lost, *edges.passed)


def _the_score_fixes_the_places(model: CpModel, games: list[GameVariables]) -> None:
    """Redundant: a player sits out one game for each loss, so their wins fix their place."""
    for number, game in enumerate(games):
        for player in PLAYERS:
            twice_the_place = number + game.wins[player] + game.sits_out[player] - (player == MINHO)
            model.add(2 * game.place[player].value == twice_the_place).only_enforce_if(~game.over)


def _equal_hands_come_in_order(model: CpModel, instance: Instance, order: list[Choice]) -> None:
    """Symmetry breaking: of two hands that beat the same script hands, the lower comes first."""
    for group in interchangeable(instance.hands, beaters(instance).values()):
        for lower, higher in pairwise(group):
            for turn, hand in enumerate(order):
                model.add_bool_or(~hand.is_[higher], *(past.is_[lower] for past in order[:turn]))


def _game(model: CpModel, instance: Instance, number: int, redundant: bool) -> GameVariables:
    """Make the variables of one game. Exactly one player sits out."""
    game = GameVariables(model.new_bool_var(f"over_{number}"), [], [], [], [], [])
    for player in PLAYERS:
        name = f"{NAMES[player]}_{number}"
        earliest, latest = _bounds_on_place(instance, player, number) if redundant else (0, number)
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


def _bounds_on_place(instance: Instance, player: int, number: int) -> tuple[int, int]:
    """Redundant: the fewest and the most games that a player has played before game `number`.

    A match that is over has had at least K games, and nobody moves on after that.
    """
    losses, target = _most_losses(instance), instance.wins_needed
    if player == JIWOO:  # he only sits out after a loss
        return max(0, min(number - losses, target)), number
    # A rival plays every second game, and one more for every two wins. A loss of his gives two.
    return min(number, target) // 2, min(number, (number + 1) // 2 + losses)


def _most_losses(instance: Instance) -> int:
    return max(0, instance.most_turns - instance.wins_needed)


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
