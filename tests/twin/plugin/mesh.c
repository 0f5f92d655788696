// SPDX-License-Identifier: GPL-2.0-only
#include <pthread.h>

#include "counter.h"
#include "mesh.h"
#include "switches.h"

enum {
	QUIET_MHZ = 1200,
	WAKE_NS = 100000
};

/* Only the CPU's own thread touches this. Both have a bit for each socket. */
static struct demand {
	unsigned int awake, busy;
} demands[MAX_CPUS];

static pthread_mutex_t meshes_lock = PTHREAD_MUTEX_INITIALIZER;
static struct mesh {
	int awake, busy; /* the CPUs that keep it so */
	uint64_t millicycles, counted_to_ns, woken_to_ns;
} meshes[SOCKETS];

static void catch_up(struct mesh *mesh)
{
	uint64_t now = guest_ns();
	uint64_t end = mesh->awake || mesh->woken_to_ns > now ? now : mesh->woken_to_ns;

	if (end > mesh->counted_to_ns)
		mesh->millicycles +=
			(end - mesh->counted_to_ns) * (mesh->busy ? MESH_MHZ : QUIET_MHZ);
	mesh->counted_to_ns = now;
}

uint64_t mesh_cycles(int socket)
{
	uint64_t cycles;

	if (!switches.varying_clock || !machine.traffic)
		return ticks(guest_ns(), MESH_MHZ);
	pthread_mutex_lock(&meshes_lock);
	catch_up(&meshes[socket]);
	cycles = meshes[socket].millicycles / 1000;
	pthread_mutex_unlock(&meshes_lock);
	return cycles;
}

static void set_demand(int cpu, struct demand new)
{
	struct demand old = demands[cpu];

	if (new.awake == old.awake &&new.busy == old.busy)
		return;
	demands[cpu] = new;
	pthread_mutex_lock(&meshes_lock);
	for (int socket = 0; socket < SOCKETS; socket++) {
		struct mesh *mesh = &meshes[socket];

		catch_up(mesh);
		mesh->awake += (int)(new.awake >> socket & 1) - (int)(old.awake >> socket & 1);
		mesh->busy += (int)(new.busy >> socket & 1) - (int)(old.busy >> socket & 1);
	}
	pthread_mutex_unlock(&meshes_lock);
}

void mesh_slice(int cpu, unsigned int asked)
{
	set_demand(cpu, (struct demand){ asked | 1U << cpu_socket(cpu), asked });
}

void mesh_switch(int cpu, bool idle)
{
	if (idle)
		set_demand(cpu, (struct demand){ 0 });
	else
		mesh_slice(cpu, demands[cpu].busy);
}

void mesh_wake(int socket)
{
	struct mesh *mesh = &meshes[socket];

	if (!switches.varying_clock)
		return;
	pthread_mutex_lock(&meshes_lock);
	catch_up(mesh);
	mesh->woken_to_ns = mesh->counted_to_ns + WAKE_NS;
	pthread_mutex_unlock(&meshes_lock);
}
