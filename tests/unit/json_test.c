#include "log/json_in.h"
#include "unit.h"

#include <stdlib.h>
#include <string.h>

static struct record read_record(const char *text)
{
    struct record record;
    assert_int_equal(json_read_record(&text, &record), JSON_OK);
    return record;
}

TEST(only_top_level_keys_are_fields)
{
    const struct record record = read_record("{ \"x\": {\"size\": 1}, \"y\": \"\\\"size\\\":2\", "
                                             "\"size\" : 3, \"z\": [{\"size\": 4}] }");
    assert_int_equal(json_to_number(record.field[FIELD_size]), 3);
}

TEST(numbers_survive_jq_and_do_not_wrap)
{
    assert_int_equal(json_to_number("18446744073709551614,"), UINT64_MAX - 1);
    assert_int_equal(json_to_number("18446744073709552000,"), UINT64_MAX);
    assert_int_equal(json_to_number("1.91496192e+8}"), 191496192);
    assert_int_equal(json_to_number("\"0xFf00000000000001\""), 0xff00000000000001);
    assert_int_equal(json_to_number("-5"), 0);
}

TEST(escapes_become_utf8)
{
    const char *string = json_to_string("\"\\u00e9\\ud83d\\ude00\\n\\/\\ud83d!\\u0000\"");
    assert_string_equal(string, "é😀\n/\xef\xbf\xbd!\xef\xbf\xbd");
}

TEST(no_beginning_of_a_record_passes_for_one)
{
    static const char whole[] = "{\"a\":[1.5e3,true,null,\"x\\\\\"],\"size\":12}";
    for (size_t length = 0; length < strlen(whole); length++) {
        char *part = strndup(whole, length);
        const char *cursor = part;
        struct record record;
        assert_int_equal(json_read_record(&cursor, &record), JSON_BAD);
        free(part);
    }
    assert_int_equal(json_to_number(read_record(whole).field[FIELD_size]), 12);
}
