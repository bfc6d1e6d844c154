"""Plain rock-paper-scissors: one table of the nine pairs."""

HANDS = ("Rock", "Scissors", "Paper")
JUDGE_ROUNDS = 100

WINNER = {
    ("Rock", "Rock"): "Tie",
    ("Rock", "Scissors"): "Player1",
    ("Rock", "Paper"): "Player2",
    ("Scissors", "Rock"): "Player2",
    ("Scissors", "Scissors"): "Tie",
    ("Scissors", "Paper"): "Player1",
    ("Paper", "Rock"): "Player1",
    ("Paper", "Scissors"): "Player2",
    ("Paper", "Paper"): "Tie",
}
