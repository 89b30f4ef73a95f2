/* Each host is a column, and stands where the fabric seats it, whatever order the job uses. Each
 * ring or tree is a row. So a good ring is a straight line, and a bad one is a tangle. */
#include "tools/topo/drawing.h"

#include "tools/common/json.h"

#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* In pixels. */
enum {
    MARGIN = 20,
    LEAST_WIDTH = 760,
    LEAST_PITCH = 14,
    HEAD_HEIGHT = 84,
    CAPTION_HEIGHT = 30,
    ARC_HEIGHT = 30,
    LEVEL_HEIGHT = 22,
    LETTER_WIDTH = 7,
};

enum { LABEL_LETTERS_MAX = 40, TANGLE_EDGES = 32 };

/* These stay apart for the colour-blind, and the widths differ too. */
static const struct pen {
    const char *colour, *meaning;
    double width;
} pens[] = {
    {"#0072b2", "within a leaf", 1.4},
    {"#e69f00", "over the spines", 2.4},
    {"#b2182b", "across rails", 1.8},
};

struct canvas {
    FILE *file;
    const struct topo_job *job;
    int hosts;
    int *place_at, *column_of; /* between columns and places in the roll */
    double pitch, width;
    int label_letters;
    bool upright_labels;
};

/* At most `most` characters, the last of which then shows that there were more. */
static void write_text(FILE *file, const char *text, int most)
{
    json_t *valid = tool_json_text(text);
    const unsigned char *at = (const unsigned char *)json_string_value(valid);
    for (int letters = 0; at && *at; at++) {
        if ((*at & 0xc0) != 0x80 && ++letters == most && at[1]) {
            fputs("&#8230;", file);
            break;
        }
        if (*at < ' ' || (at[0] == 0xef && at[1] == 0xbf && at[2] >= 0xbe)) {
            fputc('?', file); /* XML has no way to write these. */
            at += *at < ' ' ? 0 : 2;
        } else if (strchr("<>&", *at)) {
            fprintf(file, "&#%d;", *at);
        } else {
            fputc(*at, file);
        }
    }
    fputs("</text>\n", file);
    json_decref(valid);
}

static double x_of_column(const struct canvas *canvas, double column)
{
    return MARGIN + (column + 0.5) * canvas->pitch;
}

static double x_of_rank(const struct canvas *canvas, int rank)
{
    return x_of_column(canvas, canvas->column_of[canvas->job->place_of[rank]]);
}

static uint32_t seat_at(const struct canvas *canvas, int column)
{
    return canvas->job->seats[canvas->place_at[column]].leaf;
}

static int by_seat(const void *a, const void *b, void *seats)
{
    int left = *(const int *)a, right = *(const int *)b;
    const struct fab_seat *seat = seats;
    return seat[left].leaf != seat[right].leaf ? (int)(seat[left].leaf - seat[right].leaf)
                                               : left - right;
}

static void lay_out(struct canvas *canvas)
{
    size_t letters = 0;
    for (int place = 0; place < canvas->hosts; place++) {
        canvas->place_at[place] = place;
        letters = fab_max(letters, strlen(canvas->job->roll.names.items[place]));
    }
    qsort_r(canvas->place_at, canvas->hosts, sizeof(int), by_seat, canvas->job->seats);
    for (int column = 0; column < canvas->hosts; column++)
        canvas->column_of[canvas->place_at[column]] = column;
    canvas->pitch = fmax(LEAST_PITCH, (double)LEAST_WIDTH / canvas->hosts);
    canvas->width = 2 * MARGIN + canvas->hosts * canvas->pitch;
    canvas->label_letters = (int)fab_min(letters, LABEL_LETTERS_MAX);
    canvas->upright_labels = (canvas->label_letters + 1) * LETTER_WIDTH <= canvas->pitch;
}

static void draw_head(const struct canvas *canvas)
{
    char *title = topo_job_title(canvas->job);
    fprintf(canvas->file, "<text x='%d' y='28' font-size='15' font-weight='bold'>", MARGIN);
    write_text(canvas->file, title, -1);
    free(title);
    for (size_t i = 0; i < FAB_LENGTH(pens); i++)
        fprintf(canvas->file,
                "<path d='M%zu 48h28' stroke='%s' stroke-width='%g'/>"
                "<text x='%zu' y='52'>%s</text>\n",
                MARGIN + 150 * i, pens[i].colour, pens[i].width, MARGIN + 150 * i + 34,
                pens[i].meaning);
    fprintf(canvas->file, "<text x='%zu' y='52'>A band is the hosts that share leaves.</text>\n",
            MARGIN + 150 * FAB_LENGTH(pens));
}

/* Each is named after its leaf on the lowest rail, if there is room. */
static void draw_bands(const struct canvas *canvas, double bottom)
{
    const struct fab_fabric *fabric = canvas->job->fabric;
    for (int first = 0, end = 0, band = 0; first < canvas->hosts; first = end, band++) {
        while (end < canvas->hosts && seat_at(canvas, end) == seat_at(canvas, first))
            end++;
        double left = x_of_column(canvas, first - 0.5), width = (end - first) * canvas->pitch;
        fprintf(canvas->file, "<rect x='%.1f' y='%d' width='%.1f' height='%.1f' fill='%s'/>\n",
                left, HEAD_HEIGHT - 18, width, bottom - HEAD_HEIGHT + 18,
                band % 2 ? "#f8f8f8" : "#e9edf1");
        int host =
            fab_fabric_find_host(fabric, canvas->job->roll.names.items[canvas->place_at[first]]);
        const char *leaf = fabric->switches[fabric->hosts[host].ports->leaf].name;
        int room = (int)(width / LETTER_WIDTH) - 1;
        if (room >= 12 || (size_t)room >= strlen(leaf)) {
            fprintf(canvas->file, "<text x='%.1f' y='%d' text-anchor='middle' font-size='11'>",
                    left + width / 2, HEAD_HEIGHT - 4);
            write_text(canvas->file, leaf, room);
        }
    }
}

static void draw_labels(const struct canvas *canvas, double y)
{
    for (int column = 0; column < canvas->hosts; column++) {
        double x = x_of_column(canvas, column);
        if (canvas->upright_labels)
            fprintf(canvas->file, "<text x='%.1f' y='%.1f' text-anchor='middle'>", x, y + 14);
        else
            fprintf(canvas->file,
                    "<text transform='translate(%.1f %.1f) rotate(-90)' text-anchor='end' "
                    "font-size='11'>",
                    x + 4, y + 4);
        write_text(canvas->file, canvas->job->roll.names.items[canvas->place_at[column]],
                   LABEL_LETTERS_MAX);
    }
}

static double row_height(const struct fab_figure *figure)
{
    return CAPTION_HEIGHT + (figure->is_ring
                                 ? 2 * ARC_HEIGHT
                                 : LEVEL_HEIGHT * topo_figure_totals(figure).depth + 14);
}

/* In a ring, an edge that skips hosts arcs above them to the right and below them to the left. */
static void draw_edge(const struct canvas *canvas, const struct fab_edge *edge, bool in_ring,
                      double y, bool tangled)
{
    const struct pen *pen = &pens[edge->crosses_rails ? 2 : edge->hops > 2];
    double from = x_of_rank(canvas, edge->from), to = x_of_rank(canvas, edge->to), span = to - from;
    fprintf(canvas->file, "<path fill='none' stroke='%s' stroke-width='%g' d='M%.1f %.1f",
            pen->colour, tangled ? pen->width / 3 : pen->width, from, y);
    if (!in_ring || (span > 0 && span < 1.5 * canvas->pitch)) {
        fprintf(canvas->file, "L%.1f %.1f'/>\n", to, in_ring ? y : y - LEVEL_HEIGHT);
        return;
    }
    double bend = y - copysign(1.2 * ARC_HEIGHT * sqrt(fabs(span) / canvas->width), span);
    double inset = copysign(fmin(fabs(span) / 8, 20), span);
    fprintf(canvas->file, "C%.1f %.1f %.1f %.1f %.1f %.1f'/>\n", from + inset, bend, to - inset,
            bend, to, y);
}

static double y_of(const struct fab_figure *figure, const struct fab_edge *edge, double top)
{
    return top + CAPTION_HEIGHT +
           (figure->is_ring ? ARC_HEIGHT - 4 : LEVEL_HEIGHT * edge->depth + 4);
}

static void draw_row(const struct canvas *canvas, const struct topo_study *study, int index,
                     bool chosen, double top)
{
    const struct fab_figure *figure = &study->figures.items[index];
    struct topo_caption caption = topo_figure_caption(study, index);
    fprintf(canvas->file,
            "<path d='M%d %.1fH%.1f' stroke='#fff' stroke-width='3'/>\n"
            "<text x='%d' y='%.1f'><tspan font-weight='bold'>%s (%s%s):</tspan> %s</text>\n",
            MARGIN, top + 2, canvas->width - MARGIN, MARGIN + 6, top + 20, caption.name,
            study->traffic.choice.algorithm->name, chosen ? ", chosen" : "", caption.facts);

    bool tangled = topo_figure_totals(figure).spine_edges > TANGLE_EDGES;
    const struct fab_edge *edges = figure->edges, *end = edges + figure->edge_count;
    for (const struct fab_edge *edge = edges; edge < end; edge++)
        if (edge->hops > 0)
            draw_edge(canvas, edge, figure->is_ring, y_of(figure, edge, top), tangled);
    for (const struct fab_edge *edge = edges; edge < end; edge++)
        if (edge->hops > 0 || edge == edges)
            fprintf(canvas->file, "<circle cx='%.1f' cy='%.1f' r='%g' fill='#222'/>\n",
                    x_of_rank(canvas, edge->from), y_of(figure, edge, top),
                    canvas->pitch > 2 * LEAST_PITCH ? 5.0 : 3.0);
}

/* A host's further ranks on one rail repeat the first one's figure. */
static bool is_drawn(const struct canvas *canvas, const struct fab_figure *figure)
{
    const struct topo_job *job = canvas->job;
    return figure->edge_count == job->layout.size ||
           fab_layout_local_index(&job->layout, figure->edges->from) < job->fabric->rails;
}

static void draw_all(const struct canvas *canvas, const struct topo_study *studies, int count)
{
    double bottom = HEAD_HEIGHT;
    for (int s = 0; s < count; s++)
        for (int f = 0; f < studies[s].figures.count; f++)
            if (is_drawn(canvas, &studies[s].figures.items[f]))
                bottom += row_height(&studies[s].figures.items[f]);
    double labels = canvas->upright_labels ? 22 : canvas->label_letters * LETTER_WIDTH + 10;
    double height = bottom + labels + MARGIN + CAPTION_HEIGHT;

    fprintf(canvas->file,
            "<?xml version='1.0' encoding='UTF-8'?>\n"
            "<svg xmlns='http://www.w3.org/2000/svg' width='%.0f' height='%.0f' "
            "viewBox='0 0 %.0f %.0f' font-family='sans-serif' font-size='12'>\n"
            "<rect width='100%%' height='100%%' fill='#fff'/>\n",
            canvas->width, height, canvas->width, height);
    draw_head(canvas);
    draw_bands(canvas, bottom + labels);
    double top = HEAD_HEIGHT;
    for (int s = 0; s < count; s++) {
        for (int f = 0; f < studies[s].figures.count; f++) {
            if (is_drawn(canvas, &studies[s].figures.items[f])) {
                draw_row(canvas, &studies[s], f, s == 0, top);
                top += row_height(&studies[s].figures.items[f]);
            }
        }
    }
    draw_labels(canvas, bottom);
    if (studies->figures.count == 0)
        fprintf(canvas->file,
                "<text x='%d' y='%.1f'>At this size the job uses %s, whose messages form no ring "
                "or tree.</text>\n",
                MARGIN, bottom + labels + 22, studies->traffic.choice.algorithm->name);
    fputs("</svg>\n", canvas->file);
}

void topo_draw(const char *path, const struct topo_job *job, const struct topo_study *studies,
               int count)
{
    int hosts = job->layout.hosts;
    struct canvas canvas = {fopen(path, "we"), job, hosts, fab_allocate(hosts, sizeof(int)),
                            .column_of = fab_allocate(hosts, sizeof(int))};
    if (!canvas.file)
        tool_fail(TOOL_EXIT_FAILURE, "cannot create %s: %s", path, strerror(errno));
    lay_out(&canvas);
    draw_all(&canvas, studies, count);
    bool failed = ferror(canvas.file);
    if (fclose(canvas.file) != 0 || failed)
        tool_fail(TOOL_EXIT_FAILURE, "cannot write %s: %s", path, strerror(errno));
    free(canvas.place_at);
    free(canvas.column_of);
}
