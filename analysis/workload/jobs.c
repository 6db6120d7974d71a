#include "analysis/workload/jobs.h"

#include <string.h>

#include "analysis/workload/flow_list.h"
#include "ibsim/base/error.h"
#include "ibsim/base/text/text.h"

typedef struct {
    IbfJobList *list;
    const IbfFabric *fabric;
    const IbfJobOptions *options;
    bool *taken; /* by port: a job has it */
} Builder;

static GArray *keep(const Builder *builder, GArray *array)
{
    if (array)
        g_ptr_array_add(builder->list->storage, array);
    return array;
}

static GArray *arranged(const Builder *builder, GArray *hosts)
{
    ibf_hosts_arrange(builder->fabric, (void *)hosts->data, hosts->len, builder->options->placement,
                      builder->options->seed);
    return hosts;
}

/* Marks hosts in a set by port, where none of them may be yet. */
static bool claim(const IbfFabric *fabric, const GArray *hosts, bool *set, GError **error)
{
    IBF_EACH_VALUE (IbfPortId, host, hosts) {
        if (set[host]) {
            g_autofree char *name = ibf_fabric_port_name(fabric, host);
            return ibf_set_error(error, IBF_ERROR_USAGE, "the host %s is listed twice", name);
        }
        set[host] = true;
    }
    return true;
}

static GArray *read_host_list(const Builder *builder, const char *text, bool *set, GError **error)
{
    GArray *hosts = keep(builder, ibf_hosts_listed(builder->fabric, text, error));
    return hosts && claim(builder->fabric, hosts, set, error) ? arranged(builder, hosts) : NULL;
}

/* The hosts of --hosts that no job has named. */
static GArray *make_pool(const Builder *builder, GError **error)
{
    const char *text = builder->options->hosts;
    const IbfGraph *graph = ibf_fabric_graph(builder->fabric, error);
    g_autofree bool *listed = g_new0(bool, builder->fabric->port_count);
    uint32_t count = 0;
    const bool counted = text && ibf_parse_decimal(text, UINT32_MAX, &count);
    GArray *pool = !graph ? NULL
                   : text && !counted
                       ? read_host_list(builder, text, listed, error)
                       : arranged(builder, keep(builder, ibf_hosts_packed(builder->fabric, graph)));
    if (!pool)
        return NULL;
    IbfPortId *hosts = (void *)pool->data;
    uint32_t free = 0;
    for (uint32_t i = 0; i < pool->len; i++)
        if (!builder->taken[hosts[i]])
            hosts[free++] = hosts[i];
    if (count > free)
        return ibf_null_error(error, IBF_ERROR_USAGE, "--hosts asks for %u, but there are %u",
                              count, free);
    return g_array_set_size(pool, counted ? count : free);
}

static bool add_flows(const Builder *builder, GError **error)
{
    GArray *flows = keep(builder, ibf_flows_read(builder->fabric, builder->options->directory,
                                                 builder->options->flows, error));
    if (!flows)
        return false;
    const IbfJob job = {.flows = (void *)flows->data, .flow_count = flows->len};
    for (uint32_t i = 0; i < job.flow_count; i++)
        builder->taken[job.flows[i].from] = builder->taken[job.flows[i].to] = true;
    g_array_append_val(builder->list->jobs, job);
    return true;
}

/* "[PATTERN:]HOSTS". A job that only says how many hosts it wants gets them later. */
static bool add_job(const Builder *builder, const char *text, GError **error)
{
    IbfJob job = {.pattern = builder->options->pattern};
    const char *colon = strchr(text, ':');
    if (colon) {
        g_autofree char *name = g_strndup(text, (size_t)(colon - text));
        job.pattern = ibf_pattern_find(name, error);
        text = colon + 1;
    }
    if (!job.pattern)
        return false;
    if (!ibf_parse_decimal(text, UINT32_MAX, &job.host_count)) {
        const GArray *hosts = read_host_list(builder, text, builder->taken, error);
        if (!hosts)
            return false;
        job.hosts = (void *)hosts->data;
        job.host_count = hosts->len;
    }
    g_array_append_val(builder->list->jobs, job);
    return true;
}

static bool hand_out(const Builder *builder, const GArray *pool, GError **error)
{
    uint32_t next = 0;
    for (uint32_t j = 0; j < builder->list->jobs->len; j++) {
        IbfJob *job = &g_array_index(builder->list->jobs, IbfJob, j);
        if (job->pattern && job->host_count < 2)
            return ibf_set_error(error, IBF_ERROR_USAGE, "a job needs two hosts, but job %u has %u",
                                 j + 1, job->host_count);
        if (!job->pattern || job->hosts)
            continue;
        if (job->host_count > pool->len - next)
            return ibf_set_error(error, IBF_ERROR_USAGE,
                                 "job %u asks for %u hosts, but %u are left", j + 1,
                                 job->host_count, pool->len - next);
        job->hosts = &g_array_index(pool, IbfPortId, next);
        next += job->host_count;
    }
    return true;
}

bool ibf_job_list_init(IbfJobList *list, const IbfFabric *fabric, const IbfJobOptions *options,
                       GError **error)
{
    list->jobs = g_array_new(FALSE, FALSE, sizeof(IbfJob));
    list->storage = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    g_autofree bool *taken = g_new0(bool, fabric->port_count);
    const Builder builder = {list, fabric, options, taken};
    for (guint i = 0; i < options->jobs->len; i++)
        if (!add_job(&builder, options->jobs->pdata[i], error))
            return false;
    if (options->flows && !add_flows(&builder, error))
        return false;
    const GArray *pool = make_pool(&builder, error);
    for (uint32_t i = 0, count = options->equal_jobs; pool && i < count; i++) {
        const IbfJob job = {.pattern = options->pattern,
                            .host_count = pool->len / count + (i < pool->len % count)};
        g_array_append_val(list->jobs, job);
    }
    return pool && hand_out(&builder, pool, error);
}

void ibf_job_list_clear(IbfJobList *list)
{
    g_clear_pointer(&list->jobs, g_array_unref);
    g_clear_pointer(&list->storage, g_ptr_array_unref);
}

const char *ibf_jobs_pattern(const IbfJob *jobs, uint32_t count)
{
    for (uint32_t j = 1; j < count; j++)
        if (jobs[j].pattern != jobs->pattern)
            return "mixed";
    return jobs->pattern ? ibf_pattern_name(jobs->pattern) : "flows";
}
