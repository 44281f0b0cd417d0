#!/bin/sh
# Stands in for gh, with one pull request that is always open. It reaches no network.
case $* in
repo\ view*) # named after the remote's folder, so that it is taken for that
	echo '{"url": "https://github.invalid/'"${WORK##*/}"'/remote", "defaultBranchRef": {"name": "main"}}'
	;;
*pulls\?*) echo '[]' ;;
*/pulls*)
	cat >/dev/null
	echo '{"number": 1, "state": "open", "html_url": "https://github.invalid/owner/project/pull/1"}'
	;;
*graphql* | */comments*)
	cat >/dev/null
	echo '{"id": 1, "data": {}}'
	;;
*)
	echo "gh: the stand-in does not know: $*" >&2
	exit 1
	;;
esac
