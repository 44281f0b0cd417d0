#!/usr/bin/env bash
# The one step of the action. Its inputs arrive as variables, and no text of an issue or a model becomes a shell line.
set -euo pipefail

die() {
	echo "::error::$*"
	exit 2
}

folder=${FOLDER:-$RUNNER_TEMP/agent-team-result}
read -r -a flags <<<"${FLAGS:-}"

# team then takes the task for an outsider's, and reads an issue as it stood when it was labelled.
export AGENT_TEAM_ACTION=1

# Members read git's settings and the files that those name, which is where actions/checkout leaves its token or key.
refuse_stored_login() {
	local settings header='^http\.(.*\.)?extraheader=authorization:' address='^(remote|url)\..*https?://[^/@]+@'
	settings=$(git config --list --includes)
	if grep -Eiq "$header|$address|^core\.sshcommand=.*RUNNER_TEMP" <<<"$settings"; then
		die "git's settings hold a login that members could read: check out with persist-credentials: false"
	fi
}

install() {
	if ! command -v team >/dev/null; then
		go build -C "$GITHUB_ACTION_PATH/.." -buildvcs=false -o "$RUNNER_TEMP/agent-team-bin/" ./cmd/...
		PATH=$RUNNER_TEMP/agent-team-bin:$PATH
	fi
	if [ -n "${ROSTER:-}" ]; then
		export AGENT_TEAM_HOME=$RUNNER_TEMP/agent-team-home
		mkdir -p "$AGENT_TEAM_HOME"
		cp -- "$ROSTER" "$AGENT_TEAM_HOME/team.json"
	fi
}

# quoted FILE COMMAND... runs a command with its stdout in the file. The runner obeys a line of the log that
# begins with ::, and this command's log quotes models and other people, so the runner is told to obey none meanwhile.
quoted() {
	local file=$1 word code=0
	shift
	word=$(od -An -N16 -tx1 /dev/urandom | tr -d ' \n')
	echo "::stop-commands::$word"
	{ "$@" >"$file"; } 2>&1 || code=$?
	echo "::$word::"
	return "$code"
}

work() {
	local code=0
	refuse_stored_login
	install
	mkdir -p "$folder"
	git config user.email >/dev/null || export GIT_AUTHOR_NAME=agent-team GIT_COMMITTER_NAME=agent-team \
		GIT_AUTHOR_EMAIL=agent-team@users.noreply.github.com GIT_COMMITTER_EMAIL=agent-team@users.noreply.github.com
	if [ -f .team/team.json ]; then team trust; fi
	quoted "$folder/status.json" team run --json --unattended --from "$ISSUE" --branch "$branch" ${flags[@]+"${flags[@]}"} || code=$?
	if [ -s "$folder/status.json" ]; then team report >>"$GITHUB_STEP_SUMMARY"; fi
	[ "$code" = 0 ] || return "$code"
	quoted "$folder/pull.json" team pr --dry-run --json
	git bundle create --quiet "$folder/change.bundle" "HEAD..$branch"
}

# Runs nothing of the change, and takes from the other job only a commit and two texts.
publish() {
	local base
	base=$(git symbolic-ref --short HEAD)
	git fetch --quiet "$folder/change.bundle" "refs/heads/$branch"
	git -c credential.helper= -c credential.helper='!gh auth git-credential' \
		push --quiet --no-verify origin "FETCH_HEAD:refs/heads/$branch"
	jq --arg head "$branch" --arg base "$base" '{title, body, head: $head, base: $base}' "$folder/pull.json" |
		gh api 'repos/{owner}/{repo}/pulls' --input - --jq .html_url
}

review() {
	local code=0 status=$RUNNER_TEMP/agent-team-review.json
	[ -n "${RANGE:-}" ] || die "review needs the input range"
	refuse_stored_login
	install
	quoted "$status" team review --json ${flags[@]+"${flags[@]}"} -- "$RANGE" || code=$?
	[ -s "$status" ] || return "$code"
	jq -r '
		def text: gsub("%"; "%25") | gsub("\r"; "%0D") | gsub("\n"; "%0A");
		def property: text | gsub(":"; "%3A") | gsub(","; "%2C");
		.findings[]
		| [if .file != "" then "file=\(.file | property)" else empty end, if .line > 0 then "line=\(.line)" else empty end,
			"title=\(.by | join(" and ") | property)"] as $place
		| "::\(if .blocking then "error" else "warning" end) \($place | join(","))::\(.notes | map(.text) | join("\n") | text)"
	' "$status"
	if [ "$(jq .run "$status")" != null ]; then team report >>"$GITHUB_STEP_SUMMARY"; fi
	return "$code"
}

case ${COMMAND:-} in
work | publish)
	[[ ${ISSUE:-} =~ ^[0-9]+$ ]] || die "$COMMAND needs the input issue, a number"
	branch=team/issue-$ISSUE
	"$COMMAND"
	;;
review) review ;;
*) die "the input command must be work, publish or review" ;;
esac
