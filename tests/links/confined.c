/* Runs a command that may not touch other processes' memory. */
#include "tests/links/confine.h"

int main(int argc, char **argv)
{
    if (argc < 2)
        errx(2, "usage: confined COMMAND...");
    confine();
    execvp(argv[1], argv + 1);
    err(127, "%s", argv[1]);
}
