/* A daemon is two processes, so that either can clean up after the other's sudden death. The keeper
 * does nothing but wait for the daemon proper. */
#ifndef FAB_LAUNCHER_KEEPER_H
#define FAB_LAUNCHER_KEEPER_H

/* Forks, and returns in the child alone, with all signals blocked. The child gets SIGTERM if the
 * keeper does, or dies. The result is the scratch folder, or NULL. */
const char *fab_keeper_split(void);

/* Ends all descendants and removes the scratch folder. */
void fab_keeper_clean_up(void);

#endif
