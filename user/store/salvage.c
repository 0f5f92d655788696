// SPDX-License-Identifier: GPL-2.0
/* The layouts are those of https://www.sqlite.org/fileformat2.html, sections 1.6, 1.7 and 2.1. */
#include "store/salvage.h"

#include <sys/param.h>

#include "store/database.h"

enum {
	TABLE_LEAF = 0x0d,
	LEAF_CELL_COUNT_AT = 3,
	LEAF_HEADER_BYTES = 8,
	LINK_BYTES = 4, /* the number of the next overflow page */
	LOCAL_MAX = PAGE_BYTES - 35,
	LOCAL_MIN = (PAGE_BYTES - 12) * 32 / 255 - 23,
	FIRST_BLOB_TYPE = 12,
};

static bool read_page(sqlite3_file *file, uint32_t number, uint8_t page[PAGE_BYTES])
{
	return number &&
	       !file->pMethods->xRead(file, page, PAGE_BYTES, (number - 1LL) * PAGE_BYTES);
}

static uint32_t get_big_endian(struct cursor *in, size_t size)
{
	uint32_t number = 0;

	for (struct cursor bytes = get_bytes(in, size); bytes.at < bytes.end;)
		number = number << 8 | *bytes.at++;
	return number;
}

/* SQLite's varints have their highest bits first. */
static uint64_t get_varint(struct cursor *in)
{
	uint64_t number = 0;
	uint32_t byte;

	do {
		byte = get_big_endian(in, 1);
		number = number << 7 | (byte & 0x7f);
	} while (byte & 0x80);
	return number;
}

static struct cursor page_from(const uint8_t page[PAGE_BYTES], size_t offset)
{
	return (struct cursor){ .at = page + MIN(offset, PAGE_BYTES), .end = page + PAGE_BYTES };
}

/* A chunk's row is its number, which takes no room, its end and its frame, which comes last. */
static bool read_frame(sqlite3_file *file, struct cursor cell, uint64_t size, struct bytes *frame)
{
	size_t spill = LOCAL_MIN + (size - LOCAL_MIN) % (PAGE_BYTES - LINK_BYTES);
	size_t local = size <= LOCAL_MAX ? size : spill <= LOCAL_MAX ? spill : LOCAL_MIN;
	struct cursor row = get_bytes(&cell, local), header = row;
	uint64_t types[4], frame_size;
	uint8_t page[PAGE_BYTES];

	for (size_t i = 0; i < 4; i++)
		types[i] = get_varint(&header); /* the first is the header's size */
	frame_size = (types[3] - FIRST_BLOB_TYPE) / 2;
	if (header.bad || types[1] || frame_size > size || size > FRAME_CONTENT_MAX)
		return false;
	get_bytes(&row, size - frame_size);
	frame->size = 0;
	bytes_append(frame, row.at, (size_t)(row.end - row.at));
	for (uint32_t next = get_big_endian(&cell, LINK_BYTES); frame->size < frame_size;) {
		if (!read_page(file, next, page))
			return false;
		cell = page_from(page, 0);
		next = get_big_endian(&cell, LINK_BYTES);
		bytes_append(frame, cell.at,
			     MIN(frame_size - frame->size, PAGE_BYTES - LINK_BYTES));
	}
	return true;
}

static bool search_leaf(sqlite3_file *file, const uint8_t page[PAGE_BYTES], uint64_t *number,
			struct bytes *frame)
{
	struct cursor count = page_from(page, LEAF_CELL_COUNT_AT);
	struct cursor offsets = page_from(page, LEAF_HEADER_BYTES);

	for (uint32_t left = get_big_endian(&count, 2); left && !offsets.bad; left--) {
		struct cursor cell = page_from(page, get_big_endian(&offsets, 2));
		uint64_t size = get_varint(&cell), row = get_varint(&cell);

		if (row > *number && read_frame(file, cell, size, frame) &&
		    ZSTD_findFrameCompressedSize(frame->data, frame->size) == frame->size) {
			*number = row;
			return true;
		}
	}
	return false;
}

bool salvage_chunk(sqlite3 *db, uint32_t *page, uint64_t *number, struct bytes *frame)
{
	uint8_t content[PAGE_BYTES];
	sqlite3_file *file;

	if (sqlite3_file_control(db, "main", SQLITE_FCNTL_FILE_POINTER, &file))
		return false;
	for (; read_page(file, *page + 1, content); ++*page)
		if (content[0] == TABLE_LEAF && search_leaf(file, content, number, frame))
			return true;
	return false;
}
