/* Circular lists whose nodes live inside their items. A node that is on no list points to itself.
 */
#ifndef FAB_BASE_LIST_H
#define FAB_BASE_LIST_H

#include <stdbool.h>
#include <stddef.h>

struct fab_list {
    struct fab_list *next, *previous;
};

#define fab_container_of(pointer, type, member)                                                    \
    ((type *)(void *)((char *)(pointer)-offsetof(type, member)))

#define fab_list_each(node, list)                                                                  \
    for (struct fab_list * (node) = (list)->next; (node) != (list); (node) = (node)->next)

/* The body may remove `node`, and no other. */
#define fab_list_each_safe(node, list)                                                             \
    for (struct fab_list * (node) = (list)->next, *node##_next = (node)->next; (node) != (list);   \
         (node) = node##_next, node##_next = (node)->next)

static inline void fab_list_init(struct fab_list *list)
{
    list->next = list->previous = list;
}

static inline bool fab_list_empty(const struct fab_list *list)
{
    return list->next == list;
}

static inline void fab_list_append(struct fab_list *list, struct fab_list *node)
{
    node->next = list;
    node->previous = list->previous;
    list->previous->next = node;
    list->previous = node;
}

static inline void fab_list_remove(struct fab_list *node)
{
    node->previous->next = node->next;
    node->next->previous = node->previous;
    fab_list_init(node);
}

#endif
