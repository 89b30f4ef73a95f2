#include "runtime/net/soundness.h"

enum { PREFIX_MAX = 128 };

static bool is_sound_port(const struct fab_port_address *port)
{
    return port->gid.prefix <= PREFIX_MAX && fab_is_flag(&port->ethernet) &&
           fab_is_flag(&port->roce_v1) && fab_is_flag(&port->needs_grh) &&
           fab_is_flag(&port->limited_member);
}

bool fab_card_is_sound(const struct fab_card *card)
{
    bool sound = card->addresses.count <= FAB_ADDRESSES_MAX && card->ports.count <= FAB_PORTS_MAX &&
                 card->tcp_rails <= FAB_ADDRESSES_MAX && card->ports.rails <= FAB_PORTS_MAX &&
                 card->queue_pairs <= FAB_QUEUE_PAIRS_MAX && fab_is_flag(&card->can_pull) &&
                 fab_is_flag(&card->favours_pulls) && fab_is_flag(&card->has_small_cache) &&
                 FAB_IS_TEXT(card->host) && FAB_IS_TEXT(card->failure);
    for (int i = 0; sound && i < card->addresses.count; i++)
        sound = card->addresses.list[i].prefix <= PREFIX_MAX;
    for (int i = 0; sound && i < card->ports.count; i++)
        sound = is_sound_port(&card->ports.list[i]);
    return sound;
}
