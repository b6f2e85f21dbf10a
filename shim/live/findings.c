/* Has the function on which a debugger can stop at each finding. */
#include "live/findings.h"
#include "output/publish.h"

EXPORT void zealign_on_finding(const char *rule, const char *call, size_t size);

NOINLINE void zealign_on_finding(const char *rule, const char *call, size_t size)
{
    __asm__ volatile("" : : "r"(rule), "r"(call), "r"(size) : "memory");
}

void findings_report(const struct finding *finding, const void *stack)
{
    /* Through a pointer, or the compiler might call a clone, on which no breakpoint lies. */
    void (*volatile on_finding)(const char *, const char *, size_t) = zealign_on_finding;
    publish_finding(finding, stack);
    on_finding(rules[finding->rule].name,
               finding->accessor ? finding->accessor : call_names[finding->call], finding->size);
}
