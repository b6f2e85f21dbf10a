// A unit with much debug information and no exported name, so that it can be linked many times.
#include <regex>

[[gnu::used]] static bool matches(const char *text)
{
    return std::regex_match(text, std::regex("a+"));
}
