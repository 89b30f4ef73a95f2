/* Rings and trees as an SVG picture. */
#ifndef FAB_TOOLS_TOPO_DRAWING_H
#define FAB_TOOLS_TOPO_DRAWING_H

#include "tools/topo/study.h"

void topo_draw(const char *path, const struct topo_job *job, const struct topo_study *studies,
               int count);

#endif
