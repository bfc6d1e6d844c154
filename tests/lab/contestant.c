/* A contestant's backtracking, with the slip named by its argument. With none, it is right. */
#include <stdio.h>
#include <string.h>

static int n, k, a[12][12], script[3][64], wins[3], played[3], used[12];
static const char *slips[] = {
    /* in the catalogue */
    "never-loses", "game-number", "draw-challenger", "draw-holder", "draw-earlier", "all-hands",
    "rival-ignored", "round-robin", "transposed", "reuse",
    /* outside it */
    "k-plus-one", "k-minus-one", "rival-k-plus-one", "rival-k-minus-one", "games-3k-3", "games-12",
    "skips-last-hand", "skips-first-hand", "script-hand-plus-one", "script-starts-late",
    "wins-kept", "places-kept", "used-kept", "eight-turns", "no-if-k-equals-n", "rivals-draw-earlier"};
enum {
    NEVER_LOSES, GAME_NUMBER, DRAW_CHALLENGER, DRAW_HOLDER, DRAW_EARLIER, ALL_HANDS,
    RIVAL_IGNORED, ROUND_ROBIN, TRANSPOSED, REUSE,
    K_PLUS, K_MINUS, RIVAL_K_PLUS, RIVAL_K_MINUS, GAMES_3K_3, GAMES_12,
    SKIPS_LAST, SKIPS_FIRST, HAND_PLUS, STARTS_LATE,
    WINS_KEPT, PLACES_KEPT, USED_KEPT, EIGHT_TURNS, K_EQUALS_N, RIVALS_DRAW, NONE
};
static int slip;

static int shown(int player, int game, int own) {
    if (!player) return own;
    int hand = script[player][(slip == GAME_NUMBER ? game : played[player] + (slip == STARTS_LATE)) % 20];
    return hand + (slip == HAND_PLUS);
}

static int winner_of(int p, int q, int outcome) {
    if (outcome != 1) return outcome == 2 ? p : q;
    if (slip == DRAW_CHALLENGER) return q;
    if (slip == DRAW_HOLDER) return p;
    if (slip == DRAW_EARLIER || (slip == RIVALS_DRAW && p && q)) return p < q ? p : q;
    return p > q ? p : q;
}

static int play(int p, int q, int game) {
    int rival_k = k + (slip == RIVAL_K_PLUS) - (slip == RIVAL_K_MINUS && k > 1);
    if (wins[0] >= k) return slip != ALL_HANDS || played[0] == n;
    if (slip != RIVAL_IGNORED && (wins[1] >= rival_k || wins[2] >= rival_k)) return 0;
    if ((slip == GAMES_3K_3 && game >= 3 * k - 3) || (slip == GAMES_12 && game >= 12)) return 0;
    if (slip == EIGHT_TURNS && played[0] >= 8) return 0;
    if (slip == ROUND_ROBIN) p = game % 3 == 2, q = game % 3 ? 2 : 1;
    int plays = !p || !q, tried[3] = {0};
    int first = 1 + (plays && slip == SKIPS_FIRST), last = plays ? n - (slip == SKIPS_LAST) : 1;
    for (int hand = first; hand <= last; hand++) {
        if (plays && used[hand] && slip != REUSE) continue;
        int x = shown(p, game, hand), y = shown(q, game, hand);
        int winner = winner_of(p, q, slip == TRANSPOSED ? a[y][x] : a[x][y]);
        if ((slip == NEVER_LOSES && plays && winner) || (slip == REUSE && tried[winner]++)) continue;
        used[hand] += plays, wins[winner]++, played[p]++, played[q]++;
        if (play(winner, 3 - p - q, game + 1)) return 1;
        if (slip != USED_KEPT) used[hand] -= plays;
        if (slip != WINS_KEPT) wins[winner]--;
        if (slip != PLACES_KEPT) played[p]--, played[q]--;
    }
    return 0;
}

int main(int argc, char **argv) {
    while (slip < NONE && (argc < 2 || strcmp(argv[1], slips[slip]))) slip++;
    if (argc > 1 && slip == NONE) return 2;
    if (scanf("%d %d", &n, &k) != 2) return 1;
    for (int i = 0; i < n * n; i++)
        if (scanf("%d", &a[1 + i / n][1 + i % n]) != 1) return 1;
    for (int i = 0; i < 40; i++)
        if (scanf("%d", &script[1 + i / 20][i % 20]) != 1) return 1;
    k += (slip == K_PLUS) - (slip == K_MINUS);
    printf("%d\n", !(slip == K_EQUALS_N && k >= n) && play(0, 1, 0));
    return 0;
}
