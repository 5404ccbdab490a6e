// What the thread library returns for arguments that are out of range, and at its limits.
#define _GNU_SOURCE
#include <errno.h>
#include <limits.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdio.h>
#include <threads.h>
#include <time.h>

#define SHOW(call) printf("%s = %d\n", #call, call)
#define SHOW_ERRNO(call) printf("%s = %d\n", #call, call ? -errno : 0)

static const struct timespec past = {0, 0}, negative = {-1, 0}, invalid = {0, 1000000000};
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_rwlock_t table = PTHREAD_RWLOCK_INITIALIZER;
static pthread_cond_t condition = PTHREAD_COND_INITIALIZER;

static void attributes(void) {
    pthread_attr_t thread;
    pthread_mutexattr_t lock;
    pthread_condattr_t waiting;
    pthread_attr_init(&thread);
    pthread_mutexattr_init(&lock);
    pthread_condattr_init(&waiting);
    SHOW(pthread_attr_setdetachstate(&thread, 2));
    SHOW(pthread_attr_setstacksize(&thread, 100));
    SHOW(pthread_attr_setscope(&thread, PTHREAD_SCOPE_SYSTEM));
    SHOW(pthread_attr_setscope(&thread, PTHREAD_SCOPE_PROCESS));
    SHOW(pthread_attr_setscope(&thread, 9));
    SHOW(pthread_mutexattr_settype(&lock, 4));
    SHOW(pthread_mutexattr_settype(&lock, -1));
    SHOW(pthread_mutexattr_setpshared(&lock, 2));
    SHOW(pthread_condattr_setclock(&waiting, CLOCK_MONOTONIC));
    SHOW(pthread_condattr_setclock(&waiting, CLOCK_PROCESS_CPUTIME_ID));
}

static void *find_taken(void *arg) {
    SHOW(pthread_mutex_timedlock(&mutex, &invalid));
    SHOW(pthread_mutex_timedlock(&mutex, &negative));
    SHOW(pthread_mutex_clocklock(&mutex, CLOCK_MONOTONIC, &past));
    SHOW(pthread_rwlock_timedrdlock(&table, &invalid));
    SHOW(pthread_rwlock_clockrdlock(&table, CLOCK_MONOTONIC, &past));
    SHOW(pthread_rwlock_clockwrlock(&table, CLOCK_MONOTONIC, &past));
    return arg;
}

static void locks(void) {
    pthread_t thread;
    SHOW(pthread_mutex_timedlock(&mutex, &invalid));
    SHOW(pthread_mutex_destroy(&mutex));
    SHOW(pthread_cond_timedwait(&condition, &mutex, &invalid));
    SHOW(pthread_cond_timedwait(&condition, &mutex, &negative));
    SHOW(pthread_cond_clockwait(&condition, &mutex, CLOCK_MONOTONIC, &past));
    SHOW(pthread_cond_clockwait(&condition, &mutex, CLOCK_PROCESS_CPUTIME_ID, &past));
    SHOW(pthread_rwlock_wrlock(&table));
    SHOW(pthread_rwlock_rdlock(&table));
    SHOW(pthread_rwlock_trywrlock(&table));
    SHOW(pthread_rwlock_timedwrlock(&table, &past));
    pthread_create(&thread, NULL, find_taken, NULL);
    pthread_join(thread, NULL);
    SHOW(pthread_mutex_unlock(&mutex));
    SHOW(pthread_mutex_destroy(&mutex));

    pthread_mutex_t checked = PTHREAD_ERRORCHECK_MUTEX_INITIALIZER_NP;
    SHOW(pthread_cond_wait(&condition, &checked));
    SHOW(pthread_mutex_lock(&checked));
    SHOW(pthread_mutex_trylock(&checked));
    SHOW(pthread_mutex_timedlock(&checked, &past));
}

static void semaphores(void) {
    sem_t s;
    SHOW_ERRNO(sem_init(&s, 0, SEM_VALUE_MAX + 1u));
    SHOW_ERRNO(sem_init(&s, 0, SEM_VALUE_MAX));
    SHOW_ERRNO(sem_post(&s));
    SHOW_ERRNO(sem_clockwait(&s, CLOCK_MONOTONIC, &past));
    SHOW_ERRNO(sem_post(&s));
    SHOW_ERRNO(sem_post(&s));
    SHOW_ERRNO(sem_init(&s, 0, 0));
    SHOW_ERRNO(sem_timedwait(&s, &invalid));
    SHOW_ERRNO(sem_clockwait(&s, CLOCK_PROCESS_CPUTIME_ID, &past));
}

static void keys(void) {
    static pthread_key_t many[PTHREAD_KEYS_MAX + 1];
    int failures = 0, stale = 0;
    for (int i = 0; i < 2 * PTHREAD_KEYS_MAX; i++) {
        failures += pthread_key_create(many, NULL) != 0;
        stale += pthread_getspecific(*many) != NULL;
        pthread_setspecific(*many, many);
        pthread_key_delete(*many);
    }
    printf("%d failures, %d stale values\n", failures, stale);
    SHOW(pthread_getspecific(*many) == NULL);
    SHOW(pthread_key_delete(*many));
    SHOW(pthread_setspecific(*many, many));
    int status = 0;
    for (int i = 0; i <= PTHREAD_KEYS_MAX; i++)
        status = pthread_key_create(&many[i], NULL);
    SHOW(status);
}

int main(void) {
    attributes();
    locks();
    semaphores();
    keys();
    SHOW(thrd_sleep(&invalid, NULL));
    SHOW(thrd_sleep(&past, NULL));
    return 0;
}
