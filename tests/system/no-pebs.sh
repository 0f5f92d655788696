# shellcheck shell=bash disable=SC2016,SC2034
# A machine without PEBS.
machines=(spr-exp)

guest_all_else_still_runs() {
	start 2 2 gups-r
	pfnl monitor --app-exist gups --savename plain --online build --view latency --time 1 \
		--count 1 --format json >figures.json 2>err
	pfnl plan >groups
}

check_all_else_still_runs() {
	has err 'no latency samples: Linux finds no PEBS'
	has groups 'No samples: Linux finds no PEBS'
	holds '$figures | (where({model: "build", scope: "application"}) | any(.value > 0)),
		(where({model: "latency"}) | length > 0 and all(.reason | test("finds no PEBS")))'
}
