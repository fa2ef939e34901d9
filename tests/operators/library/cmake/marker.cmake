# See ../build.sh.
