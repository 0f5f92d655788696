// SPDX-License-Identifier: GPL-2.0
/* Takes the place of xlsx.c in a build without libxlsxwriter. */
#include "output/writer.h"

const struct writer writer_xlsx = {
	.name = "xlsx",
	.endings = { "xlsx" },
	.document = true,
	.absent = "this pfnl was built without libxlsxwriter, and so writes no workbooks; "
		  "install libxlsxwriter-dev and build it again, or give --file NAME.csv",
};
