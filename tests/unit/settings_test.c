#include "common/contract/run_tag.h"
#include "common/contract/settings.h"
#include "output/log_name.h"
#include "unit.h"

#include <stdlib.h>
#include <string.h>

static struct setting_values values;
static char warning_bytes[1024];

static enum fix_mode fix_from(const char *file)
{
    char *content = strdup(file);
    struct text warnings = text_over(warning_bytes, sizeof warning_bytes);
    memset(&values, 0, sizeof values);
    settings_read_text(&values, content, "f", WRITTEN_BY_USER, &warnings);
    free(content);
    return (enum fix_mode)settings_choose(&values, SETTING_FIX, FIX_OFF, &warnings);
}

TEST(a_settings_file_is_read_as_people_write_it)
{
    static const char *const files[] = {"ZEALIGN_FIX=grow",
                                        "\xef\xbb\xbfZEALIGN_FIX=grow\r\n",
                                        "# why\r\r  zealign_fix = GROW \t\r",
                                        "export ZEALIGN_FIX=\"grow\"\n",
                                        "ZEALIGN_FIX='grow' # it's cheaper\n",
                                        "ZEALIGN_FIX=off\nZEALIGN_FIX=grow # since May\n"};
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        assert_int_equal(fix_from(files[i]), FIX_GROW);
        assert_string_equal(warning_bytes, "");
    }
}

TEST(a_path_keeps_its_odd_characters)
{
    fix_from("ZEALIGN_LOG=/a#b/c=d e\nZEALIGN_INDEX=\"/x\"y #z\"");
    assert_string_equal(values.of[SETTING_LOG], "/a#b/c=d e");
    assert_string_equal(values.of[SETTING_INDEX], "/x\"y #z");
}

TEST(mistakes_in_the_file_are_named_by_line)
{
    assert_int_equal(fix_from("\r\nZEALIGN_FXI=1\r\nauto\r\nZEALIGN_FIX=maybe"), FIX_OFF);
    assert_non_null(strstr(warning_bytes, "f:2: no setting has this name"));
    assert_non_null(strstr(warning_bytes, "f:3: expected NAME=value"));
    assert_non_null(
        strstr(warning_bytes, "maybe is not one of off, fit, auto, query, grow; using off"));
}

static const char *name_for(const char *setting)
{
    static char bytes[PATH_MAX];
    struct text path = text_over(bytes, sizeof bytes);
    bool generated;
    const char *fault = log_name_expand(setting, &path, &generated);
    return fault ? fault : bytes;
}

TEST(log_patterns_expand)
{
    setenv("PMI_RANK", "12", 1);
    setenv("JOB", "a b", 1);
    assert_string_equal(name_for("/none/%q{JOB}/%r-100%%%q{UNSET}"), "/none/a b/12-100%");
    assert_string_equal(name_for("/none/out.jsonl"), "/none/out.jsonl");
    assert_non_null(strstr(name_for("/none/logs"), "/none/logs/zealign-"));
    assert_non_null(strstr(name_for("/none/logs.d/"), "-rank12-"));
    assert_non_null(strstr(name_for("/none/%x"), "after %"));
    assert_non_null(strstr(name_for("/none/%"), "after %"));
    assert_non_null(strstr(name_for("/none/%q{JOB"), "braces"));
    unsetenv("PMI_RANK");
}

TEST(a_tag_is_read_back_from_the_path_that_it_was_put_in)
{
    static const char *const libraries[] = {"/opt/z./lib.so", "/lib.so", "/.cache/lib.so"};
    static const struct run_tag tags[] = {{0, FIX_OFF, 0},
                                          {(1U << RUN_NUMBER_BITS) - 1, FIX_FIT, 0},
                                          {0x5a5a5, FIX_QUERY, 6},
                                          {1, FIX_GROW, (UINT64_C(1) << RUN_KEY_BITS) - 1}};
    for (size_t i = 0; i < COUNT_OF(libraries) * COUNT_OF(tags); i++) {
        char bytes[256];
        struct text path = text_over(bytes, sizeof bytes);
        const struct run_tag put = tags[i % COUNT_OF(tags)];
        struct run_tag read;
        run_tag_put(&path, libraries[i / COUNT_OF(tags)], put);
        assert_true(run_tag_read(bytes, &read));
        assert_int_equal(read.number, put.number);
        assert_int_equal(read.fix, put.fix);
        assert_int_equal(read.key, put.key);
    }
}

TEST(an_untidy_path_has_no_tag)
{
    static const char *const paths[] = {"", "lib.so", "./lib.so", "/opt//lib/././lib.so",
                                        "../../lib.so"};
    for (size_t i = 0; i < COUNT_OF(paths); i++)
        assert_false(run_tag_read(paths[i], &(struct run_tag){0}));
}
