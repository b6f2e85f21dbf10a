#include "common/base/escape.h"
#include "common/base/size_word.h"
#include "common/base/text.h"
#include "unit.h"

static const char *escaped(void (*escape)(struct text *, const char *), const char *string)
{
    static char bytes[256];
    struct text text = text_over(bytes, sizeof bytes);
    escape(&text, string);
    return bytes;
}

TEST(sizes_read_well)
{
    assert_string_equal(EXACT_SIZE(1), "1 byte");
    assert_string_equal(EXACT_SIZE(191496192), "191496192 bytes (182.625 MiB)");
    assert_string_equal(SHORT_SIZE(64 * KIB), "64 KiB");
    assert_string_equal(SHORT_SIZE(2 * MIB - 1), "1.999 MiB");
    assert_string_equal(SHORT_SIZE(UINT64_MAX), "15.999 EiB");
}

TEST(text_stops_at_its_buffer)
{
    char bytes[8];
    struct text text = text_over(bytes, sizeof bytes);
    text_puts(&text, "abc");
    assert_false(text.truncated);
    text_printf(&text, "%d", 1234567);
    text_puts(&text, "more");
    assert_string_equal(bytes, "abc1234");
    assert_true(text.truncated);
}

TEST(control_codes_are_made_visible)
{
    assert_string_equal(escaped(escape_visible, "a\033[2J\n\xc2\x9b\xff é"),
                        "a\\x1b[2J\\x0a\\xc2\\x9b\\xff é");
}

TEST(json_strings_are_valid_whatever_the_bytes)
{
    assert_string_equal(escaped(escape_json, "\"\\\n\001é\xc0\x80\xed\xa0"),
                        "\"\\\"\\\\\\n\\u0001é\\ufffd\\ufffd\\ufffd\\ufffd\"");
}

static uint64_t parsed(const char *word)
{
    uint64_t size = 0;
    assert_null(size_word_parse(word, &size));
    return size;
}

TEST(typed_sizes_are_read_exactly)
{
    assert_int_equal(parsed("191439360"), 191439360);
    assert_int_equal(parsed("010"), 10);
    assert_int_equal(parsed("0x200000"), 2 * MIB);
    assert_int_equal(parsed("5M"), 5 * MIB);
    assert_int_equal(parsed("5mb"), 5000000);
    assert_int_equal(parsed("1.5 GiB"), 3 * GIB / 2);
    assert_int_equal(parsed("0.001K"), 2);
    assert_int_equal(parsed("18446744073709551615"), UINT64_MAX);
}

TEST(words_that_are_no_size_are_refused)
{
    static const char *const words[] = {"",   "-1",   "1.5",    "5X",
                                        "0x", "1,5G", "99999P", "18446744073709551616"};
    uint64_t size;
    for (size_t i = 0; i < COUNT_OF(words); i++)
        assert_non_null(size_word_parse(words[i], &size));
}
