/* What the loader and its drivers say of themselves. These call the loader: hold no lock. */
#pragma once

#include "common/account/accounts.h"
#include "common/base/kernel_count.h"
#include "common/driver/facts.h"
#include "os/loader.h"

/* The driver of a context that we did not see made, such as a default one. `device` is one that is
 * used with it, or NULL. Gives NULL rather than guess between two drivers. Each driver that it
 * looks at is named in the log. */
COLD ze_driver_handle_t ask_for_driver(const struct loader *loader, ze_context_handle_t context,
                                       ze_device_handle_t device);

/* These give 0 where they get no answer. The first names the driver in the log. */
COLD uint32_t ask_version(const struct loader *loader, ze_driver_handle_t driver);
ze_device_handle_t ask_first_device(const struct loader *loader, ze_driver_handle_t driver);

/* Describes a device. Returns the card of which it is a sub-device, or else itself. Unless a call
 * has proven the handle, it may be anything, and one that no driver lists gives NULL. */
ze_device_handle_t ask_card(const struct loader *loader, ze_device_handle_t device, bool is_proven,
                            struct card *card);

/* What no process is using, by the kernel's count. UINT64_MAX if the driver does not say. */
uint64_t ask_free_memory(const struct loader *loader, ze_device_handle_t device);

/* Fills in those of the facts that follow from the card's model. Gives the large pages that the
 * switch would take from it: none, if it is no Intel GPU. */
enum large_pages ask_about_model(const struct loader *loader, ze_driver_handle_t driver,
                                 ze_device_handle_t device, struct device_facts *facts);

/* False if the driver does not say. */
bool ask_pci_address(const struct loader *loader, ze_device_handle_t device,
                     struct pci_address *address);
