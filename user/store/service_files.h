/* SPDX-License-Identifier: GPL-2.0 */
/* The numbered files that monitor --service keeps in a store. Each is a whole recording. */
#ifndef PFNL_STORE_SERVICE_FILES_H
#define PFNL_STORE_SERVICE_FILES_H

#include <glib.h>

#include "store/source.h"

#define SERVICE_RUN "service"
#define SERVICE_STORE "/var/lib/pfnl" /* as packaging/pfnl.service.in has it */

/* The name that the service gave the file. A copy or another run of that name lacks it. */
#define FACT_SERVICE_FILE "service_file"
#define FACT_SERVICE_END "service_end" /* why the service closed the file */
#define SERVICE_WENT_ON "the service went on in a new file"

struct retention {
	uint64_t bytes, age_ns;
};

/* The uint64_t numbers in the folder's names, rising. Sets errno, to 0 if it could be read. */
GArray *service_numbers(const char *folder);

/* Free these. */
char *service_name(uint64_t number);
char *service_path(const char *folder, uint64_t number);

/* Gives the run the facts by which its file, of the run's name, is known as this service's. */
void service_sign(struct run *run);

bool service_made(const struct source *source, uint64_t number);

uint64_t service_file_bytes(const char *path); /* with its side files */

/*
 * Deletes the service's files that are older than the age, then the oldest until the size is met.
 * Only files numbered below the limit count. Gives the bytes that are left.
 */
uint64_t service_prune(struct retention retention, uint64_t limit);

#endif
