// nss_wrapper loses a name now and then when two threads look one up at once, so this makes them take turns.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <netdb.h>
#include <pthread.h>

int getaddrinfo(const char *host, const char *service, const struct addrinfo *hints, struct addrinfo **found) {
    static pthread_mutex_t turn = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
    __typeof__(getaddrinfo) *next = dlsym(RTLD_NEXT, "getaddrinfo");
    pthread_mutex_lock(&turn);
    int outcome = next(host, service, hints, found);
    pthread_mutex_unlock(&turn);
    return outcome;
}
