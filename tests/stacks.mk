# The stack walker's test programs, and the hosts that try it.
