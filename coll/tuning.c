#include "coll/tuning.h"

#include "base/status.h"
#include "base/text.h"
#include "coll/choose.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { FORMAT_VERSION = 1, RULE_WORDS = 5 };

#define FILE_BYTES_MAX FAB_MIB

/* Counts all words, and keeps the first RULE_WORDS. */
static int split(char *line, char *words[RULE_WORDS])
{
    int count = 0;
    char *rest = NULL;
    for (char *word = strtok_r(line, " \t", &rest); word; word = strtok_r(NULL, " \t", &rest))
        if (count++ < RULE_WORDS)
            words[count - 1] = word;
    return count;
}

static fab_status parse_heading(char *line)
{
    char *words[RULE_WORDS];
    uint64_t version;
    if (split(line, words) != 2 || strcasecmp(words[0], "fabcoll-tuning") != 0 ||
        !fab_text_to_count(words[1], INT_MAX, &version))
        return fab_fail(FAB_ERR_SETTING, "a tuning file must begin with \"fabcoll-tuning %d\"",
                        FORMAT_VERSION);
    if (version != FORMAT_VERSION)
        return fab_fail(FAB_ERR_SETTING, "the format is version %d, but this fabcoll reads only %d",
                        (int)version, FORMAT_VERSION);
    return FAB_OK;
}

static fab_status parse_rule(char *line, struct fab_tuning_rule *rule)
{
    char *words[RULE_WORDS];
    if (split(line, words) != RULE_WORDS)
        return fab_fail(FAB_ERR_SETTING, "expected COLLECTIVE RANKS HOSTS FROM_BYTES ALGORITHM");

    rule->collective = 0;
    while (strcasecmp(words[0], fab_collectives[rule->collective].name) != 0)
        if (++rule->collective == FAB_COLLECTIVE_COUNT)
            return fab_fail(FAB_ERR_SETTING, "\"%.100s\" is not a collective", words[0]);

    uint64_t ranks, hosts;
    if (!fab_text_to_count(words[1], INT_MAX, &ranks) || ranks == 0)
        return fab_fail(FAB_ERR_SETTING, "\"%.100s\" is not a number of ranks", words[1]);
    if (!fab_text_to_count(words[2], ranks, &hosts) || hosts == 0)
        return fab_fail(FAB_ERR_SETTING, "\"%.100s\" is not a number of hosts from 1 to %d",
                        words[2], (int)ranks);
    if (!fab_text_to_bytes(words[3], &rule->from_bytes))
        return fab_fail(FAB_ERR_SETTING, "\"%.100s\" is not a size in bytes", words[3]);
    rule->ranks = (int)ranks;
    rule->hosts = (int)hosts;
    return fab_algorithm_find(words[4], "the algorithm", &rule->algorithm) ? FAB_OK
                                                                           : FAB_ERR_SETTING;
}

static fab_status add_rule(struct fab_tuning *tuning, char *line)
{
    struct fab_tuning_rule *rule = &tuning->rules[tuning->rule_count];
    FAB_TRY(parse_rule(line, rule));
    tuning->rule_count++;

    uint64_t facts[] = {rule->collective, rule->ranks, rule->hosts, rule->from_bytes,
                        rule->algorithm ? fab_algorithm_index(rule->algorithm) + 1 : 0};
    for (size_t i = 0; i < FAB_LENGTH(facts); i++)
        tuning->digest = fab_hash(tuning->digest, facts[i]);
    return FAB_OK;
}

static fab_status parse(struct fab_tuning *tuning, const char *path, char *text)
{
    /* A rule has five words, and so at least ten bytes. */
    tuning->rules = calloc(strlen(text) / 10 + 2, sizeof *tuning->rules);
    if (!tuning->rules)
        return fab_fail_memory("the tuning rules");

    bool headed = false;
    int number = 1;
    for (char *line; (line = fab_text_next_line(&text)); number++) {
        if (*line == '\0')
            continue;
        /* Files that were joined end to end repeat the heading. */
        bool heading = !headed || strncasecmp(line, "fabcoll-tuning", 14) == 0;
        if ((heading ? parse_heading(line) : add_rule(tuning, line)) != FAB_OK)
            return fab_fail(FAB_ERR_SETTING, "%s:%d: %s", path, number, fab_last_error());
        headed = true;
    }
    return headed ? FAB_OK : fab_fail(FAB_ERR_SETTING, "the tuning file %s is empty", path);
}

fab_status fab_tuning_load(struct fab_tuning *tuning, const char *path)
{
    *tuning = (struct fab_tuning){0};
    if (*path == '\0')
        return FAB_OK;

    char *text;
    if (fab_text_read_file(path, "tuning file", FILE_BYTES_MAX, &text) != FAB_OK)
        return FAB_ERR_SETTING;
    fab_status status = parse(tuning, path, text);
    free(text);
    return status;
}

void fab_tuning_destroy(struct fab_tuning *tuning)
{
    free(tuning->rules);
    *tuning = (struct fab_tuning){0};
}

const struct fab_algorithm *fab_tuning_lookup(const struct fab_tuning *tuning,
                                              const struct fab_problem *problem)
{
    const struct fab_tuning_rule *best = NULL;
    for (size_t i = 0; i < tuning->rule_count && !problem->uneven; i++) {
        const struct fab_tuning_rule *rule = &tuning->rules[i];
        if (rule->collective == problem->collective && rule->ranks == problem->layout->size &&
            rule->hosts == problem->layout->hosts && rule->from_bytes <= problem->bytes &&
            (!best || rule->from_bytes >= best->from_bytes))
            best = rule;
    }
    return best ? best->algorithm : NULL;
}
