// Runs the tests whose names hold the argument, or all of them.

#include "check.h"
#include <stdlib.h>

static struct {
    const char *name;
    void (*run)(void);
} tests[256];
static size_t tests_count;
static const char *running = "";

void add_test(const char *name, void (*run)(void)) {
    check(tests_count < COUNT(tests), "there are too many tests");
    tests[tests_count].name = name;
    tests[tests_count++].run = run;
}

void check(bool holds, const char *where) {
    if (!holds) {
        fflush(stdout);
        fprintf(stderr, "FAIL %s\n%s\n", running, where);
        _Exit(1);
    }
}

void check_status(LjStatus status, LjStatus expected, const char *words, const char *where) {
    bool holds = status == expected && strstr(lj_last_error(), words);
    if (!holds) {
        fprintf(stderr, "expected status %u and '%s', but got %u and '%s'\n", expected, words, status, lj_last_error());
    }
    check(holds, where);
}

void check_near(double value, double expected, double tolerance, const char *where) {
    bool holds = fabs(value - expected) <= tolerance;
    if (!holds) {
        fprintf(stderr, "expected %.9g within %g, but got %.9g\n", expected, tolerance, value);
    }
    check(holds, where);
}

void check_text(const char *text, const char *expected, const char *where) {
    bool holds = text && strcmp(text, expected) == 0;
    if (!holds) {
        fprintf(stderr, "expected '%s', but got '%s'\n", expected, text ? text : "(null)");
    }
    check(holds, where);
}

int main(int count, char **words) {
    int passed = 0;
    for (size_t i = 0; i < tests_count; i++) {
        if (count < 2 || strstr(tests[i].name, words[1])) {
            running = tests[i].name;
            tests[i].run();
            passed++;
        }
    }
    check(passed > 0, "no test has that in its name");
    printf("ok   %d tests\n", passed);
    return 0;
}
