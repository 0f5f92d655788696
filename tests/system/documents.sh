# shellcheck shell=bash disable=SC2034,SC2154
# monitor writing a workbook or a page.
kernels=(6.12)

guest_monitor_writes_documents() {
	start 2 4 gups-r
	exits 0 pfnl monitor --app-exist gups --time 2 --count 2 --savename live --file live.xlsx
	exits 0 pfnl build --app live --series --file figures.json
	exits 0 pfnl monitor --app-exist gups --time 2 --count 2 --file live.html
	has live.html 'Reads from CXL, by process'
	cp live.html before.html
	exits 1 pfnl monitor --pid 4000000 --file live.html
	cmp live.html before.html
}

check_monitor_writes_documents() {
	/usr/bin/python3 "$checkout/tests/tools/workbook.py" same live.xlsx figures.json build
}
