/* Writes and reads a PCI address, without printf's stack. */
#include "common/contract/pci.h"

static void put_digits(struct text *text, uint32_t number, unsigned least, const char *then)
{
    unsigned digits = least;
    while (digits < 8 && number >> (4 * digits))
        digits++;
    while (digits--)
        text_putc(text, "0123456789abcdef"[(number >> (4 * digits)) & 15]);
    text_puts(text, then);
}

void pci_address_put(struct text *text, struct pci_address address)
{
    put_digits(text, address.domain, 4, ":");
    put_digits(text, address.bus, 2, ":");
    put_digits(text, address.device, 2, ".");
    put_digits(text, address.function, 1, "");
}

bool pci_address_parse(const char *text, struct pci_address *address)
{
    uint32_t *const parts[] = {&address->domain, &address->bus, &address->device,
                               &address->function};
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        char *end;
        *parts[i] = (uint32_t)strtoul(text, &end, 16);
        if (end == text || *end != "::."[i])
            return false;
        text = end + 1;
    }
    return true;
}
