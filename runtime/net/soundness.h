/* Checks on what peers send, so that damaged bytes never serve as a count, an index or a string. */
#ifndef FAB_RUNTIME_NET_SOUNDNESS_H
#define FAB_RUNTIME_NET_SOUNDNESS_H

#include "runtime/net/roster.h"

/* Whether an array holds a string. */
#define FAB_IS_TEXT(array) (memchr((array), '\0', sizeof(array)) != NULL)

static inline bool fab_is_flag(const bool *flag)
{
    return *(const unsigned char *)flag <= 1;
}

bool fab_card_is_sound(const struct fab_card *card);

#endif
