#!/usr/bin/env bash
# The one step of the action. Its inputs arrive as variables, and no text of an issue or a model becomes a shell line.
set -euo pipefail

die() {
	echo "::error::$*"
	exit 2
}

# The project's own commands inherit what is exported, so no input is, whatever the job has exported by these names.
unset action issue range roster flags folder token branch
action=${AGENT_TEAM_INPUT_COMMAND:-}
issue=${AGENT_TEAM_INPUT_ISSUE:-}
range=${AGENT_TEAM_INPUT_RANGE:-}
roster=${AGENT_TEAM_INPUT_ROSTER:-}
read -r -d '' -a flags <<<"${AGENT_TEAM_INPUT_FLAGS:-}" || true # it reads every line, and fails at their end
folder=${AGENT_TEAM_INPUT_FOLDER:-$RUNNER_TEMP/agent-team-result}
token=${AGENT_TEAM_INPUT_TOKEN:-}
unset "${!AGENT_TEAM_INPUT_@}" GH_TOKEN GH_ENTERPRISE_TOKEN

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

# logged_in COMMAND... gives the token to one command. On Enterprise Server, gh reads it from another variable,
# and takes no remote for GitHub's unless it is told the host.
logged_in() {
	local server=${GITHUB_SERVER_URL:-https://github.com}
	GH_HOST=${GH_HOST:-${server#*://}} GH_TOKEN=$token GH_ENTERPRISE_TOKEN=$token "$@"
}

# Git would wait for ever for a remote that stalls.
remote_git() {
	logged_in git -c credential.helper= -c credential.helper='!gh auth git-credential' \
		-c http.lowSpeedLimit=1 -c http.lowSpeedTime=120 "$@"
}

# The job's Go and its settings are the project's. Any Go since 1.21 fetches the one that team needs, if it is let.
build() (
	unset GOROOT GOFLAGS GOOS GOARCH GOEXPERIMENT
	export GOTOOLCHAIN=auto GOWORK=off GO111MODULE=on CGO_ENABLED=0
	cd "$GITHUB_ACTION_PATH/.."
	for go in go "${RUNNER_TOOL_CACHE:-}"/go/*/*/bin/go; do
		if [ "$(cd / && "$go" env GOTOOLCHAIN 2>/dev/null)" = auto ]; then
			exec "$go" build -buildvcs=false -o "$RUNNER_TEMP/agent-team-bin/" ./cmd/...
		fi
	done
	die "building team needs Go 1.21 or later: add actions/setup-go before the project's own, or install team first"
)

install() {
	if ! command -v team >/dev/null; then
		build
		PATH=$RUNNER_TEMP/agent-team-bin:$PATH
	fi
	if [ -n "$roster" ]; then
		export AGENT_TEAM_HOME=$RUNNER_TEMP/agent-team-home
		mkdir -p "$AGENT_TEAM_HOME"
		cp -- "$roster" "$AGENT_TEAM_HOME/team.json"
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

# The push of a second result would be rejected, so none is paid for.
refuse_second_run() {
	local there
	there=$(remote_git ls-remote origin "refs/heads/$branch") || die "the branches of origin could not be read"
	[ -z "$there" ] || die "issue $issue has its branch $branch already: to start over, delete that, and label it again"
}

work() {
	local code=0
	refuse_stored_login
	refuse_second_run
	install
	mkdir -p "$folder"
	git config user.email >/dev/null || export GIT_AUTHOR_NAME=agent-team GIT_COMMITTER_NAME=agent-team \
		GIT_AUTHOR_EMAIL=agent-team@users.noreply.github.com GIT_COMMITTER_EMAIL=agent-team@users.noreply.github.com
	if [ -f .team/team.json ]; then team trust; fi
	quoted "$folder/status.json" logged_in team run --json --unattended --from "$issue" --branch "$branch" \
		${flags[@]+"${flags[@]}"} || code=$?
	if [ -s "$folder/status.json" ]; then
		# The runner is thrown away, and with it whatever was paid for and is not in the folder.
		quoted "$folder/change.patch" team diff || [ "$code" != 0 ]
		team report | tee "$folder/REPORT.md" >>"$GITHUB_STEP_SUMMARY"
	fi
	[ "$code" = 0 ] || return "$code"
	quoted "$folder/pull.json" logged_in team pr --dry-run --json
	git bundle create --quiet "$folder/change.bundle" "HEAD..$branch"
}

# Runs nothing of the change, and takes from the other job only a commit and two texts.
publish() {
	local base
	base=$(git symbolic-ref --short HEAD)
	git fetch --quiet "$folder/change.bundle" "refs/heads/$branch"
	remote_git push --quiet --no-verify origin "FETCH_HEAD:refs/heads/$branch"
	jq --arg head "$branch" --arg base "$base" '{title, body, head: $head, base: $base}' "$folder/pull.json" |
		logged_in gh api 'repos/{owner}/{repo}/pulls' --input - --jq .html_url
}

# The project's roster runs commands, so it is trusted only where the checkout is the base and nothing else.
trust_base() {
	local base=${range%%..*}
	[ -f .team/team.json ] || return 0
	if [ "$(git rev-parse --verify --quiet --end-of-options "${base:-HEAD}^{commit}")" = "$(git rev-parse HEAD)" ] &&
		git diff --quiet HEAD && [ -z "$(git ls-files --others -- .team)" ]; then
		team trust
	else
		echo "::warning::.team/team.json is not trusted, since the checkout is not the base of the range"
	fi
}

review() {
	local code=0 status=$RUNNER_TEMP/agent-team-review.json
	[ -n "$range" ] || die "review needs the input range"
	refuse_stored_login
	install
	trust_base
	quoted "$status" team review --json ${flags[@]+"${flags[@]}"} -- "$range" || code=$?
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

case $action in
work | publish)
	[[ $issue =~ ^[0-9]+$ ]] || die "$action needs the input issue, a number"
	branch=team/issue-$issue
	"$action"
	;;
review) review ;;
*) die "the input command must be work, publish or review" ;;
esac
