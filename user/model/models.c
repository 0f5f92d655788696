// SPDX-License-Identifier: GPL-2.0
/* The table of models. */
#include <stdio.h>
#include <string.h>

#include "base/memory.h"
#include "base/suggest.h"
#include "model/model.h"

static const struct model *const models[] = {
	&model_build,	&model_esti,	&model_analy, &model_mater,   &model_counter,
	&model_tiering, &model_sampler, &model_marks, &model_latency, &model_c2c,
	&model_advise,	&model_ddio,	&model_dir,   &model_bound,
};

_Static_assert(ARRAY_SIZE(models) <= MODELS_MAX, "raise MODELS_MAX");

const struct model *model_at(size_t index)
{
	return index < ARRAY_SIZE(models) ? models[index] : NULL;
}

const struct model *model_find(const char *name, struct error *err)
{
	struct suggestion suggestion = { .typed = name };
	char names[256] = "";

	for (size_t i = 0; i < ARRAY_SIZE(models); i++) {
		const struct model *model = models[i];
		size_t used = strlen(names);

		if (!strcasecmp(name, model_name(model->id)) ||
		    (model->alias && !strcasecmp(name, model->alias)))
			return model;
		suggestion_offer(&suggestion, "", model_name(model->id));
		snprintf(names + used, sizeof(names) - used, "%s%s", i ? ", " : "",
			 model_name(model->id));
	}
	error_set(err, true, "unknown model or view '%s'%s; choose among %s", name, suggestion.hint,
		  names);
	return NULL;
}

bool model_applies(const struct model *model, const struct run *run)
{
	return !model->view || model->view->recorded(run);
}
