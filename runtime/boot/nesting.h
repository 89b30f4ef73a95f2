/* Which launcher started this process, when it has the variables of two.
 *
 * torchrun under srun passes on PMIx's variables, and mpirun in a PyTorch container passes on
 * torch's; the values alone cannot tell these apart. The ancestors can: the nearer launcher is
 * the one whose variables were set last on the way down to this process. */
#ifndef FAB_RUNTIME_BOOT_NESTING_H
#define FAB_RUNTIME_BOOT_NESTING_H

enum fab_nearest {
    FAB_NEAREST_PMIX,
    FAB_NEAREST_TORCH,
    FAB_NEAREST_UNKNOWN, /* both were set at once, as by fabrun, or an ancestor cannot be read */
};

enum fab_nearest fab_nearest_launcher(void);

#endif
