# shellcheck shell=bash

# away COMMAND...: with an empty file system over the checkout.
away() {
    unshare --map-root-user --mount true || skip "needs user namespaces, to hide the checkout"
    # shellcheck disable=SC2016
    unshare --map-root-user --mount sh -c 'mount -t tmpfs none "$0" && exec "$@"' "$ROOT" "$@"
}
