/* Everything that a finding can say. The log keeps an entry's name, so a name's meaning must stay.
 *
 * A cause starts with what happened. {why} and {for_good} start the sections of those names.
 * {key} is one of FINDING_NUMBERS, as its kind is written; {key!} is a size in full, {key^} one
 * that is rounded up, and {key#} a bare number. wording.c has the other names, and breaks the
 * lines. */
#pragma once

/* clang-format off */
#define FAILED "{this} failed with {result}.{why}"
#define WITHHELD "{this} was kept from the driver, and fails with {result}.{why}"
#define PLACES_WHOLE "Drivers before 26.27, and i915 without VM_BIND, place the whole of an "      \
      "object, and zealign cannot rule that out here: "
#define ACCESS "On the simulator, {accessor} {address}. The device is lost.{why}"
#define NOT_GROWN "{this} was sent as it is, and got {result}.{why}It needs {page_size} pages, "   \
      "but {legal_size#} ({legal_size}) "
#define BY_SYCL " with {result}, which SYCL reports as UR_RESULT_ERROR_INVALID_VALUE.{why}"
#define NOT_PAGES " The page size is not the cause."
#define REMAPS "{this} changes the access of the map {conflict}.{why}Driver {driver_build} says "  \
      "yes, unmaps it, and "
#define PARTLY "{this} covers only part of the map {conflict}.{why}"
#define BINDS_WHOLE "driver {driver_build} binds the whole of an object, whatever length a map "   \
      "has.{for_good}Map whole objects, or upgrade the driver to 26.27."
#define ALLOWS "The device allows at most {max_allocation!} in one allocation."
#define LIFT "{for_good}Allocate in pieces, or lift the limit"
#define DESCRIPTOR "ze_relaxed_allocation_limits_exp_desc_t"
#define HOLDS "{holdings} "
#define PAST_4_GIB " Kernels that index past 4 GiB must be built with "                            \
      "-ze-opt-greater-than-4GB-buffer-required. Prebuilt libraries may not have been: oneMKL "    \
      "is reported to compute wrong results there."

#define MIRRORED "is one card's memory that was made resident on another. That is reported to be " \
      "mirrored in host RAM (intel/compute-runtime issue 968)."

/* X(id, text). A rule has one or more causes. */
#define CAUSES(X)                                                                                  \
    X(size_refused, "{call} refused {size!}" BY_SYCL "{blame}This size needs {page_size} "         \
      "pages; {legal_size#} ({legal_size}) would pass.")                                           \
    X(address_refused, "{call} refused {size!} at {address}" BY_SYCL "{blame}This size needs "     \
      "{page_size} pages, and so does its address; {legal_address} would pass.")                   \
    X(offset_refused, "{call} refused {size!} from offset {offset#}" BY_SYCL "{blame}This "        \
      "offset needs {page_size} pages; {legal_offset#} would pass.")                               \
    X(size_negative, "{call} refused {size!}" BY_SYCL "No page size fits it: it looks like a "     \
      "negative number.")                                                                          \
    X(page_unknown, "{call} refused {size!}" BY_SYCL "The driver could not be asked which page "   \
      "size it wants.")                                                                            \
    X(size_happens_to_fit, "{call} took {size!}, which needs {page_size} pages and fits them. "    \
      "Nothing has failed.{why}{blame}A large size that is rounded only to that answer can be "    \
      "refused.")                                                                                  \
    X(touches_padding, WITHHELD "It meets the padding that the fix added to the map "              \
      "{conflict}, and the driver would accept the overlap silently.")                             \
    X(growth_meets_map, NOT_GROWN "would lie over the map {conflict}.")                            \
    X(growth_past_reservation, NOT_GROWN "would pass the end of the reservation {conflict}.")      \
    X(growth_past_physical, NOT_GROWN "would pass the end of the physical memory {conflict}.")     \
    X(growth_untracked, NOT_GROWN "cannot be shown to be safe: zealign did not see its "           \
      "reservation or physical memory made, or had no memory for its ledger.")                     \
    X(padding_is_bound, WITHHELD "It maps part of the memory {conflict}, which the fix has "       \
      "grown. This driver may bind all of that, and there is no room for it here.")                \
    X(meets_rest, WITHHELD "The map {conflict} is of only a part of its object. " PLACES_WHOLE     \
      "this map would lie over the rest.")                                                         \
    X(rest_meets_map, WITHHELD "It maps only a part of its object. " PLACES_WHOLE "the rest "      \
      "would lie over the map {conflict}.")                                                        \
    X(rest_past_reservation, WITHHELD "It maps only a part of its object. " PLACES_WHOLE "the "    \
      "rest would lie outside the reservation {conflict}.")                                        \
    X(mapped_twice, "{this} uses device memory that already backs the map {conflict}."             \
      "{why}Intel's driver refuses this from 26.27 on; older ones accept it, and never bind "      \
      "the second address.{for_good}Unmap the first address, or create separate memory.")          \
    X(overlap, "{this} lies over the map {conflict}.{why}Intel's driver refuses that only when "   \
      "both start at one address; otherwise two buffers share addresses.{for_good}Unmap the "      \
      "earlier range first, or map elsewhere.")                                                    \
    X(past_reservation, "{this} passes the end of the reservation {conflict}.{for_good}Reserve "   \
      "more, or map less.")                                                                        \
    X(past_physical, "{this} passes, with its offset, the end of the physical memory "             \
      "{conflict}.{why}Intel's driver checks this only for a non-zero offset.{for_good}Create "    \
      "more, or map less.")                                                                        \
    X(unreserved, "{this} lies in no reservation.{why}The address was never reserved, or has "     \
      "been freed.{for_good}Use one that zeVirtualMemReserve returned.")                           \
    X(destroyed_while_mapped, "{call} ends memory that still backs the map {conflict}."            \
      "{why}Intel's driver accepts this, and crashes when that range is unmapped."                 \
      "{for_good}Unmap first, then destroy.")                                                      \
    X(free_differs, "{this} does not match the reservation {conflict}.{why}The driver frees "      \
      "only the exact address and size that were reserved.{for_good}Pass those.")                  \
    X(free_repeats, "{this} repeats the free {conflict}.{why}Had the address been reserved "       \
      "again, this would have freed another owner's range.{for_good}Free it once.")                \
    X(freed_while_mapped, "{this} ends a reservation that still holds the map {conflict}."         \
      "{why}The driver says yes, leaves the memory bound, and may hand the addresses out "         \
      "again.{for_good}Unmap everything first.")                                                   \
    X(part_unmapped, PARTLY "The driver says yes, but cannot split a map: 26.27 leaves it "        \
      "whole, and older ones drop all of it when the start matches.{for_good}Unmap whole maps.")   \
    X(part_takes_all, PARTLY "Driver {driver_build} cannot split a map, and has unmapped all "     \
      "of it.{for_good}Unmap whole maps.")                                                         \
    X(part_leaves_all, PARTLY "Driver {driver_build} says yes, but cannot split a map, and "       \
      "leaves it.{for_good}Unmap whole maps.")                                                     \
    X(whole_object_overlaps, "{this} meets the map {conflict}, because " BINDS_WHOLE)              \
    X(whole_object_past_reservation, "{this} passes the end of the reservation {conflict}, "       \
      "because " BINDS_WHOLE)                                                                      \
    X(offset_ignored, "{this} asks for offset {offset#}.{why}Driver {driver_build} says yes, "     \
      "and maps the object from its start: the program gets other bytes.{for_good}Create an "      \
      "object for each map, or upgrade the driver to 26.27.")                                      \
    X(maps_left, "{this} leaves the map {conflict} in place.{why}Driver {driver_build} says "      \
      "yes, but unmaps only a map that starts at the address.{for_good}Unmap each map by "         \
      "itself, or upgrade the driver to 26.27. The fit and grow fixes send a range map by map.")   \
    X(host_map_lost, REMAPS "cannot map host memory again: the map is lost.{for_good}Unmap it "    \
      "yourself, and give the new access in zeVirtualMemMap.")                                     \
    X(remapped_from_start, REMAPS "maps it again from offset 0: the program gets other "           \
      "bytes.{for_good}Unmap it yourself, and give the new access in zeVirtualMemMap.")            \
    X(remapped_too_long, REMAPS "maps that one object over the whole range: other maps in the "    \
      "range are lost, and so is this one if its object is shorter.{for_good}Give each map its "   \
      "access in zeVirtualMemMap, or set it on exactly one map.")                                  \
    X(no_host_memory, "{this} asks for host memory, and names no device.{why}Driver "              \
      "{driver_build} has no host physical memory, and crashes here.{for_good}Upgrade it to "      \
      "24.48 or later.")                                                                           \
    X(size_refused_later, "{this} passes on driver {driver_build}, but {refusing_build} "          \
      "refuses it.{why}{blame}This size needs {page_size} pages; {legal_size#} ({legal_size}) "    \
      "passes on both.")                                                                           \
    X(address_refused_later, "{this} passes on driver {driver_build}, but {refusing_build} "       \
      "refuses it.{why}{blame}This size needs an address aligned to {page_size}, such as "         \
      "{legal_address}.")                                                                          \
    X(addresses_reissued, "{this} meets addresses that the driver has given out twice."            \
      "{why}Unmapping host memory handed them back to the kernel while they were still "           \
      "reserved, and call {conflict_seq} was given them again. That is a fault in Intel's "        \
      "driver, not in the program.{for_good}Free a reservation as soon as host memory has been "   \
      "unmapped from it.")                                                                         \
    X(failed_map_kept, "{this} conflicts with the map {conflict}, which failed, but which the "    \
      "driver has kept.{for_good}Unmap that range before you try again.")                          \
    X(failed_map_destroyed, "{this} covers the map {conflict}, which failed, but which the "       \
      "driver has kept.{why}Its memory has since been destroyed, so Intel's driver crashes "       \
      "here.{for_good}Unmap first, then destroy.")                                                 \
    X(maps_destroyed, "{this} uses the handle {physical}, which call {conflict_seq} "              \
      "destroyed.{why}Had the handle been given out again, this would map another owner's "        \
      "memory.{for_good}Destroy it only after its last use.")                                      \
    X(destroy_repeats, "{call} is given the handle {physical}, which call {conflict_seq} "         \
      "destroyed.{why}The driver says yes. Had the handle been given out again, this would "       \
      "destroy another owner's memory.{for_good}Destroy it once.")                                 \
    X(frees_a_map, "{call} is given {address}, which lies in the map {conflict}.{why}Intel's "     \
      "driver accepts this, and crashes when that range is unmapped.{for_good}Unmap it and "       \
      "destroy its memory instead; in SYCL, use async_free or unmap, not sycl::free.")             \
    X(address_taken, "{this} is about to replace memory that the process now uses for "            \
      "something else, such as its heap.{why}Unmapping host memory from the reservation "          \
      "{conflict} gave these addresses back to the kernel. That is a fault in Intel's "            \
      "driver.{for_good}Free a reservation as soon as host memory has been unmapped from it, "     \
      "and reserve anew.")                                                                         \
    X(above_allocation_limit, FAILED ALLOWS NOT_PAGES LIFT ": "                                    \
      "UR_L0_ENABLE_RELAXED_ALLOCATION_LIMITS=1 for SYCL, " DESCRIPTOR " for Level Zero."          \
      PAST_4_GIB)                                                                                  \
    X(above_unknown_limit, FAILED "That is more than the device allows in one allocation."         \
      NOT_PAGES LIFT ": UR_L0_ENABLE_RELAXED_ALLOCATION_LIMITS=1 for SYCL, " DESCRIPTOR            \
      " for Level Zero." PAST_4_GIB)                                                               \
    X(above_limit_not_sycl, FAILED ALLOWS NOT_PAGES LIFT " with " DESCRIPTOR ". The variable "     \
      "that is set for SYCL has not reached this call." PAST_4_GIB)                                \
    X(above_host_limit, FAILED ALLOWS NOT_PAGES LIFT ": NEOReadDebugKeys=1 "                       \
      "AllowUnrestrictedSize=1 for SYCL's malloc_host, " DESCRIPTOR ", first in the chain, for "   \
      "Level Zero." PAST_4_GIB)                                                                    \
    X(relaxed_too_late, FAILED "For host memory the driver reads " DESCRIPTOR " only at the "      \
      "head of the pNext chain.{for_good}Put it first." PAST_4_GIB)                                \
    X(above_device_memory, FAILED "The device allows {max_allocation!} in one allocation, and "    \
      "has {device_memory} in all." NOT_PAGES "{for_good}Relaxing the limit does not help. "       \
      "Allocate less.")                                                                            \
    X(larger_than_device, "{this} asks for more device memory than there is. Intel's driver "      \
      "refuses that, or aborts.{why}{holdings}")                                                   \
    X(device_memory_full, FAILED "Device memory has run out. {holdings}")                          \
    X(device_full_by_ipc, FAILED HOLDS "The process has also freed {freed_shared} while that was " \
      "shared by IPC. Such memory stays on the card until every opener has closed it. That is "    \
      "about what the counts differ by, but another process's closes are not seen.")               \
    X(rest_is_the_drivers, FAILED HOLDS "So the driver holds {driver_own} of its own for this "    \
      "process: rounding, cached memory, kernels, images, imports, and calls under way.")          \
    X(rest_is_outside, FAILED HOLDS "So at least {elsewhere} is held outside this process.")       \
    X(rest_is_uncounted, FAILED HOLDS "The kernel gives no count for the process, so zealign "     \
      "cannot say who holds the rest.")                                                            \
    X(ordinary_uncounted, FAILED HOLDS "Ordinary allocations were not counted, so zealign cannot " \
      "say who holds the rest.")                                                                   \
    X(device_full_by_others, FAILED HOLDS "Other processes of these logs held at least "           \
      "{held_by_others} there at that moment.")                                                    \
    X(device_unexplained, FAILED HOLDS "No count shows that the card is full, so zealign "         \
      "does not know why the call failed.")                                                        \
    X(peer_not_resident, FAILED "The memory is another card's, and could not be made resident "    \
      "on this one. SYCL can do that for every card of a context. {holdings}")                     \
    X(device_overfilled, "{this} has passed, but more device memory is now held than there "       \
      "is. Some may be moved to the host, or a later call may fail, or lose the device.{why}"      \
      "{holdings}")                                                                                \
    X(device_overfilled_together, "{sharers} processes held at least {held_by_others} on it at "   \
      "once, and the driver offers {device_memory}. Some may be moved to the host, or a call may " \
      "fail, or lose the device.")                                                                 \
    X(host_memory_full, FAILED "The driver could get no more host memory. {holdings}")             \
    X(address_space_full, FAILED "Address space has run out, not memory: no free range is that "   \
      "large. This process holds {held_reserved} of reservations.")                                \
    X(address_space_divided, FAILED "Address space has run out, not memory: no free range is "     \
      "that large, though this process holds only {held_reserved} of reservations. The driver "    \
      "divides its addresses among the cards that a process can see.")                             \
    X(above_budget, "It held at least {held_physical} at its peak, and --max-memory allows "       \
      "{max_memory}.")                                                                             \
    X(still_growing, "Some memory kept growing up to the program's last allocation.{why}A leak "   \
      "does that, and so does a cache or a model that is still being filled.")                     \
    X(import_too_large, FAILED "The memory is an import, and takes none of its own. The import "   \
      "is probably too large: it must not be larger than the exporter's buffer.")                  \
    X(bad_alignment, FAILED "The alignment must be 0 or a power of two." NOT_PAGES)                \
    X(not_one_allocation, FAILED "The range does not lie in one allocation." NOT_PAGES)            \
    X(import_failed, FAILED "The memory could not be imported: the import is too large for the "   \
      "exporter's buffer, or the descriptor is wrong." NOT_PAGES)                                  \
    X(bad_extension, FAILED "The driver does not take a structure in the pNext chain, or its "     \
      "flags." NOT_PAGES)                                                                          \
    X(map_not_known, FAILED "The driver does not know the physical handle or the reservation, "    \
      "or holds one of them to be mapped." NOT_PAGES)                                              \
    X(offset_not_bound, FAILED "Either memory has run out, or the object spans several tiles "     \
      "and cannot be mapped from an offset." NOT_PAGES)                                            \
    X(not_resident, FAILED "The kernel would not make the memory resident. The driver keeps "      \
      "the map: unmap it before you try again." NOT_PAGES)                                         \
    X(bad_access, FAILED "The access attribute is none of NONE, READWRITE and READONLY."           \
      NOT_PAGES)                                                                                   \
    X(nothing_to_unmap, FAILED "Its size or address does not fit its page; but nothing is "        \
      "mapped there, so nothing has been left behind.")                                            \
    X(not_unbound, FAILED "The kernel would not unbind the memory. The driver has erased its "     \
      "maps all the same." NOT_PAGES)                                                              \
    X(not_one_reservation, FAILED "The range does not lie in one reservation." NOT_PAGES)          \
    X(not_supported, FAILED "This driver does not have the call: Intel's has virtual memory "      \
      "from 23.05 on. Upgrade it." NOT_PAGES)                                                      \
    X(not_initialised, FAILED "Level Zero, or the device, has not been initialised." NOT_PAGES)    \
    X(null_argument, FAILED "A handle or a pointer that it needs is NULL." NOT_PAGES)              \
    X(device_lost, FAILED "The device has been lost; look for an earlier fault." NOT_PAGES)        \
    X(size_zero, FAILED "A size of 0 is not allowed." NOT_PAGES)                                   \
    X(fits_but_refused, FAILED "The driver has some other limit: what it was given fits the "      \
      "page size that it names.")                                                                  \
    X(unforeseen_result, FAILED "Intel's driver is not known to give that result here." NOT_PAGES) \
    X(access_forbidden, ACCESS "That lies in the map {conflict}, whose access attribute does not " \
      "allow it.{for_good}Map it, or set it, to READWRITE first.")                                 \
    X(access_after_destroy, ACCESS "That lies in the map {conflict}, whose memory has been "       \
      "destroyed.{for_good}Destroy it only after its last use.")                                   \
    X(access_after_unmap, ACCESS "That lies in the unmapped range {conflict}.{for_good}Wait for "  \
      "the queue before you unmap.")                                                               \
    X(access_unmapped, ACCESS "That lies in the reservation {conflict}, and nothing is mapped "    \
      "there.{for_good}Map more, or keep to what is mapped.")                                      \
    X(access_after_free, ACCESS "That lies in the freed range {conflict}.{for_good}Wait for the "  \
      "queue before you free.")                                                                    \
    X(access_after_ordinary_free, ACCESS "That lies in the {conflict_size} at "                    \
      "{conflict_address} that the program has freed{freer}.{for_good}Free memory only after "     \
      "its last use.")                                                                             \
    X(access_unreserved, ACCESS "That lies in no reservation that zealign has seen.")              \
    X(still_held, "{leaked}{why}Pools do this on purpose, and so does a program that stopped on "  \
      "an error.")

/* X(cause, headline, what to do now), for each cause that is about memory running out. */
#define SHORT "{card} is {missing^} short"
#define FREE_SOME "Free {missing^} before this call"
#define ASK_FOR_LESS FREE_SOME ", or ask for that much less."
#define SHORTAGES(X)                                                                               \
    X(larger_than_device, SHORT, "Ask for at least {missing^} less, or use a larger card.")        \
    X(device_memory_full, SHORT, ASK_FOR_LESS)                                                     \
    X(device_full_by_ipc, "{card} refused {size}, after {freed_shared} was freed while shared",    \
      "Have each opener call zeMemCloseIpcHandle before the memory is freed.")                     \
    X(rest_is_the_drivers, SHORT ", with what the driver holds", ASK_FOR_LESS)                     \
    X(rest_is_outside, SHORT ", with {elsewhere} held outside this process",                       \
      "End the card's other users, or choose another card with ZE_AFFINITY_MASK.")                 \
    X(rest_is_uncounted, SHORT ", by its own count", ASK_FOR_LESS)                                 \
    X(ordinary_uncounted, "{card} refused {size}", "Run with ZEALIGN_WATCH=all, which counts them.") \
    X(device_full_by_others, SHORT, "Run fewer processes on this card at a time.")                 \
    X(device_unexplained, "{card} refused {size}",                                                 \
      "No remedy is known. The kernel's log (dmesg) may have the reason.")                         \
    X(peer_not_resident, "{card} could not take {size} of another card's memory",                  \
      "Give each process one card, with ZE_AFFINITY_MASK.")                                        \
    X(device_overfilled, "{card} is overfull by {missing^}", "Hold {missing^} less at a time.")    \
    X(device_overfilled_together, "{card} is overfull by {missing^}",                              \
      "Run fewer processes on this card at a time.")                                               \
    X(host_memory_full, "the host refused {size}",                                                 \
      "Free pinned memory before this call, or give the process more RAM.")                        \
    X(address_space_full, "no range of {size} is free in the address space",                       \
      "Free reservations before this call, or reserve less.")                                      \
    X(address_space_divided, "no range of {size} is free in the address space",                    \
      "Give each process one card, with ZE_AFFINITY_MASK, or reserve less.")                       \
    X(above_budget, "{card} is {missing^} over its budget", "Hold {missing^} less at a time.")

/* X(id, text): why the remedy is what it is. */
#define ADVICES(X)                                                                                 \
    X(taken_as_it_is, "the driver then takes these sizes as they are, and no memory is added")     \
    X(taken_if_clear, "the driver then takes this part of an object, but here only if no other "   \
      "map lies where the rest of the object would")                                               \
    X(taken_once_freed, "but first take away what the note names, which keeps fit from the "       \
      "driver's switch")                                                                           \
    X(rounded_up, "it rounds each refused size up, unless maps lie side by side")                  \
    X(large_granule, "the program is then told a page size that fits every address")               \
    X(no_room, "what it would add does not fit the device")                                        \
    X(answer_raised, "the query fix has raised the page size that the program was told, which "    \
      "can multiply its memory; this mode leaves small allocations alone")                         \
    X(none_cheaper, "none takes less memory, and without one these sizes are refused")             \
    X(caller_must_change, "the caller has to change")                                              \
    X(nothing_failed, "nothing has failed")                                                        \
    /* The tool's stand-in for a reason that it does not know. */                                  \
    X(in_message, "the finding's message says so")

enum cause {
    CAUSE_NONE,
#define X(id, text) CAUSE_##id,
    CAUSES(X)
#undef X
    CAUSE_COUNT
};

enum advice {
    ADVICE_NONE,
#define X(id, text) ADVICE_##id,
    ADVICES(X)
#undef X
    ADVICE_COUNT
};
/* clang-format on */

extern const char *const cause_names[CAUSE_COUNT];
extern const char *const advice_names[ADVICE_COUNT];
