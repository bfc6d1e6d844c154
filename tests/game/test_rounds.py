from itertools import product

from rps_cp.game.rounds import WINNER


def test_the_table_is_the_difference_mod_3():
    number = {"Rock": 0, "Scissors": 1, "Paper": 2}
    by_difference = ["Tie", "Player1", "Player2"]
    expected = {
        (a, b): by_difference[(number[b] - number[a]) % 3] for a, b in product(number, number)
    }
    assert expected == WINNER
