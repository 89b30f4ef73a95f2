#include "runtime/net/rails.h"

void fab_rails_choose(struct fab_net *net)
{
    int local = fab_layout_local_index(&net->roster.layout, net->rank);
    net->verbs_rail = local % (int)fab_max(net->card.ports.rails, 1);
    net->tcp_rail = local % (int)fab_max(net->interfaces.rails, 1);
}
