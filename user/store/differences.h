/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Words as differences from the last snapshot's, in blocks of 16. A block is a byte that gives
 * a width, from 0 to 8, then each difference in that many bytes: signed, the lowest byte first.
 * At 10 ms this is most of what recording costs, and it takes a third of the time of varints.
 */
#ifndef PFNL_STORE_DIFFERENCES_H
#define PFNL_STORE_DIFFERENCES_H

#include "store/frame.h"

/* Needs NUMBER_BYTES_MAX of room for each word. Copies the words to last, and gives the end. */
uint8_t *differences_write(uint8_t *at, const uint64_t *words, uint64_t *last, size_t nr);

/* Turns the last snapshot's words into this one's. */
void differences_read(struct cursor *in, uint64_t *words, size_t nr);

#endif
