/* Findings: what a reader, an engine or an analysis has to say about a fabric. */
#pragma once

#include <ibfab/base.h>
#include <jansson.h>

IBF_BEGIN_PUBLIC

typedef enum {
    IBF_SEVERITY_NOTE,
    IBF_SEVERITY_WARNING,
    IBF_SEVERITY_FAULT,
    /* Input that bears on the verdict could not be read, matched or used. It is the last value, but
     * ranks between a warning and a fault. */
    IBF_SEVERITY_UNDETERMINED,
} IbfSeverity;

/* From best to worst. Any but the first makes a command's exit status 1. */
typedef enum {
    IBF_VERDICT_SOUND,
    IBF_VERDICT_UNDETERMINED,
    IBF_VERDICT_FAULTY,
} IbfVerdict;

typedef struct {
    const char *code; /* stable, such as "unreachable" */
    IbfSeverity severity;
    char *message;
    json_t *evidence; /* an object: the ports, cycle or pairs that prove it */
} IbfFinding;

typedef struct IbfFindings IbfFindings;

IbfFindings *ibf_findings_new(void);
void ibf_findings_free(IbfFindings *findings);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(IbfFindings, ibf_findings_free)

/* Adds a finding; code must outlive the list. Returns its evidence, for the caller to fill. */
json_t *ibf_findings_add(IbfFindings *findings, IbfSeverity severity, const char *code,
                         const char *format, ...) G_GNUC_PRINTF(4, 5);

/* Appends a copy of each finding in from, unless one with its message is there already. */
void ibf_findings_extend(IbfFindings *findings, const IbfFindings *from);

uint32_t ibf_findings_count(const IbfFindings *findings);

/* NULL past the last. The list owns it, and adding to the list may move it. O(1). */
const IbfFinding *ibf_findings_get(const IbfFindings *findings, uint32_t index);

/* The first finding with this code, or NULL. */
const IbfFinding *ibf_findings_find(const IbfFindings *findings, const char *code);
bool ibf_findings_have_fault(const IbfFindings *findings);

/* Faulty if there is a fault, else undetermined if a finding is, else sound. O(findings). */
IbfVerdict ibf_findings_verdict(const IbfFindings *findings);

/* An array of objects with "code", "severity", "message" and "evidence", faults first. The caller
 * drops its reference. */
json_t *ibf_findings_to_json(const IbfFindings *findings);

/* "note", "warning", "fault" or "undetermined". */
const char *ibf_severity_name(IbfSeverity severity);

/* "sound", "undetermined" or "faulty". */
const char *ibf_verdict_name(IbfVerdict verdict);

IBF_END_PUBLIC
