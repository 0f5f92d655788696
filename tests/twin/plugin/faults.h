/* SPDX-License-Identifier: GPL-2.0-only */
/* Faults that the guest asks for with `twin fault`. Any vCPU thread may call these. */
#ifndef TWIN_FAULTS_H
#define TWIN_FAULTS_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

/* Carries out one command. Prints nothing, or why it was refused. */
void faults_command(FILE *out, const char *command);

/* Prints a JSON member: the writes that went to an MSR which only a false entry names. */
void faults_print_status(FILE *out);

/* These return false if the access is not a fault's to answer. */
bool faults_rdmsr(int cpu, uint32_t msr, uint64_t *value);
bool faults_wrmsr(int cpu, uint32_t msr);
bool faults_msr_traps(int cpu, uint32_t msr);

/* Like discovery_read(), with the firmware's mistakes in it. */
uint64_t faults_table_read(int socket, unsigned int bus, uint64_t bar, uint64_t offset);

#endif
