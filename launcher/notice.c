#include "launcher/notice.h"

#include "launcher/job.h"
#include "launcher/loop.h"

#include <sys/mman.h>
#include <unistd.h>

void fab_notice_post(const struct fab_job *job)
{
    struct evbuffer *notice = fab_buffer_new();
    evbuffer_add_printf(notice, "%s%c%s%c%zu%c", FAB_NOTICE_VERSION, 0, job->settings.run_id, 0,
                        job->rsh.count, 0);
    for (size_t i = 0; i < job->rsh.count; i++)
        evbuffer_add_printf(notice, "%s%c", job->rsh.items[i], 0);
    for (size_t i = 0; i < job->logins.count; i++)
        evbuffer_add_printf(notice, "%s%c", job->logins.items[i], 0);

    size_t bytes = evbuffer_get_length(notice);
    int fd = memfd_create(FAB_NOTICE_NAME, MFD_CLOEXEC);
    if (fd >= 0 && write(fd, fab_buffer_front(notice, bytes), bytes) != (ssize_t)bytes)
        close(fd);
    evbuffer_free(notice);
}
