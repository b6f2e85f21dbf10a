/* A card's PCI address as the log has it: 0000:03:00.0. */
#pragma once

#include "common/base/kernel_count.h"
#include "common/base/text.h"

void pci_address_put(struct text *text, struct pci_address address);

/* False for any other text. */
bool pci_address_parse(const char *text, struct pci_address *address);
