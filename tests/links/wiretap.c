/* Runs a command, and then tells what RoCEv2 data came in on a lab host's interface meanwhile.
 *
 *     wiretap INTERFACE COMMAND...
 *
 * It prints "wire: sends N writes N source-ports N class N", counting packets with a full payload,
 * and exits as the command did. */
#include <arpa/inet.h>
#include <linux/if_ether.h>
#include <linux/if_packet.h>
#include <net/if.h>
#include <netinet/ip.h>
#include <netinet/udp.h>
#include <poll.h>
#include <stdbool.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

enum { ROCE_PORT = 4791, FULL_PAYLOAD = 4096, WRITE_FIRST = 6, WRITE_ONLY = 10 };

struct packet {
    struct iphdr ip;
    struct udphdr udp;
    uint8_t opcode;
};

static struct {
    int sends, writes, ports, class;
    bool port_seen[UINT16_MAX + 1];
} tally;

static void count(const struct packet *packet)
{
    if (packet->ip.protocol != IPPROTO_UDP || ntohs(packet->udp.dest) != ROCE_PORT ||
        ntohs(packet->udp.len) < FULL_PAYLOAD)
        return;
    tally.sends += packet->opcode < WRITE_FIRST;
    tally.writes += packet->opcode >= WRITE_FIRST && packet->opcode <= WRITE_ONLY;
    tally.ports += !tally.port_seen[packet->udp.source];
    tally.port_seen[packet->udp.source] = true;
    tally.class = packet->ip.tos;
}

static int open_tap(const char *interface)
{
    struct sockaddr_ll address = {.sll_family = AF_PACKET,
                                  .sll_protocol = htons(ETH_P_IP),
                                  .sll_ifindex = (int)if_nametoindex(interface)};
    int tap = socket(AF_PACKET, SOCK_DGRAM | SOCK_CLOEXEC, 0), room = 64 << 20;
    bool works = tap >= 0 && address.sll_ifindex != 0 &&
                 setsockopt(tap, SOL_SOCKET, SO_RCVBUFFORCE, &room, sizeof room) == 0 &&
                 bind(tap, (struct sockaddr *)&address, sizeof address) == 0;
    return works ? tap : -1;
}

int main(int argc, char **argv)
{
    int tap = argc > 2 ? open_tap(argv[1]) : -1, status = 0;
    pid_t child = tap >= 0 ? fork() : -1;
    if (child == 0)
        execvp(argv[2], argv + 2);
    if (child <= 0) {
        perror("wiretap INTERFACE COMMAND...");
        return 127;
    }

    /* Waking for each packet would slow an emulated host. */
    for (bool running = true; running;) {
        poll(NULL, 0, 100);
        running = waitpid(child, &status, WNOHANG) == 0;
        for (struct packet packet;
             recv(tap, &packet, sizeof packet, MSG_DONTWAIT) == sizeof packet;)
            count(&packet);
    }
    printf("wire: sends %d writes %d source-ports %d class %d\n", tally.sends, tally.writes,
           tally.ports, tally.class);
    return WIFEXITED(status) ? WEXITSTATUS(status) : 1;
}
