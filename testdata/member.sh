#!/bin/sh
# A scripted member with the wrapper interface: member NAME CHANNEL [-f FILE]... PROMPT
#
# It logs "STEP[-SUBTASK]-ATTEMPT NAME" to $WORK/calls, saves its brief under
# $WORK/briefs/, and sources the most specific file that a scenario has in
# $WORK/script/: NAME.KEY before KEY, for the keys STEP-SUBTASK-ATTEMPT,
# STEP-SUBTASK and STEP. With none it does its job well.
NAME=$1 CHANNEL=$2
shift 2
job=$TEAM_STEP${TEAM_SUBTASK:+-$TEAM_SUBTASK}
call=$job-$TEAM_ATTEMPT
BRIEF=$WORK/briefs/$call
mkdir -p "$WORK/briefs"
: >"$BRIEF"
while [ "$1" = -f ]; do
	cat "$2" >>"$BRIEF"
	shift 2
done
printf '%s\n' "$1" >>"$BRIEF"
echo "$call $NAME" >>"$WORK/calls"
echo "$call $CHANNEL" >>"$WORK/channels"

# Scenarios order events with these, never with the clock.
signal() { : >"$WORK/$1"; }
await() {
	n=0
	until [ -e "$WORK/$1" ]; do
		[ $((n += 1)) -lt 3000 ] || exit 1
		sleep 0.02
	done
}
# hang stands in for a long call, the first time only.
hang() {
	[ -e "$WORK/hung" ] && return
	echo $$ >"$WORK/hung.pid"
	signal hung
	await never
}

# Most scenarios have gates that run none of the work, so pass accepts that flag, and rules on no other.
pass() {
	sed -n 's/^- \(G[0-9]*\) change_not_exercised (ruling: needed).*/FLAG \1: justified nothing runs it/p' "$BRIEF"
	echo 'VERDICT: pass'
}

for key in "$call" "$job" "$TEAM_STEP"; do
	for file in "$WORK/script/$NAME.$key" "$WORK/script/$key"; do
		if [ -f "$file" ]; then
			# shellcheck source=/dev/null
			. "$file"
			exit
		fi
	done
done

case $TEAM_STEP in
plan) cat "$WORK/plan.json" ;;
audit) echo 'VERDICT: approve' ;;
execute)
	echo "$TEAM_SUBTASK $TEAM_ATTEMPT" >"$TEAM_SUBTASK.txt"
	echo "wrote $TEAM_SUBTASK.txt"
	;;
verify | review) pass ;;
stage)
	echo "result of $TEAM_SUBTASK $TEAM_ATTEMPT"
	case $TEAM_SUBTASK in
	*reviewer) pass ;;
	writer | programmer) echo "$TEAM_SUBTASK $TEAM_ATTEMPT" >"$TEAM_SUBTASK.txt" ;;
	esac
	;;
summarize) echo '- a lesson' ;;
decide) echo 'VERDICT: abandon' ;;
discover) echo 'TEST: none' ;;
*) exit 1 ;;
esac
