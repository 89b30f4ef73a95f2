/* The private folder in which the PMIx server keeps the store that it shares with its ranks. */
#ifndef FAB_LAUNCHER_SCRATCH_H
#define FAB_LAUNCHER_SCRATCH_H

/* Returns its path, or NULL if no place for temporary files will do. */
char *fab_scratch_create(void);

/* With all that it holds. `path` may be NULL, or gone already. */
void fab_scratch_remove(const char *path);

#endif
