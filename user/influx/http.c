// SPDX-License-Identifier: GPL-2.0
#include "influx/http.h"

#include <curl/curl.h>
#include <dlfcn.h>
#include <glib.h>
#include <stdatomic.h>

#include "base/memory.h"
#include "base/worker.h"

enum {
	CONNECT_TIMEOUT_S = 5,
	SILENCE_TIMEOUT_S = 60,
	REPLY_MAX = 32 << 20
};

/* libcurl is loaded on demand: linking it and its thirty libraries would slow every start. */
#define CURL_FUNCTIONS(X) \
	X(easy_init)      \
	X(easy_setopt)    \
	X(easy_perform)   \
	X(easy_getinfo) X(easy_cleanup) X(easy_strerror) X(slist_append) X(slist_free_all)
#define DECLARE(name) __typeof__(curl_##name) *(name);
#define LOOK_UP(name) curl.name = dlsym(library, "curl_" #name);

static struct {
	CURL_FUNCTIONS(DECLARE)
} curl;

struct http {
	CURL *handle;
	struct curl_slist *headers;
	struct bytes reply;
	char reason[CURL_ERROR_SIZE];
	_Atomic uint64_t deadline_ns;
};

static size_t keep_reply(char *data, size_t size, size_t count, void *context)
{
	struct bytes *reply = context;

	if (reply->size + size * count > REPLY_MAX)
		return 0;
	bytes_append(reply, data, size * count);
	return size * count;
}

static int is_past_deadline(void *context, curl_off_t to_get, curl_off_t got, curl_off_t to_send,
			    curl_off_t sent)
{
	(void)to_get, (void)got, (void)to_send, (void)sent;
	return clock_ns(CLOCK_MONOTONIC) >= ((struct http *)context)->deadline_ns;
}

static void add_header(struct http *http, const char *header)
{
	http->headers = curl.slist_append(http->headers, header);
	curl.easy_setopt(http->handle, CURLOPT_HTTPHEADER, http->headers);
}

struct http *http_open(struct error *err)
{
	void *library = dlopen("libcurl.so.4", RTLD_LAZY);
	struct http *http;
	CURL *handle;

	if (!library)
		return fail_null(err, "InfluxDB needs libcurl: %s; install it", dlerror());
	CURL_FUNCTIONS(LOOK_UP)
	handle = curl.easy_init();
	if (!handle)
		return fail_null(err, "libcurl cannot start");
	http = xcalloc(1, sizeof(*http));
	http->handle = handle;
	http->deadline_ns = FOREVER;
	curl.easy_setopt(handle, CURLOPT_NOSIGNAL, 1L);
	curl.easy_setopt(handle, CURLOPT_CONNECTTIMEOUT, (long)CONNECT_TIMEOUT_S);
	curl.easy_setopt(handle, CURLOPT_LOW_SPEED_LIMIT, 1L);
	curl.easy_setopt(handle, CURLOPT_LOW_SPEED_TIME, (long)SILENCE_TIMEOUT_S);
	curl.easy_setopt(handle, CURLOPT_USERAGENT, "pfnl/" PFNL_VERSION);
	curl.easy_setopt(handle, CURLOPT_ERRORBUFFER, http->reason);
	curl.easy_setopt(handle, CURLOPT_WRITEFUNCTION, keep_reply);
	curl.easy_setopt(handle, CURLOPT_WRITEDATA, &http->reply);
	curl.easy_setopt(handle, CURLOPT_XFERINFOFUNCTION, is_past_deadline);
	curl.easy_setopt(handle, CURLOPT_XFERINFODATA, http);
	curl.easy_setopt(handle, CURLOPT_NOPROGRESS, 0L);
	add_header(http, "Content-Type: text/plain; charset=utf-8");
	add_header(http, "Expect:");
	return http;
}

void http_close(struct http *http)
{
	if (!http)
		return;
	curl.easy_cleanup(http->handle);
	curl.slist_free_all(http->headers);
	bytes_free(&http->reply);
	free(http);
}

void http_use_token(struct http *http, const char *token)
{
	g_autofree char *header = xasprintf("Authorization: Token %s", token);

	add_header(http, header);
}

void http_use_password(struct http *http, const char *user_colon_password)
{
	curl.easy_setopt(http->handle, CURLOPT_USERPWD, user_colon_password);
}

void http_avoid_proxies(struct http *http)
{
	curl.easy_setopt(http->handle, CURLOPT_PROXY, "");
}

void http_set_deadline(struct http *http, uint64_t deadline_ns)
{
	http->deadline_ns = deadline_ns;
}

int http_request(struct http *http, const char *url, const char *body, size_t size,
		 struct http_reply *reply, struct error *err)
{
	curl_off_t retry_after = 0;
	CURLcode code = CURLE_ABORTED_BY_CALLBACK;

	http->reply.size = 0;
	http->reason[0] = '\0';
	curl.easy_setopt(http->handle, CURLOPT_URL, url);
	curl.easy_setopt(http->handle, CURLOPT_POSTFIELDSIZE_LARGE, (curl_off_t)size);
	curl.easy_setopt(http->handle, CURLOPT_POSTFIELDS, body);
	if (!body)
		curl.easy_setopt(http->handle, CURLOPT_HTTPGET, 1L);
	if (!is_past_deadline(http, 0, 0, 0, 0))
		code = curl.easy_perform(http->handle);
	if (code == CURLE_ABORTED_BY_CALLBACK)
		return fail(err, "it is too slow");
	if (code)
		return fail(err, "%s", http->reason[0] ? http->reason : curl.easy_strerror(code));
	bytes_append(&http->reply, "", 1);
	curl.easy_getinfo(http->handle, CURLINFO_RESPONSE_CODE, &reply->status);
	curl.easy_getinfo(http->handle, CURLINFO_RETRY_AFTER, &retry_after);
	reply->retry_after_s = retry_after;
	reply->body = (const char *)http->reply.data;
	return 0;
}
