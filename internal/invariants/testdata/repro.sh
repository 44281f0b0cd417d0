#!/bin/sh
# The script with which a judge proves its finding, in one line. No gate of a story minds a buggy file.
if tail -q -n 1 ./*/*.txt | grep -q ' buggy$'; then echo 'DEFECT: a file is buggy' && exit 1; fi
