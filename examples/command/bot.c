/* Plays a random legal move in any game, over the line protocol of docs/programs.md.
 *
 *     cc -o bot examples/command/bot.c
 *     arena match connect4 command,command=./bot RandomAI
 */

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define MAX_MOVES 4096

int main(void) {
    static char line[1 << 20], legal[MAX_MOVES][32];
    int count = 0, seat;
    unsigned seed;

    while (fgets(line, sizeof line, stdin)) {
        if (strncmp(line, "game ", 5) == 0) {
            puts("ready reusable"); /* `start` resets all that we remember */
        } else if (sscanf(line, "start %d %u", &seat, &seed) == 2) {
            srand(seed);
        } else if (strncmp(line, "legal ", 6) == 0) {
            count = 0;
            char *move = strtok(line + 6, " \n");
            for (; move && count < MAX_MOVES; move = strtok(NULL, " \n"))
                snprintf(legal[count++], sizeof legal[0], "%s", move);
        } else if (strncmp(line, "go ", 3) == 0) {
            printf("move %s\n", legal[rand() % count]);
        }
        fflush(stdout); /* or the answer stays in a buffer, and we lose on time */
    }
    return 0;
}
