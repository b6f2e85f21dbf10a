/* `probe --self-test`: checks the bug, each fix, and what zealign believes of the driver. */
#pragma once

/* Returns the exit status. */
int self_test(void);
