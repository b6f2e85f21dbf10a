/* The exit statuses of `zealign report`. Every command ends with STATUS_TROUBLE when it cannot
 * work. */
#pragma once

enum status {
    STATUS_CLEAN = 0,
    STATUS_FINDINGS = 1,
    STATUS_TROUBLE = 2,
    STATUS_NO_CALLS = 3
};
