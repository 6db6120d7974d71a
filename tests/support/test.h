/* The unit tests' frame. tests/unit/NAME.c defines `const TestCase NAME_tests[]`, ending with {0},
 * and the build lists it. Tests run from the top of the source tree. */
#pragma once

#include <CUnit/CUnit.h>
#include <ibfab/ibfab.h>

typedef struct {
    const char *name;
    void (*run)(void);
} TestCase;

typedef struct {
    const char *name;
    const TestCase *cases;
} TestSuite;

extern const TestSuite test_suites[];

#define TEST(function)                                                                             \
    {                                                                                              \
        (#function), function                                                                      \
    }

/* These report both values, and are true if the check held. */
#define CHECK(condition) test_check(condition, #condition, __FILE__, __LINE__)
#define CHECK_INT(found, expected)                                                                 \
    test_check_int((int64_t)(found), (int64_t)(expected), #found, __FILE__, __LINE__)
#define CHECK_NEAR(found, expected, tolerance)                                                     \
    test_check_near(found, expected, tolerance, #found, __FILE__, __LINE__)
#define CHECK_TEXT(found, expected) test_check_text(found, expected, false, __FILE__, __LINE__)
#define CHECK_CONTAINS(found, part) test_check_text(found, part, true, __FILE__, __LINE__)

/* Takes a GError **: checks its code and a part of its message, and clears it. */
#define CHECK_ERROR(error, code, part) test_check_error(error, code, part, __FILE__, __LINE__)

/* Ends the test unless the condition holds; for what the rest of the test depends on. */
#define REQUIRE(condition)                                                                         \
    do {                                                                                           \
        if (!(condition))                                                                          \
            test_stop(#condition, __FILE__, __LINE__);                                             \
    } while (0)

/* Stands for the error argument of a call that must succeed: REQUIRE(ibf_call(..., MUST)). If the
 * test stops, the error's message is shown. */
#define MUST test_error_slot()

bool test_check(bool condition, const char *text, const char *file, unsigned line);
bool test_check_int(int64_t found, int64_t expected, const char *text, const char *file,
                    unsigned line);
bool test_check_near(double found, double expected, double tolerance, const char *text,
                     const char *file, unsigned line);
bool test_check_text(const char *found, const char *expected, bool part, const char *file,
                     unsigned line);
bool test_check_error(GError **error, IbfErrorCode code, const char *part, const char *file,
                      unsigned line);
G_NORETURN void test_stop(const char *text, const char *file, unsigned line);
GError **test_error_slot(void);

/* Is added to the failures that follow in this test: a seed, a file's name. */
void test_context(const char *format, ...) G_GNUC_PRINTF(1, 2);

/* Writes a file in a folder that is removed after the run, and returns its path, which lasts as
 * long. With text NULL it only makes the path. */
const char *test_file(const char *name, const char *text);
